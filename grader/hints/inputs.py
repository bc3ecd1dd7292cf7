"""Causes that show in which inputs a function gets wrong, or does not respond to."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from grader.hints.evidence import Evidence, alike, says_something
from grader.hints.parts import ORDINALS, shape_of
from grader.key.records import NO_PARAMETER, Trial
from grader.key.verdicts import Verdict
from grader.key.wrong_arguments import counts_steps
from grader.protocol import wire
from grader.protocol.compare import Floats, numbers_in
from grader.protocol.messages import Outcome
from grader.protocol.tables import Frame, Series
from grader.scorecard import Diagnosis


def from_probes(evidence: Evidence, outcomes: Mapping[Trial, Outcome]) -> Diagnosis | None:
    pairs: dict[str, list[tuple[Outcome, Outcome]]] = {}
    for probe in evidence.key.probes():
        both = (outcomes.get(probe.base, Outcome()), outcomes.get(probe.changed, Outcome()))
        pairs.setdefault(probe.parameter, []).append(both)
    for first, again in pairs.pop(NO_PARAMETER, ()):
        if says_something(first) and again.value is not None and not alike(first, again):
            return Diagnosis(
                "unsteady",
                "Two calls with the same arguments give different results. Is something random, "
                "or kept from one call to the next?",
            )
    ignored = [
        f"`{name}`"
        for name, both in pairs.items()
        if all(says_something(a) and wire.encode(a.value) == wire.encode(b.value) for a, b in both)
    ]
    if not ignored:
        return _ignored_in_one_part(evidence, outcomes)
    hint = f"The result does not change when {' or '.join(ignored)} does. It should."
    return Diagnosis("argument_ignored", hint)


def _ignored_in_one_part(evidence: Evidence, outcomes: Mapping[Trial, Outcome]) -> Diagnosis | None:
    for probe in evidence.key.probes():
        trials = probe.base, probe.changed
        values = [one.expected for one in trials] + [
            outcomes.get(t, Outcome()).value for t in trials
        ]
        # Labels that are merely moved about leave many a wrong result as it is.
        given = numbers_in(probe.base.named_args.get(probe.parameter))
        if (
            given is not None
            and np.any(given % 1)
            and all(isinstance(one, tuple) for one in values)
        ):
            for word, *parts in zip(ORDINALS, *values, strict=False):
                was, should_be, one, other = map(Outcome, parts)
                if says_something(one) and alike(one, other) and not alike(was, should_be):
                    hint = f"The {word} value returned does not depend on `{probe.parameter}`."
                    return Diagnosis("argument_ignored", f"{hint} It should.")
    return None


# A cause, its hint, and anything else that must be equal for two cases to share the fact.
Fact = tuple[str, str, object]


def wrong_for_some_inputs(evidence: Evidence, examples: Sequence[Verdict]) -> Diagnosis | None:
    """The examples are further chances for a coincidence to break down."""
    failures = [one for one in (*evidence.verdicts, *examples) if not one.passed]
    passes = [one for one in (*evidence.verdicts, *examples) if one.passed]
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
            hint = f"Right only when `{name}` is zero. Look at the term that uses it."
            yield "only_at_zero", hint, 0
        if type(value) is int and value <= 1 and counts_steps(name):
            hint = "Right for one iteration only. What should be computed again, or reset, in each?"
            yield "first_step_only", hint, 0
        for axis, size in zip(("rows", "columns"), shape_of(value), strict=False):
            if size > 1:  # At size one, a sum, a mean and many a wrong formula agree.
                hint = (
                    f"Right only for one number of {axis} in `{name}`. "
                    "Is a size or an index written into your code? It must work for any size."
                )
                yield "one_size", hint, size


def _hard_cases(verdict: Verdict, options: set[str]) -> Iterator[Fact]:
    args = verdict.trial.named_args
    for name, value in args.items():
        only = f"Wrong only when `{name}`"
        if isinstance(value, bool) or (isinstance(value, str) and value in options):
            yield "one_option", f"{only} is {value!r}. Look at that branch.", 0
        if isinstance(value, np.ndarray) and value.dtype.kind == "i":
            hint = f"{only} holds integers. A copy of it has an integer dtype, and drops fractions."
            yield "integer_storage", hint, 0
        if _has_gaps(value):
            yield "missing_values", f"{only} has missing values (NaN).", 0
        if isinstance(value, Frame | Series) and not value.index.is_counting():
            hint = f"{only} has an index other than 0, 1, 2... Look at `.loc` and `.iloc`."
            yield "index_labels", hint, 0
        if getattr(value, "ndim", 0) == 2 and (matrix := numbers_in(value)) is not None:
            yield from _of_a_matrix(name, matrix)
    for (whole, total), (part, size) in permutations(args.items(), 2):
        cuts = re.search("batch|fold|size|chunk|window", part)
        rows = next(iter(shape_of(total) if cuts else ()), total)
        if type(rows) is type(size) is int and 0 < size < rows and rows % size:
            count = f"the length of `{whole}`" if shape_of(total) else f"`{whole}`"
            hint = f"Wrong only when `{part}` does not divide {count}. Look at the remainder."
            yield "remainder", hint, 0


def _has_gaps(value: Any) -> bool:
    arrays = value.arrays() if isinstance(value, Frame | Series) else [value]
    floats = (one for one in arrays if isinstance(one, np.ndarray) and one.dtype.kind == "f")
    return any(np.isnan(one).any() for one in floats)


def _of_a_matrix(name: str, matrix: Floats) -> Iterator[Fact]:
    rows, columns = matrix.shape
    if rows < columns:
        yield "wide_input", f"Wrong only when `{name}` has more columns than rows.", 0
    if rows > columns:
        yield "tall_input", f"Wrong only when `{name}` has more rows than columns.", 0
    # The rank of a large matrix would take longer than the grading.
    if not (0 < matrix.size < 100_000 and np.isfinite(matrix).all()):
        return
    rank = np.linalg.matrix_rank(matrix)
    if rank < min(rows, columns):
        hint = f"Wrong only when rows or columns of `{name}` are linearly dependent."
        yield "dependent_input", hint, 0
