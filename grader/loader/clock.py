"""A time limit on each top-level statement, so that an endless one costs only its own names."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

SECONDS = 1.0
_LEAST_SECONDS = 0.05
_TICK = 0.05


class TooSlow(BaseException):
    """Not an `Exception`, so that few of a learner's handlers catch it."""


class Clock:
    def __init__(self) -> None:
        self._allowance = SECONDS
        self._deadlines: tuple[float, float] | None = None
        self._has_rung = False

    @contextmanager
    def limit(self) -> Iterator[None]:
        outermost = self._deadlines is None
        in_main_thread = threading.current_thread() is threading.main_thread()
        alarm = in_main_thread and hasattr(signal, "setitimer")
        tracer = sys.gettrace()
        self._wind()
        if alarm and outermost:
            handler = signal.signal(signal.SIGALRM, self._ring)
            timer = signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        elif not alarm:
            sys.settrace(self._trace)
        try:
            yield
        finally:
            sys.settrace(tracer)
            if self._has_rung:
                # A file of many endless loops must still load in time.
                self._allowance = max(self._allowance / 4, _LEAST_SECONDS)
            self._wind()
            if outermost:
                self._deadlines = None
            if alarm and outermost:
                signal.setitimer(signal.ITIMER_REAL, *timer)
                signal.signal(signal.SIGALRM, handler)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For importing a library, which is slow through no fault of the learner's."""
        deadlines = self._deadlines
        self._deadlines = deadlines and (float("inf"), float("inf"))
        try:
            yield
        finally:
            if deadlines:
                self._wind()

    def _wind(self) -> None:
        # Processor time is fair on a busy machine; the wall clock ends a sleep.
        allowance = self._allowance
        self._deadlines = time.process_time() + allowance, time.monotonic() + 4 * allowance
        self._has_rung = False

    def _is_overdue(self, frame: FrameType | None) -> bool:
        # The loader's own bookkeeping must not be cut short.
        if not self._deadlines or not frame or frame.f_globals.get("__package__") == __package__:
            return False
        if frame.f_globals.get("__name__") == "contextlib":
            return False
        return time.process_time() > self._deadlines[0] or time.monotonic() > self._deadlines[1]

    def _ring(self, _signal: int, frame: FrameType | None) -> None:
        if self._is_overdue(frame):
            self._has_rung = True
            # A bare `except:` swallows the first exception, so its next line raises another.
            sys.settrace(self._trace)
            while frame and frame.f_globals.get("__package__") != __package__:
                frame.f_trace, frame = self._trace, frame.f_back
            raise TooSlow

    def _trace(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line" and self._is_overdue(frame):
            self._has_rung = True
            raise TooSlow
        return self._trace
