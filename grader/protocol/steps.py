"""What a test and a student's objects say to each other."""

from typing import IO, Literal

import msgspec
from msgspec import Struct

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Raised, frame, read_frame, read_record
from grader.scorecard import Stop

Verb = Literal[
    # A name in the student's files, and a function of the test's to run beside them.
    "look_up",
    "beside",
    # On an object behind a handle. `apply` is a function of `operator` or a builtin, by name.
    "call",
    "apply",
    "as_plain",
    "signature",
    "backward",
    "plots",
    # The changes to `tmp_path`, each way.
    "files",
    # What a function of the test's returned to the student's code, which called it.
    "answer",
]
END = b""
MOST_WARNINGS = 20
# The lineage of a plain value that stays behind a handle because it is too large to copy.
TOO_LARGE = ("builtins:object",) * 2


class Step(Struct, frozen=True, array_like=True):
    """From the test. `value` is in the wire format, and holds the verb's arguments."""

    verb: Verb
    value: memoryview
    is_first: bool = False
    # The random states, shared tensors and copies that the test has changed, likewise.
    updates: bytes = b""
    with_gradients: bool = True
    # Earlier results that the test can no longer change, and those it can no longer differentiate.
    untied: list[int] = []
    unlinked: list[int] = []
    # The test reads all that is printed, or looks out for warnings.
    captures: bool = False
    listens: bool = False


class Reply(Struct, frozen=True, array_like=True):
    """From the student's process, so nothing in it is trusted.

    `value` holds the result, the number under which it is kept, and the arguments that were
    changed. With `is_callback` it holds the number of a test's function, and its arguments and
    options. Either way the random states and the shared tensors that have changed come last.
    """

    value: bytes = b""
    error: Raised | None = None
    stop: Stop | None = None
    printed: str = ""
    is_callback: bool = False
    # For a test that asks: the text of standard output and standard error, and the warnings.
    captured: tuple[str, str] | None = None
    warned: tuple[Raised, ...] = ()


_REPLY = msgspec.json.Decoder(Reply)


def reply_frames(reply: Reply) -> bytes:
    """JSON claims no lengths, so a short forged reply cannot ask for a large allocation."""
    head = frame(msgspec.json.encode(msgspec.structs.replace(reply, value=b"")))
    return b"".join((head, len(reply.value).to_bytes(4, "little"), reply.value))


def read_reply(stream: IO[bytes], limits: Limits) -> Reply:
    reply = read_record(stream, _REPLY)
    return msgspec.structs.replace(reply, value=read_frame(stream, wire.max_size(limits)))


def request_for(function: int, case: int, seed: int, objects: frozenset[str] | None) -> bytes:
    """In the form of a call with no arguments. It never goes to a student's process."""
    return wire.encode(({"function": function, "seed": seed, "objects": objects, "case": case}, ()))


def function_of(request: bytes) -> int | None:
    """The test's place among an assignment's functions, or None if this is no test's request."""
    is_test = request[4:20] == b'["tuple",["dict"'
    return int(wire.decode(request, revive=False)[0]["function"]) if is_test else None
