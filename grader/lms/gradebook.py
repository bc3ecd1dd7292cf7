"""What the platforms' gradebooks have in common."""

from abc import ABC, abstractmethod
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
class Column:
    at: int
    title: str
    id: str = ""


class Gradebook(ABC):
    """A platform's export, with the column for this assignment chosen."""

    table: Table
    people: list[Person]
    column: Column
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

    def choose(self, columns: list[Column], wanted: str | None, example: str) -> Column:
        source, headers = self.table.source, self.table.header.cells
        if not columns:
            raise InputError(
                f"{source} has no column for marks, such as '{example}'. "
                "Create the assignment on the platform, then export the gradebook again."
            )
        found = columns
        if wanted is not None:
            exact = [each for each in columns if wanted in (headers[each.at], each.title, each.id)]
            loose = [
                each
                for each in columns
                if heading(wanted) in (heading(each.title), heading(headers[each.at]))
            ]
            found = exact or loose
        if len(found) != 1:
            problem = "several columns for marks" if found else f"no column '{wanted}'"
            choices = "".join(f"\n  {one_line(headers[each.at])}" for each in found or columns)
            raise InputError(f"{source} has {problem}. Choose one with --column:{choices}")
        return found[0]

    def read_maximum(self, text: str, line: int) -> float:
        with at_line(self.table.source, line):
            maximum = parse_number(text) if text.strip() else 0.0
            if maximum <= 0:
                raise ValueError(
                    f"'{self.column.title}' has no maximum to scale the marks to. "
                    "Give it points on the platform, then export the gradebook again."
                )
        return maximum
