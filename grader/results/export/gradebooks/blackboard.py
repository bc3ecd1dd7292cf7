"""Blackboard's Grade Center download: UTF-16 with tabs, or quoted CSV."""

import re

from grader.errors import InputError
from grader.results.export.cells import csv_text, name_cell
from grader.results.export.gradebooks.gradebook import Column, Filled, Gradebook
from grader.sheets.people import FIRST_NAME, KEYS, LAST_NAME, read_people
from grader.sheets.table import heading, parse_table

# `Lab 3 [Total Pts: 20 Score] |553201`
_COLUMN = re.compile(
    r"(?P<title>.*?) *\[[^][:]*: *(?P<calculated>[^][\d]*)(?P<points>\d[\d.,]*) *(?P<kind>[^][]*)\]"
    r" *\|(?P<id>\d+)",
    re.DOTALL,
)
_TOTALS = {"total", "weightedtotal", "overallgrade"}
_NOT_POINTS = {"percentage", "letter", "text", "completeincomplete"}


class Blackboard(Gradebook):
    def __init__(self, text: str, source: str, column: str | None) -> None:
        self.table = table = parse_table(
            text,
            source,
            lambda found: bool(found & KEYS["username"]),
            "'Username', as Blackboard's Grade Center download has",
        )
        cells = enumerate(table.header.cells)
        parts = {at: found for at, cell in cells if (found := _COLUMN.fullmatch(cell.strip()))}
        columns = [
            Column(at, found["title"], found["id"])
            for at, found in parts.items()
            if column or not (found["calculated"] or heading(found["title"]) in _TOTALS)
        ]
        self.column = self.choose(columns, column, "Lab 3 [Total Pts: 20 Score] |553201")
        chosen = parts[self.column.at]
        if heading(chosen["kind"]) in _NOT_POINTS:
            raise InputError(
                f"{source}: '{self.column.title}' shows a {chosen['kind']}, not points. "
                "Set its primary display to Score, then download the Grade Center again."
            )
        self.maximum = self.read_maximum(chosen["points"], table.header.line)
        self.people = [person for person in read_people(table) if "username" in person.keys]

    def import_file(self, marks: Filled) -> bytes:
        names = [self.table.column(LAST_NAME), self.table.column(FIRST_NAME)]
        others = (KEYS["username"], KEYS["sid"], {"lastaccess"}, {"availability"})
        kept = [at for at in (*names, *map(self.table.column, others)) if at is not None]
        rows = [[self.table.header.text(at) for at in (*kept, self.column.at)]]
        for person, mark in marks:
            cells = {at: person.row.text(at) for at in kept}
            rows.append([*(name_cell(c) if at in names else c for at, c in cells.items()), mark])
        if self.table.separator == "\t":
            return csv_text(rows, "\t", quote_all=True).encode("utf-16")
        return csv_text(rows, quote_all=True).encode("utf-8-sig")
