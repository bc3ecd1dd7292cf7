"""A course process's life: it is sent a function and its arguments, and replies with the result."""

import pickle
import warnings
from collections.abc import Callable
from typing import IO, Any

import msgspec

from grader.child.confine import limit_memory
from grader.errors import GraderError
from grader.protocol.messages import frame, read_frame


def serve(inbox: IO[bytes], outbox: IO[bytes], is_trusted: bool) -> None:
    """The first request makes the state, which each later function gets as its first argument.

    A reply is an error message, empty if there is none, and then the result.
    """
    warnings.simplefilter("ignore")
    encode: Callable[[Any], bytes] = pickle.dumps if is_trusted else msgspec.msgpack.encode
    state: list[Any] = []
    while request := read_frame(inbox):
        message, result = "", b""
        try:
            function, arguments, memory_mib = pickle.loads(request)
            if is_trusted and state:
                limit_memory(memory_mib, for_good=False)
            value = function(*state, *arguments)
            result = encode(value if state else None)
            state = state or [value]
        except GraderError as error:
            message = str(error)
        except Exception as error:
            message = f"The course's code failed with {error!r}."
        outbox.write(frame(message.encode(errors="replace")) + frame(result))
        outbox.flush()
