"""The cells of a notebook of nbformat 3 or 4. Whatever else it holds is skipped unchecked."""

import json
import re
from typing import NamedTuple

import msgspec
from msgspec import Struct

from grader.submissions import limits
from grader.submissions.decoding import decode, plain_lines
from grader.submissions.limits import Refused
from grader.values.work import Cell

_OPENING = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:')


class _Cell(Struct):
    cell_type: str | None = None
    source: str | list[str] | None = None
    input: str | list[str] | None = None


class _Worksheet(Struct):
    cells: list[_Cell] = []


class _Notebook(Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Worksheet] | None = None


class Cells(NamedTuple):
    code: list[Cell]
    prose: list[Cell]


def is_notebook(name: str, data: bytes) -> bool:
    # Dropping all but ASCII makes the start of UTF-16 read like that of UTF-8.
    start = data[:1024].replace(b"\0", b"").decode("ascii", "ignore")
    is_json = start.lstrip().startswith(("{", "["))
    return bool(_OPENING.match(start)) or (is_json and name.lower().endswith(".ipynb"))


def read_cells(name: str, data: bytes) -> Cells:
    notebook = _parse(name, data)
    if notebook.cells is None and notebook.worksheets is None:
        raise Refused("unreadable", f"{name} is JSON, but not a notebook: it has no cells.")
    stored = notebook.cells or [c for sheet in notebook.worksheets or () for c in sheet.cells]
    cells = Cells([], [])
    for number, cell in enumerate(stored, 1):
        if text := _joined(cell.source or cell.input or ""):
            kind = cells.code if cell.cell_type in ("code", None) else cells.prose
            kind.append(Cell(number, text))
    return cells


def _joined(source: str | list[str]) -> str:
    if isinstance(source, list):
        # The earliest notebooks stored lines without their ends.
        has_ends = any(line.endswith(("\n", "\r")) for line in source)
        source = ("" if has_ends else "\n").join(source)
    return plain_lines(source)


def _parse(name: str, data: bytes) -> _Notebook:
    if len(data) > limits.JSON_VALUES and data.count(b"{") > limits.CELLS_AND_OUTPUTS:
        raise limits.too_many("cells and outputs", limits.CELLS_AND_OUTPUTS)
    try:
        try:
            return msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_Notebook)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            if "truncated" in str(error) or data.count(b",") > limits.JSON_VALUES:
                raise
            # Jupyter also opens NaN and stray surrogates, and an editor may change the encoding.
            return msgspec.convert(json.loads(decode(name, data), strict=False), _Notebook)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise Refused("unreadable", f"{name} {_damage(data, error)}") from None


def _damage(data: bytes, error: Exception) -> str:
    if b"\n<<<<<<< " in data:
        return "holds an unresolved Git merge conflict. Resolve it, and hand it in again."
    if "truncated" in str(error) or not data.rstrip(b"\0 \r\n").endswith((b"}", b"]")):
        return "is a truncated notebook: it stops midway. Save it, and hand it in again."
    return f"is a damaged notebook ({error}). Save it from Jupyter, and hand it in again."
