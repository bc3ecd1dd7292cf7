"""Marking every exercise of one submission, and only then explaining the failures."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.errors import feedback_only
from grader.grading.marks import Marked, mark, tidy, weigh
from grader.grading.run import Run, Runner
from grader.hints.evidence import Evidence
from grader.key.records import Key, Trial
from grader.protocol.compare import Mismatch, Tolerance, conform, require_close

_ROUNDING = Tolerance(rtol=1e-10, atol=1e-13)


def mark_exercises(key: Key, runner: Runner) -> tuple[list[Marked], Run]:
    """The exercises, and the first run with what later ones added to its concerns."""
    graded = [trial for exercise in key.exercises for trial in exercise.trials]
    opening = []
    with feedback_only():
        opening = _opening_examples(key)
    run = runner.run([*opening, *graded], {})
    weighed = [weigh(exercise, run) for exercise in key.exercises]
    marked = [Marked(evidence, mark(evidence, key.limits)) for evidence in weighed]
    _run_whole_file([one for one in marked if _is_unsure(one)], key, runner, run)
    wrong = {one.result.name for one in marked if one.failing}
    badly_wrong = {one.result.name for one in marked if one.result.score < one.result.max_score / 2}
    for one in marked:
        calls = one.evidence.definition.calls
        one.wrong_helpers = tuple(name for name in calls if name in wrong - {one.result.name})
    followed = {
        one: _follow_through(one, marked, key, runner, run) for one in marked if one.failing
    }
    if any(one.failing for one in marked):
        with feedback_only():
            # Right work is spared the time that the hints take to import.
            from grader.grading.feedback import explain_failures

            explain_failures(followed, badly_wrong, key, runner, run.outcomes)
    still_wrong = {one.result.name for one in marked if one.failing}
    for one in (one for one in marked if len(one.result.follow_through) > 1):
        # A helper that is right itself was replaced only because it calls a wrong one.
        named = tuple(name for name in one.result.follow_through if name in still_wrong)
        one.result = replace(one.result, follow_through=named or one.result.follow_through)
    if not any(map(_may_need_what_was_skipped, marked)):
        run.notes = tuple(note for note in run.notes if not note.startswith("Skipped"))
    return marked, run


def _opening_examples(key: Key) -> list[Trial]:
    """What every submission is asked first, while its child is fresh.

    Most faults show on these, which saves starting a second child.
    """
    exercises = key.exercises if key.show_examples else ()
    return [trial for one in exercises for trial in one.examples(one.checks[0])[:1]]


def _is_unsure(one: Marked) -> bool:
    return one.failing and one.evidence.definition.unsure and one.result.status != "not_attempted"


def _may_need_what_was_skipped(one: Marked) -> bool:
    errors = (verdict.outcome.error for verdict in one.evidence.failures)
    lacks_a_name = any(error and error.kind == "NameError" for error in errors)
    return _is_unsure(one) or lacks_a_name or one.result.status == "missing"


def _run_whole_file(unsure: Sequence[Marked], key: Key, runner: Runner, first: Run) -> None:
    """Skipping a statement may not cost a mark, so where it might have, none is skipped."""
    if not unsure:
        return
    run = runner.run([trial for one in unsure for trial in one.evidence.key.trials], {}, whole=True)
    first.stopped += run.stopped
    first.by_wall_clock |= run.by_wall_clock
    for one in unsure:
        evidence = weigh(one.evidence.key, run)
        if (result := mark(evidence, key.limits)).score > one.result.score:
            one.evidence, one.result, one.whole = evidence, result, True


def _follow_through(
    one: Marked, marked: Sequence[Marked], key: Key, runner: Runner, first: Run
) -> Evidence | None:
    """Mark an exercise again with right helpers, and keep those marks if they are higher.

    A helper that passes only within its tolerance is replaced too. Otherwise loosening its checks
    would take this credit away. Each exercise gets a run of its own, since one exercise's helper is
    another's answer. Returns the evidence of the run that had no wrong helper, if there was one.
    """
    exercise, calls = one.evidence.key, one.evidence.definition.calls
    called = [other for other in marked if other.result.name in calls and other is not one]
    inexact = {other.result.name for other in called if not _is_exact(other.evidence)}
    rough = [name for name in calls if name in inexact or name in one.wrong_helpers]
    allowed, again = exercise.helpers() if rough else {}, None
    choices = (
        tuple(name for name in names if name in allowed) for names in (one.wrong_helpers, rough)
    )
    for names in filter(None, dict.fromkeys(choices)):
        run = runner.run(exercise.trials, {name: allowed[name] for name in names}, one.whole)
        first.by_wall_clock |= run.by_wall_clock
        evidence = weigh(exercise, run, sealed=True)
        result = mark(evidence, key.limits)
        if result.score > one.result.score:
            place = tidy(one.evidence.definition.place)
            # A helper that passes its checks is named only if no other was replaced.
            named = tuple(name for name in names if name in one.wrong_helpers) or names
            one.result, again = replace(result, place=place, follow_through=named), evidence
        elif one.wrong_helpers:
            again = again or evidence
        if not one.failing:
            break
    return again


def _is_exact(evidence: Evidence) -> bool:
    try:
        for verdict in (one for one in evidence.verdicts if one.got is not None or not one.passed):
            expected = verdict.trial.expected
            require_close(conform(verdict.outcome.value, expected), expected, _ROUNDING)
    except Mismatch:
        return False
    return True
