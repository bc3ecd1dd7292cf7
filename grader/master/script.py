"""What a master comes to, whichever tool it was written for."""

import posixpath
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace


class MasterTest(Struct, frozen=True, omit_defaults=True):
    """One of nbgrader's test cells or one of Otter's cases. It passes or fails as a whole."""

    # Empty for code that only has to run, such as a hidden region in a cell without points.
    exercise: str
    title: str
    points: float
    source: str
    # A `cell` shares its names with the notebook. A `doctest` must also print what is `expected`.
    style: Literal["cell", "doctest", "function"] = "cell"
    hidden_lines: frozenset[int] = frozenset()
    # None if the master was saved without running the cell.
    expected: str | None = None
    success_message: str = ""
    failure_message: str = ""
    # What it binds in a hidden region that a later cell needs.
    leaves: frozenset[str] = frozenset()
    # It was made from nbgrader's AUTOTEST directives.
    is_automatic: bool = False

    # The rest is learnt by running the solution.
    # Such as which results it gave as objects. None until it has run.
    facts: frozenset[str] | None = None
    # It works only in the student's own process, and this is how it failed outside.
    beside: str = ""
    # Its last value is the points earned, also where that is a NumPy number.
    gives_points: bool = False
    # Why the solution itself does not pass, if it does not.
    fault: str = ""

    @property
    def public_source(self) -> str:
        """With every line left in its place."""
        lines = enumerate(self.source.split("\n"), 1)
        return "\n".join("" if number in self.hidden_lines else line for number, line in lines)

    @property
    def has_public_part(self) -> bool:
        lines = (line.strip() for line in self.public_source.split("\n"))
        return not self.hidden_lines or any(line and not line.startswith("#") for line in lines)


class Slot(Struct, frozen=True, omit_defaults=True):
    """One cell as students get it. They may change a `given` cell, and not a `locked` one."""

    number: int
    kind: Literal["text", "given", "locked", "answer", "test"]
    starter: str
    solution: str = ""
    is_code: bool = True
    # nbgrader's grade id, or the name of the Otter question that the cell checks.
    grade_id: str = ""
    cell_id: str = ""
    tests: tuple[MasterTest, ...] = ()
    # Its statements that the tests' process runs for itself, such as imports and helpers.
    shared: tuple[str, ...] = ()
    # From this cell on, tests get these names from the student.
    released: frozenset[str] = frozenset()


class Item(Struct, frozen=True, omit_defaults=True):
    """What gets a line on the scorecard."""

    name: str
    # The positions of the slots in which it is answered.
    slots: tuple[int, ...] = ()
    # A person marks it, for these points and by this text.
    is_manual: bool = False
    manual_points: float = 0.0
    prompt: str = ""
    # It is done outside any one cell, so a notebook that looks unchanged may still hold it.
    is_task: bool = False
    all_or_nothing: bool = False


class Script(Struct, frozen=True, omit_defaults=True):
    slots: tuple[Slot, ...]
    items: tuple[Item, ...]
    # Otter's seeding, which runs before each cell.
    prelude: str = ""
    # Names that the solution's answer cells bind, and those that its other cells bind too.
    answers: frozenset[str] = frozenset()
    bound: frozenset[str] = frozenset()
    # Names that the student's functions may rightly depend on, so a hidden test may change them.
    globals: frozenset[str] = frozenset()
    # Imports that the student has to write. Once they have, tests use a copy of their own.
    imports: dict[str, str] = {}
    # What running the solution's cells showed. None until it has run.
    facts: frozenset[str] | None = None

    @property
    def tests(self) -> list[MasterTest]:
        return [test for slot in self.slots for test in slot.tests]

    def with_tests(self, tests: list[MasterTest]) -> "Script":
        """`tests` replace its own, one for one."""
        rest = iter(tests)
        slots = (replace(slot, tests=tuple(next(rest) for _ in slot.tests)) for slot in self.slots)
        return replace(self, slots=tuple(slots))

    def without_solutions(self) -> "Script":
        return replace(self, slots=tuple(replace(slot, solution="") for slot in self.slots))

    def public(self) -> "Script":
        """Without hidden tests. A cell that had any keeps its place and loses its points."""

        def visible(test: MasterTest) -> MasterTest:
            if not test.hidden_lines:
                return test
            source = test.public_source if test.has_public_part else ""
            return MasterTest(
                test.exercise, "", 0, source, facts=test.facts, beside="." * bool(test.beside)
            )

        return self.with_tests(list(map(visible, self.tests)))


class Materials(Struct, frozen=True):
    """What a master's cells and tests need. Files go by their path from the notebook."""

    files: dict[str, bytes]
    test_files: dict[str, bytes]
    imports: tuple[str, ...]
    seed: int

    @property
    def folder(self) -> str:
        """Where the notebook runs, deep enough that `../data` has somewhere to lead."""
        depth = max((name.count("../") for name in (*self.files, *self.test_files)), default=0)
        return "work/" * depth or "."

    def placed(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        return {posixpath.normpath(f"{self.folder}/{name}"): data for name, data in files.items()}
