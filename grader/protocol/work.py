"""A learner's code as text, and what the loader found in it."""

from msgspec import Struct

from grader.scorecard import Place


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


class Problem(Struct, frozen=True):
    """A cause in the learner's terms. `id` is a stable word such as `syntax_error`."""

    id: str
    message: str
    place: Place | None = None


class Definition(Struct, frozen=True, omit_defaults=True):
    """What the loader knows of one graded function or class."""

    place: Place | None = None
    # Why it cannot be called: missing, misspelt, a syntax error, a forbidden shortcut.
    problem: Problem | None = None
    # Its body is still the starter's, or only `pass`, `...` or a bare `return`.
    blank: bool = False
    # The other graded names that it reaches, directly or through the learner's helpers.
    calls: tuple[str, ...] = ()
    # A likely cause should its results prove wrong: a notebook variable read for an argument.
    suspicion: Problem | None = None


class Loading(Struct, frozen=True, omit_defaults=True):
    """The loader's report. It is made before the child has seen any input."""

    definitions: dict[str, Definition]
    notes: tuple[str, ...] = ()


class Wanted(Struct, frozen=True):
    """One function or class that an assignment asks for."""

    name: str
    parameters: tuple[str, ...] = ()
    # Dotted names (`numpy.linalg.lstsq`), modules (`sklearn`), methods (`.dot`) or `@`.
    forbid: tuple[str, ...] = ()
