"""Whether one call earned its credit."""

from typing import Any

import numpy as np
from msgspec import Struct

from grader.course.authoring import Case
from grader.course.faults import location
from grader.errors import CourseError
from grader.key.records import Trial
from grader.protocol.compare import Mismatch, conform, leaves, require_close
from grader.protocol.messages import Outcome
from grader.scorecard import CheckStatus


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
    if outcome.stop:
        return Verdict(trial, outcome, outcome.stop)
    if outcome.error:
        return Verdict(trial, outcome, "error")
    check, got = trial.check, None
    try:
        got = conform(outcome.value, trial.expected, check.exact_shape, check.any_size)
        if check.judge:
            return _ask_judge(trial, outcome, got)
        require_close(got, trial.expected, check.tolerance)
    except Mismatch as mismatch:
        return Verdict(trial, outcome, "failed", str(mismatch), got)
    return Verdict(trial, outcome, "passed", "", got)


def _ask_judge(trial: Trial, outcome: Outcome, got: Any) -> Verdict:
    function = trial.check.judge
    assert function
    if not all(isinstance(leaf, str) or np.isfinite(leaf).all() for leaf in leaves(got)):
        raise Mismatch("The result holds NaN or infinity.")
    try:
        with np.errstate(all="ignore"):
            ruling = function(got, Case(*trial.args, truth=trial.truth, expected=trial.expected))
    except Exception as error:
        raise CourseError(
            f"{location(function)}: the judge raised {type(error).__name__}: {error}"
        ) from error
    if isinstance(ruling, str):
        return Verdict(trial, outcome, "failed", ruling, got, names_rule=True)
    if not isinstance(ruling, bool | np.bool_):
        raise CourseError(f"{location(function)}: a judge must return True, False or a sentence.")
    if not ruling:
        raise Mismatch("The result is not a valid answer.")
    return Verdict(trial, outcome, "passed", "", got)
