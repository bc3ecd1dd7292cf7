"""The grader's side of an author's test: it carries steps from the course process to a student."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any

import msgspec

from grader.child.calls import Origin
from grader.child.objects import Objects
from grader.course.fixtures import arguments_of
from grader.errors import CourseError
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Outcome
from grader.protocol.steps import END, Reply
from grader.sandbox.course_process import SET_UP_SECONDS, CourseProcess
from grader.sandbox.sandbox import Stopped
from grader.testing import run
from grader.testing.run import Conversation, Request, Result

_NEXT = msgspec.msgpack.Decoder(bytes | Result)
# Plays the student's part: it is given the test's first step, and a way to get each next one.
StudentSide = Callable[[bytes, Callable[[Reply], bytes]], None]


class Test:
    """`function` is its place among an assignment's functions, or a kit's recipe for it."""

    def __init__(self, process: CourseProcess, function: int | bytes) -> None:
        self.process, self.function = process, function

    def run(self, request: bytes, limits: Limits, student_side: StudentSide) -> Outcome:
        """Raises `Stopped` if either side passes a limit."""
        self.process.ask(run.prepare, self.function, seconds=SET_UP_SECONDS)
        deadline = self.process.spent + 2 * self.process.seconds

        def ask(function: Callable[..., bytes], *arguments: object) -> bytes:
            if self.process.spent > deadline:
                raise Stopped("timeout")
            return self.process.ask(function, *arguments)

        def begin(asked: Request) -> tuple[bytes, Callable[[Reply], bytes]]:
            first = ask(run.start, self.function, msgspec.msgpack.encode(asked))
            return first, lambda reply: ask(run.resume, msgspec.msgpack.encode(reply))

        return _outcome(_result(request, limits, begin, student_side))


def in_this_process(
    look_up: Callable[[str], Any],
    limits: Limits,
    origin: Origin,
    answer: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> StudentSide:
    """`answer` edits the solution. The test may call the solution too, and must find it right."""

    def student_side(first: bytes, exchange: Callable[[Reply], bytes]) -> None:
        def tests_turn(reply: Reply) -> bytes:
            edit.close()
            step = exchange(reply)
            edit.enter_context(answer())
            return step

        with ExitStack() as edit:
            edit.enter_context(answer())
            Objects(look_up, tests_turn, limits, origin).serve_test(first)

    return student_side


def run_here(
    test: Callable[..., Any], request: bytes, limits: Limits, student_side: StudentSide
) -> Outcome:
    """For the course's own answers, inside the course process."""

    def begin(asked: Request) -> tuple[bytes, Callable[[Reply], bytes]]:
        conversation = Conversation(test, arguments_of(test), asked)
        return conversation.start(), conversation.resume

    return _outcome(_result(request, limits, begin, student_side))


def _result(
    request: bytes,
    limits: Limits,
    begin: Callable[[Request], tuple[bytes, Callable[[Reply], bytes]]],
    student_side: StudentSide,
) -> Result:
    """Work that passes with the help of something that could fool a test must pass without it too.

    It could make `work.f(x) == 2 * x` true by filling `x` with zeros, or by returning no entries.
    The first run is not strict, so that an honest slip is explained by the test's own assertion.
    """
    fields = wire.decode(request, revive=False)[0]
    asked = Request(fields["seed"], limits, fields["objects"], case=fields.get("case", 0))
    result = _converse(*begin(asked), student_side)
    if result.is_surprised and result.ruling.credit:
        again = _converse(*begin(msgspec.structs.replace(asked, copies_back=False)), student_side)
        return again if again.ruling.credit < result.ruling.credit else result
    return result


def _converse(first: bytes, resume: Callable[[Reply], bytes], student_side: StudentSide) -> Result:
    results: list[Result] = []

    def step_in(message: bytes) -> bytes:
        try:
            step: bytes | Result = _NEXT.decode(message)
        except (msgspec.DecodeError, TypeError) as error:
            raise CourseError(f"A test's process sent nonsense: {error}.") from error
        if isinstance(step, Result):
            results.append(step)
        return END if isinstance(step, Result) else step

    if (step := step_in(first)) != END:
        student_side(step, lambda reply: END if results else step_in(resume(reply)))
    return results[0]


def _outcome(result: Result) -> Outcome:
    return Outcome(
        wire.decode(result.observed, revive=False),
        result.error,
        result.stop,
        ruling=result.ruling,
        objects=result.objects,
    )
