"""Matching a student's cells to the master's, and from that, what runs in which order.

Their own cells run as they stand. Tests and locked cells come from the master, in its order,
whatever has become of them in the student's copy.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any

from grader.master.script import Script, Slot
from grader.notebook.messages import Turn
from grader.protocol.work import Cell
from grader.submission.notebook import SavedCell

_CHECK = re.compile(r"""\s*(?:#.*\s*)*grader\.check\(.*?["']([^"']+)["']\s*\)\s*""")
_DECORATION = re.compile(r"<!--.*?-->|_Points:_.*|\s+", re.DOTALL)
# What nbgrader gives students in place of an AUTOTEST, and what we do.
_FROM_AUTOTEST = re.compile(r"^(assert |from hashlib import sha1|print\('Success|#).*", re.M)
_ALIKE = 0.6
_MOST_COMPARED = 50


@dataclass
class Alignment:
    # What the student's process runs, and the order of that and the tests.
    cells: list[Cell] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    # The student's cells that stand for each slot, by its position.
    answers: dict[int, list[SavedCell]] = field(default_factory=lambda: defaultdict(list))
    # How many cells were recognised, and the locked ones that had been changed.
    matched: int = 0
    edited: list[int] = field(default_factory=list)

    def up_to(self, turns: Iterable[int]) -> "Alignment":
        """Without what follows the last of these turns, which cannot affect any of them."""
        return replace(self, turns=self.turns[: max(turns, default=-1) + 1])

    def written(self, script: Script, slots: Iterable[int]) -> list[SavedCell]:
        """What the student has written in these places."""
        return [
            cell
            for at in slots
            for cell in self.answers.get(at, ())
            if essence(cell.text) not in ("", essence(script.slots[at].starter))
        ]


def essence(text: str) -> str:
    return _DECORATION.sub("", text)


def align(script: Script, cells: Sequence[SavedCell]) -> Alignment:
    slots = script.slots
    known = _recognised(slots, cells)
    anchors = _in_order(known, slots, cells)
    for (after, low), (before, high) in pairwise([(-1, -1), *anchors, (len(cells), len(slots))]):
        _match_alike(range(after + 1, before), range(low + 1, high), slots, cells, known)
    anchors = _in_order(known, slots, cells)
    builder = _Builder(script, cells, known)
    for (after, low), (before, high) in pairwise([(-1, -1), *anchors, (len(cells), len(slots))]):
        builder.between(range(after + 1, before), range(low + 1, high))
        if before < len(cells):
            builder.anchor(before, high)
    builder.result.matched = len(anchors)
    return builder.result


def _recognised(slots: Sequence[Slot], cells: Sequence[SavedCell]) -> dict[int, int]:
    """The slot of each cell that names one, or whose text is that of just one."""
    keys: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, slot in enumerate(slots):
        # Every answer cell starts as the same stub.
        text = "" if slot.kind == "answer" else essence(slot.starter)
        for key in {("grade", slot.grade_id), ("id", slot.cell_id), ("text", text)}:
            keys[key] += [at] * bool(key[1])
    found = {}
    for at, cell in enumerate(cells):
        check = _CHECK.fullmatch(cell.text) if len(cell.text) < 500 else None
        own = (("grade", check[1] if check else cell.grade_id), ("text", essence(cell.text)))
        matches = [keys[key] for key in (*own, ("id", cell.id)) if len(keys.get(key, ())) == 1]
        if matches and (cell.grade_id or cell.is_code == slots[matches[0][0]].is_code):
            found[at] = matches[0][0]
    return found


def _in_order(
    known: dict[int, int], slots: Sequence[Slot], cells: Sequence[SavedCell]
) -> list[tuple[int, int]]:
    """The most pairs of cell and slot that rise together. Of copies, the last one counts."""
    # For each length, the chain that ends on the earliest slot: its slot, its cell, and the rest.
    chains: list[tuple[int, int, Any]] = []
    for at, slot in sorted(known.items()):
        length = bisect_left(chains, slot, key=lambda chain: chain[0])
        is_copy = length < len(chains) and chains[length][0] == slot
        # A changed copy of a test is where the student has put code of their own.
        if is_copy and slots[slot].kind != "answer" and not _is_unchanged(cells[at], slots[slot]):
            continue
        chains[length : length + 1] = [(slot, at, chains[length - 1] if length else None)]
    pairs, chain = [], chains[-1] if chains else None
    while chain:
        slot, at, chain = chain
        pairs.append((at, slot))
    return pairs[::-1]


def _match_alike(
    free: range,
    missing: range,
    slots: Sequence[Slot],
    cells: Sequence[SavedCell],
    known: dict[int, int],
) -> None:
    """Within one gap between recognised cells, by the lines of the starter that a cell keeps."""
    rest = [at for at in free[:_MOST_COMPARED] if at not in known]
    for position in (one for one in missing if one not in known.values()):
        slot = slots[position]
        scores = {at: _likeness(cells[at], slot) for at in rest}
        best = max(scores, key=scores.__getitem__, default=None)
        if best is not None and scores[best] >= _ALIKE:
            known[best], rest = position, rest[rest.index(best) + 1 :]


def _likeness(cell: SavedCell, slot: Slot) -> float:
    if cell.is_code != slot.is_code:
        return 0
    own, given = (
        {essence(line) for line in text.split("\n")} - {""} for text in (cell.text, slot.starter)
    )
    if slot.kind != "answer":
        return len(own & given) / max(len(own), len(given), 1)
    heads = ({re.split("[=(]", line)[0] for line in lines} for lines in (own, given))
    own, given = (one - {"...", "#YOURCODEHERE", "raiseNotImplementedError"} for one in heads)
    return len(own & given) / max(len(given), 1)


def _is_unchanged(cell: SavedCell, slot: Slot) -> bool:
    own, given = cell.text, slot.starter
    if any(test.is_automatic for test in slot.tests):
        own, given = (_FROM_AUTOTEST.sub("", text) for text in (own, given))
    return essence(own) == essence(given) or bool(_CHECK.fullmatch(cell.text[:500]))


class _Builder:
    def __init__(self, script: Script, cells: Sequence[SavedCell], known: dict[int, int]) -> None:
        self._slots, self._cells, self._known = script.slots, cells, known
        self._present = set(known.values())
        self._first_test = list(accumulate((len(one.tests) for one in script.slots), initial=0))
        self.result = Alignment()

    def between(self, free: range, missing: range) -> None:
        """What the master gives goes before the student's cells, and its tests after them."""
        slots = self._slots
        late = next((at for at in missing if slots[at].kind in ("answer", "test")), missing.stop)
        is_empty = not any(self._cells[at].is_code for at in free)
        for position in range(missing.start, late):
            self._supply(position, is_empty)
        lacking = (at for at in missing if at not in self._present and slots[at].kind == "answer")
        owner = next(lacking, missing.start - 1)
        for at in free:
            cell, own = self._cells[at], self._known.get(at, -1)
            kind = slots[own].kind if own >= 0 else ""
            if kind in ("text", "test", "locked") and _is_unchanged(cell, slots[own]):
                continue
            self.result.answers[own if kind in ("answer", "given") else owner].append(cell)
            if cell.is_code:
                self._run(Cell(cell.number, cell.text), None)
        for position in range(late, missing.stop):
            self._supply(position, is_empty)

    def anchor(self, at: int, position: int) -> None:
        cell, slot = self._cells[at], self._slots[position]
        if slot.kind in ("test", "locked"):
            self.result.edited += [cell.number or 0] * (not _is_unchanged(cell, slot))
            self._supply(position, number=cell.number)
            return
        self.result.answers[position].append(cell)
        if slot.is_code:
            self._run(Cell(cell.number, cell.text), position)

    def _supply(self, position: int, is_deleted: bool = True, number: int | None = None) -> None:
        slot = self._slots[position]
        is_lost = slot.kind == "given" and is_deleted and position not in self._present
        if slot.kind == "locked" or is_lost:
            self._run(Cell(number, slot.starter), position)
        elif slot.kind == "test":
            tests = range(*self._first_test[position : position + 2])
            self.result.turns += [Turn(None, position, test) for test in tests]
        elif slot.is_code:
            self.result.turns.append(Turn(None, position))

    def _run(self, cell: Cell, position: int | None) -> None:
        self.result.turns.append(Turn(len(self.result.cells), position))
        self.result.cells.append(cell)


def of_the_solution(script: Script) -> Alignment:
    cells = [SavedCell(slot.number, slot.is_code, slot.solution) for slot in script.slots]
    builder = _Builder(script, cells, {})
    for position in range(len(cells)):
        builder.anchor(position, position)
    return builder.result
