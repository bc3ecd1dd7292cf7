"""A table of predictions: an id, and one or more values, in each row.

It is held as a dict of columns, the ids first. The course's own table says which rows and columns
there are, and a student's is read into the same order.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from grader.errors import CourseError, InputError
from grader.limits import MIB
from grader.sheets.table import Row, Table, at_line, heading, parse_table
from grader.submission.limits import DATA_FILE_BYTES
from grader.text import one_line, plural

Columns = Mapping[str, np.ndarray]
_MOST_CELLS, _LONGEST_LABEL = 5_000_000, 200
# Thousands that are set apart by another mark than the decimals are.
_GROUPED = re.compile(r"-?\d{1,3}([,. ])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_TRUTHS = {"true": 1.0, "false": 0.0}


def read_reference(data: bytes, name: str) -> dict[str, np.ndarray]:
    try:
        return _reference(data, f"The course's {name}")
    except InputError as error:
        raise CourseError(str(error)) from None


def _reference(data: bytes, source: str) -> dict[str, np.ndarray]:
    _require_small(data, source)
    top = partial(_is_first_row, [])
    table = parse_table(data, source, top, "an id and at least one more column")
    names = [cell.strip() for cell in table.header.cells]
    if not table.rows or not all(names) or len(set(map(heading, names))) < len(names):
        raise InputError(f"{source} needs some rows, and a name of its own for each column.")
    ids = table.cells(0)
    _require_once(source, names[0], ids, _matcher(ids))
    columns = {names[0]: np.array(ids)}
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", one) for one in ids):
        columns[names[0]] = np.array(list(map(int, ids)))
    for at, name in enumerate(names[1:], 1):
        columns[name] = np.array(table.cells(at))
        with suppress(ValueError):
            columns[name] = np.array([_number(cell, table) for cell in table.cells(at)])
    return columns


def _is_first_row(seen: list[Row], row: Row, below: Row) -> bool:
    seen += [] if seen else [row]
    return row.line == seen[0].line and len(row.cells) > 1


def without_values(reference: Columns) -> dict[str, np.ndarray]:
    """For a kit. The ids are sorted, since their order could follow the labels."""
    (name, ids), *others = reference.items()
    blank = {key: np.full(len(ids), "" if _is_text(one) else 0.0) for key, one in others}
    return {name: np.sort(ids), **blank}


def read_predictions(data: bytes, source: str, reference: Columns) -> dict[str, np.ndarray]:
    """Raises `InputError` with a message for the student, which quotes no reference value."""
    _require_small(data, source)
    names, lines = list(reference), data.count(b"\n") + data.count(b"\r")
    wanted = set(map(heading, names))

    def is_header(row: Row, below: Row) -> bool:
        if (found := bool(wanted & row.headings)) and lines * len(row.cells) > 2 * _MOST_CELLS:
            raise InputError(f"{source} is too large. Keep only {_listed(names)}.")
        return found

    table = parse_table(data, source, is_header, f"the columns {_listed(names)}")
    places = [table.column({heading(name)}) for name in names]
    if absent := [name for name, at in zip(names, places, strict=True) if at is None]:
        raise InputError(
            f"{source} has no column {_listed(absent)}. Its columns are "
            f"{_listed(table.header.cells)}, and it needs {_listed(names)}."
        )
    rows = _in_order(table, places[0], names[0], list(map(str, reference[names[0]].tolist())))
    columns = {names[0]: reference[names[0]]}
    for name, at in zip(names[1:], places[1:], strict=True):
        is_text = _is_text(reference[name])
        read = _speller(reference[name]) if is_text else partial(_number, table=table)
        values = []
        try:
            for row in rows:
                values.append(read(row.text(at)))
        except ValueError as error:
            with at_line(source, row.line):
                raise ValueError(f"in the column '{name}', {error}") from None
        columns[name] = np.array(values)
    return columns


def _require_small(data: bytes, source: str) -> None:
    if data.startswith(b"PK\x03\x04"):
        raise InputError(f"{source} is a workbook or a zip. Save the table itself as CSV.")
    if len(data) > DATA_FILE_BYTES:
        limit = DATA_FILE_BYTES // MIB
        raise InputError(f"{source} is over {limit} MiB. Save fewer columns, or fewer digits.")


def _in_order(table: Table, at: int | None, name: str, ids: Sequence[str]) -> list[Row]:
    key, given = _matcher(ids), table.cells(at) if at is not None else []
    _require_once(table.source, name, given, key)
    rows, known = dict(zip(map(key, given), table.rows, strict=True)), list(map(key, ids))
    missing = [one for one, its_key in zip(ids, known, strict=True) if its_key not in rows]
    unknown = [rows[one].text(at) for one in rows.keys() - set(known)]
    faults = [
        f"{what} {plural(len(some), 'id')}{which} ({_listed(sorted(some, key=_by_size))})"
        for what, which, some in (("lacks", "", missing), ("has", " not asked for", unknown))
        if some
    ]
    if faults:
        raise InputError(
            f"{table.source} {' and '.join(faults)}. It needs one row for each of the "
            f"{len(ids):,} ids."
        )
    return [rows[one] for one in known]


def _by_size(text: str) -> tuple[int, str]:
    return len(text), text


def _require_once(source: str, name: str, ids: Sequence[str], key: Callable[[str], str]) -> None:
    counts = Counter(map(key, ids))
    if twice := list(dict.fromkeys(one for one in ids if counts[key(one)] > 1)):
        raise InputError(f"{source} has more than one row for the {name} {_listed(twice)}.")


def _matcher(known: Iterable[str]) -> Callable[[str], str]:
    """Saving may turn `007` into `7` or `7.0`. That counts, unless it is ambiguous."""
    distinct = set(known)
    return _plain if len(set(map(_plain, distinct))) == len(distinct) else str


def _plain(text: str) -> str:
    if text.isdigit():
        return text.lstrip("0") or "0"
    if whole := re.fullmatch(r"(\d{1,40})[.,]0*", text):
        return str(int(whole[1]))
    # `numpy.savetxt` writes 17 as 1.700000000000000000e+01.
    if re.fullmatch(r"\d\.\d+e\+(?:0\d|1[0-4])", text) and float(text).is_integer():
        return str(int(float(text)))
    return text.casefold()


def _speller(labels: np.ndarray) -> Callable[[str], str]:
    known = set(labels.tolist())
    key = _matcher(known)
    spelling = {key(label): label for label in known}

    def read(cell: str) -> str:
        if not 0 < len(cell) <= _LONGEST_LABEL:
            raise ValueError("the cell is too long for a label." if cell else "the cell is empty.")
        return str(spelling.get(key(cell), cell))

    return read


def _number(cell: str, table: Table) -> float:
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    if "," in text or " " in text:
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        # Beside other commas, the one in "1,200" may be a decimal comma or mark the thousands.
        if table.separator != "," or not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
            text = text.replace(",", ".")
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    if cell.casefold() in _TRUTHS:
        return _TRUTHS[cell.casefold()]
    raise ValueError(f"{_listed([cell])} is not a number." if cell else "the cell is empty.")


def _is_text(column: np.ndarray) -> bool:
    return column.dtype.kind == "U"


def _listed(items: Sequence[str]) -> str:
    return ", ".join(f"'{one_line(one, 40)}'" for one in items[:5]) + ", ..." * (len(items) > 5)
