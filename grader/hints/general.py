"""Causes that need no authoring, seen in a result as a whole."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

import numpy as np

from grader.hints.evidence import Evidence, alike, close, numbers_of, says_something
from grader.key.verdicts import Verdict, would_pass
from grader.protocol.compare import Floats, Tolerance, numbers_in
from grader.protocol.kinds import Opaque
from grader.protocol.messages import Outcome
from grader.scorecard import Diagnosis

_ROUGHLY = Tolerance(rtol=2e-3, atol=2e-4)


def no_result(evidence: Evidence) -> Diagnosis | None:
    failures = evidence.failures
    if not all(one.outcome.returned and one.outcome.value is None for one in failures):
        return None
    if len(failures) < len(evidence.verdicts):
        return Diagnosis("no_return", "For some inputs the function ends without a `return`.")
    if any(one.outcome.printed for one in failures):
        return Diagnosis("printed", "The function prints, but returns nothing. Return the result.")
    return Diagnosis("no_return", "The function returns nothing. Is its `return` missing?")


def wrong_object(evidence: Evidence) -> Diagnosis | None:
    values = [one.outcome.value for one in evidence.failures]
    kinds = [value.kind if isinstance(value, Opaque) else "" for value in values]
    if all(kind.endswith(("Error", "Exception")) for kind in kinds):
        return Diagnosis("not_raised", "An exception is returned like a value. It needs `raise`.")
    if all(kind.endswith(("function", "method")) for kind in kinds):
        return Diagnosis("not_called", "A function is returned. Call it, with round brackets.")
    return None


def empty_result(evidence: Evidence) -> Diagnosis | None:
    def has_gap(verdict: Verdict) -> bool:
        return any(part.size == 0 for part in numbers_of(verdict.outcome) or ())

    if not all(map(has_gap, evidence.failures)):
        return None
    return Diagnosis("empty", "A list or array in the result is empty. Look at how you fill it.")


def nan_result(evidence: Evidence) -> Diagnosis | None:
    def has_nan(verdict: Verdict) -> bool:
        return any(np.isnan(part).any() for part in numbers_of(verdict.outcome) or ())

    if not evidence.failures or not all(map(has_nan, evidence.failures)):
        return None
    return Diagnosis(
        "not_a_number",
        "The result holds NaN. Look for a logarithm or root of a negative number, 0 divided by 0, "
        "or a mean of nothing.",
    )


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
                would_pass(one.trial, Outcome(one.outcome.value[index])) for one in failures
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
    return value is not None and would_pass(verdict.trial, Outcome(value.T))


def _all_pass(failures: Sequence[Verdict], order: Sequence[int]) -> bool:
    return all(
        would_pass(one.trial, Outcome([one.outcome.value[index] for index in order]))
        for one in failures
    )


def _is_part(verdict: Verdict, index: int) -> bool:
    expected = verdict.trial.expected
    has_part = isinstance(expected, tuple) and index < len(expected)
    return has_part and alike(verdict.outcome, Outcome(expected[index]))


def nearly_right(evidence: Evidence) -> Diagnosis | None:
    def is_near(verdict: Verdict) -> bool:
        """A result that could not be brought to the expected shapes has no `got`."""
        near = alike(Outcome(verdict.got), Outcome(verdict.trial.expected), _ROUGHLY)
        return near and not verdict.names_rule

    if not evidence.failures or not all(map(is_near, evidence.failures)):
        return None
    return Diagnosis(
        "imprecise",
        "The result is right in its first digits only. Look for an epsilon that is too large, "
        "a cut-off, a rounded number, or a loop that stops too soon.",
    )


# A cause, its hint, and anything else that must be equal for two cases to share the fact.
Fact = tuple[str, str, object]


def wrong_for_some_inputs(evidence: Evidence) -> Diagnosis | None:
    failures = evidence.failures
    passes = [verdict for verdict in evidence.verdicts if verdict.passed]
    if len(passes) < 2 or len(failures) < 2:
        return None
    facts = _true_only_of(lambda one: _hard_cases(one, evidence.options), failures, passes)
    if len(failures) > 2:
        facts = _true_only_of(_easy_cases, passes, failures) or facts
    # Two explanations of one split would be a coin toss.
    return Diagnosis(*min(facts)[:2]) if len({fact[0] for fact in facts}) == 1 else None


def _true_only_of(
    facts: Callable[[Verdict], Iterator[Fact]], these: Sequence[Verdict], others: Sequence[Verdict]
) -> set[Fact]:
    return set.intersection(*(set(facts(one)) for one in these)).difference(*map(facts, others))


def _easy_cases(verdict: Verdict) -> Iterator[Fact]:
    for name, value in verdict.trial.named_args.items():
        if isinstance(value, float | np.ndarray) and not np.any(value):
            yield "only_at_zero", f"Right only when `{name}` is zero. Look at how you use it.", 0
        for axis, size in zip(("rows", "columns"), getattr(value, "shape", ()), strict=False):
            if size > 1:  # At size one, a sum, a mean and many a wrong formula agree.
                hint = f"Right only for one number of {axis} in `{name}`. Is a size fixed?"
                yield "one_size", hint, size


def _hard_cases(verdict: Verdict, options: set[str]) -> Iterator[Fact]:
    args = verdict.trial.named_args
    for name, value in args.items():
        if isinstance(value, str) and value in options:
            yield "one_option", f"Wrong only when `{name}` is {value!r}. Look at that branch.", 0
        if isinstance(value, np.ndarray) and value.dtype.kind == "i":
            hint = f"Wrong only when `{name}` holds integers. Are fractions lost on the way?"
            yield "integer_storage", hint, 0
        if getattr(value, "ndim", 0) == 2 and np.isfinite(value).all() and value.size:
            yield from _of_a_matrix(name, value.astype(float))
    for (whole, total), (part, size) in permutations(args.items(), 2):
        if type(total) is type(size) is int and 0 < size < total and total % size:
            yield "remainder", f"Wrong only when `{part}` does not divide `{whole}`.", 0


def _of_a_matrix(name: str, matrix: Floats) -> Iterator[Fact]:
    (rows, columns), rank = matrix.shape, np.linalg.matrix_rank(matrix)
    if rows < columns:
        yield "wide_input", f"Wrong only when `{name}` has more columns than rows.", 0
    if rows > columns:
        yield "tall_input", f"Wrong only when `{name}` has more rows than columns.", 0
    if rank < min(rows, columns):
        hint = f"Wrong only when rows or columns of `{name}` depend on each other."
        yield "dependent_input", hint, 0
    if rank < rows:
        hint = f"Wrong only when the rows of `{name}` depend on each other. Is an inverse assumed?"
        yield "dependent_input", hint, 0
