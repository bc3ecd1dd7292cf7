"""Wrong behaviours with a name: the author's catalogue, and those derived from the reference."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from grader.course.assignment import LoadedAssignment, read_text
from grader.course.authoring import Exercise, Function
from grader.course.packing import reached
from grader.key.cases import call_in_process
from grader.key.mutants import mutants
from grader.key.probes import with_arguments
from grader.key.records import KnownMistake, Trial
from grader.key.wrong_arguments import WrongArguments, wrong_arguments
from grader.limits import Limits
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
    assignment: LoadedAssignment, exercise: Exercise, trials: Sequence[Trial]
) -> list[KnownMistake]:
    """None of them is run until a learner's results are compared with it."""
    limits, reference = assignment.settings.limits, assignment.reference(exercise.name)
    found = [
        KnownMistake(one.diagnosis_id, one.hint, True, cache(partial(_run, one.function, limits)))
        for one in exercise.mistakes
        if one.hint
    ]
    source = read_text(assignment.files.solution)
    owners = {defined.__name__ for defined in (reference, *reached(reference))}
    # These run with no time limit, and a wrong value can keep a `while` loop going for ever.
    if _loops_freely(source, owners):
        return found
    for one in wrong_arguments(trials):
        found.append(
            _derived(one.id, one.hint, partial(_with_wrong_arguments, one, reference, limits))
        )
    edits = [(mutant.kind, mutant.source) for mutant in mutants(source, owners)]
    edits += [("brackets", edited) for edited in _without_brackets(source, owners)]
    for kind, (cause, hint) in _EDITS.items():
        for edited in (text for its_kind, text in edits if its_kind == kind):
            function = _edited(edited, exercise.name)
            found.append(_derived(cause, hint, partial(_run, function, limits)))
    return found


def _derived(cause: str, hint: str, behaviour: Callable[[Trial], Outcome]) -> KnownMistake:
    # It stops at its first NaN, on which LAPACK may print to our standard output, or hang.
    guarded = np.errstate(invalid="raise", divide="raise")(behaviour)
    return KnownMistake(cause, hint, False, cache(guarded))


def _run(function: Function, limits: Limits, trial: Trial) -> Outcome:
    return call_in_process(function, trial.call.request, limits)


def _with_wrong_arguments(
    wrong: WrongArguments, reference: Function, limits: Limits, trial: Trial
) -> Outcome:
    outcome = call_in_process(reference, with_arguments(trial, wrong.arguments(trial)), limits)
    if wrong.scale and isinstance(outcome.value, float | np.ndarray):
        outcome.value = outcome.value * wrong.scale(trial)
    return outcome


def _edited(source: str, name: str) -> Function:
    namespace: dict[str, Any] = {"__name__": "mutant"}

    def function(*args: Any, **options: Any) -> Any:
        if name not in namespace:
            exec(source, namespace)
        return namespace[name](*args, **options)

    return function


def _without_brackets(source: str, owners: set[str]) -> Iterator[str]:
    lines = source.encode().splitlines(keepends=True)
    for parent in (node for node in _nodes(source, owners) if isinstance(node, ast.BinOp)):
        for node in (side for side in (parent.left, parent.right) if isinstance(side, ast.BinOp)):
            row, start, end = node.lineno - 1, node.col_offset, node.end_col_offset or 0
            head, inside, tail = lines[row][:start], lines[row][start:end], lines[row][end:]
            if node.lineno == node.end_lineno and head.endswith(b"(") and tail.startswith(b")"):
                edited = head[:-1] + inside + tail[1:]
                yield b"".join([*lines[:row], edited, *lines[row + 1 :]]).decode()


def _loops_freely(source: str, owners: set[str]) -> bool:
    return any(isinstance(node, ast.While) for node in _nodes(source, owners))


def _nodes(source: str, owners: set[str]) -> Iterator[ast.AST]:
    bodies = (node for node in ast.parse(source).body if getattr(node, "name", "") in owners)
    return (node for body in bodies for node in ast.walk(body))
