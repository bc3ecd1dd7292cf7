"""Numbers as people type them, and CSV that a spreadsheet shows as it was meant."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from grader.text import printable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_PLAIN = re.compile(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?0?\d)?", re.ASCII)
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<gap>[., '’])\d{3})(?!(?P=gap))(?P<fraction>[.,]\d+)?", re.ASCII
)


def parse_number(text: str, at_most: float = math.inf) -> float:
    """Read a number. `1,250` is 1.25 only if `at_most` rules out 1250."""
    number = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if grouped := _GROUPED.fullmatch(number):
        whole = grouped["whole"].replace(grouped["gap"], "")
        if grouped["fraction"] or grouped["gap"] not in ".,":
            number = whole + (grouped["fraction"] or "")
        elif int(whole) <= at_most:
            raise ValueError(
                f"'{text}' could be {whole} or {int(whole) / 1000:g}. "
                "Write it without a thousands separator, or with another number of decimals."
            )
    if not _PLAIN.fullmatch(number):
        raise ValueError(f"'{text}' is not a number. Write one such as 7.5.")
    return float(number.replace(",", "."))


def text_cell(text: str) -> str:
    """Text that a student may have chosen, which no spreadsheet will run as a formula."""
    # Where the list separator is `;`, a spreadsheet starts a new cell there, even inside quotes.
    pieces = printable(" ".join(text.split())).split(";")
    return ";".join(
        f"'{piece}" if piece.lstrip(' "').startswith(_FORMULA_STARTS) else piece for piece in pieces
    )


def name_cell(name: str) -> str:
    """A gradebook's own cell, exactly as it came unless a spreadsheet would run it."""
    safe = text_cell(name)
    return name if name == "-" or safe.count("'") == name.count("'") else safe


def number_cell(number: float | None, places: int = 4) -> str:
    return "" if number is None else f"{number:.{places}f}".rstrip("0").rstrip(".")


def csv_text(rows: Iterable[Sequence[str]], separator: str = ",", quote_all: bool = False) -> str:
    text = io.StringIO()
    dialect = "unix" if quote_all else "excel"
    csv.writer(text, dialect, delimiter=separator, lineterminator="\r\n").writerows(rows)
    return text.getvalue()
