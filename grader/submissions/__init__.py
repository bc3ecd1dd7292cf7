"""From the bytes that a student handed in to the text of their work. Nothing here runs it."""

import hashlib
import io
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from grader.values.handin import Handin
from grader.values.scorecard import Refusal
from grader.values.work import Cell, Source, Work


class Refused(Exception):
    def __init__(self, status: Refusal, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message


class Bundle(Struct, frozen=True):
    files: dict[str, bytes]
    digest: str


class Submission(Struct, frozen=True):
    work: Work
    attachments: dict[str, bytes] = {}
    notes: tuple[str, ...] = ()
    review: tuple[str, ...] = ()


def fetch(handin: Handin) -> Bundle:
    path = Path(handin.path)
    if handin.members is not None:
        files = {name: (path / member).read_bytes() for member, name in handin.members.items()}
    elif path.is_dir():
        files = {p.name: p.read_bytes() for p in sorted(path.iterdir()) if p.is_file()}
    else:
        files = {path.name: path.read_bytes()}
    return Bundle(files, hashlib.sha256(b"".join(files.values())).hexdigest())


def find_work(bundle: Bundle, assignment: str, names: Sequence[str]) -> Submission:
    for path, data in bundle.files.items():
        text = data.decode("utf-8-sig", "replace")
        if any(name in text for name in names):
            if not path.endswith(".ipynb"):
                return Submission(Work.from_text(path, text))
            cells = enumerate(json.loads(text)["cells"], 1)
            code = (Cell(n, "".join(c["source"])) for n, c in cells if c["cell_type"] == "code")
            return Submission(Work(Source(path, tuple(code))))
    raise Refused("wrong_assignment", f"No file defines a function of {assignment}.")


def pack(bundle: Bundle) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in bundle.files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
