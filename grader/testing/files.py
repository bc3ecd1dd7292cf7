"""The test's side of `tmp_path`."""

import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePath
from typing import Any

from grader.protocol.cells import require
from grader.protocol.changes import CONTAINERS, parts
from grader.protocol.folders import Change, Folder
from grader.testing.handles import Doubt, Handle, state

_MOST_BYTES = 256 << 20
_UNPICKLING = (
    "The test unpickles while it holds files that the work wrote, which could run a student's code "
    "outside the sandbox. Load the file in their process, as in `beside(joblib.load, path)`."
)
_thread = threading.local()


class Mirror:
    """It is used in the test's own thread."""

    def __init__(self) -> None:
        self.folder, self._theirs, self._received = Folder(), "", 0

    def keep_in_step(self, swap: Callable[[Sequence[Change]], Any], has_run: bool) -> None:
        """`has_run` says that the student's code has just run, and not the test's."""
        ours = () if has_run else self.folder.changes()
        if not (ours or has_run) and self._theirs:
            return
        reply = swap(ours)
        try:
            self._theirs, changes = reply
            self._received += sum(len(data) for _, data in changes if type(data) is bytes)
            require(type(self._theirs) is str and self._received <= _MOST_BYTES)
            self.folder.apply(changes)
        except Exception:
            raise Doubt("The files in `tmp_path` are too many, too large or misnamed.") from None
        if changes:
            _watch_pickles()
            _thread.holds_their_files = True

    def translated(self, value: Any) -> Any:
        """With each path into the test's folder leading into the student's."""
        if self._is_path(value):
            return type(value)(self._theirs + str(value).removeprefix(str(self.folder.root)))
        if type(value) not in CONTAINERS or not any(map(self._is_path, parts(value))):
            return value
        if type(value) is dict:
            return {key: self.translated(item) for key, item in value.items()}
        return type(value)(map(self.translated, value))

    def returned(self, value: Any) -> Any:
        """A path into the student's folder, as one into the test's. Anything else as it is."""
        is_path = type(value) is Handle and any(
            name.startswith("pathlib") for name in state(value).lineage
        )
        if not (is_path or type(value) is str):
            return value
        text = str(value)
        if not text.startswith(self._theirs) or "\0" in text:
            return value
        path = (self.folder.root / text.removeprefix(self._theirs).lstrip("/\\")).resolve()
        if not path.is_relative_to(self.folder.root):
            return value
        return path if is_path else str(path)

    def _is_path(self, value: Any) -> bool:
        is_path = type(value) is str or issubclass(type(value), PurePath)
        return is_path and str(value).startswith(str(self.folder.root))

    def close(self) -> None:
        self.folder.close()


@cache
def _watch_pickles() -> None:
    """`torch.load` still works, as by default it looks up no class by pickle's own means."""

    def refuse(event: str, _: object) -> None:
        if event == "pickle.find_class" and getattr(_thread, "holds_their_files", False):
            raise Doubt(_UNPICKLING)

    sys.addaudithook(refuse)
