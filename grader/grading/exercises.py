"""Marking every exercise of one attempt, then following through and explaining the failures."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from grader.course.key import Key, Trial
from grader.course.verdicts import Verdict, judge
from grader.diagnosis.diagnose import diagnose, diagnose_further
from grader.diagnosis.evidence import Evidence
from grader.diagnosis.exceptions import as_diagnosis
from grader.grading.attempts import Attempt
from grader.grading.examples import example_of
from grader.grading.marks import mark, tidy, weigh
from grader.values.scorecard import Diagnosis, ExerciseResult

_EXAMPLE_CHECKS = 2
_NOT_ATTEMPTED = Diagnosis("not_attempted", "This function has not been written yet.")


@dataclass
class Marked:
    """One exercise: the evidence of the learner's own code, and the result so far."""

    evidence: Evidence
    result: ExerciseResult
    wrong_helpers: tuple[str, ...] = ()

    @property
    def failing(self) -> bool:
        return self.result.status != "passed"

    @property
    def ran(self) -> bool:
        return not self.evidence.definition.problem and self.result.status != "not_attempted"


def mark_exercises(key: Key, attempt: Attempt) -> tuple[list[Marked], tuple[str, ...]]:
    """The exercises, and the loader's notes."""
    run = attempt.run([trial for exercise in key.exercises for trial in exercise.trials], {})
    weighed = [weigh(exercise, run) for exercise in key.exercises]
    marked = [Marked(evidence, mark(evidence, key.limits)) for evidence in weighed]
    wrong = {one.result.name: one.result for one in marked if one.failing}
    for one in marked:
        if one.failing:
            called = one.evidence.definition.calls
            helpers = [wrong[name] for name in wrong if name in called and name != one.result.name]
            _explain(one, helpers, key, attempt)
    _illustrate([one for one in marked if one.failing and one.ran], key, attempt)
    return marked, run.notes


def _explain(one: Marked, helpers: Sequence[ExerciseResult], key: Key, attempt: Attempt) -> None:
    one.wrong_helpers = tuple(helper.name for helper in helpers)
    again = _follow_through(one, key, attempt)
    if not one.failing:
        return
    diagnosis: Diagnosis | None
    if not one.ran and not one.result.follow_through:
        problem = one.evidence.definition.problem
        diagnosis = as_diagnosis(problem) if problem else _NOT_ATTEMPTED
    elif again:
        diagnosis = diagnose(again)
    elif any(helper.score < helper.max_score / 2 for helper in helpers):
        diagnosis = None
    else:
        diagnosis = diagnose(one.evidence)
    if helpers and not diagnosis and not one.result.follow_through:
        message = f"It calls `{helpers[0].name}`, which is not right yet. Start there."
        diagnosis = Diagnosis("helper_fails", message)
    one.result = replace(one.result, diagnosis=diagnosis)


def _follow_through(one: Marked, key: Key, attempt: Attempt) -> Evidence | None:
    """Mark an exercise again with right helpers, and keep those marks if they are higher.

    Each exercise gets a run of its own, since one exercise's helper is another's answer.
    """
    exercise = one.evidence.key
    allowed = exercise.helpers() if one.wrong_helpers else {}
    provided = {name: allowed[name] for name in one.wrong_helpers if name in allowed}
    if not provided:
        return None
    again = weigh(exercise, attempt.run(exercise.trials, provided), sealed=True)
    result = mark(again, key.limits)
    if result.score > one.result.score:
        place = tidy(one.evidence.definition.place)
        one.result = replace(result, place=place, follow_through=tuple(provided))
    return again


def _illustrate(failing: Sequence[Marked], key: Key, attempt: Attempt) -> None:
    """One fresh child, which has seen no graded input, runs the examples and the probes."""
    asked = {one.result.name: _examples(one, key) for one in failing}
    puzzles = [one for one in failing if not one.result.diagnosis and not one.result.follow_through]
    probes = [probe for one in puzzles for probe in one.evidence.key.probes()]
    trials = [trial for examples in asked.values() for trial in examples]
    trials += [trial for probe in probes for trial in (probe.base, probe.changed)]
    outcomes = attempt.run(list(dict.fromkeys(trials)), {}).outcomes if trials else {}
    for one in failing:
        answered = (trial for trial in asked[one.result.name] if trial in outcomes)
        verdicts = (judge(trial, outcomes[trial]) for trial in answered)
        faulty = [verdict for verdict in verdicts if _shows_fault(one, verdict)]
        # The smallest that goes wrong in the same way as the check that is explained.
        status = next((verdict.status for verdict in one.evidence.failures), "passed")
        shown = min(faulty, key=lambda verdict: verdict.status != status, default=None)
        if shown:
            error = None if one.result.follow_through else shown.outcome.error
            place = tidy(error.place if error else None) or one.result.place
            example = example_of(shown)
            if one.wrong_helpers:  # The hint may be about the function alone, and this is not.
                example = replace(example, got=f"{example.got} (with your {one.wrong_helpers[0]})")
            one.result = replace(one.result, example=example, place=place)
        if one in puzzles:
            diagnosis = diagnose_further(one.evidence, [shown] if shown else [], outcomes)
            one.result = replace(one.result, diagnosis=diagnosis)


def _examples(one: Marked, key: Key) -> list[Trial]:
    if not key.show_examples:
        return []
    evidence = one.evidence
    faulty = evidence.failures or [v for v in evidence.verdicts if v.outcome.changed]
    checks = list(dict.fromkeys(v.trial.check for v in faulty if not v.outcome.stop))
    trials = [trial for check in checks[:_EXAMPLE_CHECKS] for trial in evidence.key.examples(check)]
    return sorted(trials, key=lambda trial: len(trial.call.request))


def _shows_fault(one: Marked, verdict: Verdict) -> bool:
    if one.evidence.failures:
        return not verdict.passed and not verdict.outcome.stop
    return bool(verdict.outcome.changed)
