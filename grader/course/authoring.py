"""What an author writes: settings, exercises, checks, judges and known answers."""

import inspect
import math
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from grader.course.fixtures import Arguments, arguments_of, uses
from grader.limits import Limits
from grader.protocol.messages import Ruling
from grader.scorecard import Metric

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
    # The variable of the solution that holds a student's id, from which their numbers are made.
    student_id: str | None = None

    def __post_init__(self) -> None:
        _require_lists(data=self.data, given=self.given, forbid=self.forbid)
        if not isinstance(self.limits, Limits):
            raise TypeError("Write limits as Limits(cpu_seconds=10).")


class Case:
    """Arguments, with a `truth` that only the judge sees. A judge also finds `expected` here."""

    def __init__(self, *args: Any, truth: Any = None, expected: Any = None) -> None:
        self.args, self.truth, self.expected = args, truth, expected


@dataclass(frozen=True)
class Score:
    """From a judge or a test: a share of the points, and a figure to rank the class by."""

    share: float
    _: KW_ONLY
    metric: float | None = None
    name: str = "score"
    higher_is_better: bool = True
    message: str = ""


def ruling_from(value: object) -> Ruling:
    """From what a judge or a test returned."""
    if isinstance(value, str):
        return Ruling(0, value)
    score = Score(float(value)) if isinstance(value, bool | np.bool_) else value
    if not isinstance(score, Score):
        raise TypeError("return True, False, a sentence or a Score")
    share = min(max(float(score.share), 0), 1) if math.isfinite(score.share) else 0
    if score.metric is None or not math.isfinite(score.metric):
        return Ruling(share, score.message)
    metric = Metric(score.name, float(score.metric), score.higher_is_better)
    return Ruling(share, score.message, metric)


@dataclass(frozen=True)
class JudgePlan:
    function: Function
    any_size: bool


@dataclass(frozen=True)
class CheckPlan:
    """A check, whose `function` draws one call's arguments, or a test, which it is itself."""

    function: Function
    title: str
    # A test's default depends on whether it draws random numbers.
    trials: int | None
    weight: float
    rtol: float | None = None
    atol: float | None = None
    script: Function | None = None
    judge: JudgePlan | None = None
    is_test: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def arguments(self) -> Arguments:
        """For a test."""
        return arguments_of(self.function)

    @property
    def is_random(self) -> bool:
        return not self.is_test or uses(self.function, self.arguments, "rng")

    @property
    def count(self) -> int:
        """Of its trials. A test has this many for each of its cases."""
        return self.trials or (3 if self.is_random else 1)

    @property
    def hidden(self) -> bool:
        # Anything not plainly public is hidden, so that a slip cannot leak a check.
        return not self.function.__module__.endswith(".public")


@dataclass(frozen=True)
class Mistake:
    """A known-wrong answer, with its own hint or the general cause that should explain it."""

    function: Function
    hint: str | None
    diagnosis_id: str


@dataclass(frozen=True)
class MistakeEdit:
    """A mistake as a change to the solution's text, and where the author declared it."""

    old: str
    new: str
    hint: str | None
    cause: str | None
    module: str
    file: str
    line: int


