"""Starting a Python that knows nothing of ours. This module is light, so that it can go first."""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from grader.sandbox.paths import PACKAGE, library_folders

# The folder above the package may be a course, so it leaves the path again at once.
_BOOT = """import gc, sys
gc.disable()
entry, sys.path[0], *libraries = sys.argv[1:]
import grader
sys.path[:], sys.argv[1:] = sys.path[1:] + libraries, []
import grader.child.main
gc.freeze()
gc.enable()
getattr(grader.child.main, entry)()
"""
# What a course process serves its requests from.
COURSE_MODULE = "grader.key.cases"
ONE_THREAD = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # For code that asks for more: a thread that spins as it waits uses more time under load.
    "OMP_WAIT_POLICY": "PASSIVE",
}
_ENVIRONMENT = ONE_THREAD | {
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's `n_jobs` then starts no process.
    "MALLOC_ARENA_MAX": "1",  # Each arena would take 64 MiB of the memory limit.
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "PYTHONBREAKPOINT": "0",  # A forgotten `breakpoint()` costs no marks.
    "PYTHONHASHSEED": "0",
}
# Some machines cannot start Python, or get right answers from BLAS, without these.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")
# Fork servers that were started ahead of need, by the process that asked and by their imports.
_waiting: dict[tuple[object, ...], socket.socket] = {}


def start_method() -> Literal["fork", "spawn"]:
    forced = os.environ.get("GRADER_START_METHOD") == "spawn"
    return "fork" if sys.platform == "linux" and not forced else "spawn"


def head_start(modules: Sequence[str] = ()) -> None:
    """Start the launcher now, so that it imports NumPy and these while this process does."""
    if start_method() == "fork":
        _launcher()
        if modules and (key := (os.getpid(), *modules)) not in _waiting:
            _waiting[key] = new_fork_server(modules)


def new_fork_server(imports: Sequence[str]) -> socket.socket:
    """The connection to a fork server that waits for its setup."""
    if waiting := _waiting.pop((os.getpid(), *imports), None):
        return waiting
    order = [f" {' '.join(imports)}".encode()]
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            socket.send_fds(_launcher()[0], order, [theirs.fileno()])
        except ConnectionError:  # It was killed.
            _launcher.cache_clear()
            socket.send_fds(_launcher()[0], order, [theirs.fileno()])
    return ours


@cache
def _launcher() -> tuple[socket.socket, "subprocess.Popen[bytes]"]:
    """One process imports NumPy for every fork server, those of forked workers included."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        return ours, launch("launcher", stdin=theirs, stdout=subprocess.DEVNULL)


def launch(entry: str, **streams: Any) -> "subprocess.Popen[bytes]":
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    program = sys.executable
    if sys.platform == "win32":
        # An environment's python.exe only starts the real one, which is the process to watch.
        program = sys._base_executable  # type: ignore[attr-defined]
        inherited |= {"__PYVENV_LAUNCHER__": sys.executable, "PATH": os.environ.get("PATH", "")}
    python = [program, "-S", "-X", "utf8", "-c", _BOOT]
    return subprocess.Popen(
        [*python, entry, str(PACKAGE.parent), *map(str, library_folders())],
        env=_ENVIRONMENT | inherited,
        cwd=Path(sys.executable).anchor,
        start_new_session=True,
        **streams,
    )
