"""Starting a Python that knows nothing of ours. This module is light, so that it can go first."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal

from grader.sandbox.paths import PACKAGE, library_folders

Server = tuple[socket.socket, "subprocess.Popen[bytes]"]

# The folder above the package may be a course, so it leaves the path again at once.
_BOOT = """import sys
entry, sys.path[0], *libraries = sys.argv[1:]
import grader
sys.path[:], sys.argv[1:] = sys.path[1:] + libraries, []
import grader.child.main
getattr(grader.child.main, entry)()
"""
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # Each arena would take 64 MiB of the memory limit.
    "MPLBACKEND": "Agg",
    "PYTHONBREAKPOINT": "0",  # A forgotten `breakpoint()` costs no marks.
    "PYTHONHASHSEED": "0",
}
# Some machines cannot start Python, or get right answers from BLAS, without these.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")
_waiting: list[Server] = []


def start_method() -> Literal["fork", "spawn"]:
    forced = os.environ.get("GRADER_START_METHOD") == "spawn"
    return "fork" if sys.platform == "linux" and not forced else "spawn"


def head_start() -> None:
    """Start a fork server now, so that it imports NumPy while this process does."""
    if start_method() == "fork":
        _waiting.append(take_server())
        os.register_at_fork(after_in_child=_waiting.clear)  # Workers must not share one.


def take_server() -> Server:
    if _waiting:
        return _waiting.pop()
    ours, theirs = socket.socketpair()
    with theirs:
        return ours, launch("fork_server", stdin=theirs, stdout=subprocess.DEVNULL)


def launch(entry: str, **streams: Any) -> "subprocess.Popen[bytes]":
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    python = [sys.executable, "-S", "-X", "utf8", "-c", _BOOT]
    return subprocess.Popen(
        [*python, entry, str(PACKAGE.parent), *map(str, library_folders())],
        env=_ENVIRONMENT | inherited,
        cwd=Path(sys.executable).anchor,
        stderr=subprocess.PIPE,
        start_new_session=True,
        **streams,
    )
