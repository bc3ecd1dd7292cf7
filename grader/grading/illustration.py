"""Finding a small ungraded input that shows each failure, and the causes that only those reveal."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from grader.course.key import Key, Trial
from grader.course.verdicts import Verdict, judge
from grader.diagnosis.diagnose import diagnose_further
from grader.grading.attempts import Attempt
from grader.grading.examples import example_of
from grader.grading.marked import Marked
from grader.grading.marks import tidy
from grader.values.messages import Outcome

_CHECKS_TRIED = 2


def opening_examples(key: Key) -> list[Trial]:
    """What every submission is asked first, while its child is fresh.

    Most faults show on these, which saves starting a second child.
    """
    exercises = key.exercises if key.show_examples else ()
    return [trial for one in exercises for trial in one.examples(one.checks[0])[:1]]


def illustrate(
    failing: Sequence[Marked], key: Key, attempt: Attempt, opening: Mapping[Trial, Outcome]
) -> None:
    """What the opening examples leave open is asked of a child that has seen no graded input."""
    candidates = {one.result.name: _candidates(one, key) for one in failing}
    puzzles = [one for one in failing if not one.result.diagnosis and not one.result.follow_through]
    trials = []
    for one in failing:
        faults = _faults(one, candidates[one.result.name], opening)
        if one in puzzles or not any(_is_typical(one, verdict) for verdict in faults):
            trials += candidates[one.result.name]
    probes = (probe for one in puzzles for probe in one.evidence.key.probes())
    trials += [trial for probe in probes for trial in (probe.base, probe.changed)]
    outcomes = dict(opening)
    if trials:
        outcomes |= attempt.run(list(dict.fromkeys(trials)), {}).outcomes
    for one in failing:
        faults = _faults(one, candidates[one.result.name], outcomes)
        if faults:
            _show(one, max(faults, key=lambda verdict: _is_typical(one, verdict)))
        if one in puzzles:
            diagnosis = diagnose_further(one.evidence, faults, outcomes)
            one.result = replace(one.result, diagnosis=diagnosis)


def _candidates(one: Marked, key: Key) -> list[Trial]:
    """Examples of the first checks that fail, the smallest first."""
    if not key.show_examples:
        return []
    evidence = one.evidence
    faulty = evidence.failures or [v for v in evidence.verdicts if v.outcome.changed]
    checks = list(dict.fromkeys(v.trial.check for v in faulty if not v.outcome.stop))
    trials = [trial for check in checks[:_CHECKS_TRIED] for trial in evidence.key.examples(check)]
    return sorted(trials, key=lambda trial: len(trial.call.request))


def _faults(
    one: Marked, trials: Sequence[Trial], outcomes: Mapping[Trial, Outcome]
) -> list[Verdict]:
    verdicts = (judge(trial, outcomes[trial]) for trial in trials if trial in outcomes)
    if one.evidence.failures:
        return [verdict for verdict in verdicts if not verdict.passed and not verdict.outcome.stop]
    return [verdict for verdict in verdicts if verdict.outcome.changed]


def _is_typical(one: Marked, verdict: Verdict) -> bool:
    """Whether it goes wrong in the same way as the check that the scorecard explains."""
    return verdict.status == next((failure.status for failure in one.evidence.failures), "passed")


def _show(one: Marked, verdict: Verdict) -> None:
    error = None if one.result.follow_through else verdict.outcome.error
    place = tidy(error.place if error else None) or one.result.place
    example = example_of(verdict)
    if one.wrong_helpers:  # The hint may be about the function alone, and this is not.
        example = replace(example, got=f"{example.got} (with your {one.wrong_helpers[0]})")
    one.result = replace(one.result, example=example, place=place)
