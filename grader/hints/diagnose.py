"""The order in which causes are tried: the most telling first, and silence before a guess."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from grader.hints.evidence import Evidence, has_fractions, is_finite
from grader.hints.exceptions import as_diagnosis, explain
from grader.hints.general import (
    empty_result,
    nan_result,
    nearly_right,
    no_result,
    no_work,
    wrong_object,
    wrong_returns,
)
from grader.hints.inputs import from_hard_cases, from_probes, wrong_for_some_inputs
from grader.hints.matching import catalogued_mistake, derived_mistake, mistake_in_first_part
from grader.hints.parts import in_one_part, wrong_numbers, wrong_part, wrong_shape
from grader.key.records import Trial
from grader.key.verdicts import Verdict
from grader.protocol.messages import Outcome
from grader.scorecard import Diagnosis
from grader.text import one_line

# These say all that there is to know about a wrong result, so it needs no entry in a catalogue.
EXACT_CAUSES = frozenset(
    """factor offset transformed transposed flattened swapped_returns
    rows_missed items_missed step_count argument_scaled arguments_swapped wrong_option""".split()  # noqa: SIM905
)
Cause = Callable[[Evidence], Diagnosis | None]


class Explanation(NamedTuple):
    diagnosis: Diagnosis
    # A case that the diagnosis is true of. The check and the example are chosen to match it.
    case: Verdict


@np.errstate(all="ignore")
def diagnose(evidence: Evidence) -> Explanation | None:
    """The cause of an exercise's failure, from its graded run."""
    failures = evidence.failures
    if not failures:
        return argument_changed(evidence)
    if stopped := [one for one in failures if one.outcome.stop]:
        timed_out = (one for one in stopped if one.status == "timeout")
        return next((Explanation(_ENDLESS, one) for one in timed_out), None)
    shown = [one for one in failures if evidence.is_shown(one)]
    return (
        from_cases([one for one in shown if one.outcome.error and one.outcome.error.problem])
        or _first(evidence, catalogued_mistake, _likely_cause)
        or _of_calls(evidence, no_result, wrong_object, wrong_returns)
        or from_cases([one for one in shown if one.outcome.error])
        or _of_results(evidence)
        or from_cases(shown)
        or _of_tests(evidence)
        or _of_calls(evidence, empty_result, wrong_shape)
    )


@np.errstate(all="ignore")
def diagnose_further(
    evidence: Evidence, examples: Sequence[Verdict], outcomes: Mapping[Trial, Outcome]
) -> Explanation | None:
    """A cause from the ungraded run of examples and probes, else a vaguer one."""
    return from_cases([one for one in examples if not one.passed]) or _of_calls(
        evidence,
        lambda calls: from_probes(calls, outcomes),
        nearly_right,
        lambda calls: from_hard_cases(calls, outcomes),
        lambda calls: wrong_for_some_inputs(calls, examples),
        nan_result,
        wrong_part,
    )


def from_cases(shown: Sequence[Verdict]) -> Explanation | None:
    """An exception, or a judge's own sentence."""
    for one in shown:
        if one.outcome.error:
            return Explanation(explain(one.outcome.error, one.trial.named_args), one)
        if one.names_rule:
            return Explanation(Diagnosis("broken_rule", one_line(one.message, 500)), one)
    return None


def argument_changed(evidence: Evidence) -> Explanation | None:
    for verdict in evidence.verdicts if evidence.key.argument_points else ():
        for index, name in enumerate(verdict.trial.check.parameters):
            if index in verdict.outcome.changed:
                hint = (
                    f"Your function changes its argument `{name}` in place. `a[i] = ...` and "
                    "`a -= ...` write into the caller's data, and `b = a` makes no copy."
                )
                return Explanation(Diagnosis("argument_changed", hint), verdict)
    return None


_ENDLESS = Diagnosis(
    "endless_loop", "A loop does not end, or takes far too long. Look at what should stop it."
)


