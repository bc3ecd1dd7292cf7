"""A student's code as text, and what the loader found in it."""

from typing import Literal

from msgspec import Struct

from grader.scorecard import Place, Stop


class Cell(Struct, frozen=True):
    """A notebook's code cell, numbered from 1 among all cells, or a whole script (`None`)."""

    number: int | None
    text: str


class Source(Struct, frozen=True):
    """One script or notebook. `path` is relative to the submission, with forward slashes."""

    path: str
    cells: tuple[Cell, ...]


class Work(Struct, frozen=True):
    """The file to grade, and the modules beside it that it may import."""

    main: Source
    siblings: tuple[Source, ...] = ()
    # For work split over several files: graded names that `main` lacks, and the sibling with each.
    elsewhere: dict[str, str] = {}

    @classmethod
    def from_text(cls, path: str, text: str) -> "Work":
        return cls(Source(path, (Cell(None, text),)))


# What the grader lacks or refuses, and Python on the student's own computer may not.
Departure = Literal["library", "stand_in", "file", "version", "sandbox"]


class Problem(Struct, frozen=True):
    """A cause in the student's terms. `id` is a stable word such as `syntax_error`."""

    id: str
    message: str
    place: Place | None = None
    departure: Departure | None = None


class Definition(Struct, frozen=True, omit_defaults=True):
    """What the loader knows of one graded function or class."""

    place: Place | None = None
    # Why it cannot be called: missing, misspelt, a syntax error, a forbidden shortcut.
    problem: Problem | None = None
    # Its body is still the starter's, or only `pass`, `...` or a bare `return`.
    blank: bool = False
    # The other graded names that it reaches, directly or through the student's helpers.
    calls: tuple[str, ...] = ()
    # A likely cause should its results prove wrong: a notebook variable read for an argument.
    likely_cause: Problem | None = None
    # Where the statements that it needs did not run as they would for the student.
    departures: tuple[Problem, ...] = ()
    # It uses a library on which a skipped statement might have had an effect.
    unsure: bool = False


class Needs(Struct, frozen=True, omit_defaults=True, tag=True):
    """What the work turns out to need. The loader asks for it, and a new process then has it."""

    # Libraries, which the sandbox may import beforehand at no cost to the work.
    imports: frozenset[str] = frozenset()
    # All the files that were handed in, in the working folder.
    files: bool = False
    # Variables that hold mutable values. Every statement that mentions one is run.
    mutable: frozenset[str] = frozenset()


class Plan(Struct, frozen=True, omit_defaults=True):
    """How to load the work, given what earlier tries have shown."""

    needs: Needs = Needs()
    # Skip no statement.
    whole: bool = False
    # Statements that passed a limit, by number. They are not run again.
    stopped: dict[int, Stop] = {}


class Running(Struct, frozen=True, tag=True):
    """The loader is starting a top-level statement, which has a time limit of its own."""

    number: int
    place: Place
    imports: bool


class Loading(Struct, frozen=True, omit_defaults=True, tag=True):
    """The loader's report. It is made before the child has seen any input."""

    definitions: dict[str, Definition]
    notes: tuple[str, ...] = ()
    # Only definitions and imports ran, so the same process can load the work a second time.
    repeatable: bool = False


class Wanted(Struct, frozen=True):
    """One thing that an assignment asks for: `f`, `Model.fit`, `nets.layers:affine` or `q3`."""

    name: str
    parameters: tuple[str, ...] = ()
    # Dotted names (`numpy.linalg.lstsq`), modules (`sklearn`), methods (`.dot`), `@` or a loop.
    forbid: tuple[str, ...] = ()
    # An `answer` is text for a person to mark, and a `file` a table that is handed in.
    kind: Literal["function", "variable", "answer", "file"] = "function"
    # If it has tests: the names that they look up, and the other exercises that they build on.
    looks_up: tuple[str, ...] = ()
    builds_on: tuple[str, ...] = ()

    @property
    def module(self) -> str:
        return self.name.rpartition(":")[0]

    @property
    def top(self) -> str:
        """The name at the top level of its file. For a method, that is its class."""
        return self.name.rpartition(":")[2].partition(".")[0]

    @property
    def method(self) -> str:
        return "" if self.kind == "file" else self.name.rpartition(":")[2].partition(".")[2]

    def is_blank(self, value: object) -> bool:
        """Whether a variable still has the value that a starter gives it."""
        return value is ... or (self.kind == "answer" and type(value) is str and not value.strip())
