"""Declarations that do not fit the solution, told with their line in `public.py`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from grader.course.authoring import Exercise
from grader.course.faults import location
from grader.course.files import Files, read_text
from grader.course.fixtures import uses
from grader.errors import CourseError
from grader.protocol.work import Wanted
from grader.submission.identity import ids_in

if TYPE_CHECKING:
    from grader.course.assignment import LoadedAssignment


def validate(assignment: "LoadedAssignment") -> None:
    for plan in (plan for one in assignment.exercises for plan in one.checks if plan.is_test):
        try:
            if not uses(plan.function, plan.arguments, "work"):
                raise TypeError("add the parameter `work`, which holds the student's answers.")
        except TypeError as error:
            raise CourseError(f"{location(plan.function)}: for {plan.name}, {error}") from None
    for message, quoted in _faults(assignment):
        raise fault_at(assignment.files, message, quoted)


def fault_at(files: Files, message: str, quoted: str = "") -> CourseError:
    path = files.folder / "public.py"
    lines = enumerate(read_text(path).replace("'", '"').splitlines(), 1)
    line = next((f", line {number}" for number, text in lines if f'"{quoted}"' in text), "")
    return CourseError(f"{path}{line}: {message}")


def _faults(assignment: "LoadedAssignment") -> Iterator[tuple[str, str]]:
    """Each relies on there being none before it."""
    names, exercises = [item.name for item in assignment.items], assignment.exercises
    if not names or len(set(names)) < len(names):
        yield 'declare each exercise once, as `name = Exercise("name", points=5)`.', ""
    for name in (one.name for one in exercises if not one.is_file):
        yield from ((message, name) for message in _unplaced(assignment, Wanted(name)))
    for one in exercises:
        yield from ((message, one.name) for message in _misfits(assignment, one))
        for helper in set(one.builds_on) - {other.name for other in exercises}:
            yield f"builds_on names {helper}, which is not an exercise.", helper
    own_id = assignment.settings.student_id
    if own_id and not ids_in(assignment.source.texts.values(), own_id):
        yield f'the solution needs a line such as `{own_id} = "example"`.', own_id


def _unplaced(assignment: "LoadedAssignment", wanted: Wanted) -> Iterator[str]:
    source, solution = assignment.source, assignment.files.solution
    if source.is_package and not wanted.module:
        yield f'{solution} is a folder, so name the module too, as in "layers:{wanted.name}".'
    if wanted.module and not source.is_package:
        yield f"{wanted.name} names a module, so make the solution a folder, and move it there."
    if not source.path_of(wanted.module):
        yield f"{solution} has no {wanted.module.replace('.', '/')}.py."
    if not hasattr(*assignment.owner(wanted.name)):
        yield f"{solution} defines no {wanted.name}. Add it, or fix the name."


def _misfits(assignment: "LoadedAssignment", exercise: Exercise) -> Iterator[str]:
    name, kind = exercise.name, assignment.wanted[exercise.name].kind
    if kind == "function" and not exercise.checks:
        yield f"{name} has no check. Add one."
    if kind != "function" and not all(plan.is_test for plan in exercise.checks):
        yield f"{name} is not a function, so a check cannot call it. Use `.test`."
    if kind != "function" and exercise.edits:
        yield f"{name} is not a function, so a mistake cannot be an edit to it."
    if kind == "file" and not all(plan.hidden for plan in exercise.checks):
        yield f"a kit checks only the rows and columns of {name}. Move its test to hidden.py."
    if kind == "file" and name in assignment.settings.data:
        yield f"{name} holds the answers, so it cannot be among the `data` that students get."
