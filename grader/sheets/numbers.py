"""Numbers with a decimal point or a decimal comma."""

import math
import re
import unicodedata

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
