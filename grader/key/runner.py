"""Running one exercise's course code from the grader, each kind within its own limits."""

import mmap
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Function
from grader.errors import CourseError
from grader.key import cases
from grader.protocol.compare import Mismatch, standard
from grader.protocol.messages import Outcome, apart
from grader.protocol.search import Intermediate
from grader.protocol.steps import function_of
from grader.sandbox.sandbox import Child, Stopped

Result = TypeVar("Result")
# What serves only a hint or an example gets this many times the reference's own time.
SLACK = 20
_MAX_BUDGET_SECONDS = 60


def run_limited(
    assignment: LoadedAssignment, function: Function, request: bytes, seconds: float | None = None
) -> Outcome:
    """Call a reference, a variant or a mistake in the course process."""
    number, limits = assignment.functions.index(function), assignment.settings.limits
    try:
        return assignment.process.ask(
            cases.run_function, number, apart(request), limits, seconds=seconds
        )
    except Stopped as stopped:
        return Outcome(stop=stopped.stop)


def expected_from(outcome: Outcome, name: str) -> Any:
    """The reference's result as a key holds it. Raises `CourseError` if it is of no use."""
    culprit = f"the solution's {name}"
    if error := outcome.error:
        where = f" at {error.place}" if error.place else ""
        raise CourseError(f"{culprit} raised {error.kind}{where}: {error.text}")
    if outcome.stop == "crashed":
        raise CourseError(f"{culprit} crashed or shut down Python.")
    if outcome.stop:
        raise CourseError(f"{culprit} is past its {outcome.stop}. Raise it with Limits(...).")
    try:
        return standard(outcome.value)
    except Mismatch as mismatch:
        raise CourseError(f"{culprit} gives no value to compare. {mismatch}") from None


class ExerciseRunner:
    """It times the reference on the graded trials, and holds all that is optional to that pace."""

    def __init__(self, assignment: LoadedAssignment, name: str) -> None:
        self.assignment, self.name = assignment, name
        self._process, self._limits = assignment.process, assignment.settings.limits
        self._slowest = self._total = 0.0
        self._first_request = b""
        self._has_tests = False
        self._warm: Child | None = None
        self._spent: dict[str, float] = {}
        # A flag for each mistake that had to be stopped, in memory that a batch's workers share.
        self._stopped = mmap.mmap(-1, 4096)

    @cached_property
    def source(self) -> str | None:
        """The solution, if an edited copy of it would define this function, class or method."""
        wanted, source = self.assignment.wanted[self.name], self.assignment.source
        is_plain = wanted.kind == "function" and not wanted.module
        return source.texts[source.main_path] if is_plain else None

    def graded(self, request: bytes) -> Outcome:
        """The reference, on a trial that marks depend on."""
        before = self._process.spent
        outcome = run_limited(self.assignment, self.assignment.reference(self.name), request)
        seconds = self._process.spent - before
        self._slowest, self._total = max(self._slowest, seconds), self._total + seconds
        if function_of(request) is None:
            self._first_request = self._first_request or request
        else:
            self._has_tests = True
        return outcome

    def optional(self, budget: str, work: Callable[[], Result]) -> Result | None:
        """None if the work fails, or if all the work under this budget has taken too long."""
        allowed = self._process.seconds + min(SLACK * self._total, _MAX_BUDGET_SECONDS)
        spent, before = self._spent.get(budget, 0.0), self._process.spent
        try:
            return work() if spent < allowed else None
        except (Stopped, CourseError):
            return None
        finally:
            self._spent[budget] = spent + self._process.spent - before

    def mistake(self, number: int, budget: str, run: Callable[[], Outcome]) -> Outcome:
        """One that was stopped once is not run again, on any trial."""
        flag = number % len(self._stopped)
        outcome = None if self._stopped[flag] else self.optional(budget, run)
        if not outcome or outcome.stop in ("timeout", "crashed", "memory_limit"):
            self._stopped[flag] = True
        return outcome or Outcome(stop="timeout")

    def catalogued(self, function: Function, request: bytes) -> Outcome:
        self._warm_up()
        # An author's way to go wrong may be a slow one, or may import a library.
        seconds = min(2 + 5 * SLACK * self._slowest, self._process.seconds)
        return run_limited(self.assignment, function, request, seconds)

    def altered(
        self,
        request: bytes,
        source: str | None = None,
        stop_at_nan: bool = True,
        least: float = 0.1,
    ) -> Outcome:
        """The reference on inputs that no author saw, or an edited solution. Many never end."""
        self._warm_up()
        seconds = min(least + SLACK * self._slowest, self._process.seconds)
        arguments = (self.name, source, apart(request), self._limits, stop_at_nan)
        return self._process.ask(
            cases.run_altered, *arguments, seconds=seconds, memory_mib=self._limits.memory_mib
        )

    def intermediates(self, request: bytes) -> list[Intermediate]:
        from grader.key.intermediates import intermediates

        self._warm_up()
        return self._process.ask(intermediates, self.name, self.source, request, self._limits)

    def _warm_up(self) -> None:
        """A new process may have imports to make, which a short limit would take for a hang."""
        if self._warm is not (child := self._process.start()):
            if self._has_tests:
                self._process.ask(cases.import_tests)
            before = child.spent
            if self._first_request:
                request = apart(self._first_request)
                arguments = (self.name, self.source, request, self._limits, False)
                self._process.ask(cases.run_altered, *arguments)
            self._warm, self._slowest = child, max(self._slowest, child.spent - before)
