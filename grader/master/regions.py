"""The cells of a notebook file, and the marked regions in them."""

import re
from dataclasses import dataclass, field
from typing import Any

from grader.master.script import Item, MasterTest, Slot


class Malformed(Exception):
    """The notebook breaks its own tool's rules."""

    def __init__(self, cell: int | None, message: str) -> None:
        super().__init__(message)
        self.cell = cell


@dataclass(frozen=True)
class MasterCell:
    number: int
    type: str
    text: str
    # As the file has it.
    stored: dict[str, Any] = field(default_factory=dict)

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def slot(self, kind: Any, starter: str, tests: tuple[MasterTest, ...] = ()) -> Slot:
        cell_id, is_code = str(self.stored.get("id", "")), self.type == "code"
        return Slot(self.number, kind, starter, self.text, is_code, "", cell_id, tests)


@dataclass
class Reading:
    """What a tool's reader makes of the cells."""

    slots: list[Slot] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    # What cannot be honoured, each with its cell.
    notes: list[str] = field(default_factory=list)
    # Files that the master's settings name: for everyone, for the tests, and the students' own.
    files: list[str] = field(default_factory=list)
    secret_files: list[str] = field(default_factory=list)
    student_files: list[str] = field(default_factory=list)
    prelude: str = ""

    def note(self, cell: MasterCell, message: str) -> None:
        self.notes.append(f"Cell {cell.number}: {message}")


@dataclass(frozen=True)
class Region:
    """Lines between two markers. `begin` and `end` are patterns to search a line for."""

    name: str
    begin: str
    end: str

    def spans(self, cell: MasterCell) -> list[range]:
        """The numbers of each region's lines, its markers among them."""
        found, start = [], None
        for number, line in enumerate(cell.lines, 1):
            if re.search(self.begin, line):
                if start:
                    problem = f"line {number} begins a {self.name} inside that of line {start}."
                    raise Malformed(cell.number, f"{problem} End the first one.")
                start = number
            elif re.search(self.end, line):
                found.append(range(start or number, number + 1))
                start = None
        if start:
            problem = f"the {self.name} that begins on line {start} is never closed."
            raise Malformed(cell.number, f"{problem} Add its END line.")
        return found

    def replaced(self, cell: MasterCell, stub: str = "") -> str:
        """The cell's text with `stub` in place of each region, indented as its first line is."""
        lines = cell.lines
        for span in reversed(self.spans(cell)):
            first = lines[span.start - 1]
            indent = first[: len(first) - len(first.lstrip())]
            new = [indent + line for line in stub.split("\n")] if stub and len(span) > 1 else []
            lines[span.start - 1 : span.stop - 1] = new
        return "\n".join(lines)


def title_of(source: str, otherwise: str) -> str:
    """A test's opening docstring, if it has one."""
    if docstring := re.match(r'\s*("""|\'\'\')(.+?)\1', source, re.DOTALL):
        return " ".join(docstring[2].split())[:200]
    return otherwise


def as_markdown(text: str, cell_type: str) -> str:
    if cell_type != "code":
        return text
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`+|$", text)))
    return f"{fence}python\n{text}\n{fence}"
