"""Whether one call earned its credit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from grader.errors import CourseError
from grader.key.records import Check, Trial
from grader.protocol import wire
from grader.protocol.cells import label
from grader.protocol.compare import Mismatch, conform, describe, leaves, numbers_in, require_close
from grader.protocol.messages import Outcome, Ruling
from grader.protocol.tables import Frame, Series
from grader.scorecard import CheckStatus, Metric

_JUDGE_STOPS_FOR_HINTS = 2


class Verdict(Struct, frozen=True):
    """`message` may quote the input and the result, so it is as secret as the trial."""

    trial: Trial
    outcome: Outcome
    status: CheckStatus
    message: str = ""
    # The result in the expected structure and shapes, if it has them.
    got: Any = None
    # The message is a judge's own sentence, and so names a cause.
    names_rule: bool = False
    # The share of its check's points, if that is neither all nor none.
    credit: float = 0.0
    metric: Metric | None = None
    # What can be said of a mismatch without giving an expected value away.
    outline: str = ""

    @property
    def passed(self) -> bool:
        return self.status == "passed"


def assess(trial: Trial, outcome: Outcome) -> Verdict:
    """Raises `CourseError` if the check's judge raises, crashes or does not finish."""
    if outcome.stop:
        return Verdict(trial, outcome, outcome.stop)
    if outcome.error:
        return Verdict(trial, outcome, "error")
    check, got = trial.check, None
    if check.test:
        return _ruled(trial, outcome, outcome.ruling or Ruling(0), None)
    value = (
        _as_chosen(outcome.value, check.choices, trial.expected) if check.choices else outcome.value
    )
    try:
        if check.form:
            _require_form(value, check)
            return Verdict(trial, outcome, "passed")
        got = conform(value, trial.expected, check.exact_shape, check.any_size, check.any_order)
        if not check.judge:
            require_close(got, trial.expected, check.tolerance)
        # The judge accepted the reference's own result when the key was made.
        elif check.judge.measures or wire.encode(got) != wire.encode(trial.expected):
            return judged(trial, outcome, got)
    except Mismatch as mismatch:
        return Verdict(trial, outcome, "failed", str(mismatch), got, outline=mismatch.outline)
    return Verdict(trial, outcome, "passed", "", got)


def judged(trial: Trial, outcome: Outcome, got: Any) -> Verdict:
    """The judge's verdict on a result that has the expected structure."""
    assert trial.check.judge
    if _is_finite(trial.expected) and not _is_finite(got):
        return Verdict(trial, outcome, "failed", "The result holds NaN or infinity.", got)
    ruling = trial.check.judge.rule(got, trial.call.request, trial.expected, trial.truth)
    return _ruled(trial, outcome, ruling, got)


def _ruled(trial: Trial, outcome: Outcome, ruling: Ruling, got: Any) -> Verdict:
    credit, metric = ruling.credit, ruling.metric
    if credit >= 1:
        return Verdict(trial, outcome, "passed", "", got, metric=metric)
    message = ruling.message or ("" if credit or metric else "The result is not a valid answer.")
    names_rule = bool(ruling.message) and not trial.check.test
    status: CheckStatus = "partial" if credit > 0 else "failed"
    return Verdict(trial, outcome, status, message, got, names_rule, credit, metric)


def _is_finite(value: Any) -> bool:
    return all(isinstance(leaf, str) or np.isfinite(leaf).all() for leaf in leaves(value))


def form_of(value: Any) -> str:
    """What a kit may know of a variable's value."""
    if isinstance(value, Frame | Series):
        return "a DataFrame" if isinstance(value, Frame) else "a Series"
    if isinstance(value, bool | str):
        return "text" if isinstance(value, str) else "True or False"
    if isinstance(value, int | float) or getattr(value, "shape", None) == ():
        return "a number"
    return "a value"


def _require_form(value: Any, check: Check) -> None:
    if check.choices:
        chosen = value if isinstance(value, list | tuple | set) else [value]
        if not {label(one) for one in chosen} <= set(map(label, check.choices)):
            raise Mismatch(f"Choose from {', '.join(map(repr, check.choices))}.")
        return
    is_single = getattr(numbers_in(value), "size", 0) == 1
    accepted = {
        "a number": is_single,
        "True or False": is_single,
        "text": isinstance(value, str),
        "a DataFrame": isinstance(value, Frame | Series),
    }
    if not accepted.get(check.form, value is not None):
        raise Mismatch(f"Expected {check.form}, got {describe(value)}.")


def _as_chosen(value: Any, choices: Sequence[Any], expected: Any) -> Any:
    """Letter case and spaces do not matter, nor do brackets around a single choice."""

    def spelling(one: Any) -> Any:
        same = (c for c in choices if str(c).casefold() == one.strip().casefold())
        return next(same, one) if isinstance(one, str) and one not in choices else one

    items = list(map(spelling, value if isinstance(value, list | tuple | set) else [value]))
    return items if isinstance(expected, list | tuple | set) or len(items) != 1 else items[0]


def would_pass(trial: Trial, outcome: Outcome) -> bool:
    """For a result that no student returned, so that a judge's fault on it costs only a hint."""
    if trial.check.judge and trial.check.judge.stops >= _JUDGE_STOPS_FOR_HINTS:
        return False
    try:
        return assess(trial, outcome).passed
    except CourseError:
        return False
