"""Canvas's download and gradebook.

The download is flat, `name[_LATE]_user_attachment_file`, with no times.
The importer finds the identity columns by position.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from grader.errors import InputError
from grader.lms.gradebook import Filled, Gradebook
from grader.lms.tree import Attempt, FileTree, Item
from grader.sheets.cells import csv_text, name_cell
from grader.sheets.people import Person, read_people
from grader.sheets.table import heading, read_table
from grader.submission.handin import Student

_ANONYMOUS = re.compile(r"(LATE_|late_)?anon_([A-Za-z0-9]{5})_(?:(\d+)_)?(.+)", re.DOTALL)
# A lookahead, because a group's name or a file's may hold numbers too.
_IDS = re.compile(r"(?=_([1-9]\d{0,19})_(?:([1-9]\d{0,19})_(.+)|((?:text|link)\.html$)))", re.S)
_CLASH_SUFFIX = re.compile(r"-(\d{1,3}|[0-9a-f-]{36})(?=\.\w+$)")
_COLUMN = re.compile(r"(?P<title>.*?)[\s_]*[(（](?P<id>\d+)[)）]", re.DOTALL)


@dataclass(frozen=True)
class Upload:
    item: Item
    label: str
    late: bool
    user: str
    attachment: int
    name: str


def recognise(items: list[Item], told: bool) -> list[Item]:
    uploads = _choose([found for item in items if (found := _readings(item))])
    labels = {upload.label for upload in uploads}
    users = {upload.user for upload in uploads}
    # `ann_2026_11_14.py` fits the pattern too, but gives everyone one number.
    if not told and 2 * len(users) <= len(labels):
        return []
    # So does `lab_3_20261234_ann.py`, which would make the whole class one student.
    if not told and len(labels) == 1 and labels != {"anon"} and len(users) < len(uploads):
        crowded = len(uploads) > 3 * len(users)
        repeated = len({upload.attachment for upload in uploads}) < len(uploads)
        if crowded or repeated or all(len(user) < 4 for user in users):
            return []
    return [upload.item for upload in uploads]


def attempts(tree: FileTree, items: list[Item]) -> list[Attempt]:
    by_user = defaultdict(list)
    for upload in _choose([_readings(item) for item in items]):
        by_user[f"{upload.label}_{upload.user}"].append(upload)
    return [_attempt(tree, identity, uploads) for identity, uploads in by_user.items()]


def _readings(item: Item) -> list[Upload]:
    if item.is_folder:
        return []
    if found := _ANONYMOUS.fullmatch(item.name):
        late, user, attachment, name = found.groups()
        return [Upload(item, "anon", bool(late), user, int(attachment or 0), name)]
    readings = []
    for found in _IDS.finditer(item.name):
        head = item.name[: found.start()]
        label = re.sub("_(LATE|late)$", "", head)
        name = found[3] or found[4]
        readings.append(Upload(item, label, label != head, found[1], int(found[2] or 0), name))
    return readings


def _choose(files: list[list[Upload]]) -> list[Upload]:
    """Take the first pair of numbers, unless it starts in a group's name, as in `team_2`.

    What a student calls a file comes later, so it cannot pass their work off as another's.
    """
    shortest = min((len(found[0].user) for found in files if len(found) == 1), default=4)
    labels = defaultdict(set)
    for found in files:
        labels[found[0].user].add(found[0].label)

    def plausible(upload: Upload) -> bool:
        long_enough = len(upload.user) >= min(shortest - 1, 3)
        return upload.late or (long_enough and len(labels[upload.user]) < 2)

    return [next(filter(plausible, found), found[0]) for found in files]


def _attempt(tree: FileTree, identity: str, uploads: list[Upload]) -> Attempt:
    # Canvas calls a second `hw.py` `hw-1.py`. The attachment's number gives the order.
    versions = defaultdict(list)
    for upload in sorted(uploads, key=lambda upload: upload.attachment):
        versions[_CLASH_SUFFIX.sub("", upload.name)].append(upload)
    kept: list[tuple[Upload, str]] = []
    for name, same in versions.items():
        names = {upload.name for upload in same}
        if name not in names and len(names) > 1:
            # `part-1.py` and `part-2.py` may be two files.
            kept += [(upload, upload.name) for upload in same]
            continue
        kept.append((same[-1], name))
        for upload in same[:-1]:
            tree.leave_out(upload.item, "A later upload is graded.", superseded=True)

    first = kept[0][0]
    student = Student(first.user, first.label, {"canvas": first.user})
    if _ANONYMOUS.fullmatch(first.item.name):
        student = Student(identity)
    return_to = f"{identity}_{first.attachment}_feedback{PurePosixPath(first.name).suffix}"
    return Attempt(
        {identity: student},
        [(upload.item, name) for upload, name in kept],
        late=any(upload.late for upload, _ in kept),
        return_to=return_to if first.attachment else "",
    )


class Canvas(Gradebook):
    excused = "EX"

    def __init__(self, path: Path, column: str | None, students: list[Student]) -> None:
        self.table = table = read_table(
            path,
            lambda row, _: "id" in row.headings and bool(row.headings & {"student", "lastname"}),
            "'Student' and 'ID', as Canvas's gradebook export has",
        )
        self.choose_column(_COLUMN, column, "Lab 3 (5501)")
        self.people = [_with_canvas_id(each) for each in read_people(table) if "id" in each.keys]

        # Where its label is translated, it is the row above the students that holds numbers.
        above = takewhile(lambda row: not row.text(table.column({"id"})), table.rows)
        points = [row for row in table.rows if "pointspossible" in row.headings] or [
            row for row in above if re.match(r"\d", row.text(self.column.at))
        ]
        if not points:
            raise InputError(
                f"{path} has no 'Points Possible' row, so the marks cannot be scaled. "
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
        has = self.table.header.headings
        optional = ["SIS Login ID"] if "sisloginid" in has else []
        if "sisuserid" in has:
            extras = [each for each in ("Integration ID", "Root Account") if heading(each) in has]
            optional = ["SIS User ID", "SIS Login ID", *extras]
        return ["ID", *optional, "Section"]


def _with_canvas_id(person: Person) -> Person:
    keys = {"canvas" if kind == "id" else kind: key for kind, key in person.keys.items()}
    return replace(person, keys=keys)
