"""Finding the master's notebook among the files that were handed in."""

import posixpath
import re
from typing import NamedTuple

from grader.master.script import Script
from grader.notebook.align import Alignment, align
from grader.submission import Bundle, Refused
from grader.submission.notebook import SavedCell, saved_cells

BOUND = re.compile(r"^(?:def |class )?(\w+) *[=(:]", re.MULTILINE)
_MOST_READ = 50


class Chosen(NamedTuple):
    path: str
    cells: list[SavedCell]
    work: Alignment


def choose(bundle: Bundle, name: str, script: Script) -> Chosen:
    """The file that is most like the master, and of two such, the one with more answers."""
    paths = [path for path in bundle.files if path.lower().endswith((".ipynb", ".py"))]
    paths.sort(key=lambda path: not path.lower().endswith(".ipynb"))
    found, refusals = [], [Refused(*reason) for reason in bundle.unread]
    for path in paths[:_MOST_READ] or list(bundle.files)[:1]:
        try:
            cells = saved_cells(path, bundle.files[path])
        except Refused as refusal:
            refusals.append(refusal)
            continue
        if any(cell.text.strip() for cell in cells):
            found.append(Chosen(path, cells, align(script, cells)))
    if not (fitting := [one for one in found if _is_work_for(script, one)]):
        if refusals or not found:
            raise (
                refusals[0] if refusals else Refused("empty", "It holds no code. Hand it in again.")
            )
        raise Refused("wrong_assignment", f"{found[0].path} is not the notebook of {name}.")
    best = max(one.work.matched for one in fitting)
    answers = [at for at, slot in enumerate(script.slots) if slot.kind == "answer"]

    def rank(one: Chosen) -> tuple[object, ...]:
        answered = sum(bool(one.work.written(script, [at])) for at in answers)
        is_named = posixpath.basename(one.path) == f"{name}.ipynb"
        return bool(answered), 2 * one.work.matched > best, answered, is_named, -len(one.path)

    return max(fitting, key=rank)


def _is_work_for(script: Script, file: Chosen) -> bool:
    """Two notebooks of one course share their heading and their imports, so those do not tell."""
    ids = {slot.grade_id for slot in script.slots if slot.kind in ("answer", "test")} - {""}
    bound = {name for cell in file.cells for name in BOUND.findall(cell.text)}
    matched = file.work.matched
    return (
        2 * len(ids & {cell.grade_id for cell in file.cells}) > len(ids)
        or 2 * matched > len(script.slots)
        or 2 * len(script.answers & bound) >= max(len(script.answers), 1)
        or (matched > 2 and 4 * matched > 3 * len(file.cells))
    )
