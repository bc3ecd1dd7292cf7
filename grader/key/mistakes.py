"""Wrong behaviours with a name: the author's catalogue, and those derived from the reference."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from grader.course.authoring import Exercise, Function
from grader.course.packing import reached
from grader.key.records import KnownMistake, Trial
from grader.key.runner import ExerciseRunner
from grader.key.slips import slips
from grader.key.wrong_arguments import WrongArguments, with_arguments, wrong_arguments
from grader.protocol.messages import Outcome


def mistakes(
    runner: ExerciseRunner, exercise: Exercise, trials: Sequence[Trial]
) -> list[KnownMistake]:
    """None of them is run until a student's results are compared with it."""
    found: list[KnownMistake] = []

    def add(cause: str, hint: str, catalogued: bool, run: Callable[[Trial], Outcome]) -> None:
        number, budget = len(found), "catalogued" if catalogued else "derived"

        def outcome(trial: Trial) -> Outcome:
            if trial.check.test and not catalogued:
                return Outcome()
            return runner.mistake(number, budget, lambda: run(trial))

        found.append(KnownMistake(cause, hint, catalogued, cache(outcome)))

    def as_written(function: Function, trial: Trial) -> Outcome:
        return runner.catalogued(function, trial.call.request)

    def on_wrong_arguments(wrong: WrongArguments, trial: Trial) -> Outcome:
        outcome = runner.altered(with_arguments(trial, wrong.arguments(trial)))
        if wrong.scale and isinstance(outcome.value, float | np.ndarray):
            outcome.value = outcome.value * wrong.scale(trial)
        return outcome

    def as_edited(source: str, trial: Trial) -> Outcome:
        return runner.altered(trial.call.request, source)

    for one in exercise.mistakes:
        if one.hint:
            add(one.diagnosis_id, one.hint, True, partial(as_written, one.function))
    calls = [trial for trial in trials if not trial.check.test]
    if not calls or not (source := runner.source):
        return found
    for wrong in wrong_arguments(calls):
        add(wrong.id, wrong.hint, False, partial(on_wrong_arguments, wrong))
    reference = runner.assignment.reference(exercise.name)
    owners = {defined.__name__ for defined in (reference, *reached(reference))}
    wanted = runner.assignment.wanted
    for cause, hint, edited in slips(source, owners, wanted, wanted[exercise.name].parameters):
        add(cause, hint, False, partial(as_edited, edited))
    return found
