"""The order in which causes are tried: the most telling first, and silence before a guess."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from grader.hints.evidence import Evidence, alike, says_something
from grader.hints.exceptions import as_diagnosis, explain
from grader.hints.general import (
    empty_result,
    nan_result,
    nearly_right,
    no_result,
    no_work,
    wrong_for_some_inputs,
    wrong_object,
    wrong_returns,
)
from grader.hints.matching import (
    catalogued_mistake,
    derived_mistake,
    mistake_beside_a_crash,
    mistake_in_first_part,
    mistake_on_most_cases,
)
from grader.hints.parts import wrong_branch, wrong_numbers, wrong_size
from grader.key.records import NO_PARAMETER, Probe, Trial
from grader.key.verdicts import Verdict
from grader.protocol import wire
from grader.protocol.messages import Outcome
from grader.scorecard import Diagnosis
from grader.text import one_line

# These say all that there is to know about a wrong result, so it needs no entry in a catalogue.
EXACT_CAUSES = frozenset(
    """factor offset transformed transposed flattened swapped_returns missing_returns extra_returns
    rows_missed items_missed step_count argument_scaled arguments_swapped wrong_option""".split()  # noqa: SIM905
)


@np.errstate(all="ignore")
def diagnose(evidence: Evidence) -> Diagnosis | None:
    """The cause of an exercise's failure, from its graded run."""
    if not evidence.failures:
        return _argument_changed(evidence)
    if any(one.outcome.stop for one in evidence.failures):
        return _endless(evidence)
    if evidence.key.wanted.kind != "function":
        return _of_a_value(evidence)
    if not (calls := _calls_only(evidence)).failures:
        return _of_tests(evidence)
    evidence = calls
    # A relation in the whole result is the plainest account. One in a part of it may be a symptom.
    in_parts = isinstance(evidence.failures[0].trial.expected, tuple)
    causes = (
        _explained_by_loader,
        catalogued_mistake,
        _likely_cause,
        no_result,
        wrong_object,
        wrong_returns,
        _exception_or_rule,
        no_work,
        *((derived_mistake, mistake_in_first_part) if in_parts else ()),
        wrong_numbers,
        *(() if in_parts else (derived_mistake,)),
        wrong_branch,
        mistake_beside_a_crash,
        mistake_on_most_cases,
        empty_result,
        wrong_size,
    )
    return next(filter(None, (cause(evidence) for cause in causes)), None)


def _calls_only(evidence: Evidence) -> Evidence:
    """General causes compare a result with the expected one, and a test has neither."""
    return replace(
        evidence, verdicts=[one for one in evidence.verdicts if not one.trial.check.test]
    )


def _of_tests(evidence: Evidence) -> Diagnosis | None:
    causes = (_explained_by_loader, catalogued_mistake, _likely_cause, _exception_or_rule)
    return next(filter(None, (cause(evidence) for cause in causes)), None)


def _of_a_value(evidence: Evidence) -> Diagnosis | None:
    """That a choice is "too large by one" would be no hint."""
    check = evidence.failures[0].trial.check
    is_quantity = not (check.test or check.choices or check.form)
    return _of_tests(evidence) or (wrong_numbers(evidence) if is_quantity else None)


@np.errstate(all="ignore")
def diagnose_further(
    evidence: Evidence, examples: Sequence[Verdict], outcomes: Mapping[Trial, Outcome]
) -> Diagnosis | None:
    """A cause from the ungraded run of examples and probes, else a vaguer one."""
    evidence = _calls_only(evidence)
    if evidence.key.wanted.kind != "function":
        return None
    return (
        _from_verdicts(examples)
        or _not_repeatable(evidence.key.probes(), outcomes)
        or _argument_ignored(evidence.key.probes(), outcomes)
        or nearly_right(evidence)
        or wrong_for_some_inputs(evidence)
        or nan_result(evidence)
        or _argument_changed(evidence)
    )


def _likely_cause(evidence: Evidence) -> Diagnosis | None:
    problem = evidence.definition.likely_cause
    return as_diagnosis(problem) if problem else None


def _explained_by_loader(evidence: Evidence) -> Diagnosis | None:
    errors = (one.outcome.error for one in evidence.failures if evidence.is_shown(one))
    return next((explain(error) for error in errors if error and error.problem), None)


def _exception_or_rule(evidence: Evidence) -> Diagnosis | None:
    found = _from_verdicts([one for one in evidence.failures if evidence.is_shown(one)])
    return found and (mistake_on_most_cases(evidence) or found)


def _from_verdicts(shown: Sequence[Verdict]) -> Diagnosis | None:
    """An exception, or a judge's own sentence."""
    for verdict in shown:
        if verdict.outcome.error:
            return explain(verdict.outcome.error)
        if verdict.names_rule:
            return Diagnosis("broken_rule", one_line(verdict.message, 500))
    return None


def _endless(evidence: Evidence) -> Diagnosis | None:
    if all(one.outcome.stop != "timeout" for one in evidence.failures):
        return None
    return Diagnosis(
        "endless_loop", "A loop does not end, or takes far too long. Look at what should stop it."
    )


def _argument_changed(evidence: Evidence) -> Diagnosis | None:
    for verdict in evidence.verdicts:
        for index, name in enumerate(verdict.trial.check.parameters):
            if index in verdict.outcome.changed and evidence.key.argument_points:
                return Diagnosis(
                    "argument_changed",
                    f"The caller's `{name}` is changed. Assigning to an entry, `-=` and the like "
                    "write into the array that was passed, even under another name.",
                )
    return None


def _not_repeatable(probes: Sequence[Probe], outcomes: Mapping[Trial, Outcome]) -> Diagnosis | None:
    for probe in (probe for probe in probes if probe.parameter == NO_PARAMETER):
        first, again = outcomes.get(probe.base), outcomes.get(probe.changed)
        if first and again and says_something(first) and not alike(first, again):
            return Diagnosis(
                "unsteady",
                "Two calls with the same arguments give different results. Is something random, "
                "or kept from one call to the next?",
            )
    return None


def _argument_ignored(
    probes: Sequence[Probe], outcomes: Mapping[Trial, Outcome]
) -> Diagnosis | None:
    def is_unchanged(probe: Probe) -> bool:
        before, after = outcomes.get(probe.base), outcomes.get(probe.changed)
        if not before or not after or not says_something(before):
            return False
        return wire.encode(before.value) == wire.encode(after.value)

    for name in dict.fromkeys(
        probe.parameter for probe in probes if probe.parameter != NO_PARAMETER
    ):
        if all(is_unchanged(probe) for probe in probes if probe.parameter == name):
            return Diagnosis("argument_ignored", f"The result does not change when `{name}` does.")
    return None
