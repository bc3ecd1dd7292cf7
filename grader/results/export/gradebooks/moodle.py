"""Moodle's offline grading worksheet, whose headings are in the instructor's language."""

import re
from itertools import compress

from grader.errors import InputError
from grader.results.export.cells import csv_text, name_cell
from grader.results.export.gradebooks.gradebook import Column, Filled, Gradebook
from grader.sheets.matching import plain_name
from grader.sheets.people import (
    FULL_NAME,
    MOODLE_ID,
    MOODLE_MAXIMUM,
    Person,
    read_people,
)
from grader.sheets.table import heading, parse_table

_GRADE = {"grade", "bewertung", "note", "calificación"}


class Moodle(Gradebook):
    takes_bonus = False

    def __init__(self, text: str, source: str, column: str | None) -> None:
        names = {heading(column)} if column else _GRADE
        self.table = table = parse_table(
            text,
            source,
            lambda found: len(found) > 2 and bool(found & names),
            f"'{column or 'Grade'}', as Moodle's grading worksheet has (in another language, "
            "name the grade's column with --column)",
        )
        at = table.column(names)
        assert at is not None
        self.column = Column(at, table.header.text(at))
        self.id = table.column(MOODLE_ID) or 0
        self.people = [each for each in read_people(table, self.id) if "moodle" in each.keys]
        self.english = heading(self.column.title) == "grade"
        self._check_columns()
        self.maximum = self._maximum()

    def import_file(self, marks: Filled) -> bytes:
        # Every other cell goes back as it came: a blank would erase a feedback comment.
        theirs = [self.table.column(FULL_NAME), self.table.column({"onlinetext"})]
        comma = not self.english and "," in self.people[0].row.text(self._maximum_at())
        rows = [[cell.strip() for cell in self.table.header.cells]]
        for person, mark in marks:
            cells = enumerate(person.row.cells)
            row = [name_cell(cell) if at in theirs else cell for at, cell in cells]
            row[self.id] = person.row.text(self.id)
            row[self.column.at] = mark.replace(".", ",") if comma else mark
            rows.append(row)
        named = [bool(title) for title in rows[0]]
        return csv_text(list(compress(row, named)) for row in rows).encode()

    def objection(self, person: Person, name: str) -> str:
        if heading(person.row.text(self.table.column({"gradecanbechanged"}))) == "no":
            return "their grade is locked in Moodle"
        # A group's folder bears the group's number, which may equal a stranger's. A name that
        # is not plain ASCII may only have been garbled by the zip.
        known = plain_name(f"{person.name} {person.group} {person.row.text(self.id)}")
        words = [word for word in map(plain_name, name.split()) if len(word) > 1]
        if person.name and words and name.isascii() and not any(word in known for word in words):
            return f"line {person.row.line} has their number but another name"
        return ""

    def _check_columns(self) -> None:
        source, headings = self.table.source, set(map(heading, self.table.header.cells))
        needed = ["Identifier", "Maximum Grade", "Last modified (grade)"] if self.english else []
        if "scale" in headings:
            raise InputError(f"{source} is graded on a scale. Set the grade type to points.")
        for title in needed:
            if heading(title) not in headings:
                raise InputError(
                    f"{source} has no column '{title}'. Download the assignment's grading "
                    "worksheet again, and leave all its columns in."
                )
        if not any(re.match(r"\D", person.row.text(self.id)) for person in self.people):
            raise InputError(
                f"{source} has no students with an identifier such as 'Participant 70412'. "
                "Give the assignment's grading worksheet, not the course's gradebook."
            )

    def _maximum_at(self) -> int:
        at = self.table.column(MOODLE_MAXIMUM)
        return min(self.column.at + 1, len(self.table.header.cells) - 1) if at is None else at

    def _maximum(self) -> float:
        at = self._maximum_at()
        if at == self.column.at:
            raise InputError(
                f"{self.table.source} has no maximum beside '{self.column.title}'. "
                "Name the grade's own column with --column."
            )
        rows = [person.row for person in self.people]
        maxima = {self.read_maximum(row.text(at), row.line): row.line for row in rows}
        if len(maxima) > 1:
            lines = " and ".join(map(str, sorted(maxima.values())[:2]))
            raise InputError(
                f"{self.table.source}, lines {lines}: the maximum grades differ. "
                "Download the worksheet again."
            )
        return next(iter(maxima))
