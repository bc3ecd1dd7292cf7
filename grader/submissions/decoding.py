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


def check_kind(name: str, data: bytes) -> None:
    for signature, kind in _NOT_CODE.items():
        if re.match(signature, data[:512]):
            raise Refused("unreadable", f"{name} is {kind}. Hand in the .py or .ipynb file itself.")


def decode(name: str, data: bytes) -> str:
    if b"\0" not in data[:512] and (text := _as_utf8(data)) is not None:
        return text
    from charset_normalizer import from_bytes

    # Python's own syntax is ASCII, which rules out the encodings that change it.
    match = from_bytes(data, cp_exclusion=["cp037", "cp273", "cp424", "cp500", "cp1026"]).best()
    if match is None:
        raise Refused("unreadable", f"{name} is not text. Hand in the .py or .ipynb file itself.")
    return str(match)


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
