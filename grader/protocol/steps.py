"""What a test and a learner's objects say to each other, and what both sides do with values."""

import sys
from collections.abc import Iterator
from typing import IO, Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Raised, frame, read_frame, read_record
from grader.scorecard import Stop

Verb = Literal[
    # A name in the learner's files, and a function of the test's to run beside them.
    "look_up",
    "beside",
    # On an object behind a handle. `apply` is a function of `operator` or a builtin, by name.
    "call",
    "apply",
    "as_plain",
    "backward",
    "plots",
    # What a function of the test's returned to the learner's code, which called it.
    "answer",
]
END = b""
# So many of the latest copies stay tied to the learner's objects, so that a change reaches them.
TIED_COPIES = 32


class Step(Struct, frozen=True, array_like=True):
    """From the test. `value` is in the wire format, and holds the verb's arguments."""

    verb: Verb
    value: bytes
    is_first: bool = False
    # The random states that the test has set, and the copies that it has changed, likewise.
    updates: bytes = b""
    with_gradients: bool = True


class Reply(Struct, frozen=True, array_like=True):
    """From the learner's process, so nothing in it is trusted.

    `value` holds the result, the number under which it is kept, and the arguments that were
    changed. With `is_callback` it holds the number of a test's function, and its arguments.
    """

    value: bytes = b""
    error: Raised | None = None
    stop: Stop | None = None
    printed: str = ""
    is_callback: bool = False


_REPLY = msgspec.json.Decoder(Reply)


def reply_frames(reply: Reply) -> bytes:
    """JSON claims no lengths, so a short forged reply cannot ask for a large allocation."""
    return frame(msgspec.json.encode(msgspec.structs.replace(reply, value=b""))) + frame(
        reply.value
    )


def read_reply(stream: IO[bytes], limits: Limits) -> Reply:
    reply = read_record(stream, _REPLY)
    return msgspec.structs.replace(reply, value=read_frame(stream, wire.max_size(limits)))


def parts(value: Any, depth: int = 0) -> Iterator[Any]:
    """The value and all that its containers hold, in an order that both sides share."""
    yield value
    if type(value) in (list, tuple, dict) and depth < 16:
        for item in value.values() if type(value) is dict else value:
            yield from parts(item, depth + 1)


def needing_gradients(value: Any) -> list[Any]:
    tensor = getattr(sys.modules.get("torch"), "Tensor", None)
    return (
        [one for one in parts(value) if type(one) is tensor and one.requires_grad] if tensor else []
    )


def can_change(value: Any) -> bool:
    if type(value) is tuple:
        return any(map(can_change, value))
    return (
        type(value) in (list, dict, set, np.ndarray) or type(value).__name__ in _TABLES_AND_TENSORS
    )


_TABLES_AND_TENSORS = ("DataFrame", "Series", "Tensor")


def overwrite(target: Any, new: Any) -> bool:
    """Make `target` equal to `new` in place, and its parts too. False if that cannot be done."""
    kind = type(target)
    if kind is not type(new) or not can_change(target):
        return False
    if kind is tuple:
        for old, item in zip(target, new, strict=False):
            overwrite(old, item)
    elif kind is list:
        kept = [
            old if overwrite(old, item) else item for old, item in zip(target, new, strict=False)
        ]
        target[:] = kept + new[len(kept) :]
    elif kind in (dict, set):
        if kind is dict:
            new = {k: target[k] if overwrite(target.get(k), v) else v for k, v in new.items()}
        target.clear()
        target.update(new)
    elif kind.__name__ in ("DataFrame", "Series"):
        target._update_inplace(new)  # What pandas itself calls for `inplace=True`.
    elif (target.shape, target.dtype) != (new.shape, new.dtype):
        return False
    elif kind is not np.ndarray:
        target.data.copy_(new.data)
    elif target.flags.writeable:
        target[...] = new
    return True
