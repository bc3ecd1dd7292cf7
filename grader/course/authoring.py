"""What an author writes: settings, exercises, checks, judges and known answers."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any

from grader.limits import Limits
from grader.protocol.compare import Tolerance

Function = Callable[..., Any]


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """The settings of one assignment. See docs/authoring.md."""

    order: float = float("inf")
    limits: Limits = field(default_factory=Limits)
    data: Sequence[str] = ()
    given: Sequence[str] = ()
    forbid: Sequence[str] = ()
    examples: bool = True
    follow_through: bool = True

    def __post_init__(self) -> None:
        _require_lists(data=self.data, given=self.given, forbid=self.forbid)
        if not isinstance(self.limits, Limits):
            raise TypeError("Write limits as Limits(cpu_seconds=10).")


class Case:
    """Arguments, with a `truth` that only the judge sees. A judge also finds `expected` here."""

    def __init__(self, *args: Any, truth: Any = None, expected: Any = None) -> None:
        self.args, self.truth, self.expected = args, truth, expected


@dataclass(frozen=True)
class JudgePlan:
    function: Function
    any_size: bool


@dataclass(frozen=True)
class CheckPlan:
    draw: Function
    title: str
    trials: int
    weight: float
    tolerance: Tolerance
    script: Function | None
    judge: JudgePlan | None

    def arguments(self, rng: Any, trial: int) -> Any:
        """A check that takes a second parameter is told which trial this is."""
        return self.draw(rng, trial) if self.draw.__code__.co_argcount > 1 else self.draw(rng)

    @property
    def hidden(self) -> bool:
        # Anything not plainly public is hidden, so that a slip cannot leak a check.
        return not self.draw.__module__.endswith(".public")


@dataclass(frozen=True)
class Mistake:
    """A known-wrong answer, with its own hint or the general cause that should explain it."""

    function: Function
    hint: str | None
    diagnosis_id: str


@dataclass(eq=False)
class Exercise:
    """A function or class of the solution that earns points. See docs/authoring.md."""

    name: str
    _: KW_ONLY
    points: float
    rtol: float = Tolerance().rtol
    atol: float = Tolerance().atol
    exact_shape: bool = False
    builds_on: Sequence[str] = ()
    forbid: Sequence[str] = ()
    in_place: bool = False

    def __post_init__(self) -> None:
        _require_lists(builds_on=self.builds_on, forbid=self.forbid)
        if not 0 < self.points < float("inf"):
            raise ValueError(f"Give {self.name} a positive number of points.")
        self.checks: list[CheckPlan] = []
        self.mistakes: list[Mistake] = []
        self.variants: list[Function] = []
        self.default_judge: JudgePlan | None = None

    def check(
        self,
        draw: Function | None = None,
        *,
        trials: int = 3,
        weight: float = 1,
        rtol: float | None = None,
        atol: float | None = None,
        script: Function | None = None,
        judge: Function | None = None,
        any_size: bool = False,
    ) -> Function:
        """Register a function that draws one call's arguments from a generator."""
        if trials < 1 or weight <= 0:
            raise ValueError("Give a check at least one trial and a positive weight.")
        tolerance = Tolerance(
            self.rtol if rtol is None else rtol, self.atol if atol is None else atol
        )

        def register(draw: Function) -> Function:
            title = " ".join((inspect.getdoc(draw) or "").split("\n\n")[0].split())
            if not title:
                raise ValueError(f"Give the check {draw.__name__} a docstring: it is its title.")
            _require_new_name(draw, [check.draw for check in self.checks])
            own_judge = JudgePlan(judge, any_size) if judge else None
            self.checks.append(CheckPlan(draw, title, trials, weight, tolerance, script, own_judge))
            return draw

        return register(draw) if draw else register

    def judge(self, function: Function | None = None, *, any_size: bool = False) -> Function:
        """Register the judge of every check that has none of its own."""
        if function is None:
            return partial(self.judge, any_size=any_size)
        self.default_judge = JudgePlan(function, any_size)
        return function

    def mistake(self, hint: str | None = None, *, cause: str | None = None) -> Function:
        """Register a known-wrong answer."""
        if not isinstance(hint or cause, str) or (hint and cause):
            raise TypeError('Write .mistake("a hint") or .mistake(cause="a_general_cause").')

        def register(function: Function) -> Function:
            _require_new_name(function, [mistake.function for mistake in self.mistakes])
            # Mistakes that share a hint are ways of making one mistake, and are counted as one.
            same = (one.diagnosis_id for one in self.mistakes if one.hint == hint)
            self.mistakes.append(Mistake(function, hint, cause or next(same, function.__name__)))
            return function

        return register

    def variant(self, function: Function) -> Function:
        """Register a differently written right answer."""
        self.variants.append(function)
        return function


def _require_lists(**settings: Sequence[str]) -> None:
    for name, value in settings.items():
        if isinstance(value, str):
            raise TypeError(f"Write {name}=[{value!r}]: it is a list.")


def _require_new_name(function: Function, earlier: list[Function]) -> None:
    if any(other.__name__ == function.__name__ for other in earlier):
        raise ValueError(f"This exercise already has a {function.__name__}. Rename one of them.")
