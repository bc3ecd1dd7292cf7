"""nbgrader's `submitted` folder: `STUDENT/ASSIGNMENT/`, with the time in `timestamp.txt`."""

import re
import unicodedata
from datetime import datetime
from zoneinfo import ZoneInfo

from grader.lms.tree import Attempt, FileTree, Item, time_in
from grader.submission.handin import Student

_TIMESTAMP = "timestamp.txt"
_ZONE_NAME = re.compile(r"(.+) (\w+/[\w/+-]+)")
_MOST_SAMPLED = 20


def recognise(tree: FileTree, items: list[Item]) -> bool:
    """Most of the class must look so, since one student could write a time of their own."""
    sample = items[:_MOST_SAMPLED]
    stamped = (any(tree.holds(one, _TIMESTAMP) for one in _folders(tree, own)) for own in sample)
    return 2 * sum(stamped) > len(sample)


def attempts(tree: FileTree, items: list[Item], assignment: str) -> list[Attempt]:
    """The folder holds the whole term. If no name tells this assignment's, all are handed on."""
    folders = {item: _folders(tree, item) for item in items}
    fitting = {one.name for own in folders.values() for one in own if _fits(tree, one, assignment)}
    found = []
    for item, own in folders.items():
        chosen = [one for one in own if one.name in fitting or not fitting]
        for other in tree.children(item) if own else ():
            if other not in chosen:
                tree.leave_out(other, "It belongs to another assignment.", routine=other.is_folder)
        student = {item.member: Student(item.name, "", {"username": item.name})}
        if len(chosen) == 1:
            found.append(Attempt(student, [(chosen[0], "")], _time(tree, chosen[0])))
        elif chosen or not own:
            found.append(Attempt(student, [(one, one.name) for one in chosen or [item]]))
    return found


def _folders(tree: FileTree, student: Item) -> list[Item]:
    children = tree.children(student) if student.is_folder else []
    return [one for one in children if one.is_folder and not one.name.startswith(".")]


def _fits(tree: FileTree, folder: Item, assignment: str) -> bool:
    """`import` names an assignment after its notebook, or after the folder and the notebook."""
    notebooks = (one.name for one in tree.children(folder) if one.name.endswith(".ipynb"))
    stems = [name.removesuffix(".ipynb") for name in notebooks]
    names = (folder.name, *stems, *(folder.name + stem for stem in stems))
    return _letters(assignment) in map(_letters, names)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).lower())


def _time(tree: FileTree, folder: Item) -> datetime | None:
    stamps = [one for one in tree.children(folder) if one.name == _TIMESTAMP and not one.is_folder]
    text = tree.read(stamps[0], 1).decode(errors="replace").strip() if stamps else ""
    if not (named := _ZONE_NAME.fullmatch(text)):
        return time_in(text)
    try:
        return (time := time_in(named[1])) and time.replace(tzinfo=ZoneInfo(named[2]))
    except (KeyError, ValueError, OSError):
        return None
