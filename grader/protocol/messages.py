"""What the judge and a child say to each other, and the frames that carry it."""

import pickle
from collections.abc import Sequence
from itertools import repeat, takewhile
from typing import IO, Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from grader.limits import MIB, Limits
from grader.protocol import wire
from grader.protocol.search import Target
from grader.protocol.work import Plan, Problem, Wanted, Work
from grader.scorecard import Metric, Place, Stop

MAX_REPORT = MIB // 4
MOST_BASES = 24
# Requests of this size travel one at a time, so that no process needs room for all of them.
LARGE_REQUEST = 8 * MIB
Record = TypeVar("Record")


class SandboxRules(Struct, frozen=True):
    """How a child confines itself. It names folders and holds nothing of the course."""

    files: Literal["landlock", "user", "seatbelt", "none"] = "none"
    seccomp: bool = False
    readable: tuple[str, ...] = ()
    listable: tuple[str, ...] = ()
    # Secrets inside the readable folders, for a guard that can withhold.
    withheld: tuple[str, ...] = ()
    landlock_abi: int = 0
    # Any user can look into any process here, so the child must not open even a file by itself.
    open_processes: bool = False


class Setup(Struct, frozen=True):
    """The first message to a fork server or a spawned child."""

    rules: SandboxRules
    limits: Limits
    scratch: str


class Job(Struct, frozen=True):
    """The code to load. `provided` holds right helpers for follow-through, in the wire format."""

    work: Work
    wanted: tuple[Wanted, ...]
    only: tuple[str, ...]
    provided: dict[str, bytes]
    # With a plan, the replies are `Running` records and then `Needs` or `Loading`.
    plan: Plan | None = None
    # The exercises in which to look for a faulty line, once the work is loaded.
    search: tuple[Target, ...] = ()


class Call(Struct, frozen=True, array_like=True):
    """One call of an exercise. `request` is `(script, arguments)` in the wire format."""

    name: str
    # A large one is left empty here, and follows the list of calls in a frame of its own.
    request: bytes


class Raised(Struct, frozen=True):
    """An exception, at the deepest line of the student's own code."""

    kind: str
    text: str
    place: Place | None = None
    shapes: dict[str, tuple[int, ...]] = {}
    problem: Problem | None = None
    # Its class and that one's bases, each as `module:name`.
    lineage: tuple[str, ...] = ()


class Ruling(Struct, frozen=True):
    """What a judge or a test decided. `credit` is the share of the points, from 0 to 1."""

    credit: float
    message: str = ""
    metric: Metric | None = None


class Outcome(Struct, omit_defaults=True, dict=True):
    """How one call ended: with a value, an exception, or stopped by a limit."""

    value: Any = None
    error: Raised | None = None
    stop: Stop | None = None
    # The positions of the arguments that the call changed.
    changed: tuple[int, ...] = ()
    printed: str = ""
    # The call was stopped, or never made, because the whole submission had used up its time.
    out_of_time: bool = False
    # For a test, whose outcome no student's process writes: its ruling, and the results that were
    # objects. Its `value` holds the first numbers that the student's code returned.
    ruling: Ruling | None = None
    objects: frozenset[str] = frozenset()

    @property
    def returned(self) -> bool:
        return self.error is None and self.stop is None


_OUTCOME = msgspec.json.Decoder(Outcome)


def frame(payload: bytes) -> bytes:
    return len(payload).to_bytes(4, "little") + payload


def write_frames(stream: IO[bytes], *payloads: bytes | memoryview) -> None:
    """Without copying a large payload, as `frame` would."""
    for payload in payloads:
        stream.writelines((len(payload).to_bytes(4, "little"), payload))
    stream.flush()


def read_frame(stream: IO[bytes], limit: int = 1 << 32) -> bytes:
    if (size := _read_size(stream)) > limit:
        raise wire.TooLarge
    if len(payload := stream.read(size)) != size:
        raise EOFError
    return payload


def read_large_frame(stream: Any) -> memoryview:
    """Into NumPy's memory, whose huge pages are far quicker to fill. The sender is trusted."""
    payload = np.empty(_read_size(stream), np.uint8).data
    if stream.readinto(payload) != len(payload):
        raise EOFError
    return payload


def _read_size(stream: IO[bytes]) -> int:
    if len(header := stream.read(4)) != 4:
        raise EOFError
    return int.from_bytes(header, "little")


def apart(data: bytes) -> Any:
    """A large request, marked so that `pickled` does not copy it. It arrives as a view."""
    return pickle.PickleBuffer(data) if len(data) > LARGE_REQUEST else data


def pickled(value: object) -> list[bytes | memoryview]:
    """Its frames, the last of which is empty. Only for a sender that the reader trusts."""
    large: list[memoryview] = []

    def is_inside(buffer: pickle.PickleBuffer) -> bool:
        is_apart = memoryview(buffer).nbytes > LARGE_REQUEST
        large.extend([buffer.raw()] if is_apart else ())
        return not is_apart

    return [pickle.dumps(value, 5, buffer_callback=is_inside), *large, b""]


def read_frames(stream: IO[bytes]) -> list[memoryview]:
    """Up to an empty one."""
    return list(takewhile(len, map(read_large_frame, repeat(stream))))


def unpickled(frames: Sequence[bytes | memoryview]) -> Any:
    return pickle.loads(frames[0], buffers=frames[1:])


def outcome_frames(outcome: Outcome, value: bytes) -> bytes:
    """The value travels apart, because only the wire format can carry arrays."""
    return frame(msgspec.json.encode(outcome)) + frame(value)


def read_outcome(stream: IO[bytes], limits: Limits, entries: int) -> Outcome:
    """Raises `EOFError` or `WireError`, whatever the bytes.

    `entries` is how many numbers are expected. A result that dwarfs them is not even decoded, as
    the judge's time and memory for comparing and diagnosing it would have no limit.
    """
    outcome = read_record(stream, _OUTCOME)
    data = read_frame(stream, wire.max_size(limits))
    if len(data) > MIB + 1000 * entries or wire.outline_size(data) > 4000 + 200 * entries:
        return Outcome(stop="result_limit")
    outcome.value = wire.decode(data, limits)
    return outcome


def read_record(stream: IO[bytes], decoder: "msgspec.json.Decoder[Record]") -> Record:
    try:
        return decoder.decode(read_frame(stream, MAX_REPORT))
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise wire.WireError(error) from error
