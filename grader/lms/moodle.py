"""Moodle's download, grading worksheet and feedback zip.

Work is named `name_number_assignsubmission_file`, as a folder or before a file's name. The number
is a participant's or, in a team assignment, a group's. The two ranges overlap, so a number alone
never says whose work it is.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from pathlib import Path

from grader.errors import InputError
from grader.lms.gradebook import Filled, Gradebook, MarksColumn
from grader.lms.tree import Attempt, FileTree, Item
from grader.sheets.cells import csv_text, name_cell
from grader.sheets.people import GROUP, Person, read_people, team_key
from grader.sheets.table import Row, Table, heading, read_table
from grader.submission.handin import Entry, Student

DRAFT = "Moodle lists this work as a draft, which was never submitted for grading."
_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>\d+))?_+assignsubmission_(?P<plugin>[a-z0-9]+)_?(?P<file>.*)",
    re.DOTALL,
)
_IDENTIFIER = re.compile(r"(\D+)(\d+)")
_NUMBER = re.compile(r"\d[\d.,]*")
_TIME = re.compile(r"-|\d{5}[.,]\d+|(?=.*20\d\d)(?=.*\d[:.h]\d\d)((?! - .* - |: ).){8,80}")
# "Draft (not submitted)" is the one status that has brackets, in every language.
_DRAFT = re.compile(r"(?i)draft|((?! - ).)+[(（]")
# The last part of a status: " - Extension granted until: Monday, 9 March 2026, 11:59 PM".
_EXTENSION = re.compile(r".* - (?:\D*[:：])?(.*20\d\d.*)")
# Headings settle what a spreadsheet's user may have moved. Without them, the order does.
_ID = {"identifier", "id", "identifiant", "identificador"}
_GRADE = {"grade", "bewertung", "note", "calificación"}
_WRITTEN = ({"fullname"}, {"onlinetext"})
MAXIMUM = {"maximumgrade", "bestwertung", "notemaximale", "calificaciónmáxima"}


def recognise(items: list[Item], told: bool) -> list[Item]:
    return [item for item in items if "_assignsubmission_" in item.name and _NAME.match(item.name)]


def attempts(tree: FileTree, items: list[Item]) -> list[Attempt]:
    found: dict[str, Attempt] = {}
    for item in items:
        parts = _NAME.match(item.name)
        assert parts
        name, number = parts["name"].replace("_", " "), parts["number"]
        student = Student(number, name, {"moodle": number}) if number else Student(name, name)
        identity = f"{name}_{number}"
        review = () if number else ("This work is shared by everyone who is in no Moodle group.",)
        attempt = found.setdefault(identity, Attempt({identity: student}, review=review))
        folder = "" if parts["plugin"] == "file" else parts["plugin"]
        attempt.items.append((item, f"{folder}/{parts['file']}".strip("/")))
    return list(found.values())


def feedback_folders(entries: tuple[Entry, ...], students: list[Student]) -> dict[str, str]:
    """The folder in which Moodle takes each student's feedback, by id, where there is one."""
    teams = {}
    for entry in entries:
        path = next(iter(entry.handin.members or [entry.handin.path]))
        parts = next(filter(None, map(_NAME.match, re.split(r"[\\/]", path))), None)
        if parts and entry.group and team_key(parts["name"]) == team_key(entry.group):
            teams[entry.student.id] = parts["name"], parts["number"]
    # In a team assignment Moodle looks every number up as a group's, so none may be a person's.
    owners = teams or {each.id: (each.name, each.keys.get("moodle")) for each in students}
    # Versions before 4.1 need the last underscore.
    return {
        student: f"{_folder_name(name)}_{number}_assignsubmission_file_"
        for student, (name, number) in owners.items()
        if number
    }


def _folder_name(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name).strip() or "Participant"


def is_header(row: Row, below: Row) -> bool:
    """Whether this is the row above the first participant, whatever its language."""
    return _is_participant(below) and not _is_participant(row) and len(row.headings) > 3


def _is_participant(row: Row) -> bool:
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    return bool(cells and _IDENTIFIER.fullmatch(cells[0]) and any(map(_TIME.fullmatch, cells)))


