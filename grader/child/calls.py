"""One call of a function: fresh arguments in, plain data out."""

import errno
import io
import re
import sys
import traceback
from collections.abc import Callable
from typing import Any, Protocol

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.changes import fingerprint
from grader.protocol.messages import MOST_BASES, Outcome, Raised
from grader.protocol.work import Problem, Wanted
from grader.scorecard import Place
from grader.text import one_line, printable

NO_VALUE = wire.encode(None)
_KEPT_CHARS = 2000
_SHAPED = ("ndarray", "matrix", "Tensor", "Parameter", "DataFrame", "Series")


class Origin(Protocol):
    """Where a function came from, which is what it takes to explain its exceptions."""

    def place(self, filename: str, line: int) -> Place | None: ...

    def explain(self, error: BaseException) -> Problem | None: ...


class Interrupted(BaseException):
    """The test ended while the student's code was waiting for one of its functions."""


class _Flood(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not carry on printing."""


class Printout(io.TextIOBase):
    """Stands in for standard output: counts all of it and keeps the start."""

    encoding = "utf-8"

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.count = 0
        self.kept = ""

    @property
    def buffer(self) -> "Printout":
        return self

    def write(self, text: str | bytes) -> int:
        if self.count < _KEPT_CHARS:
            start = text[: _KEPT_CHARS - self.count]
            self.kept += start if isinstance(start, str) else start.decode(errors="replace")
        self.count += len(text)
        if self.count > self.limit:
            raise _Flood
        return len(text)

    def __enter__(self) -> "Printout":
        self.count, self.kept = 0, ""
        self._streams = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = self
        return self

    def __exit__(self, *_: object) -> None:
        sys.stdout, sys.stderr = self._streams


class Method:
    """Such as `Model.fit`. A check calls it on a new object; a script gets the class."""

    def __init__(self, owner: Any, name: str) -> None:
        self.owner, self.name = owner, name

    def __call__(self, *arguments: Any) -> Any:
        return getattr(self.owner(), self.name)(*arguments)


def entry(wanted: Wanted, value: Any) -> Callable[..., Any]:
    """What a check calls, given the value of the exercise's top-level name."""
    if wanted.kind != "function":
        return lambda: value
    return Method(value, wanted.method) if wanted.method else value


def call(
    function: Callable[..., Any],
    request: bytes | memoryview,
    limits: Limits,
    origin: Origin,
    printout: Printout,
) -> tuple[Outcome, bytes]:
    """The outcome, and apart from it the returned value in the wire format."""
    script, arguments = wire.decode(request)
    before = list(map(fingerprint, arguments))

    def action() -> bytes:
        subject = function.owner if isinstance(function, Method) else function
        return wire.encode(script(subject, *arguments) if script else function(*arguments), limits)

    outcome, value = attempt(action, origin, printout)
    if not outcome.stop and (after := list(map(fingerprint, arguments))) != before:
        outcome.changed = tuple(index for index, one in enumerate(after) if one != before[index])
    return outcome, value


def attempt(
    action: Callable[[], bytes], origin: Origin, printout: Printout
) -> tuple[Outcome, bytes]:
    """Run something that runs a student's code, and say how it ended."""
    outcome, value = Outcome(), NO_VALUE
    with printout:
        try:
            value = action()
        except wire.TooLarge:
            outcome.stop = "result_limit"
        except MemoryError:
            outcome.stop = "memory_limit"
        except (KeyboardInterrupt, Interrupted):
            raise
        except BaseException as error:
            if isinstance(error, OSError) and error.errno == errno.EFBIG:
                outcome.stop = "scratch_limit"
            else:
                outcome.error = raised_by(error, origin)
    if printout.count > printout.limit:
        return Outcome(stop="output_limit"), NO_VALUE
    outcome.printed = printout.kept and printable(printout.kept)
    return outcome, value


def raised_by(error: BaseException, origin: Origin) -> Raised:
    place, shapes = None, {}
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if place := origin.place(frame.f_code.co_filename, line):
            values = {name: frame.f_locals.get(name) for name in re.findall(r"\w+", place.code)}
            arrays = (n for n, v in values.items() if type(v).__name__ in _SHAPED)
            shapes = {name: _shape(values[name]) for name in arrays}
            break
    try:
        text = one_line(str(error))
    except BaseException:  # A student's own __str__ may raise anything.
        text = ""
    kind = one_line(type(error).__name__, 60)
    return Raised(kind, text, place, shapes, origin.explain(error), lineage(type(error)))


def _shape(value: Any) -> tuple[int, ...]:
    try:
        return tuple(map(int, value.shape))
    except Exception:  # A student's own class may bear such a name.
        return ()


def lineage(cls: type) -> tuple[str, ...]:
    return tuple(f"{base.__module__}:{base.__name__}" for base in cls.__mro__[:MOST_BASES])
