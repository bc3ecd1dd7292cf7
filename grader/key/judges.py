"""Authors' judges. They see what a student returned, so they run in a course process."""

import hashlib
import pickle
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Case, ruling_from
from grader.errors import CourseError
from grader.protocol import wire
from grader.protocol.compare import for_judge
from grader.protocol.messages import Ruling, apart
from grader.sandbox.course_process import CourseProcess
from grader.sandbox.sandbox import Stopped


class Judge:
    """The grader's side of one judge."""

    def __init__(self, process: CourseProcess, function: int | bytes, where: str) -> None:
        """`function` is its place among an assignment's functions, or a kit's recipe for it."""
        self.process, self.function, self.where = process, function, where
        self._faults: dict[bytes, str] = {}
        self.stops = 0
        # It records a metric, so it must see even a result that equals the reference's.
        self.measures = False

    def rule(self, got: Any, request: bytes, expected: Any, truth: bytes) -> Ruling:
        """Raises `CourseError` if the judge fails, and at once if it has failed on this before."""
        case = hashlib.sha256(request + wire.encode(got)).digest() if self._faults else b""
        if case not in self._faults:
            try:
                arguments = self.function, got, apart(request), expected, truth
                ruling = self.process.ask(_rule, *arguments)
                ruled = msgspec.json.decode(ruling, type=Ruling)
                self.measures |= ruled.metric is not None
                return ruled
            except Stopped as stopped:
                self.stops += 1
                late = f"did not finish within {self.process.seconds:g} s"
                fault = f"the judge {late if stopped.stop == 'timeout' else 'crashed'}."
                fault += " A judge must return, whatever result it is given."
            except (CourseError, msgspec.DecodeError, TypeError) as error:
                fault = str(error)
            case = hashlib.sha256(request + wire.encode(got)).digest()
            self._faults[case] = fault
        raise CourseError(f"{self.where}: {self._faults[case]}")


def _rule(
    assignment: LoadedAssignment,
    function: int | bytes,
    got: Any,
    request: bytes,
    expected: Any,
    truth: bytes,
) -> bytes:
    """This runs in the course process. A kit's has no assignment, only recipes."""
    judge: Callable[..., Any]
    try:
        if isinstance(function, int):
            judge, known = assignment.functions[function], pickle.loads(truth) if truth else None
        else:
            judge, known = wire.decode(function), wire.decode(truth)[1]
        with np.errstate(all="ignore"):
            case = Case(*wire.decode(request)[1], truth=known, expected=for_judge(expected))
            ruling = judge(for_judge(got), case)
    except (Exception, SystemExit) as error:
        raise CourseError(f"the judge raised {type(error).__name__}: {error}") from error
    try:
        return msgspec.json.encode(ruling_from(ruling))
    except TypeError as error:
        raise CourseError(f"a judge must {error}.") from error
