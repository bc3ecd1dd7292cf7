"""From a file's bytes to its text, or to what the file is instead."""

import re

from grader.submissions.limits import Refused

_NOT_CODE = {
    rb"\s*%PDF-": "a PDF",
    rb"PK\x03\x04": "a Word or other office document, or a zip",
    rb"\xd0\xcf\x11\xe0": "an old Word or Excel document",
    rb"\{\\rtf": "a rich-text document",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"Rar!|7z\xbc\xaf|\x1f\x8b|BZh\d1AY|\xfd7zXZ|(?s:.{257})ustar": "an archive other than a zip",
    rb"(?i:(?:\xef\xbb\xbf)?\s*<(?:!doctype|html))": "a web page",
}
_ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "mac_roman", "latin_1"),
    *("cp949", "gb18030", "cp950", "cp932", "cp874", *(f"cp{page}" for page in range(1250, 1259))),
]
_COMMENT_OR_STRING = re.compile(r"(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|#.*|\"[^\"\n]*\"|'[^'\n]*'")


def check_kind(name: str, data: bytes) -> None:
    for signature, kind in _NOT_CODE.items():
        if re.match(signature, data[:512]):
            raise Refused("unreadable", f"{name} is {kind}. Hand in the .py or .ipynb file itself.")


def decode(name: str, data: bytes) -> str:
    if b"\0" not in data[:512] and (text := _as_utf8(data)) is not None:
        return text
    from charset_normalizer import from_bytes

    readings = [str(match) for match in from_bytes(data, cp_isolation=_ENCODINGS)]
    if not readings:
        raise Refused("unreadable", f"{name} is not text. Hand in the .py or .ipynb file itself.")
    return next(filter(_reads_as_code, readings), readings[0])


def _reads_as_code(text: str) -> bool:
    """A few bytes fit many code pages, but a variable called θ must stay a name."""
    # In Big5 and Shift JIS, the second byte of a character may be that of a backslash.
    if re.search(r"""[^\0-\x7f]\\["']""", text):
        return False
    code = _COMMENT_OR_STRING.sub("", text)
    return all(f"_{word}".isidentifier() for word in re.findall(r"[^\0-\x7f]+[\\`~]?", code))


def _as_utf8(data: bytes) -> str | None:
    """What Python itself would read. It needs no guess, and no slow import to make one."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def plain_lines(text: str) -> str:
    """Text with Unix line ends, and nothing that UTF-8 cannot carry to the child."""
    if "\r" in text:
        text = re.sub(r"\r+\n|\r", "\n", text)
    return text if text.isascii() else text.encode(errors="replace").decode().lstrip("\ufeff")
