"""Ends a child that passes a limit which the kernel cannot enforce call by call."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from grader.limits import MIB, Limits
from grader.sandbox.processes import Process
from grader.scorecard import Stop

_TICK = 0.05
_MAX_THREADS = 128


@dataclass
class Step:
    """One wait for a child: its loading, or one call."""

    process: Process
    seconds: float
    overfull: Callable[[], bool]
    stop: Stop | None = None
    spent: float = 0.0
    cpu: float | None = None
    began: float = 0.0


class Watchdog:
    """It looks every few hundredths of a second, so a quick call costs it nothing."""

    def __init__(self, limits: Limits) -> None:
        self._step: Step | None = None
        self._limits = limits
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._patrol, daemon=True)
        self._thread.start()

    def watch(self, step: Step | None) -> None:
        """After `watch(None)` the last child's id is never signalled, and so may be released."""
        with self._lock:
            if step and self._step:
                step.stop = self._step.stop  # The verdict may fall between two steps.
            self._step = step

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _patrol(self) -> None:
        previous = None
        while not self._closed.wait(_TICK):
            with self._lock:
                step = self._step
                if step and not step.stop:
                    if step.overfull():
                        step.stop = "scratch_limit"
                    elif step is previous:
                        step.stop = self._overspent(step)
                    if step.stop:
                        step.process.kill()
            previous = step

    def _overspent(self, step: Step) -> Stop | None:
        import psutil

        limits = self._limits
        try:
            process = psutil.Process(step.process.pid)
            with process.oneshot():
                cpu, status = sum(process.cpu_times()[:2]), process.status()
                memory, threads = process.memory_info().rss, process.num_threads()
        except psutil.Error:
            return "crashed"
        if step.cpu is None:
            step.cpu, step.began = cpu, time.monotonic()
        # Sleeping counts as time spent. Waiting for a busy machine's processor or disk does not.
        waiting = status in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        step.spent += max(cpu - step.cpu, 0 if waiting else _TICK)
        step.cpu = cpu
        if step.spent > step.seconds or time.monotonic() - step.began > limits.wall_seconds:
            return "timeout"
        # Python and NumPy themselves are allowed for. On Linux the kernel's limit comes first.
        if memory > (limits.memory_mib + 256) * MIB or threads > _MAX_THREADS:
            return "memory_limit"
        return None
