"""The starter and the reference, kept with the results so that `similar` needs no course."""

from contextlib import suppress
from typing import TYPE_CHECKING

from grader.course.assignment import LoadedAssignment
from grader.course.build import notebook_cells
from grader.course.starter import cut_starter
from grader.errors import CourseError
from grader.results.store import CourseCode
from grader.scorecard import Listing

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment


def course_code(assignment: "AnyAssignment") -> CourseCode:
    if isinstance(assignment, LoadedAssignment):
        return _of_modules(assignment)
    name, script = assignment.files.master.name, assignment.master.script
    code = [slot for slot in script.slots if slot.is_code]
    modules = (
        Listing(path, None, data.decode(errors="replace"))
        for path, data in assignment.data.items()
        if path.endswith(".py")
    )
    written = {
        item.name: "\n".join(script.slots[at].solution for at in item.slots)
        for item in script.items
        if item.slots and not any(script.slots[at].is_code for at in item.slots)
    }
    return CourseCode(
        starter=(*(Listing(name, slot.number, slot.starter) for slot in code), *modules),
        prose="\n".join(slot.starter for slot in script.slots if not slot.is_code),
        reference=tuple(Listing(name, slot.number, slot.solution or slot.starter) for slot in code),
        answers=written,
    )


def _of_modules(assignment: LoadedAssignment) -> CourseCode:
    texts: list[str] = []
    # A class can be graded with a course from which no starter can be made.
    with suppress(CourseError):
        starter = cut_starter(assignment)
        texts += starter.texts.values()
        texts += (text for kind, text in notebook_cells(assignment, starter) if kind == "code")
    solution = assignment.source.texts.items()
    return CourseCode(
        starter=tuple(Listing("", None, text) for text in texts),
        prose=assignment.handout,
        reference=tuple(Listing(path, None, text) for path, text in solution),
    )
