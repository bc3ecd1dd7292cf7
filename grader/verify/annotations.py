"""Failed claims as GitHub Actions' annotations, which appear beside the lines of a commit."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.course.files import Files
from grader.text import printable
from grader.verify.run import Claim

_PLACE = re.compile(r"((?:assignments|solutions|starter)[/\\]\S+?\.\w+)\b(?:, line (\d+))?")


def annotations(root: Path, claims: Sequence[Claim]) -> Iterator[str]:
    for claim in claims:
        for level, texts in (("error", claim.gaps), ("notice", claim.notes)):
            for text in map(printable, texts):
                path, line = _place(Files(root, claim.assignment), text)
                title = f"Expected: {claim.title}" if level == "error" else "Note"
                inner = Path(
                    os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE", "."))
                ).as_posix()
                fields = {"file": inner, "line": line, "title": f"{claim.assignment}: {title}"}
                listed = (f"{name}={_escaped(value, ':,')}" for name, value in fields.items())
                yield f"::{level} {','.join(listed)}::{_escaped(text)}"


def _place(files: Files, text: str) -> tuple[Path, str]:
    """The first file of the course that the text names, else the one with the checks."""
    for name, line in _PLACE.findall(text):
        if (files.root / name).is_file():
            return files.root / name, line or "1"
    return files.master if files.master.exists() else files.folder / "public.py", "1"


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", text)