class Worksheet:
    """The columns of a grading worksheet in any language. Moodle writes them in this order:

    identifier, [name, other identity fields], status, [opens, due, cut-off], [team], [marker],
    grade, maximum, [workflow state], can be changed, submitted, [online text], graded, [feedback]
    """

    def __init__(self, table: Table, students: list[Student], grade: int | None = None) -> None:
        self.table = table
        self.id = self._column(_ID, next(at for at, cell in enumerate(table.header.cells) if cell))
        self.numbers = [_IDENTIFIER.fullmatch(cell) for cell in table.cells(self.id)]
        times = self._columns(_TIME.fullmatch)
        numbers = self._columns(_NUMBER.fullmatch, blank=True)
        maxima = [
            at
            for at in numbers
            if at - 1 in numbers and at < max(times, default=0) and all(table.cells(at))
        ]
        self.grade = self._column(_GRADE, max(maxima, default=0) - 1) if grade is None else grade
        self.maximum = self._column(MAXIMUM, self.grade + 1)
        if self.grade < 0:
            # A scale stands where the maximum would.
            self.grade = times[-2] - 3 if times[1:] else -1
            self.maximum = -1
        after = [at for at in times if at > self.grade]
        self.submitted = self._column({"lastmodifiedsubmission"}, after[0] if after[1:] else -1)
        # A date before the grade is a deadline, unless a heading shows that columns were moved.
        is_moved = 0 <= self.submitted < self.grade or "identifier" in table.header.headings
        self.dates = [] if is_moved else [at for at in times if self.id < at < self.grade]
        self.team = self._column(GROUP, self._team(students))
        # The identity fields and the status, and a marker if there is no team or date before it.
        end = min(
            at for at in (*self.dates, self.team, self.grade, len(table.header.cells)) if at >= 0
        )
        self.texts = [at for at in range(self.id + 1, end) if any(table.cells(at))]

    @property
    def is_found(self) -> bool:
        return self.grade >= 0 and len({each[1] for each in self.numbers if each}) == 1

    def people(self) -> list[Person]:
        described = {person.row.line: person for person in read_people(self.table)}
        status, due = (
            self._column({"status"}, self._status()),
            self._column({"duedate"}, self._due()),
        )
        email = min(set(self._columns(lambda cell: "@" in cell)) & set(self.texts), default=-1)
        people = []
        for row, number in zip(self.table.rows, self.numbers, strict=True):
            if not number:
                continue
            known = described.get(row.line) or Person(row, {}, "", "")
            keys = {"email": _text(row, email)} | known.keys | {"id": "", "moodle": number[2]}
            # Under blind marking there may be no name, and the status comes first.
            first = _text(row, self.id + 1)
            extension = _EXTENSION.fullmatch(_text(row, status))
            people.append(
                replace(
                    known,
                    keys={kind: key for kind, key in keys.items() if key},
                    name=known.name or (first if status > self.id + 1 else ""),
                    group=known.group or _text(row, self.team),
                    aliases=(number[1], first),
                    submitted=_text(row, self.submitted),
                    due=extension[1].strip() if extension else _text(row, due),
                    is_draft=bool(_DRAFT.match(_text(row, status))),
                )
            )
        return people

    def _column(self, headings: set[str], otherwise: int) -> int:
        """Here -1 stands for a column that the worksheet lacks."""
        at = self.table.column(headings)
        return otherwise if at is None else at

    def _columns(self, fits: Callable[[str], object], blank: bool = False) -> list[int]:
        filled = (
            list(filter(None, self.table.cells(at))) for at in range(len(self.table.header.cells))
        )
        return [at for at, cells in enumerate(filled) if (cells or blank) and all(map(fits, cells))]

    def _team(self, students: list[Student]) -> int:
        """The column that explains more of the download's names than the participants' own do."""
        rows = {
            each[2]: row for row, each in zip(self.table.rows, self.numbers, strict=True) if each
        }
        own = sum(
            team_key(student.name) == team_key(_text(row, self.id + 1))
            for student in students
            if (row := rows.get(student.keys.get("moodle", "")))
        )
        names = [team_key(student.name) for student in students if student.name]
        counts = {-1: own}
        for at in range(self.id + 2, self.grade):
            counts[at] = sum(map(set(map(team_key, self.table.cells(at))).__contains__, names))
        return max(counts, key=counts.__getitem__)

    def _status(self) -> int:
        """The last of the texts. Only a marking workflow adds a marker, and its state is quoted."""
        found = self.texts
        if self.submitted - self.maximum == 3:
            states = self.table.cells(self.maximum + 1)
            found = [at for at in found if all(map(str.__contains__, self.table.cells(at), states))]
        return max(found or self.texts, default=-1)

    def _due(self) -> int:
        """The second of the three dates after the status, any of which may be empty."""
        first = self._status() + 1
        is_three = all(
            at in self.dates or (at < self.grade and not any(self.table.cells(at)))
            for at in range(first, first + 3)
        )
        return first + 1 if is_three else max(self.dates[:2], default=-1)


