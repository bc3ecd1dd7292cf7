"""A table as a spreadsheet saves it: CSV with any separator or a workbook, under any titles."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from grader.errors import InputError
from grader.limits import MIB
from grader.text import decode, is_western, one_line

MAX_MIB = 64
MAX_CELLS = 2_000_000
_HEADER_WITHIN_ROWS = 50
_SAVE = "Save it as .xlsx or as CSV UTF-8"


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def text(self, column: int | None) -> str:
        return "" if column is None else self.cells[column].strip()

    @property
    def headings(self) -> set[str]:
        return set(map(heading, self.cells))


@dataclass(frozen=True)
class Table:
    """Rows are as long as the header, and none is empty."""

    source: str
    header: Row
    rows: list[Row]
    separator: str

    def cells(self, column: int) -> list[str]:
        return [row.text(column) for row in self.rows]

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


# Whether a row is the header, given it and the row below it.
IsHeader = Callable[[Row, Row], bool]


def read_table(path: Path, is_header: IsHeader, expected: str) -> Table:
    """`expected` describes the header, for a message."""
    return parse_table(read_bytes(path), str(path), is_header, expected)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MIB * MIB + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > MAX_MIB * MIB:
        raise InputError(f"{path} is over {MAX_MIB} MiB. Check that it is the right file.")
    return data


def parse_table(data: bytes, source: str, is_header: IsHeader, expected: str) -> Table:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{source} is an old .xls workbook, or has a password. {_SAVE}.")
    if data.startswith(b"PK\x03\x04"):
        sheets = _sheets(data, source)
        headers = {name: _header(rows, is_header) for name, rows in sheets.items()}
        found = {name: header for name, header in headers.items() if header}
        if len(found) > 1:
            raise InputError(
                f"{source}: the sheets {one_line(' and '.join(found))} each have {expected}. "
                "Hide or delete all but one."
            )
        name, header = next(iter(found.items()), ("", None))
        separator, body = ",", iter(sheets.get(name, []))
    else:
        text = decode(data, ["cp1252"], is_western)
        if "\0" in (text or data.decode("latin_1")):
            raise InputError(f"{source} holds a NUL character, so it is not plain text. {_SAVE}.")
        if text is None:
            raise InputError(
                f"{source} is neither UTF-8 nor Western European text, so its names could be "
                'misread. Save it as UTF-8 (in Excel, "CSV UTF-8") or as .xlsx.'
            )
        if not text.strip():
            raise InputError(f"{source} is empty. It should have {expected}.")
        lines = io.StringIO(text, newline="").readlines()
        headers = {each: _header(_first_rows(lines, each), is_header) for each in ",;\t"}
        separator, header = max(headers.items(), key=lambda pair: _width(pair[1]))
        body = _rows(lines, separator, source, header.line if header else 0)
    if header is None:
        raise InputError(f"{source} has no header row with {expected}. Check the file.")
    rows = [
        _fitted(row, header, source)
        for row in body
        if row.line > header.line and _width(row) and row.cells != header.cells
    ]
    return Table(source, header, rows, separator)


def _header(rows: list[Row], is_header: IsHeader) -> Row | None:
    top = list(islice(filter(_width, rows), _HEADER_WITHIN_ROWS))
    pairs = zip(top, [*top[1:], Row(0, [])], strict=False)
    headers = (row for row, below in pairs if is_header(row, below))
    # A title such as "Student" can pass for a header, but the real one is wider.
    return max(headers, key=_width, default=None)


def _first_rows(lines: list[str], separator: str) -> list[Row]:
    """Each line alone, since a title may leave a quotation mark open."""
    # Moodle puts a student's whole online text in one cell.
    csv.field_size_limit(MAX_MIB * MIB)
    return [
        Row(number, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(lines[:_HEADER_WITHIN_ROWS], 1)
    ]


def _rows(lines: list[str], separator: str, source: str, header_line: int) -> Iterator[Row]:
    trimmed = (re.sub(r'(?<=") +(?=\r?$)', "", line) for line in lines[header_line:])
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


def _width(row: Row | None) -> int:
    return sum(bool(cell.strip()) for cell in row.cells) if row else 0


def _fitted(row: Row, header: Row, source: str) -> Row:
    width = len(header.cells)
    if any(cell.strip() for cell in row.cells[width:]):
        raise InputError(
            f"{source}, line {row.line}: the row has more cells than the header. "
            "Put quotes around any text or number that holds the separator."
        )
    return Row(row.line, (row.cells + [""] * width)[:width])


def _sheets(data: bytes, source: str) -> dict[str, list[Row]]:
    """The rows of a workbook's visible sheets, by the sheet's name."""
    from openpyxl import load_workbook

    too_large = InputError(
        f"{source} unpacks to over {MAX_MIB} MiB or {MAX_CELLS:,} cells. "
        "Copy the table alone into a new workbook."
    )
    sheets: dict[str, list[Row]] = {}
    room = MAX_CELLS
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        # Only these two methods stop unpacking at the size that a part claims.
        unbounded = any(part.compress_type > zipfile.ZIP_DEFLATED for part in parts)
        if unbounded or sum(part.file_size for part in parts) > MAX_MIB * MIB:
            raise too_large
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and charts, which are not read.
            values, formulas = (
                load_workbook(io.BytesIO(data), read_only=True, data_only=saved).worksheets
                for saved in (True, False)
            )
            for pair in zip(values, formulas, strict=True):
                if pair[0].sheet_state != "visible":
                    continue
                rows = sheets[pair[0].title] = []
                for line, cells in enumerate(zip(*map(_all_rows, pair), strict=True), 1):
                    if (room := room - len(cells[0]) - 1) < 0:
                        raise too_large
                    if any(texts := list(map(_cell_text, *cells))):
                        rows.append(Row(line, texts))
    except InputError:
        raise
    except Exception as error:  # openpyxl lets any error of a damaged part through.
        raise InputError(f"{source} is a zip, but not a readable workbook. {_SAVE}.") from error
    return sheets


def _all_rows(sheet: Any) -> Any:
    # The size that a sheet claims may leave rows out.
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _cell_text(cell: Any, typed: Any) -> str:
    """What the cell shows, except that a date is written in full and a number is not rounded."""
    value = cell.value
    if value is None:
        # A formula that was never calculated must not pass for a blank.
        return str(typed.value) if typed.data_type == "f" and cell.data_type == "n" else ""
    if isinstance(value, datetime):
        # Times are stored as fractions of a day, which can fall just short.
        time = (value + timedelta(seconds=0.5)).replace(microsecond=0)
        date_only = "h" not in cell.number_format.lower() and time.time() == datetime.min.time()
        return str(time.date() if date_only else time)
    if type(value) not in (int, float):
        return str(value)
    if cell.number_format.endswith("%"):
        return f"{100 * value:g}%"
    digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
    return f"{value:.15g}".zfill(digits)
