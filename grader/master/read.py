"""From a notebook file to its script and its starter."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.errors import InputError
from grader.loader.dialects import parse_cell
from grader.master import nbgrader, otter
from grader.master.plan import plan
from grader.master.regions import Malformed, MasterCell, Reading
from grader.master.script import Script, Slot
from grader.submission.decode import check_kind, plain_lines, read_cells
from grader.submission.limits import Refused
from grader.text import decode, one_line

# What tells of one run or one person, and what the two tools keep for the master alone.
_PRIVATE_METADATA = ("celltoolbar", "widgets", "otter", "execution", "ExecuteTime", "executionInfo")
_NO_MASTER = (
    "is not a master: it has no cell that nbgrader grades, and no `BEGIN QUESTION` of Otter's. "
    "Give the instructor's notebook, with its solutions and tests."
)


class NoMaster(InputError):
    """In a folder of notebooks, such a one is passed over."""


@dataclass(frozen=True)
class Master:
    tool: str
    cells: list[MasterCell]
    metadata: dict[str, Any]
    reading: Reading

    @cached_property
    def script(self) -> Script:
        reading = self.reading
        return plan(Script(tuple(reading.slots), tuple(reading.items), reading.prelude))

    @cached_property
    def public_script(self) -> Script:
        """As the students' own notebook runs: with no hidden test, and no seed of the grader's."""
        items = tuple(replace(item, prompt="") for item in self.reading.items)
        return replace(plan(Script(tuple(self.reading.slots), items).public()), globals=frozenset())

    @property
    def title(self) -> str:
        texts = (slot.starter for slot in self.reading.slots if not slot.is_code)
        heading = re.search(r"^#+ +(.+)", "\n".join(texts), re.MULTILINE)
        return one_line(heading[1], 100) if heading else ""

    def starter(self) -> str:
        """The students' notebook. An nbgrader cell keeps its metadata, so that tool can read it."""
        slots = [slot for slot in self.reading.slots if slot.starter or slot.kind != "test"]
        cells = list(map(self._starter_cell, slots))
        if self.tool == "Otter":
            cells.insert(0, self._starter_cell(Slot(0, "locked", "import grader")))
        seen: set[str] = set()
        for at, cell in enumerate(cells, 1):
            cell["id"] = f"cell-{at}" if cell["id"] in seen or not cell["id"] else cell["id"]
            seen.add(cell["id"])
        notebook = {"cells": cells, "metadata": _public(self.metadata), "nbformat": 4}
        return json.dumps(notebook | {"nbformat_minor": 5}, indent=1, ensure_ascii=False) + "\n"

    def _starter_cell(self, slot: Slot) -> dict[str, Any]:
        is_new = not slot.number or (self.tool == "Otter" and slot.kind == "test")
        stored = {} if is_new else self.cells[slot.number - 1].stored
        metadata = _public(stored.get("metadata"))
        if slot.kind in ("locked", "test"):
            metadata |= {"editable": False, "deletable": False}
        cell: dict[str, Any] = {
            "cell_type": "code" if slot.is_code else stored.get("cell_type", "markdown"),
            "id": slot.cell_id,
            "metadata": metadata,
            "source": slot.starter.splitlines(True),
        }
        if slot.is_code:
            return cell | {"execution_count": None, "outputs": []}
        pictures = (stored.get("attachments") or {}).items()
        kept = {name: data for name, data in pictures if f"attachment:{name}" in slot.starter}
        return cell | ({"attachments": kept} if kept else {})


def _public(metadata: object) -> dict[str, Any]:
    items = metadata.items() if isinstance(metadata, dict) else ()
    return {key: value for key, value in items if key not in _PRIVATE_METADATA}


def read_master(path: Path, name: str, folder: Path, markers: Mapping[str, str]) -> Master:
    """`folder` holds the files that it reads, and `markers` a course's own words for nbgrader's."""
    try:
        cells, metadata = _cells(path)
        if otter.is_master(cells) or nbgrader.is_master(cells):
            _require_python(cells, metadata)
        if otter.is_master(cells):
            master = Master("Otter", cells, metadata, otter.read(cells, name, folder))
        elif nbgrader.is_master(cells):
            master = Master("nbgrader", cells, metadata, nbgrader.read(cells, markers))
        else:
            raise Malformed(None, _NO_MASTER)
        _check_syntax(master.reading)
    except Malformed as error:
        where = f", cell {error.cell}:" if error.cell else ""
        raise (InputError if error.cell else NoMaster)(f"{path}{where} {error}") from None
    return master


def _cells(path: Path) -> tuple[list[MasterCell], dict[str, Any]]:
    try:
        data = path.read_bytes()
        check_kind(str(path), data)
        read_cells(str(path), data)
        notebook = json.loads(decode(data, ["cp1252"], bool) or "", strict=False)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (Refused, ValueError):
        raise InputError(f"{path} is not a valid Jupyter notebook.") from None
    if not isinstance(notebook.get("cells"), list):
        raise InputError(
            f"{path} is in Jupyter's old format. Open it in Jupyter, and save it again."
        )
    cells = [
        MasterCell(
            number, one.get("cell_type", "code"), plain_lines("".join(one.get("source", ""))), one
        )
        for number, one in enumerate(notebook["cells"], 1)
    ]
    return cells, _public(notebook.get("metadata"))


def _require_python(cells: list[MasterCell], metadata: dict[str, Any]) -> None:
    kernel, language = (_public(metadata.get(key)) for key in ("kernelspec", "language_info"))
    name = str(kernel.get("language") or language.get("name") or "python")
    if "python" not in name.lower():
        first = next((cell.number for cell in cells if cell.type == "code"), 1)
        raise Malformed(first, f"the notebook is written in {name}. Only Python can be graded.")


def _check_syntax(reading: Reading) -> None:
    for at, slot in enumerate(reading.slots):
        texts = [test.source for test in slot.tests] or [slot.solution] * slot.is_code
        for text in texts:
            try:
                parse_cell(text)
            except SyntaxError as error:
                problem = f"line {error.lineno} is not Python 3 ({error.msg})"
                if slot.tests:
                    raise Malformed(slot.number, f"{problem}, so this test cannot run.") from None
                reading.notes.append(f"Cell {slot.number}: {problem}, so the cell does not run.")
        if magic := re.match(
            r"\s*%%(bash|sh|script|R|sql|cython)\b|(?s:.*)^\s*!(?!pip)", slot.solution, re.M
        ):
            what = f"%%{magic[1]} cells" if magic[1] else "shell commands"
            reading.notes += [f"Cell {slot.number}: {what} are not run."] * slot.is_code
        if slot.kind == "test":
            reading.slots[at] = replace(slot, solution="")
