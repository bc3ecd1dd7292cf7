"""Bytes as text, and students' text made harmless for a terminal or a page."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from math import inf

# Control characters, lone surrogates, and the marks that reorder or break a line unseen.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# Accents and other signs beyond ASCII, with the letters beside them.
_ACCENTED = re.compile(r"[A-Za-z]{0,2}(?:[^\0-\x7f][@-^`-~]{0,2})+")
_SHORT_NAME = re.compile("[A-Z][ß-ÿ]{1,2}|[À-Þ][ß-ÿ]?[a-z]")


def decode(
    data: bytes, code_pages: Sequence[str], makes_sense: Callable[[str], bool]
) -> str | None:
    """Unicode as it is, or else the likeliest reading in `code_pages` that makes sense."""
    # What Python itself would read needs no guess, and no slow import to make one.
    with suppress(UnicodeDecodeError):
        if b"\0" not in data[:512]:
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    # The library takes a short text with a few accents for noise, so no reading is discarded.
    readings = from_bytes(data, cp_isolation=["utf_16", "utf_32", *code_pages], threshold=inf)
    return next((str(one) for one in readings if one.bom or makes_sense(str(one))), None)


def is_western(text: str) -> bool:
    """Whether plain letters outnumber the accents that they surround.

    In Korean, Chinese, Japanese and Russian code pages at least every other byte of a word is
    beyond ASCII. The library cannot be asked: on a few names it guesses wrong half the time.
    """
    words = (word for word in _ACCENTED.findall(text) if len(word) > 1)
    signs = "".join(word for word in words if not _SHORT_NAME.fullmatch(word))
    return not signs or 2 * len(re.findall("[A-Za-z]", signs)) > len(signs)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str, limit: int = 300) -> str:
    line = printable(" ".join(text[: 4 * limit].split()))
    return line if len(line) <= limit else line[: limit - 3] + "..."


def closest(name: str, names: Iterable[str], cutoff: float = 0.75) -> str | None:
    """The one of `names` that `name` is, or may be a misspelling of."""
    by_letters = {_letters(one): one for one in sorted(names)}
    matches = difflib.get_close_matches(_letters(name), by_letters, 1, cutoff)
    return by_letters[matches[0]] if matches else None


def _letters(name: str) -> str:
    return name.lower().replace("_", "")


def plural(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'' if count == 1 else 's'}"