def _text(row: Row, at: int) -> str:
    return row.text(at) if 0 <= at < len(row.cells) and row.text(at) != "-" else ""


class Moodle(Gradebook):
    takes_bonus = False

    def __init__(self, path: Path, column: str | None, students: list[Student]) -> None:
        names = {heading(column)} if column else _GRADE
        advice = "name the grade's column with --column"
        self.table = table = read_table(
            path,
            lambda row, below: (
                bool(row.cells[2:] and row.headings & names)
                or (not column and is_header(row, below))
            ),
            f"'{column or 'Grade'}', as Moodle's grading worksheet has (if it is there, {advice})",
        )
        self.sheet = sheet = Worksheet(table, students, table.column(names))
        self.english = "grade" in table.header.headings
        if "scale" in table.header.headings:
            raise InputError(f"{path} is graded on a scale. Set the grade type to points.")
        for title in ("Identifier", "Maximum Grade", "Last modified (grade)"):
            if self.english and heading(title) not in table.header.headings:
                raise InputError(
                    f"{path} has no column '{title}'. Download the assignment's grading "
                    "worksheet again, and leave all its columns in."
                )
        if not any(sheet.numbers):
            raise InputError(
                f"{path} has no students with an identifier such as 'Participant 70412'. "
                "Give the assignment's grading worksheet, not the course's gradebook."
            )
        if not 0 <= sheet.maximum < len(table.header.cells):
            raise InputError(
                f"{path} has no grade with a maximum beside it. Set the grade type to points, "
                f"or {advice}."
            )
        self.column = MarksColumn(sheet.grade, table.header.text(sheet.grade))
        self.people = sheet.people()
        rows = [person.row for person in self.people]
        maxima = {self.read_maximum(row.text(sheet.maximum), row.line): row.line for row in rows}
        if len(maxima) > 1:
            lines = " and ".join(map(str, sorted(maxima.values())[:2]))
            raise InputError(
                f"{path}, lines {lines}: the maximum grades differ. Download the worksheet again."
            )
        (self.maximum,) = maxima

    def import_file(self, marks: Filled) -> bytes:
        sheet = self.sheet
        # Every other cell goes back as it came: a blank would erase a feedback comment.
        theirs = {*sheet.texts, sheet.team, sheet.submitted + 1, *map(self.table.column, _WRITTEN)}
        comma = not self.english and "," in self.people[0].row.text(sheet.maximum)
        rows = [[cell.strip() for cell in self.table.header.cells]]
        for person, mark in marks:
            cells = enumerate(person.row.cells)
            row = [name_cell(cell) if at in theirs else cell for at, cell in cells]
            row[sheet.id] = person.row.text(sheet.id)
            row[sheet.grade] = mark.replace(".", ",") if comma else mark
            rows.append(row)
        named = [bool(title) for title in rows[0]]
        return csv_text(list(compress(row, named)) for row in rows).encode()

    def is_locked(self, person: Person) -> bool:
        return heading(person.row.text(self.table.column({"gradecanbechanged"}))) == "no"
