"""Causes that show in which inputs a function gets wrong, or does not respond to."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations, product

import numpy as np

from grader.hints.evidence import Evidence, alike, is_sensitive, says_something
from grader.hints.parts import item_names, shape_of
from grader.key.hard_cases import hard_cases, usual_trials
from grader.key.records import NO_PARAMETER, Probe, Trial
from grader.key.verdicts import Verdict, would_pass
from grader.key.wrong_arguments import counts_steps
from grader.protocol import wire
from grader.protocol.compare import Floats, numbers_in
from grader.protocol.messages import Outcome
from grader.scorecard import Diagnosis


def from_probes(evidence: Evidence, outcomes: Mapping[Trial, Outcome]) -> Diagnosis | None:
    probes: dict[str, list[Probe]] = {}
    for probe in (one for one in evidence.key.probes() if not one.is_of_a_hard_case):
        probes.setdefault(probe.parameter, []).append(probe)

    def results(probe: Probe) -> list[Outcome]:
        return [outcomes.get(one, Outcome()) for one in (probe.base, probe.changed)]

    def is_ignored(probe: Probe, at: int | None = None) -> bool:
        values = [probe.base.expected, probe.changed.expected, *(r.value for r in results(probe))]
        if at is not None:
            values = [v[at] if isinstance(v, tuple) and at < len(v) else None for v in values]
        was, should_be, one, other = map(Outcome, values)
        is_same = is_sensitive(one) and wire.encode(one.value) == wire.encode(other.value)
        return is_same and (at is None or not alike(was, should_be))

    for first, again in map(results, probes.pop(NO_PARAMETER, ())):
        if says_something(first) and again.value is not None and not alike(first, again):
            return Diagnosis(
                "unsteady",
                "Two calls with the same arguments give different results. Is something random, "
                "or kept from one call to the next?",
            )
    # A check's script may have arguments of its own, which mean nothing to the student.
    wanted = evidence.key.wanted
    if not wanted.method and set(probes) & set(wanted.parameters):
        probes = {name: own for name, own in probes.items() if name in wanted.parameters}
    if ignored := [f"`{name}`" for name in probes if all(map(is_ignored, probes[name]))]:
        hint = f"The result did not change when {' or '.join(ignored)} was changed. It should."
        return Diagnosis("argument_ignored", hint)
    for name, (at, item) in product(probes, enumerate(item_names(evidence))):
        # Labels that are merely moved about leave many a wrong result as it is.
        given = numbers_in(probes[name][0].base.named_args.get(name))
        if given is not None and np.any(given % 1) and all(is_ignored(p, at) for p in probes[name]):
            hint = f"{item} does not depend on `{name}`. It should."
            return Diagnosis("argument_ignored", hint)
    return None


def from_hard_cases(evidence: Evidence, outcomes: Mapping[Trial, Outcome]) -> Diagnosis | None:
    """Every failure has the property, and each example that fails is right without it."""

    def passes(trial: Trial) -> bool:
        return would_pass(trial, outcomes.get(trial, Outcome()))

    failing = [
        one
        for one in evidence.key.probes()
        if one.is_of_a_hard_case and one.base in outcomes and not passes(one.base)
    ]
    if not failing or len(evidence.failures) == len(evidence.verdicts):
        return None
    usual = usual_trials(evidence.key.trials)
    causes = [{c.hint: c.id for c in hard_cases(one.trial, usual)} for one in evidence.failures]
    for hint in (hint for hint in causes[0] if all(hint in one for one in causes)):
        plain = [one.changed for one in failing if one.parameter == hint]
        # A label or a count may come out right by chance.
        weight = sum(1 + is_sensitive(Outcome(one.expected)) for one in plain)
        if weight > 1 and all(map(passes, plain)):
            return Diagnosis(causes[0][hint], hint)
    return None


# A cause, its hint, and anything else that must be equal for two cases to share the fact.
Fact = tuple[str, str, object]


def wrong_for_some_inputs(evidence: Evidence, examples: Sequence[Verdict]) -> Diagnosis | None:
    """The examples are further chances for a coincidence to break down."""
    failures = [one for one in (*evidence.verdicts, *examples) if not one.passed]
    passes = [one for one in (*evidence.verdicts, *examples) if one.passed]
    if len(passes) < 2 or len(failures) < 2:
        return None
    facts = _true_only_of(lambda one: _kinds_of_input(one, evidence.options), failures, passes)
    if len(failures) > 2:
        facts = _true_only_of(_easy_cases, passes, failures) or facts
    # Two checks differ in their shapes for no reason, so only a split within one check tells.
    if {one.trial.check for one in passes}.isdisjoint(one.trial.check for one in failures):
        facts = {fact for fact in facts if fact[0] not in ("one_size", "wide_input", "tall_input")}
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


def _kinds_of_input(verdict: Verdict, options: set[str]) -> Iterator[Fact]:
    args = verdict.trial.named_args
    for name, value in args.items():
        only = f"Wrong only when `{name}`"
        if isinstance(value, bool) or (isinstance(value, str) and value in options):
            yield "one_option", f"{only} is {value!r}. Look at that branch.", 0
        if getattr(value, "ndim", 0) == 2 and (matrix := numbers_in(value)) is not None:
            yield from _of_a_matrix(name, matrix)
    for (whole, total), (part, size) in permutations(args.items(), 2):
        cuts = re.search("batch|fold|size|chunk|window", part)
        rows = next(iter(shape_of(total) if cuts else ()), total)
        if type(rows) is type(size) is int and 0 < size < rows and rows % size:
            count = f"the length of `{whole}`" if shape_of(total) else f"`{whole}`"
            hint = f"Wrong only when `{part}` does not divide {count}. Look at the remainder."
            yield "remainder", hint, 0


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
