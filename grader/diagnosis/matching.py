"""Recognising a named mistake by its behaviour, however the code is written."""

from grader.course.key import Lookalike
from grader.course.verdicts import Verdict, judge
from grader.diagnosis.evidence import Evidence, alike, says_something
from grader.values.scorecard import Diagnosis


def catalogued_mistake(evidence: Evidence) -> Diagnosis | None:
    matches = _matches(evidence, catalogued=True)
    # Where the cases cannot tell two mistakes apart, either hint might be false.
    return matches[0] if len({match.message for match in matches}) == 1 else None


def derived_mistake(evidence: Evidence) -> Diagnosis | None:
    """These hints describe results and not code, so any that matches is true."""
    return next(iter(_matches(evidence, catalogued=False)), None)


def _matches(evidence: Evidence, catalogued: bool) -> list[Diagnosis]:
    if not any(says_something(verdict.outcome) for verdict in evidence.verdicts):
        return []
    # An edit that only breaks the reference explains nothing.
    if not catalogued and not any(says_something(one.outcome) for one in evidence.failures):
        return []
    # Failures come first, because one of them rules out most candidates.
    verdicts = sorted(evidence.verdicts, key=lambda verdict: verdict.passed)
    return [
        Diagnosis(candidate.id, candidate.hint)
        for candidate in evidence.key.lookalikes()
        if candidate.catalogued == catalogued and all(_agrees(candidate, one) for one in verdicts)
    ]


def _agrees(candidate: Lookalike, verdict: Verdict) -> bool:
    outcome = candidate.outcome(verdict.trial)
    if verdict.passed:  # Two right answers need not be equal.
        return judge(verdict.trial, outcome).passed
    return alike(verdict.outcome, outcome, verdict.trial.check.tolerance)
