"""Causes that need no authoring, seen in a result as a whole."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

from grader.course.verdicts import Verdict, judge
from grader.diagnosis.evidence import Evidence, alike, close, numbers_of, says_something
from grader.diagnosis.numeric import Pair, numeric_cause
from grader.values.compare import numbers_in
from grader.values.messages import Outcome
from grader.values.scorecard import Diagnosis

_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def no_result(evidence: Evidence) -> Diagnosis | None:
    failures = evidence.failures
    if not all(one.outcome.returned and one.outcome.value is None for one in failures):
        return None
    if len(failures) < len(evidence.verdicts):
        return Diagnosis("no_return", "For some inputs the function ends without a `return`.")
    if any(one.outcome.printed for one in failures):
        return Diagnosis("printed", "The function prints, but returns nothing. Return the result.")
    return Diagnosis("no_return", "The function returns nothing. Is its `return` missing?")


def empty_result(evidence: Evidence) -> Diagnosis | None:
    def has_gap(verdict: Verdict) -> bool:
        return any(part.size == 0 for part in numbers_of(verdict.outcome) or ())

    if not all(map(has_gap, evidence.failures)):
        return None
    return Diagnosis("empty", "A list or array in the result is empty. Look at how you fill it.")


def no_work(evidence: Evidence) -> Diagnosis | None:
    verdicts = evidence.verdicts
    if len(evidence.failures) < 3 or not all(numbers_of(one.outcome) for one in verdicts):
        return None
    if not any(part.any() for one in verdicts for part in numbers_of(one.outcome) or ()):
        return Diagnosis(
            "not_attempted",
            "The result is always zero. Either the work is still to do, or it never reaches "
            "the value that you return.",
        )
    for name in verdicts[0].trial.named_args:
        if not all(_hands_back(one, name) for one in verdicts):
            continue
        if len(evidence.failures) < len(verdicts):
            hint = f"`{name}` always comes back as it went in, which suits only some inputs."
            return Diagnosis("unchanged", hint)
        return Diagnosis(
            "not_attempted",
            f"`{name}` comes back as it went in. Either the work is still to do, or it never "
            "reaches the value that you return.",
        )
    first = verdicts[0].outcome
    if says_something(first) and all(alike(first, one.outcome) for one in verdicts):
        return Diagnosis("constant", "The result is the same whatever the arguments are.")
    return None


def _hands_back(verdict: Verdict, name: str) -> bool:
    given, parts = numbers_in(verdict.trial.named_args.get(name)), numbers_of(verdict.outcome)
    return given is not None and bool(parts and close(parts[0], given.squeeze()))


def wrong_returns(evidence: Evidence) -> Diagnosis | None:
    failures = evidence.failures
    values = [one.outcome.value for one in failures]
    expected = failures[0].trial.expected
    if all(isinstance(value, tuple | list) and 1 < len(value) <= 4 for value in values):
        count = min(map(len, values))
        for order in permutations(range(count)):
            if isinstance(expected, tuple) and _all_pass(failures, order):
                return Diagnosis("swapped_returns", "The right values come in the wrong order.")
        for index in range(count):
            if all(isinstance(value, tuple) for value in values) and all(
                judge(one.trial, Outcome(one.outcome.value[index])).passed for one in failures
            ):
                return Diagnosis("extra_returns", "The right value is returned along with others.")
    for index in range(len(expected)) if isinstance(expected, tuple) else ():
        if all(_is_part(one, index) for one in failures):
            return Diagnosis(
                "missing_returns", f"Only one of the {len(expected)} values is returned."
            )
    if all(map(_passes_transposed, failures)):
        return Diagnosis("transposed", "The result is transposed.")
    return None


def _passes_transposed(verdict: Verdict) -> bool:
    """A judged result has no single right value for `wrong_numbers` to compare it with."""
    value = numbers_in(verdict.outcome.value) if verdict.trial.check.judge else None
    return value is not None and judge(verdict.trial, Outcome(value.T)).passed


def _all_pass(failures: Sequence[Verdict], order: Sequence[int]) -> bool:
    return all(
        judge(one.trial, Outcome([one.outcome.value[index] for index in order])).passed
        for one in failures
    )


def _is_part(verdict: Verdict, index: int) -> bool:
    expected = verdict.trial.expected
    has_part = isinstance(expected, tuple) and index < len(expected)
    return has_part and alike(verdict.outcome, Outcome(expected[index]))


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


def _parts(expected: Any) -> Iterator[tuple[str, int | None]]:
    if not isinstance(expected, tuple):
        yield "The result", None
        return
    for index, ordinal in enumerate(_ORDINALS[: len(expected)]):
        yield f"The {ordinal} value returned", index


def _pair(evidence: Evidence, verdict: Verdict, index: int | None) -> Pair | None:
    got, expected = verdict.outcome.value, verdict.trial.expected
    if index is not None:
        if not all(isinstance(one, list | tuple) and len(one) > index for one in (got, expected)):
            return None
        got, expected = got[index], expected[index]
    got, expected = numbers_in(got), numbers_in(expected)
    if got is None or expected is None:
        return None
    got, expected = got.squeeze(), expected.squeeze()
    tolerance = verdict.trial.check.tolerance
    right = got.shape == expected.shape and bool(tolerance.accepts(got, expected).all())
    shapes = [one.shape for one in verdict.trial.args if getattr(one, "ndim", 0)]
    m, n = (*max(shapes, key=len, default=(1,)), 1)[:2]
    return Pair(got, expected, right, evidence.is_shown(verdict), m, n)