def _first(evidence: Evidence, *causes: Cause) -> Explanation | None:
    found = next(filter(None, (cause(evidence) for cause in causes)), None)
    return Explanation(found, evidence.failures[0]) if found else None


def _likely_cause(evidence: Evidence) -> Diagnosis | None:
    problem = evidence.definition.likely_cause
    return as_diagnosis(problem) if problem else None


def _of_calls(evidence: Evidence, *causes: Cause) -> Explanation | None:
    """General causes compare a result with the expected one, and a test has neither.

    That a choice is "too large by one" would be no hint either.
    """

    def is_compared(one: Verdict) -> bool:
        return not (one.trial.check.test or one.trial.check.choices or one.trial.check.form)

    calls = evidence.only(is_compared)
    if evidence.key.wanted.kind != "function":
        causes = tuple(one for one in causes if one in (wrong_numbers, wrong_part))
    return _first(calls, *causes) if calls.failures else None


def _of_tests(evidence: Evidence) -> Explanation | None:
    """A slip is recognised by the first numbers that the code returns to each test."""
    is_tested = all(one.trial.check.test and one.outcome.returned for one in evidence.failures)
    return _first(evidence, derived_mistake) if is_tested else None


def _of_results(evidence: Evidence) -> Explanation | None:
    # A relation in the whole result is the plainest account. One in several parts may be a symptom.
    causes: list[Cause] = [_exact_relation, derived_mistake, mistake_in_first_part, wrong_numbers]
    if isinstance(evidence.failures[0].trial.expected, tuple) and not in_one_part(evidence):
        causes = [derived_mistake, mistake_in_first_part, wrong_numbers]
    if any(one.names_rule for one in evidence.failures):
        causes = []
    elif found := _of_calls(evidence, no_work, *causes):
        return found
    for opening, some in _narrowed(evidence):
        found = _of_calls(some, catalogued_mistake, *causes)
        # From a start at zero, a condition may hold throughout.
        if found and not (opening.startswith("Start") and found.diagnosis.id == "special_case"):
            hint = Diagnosis(found.diagnosis.id, opening + found.diagnosis.message)
            return found._replace(diagnosis=hint)
    return None


def _exact_relation(evidence: Evidence) -> Diagnosis | None:
    """Some relations come about in many ways, and say less than a slip that gives them."""
    found = wrong_numbers(evidence)
    return None if not found or found.id in ("right_start", "transformed", "shifted") else found


def _narrowed(evidence: Evidence) -> Iterator[tuple[str, Evidence]]:
    """A second fault, or a branch that works, hides a cause that holds on the other cases."""
    failures = evidence.failures
    for name in failures[0].trial.named_args:
        failing = {_option(one, name) for one in failures}
        some = evidence.only(lambda one: _option(one, name) in failing)  # noqa: B023
        if failing <= evidence.options and len(some.verdicts) < len(evidence.verdicts):
            options = " or ".join(sorted(map(repr, failing)))
            yield f"Wrong only when `{name}` is {options}. ", some
        # Without its penalty, a cost may be wrong in a plainer way.
        some = evidence.only(lambda one: _is_zero(one.trial.named_args.get(name)))  # noqa: B023
        is_rate = any(type(one.trial.named_args.get(name)) is float for one in failures)
        if is_rate and 1 < len(some.failures) < len(failures):
            yield f"Start with `{name}` equal to 0. ", some
    finite = evidence.only(lambda one: one.passed or is_finite(one.outcome))
    check = next((one.trial.check for one in finite.failures), None)
    count = len(failures)
    for some in (finite, finite.only(lambda one: one.passed or one.trial.check is check)):
        # The same wrong fractions, time after time, are no accident, whatever else is wrong.
        if len(some.failures) < count and sum(has_fractions(v.outcome) for v in some.failures) > 1:
            count = len(some.failures)
            yield "", some


def _is_zero(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value == 0


def _option(verdict: Verdict, name: str) -> str | None:
    """A parameter that is text in one check may be anything in another."""
    value = verdict.trial.named_args.get(name)
    return value if isinstance(value, str) else None
