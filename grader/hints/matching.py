"""Recognising a named mistake by its behaviour, however the code is written."""

import re
from collections.abc import Callable, Iterator

from grader.hints.evidence import Evidence, alike, has_fractions, numbers_of, says_something
from grader.key.records import KnownMistake, Trial
from grader.key.verdicts import Verdict, would_pass
from grader.protocol.messages import Outcome
from grader.scorecard import Diagnosis

_IN_A_FORMULA = ("sign", "missing_term", "missing_factor", "missing_division", "missing_power")
# Such a slip may only switch a step off, and then the step is likelier to be left out.
_MAY_SWITCH_OFF = (
    *("wrong_axis", "sign", "boundary", "wrong_operator", "brackets", "reversed_test"),
    *("arguments_swapped", "max_or_min"),
)
_SWITCHED_OFF = re.compile(
    "missing_(?!option|slice)|special_case|ignored_flag|not_(scaled|norm|cent)"
)


def catalogued_mistake(evidence: Evidence) -> Diagnosis | None:
    return _only(_matches(evidence, True, _agrees))


def derived_mistake(evidence: Evidence) -> Diagnosis | None:
    """They are listed with the most telling first."""
    if not any(map(_is_telling, evidence.failures)):
        return None
    # Many a slip in a formula can spoil a shape, by changing a size and not the formula.
    is_misshapen = any(one.got is None and not one.trial.check.test for one in evidence.failures)
    found = _matches(evidence, False, _agrees)
    found = (one for one in found if not (is_misshapen and one.id in _IN_A_FORMULA))
    first = next(found, None)
    if first and first.id in _MAY_SWITCH_OFF:
        return next((one for one in found if _SWITCHED_OFF.match(one.id)), first)
    # Past a threshold, any multiple of an argument gives the same results.
    if first and first.id == "argument_scaled":
        others = [one for one in found if one.message != first.message]
        if any(one.id == first.id for one in others):
            return next((one for one in others if _SWITCHED_OFF.match(one.id)), None)
    return first


def _is_telling(verdict: Verdict) -> bool:
    """A part or a column that is all 0, beside others that are right, has too many causes."""
    if verdict.got is None:  # With the right numbers, only the labels can be wrong.
        return not alike(verdict.outcome, Outcome(verdict.trial.expected))
    got, expected = (numbers_of(Outcome(one)) for one in (verdict.got, verdict.trial.expected))
    pairs = zip(map(Outcome, got or ()), map(Outcome, expected or ()), strict=False)
    wrong = [one for one, right in pairs if not alike(one, right)]
    return len(wrong) in (0, len(got or ())) or any(map(says_something, wrong))


def mistake_in_first_part(evidence: Evidence) -> Diagnosis | None:
    """There are many ways to keep a history or a count beside one and the same wrong value."""
    if not any(map(_first_part_is_telling, evidence.failures)):
        return None
    if found := _only(_matches(evidence, True, _first_parts_agree)):
        return found
    # What a check's script returns is not what the student's code does.
    is_own = not evidence.failures[0].trial.has_script
    for found in _matches(evidence, False, _first_parts_agree):
        return Diagnosis(found.id, "Look at the first value returned. " * is_own + found.message)
    return None


def _only(matches: Iterator[Diagnosis]) -> Diagnosis | None:
    """Where the cases cannot tell two mistakes apart, either hint might be false."""
    first = next(matches, None)
    return first if first and all(one.message == first.message for one in matches) else None


def _matches(
    evidence: Evidence, catalogued: bool, agrees: Callable[[KnownMistake, Verdict], bool]
) -> Iterator[Diagnosis]:
    # An edit that only breaks the reference explains nothing.
    telling = evidence.verdicts if catalogued else evidence.failures
    if not any(says_something(verdict.outcome) for verdict in telling):
        return
    # Failures come first, because one of them rules out most candidates.
    verdicts = sorted(evidence.verdicts, key=lambda verdict: verdict.passed)
    for candidate in evidence.key.mistakes():
        if candidate.catalogued == catalogued and all(agrees(candidate, one) for one in verdicts):
            yield Diagnosis(candidate.id, candidate.hint)


def _agrees(candidate: KnownMistake, verdict: Verdict) -> bool:
    trial = verdict.trial
    if verdict.passed:  # Two right answers need not be equal.
        return _passes(candidate, trial)
    # The same numbers may be right with the right labels, and wrong without them.
    is_alike = alike(verdict.outcome, candidate.outcome(trial), trial.check.tolerance)
    return is_alike and not _passes(candidate, trial)


def _passes(candidate: KnownMistake, trial: Trial) -> bool:
    if trial not in candidate.passes:
        candidate.passes[trial] = would_pass(trial, candidate.outcome(trial))
    return candidate.passes[trial]


def _first_parts_agree(candidate: KnownMistake, verdict: Verdict) -> bool:
    if not isinstance(verdict.trial.expected, tuple):
        return _agrees(candidate, verdict)
    return alike(_first_part(verdict.outcome), _first_part(candidate.outcome(verdict.trial)))


def _first_part_is_telling(verdict: Verdict) -> bool:
    expected, first = verdict.trial.expected, _first_part(verdict.outcome)
    if verdict.trial.check.judge or not isinstance(expected, tuple):
        return False
    return has_fractions(first) and not alike(first, Outcome(expected[0]))


def _first_part(outcome: Outcome) -> Outcome:
    value = outcome.value
    return Outcome(value[0]) if isinstance(value, tuple | list) and value else outcome
