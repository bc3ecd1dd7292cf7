"""Brightspace's download and gradebook.

Work is named `user-assignment - name - date`, as a folder or before a file's name.
The importer wants the keys first, and no names.
"""

import re
from pathlib import Path

from grader.lms.gradebook import Filled, Gradebook
from grader.lms.tree import Attempt, FileTree, Item, time_in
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
_COLUMN = re.compile(
    r"(?P<title>.+?) Points Grade(?: *<.*?(?:\bMaxPoints: *(?P<points>[\d.,]+).*)?>)?", re.I | re.S
)
_KEYS = ("orgdefinedid", "username")


def recognise(items: list[Item], told: bool) -> list[Item]:
    return [item for item in items if _NAME.fullmatch(item.name)]


def attempts(tree: FileTree, items: list[Item]) -> list[Attempt]:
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
            time = time_in(_CLOCK.sub(r"\1:\2", parts["date"]))
            local = time and time.replace(tzinfo=None)
            found[folder] = Attempt({user: student}, [], local, return_to=folder)
        found[folder].items.append((item, parts["file"] or ""))
    return list(found.values())


class Brightspace(Gradebook):
    def __init__(self, path: Path, column: str | None, students: list[Student]) -> None:
        self.table = table = read_table(
            path,
            lambda row, _: not row.headings.isdisjoint(_KEYS),
            "'OrgDefinedId' or 'Username', as Brightspace's grade export has",
        )
        chosen = self.choose_column(_COLUMN, column, "Lab 3 Points Grade <Numeric MaxPoints:20>")
        self.maximum = self.read_maximum(chosen["points"] or "", table.header.line)
        self.keys = [at for key in _KEYS if (at := table.column({key})) is not None]
        self.people = [each for each in read_people(table) if any(map(each.row.text, self.keys))]

    def import_file(self, marks: Filled) -> bytes:
        header = map(self.table.header.text, [*self.keys, self.column.at])
        rows = [[*map(person.row.text, self.keys), mark, "#"] for person, mark in marks]
        return csv_text([[*header, "End-of-Line Indicator"], *rows]).encode()
