"""The two ways a child starts: forked by a server, or spawned afresh.

The launcher forks the servers, and each server keeps one child at a time. Neither ever holds course
content or a submission.
"""

import gc
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.context import BaseContext
from typing import IO, Any, NoReturn

import msgspec
import numpy as np

from grader.child import scratch
from grader.child.confine import Confinement, limit_memory, prepare_confinement
from grader.child.libraries import preload
from grader.child.start import Start, die_with_parent
from grader.errors import GraderError
from grader.protocol.messages import pickled, read_frame, read_frames, unpickled, write_frames

_MOST_LAUNCHERS = 8


def spawned() -> None:
    inbox, outbox = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    _silence()
    start = msgspec.json.decode(read_frame(inbox), type=Start)
    try:
        confinement = _prepare(start)
    except Exception as error:
        write_frames(outbox, _cause(error).encode())
    else:
        _live(inbox, outbox, start, confinement, os.getppid())


def worker() -> None:
    """One of `grader.parallel`'s, where they cannot be forked."""
    inbox, outbox = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    _silence()
    die_with_parent(os.getppid())
    _serve_course(inbox, outbox, is_trusted=True)


def launcher() -> None:
    orders = socket.socket(fileno=os.dup(0))
    _silence()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the servers.
    _take_orders(orders, [])


def _take_orders(orders: socket.socket, modules: list[str]) -> NoReturn:
    """An order names modules. Each list of them has a launcher, which imports them just once."""
    others: dict[tuple[str, ...], socket.socket] = {}
    chores = iter(()) if any(map(_is_ours, modules)) else _chores()
    while (order := _next_order(orders, chores))[1]:
        wanted, (descriptor,) = order[0].decode().split(), order[1]
        with socket.socket(fileno=descriptor) as control:
            if wanted == modules:
                _in_a_fork(partial(_serve_forks, control), [orders, *others.values()])
                continue
            # Libraries come first, so that each role can add our own modules to the same ones.
            libraries = [name for name in wanted if not _is_ours(name)]
            step = tuple(wanted if libraries == modules else libraries)
            if step not in others:
                others[step], theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    unused = [orders, control, *others.values()]
                    _in_a_fork(partial(_launch_with, theirs, list(step)), unused)
            try:
                socket.send_fds(others[step], [order[0]], [descriptor])
            except ConnectionError:  # It was killed. This order fails, and the next starts another.
                others.pop(step).close()
        if len(others) > _MOST_LAUNCHERS:
            others.pop(next(iter(others))).close()
    os._exit(0)


def _chores() -> Iterator[None]:
    """What only a student's process needs. A course process is wanted first, and need not wait."""
    prepare_confinement()
    yield
    from grader.child.rehearsal import rehearsals

    yield
    yield from rehearsals()


def _is_ours(module: str) -> bool:
    return module.startswith("grader.")


def _next_order(orders: socket.socket, chores: Iterator[None]) -> tuple[bytes, list[int]]:
    """The chores are done while no order waits."""
    with suppress(StopIteration):
        while not select.select([orders], [], [], 0)[0]:
            next(chores)
    return socket.recv_fds(orders, 1 << 16, 1)[:2]


def _in_a_fork(work: Callable[[], None], unused: list[socket.socket]) -> None:
    if os.fork() == 0:
        try:
            for connection in unused:
                connection.close()
            work()
        finally:
            os._exit(0)


def _launch_with(orders: socket.socket, modules: list[str]) -> None:
    gc.disable()  # Imports leave little garbage, and looking for it takes a tenth of their time.
    with tempfile.TemporaryDirectory(prefix="grader-") as home:
        preload(modules, home)
    gc.freeze()
    gc.enable()
    _take_orders(orders, modules)


