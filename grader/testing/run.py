"""Running a test one step at a time, inside a course process.

The test has a thread of its own, which waits while the grader carries a step to the student's
process. `start` and `resume` are requests for `CourseProcess.ask`.
"""

import io
import random
import re
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from queue import SimpleQueue
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from grader.course.authoring import ruling_from
from grader.course.fixtures import Arguments, arguments_of
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Raised, Ruling
from grader.protocol.steps import Reply
from grader.scorecard import Stop
from grader.testing import tools
from grader.testing.fixtures import Fixtures, describe
from grader.testing.session import Ended, Session

_REPLY = msgspec.msgpack.Decoder(Reply)
_ADDRESS = re.compile(r" at 0x[0-9a-f]+|(?<=\))[0-9A-F]{8,}")
# pytest also says where each function and module came from, which tells a student nothing.
_CODE = (
    r"<(?:module|class|\w*function|built-in \w+|bound method|ufunc) '?(?:[\w.]+<locals>\.)*"
    r"(<lambda>|[\w.]+)[^>\n]*>+"
)
_WHENCE = re.compile(rf"\n *\+ +(?:where|and) +(?:{_CODE} = .*|(\w+) = .*\.\2$)", re.MULTILINE)
_COPIED = (
    "The work got a copy of the test's {}. To see what it does to such an object, make the object "
    "in its process with `beside(function, *arguments)`."
)


class Request(Struct, frozen=True):
    seed: int
    limits: Limits
    objects: frozenset[str] | None
    copies_back: bool = True
    case: int = 0


class Result(Struct, frozen=True, tag=True):
    ruling: Ruling
    # The student's own exception, if the test did not catch it.
    error: Raised | None = None
    stop: Stop | None = None
    observed: bytes = b""
    objects: frozenset[str] = frozenset()
    is_surprised: bool = False


class Conversation:
    """Each method returns the test's next step or its `Result`, in MessagePack."""

    def __init__(self, test: Callable[..., Any], arguments: Arguments, request: Request) -> None:
        self._steps: SimpleQueue[bytes] = SimpleQueue()
        self._replies: SimpleQueue[Reply] = SimpleQueue()
        self._stop: Stop | None = None
        self._arguments = arguments
        self._thread = threading.Thread(target=self._run, args=(test, request), daemon=True)

    def start(self) -> bytes:
        self._thread.start()
        return self._steps.get()

    def resume(self, reply: Reply) -> bytes:
        self._replies.put(reply)
        return self._steps.get()

    def abandon(self) -> None:
        """Or its thread would wait for good on a student's process that was stopped."""
        if self._thread.is_alive():
            self._replies.put(Reply(stop="crashed"))
            self._thread.join()

    def _exchange(self, step: bytes) -> Reply:
        if not self._stop:
            self._steps.put(msgspec.msgpack.encode(step))
            reply = self._replies.get()
            self._stop = reply.stop
        if self._stop:
            raise Ended(self._stop)
        return reply

    def _run(self, test: Callable[..., Any], request: Request) -> None:
        session = Session(self._exchange, request.limits, request.objects, request.copies_back)
        rng = session.sender.rng = _seed(request.seed)
        tools.running[:] = [session]
        ruling, error, stop = Ruling(0), None, None
        try:
            with (
                np.errstate(all="ignore"),
                redirect_stdout(io.StringIO()) as out,
                warnings.catch_warnings(),
                ExitStack() as stack,
            ):
                warnings.simplefilter("ignore")
                value = Fixtures(session, rng, out, stack).run(test, self._arguments, request.case)
            ruling = ruling_from(True if value is None else value)
        except Ended as ended:
            stop = ended.args[0]
        except BaseException as failure:  # `pytest.fail` and `pytest.raises` raise no Exception.
            error, ruling = (
                getattr(type(failure), "raised", None),
                Ruling(
                    0, describe(self._arguments.cases[request.case]) + _explanation(failure, test)
                ),
            )
            if request.objects is None and session.sender.copied:
                note = _COPIED.format(" and ".join(session.sender.copied))
                ruling = Ruling(0, f"{ruling.message}\n{note}")
        session.originals.restore()
        observed, found = wire.encode(tuple(session.observed)), frozenset(session.found)
        result = Result(ruling, error, stop, observed, found, session.is_surprised)
        self._steps.put(msgspec.msgpack.encode(result))


def _seed(seed: int) -> np.random.Generator:
    """The shared generators are seeded too, from a stream that tells nothing of the test's own."""
    own, shared = np.random.SeedSequence(seed).spawn(2)
    number = int(shared.generate_state(1)[0])
    random.seed(number)
    np.random.seed(number)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(number)
    return np.random.default_rng(own)


def _explanation(failure: BaseException, test: Callable[..., Any]) -> str:
    """As pytest lays it out: the test's line, then what went wrong there."""
    text = _WHENCE.sub("", _ADDRESS.sub("", str(failure).strip()[:10_000]))
    text = re.sub(r"\\n *", " ", re.sub(_CODE, r"\1", text))
    text = re.sub(r"\n\s*\n", "\n", text)[:2000].replace("This Handle instance", "This model")
    is_plain = isinstance(failure, AssertionError) or not isinstance(failure, Exception)
    if not (is_plain and text):
        text = f"{type(failure).__name__}: {text}".removesuffix(": ")
    frames = traceback.extract_tb(failure.__traceback__)
    own = [frame.line for frame in frames if frame.filename == test.__code__.co_filename]
    return f"Failed at `{own[-1]}`\n{text}" if own and own[-1] else text


_current: list[Conversation] = []


def prepare(assignment: Any, test: int | bytes) -> None:
    """Apart from `start`, as a kit's test may have libraries to import."""
    if isinstance(test, bytes) and test not in _revived:
        from grader.course.asserts import compile_with_asserts
        from grader.protocol import recipes

        recipes.compilers.append(compile_with_asserts)
        found = wire.decode(test)
        function, *arguments = found if isinstance(found, tuple) else (found,)
        _revived[test] = function, Arguments(*arguments)


_revived: dict[bytes, tuple[Callable[..., Any], Arguments]] = {}


def start(assignment: Any, test: int | bytes, request: bytes) -> bytes:
    """`test` is its place among an assignment's functions, or a kit's recipe for it."""
    if isinstance(test, int):
        function, arguments = assignment.functions[test], arguments_of(assignment.functions[test])
    else:
        function, arguments = _revived[test]
    for earlier in _current:
        earlier.abandon()
    _current[:] = [Conversation(function, arguments, msgspec.msgpack.decode(request, type=Request))]
    return _current[0].start()


def resume(assignment: Any, reply: bytes) -> bytes:
    return _current[0].resume(_REPLY.decode(reply))
