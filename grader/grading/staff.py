"""What staff may know of a failure and its student may not."""

import hashlib

import numpy as np

from grader.course.verdicts import Verdict
from grader.diagnosis.evidence import Evidence, numbers_of
from grader.grading.examples import example_of
from grader.values.scorecard import StaffNote
from grader.values.text import printable


def staff_note(evidence: Evidence, unexplained: bool) -> StaffNote | None:
    hidden = next((one for one in evidence.failures if one.trial.secret), None)
    printed = printable(hidden.outcome.printed[:2000]) if hidden else ""
    if not unexplained and not printed:
        return None
    behaviour = hashlib.sha256(b"\0".join(map(_behaviour, evidence.verdicts))).hexdigest()[:16]
    if not hidden or hidden.outcome.stop:
        return StaffNote(behaviour)
    example = example_of(hidden)
    detail = f"{example.input}\nexpected {example.expected}\ngot {example.got}"
    return StaffNote(behaviour, detail, printed)


def _behaviour(verdict: Verdict) -> bytes:
    """Coarse enough that two ways of writing one formula give the same bytes."""
    if verdict.outcome.error:
        return verdict.outcome.error.kind.encode()
    if verdict.passed or verdict.outcome.stop or verdict.trial.check.judge:
        return verdict.status.encode()
    with np.errstate(all="ignore"):
        parts = numbers_of(verdict.outcome) or ()
        sums = [(part.size, part.ravel() @ np.sqrt(np.arange(1, part.size + 1))) for part in parts]
    return " ".join(f"{size}:{round(float(value), 8) + 0:.4g}" for size, value in sums).encode()
