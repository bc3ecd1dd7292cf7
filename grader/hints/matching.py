"""Recognising a named mistake by its behaviour, however the code is written."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grader.hints.evidence import Evidence, alike, numbers_of, says_something
from grader.key.records import KnownMistake
from grader.key.verdicts import Verdict, would_pass
from grader.protocol.messages import Outcome
from grader.scorecard import Diagnosis


def catalogued_mistake(evidence: Evidence) -> Diagnosis | None:
    return _only(_matches(evidence, True, _agrees))


def derived_mistake(evidence: Evidence) -> Diagnosis | None:
    """These hints describe results and not code, so any that matches is true."""
    return next(iter(_matches(evidence, False, _agrees)), None)


def mistake_in_first_part(evidence: Evidence) -> Diagnosis | None:
    """There are many ways to keep a history or a count beside one and the same wrong value."""
    if not any(map(_first_part_is_telling, evidence.failures)):
        return None
    if found := _only(_matches(evidence, True, _first_parts_agree)):
        return found
    for found in _matches(evidence, False, _first_parts_agree):
        return Diagnosis(found.id, f"Look at the first value returned. {found.message}")
    return None


def mistake_on_most_cases(evidence: Evidence) -> Diagnosis | None:
    """The same wrong fractions, time after time, are no accident, whatever else is wrong."""
    telling = [one for one in evidence.failures if _has_fractions(one.outcome)]
    if not telling:
        return None
    passes = [one for one in evidence.verdicts if one.passed]
    crashes = [one.trial for one in evidence.failures if one.outcome.error]
    counts = {
        candidate: sum(_agrees(candidate, one) for one in telling)
        + sum(bool(candidate.outcome(trial).error) for trial in crashes)
        for candidate in evidence.key.mistakes()
        if candidate.catalogued
        and _agrees(candidate, telling[0])
        and all(_agrees(candidate, one) for one in passes)
    }
    needed = max(2, len(evidence.failures) / 3, *counts.values())
    return _only([Diagnosis(one.id, one.hint) for one in counts if counts[one] >= needed])


def mistake_beside_a_crash(evidence: Evidence) -> Diagnosis | None:
    """One way to write a mistake may also crash at an edge, where the catalogued way does not."""
    rest = replace(evidence, verdicts=[one for one in evidence.verdicts if not one.outcome.error])
    crashes = len(evidence.verdicts) - len(rest.verdicts)
    return catalogued_mistake(rest) if 0 < crashes < len(rest.failures) else None


def _only(matches: Sequence[Diagnosis]) -> Diagnosis | None:
    """Where the cases cannot tell two mistakes apart, either hint might be false."""
    return matches[0] if len({match.message for match in matches}) == 1 else None


def _matches(
    evidence: Evidence, catalogued: bool, agrees: Callable[[KnownMistake, Verdict], bool]
) -> list[Diagnosis]:
    if not any(says_something(verdict.outcome) for verdict in evidence.verdicts):
        return []
    # An edit that only breaks the reference explains nothing.
    if not catalogued and not any(says_something(one.outcome) for one in evidence.failures):
        return []
    # Failures come first, because one of them rules out most candidates.
    verdicts = sorted(evidence.verdicts, key=lambda verdict: verdict.passed)
    return [
        Diagnosis(candidate.id, candidate.hint)
        for candidate in evidence.key.mistakes()
        if candidate.catalogued == catalogued and all(agrees(candidate, one) for one in verdicts)
    ]


def _agrees(candidate: KnownMistake, verdict: Verdict) -> bool:
    outcome = candidate.outcome(verdict.trial)
    if verdict.passed:  # Two right answers need not be equal.
        return would_pass(verdict.trial, outcome)
    return alike(verdict.outcome, outcome, verdict.trial.check.tolerance)


def _first_parts_agree(candidate: KnownMistake, verdict: Verdict) -> bool:
    if not isinstance(verdict.trial.expected, tuple):
        return _agrees(candidate, verdict)
    return alike(_first_part(verdict.outcome), _first_part(candidate.outcome(verdict.trial)))


def _first_part_is_telling(verdict: Verdict) -> bool:
    expected, first = verdict.trial.expected, _first_part(verdict.outcome)
    if verdict.trial.check.judge or not isinstance(expected, tuple):
        return False
    return _has_fractions(first) and not alike(first, Outcome(expected[0]))


def _first_part(outcome: Outcome) -> Outcome:
    value = outcome.value
    return Outcome(value[0]) if isinstance(value, tuple | list) and value else outcome


def _has_fractions(outcome: Outcome) -> bool:
    """Different mistakes often share a label or a count, and all that follows from it."""
    parts = numbers_of(outcome)
    return bool(parts and all(np.any(part % 1 > 0) for part in parts))
