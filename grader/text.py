"""Bytes as text, and learners' text made harmless for a terminal or a page."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf

# Control characters, lone surrogates, and the marks that reorder or break a line unseen.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# The second byte of a Chinese or Japanese character may be that of `@` or `_`.
_WORD = re.compile(r"(?:[\xa1-\xbf][@\[-`{-~]|[^\0-\x7f\xa0’´–—…·]|[A-Za-z])+")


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
    """Whether the accents sit in words, as they do not when another script is misread as Latin.

    Two or three names are too few to tell Korean from Chinese, but enough to tell both from this.
    """
    words = [word for word in _WORD.findall(text) if len(word) > 1 and not word.isascii()]
    return 4 * sum(not _is_word(word) for word in words) <= len(words)


def _is_word(word: str) -> bool:
    letters = word.replace("ß", "").lstrip("«“‘„¿¡•°").rstrip("»«”“‘°ºª²³™®")
    if re.search("[A-Za-z]{2}", word):
        return letters.isalpha()
    # One Japanese character can come out as a pair such as `Žq`, and two as `ŽRŽq`.
    is_latin = re.search("[A-Za-z]", word) and (len(word) > 2 or max(word) <= "ÿ")
    return (
        bool(is_latin) and letters.isalpha() and (letters.isupper() or f"{letters[1:]}a".islower())
    )


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str, limit: int = 300) -> str:
    line = printable(" ".join(text[: 4 * limit].split()))
    return line if len(line) <= limit else line[: limit - 3] + "..."


def plural(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'' if count == 1 else 's'}"
