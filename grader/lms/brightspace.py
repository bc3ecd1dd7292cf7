"""Brightspace's download and gradebook.

Work is named `user-assignment - name - date`, as a folder or before a file's name.
The importer wants the keys first, and no names.
"""

import re
from datetime import datetime
from pathlib import Path

from grader.lms.gradebook import Column, Filled, Gradebook
from grader.lms.listing import Attempt, Item, Listing
from grader.sheets.cells import csv_text
from grader.sheets.people import read_people
from grader.sheets.table import read_table
from grader.submission.handin import Student

_NAME = re.compile(
    r"(?P<folder>(?P<user>\d+)-\d+ - (?P<who>.+?) ?- "
    r"(?P<date>(?:(?! - ).){0,30}?(?<!\d)20\d\d(?!\d)(?:(?! - ).){3,30}?))(?: - (?P<file>.+))?",
    re.DOTALL,
)
# `907 PM`, since a file's name cannot hold the colon.
_CLOCK = re.compile(r"(?<=\s)(\d\d?)[_.h]?(\d\d)(?=\s*(?:[ap]\.?m\.?)?$)", re.IGNORECASE)
# `Lab 3 Points Grade <Numeric MaxPoints:20 Weight:10>`
_COLUMN = re.compile(r"(.+?) Points Grade(?: *<.*?(?:\bMaxPoints: *([\d.,]+).*)?>)?", re.I | re.S)
_KEYS = ("orgdefinedid", "username")


def recognise(items: list[Item], told: bool) -> list[Item]:
    return [item for item in items if _NAME.fullmatch(item.name)]


def attempts(listing: Listing, items: list[Item]) -> list[Attempt]:
    found: dict[str, Attempt] = {}
    for item in items:
        parts = _NAME.fullmatch(item.name)
        assert parts
        folder, user = parts["folder"], parts["user"]
        if folder not in found:
            # Some sites put the username first.
            username, _, name = parts["who"].rpartition(" - ")
            keys = {"brightspace": user} | ({"username": username} if username else {})
            student = Student(user, name, keys)
            found[folder] = Attempt({user: student}, [], _time(parts["date"]), return_to=folder)
        found[folder].items.append((item, parts["file"] or ""))
    return list(found.values())


def _time(date: str) -> datetime | None:
    from grader.sheets.times import parse_time

    try:
        return parse_time(_CLOCK.sub(r"\1:\2", date)).replace(tzinfo=None)
    except ValueError:
        return None


class Brightspace(Gradebook):
    def __init__(self, path: Path, column: str | None, students: list[Student]) -> None:
        self.table = table = read_table(
            path,
            lambda row, _: not row.headings.isdisjoint(_KEYS),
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
