"""overrides.csv: a person's decisions about single students."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.results.export.directory import Directory
from grader.results.export.policy import Policy
from grader.results.export.staff_files import OVERRIDES, exercise_named, read_staff_file, unknown
from grader.results.store import Manifest
from grader.sheets.numbers import parse_number
from grader.sheets.table import Table, at_line, heading, parse_table
from grader.sheets.times import in_zone, is_day_number, parse_duration, parse_time
from grader.text import one_line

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


def read_overrides(folder: Path, manifest: Manifest, policy: Policy) -> dict[str, Override]:
    text = read_staff_file(folder, OVERRIDES)
    if not text:
        return {}
    table = parse_table(
        text,
        str(folder / OVERRIDES),
        lambda found: bool(found & _COLUMNS["student"]) and len(found) > 1,
        "'student' and a column such as 'score', 'extension' or 'comment'",
    )
    columns = _columns(table)
    reader = _Reader(manifest, policy)
    for row in table.rows:
        with at_line(table.source, row.line):
            for title, cell in zip(table.header.cells, row.cells, strict=True):
                if cell.strip() and not heading(title):
                    raise ValueError(f"'{cell}' is under no heading. Move it to its column.")
            reader.add({name: row.text(column) for name, column in columns.items()}, row.line)
    return dict(reader.overrides)


def _columns(table: Table) -> dict[str, int | None]:
    with at_line(table.source, table.header.line):
        for cell in table.header.cells:
            if heading(cell) not in {""}.union(*_COLUMNS.values()):
                raise unknown("a column of this file", cell, list(_COLUMNS))
    return {name: table.column(headings) for name, headings in _COLUMNS.items()}


class _Reader:
    def __init__(self, manifest: Manifest, policy: Policy) -> None:
        self.points = manifest.points
        self.policy = policy
        self.maximum = sum(each for name, each in self.points.items() if name not in policy.dropped)
        self.directory = Directory(manifest.download)
        self.overrides: dict[str, Override] = defaultdict(Override)
        self.lines: dict[tuple[str, str, str], int] = {}

    def add(self, cells: dict[str, str], line: int) -> None:
        _check_shape(cells)
        if not any(cells[name] for name in (*_DECISIONS, "comment")):
            return
        exercise = cells["exercise"] and exercise_named(cells["exercise"], list(self.points))
        for student in self.directory.find(cells["student"]):
            override = self.overrides[student]
            for name in ("score", "extension", "submitted"):
                decision = student, name, exercise if name == "score" else ""
                if cells[name] and self.lines.setdefault(decision, line) != line:
                    raise ValueError(
                        f"line {self.lines[decision]} already sets this {name} for {student}. "
                        "Delete one."
                    )
            if cells["score"]:
                self._score(override, exercise, cells["score"])
            if cells["adjust"]:
                override.adjustments.append(self._adjustment(cells["adjust"]))
            if cells["extension"]:
                self._extend(override, cells["extension"])
            if cells["submitted"]:
                override.submitted = in_zone(parse_time(cells["submitted"]), self.policy.zone)
            if cells["comment"]:
                override.comments.append(one_line(cells["comment"], 10_000))
            self._check_together(override, student)

    def _score(self, override: Override, exercise: str, text: str) -> None:
        if not exercise and text.casefold() in ("ex", "excused"):
            override.excused = True
            return
        if exercise in self.policy.dropped:
            raise ValueError(f"{exercise} is dropped in policy.yaml. Delete this row, or keep it.")
        maximum = self.points[exercise] if exercise else self.maximum
        score = parse_number(text, maximum)
        if text[0] in "+＋" or not 0 <= score <= maximum + 1e-9:
            raise ValueError(
                f"'{text}' is not a score from 0 to {maximum:g}. "
                "To add or take away points, use the column 'adjust'."
            )
        if exercise:
            override.exercises[exercise] = score
        else:
            override.score = score

    def _adjustment(self, text: str) -> float:
        points = parse_number(text, self.maximum)
        if abs(points) > self.maximum:
            raise ValueError(f"'{text}' is more than all {self.maximum:g} points. Check it.")
        return points

    def _extend(self, override: Override, text: str) -> None:
        rule = self.policy.late
        if rule is None:
            raise ValueError("there is no late penalty to be spared. Set one in policy.yaml.")
        if text.casefold() in ("waive", "waived"):
            override.waived = True
            return
        if rule.deadline is None:
            raise ValueError("policy.yaml has no deadline to extend. Add one, or write 'waived'.")
        if re.fullmatch(r"\+?\d*[.,]?\d+\s*[^\W\d]*", text) and not is_day_number(text):
            override.deadline = rule.deadline + parse_duration(text)
        else:
            override.deadline = in_zone(parse_time(text), self.policy.zone)
        if override.deadline < rule.deadline:
            raise ValueError(f"'{text}' is before the deadline, {rule.deadline:%Y-%m-%d %H:%M}.")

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
