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
from typing import IO

import msgspec
from msgspec.structs import replace

from grader.child import scratch
from grader.child.start import Start
from grader.errors import CourseError
from grader.protocol.messages import frame
from grader.sandbox.launch import launch, new_fork_server


@dataclass(frozen=True)
class Process:
    """A running child. Its id stays its own until `release`."""

    pid: int
    replies: IO[bytes]
    requests: IO[bytes]
    kill: Callable[[], None]
    release: Callable[[], None]


class ForkServer:
    def __init__(self, start: Start) -> None:
        self.scratch = start.setup.scratch
        self._control = new_fork_server(start.imports)
        with suppress(OSError):
            cores = tuple(os.sched_getaffinity(0))
            start = replace(start, cores=cores, scheduler=os.sched_getscheduler(0))
        with suppress(ConnectionError):
            self._control.sendall(frame(msgspec.json.encode(start)))

    def start(self) -> Process:
        message, descriptors = b"", list[int]()
        with suppress(ConnectionError):
            message, descriptors, _, _ = socket.recv_fds(self._control, 1000, 1)
        if not descriptors:
            raise SandboxFailure(message)
        pid, channel = int.from_bytes(message, "little"), descriptors[0]
        replies = open(channel, "rb", buffering=1 << 16)  # noqa: SIM115
        requests = open(channel, "wb", closefd=False)  # noqa: SIM115

        def release() -> None:
            with suppress(OSError):
                self._control.send(b".")
            _close(requests, replies)

        return Process(pid, replies, requests, lambda: _kill_group(pid), release)

    def close(self) -> None:
        with self._control, suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
            while self._control.recv(1000):  # It ends once it has cleared up.
                pass
        shutil.rmtree(self.scratch, ignore_errors=True)


class Spawner:
    def __init__(self, start: Start) -> None:
        self.scratch = start.setup.scratch
        self._start = start

    def start(self) -> Process:
        child = launch("spawned", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin and child.stdout
        streams = child.stdin, child.stdout
        child.stdin.write(frame(msgspec.json.encode(self._start)))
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
            scratch.empty(self.scratch)

        return Process(child.pid, child.stdout, child.stdin, kill, release)

    def close(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _close(*streams: IO[bytes]) -> None:
    for stream in streams:
        with suppress(OSError):
            stream.close()


class SandboxFailure(CourseError):
    def __init__(self, reason: bytes) -> None:
        super().__init__(reason)
        self.cause = reason.decode(errors="replace") or "its process ended"

    def __str__(self) -> str:
        return f"The sandbox could not be set up: {self.cause}. Run `grader doctor`."
