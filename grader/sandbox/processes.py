"""Starting and ending children: by a fork server on Linux, else by spawning each one."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

import msgspec

from grader.child import scratch
from grader.sandbox.paths import PACKAGE, library_folders
from grader.values.errors import CourseError
from grader.values.messages import Setup, frame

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


@dataclass(frozen=True)
class Process:
    """A running child. Its id stays its own until `release`."""

    pid: int
    replies: IO[bytes]
    requests: IO[bytes]
    kill: Callable[[], None]
    release: Callable[[], None]


def start_method() -> Literal["fork", "spawn"]:
    forced = os.environ.get("GRADER_START_METHOD") == "spawn"
    return "fork" if sys.platform == "linux" and not forced else "spawn"


class ForkServer:
    def __init__(self, setup: Setup) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            self._server = _launch("fork_server", stdin=theirs, stdout=subprocess.DEVNULL)
        self._control.sendall(frame(msgspec.json.encode(setup)))

    def start(self) -> Process:
        message, descriptors = b"", list[int]()
        with suppress(ConnectionError):
            message, descriptors, _, _ = socket.recv_fds(self._control, 4, 1)
        if not descriptors:
            raise _failure(self._server)
        pid, channel = int.from_bytes(message, "little"), descriptors[0]
        replies = open(channel, "rb", buffering=1 << 16)  # noqa: SIM115
        requests = open(channel, "wb", closefd=False)  # noqa: SIM115

        def release() -> None:
            with suppress(OSError):
                self._control.send(b".")
            _close(requests, replies)

        return Process(pid, replies, requests, lambda: _kill_group(pid), release)

    def close(self) -> None:
        self._control.close()
        self._server.communicate()


class Spawner:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    def start(self) -> Process:
        child = _launch("spawned", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin and child.stdout and child.stderr
        streams = child.stdin, child.stdout, child.stderr
        child.stdin.write(frame(msgspec.json.encode(self._setup)))
        child.stdin.flush()

        def kill() -> None:
            if sys.platform == "win32":
                child.kill()
            else:
                _kill_group(child.pid)

        def release() -> None:
            kill()
            child.wait()
            _close(*streams)
            scratch.empty(self._setup.scratch)

        return Process(child.pid, child.stdout, child.stdin, kill, release)

    def close(self) -> None:
        shutil.rmtree(self._setup.scratch, ignore_errors=True)


def _launch(entry: str, **streams: Any) -> "subprocess.Popen[bytes]":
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


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _close(*streams: IO[bytes]) -> None:
    for stream in streams:
        with suppress(OSError):
            stream.close()


def _failure(server: "subprocess.Popen[bytes]") -> CourseError:
    assert server.stderr
    lines = server.stderr.read().decode(errors="replace").splitlines()
    reason = lines[-1] if lines else f"it ended with status {server.wait()}"
    return CourseError(f"The sandbox stopped working: {reason}. Run `grader doctor`.")
