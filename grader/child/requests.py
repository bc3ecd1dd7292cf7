"""A course process's life: it is sent a function and its arguments, and replies with the result."""

import os
import pickle
import site
import sys
import warnings
from collections.abc import Callable
from typing import IO, Any

import msgspec

from grader.child.confine import limit_memory
from grader.errors import GraderError
from grader.protocol.messages import Setup, frame, read_frame


def serve(inbox: IO[bytes], outbox: IO[bytes], setup: Setup) -> None:
    """The first request makes the state that every later function gets as its first argument.

    A reply is an error message, empty if there is none, and then the result.
    """
    warnings.simplefilter("ignore")
    encode: Callable[[Any], bytes] = msgspec.msgpack.encode
    state: tuple[Any, ...] = ()
    while True:
        message, result = "", None
        try:
            function, arguments, is_trusted = pickle.loads(read_frame(inbox))
            encode = pickle.dumps if is_trusted else msgspec.msgpack.encode
            result = function(*state, *arguments)
            if not state:
                state, result = (result,), None
        except GraderError as error:
            message = str(error)
        outbox.write(frame(message.encode(errors="replace")) + frame(encode(result)))
        outbox.flush()


def load_trusted(
    surroundings: tuple[str, list[str], dict[str, str]], memory_mib: int, request: bytes
) -> Any:
    """Give a course the folder, the import path and the environment that the grader has."""
    folder, path, environment = surroundings
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    site.main()  # Editable installs hook into `import` here.
    sys.path[:] = path
    load, arguments = pickle.loads(request)
    state = load(*arguments)
    limit_memory(memory_mib)
    return state
