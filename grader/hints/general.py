"""Causes that need no authoring, seen in a result as a whole."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from grader.hints.evidence import Evidence, alike, close, numbers_of, says_something
from grader.key.verdicts import Verdict, would_pass
from grader.protocol.compare import Tolerance, numbers_in
from grader.protocol.kinds import Opaque
from grader.protocol.messages import Outcome
from grader.scorecard import Diagnosis

_ROUGHLY = Tolerance(rtol=2e-3, atol=2e-4)


def no_result(evidence: Evidence) -> Diagnosis | None:
    failures = evidence.failures
    if not all(one.outcome.returned and one.outcome.value is None for one in failures):
        return None
    if any(one.outcome.value is not None for one in evidence.verdicts):
        return Diagnosis("no_return", "For some inputs the function ends without a `return`.")
    if any(one.outcome.printed for one in failures):
        return Diagnosis("printed", "The function prints, but returns nothing. Return the result.")
    return Diagnosis(
        "no_return",
        "The function returns None. Is its `return` missing, or does it return what an in-place "
        "method such as `sort` gives?",
    )


def wrong_object(evidence: Evidence) -> Diagnosis | None:
    values = [one.outcome.value for one in evidence.failures]
    kinds = [value.kind if isinstance(value, Opaque) else "" for value in values]
    if all(kind.endswith(("Error", "Exception")) for kind in kinds):
        return Diagnosis("not_raised", "An exception is returned like a value. It needs `raise`.")
    expects_numbers = numbers_in(evidence.failures[0].trial.expected) is not None
    if expects_numbers and all(isinstance(value, str) for value in values):
        return Diagnosis("text_returned", "The function returns text. Return the numbers.")
    if all(kind.endswith(("generator", "map", "zip", "filter")) for kind in kinds):
        return Diagnosis("not_a_list", "An iterator is returned. Make a list or an array of it.")
    if all(kind.endswith(("function", "method")) for kind in kinds):
        return Diagnosis("not_called", "A function is returned. Call it, with parentheses.")
    return None


def empty_result(evidence: Evidence) -> Diagnosis | None:
    def has_gap(verdict: Verdict) -> bool:
        return any(part.size == 0 for part in numbers_of(verdict.outcome) or ())

    if not all(map(has_gap, evidence.failures)):
        return None
    return Diagnosis("empty", "A list or array in the result is empty. Look at how you fill it.")


def nan_result(evidence: Evidence) -> Diagnosis | None:
    def has_nan(verdict: Verdict) -> bool:
        got, expected = (
            sum(np.isnan(part).sum() for part in numbers_of(one) or ())
            for one in (verdict.outcome, Outcome(verdict.trial.expected))
        )
        return bool(got and not expected)

    if not evidence.failures or not all(map(has_nan, evidence.failures)):
        return None
    return Diagnosis(
        "not_a_number",
        "The result holds NaN. Look for a logarithm or square root of a negative number, "
        "0 divided by 0, the mean of an empty array, or NaN in the input.",
    )


def no_work(evidence: Evidence) -> Diagnosis | None:
    verdicts = evidence.verdicts
    if len(evidence.failures) < 2 or not all(numbers_of(one.outcome) for one in verdicts):
        return None
    to_do = "Either it is not written yet, or what you compute has no effect on it."
    parts = [part for one in verdicts for part in numbers_of(one.outcome) or ()]
    if not any(part.any() for part in parts):
        if not any(part.size for part in parts):
            return Diagnosis("not_attempted", f"The result is always empty. {to_do}")
        if all(map(_is_truncated, evidence.failures)):
            hint = "The result is an array of integers, so its fractions are lost and it is all 0."
            return Diagnosis("integer_storage", hint)
        return Diagnosis("not_attempted", f"The result is always zero. {to_do}")
    for name in verdicts[0].trial.named_args:
        # A result may rightly start with an argument.
        if not all(_holds(one.outcome, one, name) for one in verdicts) or any(
            _holds(Outcome(one.trial.expected), one, name) for one in evidence.failures
        ):
            continue
        if len(evidence.failures) < len(verdicts):
            hint = f"`{name}` is always returned unchanged, which is right only for some inputs."
            return Diagnosis("unchanged", hint)
        return Diagnosis("not_attempted", f"`{name}` is returned unchanged. {to_do}")
    first = verdicts[0].outcome
    is_constant = says_something(first) and all(alike(first, one.outcome) for one in verdicts)
    if is_constant and len(evidence.failures) > 2:
        return Diagnosis("constant", "The result is the same on every input that was tried.")
    return None


def _is_truncated(verdict: Verdict) -> bool:
    got, expected = verdict.outcome.value, numbers_in(verdict.trial.expected)
    is_whole = isinstance(got, np.ndarray) and got.dtype.kind == "i"
    return is_whole and expected is not None and bool(np.all(abs(expected) < 1))


def _holds(outcome: Outcome, verdict: Verdict, name: str) -> bool:
    """Whether the result is that argument, or is a tuple that starts with it."""
    value = outcome.value
    got = numbers_in(value[0] if isinstance(value, tuple) and value else value)
    given = numbers_in(verdict.trial.named_args.get(name))
    return got is not None and given is not None and close(got.squeeze(), given.squeeze())


def wrong_returns(evidence: Evidence) -> Diagnosis | None:
    failures = evidence.failures
    values = [one.outcome.value for one in failures]
    expected = failures[0].trial.expected
    if all(isinstance(value, tuple | list) and 1 < len(value) <= 4 for value in values):
        count = min(map(len, values))
        for order in permutations(range(count)):
            if isinstance(expected, tuple) and _all_pass(failures, order):
                hint = "The right values come in the wrong order."
                if not all(map(_has_swapped_shapes, failures)):
                    hint += " They are swapped in `return`, or what they are computed from is."
                return Diagnosis("swapped_returns", hint)
        for index in range(count):
            if all(isinstance(value, tuple) for value in values) and all(
                would_pass(one.trial, Outcome(one.outcome.value[index])) for one in failures
            ):
                return Diagnosis("extra_returns", "The right value is returned along with others.")
    if all(map(_has_swapped_shapes, failures)):
        hint = "The values come in the wrong order, going by their shapes."
        return Diagnosis("swapped_returns", hint)
    for index in range(len(expected)) if isinstance(expected, tuple) else ():
        if all(_is_part(one, index) for one in failures):
            return Diagnosis(
                "missing_returns", f"Only one of the {len(expected)} values is returned."
            )
    if all(map(_passes_transposed, failures)):
        return Diagnosis("transposed", "The result is transposed.")
    return None


def _has_swapped_shapes(verdict: Verdict) -> bool:
    """This shows the order even where a second fault has made a value wrong."""
    pair = verdict.outcome.value, verdict.trial.expected
    if not all(isinstance(one, tuple) for one in pair):
        return False
    have, want = ([getattr(numbers_in(part), "shape", None) for part in one] for one in pair)
    return None not in (*have, *want) and have != want and Counter(have) == Counter(want)


def _passes_transposed(verdict: Verdict) -> bool:
    """A judged result has no single right value for `wrong_numbers` to compare it with."""
    value = numbers_in(verdict.outcome.value) if verdict.trial.check.judge else None
    return value is not None and would_pass(verdict.trial, Outcome(value.T))


def _all_pass(failures: Sequence[Verdict], order: Sequence[int]) -> bool:
    return all(
        would_pass(one.trial, Outcome([one.outcome.value[index] for index in order]))
        for one in failures
    )


def _is_part(verdict: Verdict, index: int) -> bool:
    expected = verdict.trial.expected
    has_part = isinstance(expected, tuple) and index < len(expected)
    value = verdict.outcome.value
    is_whole = has_part and isinstance(value, tuple) and len(value) == len(expected)
    return has_part and not is_whole and alike(verdict.outcome, Outcome(expected[index]))


def nearly_right(evidence: Evidence) -> Diagnosis | None:
    def is_near(verdict: Verdict) -> bool:
        near = verdict.got is not None and alike(
            Outcome(verdict.got), Outcome(verdict.trial.expected), _ROUGHLY
        )
        return near and not verdict.names_rule

    if not evidence.failures or not all(map(is_near, evidence.failures)):
        return None
    return Diagnosis(
        "imprecise",
        "The result is right in its first digits only. The fault has a small effect, as an "
        "epsilon, a cut-off, a rounded number or one iteration too few would have.",
    )
