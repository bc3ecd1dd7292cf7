"""A handout as a notebook shows it: in pieces beside the exercises, with its pictures inside."""

import base64
import mimetypes
import re
from dataclasses import dataclass

from grader.course.assignment import LoadedAssignment
from grader.course.files import read_bytes
from grader.errors import CourseError

_MARKER = re.compile(r"^<!-- *exercises?: *(.*?) *--> *$", re.MULTILINE)
_PICTURE = re.compile(r"(!\[[^\]]*\]\()([\w-]+\.(?:png|jpe?g|gif))\)")


@dataclass(frozen=True)
class Layout:
    opening: str
    # The text that comes before each exercise that a marker names, in the markers' order.
    before: dict[str, str]
    closing: str


def layout(assignment: LoadedAssignment) -> Layout:
    """A line `<!-- exercise: a, b -->` says where those exercises go."""
    found = pictures(assignment)

    def embedded(match: re.Match[str]) -> str:
        if match[2] not in found:
            return match[0]
        data = base64.b64encode(found[match[2]]).decode()
        return f"{match[1]}data:{mimetypes.guess_type(match[2])[0]};base64,{data})"

    *pieces, closing = _MARKER.split(_PICTURE.sub(embedded, assignment.handout))
    if not pieces:
        return Layout(closing.strip(), {}, "")
    opening, heading, rest = pieces[0].partition("\n## ")
    pieces[0], before = heading + rest, {}
    for text, names in zip(pieces[::2], pieces[1::2], strict=True):
        for number, name in enumerate(re.split(r"[, ]+", names)):
            if name not in assignment.wanted or name in before:
                raise CourseError(
                    f"{assignment.files.handout}: `<!-- exercise: {names} -->` names {name!r}, "
                    f"which is {'placed twice' if name in before else 'no exercise'}."
                )
            before[name] = "" if number else text.strip()
    return Layout(opening.strip(), before, closing.strip())


def pictures(assignment: LoadedAssignment) -> dict[str, bytes]:
    """Those that the handout shows, and that lie beside it."""
    paths = (assignment.files.folder / name for _, name in _PICTURE.findall(assignment.handout))
    return {path.name: read_bytes(path) for path in paths if path.is_file()}
