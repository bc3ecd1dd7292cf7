"""What the judge tells the two processes, and what the tests' process tells it."""

from msgspec import Struct

from grader.master.script import MasterTest, Script
from grader.protocol.messages import Raised
from grader.protocol.search import Finding
from grader.protocol.work import Cell
from grader.scorecard import Stop


class Turn(Struct, frozen=True, array_like=True):
    """One thing to run: a code cell, or one of a slot's tests. Any of the three may be absent."""

    # Its position among the cells that the student's process runs.
    cell: int | None
    slot: int | None
    # Its position among all the script's tests.
    test: int | None = None


class StudentJob(Struct, frozen=True, tag=True):
    path: str
    cells: list[Cell]
    # Below the scratch folder, so that a path such as `../data` has somewhere to lead.
    folder: str


class TestJob(Struct, frozen=True, tag=True):
    script: Script
    turns: list[Turn]
    folder: str
    seed: int
    # The words of the student's code. A name that is not among them need not be sent.
    words: frozenset[str]
    # Turns that ended an earlier process, and are passed over.
    stopped: dict[int, Stop]
    # Cells whose figures a person will want to see.
    drawn: frozenset[int]
    # Whether tests may get the files that the student writes, and those that stay the master's.
    shares_files: bool
    given_files: frozenset[str]


class SearchJob(Struct, frozen=True, tag=True):
    """To look for faulty lines. The script has no hidden test."""

    work: StudentJob
    script: Script
    turns: list[Turn]
    # The slot of each cell that is the student's, by its position.
    slots: dict[int, int]
    # The exercises that fail a public test, and those of them to search.
    failing: frozenset[str]
    targets: list[str]

    @property
    def folder(self) -> str:
        return self.work.folder


class Found(Struct, frozen=True):
    """The answer to a `SearchJob`, for one target."""

    finding: Finding
    # The text of each cell that the repairs so far have changed, by its position.
    cells: dict[int, str]


class Began(Struct, frozen=True, tag=True):
    turn: int
    seconds: float


class TurnResult(Struct, frozen=True, tag=True, omit_defaults=True):
    """How a turn ended."""

    passed: bool = False
    # The number that the test ended with, which nbgrader treats as its points.
    value: float | None = None
    is_numpy_value: bool = False
    message: str = ""
    # The student's own exception.
    error: Raised | None = None
    stop: Stop | None = None
    # What it failed at is hidden, and all that is public in it has passed.
    is_hidden_failure: bool = False
    # The student's process had seen something hidden, so no text of this may be shown.
    is_secret: bool = False
    # The student's numbers and the expected ones, in the wire format.
    compared: bytes = b""
    printed: str = ""
    # What the solution's run found.
    facts: frozenset[str] = frozenset()
    pictures: tuple[bytes, ...] = ()

    @property
    def outcome(self) -> tuple[bool, float | None]:
        return self.passed, self.value

    def points_of(self, test: MasterTest) -> float:
        """nbgrader takes a passing cell's last value for its points, if that prints as a number."""
        if self.value is None or (self.is_numpy_value and not test.gives_points):
            return test.points
        return round(self.value, 4) if 0 <= self.value < test.points else test.points