def _serve_forks(control: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        _fork_server(control)
    except Exception as error:
        control.send(_cause(error).encode())


def _fork_server(control: socket.socket) -> None:
    with control.makefile("rb") as stream:
        start = msgspec.json.decode(read_frame(stream), type=Start)
    os.setsid()
    with suppress(OSError):  # They only make it quicker.
        os.sched_setaffinity(0, start.cores)
        os.sched_setscheduler(0, start.scheduler, os.sched_param(0))
    confinement = _prepare(start)
    # The collector would otherwise write to, and so copy, pages that children share.
    gc.freeze()
    server, wanted = os.getpid(), True
    while wanted:
        scratch.empty(start.setup.scratch)
        confinement.before_fork()
        ours, theirs = socket.socketpair()
        if (child := os.fork()) == 0:
            control.close()
            ours.close()
            channel = theirs.detach()
            _live(open(channel, "rb"), open(channel, "wb"), start, confinement, server)  # noqa: SIM115
        os.setpgid(child, child)
        theirs.close()
        wanted = _lend(control, child, ours, confinement)
        os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)
    scratch.empty(start.setup.scratch)
    os.rmdir(start.setup.scratch)


def _lend(
    control: socket.socket, child: int, channel: socket.socket, confinement: Confinement
) -> bool:
    """Hand a child to the grader until it is done with it. False once the grader is gone."""
    with suppress(OSError):
        with channel:
            socket.send_fds(control, [child.to_bytes(4, "little")], [channel.fileno()])
        confinement.after_fork(child, control)
        return bool(control.recv(1))
    return False


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, OSError) else repr(error)


def _silence() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


def _prepare(start: Start) -> Confinement:
    os.chdir(start.setup.scratch)
    preload(start.imports, start.setup.scratch)
    if start.role in ("student", "notebook"):
        from grader.child.serve import prepare_interpreter

        prepare_interpreter()
        # `ThreadPool` asks for a lock between processes, which would be a file in /dev/shm.
        BaseContext.Lock = staticmethod(threading.Lock)  # type: ignore[assignment]
        # A file's mode and times cannot be changed, which should not stop `shutil.copy`.
        shutil.copymode = shutil.copystat = lambda *paths, **options: None
        if data := sys.modules.get("torch.utils.data"):
            # Its workers would be processes. Without them it gives the same batches.
            data.DataLoader.num_workers = data.DataLoader.timeout = property(
                lambda _: 0, lambda *_: None
            )
    sys.dont_write_bytecode = True
    return Confinement(start)


def _live(
    inbox: IO[bytes], outbox: IO[bytes], start: Start, confinement: Confinement, parent: int
) -> NoReturn:
    try:
        failure = ""
        try:
            confinement.enter(parent)
        except Exception as error:
            failure = _cause(error)
        # Until this frame, any failure is ours and not the student's.
        write_frames(outbox, failure.encode())
        if not failure and start.role == "student":
            sys.modules["grader.child.serve"].serve(inbox, outbox, start.setup)
        elif not failure and start.role == "notebook":
            sys.modules[start.imports[0]].serve(inbox, outbox, start.setup)
        elif not failure:
            _serve_course(inbox, outbox, is_trusted=start.role == "course")
    finally:
        os._exit(1)


def _serve_course(inbox: IO[bytes], outbox: IO[bytes], is_trusted: bool) -> None:
    """A course process is sent a function and its arguments, and replies with the result.

    The first request makes the state, which each later function gets as its first argument.
    A reply is an error message, empty if there is none, and then the result.
    """
    warnings.simplefilter("ignore")
    np.random.seed()  # Its launcher may have seeded it, which would hide a check's use of it.
    state: list[Any] = []
    while request := read_frames(inbox):
        message = ""
        result: Sequence[bytes | memoryview] = [b""]
        try:
            function, arguments, memory_mib = unpickled(request)
            if is_trusted and memory_mib:
                limit_memory(memory_mib, for_good=False)
            value = function(*state, *arguments)
            reply = value if state else None
            result = pickled(reply) if is_trusted else [msgspec.msgpack.encode(reply)]
            state = state or [value]
        except GraderError as error:
            message = str(error)
        except Exception as error:
            message = f"The course's code failed with {error!r}."
        write_frames(outbox, message.encode(errors="replace"), *result)
        # They may be large, and the next request may be long in coming.
        del request, result
        arguments = value = reply = None
