"""A table as a spreadsheet saves it: any encoding, any separator, titles above the header."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from pathlib import Path

from grader.errors import InputError
from grader.limits import MIB
from grader.text import one_line

MAX_MIB = 64
_HEADER_WITHIN_ROWS = 50
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# In order of trust. A few accents are too little to tell other code pages apart.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def text(self, column: int | None) -> str:
        return "" if column is None else self.cells[column].strip()


@dataclass(frozen=True)
class Table:
    """Rows are as long as the header, and none is empty."""

    source: str
    header: Row
    rows: list[Row]
    separator: str

    def column(self, names: Collection[str]) -> int | None:
        """The column under one of these headings, which are given as `heading` spells them."""
        found = [at for at, cell in enumerate(self.header.cells) if heading(cell) in names]
        if len(found) > 1:
            first, second = (one_line(self.header.cells[at]) for at in found[:2])
            raise InputError(
                f"{self.source}, line {self.header.line}: the columns '{first}' and '{second}' "
                "mean the same. Delete or rename one."
            )
        return found[0] if found else None


@contextmanager
def at_line(source: object, line: int) -> Iterator[None]:
    """Turn a complaint about a value into a message that says where the value is."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{source}, line {line}: {one_line(str(error), 600)}") from error


def heading(cell: str) -> str:
    """A heading without its case, spaces and punctuation: `SIS User ID` is `sisuserid`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).casefold())


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MIB * MIB + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > MAX_MIB * MIB:
        raise InputError(f"{path} is over {MAX_MIB} MiB. Check that it is the right file.")
    return decode(data, str(path))


def decode(data: bytes, source: str) -> str:
    from charset_normalizer import from_bytes

    if data.startswith(_WORKBOOKS):
        raise InputError(f"{source} is a workbook or a zip. Save it as CSV, and give that file.")
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    if not readings:
        raise InputError(f"{source} is not text in a known encoding. Save it as UTF-8.")
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))


def parse_table(
    text: str, source: str, is_header: Callable[[set[str]], bool], expected: str
) -> Table:
    """Read the table whose header `is_header` accepts. `expected` describes such a header."""
    if not text.strip():
        raise InputError(f"{source} is empty. It should have {expected}.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{source}, line {line}: a NUL character. Save the file again as CSV.")
    headers = [
        (row, separator)
        for separator in ",;\t"
        for row in _first_rows(text, separator)
        if is_header({heading(cell) for cell in row.cells})
    ]
    if not headers:
        raise InputError(f"{source} has no header row with {expected}. Check the file.")
    # A title such as "Student" can pass for a header, but the real one is wider.
    header, separator = max(headers, key=lambda found: _width(found[0]))
    rows = [
        _fitted(row, header, source)
        for row in _rows(text, separator, source, header.line)
        if _width(row) and row.cells != header.cells
    ]
    return Table(source, header, rows, separator)


def _first_rows(text: str, separator: str) -> Iterator[Row]:
    for line, content in zip(
        range(1, _HEADER_WITHIN_ROWS + 1), io.StringIO(text, newline=""), strict=False
    ):
        try:
            yield Row(line, next(csv.reader([content], delimiter=separator, skipinitialspace=True)))
        except csv.Error:
            continue


def _rows(text: str, separator: str, source: str, header_line: int) -> Iterator[Row]:
    lines = io.StringIO(text, newline="").readlines()[header_line:]
    # Moodle puts a student's whole online text in one cell.
    csv.field_size_limit(MAX_MIB * MIB)
    trimmed = (re.sub(r'(?<=") +(?=\r?$)', "", line) for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line}: a quotation mark is left open or out of place. "
            'Put the whole cell in quotes, and double ("") those inside it.'
        ) from error


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _fitted(row: Row, header: Row, source: str) -> Row:
    width = len(header.cells)
    if any(cell.strip() for cell in row.cells[width:]):
        raise InputError(
            f"{source}, line {row.line}: the row has more cells than the header. "
            "Put quotes around any text or number that holds the separator."
        )
    return Row(row.line, (row.cells + [""] * width)[:width])
