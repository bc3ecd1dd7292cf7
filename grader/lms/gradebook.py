"""What the platforms' gradebooks have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.sheets.cells import parse_number
from grader.sheets.people import Person
from grader.sheets.table import Table, at_line, heading
from grader.submission.handin import Student
from grader.text import one_line

Filled = list[tuple[Person, str]]


@dataclass(frozen=True)
class MarksColumn:
    at: int
    title: str


class Gradebook(ABC):
    """A platform's export, with the column for this assignment chosen."""

    table: Table
    people: list[Person]
    column: MarksColumn
    maximum: float
    # How the platform spells "excused", if it can be imported.
    excused = ""
    takes_bonus = True

    @abstractmethod
    def __init__(self, path: Path, column: str | None, students: list[Student]) -> None: ...

    @abstractmethod
    def import_file(self, marks: Filled) -> bytes:
        """The file to upload. It has no row for the others, whose marks it thus cannot blank."""

    def is_locked(self, person: Person) -> bool:
        return False

    def choose_column(
        self,
        pattern: re.Pattern[str],
        wanted: str | None,
        example: str,
        is_total: Callable[[re.Match[str]], bool] = lambda parts: False,
    ) -> re.Match[str]:
        """Sets `column`, and returns the parts of its heading: a `title`, and perhaps an `id`."""
        source, headers = self.table.source, self.table.header.cells
        columns = {
            at: parts
            for at, cell in enumerate(headers)
            if (parts := pattern.fullmatch(cell.strip())) and (wanted or not is_total(parts))
        }
        if not columns:
            raise InputError(
                f"{source} has no column for marks, such as '{example}'. "
                "Create the assignment on the platform, then export the gradebook again."
            )
        found = list(columns)
        if wanted is not None:
            names = {at: (headers[at], columns[at]["title"]) for at in columns}
            ids = {at: columns[at].groupdict().get("id") for at in columns}
            exact = [at for at in columns if wanted in (*names[at], ids[at])]
            found = exact or [at for at in columns if heading(wanted) in map(heading, names[at])]
        if len(found) != 1:
            problem = "several columns for marks" if found else f"no column '{wanted}'"
            choices = "".join(f"\n  {one_line(headers[at])}" for at in found or columns)
            raise InputError(f"{source} has {problem}. Choose one with --column:{choices}")
        self.column = MarksColumn(found[0], columns[found[0]]["title"])
        return columns[found[0]]

    def read_maximum(self, text: str, line: int) -> float:
        with at_line(self.table.source, line):
            maximum = parse_number(text) if text.strip() else 0.0
            if maximum <= 0:
                raise ValueError(
                    f"'{self.column.title}' has no maximum to scale the marks to. "
                    "Give it points on the platform, then export the gradebook again."
                )
        return maximum