@dataclass(eq=False)
class Exercise:
    """A function, class, method, variable or file that earns points. See docs/authoring.md."""

    name: str
    _: KW_ONLY
    points: float
    rtol: float | None = None
    atol: float | None = None
    exact_shape: bool = False
    builds_on: Sequence[str] = ()
    forbid: Sequence[str] = ()
    in_place: bool = False
    any_order: bool = False
    choices: Sequence[Any] = ()

    def __post_init__(self) -> None:
        _require_lists(builds_on=self.builds_on, forbid=self.forbid)
        if not 0 < self.points < float("inf"):
            raise ValueError(f"Give {self.name} a positive number of points.")
        self.checks: list[CheckPlan] = []
        self.mistakes: list[Mistake] = []
        self.edits: list[MistakeEdit] = []
        self.hints: list[str] = []
        self.variants: list[Function] = []
        self.default_judge: JudgePlan | None = None

    @property
    def is_file(self) -> bool:
        return self.name.endswith(".csv")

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
        own_judge = JudgePlan(judge, any_size) if judge else None

        def register(draw: Function) -> Function:
            own = (self.rtol if rtol is None else rtol, self.atol if atol is None else atol)
            return self._add(
                CheckPlan(draw, title_of(draw), trials, weight, *own, script, own_judge)
            )

        return register(draw) if draw else register

    def test(
        self, function: Function | None = None, *, trials: int | None = None, weight: float = 1
    ) -> Function:
        """Register a test, which takes the student's `work`, and any other fixtures."""

        def register(function: Function) -> Function:
            if not inspect.isfunction(function) or inspect.isgeneratorfunction(function):
                raise TypeError("Write a test as a function that takes `work`, with no `yield`.")
            title = title_of(function, required=False)
            return self._add(CheckPlan(function, title, trials, weight, is_test=True))

        return register(function) if function else register

    def _add(self, plan: CheckPlan) -> Function:
        if (plan.trials is not None and plan.trials < 1) or plan.weight <= 0:
            raise ValueError("Give a check at least one trial and a positive weight.")
        _require_new_name(plan.function, [check.function for check in self.checks])
        self.checks.append(plan)
        return plan.function

    def judge(self, function: Function | None = None, *, any_size: bool = False) -> Function:
        """Register the judge of every check that has none of its own."""
        if function is None:
            return partial(self.judge, any_size=any_size)
        self.default_judge = JudgePlan(function, any_size)
        return function

    def mistake(
        self,
        hint: str | None = None,
        *,
        cause: str | None = None,
        edit: tuple[str, str] | None = None,
    ) -> Function:
        """Register a known-wrong answer: the decorated function, or the solution with an `edit`."""
        if not isinstance(hint or cause, str) or (hint and cause):
            raise TypeError('Write .mistake("a hint") or .mistake(cause="a_general_cause").')
        if edit is not None:
            if not isinstance(edit, tuple | list) or list(map(type, edit)) != [str, str]:
                raise TypeError('Write edit=("text in the solution", "what replaces it").')
            caller = sys._getframe(1)
            place = caller.f_globals["__name__"], caller.f_code.co_filename, caller.f_lineno
            self.edits.append(MistakeEdit(edit[0], edit[1], hint, cause, *place))

        def register(function: Function) -> Function:
            _require_new_name(function, [mistake.function for mistake in self.mistakes])
            self.add_mistake(function, hint, cause)
            return function

        return register

    def add_mistake(self, function: Function, hint: str | None, cause: str | None) -> None:
        # Mistakes that share a hint are ways of making one mistake, and are counted as one.
        same = (one.diagnosis_id for one in self.mistakes if one.hint == hint)
        name = function.__name__
        if not name.isidentifier():  # An edit is named after its hint.
            name = "_".join(re.findall(r"\w+", str(hint).lower())[:6])
            name += f"_{len(self.mistakes)}" * any(m.diagnosis_id == name for m in self.mistakes)
        self.mistakes.append(Mistake(function, hint, cause or next(same, name)))

    def hint(self, *hints: str) -> None:
        """Add hints that a student may ask for, one at a time and in this order."""
        if not all(isinstance(hint, str) for hint in hints):
            raise TypeError('Write .hint("a first hint", "a second one").')
        self.hints += [" ".join(hint.split()) for hint in hints]

    def variant(self, function: Function) -> Function:
        """Register a differently written right answer."""
        self.variants.append(function)
        return function


@dataclass(eq=False)
class Question:
    """A written answer, which a person marks. See docs/authoring.md."""

    name: str
    _: KW_ONLY
    points: float
    prompt: str = ""
    rubric: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.name.isidentifier():
            raise ValueError(
                f"{self.name!r} cannot name a variable, which is where the answer goes."
            )
        if not 0 < self.points < float("inf"):
            raise ValueError(f"Give {self.name} a positive number of points.")
        if not isinstance(self.rubric, Mapping) or not all(
            isinstance(item, str) and isinstance(points, int | float)
            for item, points in self.rubric.items()
        ):
            raise TypeError('Write the rubric as {"What earns the points": 2}.')


def title_of(function: Function, required: bool = True) -> str:
    title = " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())
    if not title and required:
        raise ValueError(f"Give the check {function.__name__} a docstring: it is its title.")
    return title or function.__name__.removeprefix("test_").replace("_", " ").capitalize() + "."


def _require_lists(**settings: Sequence[str]) -> None:
    for name, value in settings.items():
        if isinstance(value, str):
            raise TypeError(f"Write {name}=[{value!r}]: it is a list.")


def _require_new_name(function: Function, earlier: list[Function]) -> None:
    if any(other.__name__ == function.__name__ for other in earlier):
        raise ValueError(f"This exercise already has a {function.__name__}. Rename one of them.")
