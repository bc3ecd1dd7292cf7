"""Causes that show in one part of a result, or for some values of an option."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from grader.hints.evidence import Evidence
from grader.hints.matching import catalogued_mistake
from grader.hints.numeric import Pair, numeric_cause
from grader.key.verdicts import Verdict
from grader.protocol.compare import numbers_in
from grader.scorecard import Diagnosis

_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def wrong_numbers(evidence: Evidence) -> Diagnosis | None:
    if any(not one.outcome.returned or one.trial.check.judge for one in evidence.failures):
        return None
    # Checks with different scripts return different things, which one sentence cannot cover.
    first = evidence.failures[0].trial
    verdicts = [
        one
        for one in evidence.verdicts
        if not one.trial.check.judge and one.trial.check.parameters == first.check.parameters
    ]
    wrong = {}
    for subject, index in _parts(first.expected):
        pairs = [pair for one in verdicts if (pair := _pair(evidence, one, index))]
        if len(pairs) == len(verdicts) and not all(pair.right for pair in pairs):
            wrong[subject] = pairs
    for subject, pairs in wrong.items():
        # Beside other wrong parts, a whole number such as a count or a choice only follows them.
        follows = len(wrong) > 1 and all(
            p.expected.size == 1 and p.expected % 1 == 0 for p in pairs
        )
        if not follows and (cause := numeric_cause(pairs, subject)):
            return cause
    return None


def wrong_branch(evidence: Evidence) -> Diagnosis | None:
    """A cause that holds once the options that work are set aside."""
    for name, value in evidence.failures[0].trial.named_args.items():
        if not isinstance(value, str):
            continue
        failing = {_option(one, name) for one in evidence.failures}
        verdicts = [one for one in evidence.verdicts if _option(one, name) in failing]
        if len(verdicts) == len(evidence.verdicts) or not failing <= evidence.options:
            continue
        branch = replace(evidence, verdicts=verdicts)
        if found := catalogued_mistake(branch) or wrong_numbers(branch):
            options = " or ".join(map(repr, sorted(failing, key=str)))
            return Diagnosis(found.id, f"Wrong only when `{name}` is {options}. {found.message}")
    return None


def _option(verdict: Verdict, name: str) -> str | None:
    """A parameter that is text in one check may be anything in another."""
    value = verdict.trial.named_args.get(name)
    return value if isinstance(value, str) else None


def wrong_size(evidence: Evidence) -> Diagnosis | None:
    """When the values are wrong too, their number may still point somewhere."""
    for subject, index in _parts(evidence.failures[0].trial.expected):
        faults = {_size_fault(one, index) for one in evidence.failures}
        if len(faults) == 1 and (fault := faults.pop()):
            return Diagnosis(fault[0], f"{subject} {fault[1]}")
    return None


def _size_fault(verdict: Verdict, index: int | None) -> tuple[str, str] | None:
    got, expected = _part(verdict, index)
    if isinstance(got, list) and isinstance(expected, list):
        have, want = len(got), len(expected)
    elif (got := numbers_in(got)) is not None and isinstance(expected, np.ndarray):
        have, want = got.size, expected.size
        if have > 1 and not expected.ndim:
            return "missing_reduction", "holds several values in place of one. Is a sum missing?"
        if want > 1 and not got.ndim:
            return "extra_reduction", "is one number in place of several. Look for a lost axis."
    else:
        return None
    words = {1: "many", -1: "few"}.get(have - want)
    return ("length", f"has one entry too {words}.") if words else None


def _parts(expected: Any) -> Iterator[tuple[str, int | None]]:
    if not isinstance(expected, tuple):
        yield "The result", None
        return
    for index, ordinal in enumerate(_ORDINALS[: len(expected)]):
        yield f"The {ordinal} value returned", index


def _part(verdict: Verdict, index: int | None) -> tuple[Any, Any]:
    """Of the result and of the expected one, or None twice if either lacks it."""
    got, expected = verdict.outcome.value, verdict.trial.expected
    if index is None:
        return got, expected
    if all(isinstance(one, list | tuple) and len(one) > index for one in (got, expected)):
        return got[index], expected[index]
    return None, None


def _pair(evidence: Evidence, verdict: Verdict, index: int | None) -> Pair | None:
    got, expected = map(numbers_in, _part(verdict, index))
    if got is None or expected is None:
        return None
    got, expected = got.squeeze(), expected.squeeze()
    tolerance = verdict.trial.check.tolerance
    right = got.shape == expected.shape and bool(tolerance.accepts(got, expected).all())
    shapes = [one.shape for one in verdict.trial.args if getattr(one, "ndim", 0)]
    m, n = (*max(shapes, key=len, default=(1,)), 1)[:2]
    return Pair(got, expected, right, evidence.is_shown(verdict), m, n)
