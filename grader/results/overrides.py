"""overrides.csv or overrides.xlsx: a person's decisions about single students."""

import difflib
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.errors import InputError
from grader.results.grades import OVERRIDES
from grader.results.policy import Policy, named, parse_score, refuse_strays, staff_file, unknown
from grader.results.store import Manifest
from grader.sheets.cells import parse_number
from grader.sheets.people import name_forms, plain_key, plain_name
from grader.sheets.table import at_line, heading, parse_table
from grader.sheets.times import in_zone, is_day_number, parse_duration, parse_time
from grader.submission.handin import Download
from grader.text import printable

_COLUMNS = {
    "student": {"student", "studentid", "id"},
    "exercise": {"exercise"},
    "score": {"score", "mark"},
    "adjust": {"adjust", "adjustment"},
    "extension": {"extension"},
    "submitted": {"submitted"},
    "comment": {"comment", "comments"},
    # For the staff's own use: neither is read.
    "name": {"name"},
    "note": {"note", "notes"},
}
_DECISIONS = ("score", "adjust", "extension", "submitted")


@dataclass
class Override:
    """All that is decided for one student."""

    score: float | None = None
    excused: bool = False
    exercises: dict[str, float] = field(default_factory=dict)
    adjustments: list[float] = field(default_factory=list)
    deadline: datetime | None = None
    waived: bool = False
    submitted: datetime | None = None
    comments: list[str] = field(default_factory=list)

    def add(self, cells: Mapping[str, str], points: Mapping[str, float], policy: Policy) -> None:
        """Take in a row of overrides.csv, or what the review page's fields of those names hold."""
        maximum = sum(each for name, each in points.items() if name not in policy.dropped)
        if text := cells.get("score"):
            exercise = cells.get("exercise", "")
            if exercise in policy.dropped:
                raise ValueError(
                    f"{exercise} is dropped in policy.yaml. Delete this row, or keep it."
                )
            self._score(text, exercise, points.get(exercise, maximum))
        if text := cells.get("adjust"):
            self.adjustments.append(parse_number(text, maximum))
            if abs(self.adjustments[-1]) > maximum:
                raise ValueError(f"'{text}' is more than all {maximum:g} points. Check it.")
        if text := cells.get("extension"):
            self._extend(text, policy)
        if text := cells.get("submitted"):
            self.submitted = in_zone(parse_time(text), policy.zone)
        if text := cells.get("comment"):
            self.comments.append(printable("\n".join(text[:10_000].splitlines())))

    def _score(self, text: str, exercise: str, maximum: float) -> None:
        if not exercise and text.casefold() in ("ex", "excused"):
            self.excused = True
            return
        try:
            score = parse_score(text, maximum)
        except ValueError as error:
            advice = "To add or take away points, use the column 'adjust'."
            raise ValueError(f"{error} {advice}" if text[0] in "+＋-" else error) from error
        if exercise:
            self.exercises[exercise] = score
        else:
            self.score = score

    def _extend(self, text: str, policy: Policy) -> None:
        rule = policy.late
        if rule is None:
            raise ValueError("there is no late penalty to waive. Set one in policy.yaml.")
        if text.casefold() in ("waive", "waived"):
            self.waived = True
            return
        if rule.deadline is None:
            raise ValueError("policy.yaml has no deadline to extend. Add one, or write 'waived'.")
        if re.fullmatch(r"\+?\d*[.,]?\d+\s*[^\W\d]*", text) and not is_day_number(text):
            self.deadline = rule.deadline + parse_duration(text)
        else:
            self.deadline = in_zone(parse_time(text), policy.zone)
        if self.deadline < rule.deadline:
            raise ValueError(f"'{text}' is before the deadline, {rule.deadline:%Y-%m-%d %H:%M}.")

    @property
    def columns(self) -> set[str]:
        """Those that are filled in, of the columns that hold one value for a student."""
        filled = {
            "score": self.excused or self.score is not None,
            "extension": self.waived or self.deadline,
            "submitted": self.submitted,
        }
        return {name for name, value in filled.items() if value}


def read_overrides(folder: Path, manifest: Manifest, policy: Policy) -> dict[str, Override]:
    paths = [folder / OVERRIDES, (folder / OVERRIDES).with_suffix(".xlsx")]
    found = [
        overrides
        for path in paths
        if (data := staff_file(path))
        and (overrides := _Reader(manifest, policy).read(data, str(path)))
    ]
    # Beside a file that is filled in, one of a like name is a backup.
    refuse_strays(paths, "extensions?" if found else "overrides?|extensions?")
    if found and found[0] != found[-1]:
        raise InputError(
            f"{paths[0]} and {paths[1].name} differ. Delete the one that is out of date."
        )
    return found[0] if found else {}


