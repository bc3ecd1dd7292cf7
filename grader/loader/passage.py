"""A stretch of a learner's text, and the way back from its line numbers to their file."""

from functools import cached_property

from grader.scorecard import Place
from grader.text import one_line


class Passage:
    """A script, a notebook's cell, or a cell that an export packed into a string on `line`."""

    def __init__(self, path: str, cell: int | None, text: str, line: int | None = None) -> None:
        self.path = path
        self.cell = cell
        self.text = text
        self.line = line
        self.filename = path if cell is None else f"{path}, cell {cell}"
        if line is not None:
            self.filename += f", line {line}"

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> Place:
        code = self.lines[line - 1] if 0 < line <= len(self.lines) else ""
        return Place(self.path, self.line or line, self.cell, one_line(code, 200))
