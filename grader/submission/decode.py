"""From a file's bytes to its text, or to what the file is instead."""

import json
import re
from typing import NamedTuple

import msgspec
from msgspec import Struct

from grader.protocol.work import Cell
from grader.submission import limits
from grader.submission.limits import Refused
from grader.text import decode as decode_text

_NOT_CODE = {
    rb"\s*%PDF-": "a PDF",
    rb"PK\x03\x04": "a Word or other office document, or a zip",
    rb"\xd0\xcf\x11\xe0": "an old Word or Excel document",
    rb"\{\\rtf": "a rich-text document",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"Rar!|7z\xbc\xaf|\x1f\x8b|BZh\d1AY|\xfd7zXZ|(?s:.{257})ustar": "an archive other than a zip",
    rb"(?i:(?:\xef\xbb\xbf)?\s*<(?:!doctype|html))": "a web page",
}
_CODE_PAGES = [
    *("utf_16_le", "utf_16_be", "mac_roman", "latin_1", "koi8_r", "euc_jp"),
    *("cp949", "gb18030", "cp950", "cp932", "cp874", *(f"cp{page}" for page in range(1250, 1259))),
]
_COMMENT_OR_STRING = re.compile(r"(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|#.*|\"[^\"\n]*\"|'[^'\n]*'")


def check_kind(name: str, data: bytes) -> None:
    for signature, kind in _NOT_CODE.items():
        if re.match(signature, data[:512]):
            raise Refused("unreadable", f"{name} is {kind}. Hand in the .py or .ipynb file itself.")


def decode(name: str, data: bytes) -> str:
    for makes_sense in (_reads_as_code, _is_text):
        if (found := decode_text(data, _CODE_PAGES, makes_sense)) is not None:
            return found
    raise Refused("unreadable", f"{name} is not text. Hand in the .py or .ipynb file itself.")


def _is_text(text: str) -> bool:
    """Any bytes can be read as UTF-16, but only UTF-16 then has a word of ASCII in it."""
    return not re.search(r"[\0-\x08]", text[:512]) and bool(re.search("[ -~]{3}", text))


def _reads_as_code(text: str) -> bool:
    """A few bytes fit many code pages, but a variable called θ must stay a name."""
    # In Big5 and Shift JIS, the second byte of a character may be that of a backslash.
    if not _is_text(text) or re.search(r"""[^\0-\x7f]\\["']""", text):
        return False
    code = _COMMENT_OR_STRING.sub("", text)
    return all(f"_{word}".isidentifier() for word in re.findall(r"[^\0-\x7f]+[\\`~]?", code))


def plain_lines(text: str) -> str:
    """Text with Unix line ends, and nothing that UTF-8 cannot carry to the sandbox process."""
    if "\r" in text:
        text = re.sub(r"\r+\n|\r", "\n", text)
    return text if text.isascii() else text.encode(errors="replace").decode().lstrip("\ufeff")


_OPENING = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:')


class _Metadata(Struct):
    answer_to: object = None


class _Cell(Struct):
    metadata: _Metadata | list[object] | None = None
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
    # The question that a cell was made for, by the cell's number.
    marked: dict[int, str]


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
    cells = Cells([], [], {})
    for number, cell in enumerate(stored, 1):
        if text := _joined(cell.source or cell.input or ""):
            kind = cells.code if cell.cell_type in ("code", None) else cells.prose
            kind.append(Cell(number, text))
            if isinstance(question := getattr(cell.metadata, "answer_to", None), str):
                cells.marked[number] = question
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