class _Reader:
    def __init__(self, manifest: Manifest, policy: Policy) -> None:
        self.points = manifest.points | policy.questions
        self.policy = policy
        self.directory = _Directory(manifest.download)
        self.overrides: dict[str, Override] = defaultdict(Override)
        self.lines: dict[tuple[str, str, str], int] = {}

    def read(self, data: bytes, source: str) -> dict[str, Override]:
        table = parse_table(
            data,
            source,
            lambda row, _: bool(row.headings & _COLUMNS["student"]) and len(row.headings) > 1,
            "'student' and a column such as 'score', 'extension' or 'comment'",
        )
        with at_line(source, table.header.line):
            for cell in table.header.cells:
                if heading(cell) not in {""}.union(*_COLUMNS.values()):
                    raise unknown("a column of this file", cell, list(_COLUMNS))
        columns = {name: table.column(headings) for name, headings in _COLUMNS.items()}
        for row in table.rows:
            with at_line(source, row.line):
                for title, cell in zip(table.header.cells, row.cells, strict=True):
                    if cell.strip() and not heading(title):
                        raise ValueError(f"'{cell}' is under no heading. Move it to its column.")
                self._add({name: row.text(column) for name, column in columns.items()}, row.line)
        return dict(self.overrides)

    def _add(self, cells: dict[str, str], line: int) -> None:
        _check_shape(cells)
        if not any(cells[name] for name in (*_DECISIONS, "comment")):
            return
        exercise = cells["exercise"] and named(cells["exercise"], list(self.points))
        for student in self.directory.find(cells["student"]):
            override = self.overrides[student]
            for name in ("score", "extension", "submitted"):
                decision = student, name, exercise if name == "score" else ""
                if cells[name] and self.lines.setdefault(decision, line) != line:
                    raise ValueError(
                        f"line {self.lines[decision]} already sets this {name} for {student}. "
                        "Delete one."
                    )
            override.add(cells | {"exercise": exercise}, self.points, self.policy)
            self._check_together(override, student)

    def _check_together(self, override: Override, student: str) -> None:
        final = self.lines.get((student, "score", ""))
        if final and (override.adjustments or override.exercises):
            raise ValueError(
                f"line {final} sets the final mark for {student}, so an adjustment or an "
                "exercise's score would have no effect. Keep one or the other."
            )


def _check_shape(cells: dict[str, str]) -> None:
    """Catch the rows that an unquoted decimal comma or a forgotten cell leaves behind."""
    if cells["score"] and cells["adjust"]:
        raise ValueError(
            "the row has both a score and an adjustment. Keep one. "
            "If they are one number with a decimal comma, write it with a point."
        )
    if re.fullmatch(r"[+-]?[\d.,]+", cells["comment"]):
        raise ValueError(
            f"the comment is only the number '{cells['comment']}'. "
            "Move it to its column, and write a decimal comma as a point."
        )
    if cells["exercise"] and not cells["score"] and not cells["adjust"]:
        raise ValueError(f"'{cells['exercise']}' is under 'exercise' but has no score. Add one.")


class _Directory:
    """Finds a student of the class by whatever a person would type."""

    def __init__(self, download: Download) -> None:
        self.ids = {student.id for student in download.students}
        self.keys: dict[str, set[str]] = defaultdict(set)
        self.names: dict[str, set[str]] = defaultdict(set)
        self.groups: dict[str, list[str]] = defaultdict(list)
        for student in download.students:
            for key in (student.id, *student.keys.values()):
                self.keys[plain_key(key)].add(student.id)
            for form in name_forms(student.name):
                self.names[form].add(student.id)
        for entry in download.entries:
            if entry.group:
                self.groups[plain_key(entry.group)].append(entry.student.id)

    def find(self, text: str) -> list[str]:
        """One student by id, email, username or name, or all the members of a group."""
        if not text:
            raise ValueError("the row names no student. Add an id from grades.csv.")
        if text in self.ids:
            return [text]
        found = self.keys.get(plain_key(text)) or {
            student
            for form in name_forms(text) | {plain_name(text)}
            for student in self.names.get(form, ())
        }
        if len(found) > 1:
            raise ValueError(f"'{text}' could be {' or '.join(sorted(found))}. Write the id.")
        if students := list(found) or self.groups.get(plain_key(text)):
            return students
        close = difflib.get_close_matches(text[:100], sorted(self.ids), n=1, cutoff=0.75)
        raise ValueError(
            f"'{text}' is not a student in this batch.{f' Is it {close[0]}?' if close else ''} "
            "Use an id from grades.csv. To mark someone who handed nothing in, give "
            "`grader batch` a --roster."
        )
