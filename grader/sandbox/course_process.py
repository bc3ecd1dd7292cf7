"""The process in which a course's own code runs: a request in, a reply out, within limits."""

import os
import sys
import threading
import weakref
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO, Any, TypeVar

import msgspec
from msgspec.structs import replace

from grader.child.start import Role, load_trusted
from grader.errors import CourseError
from grader.limits import MIB, Limits
from grader.protocol.messages import (
    SandboxRules,
    pickled,
    read_frame,
    read_frames,
    unpickled,
)
from grader.sandbox.backends import best_effort_rules
from grader.sandbox.launch import ONE_THREAD
from grader.sandbox.sandbox import Child, Sandbox, Stopped
from grader.text import one_line

Result = TypeVar("Result")
# For work that no student's answer can lengthen, such as importing a course or drawing its inputs.
SET_UP_SECONDS = 120.0
# The thread that started each.
_open: "weakref.WeakKeyDictionary[CourseProcess, int]" = weakref.WeakKeyDictionary()


class CourseProcess:
    """It starts on first use, and again after a stop, after `close` and in a forked worker.

    It is never forked from the grader, so it inherits no library's threads. A trusted course runs
    with the user's own access. Any other is confined as a student is, and replies in plain data.
    """

    def __init__(
        self,
        load: Callable[[], object],
        limits: Limits,
        modules: Sequence[str],
        is_trusted: bool,
        files: Mapping[str, bytes] | None = None,
        imports: Collection[str] = (),
    ) -> None:
        """`load` runs at each start. `modules` hold the functions that will be asked for."""
        self._load, self._modules, self._is_trusted = load, modules, is_trusted
        self._files, self._imports = files or {}, imports
        # A course's code is given more than a student's, as it is a fault if it does not finish.
        self.seconds = max(5.0, 2 * limits.cpu_seconds)
        memory = max(2048, 2 * limits.memory_mib) if is_trusted else limits.memory_mib
        self._limits = replace(limits, wall_seconds=10 * SET_UP_SECONDS, memory_mib=memory)
        self._spent_before = 0.0
        self._reset()

    def _reset(self) -> None:
        self._owner = os.getpid()
        self._sandbox: Sandbox | None = None
        self._child: Child | None = None
        self._lease, self._all = ExitStack(), ExitStack()
        weakref.finalize(self, _close_own, self._owner, self._all)

    @property
    def spent(self) -> float:
        """Seconds so far, as `Child.spent` counts them, over all its starts."""
        is_ours = self._owner == os.getpid()
        return self._spent_before + (self._child.spent if self._child and is_ours else 0)

    def ask(
        self,
        function: Callable[..., Result],
        *arguments: object,
        seconds: float | None = None,
        memory_mib: int | None = None,
    ) -> Result:
        """`function(loaded, *arguments)`, where `loaded` is what `load` returned.

        Raises `Stopped` past a limit or on a crash, and `CourseError` on an exception.
        """
        request = (function, arguments, memory_mib or self._limits.memory_mib)
        result: Result = self._exchange(self.start(), request, seconds or self.seconds)
        return result

    def start(self) -> Child:
        """The running process, which is another object after each restart."""
        if self._owner != os.getpid():
            self._reset()
        if self._child:
            return self._child
        if not self._sandbox:
            rules = SandboxRules() if self._is_trusted else best_effort_rules([])
            role: Role = "course" if self._is_trusted else "kit"
            sandbox = Sandbox(rules, self._limits, role, self._modules)
            self._sandbox = self._all.enter_context(sandbox)
            self._all.enter_context(self._lease)
            _open[self] = threading.get_ident()
        child = self._child = self._lease.enter_context(
            self._sandbox.child(self._files, self._imports)
        )
        try:
            self._exchange(child, (self._loader(), (), 0), SET_UP_SECONDS)
        except Stopped as stopped:
            raise CourseError(f"The course could not be loaded ({stopped.stop}).") from None
        except CourseError:
            self._end()
            raise
        return child

    def _loader(self) -> Callable[[], object]:
        if not self._is_trusted:
            return self._load
        return partial(load_trusted, os.getcwd(), sys.path, os.environ | ONE_THREAD, self._load)

    def _exchange(self, child: Child, request: object, seconds: float) -> Any:
        def reply(stream: IO[bytes]) -> tuple[bytes, Sequence[bytes | memoryview]]:
            message = read_frame(stream, MIB)
            frames = read_frames(stream) if self._is_trusted else [read_frame(stream, 64 * MIB)]
            return message, frames

        frames = pickled(request)
        try:
            child.write(*frames)
            message, result = child.receive(reply, seconds)
        except BaseException:  # After Ctrl-C too, or the next request would get this reply.
            self._end()
            raise
        if self._is_trusted:
            if message:
                raise CourseError(message.decode())
            return unpickled(result)
        if message:
            raise CourseError(one_line(message.decode(errors="replace"), 500))
        try:
            return msgspec.msgpack.decode(result[0])
        except (msgspec.DecodeError, ValueError, TypeError, RecursionError):
            self._end()
            raise Stopped("crashed") from None

    def _end(self) -> None:
        self._spent_before, self._child = self.spent, None
        self._lease.close()

    def close(self) -> None:
        if self._owner == os.getpid():
            self._end()
            self._all.close()
            self._sandbox = None


def _close_own(owner: int, stack: ExitStack) -> None:
    if owner == os.getpid():
        stack.close()


def close_course_processes() -> None:
    """Each has a watchdog's thread, and a process should have no thread when it forks."""
    for process, thread in list(_open.items()):
        if thread == threading.get_ident():  # Another thread's may be in use.
            process.close()
