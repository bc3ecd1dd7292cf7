"""Writing CSV that a spreadsheet shows as it was meant."""

import csv
import io
from collections.abc import Iterable, Sequence

from grader.text import printable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def text_cell(text: str) -> str:
    """Text that a learner may have chosen, which no spreadsheet will run as a formula."""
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
