"""Drawing a check's inputs from the seed, and asking the reference for its results."""

import hashlib
import inspect
import linecache
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.child.calls import Origin, Printout, call
from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Case, CheckPlan
from grader.course.faults import course_faults, location
from grader.course.packing import pack
from grader.errors import CourseError
from grader.key.records import Check, Trial
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.compare import Mismatch, leaves, standard
from grader.protocol.messages import Call, Outcome
from grader.protocol.work import Problem
from grader.scorecard import Place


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
    assignment: LoadedAssignment,
    name: str,
    plan: CheckPlan,
    check: Check,
    rng: np.random.Generator,
    number: int,
    secret: bool,
) -> Trial:
    with course_faults(assignment.files.root, location(plan.draw)):
        drawn = plan.arguments(rng, number)
        if not isinstance(drawn, tuple | Case):
            raise TypeError("return the arguments as a tuple: `return (x,)` when there is one.")
        case = drawn if isinstance(drawn, Case) else Case(*drawn)
        request = wire.encode(pack((plan.script, case.args)))
    try:
        return answered(assignment, check, Call(name, request), case.truth, secret)
    except Unanswerable as error:
        raise Unanswerable(f"{location(plan.draw)}: for the check {check.name}, {error}") from None


def answered(
    assignment: LoadedAssignment, check: Check, call: Call, truth: Any, secret: bool
) -> Trial:
    outcome = call_in_process(
        assignment.reference(call.name), call.request, assignment.settings.limits
    )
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


@dataclass(frozen=True)
class _File:
    filename: str

    def place(self, filename: str, line: int) -> Place | None:
        if filename != self.filename:
            return None
        return Place(filename, line, code=linecache.getline(filename, line).strip())

    def explain(self, error: BaseException) -> Problem | None:
        return None


def call_in_process(
    function: Callable[..., Any], request: bytes, limits: Limits, origin: Origin | None = None
) -> Outcome:
    code = getattr(function, "__code__", None)
    origin = origin or _File(code.co_filename if code else "")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        outcome, value = call(function, request, limits, origin, Printout(limits.output_chars))
    outcome.value = wire.decode(value, limits)
    return outcome
