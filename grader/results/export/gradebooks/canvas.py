"""Canvas's gradebook. Its importer finds the identity columns by position."""

import re
from dataclasses import replace
from itertools import takewhile

from grader.errors import InputError
from grader.results.export.cells import csv_text, name_cell
from grader.results.export.gradebooks.gradebook import Column, Filled, Gradebook
from grader.sheets.people import Person, read_people
from grader.sheets.table import heading, parse_table

_ASSIGNMENT = re.compile(r"(.*?)[\s_]*[(（](\d+)[)）]", re.DOTALL)


class Canvas(Gradebook):
    excused = "EX"

    def __init__(self, text: str, source: str, column: str | None) -> None:
        self.table = table = parse_table(
            text,
            source,
            lambda found: "id" in found and bool(found & {"student", "lastname"}),
            "'Student' and 'ID', as Canvas's gradebook export has",
        )
        titles = enumerate(_ASSIGNMENT.fullmatch(cell.strip()) for cell in table.header.cells)
        columns = [Column(at, found[1], found[2]) for at, found in titles if found]
        self.column = self.choose(columns, column, "Lab 3 (5501)")
        self.people = [_with_canvas_id(each) for each in read_people(table) if "id" in each.keys]

        # Where its label is translated, it is the row above the students that holds numbers.
        above = takewhile(lambda row: not row.text(table.column({"id"})), table.rows)
        points = [row for row in table.rows if "pointspossible" in map(heading, row.cells)] or [
            row for row in above if re.match(r"\d", row.text(self.column.at))
        ]
        if not points:
            raise InputError(
                f"{source} has no 'Points Possible' row, so the marks cannot be scaled. "
                "Export the gradebook again, and leave that row in."
            )
        self.maximum = self.read_maximum(points[0].text(self.column.at), points[0].line)

    def import_file(self, marks: Filled) -> bytes:
        columns = {title: self.table.column({heading(title)}) for title in self._identity()}
        rows = [
            ["Student", *columns, self.table.header.cells[self.column.at].strip()],
            ["    Points Possible", *[""] * len(columns), f"{self.maximum:.2f}"],
        ]
        for person, mark in marks:
            rows.append([name_cell(person.name), *map(person.row.text, columns.values()), mark])
        return csv_text(rows).encode()

    def _identity(self) -> list[str]:
        """The optional columns are accepted only in these runs."""
        has = set(map(heading, self.table.header.cells))
        optional = ["SIS Login ID"] if "sisloginid" in has else []
        if "sisuserid" in has:
            extras = [each for each in ("Integration ID", "Root Account") if heading(each) in has]
            optional = ["SIS User ID", "SIS Login ID", *extras]
        return ["ID", *optional, "Section"]


def _with_canvas_id(person: Person) -> Person:
    keys = {"canvas" if kind == "id" else kind: key for kind, key in person.keys.items()}
    return replace(person, keys=keys)
