"""The two ways a child starts: forked by a server, or spawned afresh.

A fork server holds no course content and no submission. It talks to the judge over its standard
input, a socket, and keeps one child at a time.
"""

import ctypes
import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn

import msgspec

from grader.child import scratch
from grader.child.lifetime import die_with_parent
from grader.child.serve import prepare_interpreter, rehearse, serve
from grader.protocol.messages import Setup, frame, read_frame


def spawned() -> None:
    inbox, outbox = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    setup = msgspec.json.decode(read_frame(inbox), type=Setup)
    _live(inbox, outbox, setup, _prepare(setup), os.getppid())


def fork_server() -> None:
    control = socket.socket(fileno=os.dup(0))
    with control.makefile("rb") as stream:
        setup = msgspec.json.decode(read_frame(stream), type=Setup)
    rehearse(setup)
    confine = _prepare(setup)
    # `os.fork` repairs other threads' state, at a twentieth of a child's cost. There is none here.
    fork = ctypes.PyDLL(None).fork
    # The collector would otherwise write to, and so copy, pages that children share.
    gc.freeze()
    server, wanted = os.getpid(), True
    while wanted:
        ours, theirs = socket.socketpair()
        if (child := fork()) < 0:
            raise OSError("no more processes can be started")
        if child == 0:
            control.close()
            ours.close()
            channel = theirs.detach()
            _live(open(channel, "rb"), open(channel, "wb"), setup, confine, server)  # noqa: SIM115
        os.setpgid(child, child)
        theirs.close()
        wanted = _lend(control, child, ours)
        os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)
        scratch.empty(setup.scratch)
    os.rmdir(setup.scratch)
    os._exit(0)


def _lend(control: socket.socket, child: int, channel: socket.socket) -> bool:
    """Hand a child to the judge until it is done with it. False once the judge is gone."""
    with suppress(OSError):
        with channel:
            socket.send_fds(control, [child.to_bytes(4, "little")], [channel.fileno()])
        return bool(control.recv(1))
    return False


def _prepare(setup: Setup) -> Callable[[int], None]:
    prepare_interpreter()
    os.chdir(setup.scratch)
    for name in ("HOME", "TMPDIR", "TEMP", "MPLCONFIGDIR"):
        os.environ[name] = setup.scratch
    confine = die_with_parent
    if sys.platform == "linux":
        from grader.child.confine import Confinement

        confine = Confinement(setup).enter
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
    return confine


def _live(
    inbox: IO[bytes], outbox: IO[bytes], setup: Setup, confine: Callable[[int], None], parent: int
) -> NoReturn:
    try:
        confine(parent)
        # Until this empty frame, any failure is ours and not the learner's.
        outbox.write(frame(b""))
        outbox.flush()
        serve(inbox, outbox, setup)
    finally:
        os._exit(1)
