"""Brightspace's grade export. Its importer wants the keys first, and no names."""

import re

from grader.results.export.cells import csv_text
from grader.results.export.gradebooks.gradebook import Column, Filled, Gradebook
from grader.sheets.people import read_people
from grader.sheets.table import parse_table

# `Lab 3 Points Grade <Numeric MaxPoints:20 Weight:10>`
_COLUMN = re.compile(r"(.+?) Points Grade(?: *<.*?(?:\bMaxPoints: *([\d.,]+).*)?>)?", re.I | re.S)
_KEYS = ("orgdefinedid", "username")


class Brightspace(Gradebook):
    def __init__(self, text: str, source: str, column: str | None) -> None:
        self.table = table = parse_table(
            text,
            source,
            lambda found: not found.isdisjoint(_KEYS),
            "'OrgDefinedId' or 'Username', as Brightspace's grade export has",
        )
        cells = enumerate(table.header.cells)
        parts = {at: found for at, cell in cells if (found := _COLUMN.fullmatch(cell.strip()))}
        columns = [Column(at, found[1]) for at, found in parts.items()]
        self.column = self.choose(columns, column, "Lab 3 Points Grade <Numeric MaxPoints:20>")
        self.maximum = self.read_maximum(parts[self.column.at][2] or "", table.header.line)
        self.keys = [at for key in _KEYS if (at := table.column({key})) is not None]
        self.people = [each for each in read_people(table) if any(map(each.row.text, self.keys))]

    def import_file(self, marks: Filled) -> bytes:
        header = map(self.table.header.text, [*self.keys, self.column.at])
        rows = [[*map(person.row.text, self.keys), mark, "#"] for person, mark in marks]
        return csv_text([[*header, "End-of-Line Indicator"], *rows]).encode()
