"""Measures a child's time, and ends a child that passes a limit which the kernel cannot enforce.

A child is charged for its processor time and for the time that it sleeps. Waiting for a processor,
a disk or the grader is free, so load on the machine does not change the total.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from grader.limits import MIB, Limits
from grader.sandbox.processes import Process
from grader.scorecard import Stop

_TICK = 0.05
# A longer gap between two looks means that the grader itself was held up.
_LONGEST_GAP = 5 * _TICK
_MAX_THREADS = 128

if sys.platform == "linux":

    class _Usage:
        """The kernel's account of one process. Each method may raise `OSError`."""

        def __init__(self, pid: int) -> None:
            self._pid = pid

        def cpu(self) -> float:
            return time.clock_gettime(~self._pid << 3 | 2)  # As `clock_getcpuclockid` gives it.

        def is_asleep(self) -> bool:
            # Threads are read one by one, so the reading holds only if none ran meanwhile.
            before = self.cpu()
            asleep = all(_is_blocked(thread, self._pid) for thread in self._threads())
            return asleep and not self._is_being_served() and self.cpu() == before

        def _is_being_served(self) -> bool:
            """Its fork server may be writing a file for it, or waiting for a processor to do so."""
            server = int(_status(self._pid, self._pid)[1])
            return server != os.getpid() and not _is_blocked(server, server)

        def is_too_large(self, limits: Limits) -> bool:
            return len(self._threads()) > _MAX_THREADS  # The kernel limits its memory.

        def was_too_large(self, limits: Limits) -> bool:
            return False

        def _threads(self) -> list[int]:
            return list(map(int, os.listdir(f"/proc/{self._pid}/task")))

    def _is_blocked(thread: int, process: int | str = "self") -> bool:
        return _status(thread, process)[0] not in b"RD"

    def _status(thread: int, process: int | str) -> list[bytes]:
        """Its state and its parent come first."""
        with open(f"/proc/{process}/task/{thread}/stat", "rb") as file:
            return file.read().rpartition(b") ")[2].split(b" ", 2)

else:
    import psutil

    class _Usage:
        """These systems call a sleeping process running, so only its processor time can tell."""

        def __init__(self, pid: int) -> None:
            self._process, self._before, self._start_up = psutil.Process(pid), 0.0, 0
            self._start_up = self._memory()

        def cpu(self) -> float:
            with _as_os_error():
                return float(sum(self._process.cpu_times()[:2]))

        def is_asleep(self) -> bool:
            """A loop of short sleeps does use a little time."""
            before, self._before = self._before, self.cpu()
            return self._before - before < _TICK / 20

        def is_too_large(self, limits: Limits) -> bool:
            with _as_os_error():
                return self.was_too_large(limits) or self._process.num_threads() > _MAX_THREADS

        def was_too_large(self, limits: Limits) -> bool:
            return self._memory() > limits.memory_mib * MIB

        def _memory(self) -> int:
            """Beyond what it started with. Windows also remembers the most that it asked for."""
            with _as_os_error():
                memory = self._process.memory_info()
            return int(getattr(memory, "peak_pagefile", memory.rss)) - self._start_up

    @contextmanager
    def _as_os_error() -> Iterator[None]:
        try:
            yield
        except psutil.Error as error:
            raise OSError from error

    def _is_blocked(thread: int) -> bool:
        return True


@dataclass
class Wait:
    """The grader's wait for one reply. It is timed from the first look, so a quick one is free."""

    seconds: float
    thread: int = field(default_factory=threading.get_native_id)
    spent_before: float | None = None
    began: float = 0.0


class Meter:
    """What one child has used, and the verdict once it has used too much."""

    def __init__(self, process: Process, limits: Limits, overfull: Callable[[], bool]) -> None:
        self.process = process
        self.wait: Wait | None = None
        self.stop: Stop | None = None
        self.by_wall_clock = False
        self._limits, self._overfull = limits, overfull
        self._usage: _Usage | None = _Usage(process.pid)
        self._cpu = self._slept = self._start_up = 0.0
        self._start_up = self.spent()

    def spent(self) -> float:
        with suppress(OSError):
            self._cpu = self._usage.cpu() if self._usage else self._cpu
        return self._cpu - self._start_up + self._slept

    def was_too_large(self) -> bool:
        """Asked after each reply, since a call can begin and end between two looks."""
        try:
            return bool(self._usage and self._usage.was_too_large(self._limits))
        except OSError:
            return False

    def close(self) -> None:
        """Take the last reading, before the child's id can pass to another process."""
        self.spent()
        self._usage = None

    def look(self, gap: float) -> Stop | None:
        """`gap` is the time since the last look."""
        if self._overfull():
            return "scratch_limit"
        wait, now = self.wait, time.monotonic()
        with suppress(OSError):  # A thread may end while it is being read. The next look will do.
            if self._usage and self._usage.is_too_large(self._limits):
                return "memory_limit"
            if wait and self._is_out_of_time(wait, gap):
                return "timeout"
        if wait and wait is self.wait:
            wait.began = wait.began or now
            self.by_wall_clock = now - wait.began > self._limits.wall_seconds
        return "timeout" if self.by_wall_clock else None

    def _is_out_of_time(self, wait: Wait, gap: float) -> bool:
        """Sleep is sampled: a child that is found asleep is charged the whole gap.

        That is right on average, also for calls that are each far shorter than the gap.
        """
        # Otherwise the reply may be there already, and it is the grader that is slow.
        is_awaited = _is_blocked(wait.thread)
        if is_awaited and self._usage and self._usage.is_asleep() and wait is self.wait:
            self._slept += gap
        spent = self.spent()
        if wait.spent_before is None:
            wait.spent_before = spent
        return is_awaited and wait is self.wait and spent - wait.spent_before > wait.seconds


class Watchdog:
    """It looks every few hundredths of a second, so a quick call costs it nothing."""

    def __init__(self) -> None:
        self._meter: Meter | None = None
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._patrol, daemon=True)
        self._thread.start()

    def watch(self, meter: Meter | None) -> None:
        """After `watch(None)` the last child's id is never signalled, and so may be released."""
        with self._lock:
            self._meter = meter

    def close(self) -> None:
        self._closed.set()
        if self._thread is not threading.current_thread():  # The collector runs in any thread.
            self._thread.join()

    def _patrol(self) -> None:
        now = time.monotonic()
        while not self._closed.wait(_TICK):
            before, now = now, time.monotonic()
            with self._lock:
                if (meter := self._meter) and not meter.stop:
                    meter.stop = meter.look(min(now - before, _LONGEST_GAP))
                    if meter.stop:
                        meter.process.kill()
