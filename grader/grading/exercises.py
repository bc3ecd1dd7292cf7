"""Marking every exercise of one runner, then following through and explaining the failures."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.grading.feedback import illustrate, opening_examples
from grader.grading.marks import Marked, mark, tidy, weigh
from grader.grading.run import Runner
from grader.hints.diagnose import diagnose
from grader.hints.evidence import Evidence
from grader.hints.exceptions import as_diagnosis
from grader.key.records import Key
from grader.scorecard import Diagnosis, ExerciseResult

_NOT_ATTEMPTED = Diagnosis("not_attempted", "This function has not been written yet.")


def mark_exercises(key: Key, runner: Runner) -> tuple[list[Marked], tuple[str, ...]]:
    """The exercises, and the loader's notes."""
    graded = [trial for exercise in key.exercises for trial in exercise.trials]
    run = runner.run([*opening_examples(key), *graded], {})
    weighed = [weigh(exercise, run) for exercise in key.exercises]
    marked = [Marked(evidence, mark(evidence, key.limits)) for evidence in weighed]
    wrong = {one.result.name: one.result for one in marked if one.failing}
    for one in marked:
        if one.failing:
            called = one.evidence.definition.calls
            helpers = [wrong[name] for name in wrong if name in called and name != one.result.name]
            _explain(one, helpers, key, runner)
    illustrate([one for one in marked if one.failing and one.ran], key, runner, run.outcomes)
    return marked, run.notes


def _explain(one: Marked, helpers: Sequence[ExerciseResult], key: Key, runner: Runner) -> None:
    one.wrong_helpers = tuple(helper.name for helper in helpers)
    again = _follow_through(one, key, runner)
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


def _follow_through(one: Marked, key: Key, runner: Runner) -> Evidence | None:
    """Mark an exercise again with right helpers, and keep those marks if they are higher.

    Each exercise gets a run of its own, since one exercise's helper is another's answer.
    """
    exercise = one.evidence.key
    allowed = exercise.helpers() if one.wrong_helpers else {}
    provided = {name: allowed[name] for name in one.wrong_helpers if name in allowed}
    if not provided:
        return None
    again = weigh(exercise, runner.run(exercise.trials, provided), sealed=True)
    result = mark(again, key.limits)
    if result.score > one.result.score:
        place = tidy(one.evidence.definition.place)
        one.result = replace(result, place=place, follow_through=tuple(provided))
    return again
