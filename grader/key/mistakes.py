"""Wrong behaviours with a name: the author's catalogue, and those derived from the reference."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from grader.course.authoring import Exercise, Function
from grader.course.packing import reached
from grader.key.mutants import mutants, without_brackets
from grader.key.records import KnownMistake, Trial
from grader.key.runner import ExerciseRunner
from grader.key.wrong_arguments import WrongArguments, with_arguments, wrong_arguments
from grader.protocol.messages import Outcome

# By the kind of edit that gives the behaviour, the more telling kinds first.
_EDITS = {
    "axis": ("wrong_axis", "Something is taken along the wrong axis, or over the whole array."),
    "reduction": ("sum_or_mean", "A sum and a mean are mixed up somewhere."),
    "extreme": ("max_or_min", "The largest and the smallest are mixed up somewhere."),
    "boundary": ("boundary", "A comparison goes the wrong way when its two sides are equal."),
    "comparison": ("reversed_test", "A comparison is the opposite of what it should be."),
    "sign": ("sign", "A plus and a minus are mixed up somewhere."),
    "transpose": ("transposed", "A transpose is missing, or one too many."),
    "abs": ("missing_abs", "Negative values are kept where only their size should count."),
    "sqrt": ("missing_root", "A square root is missing."),
    "slice": ("missing_slice", "All of an array is used where only a part of it should be."),
    "brackets": ("brackets", "This is the right formula without one of its pairs of brackets."),
    "operator": ("operator", "One operator is wrong. Look at each `*`, `/`, `**` and `@`."),
}


def mistakes(
    runner: ExerciseRunner, exercise: Exercise, trials: Sequence[Trial]
) -> list[KnownMistake]:
    """None of them is run until a learner's results are compared with it."""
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
    edits = [(mutant.kind, mutant.source) for mutant in mutants(source, owners)]
    edits += [("brackets", edited) for edited in without_brackets(source, owners)]
    for kind, (cause, hint) in _EDITS.items():
        for edited in (text for its_kind, text in edits if its_kind == kind):
            add(cause, hint, False, partial(as_edited, edited))
    return found
