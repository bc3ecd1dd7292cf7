"""Whether one call earned its credit."""

from typing import Any

import numpy as np
from msgspec import Struct

from grader.errors import CourseError
from grader.key.records import Trial
from grader.protocol import wire
from grader.protocol.compare import Mismatch, conform, leaves, require_close
from grader.protocol.messages import Outcome
from grader.scorecard import CheckStatus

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
    try:
        got = conform(outcome.value, trial.expected, check.exact_shape, check.any_size)
        if not check.judge:
            require_close(got, trial.expected, check.tolerance)
        # The judge accepted the reference's own result when the key was made.
        elif wire.encode(got) != wire.encode(trial.expected):
            return judged(trial, outcome, got)
    except Mismatch as mismatch:
        return Verdict(trial, outcome, "failed", str(mismatch), got)
    return Verdict(trial, outcome, "passed", "", got)


def judged(trial: Trial, outcome: Outcome, got: Any) -> Verdict:
    """The judge's verdict on a result that has the expected structure."""
    assert trial.check.judge
    if not all(isinstance(leaf, str) or np.isfinite(leaf).all() for leaf in leaves(got)):
        return Verdict(trial, outcome, "failed", "The result holds NaN or infinity.", got)
    ruling = trial.check.judge.rule(got, trial.call.request, trial.expected, trial.truth)
    if isinstance(ruling, str):
        return Verdict(trial, outcome, "failed", ruling, got, names_rule=True)
    if not ruling:
        return Verdict(trial, outcome, "failed", "The result is not a valid answer.", got)
    return Verdict(trial, outcome, "passed", "", got)


def would_pass(trial: Trial, outcome: Outcome) -> bool:
    """For a result that no learner returned, so that a judge's fault on it costs only a hint."""
    if trial.check.judge and trial.check.judge.stops >= _JUDGE_STOPS_FOR_HINTS:
        return False
    try:
        return assess(trial, outcome).passed
    except CourseError:
        return False
