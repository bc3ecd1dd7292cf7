"""Causes that show in which cases fail: one fact about the input parts them from the rest."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

import numpy as np

from grader.course.verdicts import Verdict
from grader.diagnosis.evidence import Evidence
from grader.values.compare import Floats
from grader.values.scorecard import Diagnosis

# A cause, its hint, and anything else that must be equal for two cases to share the fact.
Fact = tuple[str, str, object]


def circumstance(evidence: Evidence) -> Diagnosis | None:
    failures = evidence.failures
    passes = [verdict for verdict in evidence.verdicts if verdict.passed]
    if len(passes) < 2 or len(failures) < 2:
        return None
    facts = _parting(lambda one: _hard_cases(one, evidence.options), failures, passes)
    if len(failures) > 2:
        facts = _parting(_easy_cases, passes, failures) or facts
    # Two explanations of one split would be a coin toss.
    return Diagnosis(*min(facts)[:2]) if len({fact[0] for fact in facts}) == 1 else None


def _parting(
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
