"""The keys of what is not called: variables, handed-in files and written questions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Question
from grader.errors import CourseError
from grader.key import cases
from grader.key.checks import Maker
from grader.key.records import NO_ARGUMENTS, Check, ExerciseKey, Key, Trial
from grader.key.runner import expected_from
from grader.key.verdicts import assess, form_of
from grader.protocol import wire
from grader.protocol.compare import Tolerance
from grader.protocol.messages import Call, Outcome
from grader.protocol.work import Wanted
from grader.sandbox.course_process import SET_UP_SECONDS
from grader.sandbox.sandbox import Stopped

_LATER = "Whether it is right is checked after you hand in."


def question(wanted: Wanted, item: Question, public_only: bool) -> ExerciseKey:
    key = _form_only(wanted, "Is answered. A person will mark it.", "text")
    if public_only:
        return key
    return replace(key, pending_points=item.points, prompt=item.prompt, rubric=item.rubric)


def value(maker: Maker) -> ExerciseKey:
    """A kit learns only the form of the value, since it could try every choice against more."""
    exercise, wanted = maker.exercise, maker.wanted
    if wanted.kind == "file":
        return _file(maker)
    if exercise.checks:  # The value may be an object that only a test can reach.
        return maker.key()
    outcome = maker.runner.graded(NO_ARGUMENTS)
    expected_from(outcome, exercise.name)
    form = "one of the choices" if exercise.choices else form_of(outcome.value)
    public = _form_only(wanted, f"Is {form}. {_LATER}", form, exercise.choices)
    if exercise.choices and not assess(public.trials[0], outcome).passed:
        raise CourseError(f"The solution's {exercise.name} is not among its choices.")
    return public if maker.public_only else maker.of_a_value(outcome)


def _file(maker: Maker) -> ExerciseKey:
    from grader.course.predictions import without_values

    table = maker.assignment.reference(maker.wanted.name)()
    if maker.public_only:
        title = "Has the right rows and columns. Its values are scored after you hand in."
        return replace(_form_only(maker.wanted, title, "a value"), table=without_values(table))
    key = maker.key() if maker.exercise.checks else maker.of_a_value(Outcome(table))
    return replace(key, table=table)


def _form_only(wanted: Wanted, title: str, form: str, choices: Sequence[Any] = ()) -> ExerciseKey:
    plain = Check("form", title, False, 0, (), Tolerance(), False, None, False)
    check = replace(plain, choices=tuple(choices), form=form)
    trial = Trial(check, Call(wanted.name, NO_ARGUMENTS), None, b"", False)
    return ExerciseKey(wanted, [check], [trial], 0, dict, list, lambda check: [], list)


def for_student(assignment: LoadedAssignment, key: Key, student: str) -> Key:
    """The key, with each variable's value as the solution gives it for this student's id."""
    names = [one.name for one in key.wanted if one.kind == "variable"]
    try:
        arguments = (student, names, key.limits)
        values = assignment.process.ask(cases.values_for, *arguments, seconds=SET_UP_SECONDS)
    except Stopped as stopped:
        raise CourseError(f"The solution was stopped for {student!r} ({stopped.stop}).") from None

    def own(exercise: ExerciseKey) -> ExerciseKey:
        def helpers() -> dict[str, bytes]:
            usual = exercise.helpers()
            return usual | {name: wire.encode(values[name].value) for name in usual.keys() & names}

        if exercise.name not in names or any(check.test for check in exercise.checks):
            return replace(exercise, helpers=helpers)
        expected = expected_from(values[exercise.name], exercise.name)
        trials = [replace(trial, expected=expected) for trial in exercise.trials]
        # A known mistake's value is that for the solution's own id, so it would match nothing.
        return replace(exercise, trials=trials, helpers=helpers, mistakes=list)

    return replace(key, exercises=list(map(own, key.exercises)), for_student=None)
