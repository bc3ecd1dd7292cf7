"""nbgrader's rules: each cell's metadata says what it is, and regions say what students lack."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec.structs import replace as replace_field

from grader.master import autotest
from grader.master.regions import Malformed, MasterCell, Reading, Region, as_markdown, title_of
from grader.master.script import Item, MasterTest, Slot

# By the name of the option in nbgrader_config.py.
MARKERS = {
    "begin_solution_delimeter": "BEGIN SOLUTION",
    "end_solution_delimeter": "END SOLUTION",
    "begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "end_test_delimeter": "END HIDDEN TESTS",
    "begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "end_mark_scheme_delimeter": "END MARK SCHEME",
}
CODE_STUB, TEXT_STUB = "# YOUR CODE HERE\nraise NotImplementedError()", "YOUR ANSWER HERE"


def is_master(cells: Sequence[MasterCell]) -> bool:
    return any(_flags(cell).get(role) for cell in cells for role in ("grade", "task"))


def read(cells: Sequence[MasterCell], markers: Mapping[str, str]) -> Reading:
    reader = _Reader({**MARKERS, **markers})
    for cell in cells:
        reader.add(cell)
    answers = [slot for slot in reader.reading.slots if slot.kind == "answer" and slot.is_code]
    is_released = all("checksum" in _flags(cell) for cell in cells if _flags(cell).get("solution"))
    if answers and is_released and all(map(_holds_only_the_stub, answers)):
        problem = "is the students' copy, with no solutions in it. Import the one under `source`."
        raise Malformed(None, problem)
    return reader.reading


def _holds_only_the_stub(slot: Slot) -> bool:
    return "raise NotImplementedError" in slot.solution and "BEGIN SOLUTION" not in slot.solution


def _flags(cell: MasterCell) -> dict[str, Any]:
    metadata = cell.stored.get("metadata")
    flags = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return flags if isinstance(flags, dict) else {}


def _pattern(marker: str) -> str:
    """A marker on a line of its own counts however it is spelt, or a slip would leak the region."""
    loose = r"[\s_]+".join(map(re.escape, marker.removesuffix("S").split()))
    return rf"{re.escape(marker)}|^\s*#+\s*(?i:{loose}S?)[\s#]*$"


class _Reader:
    def __init__(self, markers: Mapping[str, str]) -> None:
        def region(name: str, option: str) -> Region:
            ends = (markers[f"{end}_{option}_delimeter"] for end in ("begin", "end"))
            return Region(name, *map(_pattern, ends))

        self._solution = region("solution region", "solution")
        self._hidden = region("region of hidden tests", "test")
        self._scheme = region("mark scheme", "mark_scheme")
        self.reading = Reading()
        self._ids: dict[str, int] = {}
        # The answer cells that the next tests are about, and whether any test has followed them.
        self._answers: list[int] = []
        self._are_tested = False
        self._task: int | None = None
        self._last_text = ""

    def add(self, cell: MasterCell) -> None:
        flags, position = _flags(cell), len(self.reading.slots)
        name = self._name(cell, flags)
        is_graded, is_answer = flags.get("grade"), flags.get("solution")
        if cell.type != "code" or (is_graded and not is_answer):
            self._task = None
        if flags.get("task") or (is_graded and not is_answer and cell.type != "code"):
            self._task = len(self.reading.items)
            prompt = self._for_staff(cell)
            self.reading.items.append(Item(name, (), True, _points(cell), prompt, is_task=True))
        if self._task is not None:
            task = self.reading.items[self._task]
            self.reading.items[self._task] = replace_field(task, slots=(*task.slots, position))
        if is_answer or (cell.type == "code" and not is_graded and self._solution.spans(cell)):
            slot = self._answer(cell, name, position)
        elif cell.type != "code":
            slot = cell.slot("text", self._scheme.replaced(cell))
            self._last_text = self._for_staff(cell)
        elif is_graded or self._hidden.spans(cell):
            slot = self._test(cell, name if is_graded else "")
        else:
            slot = cell.slot("locked" if flags.get("locked") else "given", self._for_students(cell))
        self.reading.slots.append(replace_field(slot, grade_id=name))

    def _name(self, cell: MasterCell, flags: Mapping[str, Any]) -> str:
        name = str(flags.get("grade_id") or "")
        if not any(flags.get(role) for role in ("grade", "solution", "locked", "task")):
            return ""
        if not name and (flags.get("grade") or flags.get("task")):
            raise Malformed(cell.number, "it is graded but has no ID. Give it one.")
        if name and self._ids.setdefault(name, cell.number) != cell.number:
            problem = f"its ID, {name}, is also that of cell {self._ids[name]}."
            raise Malformed(cell.number, f"{problem} Give each cell its own.")
        return name

    def _for_students(self, cell: MasterCell) -> str:
        return self._scheme.replaced(replace(cell, text=self._hidden.replaced(cell)))

    def _for_staff(self, cell: MasterCell) -> str:
        """Markdown would run the scheme's markers into its text."""
        if cell.type == "code":
            return cell.text
        text = re.sub(f"(?m)^.*(?:{self._scheme.begin}).*$", "\n**Mark scheme**\n", cell.text)
        return re.sub(f"(?m)^.*(?:{self._scheme.end}).*$", "", text)

    def _answer(self, cell: MasterCell, name: str, position: int) -> Slot:
        stub = CODE_STUB if cell.type == "code" else TEXT_STUB
        blanked = self._solution.replaced(cell, stub) if self._solution.spans(cell) else stub
        self._hidden.spans(cell)
        if _flags(cell).get("grade"):
            solution = as_markdown(self._for_staff(cell), cell.type)
            prompt = f"{self._last_text}\n\n**Solution**\n\n{solution}"
            self.reading.items.append(Item(name, (position,), True, _points(cell), prompt.strip()))
        if cell.type == "code":
            self._answers = [*([] if self._are_tested else self._answers), position]
            self._are_tested = False
            if self._hidden.spans(cell):
                self.reading.note(cell, "its hidden tests are not run, as students edit this cell.")
        return cell.slot("answer", self._for_students(replace(cell, text=blanked)))

    def _test(self, cell: MasterCell, name: str) -> Slot:
        if self._solution.spans(cell):
            problem = "it is a test, and has a solution region, which students could not fill in."
            raise Malformed(cell.number, f"{problem} Move that to an answer cell.")
        starter, points = self._for_students(cell), _points(cell) if name else 0
        source = autotest.as_asserts(cell.text, f"cell {cell.number}")
        if is_automatic := source != cell.text:
            starter = autotest.DIRECTIVE.sub(r"# `grader check` tests\2", starter)
            self.reading.note(
                cell,
                "AUTOTEST follows nbgrader's standard rules. Your own autotests.yml is not read.",
            )
        secret = (*self._hidden.spans(cell), *self._scheme.spans(cell))
        hidden = frozenset(number for span in secret if len(span) > 1 for number in span)
        title = title_of(starter, "Visible tests.")
        if name:
            self.reading.items.append(Item(name, tuple(self._answers)))
            self._are_tested = True
        test = MasterTest(
            name, title, points, source, hidden_lines=hidden, is_automatic=is_automatic
        )
        return cell.slot("test", starter, tests=(test,))


def _points(cell: MasterCell) -> float:
    try:
        points = float(_flags(cell)["points"])
    except (KeyError, TypeError, ValueError):
        points = math.nan
    if not 0 <= points < math.inf:
        raise Malformed(cell.number, "it is graded but has no points. Give it a number, 0 or more.")
    return points
