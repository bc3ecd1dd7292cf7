"""Blackboard's download and Grade Center.

The download is flat, `assignment_username_attempt_time_file`, with a receipt for each attempt.
The Grade Center's file is UTF-16 with tabs, or quoted CSV.
"""

import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from grader.errors import InputError
from grader.lms.gradebook import Filled, Gradebook
from grader.lms.tree import Attempt, FileTree, Item, shared_prefixes
from grader.sheets.cells import csv_text, name_cell
from grader.sheets.people import FIRST_NAME, KEYS, LAST_NAME, read_people
from grader.sheets.table import heading, read_table
from grader.submission.handin import Student
from grader.text import decode, is_western

# The word between the username and the time is `attempt` in English.
_NAME = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
_WHO = re.compile(r"[^:\n]*: *(?P<name>.*?)(?: \((?P<username>[^()]+)\))?")
_FILE = re.compile(r"^\tOriginal filename: (.+?)\r?\n\tFilename: (.+?)\r?$", re.MULTILINE)
_RECEIPT_MIB = 64
# `Lab 3 [Total Pts: 20 Score] |553201`
_COLUMN = re.compile(
    r"(?P<title>.*?) *\[[^][:]*: *(?P<calculated>[^][\d]*)(?P<points>\d[\d.,]*) *(?P<kind>[^][]*)\]"
    r" *\|(?P<id>\d+)",
    re.DOTALL,
)
_TOTALS = {"total", "weightedtotal", "overallgrade"}
_NOT_POINTS = {"percentage", "letter", "text", "completeincomplete"}


def recognise(items: list[Item], told: bool) -> list[Item]:
    found = [(item, parts) for item in items if (parts := _parts(item))]
    # In another language, only the receipts tell these from any other names with a time in them.
    sure = any("_attempt_" in item.name or not parts[2] for item, parts in found)
    return [item for item, _ in found] if sure or told else []


def attempts(tree: FileTree, items: list[Item]) -> list[Attempt]:
    files: dict[tuple[str, datetime], list[tuple[Item, str]]] = defaultdict(list)
    for item in items:
        if parts := _parts(item):
            files[parts[:2]].append((item, parts[2]))
    # Both the assignment's name and a username may hold underscores.
    prefix = shared_prefixes([head for head, _ in files], "_")[0]
    return [_attempt(tree, head, prefix, time, found) for (head, time), found in files.items()]


def _parts(item: Item) -> tuple[str, datetime, str] | None:
    found = None if item.is_folder else _NAME.fullmatch(item.name)
    if found is None:
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return found["head"], time, found["file"] or ""


def _attempt(
    tree: FileTree, head: str, prefix: str, time: datetime, files: list[tuple[Item, str]]
) -> Attempt:
    receipt = next((item for item, name in files if not name), None)
    data = tree.read(receipt, _RECEIPT_MIB) if receipt else b""
    text = decode(data, ["cp1252"], is_western) or ""
    who = _WHO.fullmatch(text.partition("\n")[0][:300].strip())
    username = head.removeprefix(prefix)
    if who and who["username"] and head.endswith(f"_{who['username']}"):
        username = who["username"]
    student = Student(username, who["name"] if who else "", {"username": username})

    original = {stored: re.split(r"[\\/]", name)[-1] for name, stored in _FILE.findall(text)}
    items = [(item, original.get(item.name) or name) for item, name in files if name]
    if receipt and items:
        tree.leave_out(receipt, "It is Blackboard's receipt.", routine=True)
    elif receipt:
        items = [(receipt, "receipt.txt")]
    return Attempt({head: student}, items, time)


class Blackboard(Gradebook):
    def __init__(self, path: Path, column: str | None, students: list[Student]) -> None:
        self.table = table = read_table(
            path,
            lambda row, _: bool(row.headings & KEYS["username"]),
            "'Username', as Blackboard's Grade Center download has",
        )
        chosen = self.choose_column(
            _COLUMN,
            column,
            "Lab 3 [Total Pts: 20 Score] |553201",
            lambda parts: bool(parts["calculated"]) or heading(parts["title"]) in _TOTALS,
        )
        if heading(chosen["kind"]) in _NOT_POINTS:
            raise InputError(
                f"{path}: '{self.column.title}' shows a {chosen['kind']}, not points. "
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
