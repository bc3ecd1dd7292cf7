"""A notebook's cells as they were saved, with what tells which of the master's each one is."""

import base64
import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw, Struct

from grader.submission.decode import check_kind, decode, is_notebook, plain_lines, read_cells

_EXPORTED_CELL = re.compile(r"^# ?(?:%%|In\[.{0,8}\]:).*\n", re.MULTILINE)
_MOST_PICTURES, _LARGEST_PICTURE = 8, 4_000_000


class SavedCell(Struct, frozen=True):
    number: int | None
    is_code: bool
    text: str
    grade_id: str = ""
    id: str = ""
    # As the file has them, since few are ever looked at.
    outputs: Raw = Raw(b"[]")
    attachments: Raw = Raw(b"{}")

    @property
    def pictures(self) -> list[bytes]:
        """The PNG images that it showed when it was saved, and those pasted into it."""
        found = []
        with suppress(ValueError, TypeError, AttributeError, RecursionError, msgspec.DecodeError):
            pasted = (msgspec.json.decode(self.attachments) or {}).values()
            shown = (output.get("data", {}) for output in msgspec.json.decode(self.outputs) or ())
            for saved in (one.get("image/png", "") for one in (*pasted, *shown)):
                text = saved if isinstance(saved, str) else "".join(saved)
                found += [base64.b64decode(text)] if 0 < len(text) < _LARGEST_PICTURE else []
        return [one for one in found if one.startswith(b"\x89PNG")][:_MOST_PICTURES]


class _Flags(Struct):
    grade_id: Any = ""


class _Metadata(Struct):
    nbgrader: _Flags | None = None
    # Where Colab keeps it.
    id: Any = ""


class _Details(Struct):
    id: Any = ""
    metadata: _Metadata | None = None
    outputs: Raw = Raw(b"[]")
    attachments: Raw = Raw(b"{}")


class _Notebook(Struct):
    cells: list[_Details]


def saved_cells(path: str, data: bytes) -> list[SavedCell]:
    """A script is cut where an export has marked its cells. May raise `Refused`."""
    check_kind(path, data)
    if not is_notebook(path, data):
        parts = _EXPORTED_CELL.split(plain_lines(decode(path, data)))
        return [SavedCell(at if parts[1:] else None, True, one) for at, one in enumerate(parts)]
    cells = read_cells(path, data)
    texts = {cell.number: (True, cell.text) for cell in cells.code}
    texts |= {cell.number: (False, cell.text) for cell in cells.prose}
    try:
        details = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_Notebook).cells
    except (msgspec.DecodeError, ValueError, RecursionError):  # Cells are then known by their text.
        details = [_Details()] * max(filter(None, texts), default=0)
    found = []
    for number, one in enumerate(details, 1):
        metadata = one.metadata or _Metadata()
        ids = str((metadata.nbgrader or _Flags()).grade_id or ""), str(one.id or metadata.id or "")
        if number in texts or ids[0]:
            kind_and_text = texts.get(number, (True, ""))
            found.append(SavedCell(number, *kind_and_text, *ids, one.outputs, one.attachments))
    return found
