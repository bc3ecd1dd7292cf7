"""Drawing a check's inputs from the seed, and asking the reference for its results."""

import hashlib
import inspect
from typing import Any

import numpy as np

from grader.course.authoring import Case, CheckPlan
from grader.course.blame import blame, location
from grader.course.here import call_here
from grader.course.key import Check, Trial
from grader.course.lesson import Lesson
from grader.course.packing import pack
from grader.values import wire
from grader.values.compare import Mismatch, leaves, standard
from grader.values.errors import CourseError
from grader.values.messages import Call


class Unanswerable(CourseError):
    """The reference gives no usable result for some arguments."""


class SmallGenerator(np.random.Generator):
    """Draws what an ordinary generator could, but with small sizes and short numbers."""

    spread = 1

    def integers(self, low: Any, high: Any = None, size: Any = None, **options: Any) -> Any:  # type: ignore[override]
        if size is None and np.ndim(low) == np.ndim(high) == 0:
            low, high = (0, low) if high is None else (low, high)
            high = min(high, low + self.spread) if high < 2**32 else high
        return super().integers(low, high, size, **options)

    def normal(self, *args: Any, **options: Any) -> Any:
        return _two_digits(super().normal(*args, **options))

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        exact = super().uniform(low, high, size)
        short = _two_digits(exact)
        return np.where((low < short) & (short < high), short, exact)[()]


def _two_digits(values: Any) -> Any:
    scale = 10.0 ** np.maximum(1 - np.floor(np.log10(np.abs(values) + 1e-300)), 0)
    return np.round(values * scale) / scale


def stream(*names: object) -> np.random.PCG64:
    """Hashed, so that knowing one stream tells nothing of the seed or of another."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    return np.random.PCG64(int.from_bytes(digest[:16], "little"))


def draw_trial(
    lesson: Lesson,
    name: str,
    plan: CheckPlan,
    check: Check,
    rng: np.random.Generator,
    number: int,
    secret: bool,
) -> Trial:
    with blame(lesson.files.root, location(plan.draw)):
        drawn = plan.arguments(rng, number)
        if not isinstance(drawn, tuple | Case):
            raise TypeError("return the arguments as a tuple: `return (x,)` when there is one.")
        case = drawn if isinstance(drawn, Case) else Case(*drawn)
        request = wire.encode(pack((plan.script, case.args)))
    try:
        return answered(lesson, check, Call(name, request), case.truth, secret)
    except Unanswerable as error:
        raise Unanswerable(f"{location(plan.draw)}: for the check {check.name}, {error}") from None


def answered(lesson: Lesson, check: Check, call: Call, truth: Any, secret: bool) -> Trial:
    outcome = call_here(lesson.reference(call.name), call.request, lesson.settings.limits)
    culprit = f"the solution's {call.name}"
    if error := outcome.error:
        where = f" at {error.place}" if error.place else ""
        raise Unanswerable(f"{culprit} raised {error.kind}{where}: {error.text}")
    if outcome.stop:
        raise Unanswerable(f"{culprit} is past its {outcome.stop}. Raise it with Limits(...).")
    try:
        expected = standard(outcome.value)
    except Mismatch as mismatch:
        raise Unanswerable(f"{culprit} must return numbers or text. {mismatch}") from None
    parts = leaves(expected)
    if not parts or any(
        not isinstance(p, str) and (not p.size or np.isnan(p).any()) for p in parts
    ):
        raise Unanswerable(f"{culprit} returned NaN or nothing. Draw other inputs.")
    return Trial(check, call, expected, truth, secret)


def parameters(function: Any) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)
