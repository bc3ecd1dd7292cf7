"""Wrong behaviours with a name: the author's catalogue, and those derived from the reference."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from grader.course.authoring import Exercise, Function
from grader.course.here import call_here
from grader.course.key import Lookalike, Trial
from grader.course.lesson import Lesson, read_text
from grader.course.mutants import mutants
from grader.course.packing import reached
from grader.course.probes import with_argument
from grader.values.messages import Outcome

_STEPS = re.compile("iter|step|epoch|pass|round")
_EDITS = {
    "axis": ("wrong_axis", "Something is taken along the wrong axis, or over the whole array."),
    "reduction": ("sum_or_mean", "A sum and a mean are mixed up somewhere."),
    "boundary": ("boundary", "A comparison goes the wrong way when its two sides are equal."),
    "comparison": ("reversed_test", "A comparison is the opposite of what it should be."),
    "sign": ("sign", "A plus and a minus are mixed up somewhere."),
    "transpose": ("transposed", "A transpose is missing, or one too many."),
    "abs": ("missing_abs", "Negative values are kept where only their size should count."),
    "sqrt": ("missing_root", "A square root is missing."),
}
Change = Callable[[Any, int], Any]
_SCALINGS: dict[str, Change] = {
    "twice as large": lambda value, m: value * 2,
    "half as large": lambda value, m: value / 2,
    "of the opposite sign": lambda value, m: -value,
    "squared": lambda value, m: value**2,
    "multiplied by the number of rows": lambda value, m: value * m,
    "divided by the number of rows": lambda value, m: value / m,
}


def lookalikes(lesson: Lesson, exercise: Exercise, trials: Sequence[Trial]) -> list[Lookalike]:
    """None of them is run until a learner's results are compared with it."""

    def behaviour(function: Callable[[], Function]) -> Callable[[Trial], Outcome]:
        return cache(
            lambda trial: call_here(function(), trial.call.request, lesson.settings.limits)
        )

    catalogue = [
        Lookalike(one.diagnosis_id, one.hint, True, behaviour(lambda one=one: one.function))  # type: ignore[misc]
        for one in exercise.mistakes
        if one.hint
    ]
    reference = lesson.reference(exercise.name)
    source = read_text(lesson.files.solution)
    owners = {defined.__name__ for defined in (reference, *reached(reference))}
    # These run with no time limit, and a wrong value can keep a `while` loop going for ever.
    if _loops_freely(source, owners):
        return catalogue
    edited = [
        Lookalike(*_EDITS[one.kind], False, behaviour(_edited(one.source, exercise.name)))
        for one in mutants(source, owners)
        if one.kind in _EDITS
    ]
    return [*catalogue, *_misread_arguments(lesson, trials), *edited]


def _loops_freely(source: str, owners: set[str]) -> bool:
    bodies = (node for node in ast.parse(source).body if getattr(node, "name", "") in owners)
    return any(isinstance(node, ast.While) for body in bodies for node in ast.walk(body))


def _edited(source: str, name: str) -> Callable[[], Function]:
    @cache
    def function() -> Function:
        namespace: dict[str, Any] = {"__name__": "mutant"}
        exec(source, namespace)
        return namespace[name]  # type: ignore[no-any-return]

    return function


def _misread_arguments(lesson: Lesson, trials: Sequence[Trial]) -> Iterator[Lookalike]:
    def as_if(name: str, change: Change) -> Callable[[Trial], Outcome]:
        @cache
        def outcome(trial: Trial) -> Outcome:
            request = trial.call.request
            if type(trial.named_args.get(name)) in (int, float, np.ndarray):
                rows = next((len(one) for one in trial.args if getattr(one, "ndim", 0)), 1)
                value = change(trial.named_args[name], rows)
                request = with_argument(trial, trial.check.parameters.index(name), value)
            return call_here(lesson.reference(trial.call.name), request, lesson.settings.limits)

        return outcome

    kinds = {
        name: type(value) for one in reversed(trials) for name, value in one.named_args.items()
    }
    for name, kind in kinds.items():
        if kind in (float, np.ndarray):
            hint = f"Your results are those for `{name}` equal to zero, whatever is passed."
            yield Lookalike("argument_ignored", hint, False, as_if(name, lambda v, m: v * 0))
        if kind is float:
            for words, change in _SCALINGS.items():
                hint = (
                    f"Your results are right for `{name}` {words}. Look at the term that uses it."
                )
                yield Lookalike("argument_scaled", hint, False, as_if(name, change))
        if kind is int:
            cause = "step_count" if _STEPS.search(name) else "off_by_one"
            for words, change in (("more", lambda v, m: v + 1), ("less", lambda v, m: v - 1)):
                hint = f"Your results are right for `{name}` one {words}. Look at how you count."
                yield Lookalike(cause, hint, False, as_if(name, change))
