"""Wrong behaviours with a name: the author's catalogue, and those derived from the reference."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from grader.course.authoring import Exercise, Function
from grader.course.packing import reached
from grader.key.records import KnownMistake, Trial
from grader.key.runner import ExerciseRunner
from grader.key.wrong_arguments import (
    WrongArguments,
    rearranged_arguments,
    with_arguments,
    wrong_arguments,
)
from grader.protocol.messages import Outcome


def mistakes(
    runner: ExerciseRunner, exercise: Exercise, trials: Sequence[Trial]
) -> list[KnownMistake]:
    """None of them is run until a student's results are compared with it."""
    from grader.key.slips import slips

    found: list[KnownMistake] = []

    def add(cause: str, hint: str, catalogued: bool, run: Callable[[Trial], Outcome]) -> None:
        number, budget = len(found), "catalogued" if catalogued else "derived"

        def outcome(trial: Trial) -> Outcome:
            return runner.mistake(number, budget, lambda: run(trial))

        found.append(KnownMistake(cause, hint, catalogued, cache(outcome)))

    def as_written(function: Function, trial: Trial) -> Outcome:
        return runner.catalogued(function, trial.call.request)

    def on_wrong_arguments(wrong: WrongArguments, trial: Trial) -> Outcome:
        if trial.check.test:
            return Outcome()
        outcome = runner.altered(with_arguments(trial, wrong.arguments(trial)))
        if wrong.scale and isinstance(outcome.value, float | np.ndarray):
            outcome.value = outcome.value * wrong.scale(trial)
        return outcome

    def as_edited(source: str, trial: Trial) -> Outcome:
        outcome = runner.altered(trial.call.request, source)
        if trial.check.test and not (outcome.ruling and outcome.ruling.credit >= 1):
            # Any slip might fail a test on something other than the numbers that it returns.
            seen, right = outcome.value or (), right_run(trial).value or ()
            if all(map(np.array_equal, seen, right)):
                return Outcome()
        return outcome

    @cache
    def right_run(trial: Trial) -> Outcome:
        return runner.altered(trial.call.request)

    for one in exercise.mistakes:
        if one.hint:
            add(one.diagnosis_id, one.hint, True, partial(as_written, one.function))
    calls = [trial for trial in trials if not trial.check.test]
    if not trials or not (source := runner.source):
        return found
    for wrong in wrong_arguments(calls):
        add(wrong.id, wrong.hint, False, partial(on_wrong_arguments, wrong))
    wanted, reference = runner.assignment.wanted, runner.assignment.reference(exercise.name)
    own = wanted[exercise.name]
    owners = {own.top, *(defined.__name__ for defined in reached(reference))}
    for cause, hint, edited in slips(source, owners, wanted, own.parameters):
        add(cause, hint, False, partial(as_edited, edited))
    for wrong in rearranged_arguments(calls) if calls else ():
        add(wrong.id, wrong.hint, False, partial(on_wrong_arguments, wrong))
    return found
