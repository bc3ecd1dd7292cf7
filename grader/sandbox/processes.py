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

from grader.child import scratch
from grader.errors import CourseError
from grader.protocol.messages import Setup, frame
from grader.sandbox.launch import launch, take_server


@dataclass(frozen=True)
class Process:
    """A running child. Its id stays its own until `release`."""

    pid: int
    replies: IO[bytes]
    requests: IO[bytes]
    kill: Callable[[], None]
    release: Callable[[], None]


class ForkServer:
    def __init__(self, setup: Setup) -> None:
        self._control, self._server = take_server()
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
        child = launch("spawned", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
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
