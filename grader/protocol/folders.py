"""A test's `tmp_path`. Each side has a folder of its own, and they send each other what changed."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from grader.protocol.cells import require

# A file's contents, or else True for a folder and False for what has been removed.
Change = tuple[str, bytes | bool]
_MOST_ENTRIES = 1000


class Folder:
    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self._seen: dict[str, object] = {}

    def changes(self) -> tuple[Change, ...]:
        paths = sorted(self.root.rglob("*"))
        now = {
            path.relative_to(self.root).as_posix(): path.is_dir() or path.read_bytes()
            for path in paths
            if path.is_dir() or path.is_file()
        }
        before, self._seen = self._seen, {name: _digest(one) for name, one in now.items()}
        changed = ((name, now[name]) for name in now if before.get(name) != self._seen[name])
        return (*((name, False) for name in before if name not in now), *changed)

    def apply(self, changes: Sequence[Change]) -> None:
        """They may be forged, so only plain files and folders are made, and only in the folder."""
        for name, content in changes:
            require(type(name) is str and type(content) in (bytes, bool))
            path = (self.root / name).resolve()
            require(self.root in path.parents and len(self._seen) < _MOST_ENTRIES)
            if content is not True and path.is_dir():
                shutil.rmtree(path)
            elif path.is_file():
                os.unlink(path)
            self._seen.pop(name, None)
            if isinstance(content, bytes):
                path.write_bytes(content)
            elif content:
                path.mkdir(exist_ok=True)
            self._seen |= {} if content is False else {name: _digest(content)}

    def close(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)


def _digest(content: bytes | bool) -> object:
    return (len(content), zlib.crc32(content)) if isinstance(content, bytes) else content
