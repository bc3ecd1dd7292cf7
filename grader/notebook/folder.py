"""Keeping the two working folders alike, for a test that reads or writes a file."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

# Data alone. A module or a pickle of the student's would run in the process that judges it.
_DATA = re.compile(
    r"(\w[\w -]*/)*\w[\w .-]*"
    r"\.(txt|csv|tsv|json|xml|html|md|dat|log|out|png|jpe?g|svg|pdf|np[yz]|xlsx)"
)
USES_FILES = re.compile(r"open\(|\.read_|load|\.to_(csv|json|excel)|\.save|os\.|Path|glob")
UNPICKLES = re.compile(r"pickle|joblib|dill|torch\.load|yaml|shelve|exec\(")


class Folder:
    def __init__(self) -> None:
        self._stamps = _stamps()

    def changes(self) -> dict[str, bytes]:
        before, self._stamps = self._stamps, _stamps()
        changed = (name for name, stamp in self._stamps.items() if before.get(name) != stamp)
        return {name: Path(name).read_bytes() for name in changed}

    def write(self, files: Mapping[str, bytes], protected: Collection[str] = ()) -> None:
        for name, data in files.items():
            with suppress(OSError, TypeError):
                if _DATA.fullmatch(name) and name not in protected:
                    Path(name).parent.mkdir(parents=True, exist_ok=True)
                    Path(name).write_bytes(data)
                    self._stamps[name] = _stamp(name)


def _stamps() -> dict[str, tuple[int, int]]:
    paths = (Path(folder, name).as_posix() for folder, _, names in os.walk(".") for name in names)
    return {name: _stamp(name) for name in paths if _DATA.fullmatch(name)}


def _stamp(name: str) -> tuple[int, int]:
    status = os.stat(name)
    return status.st_mtime_ns, status.st_size
