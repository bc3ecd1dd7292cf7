"""The two ways a command can fail without a traceback, and the faults that must not stop it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class GraderError(Exception):
    """A failure whose message is written for the person at the terminal."""

    exit_code: int


class InputError(GraderError):
    """Bad usage or unusable input. The message names the file and the mend."""

    exit_code = 2


class CourseError(GraderError):
    """A fault of the grader or the course. It gives no grade, never a zero."""

    exit_code = 3


@contextmanager
def feedback_only() -> Iterator[None]:
    """A fault in working out a hint or an example costs that, and never the marks."""
    try:
        yield
    except Exception:
        if os.environ.get("GRADER_DEBUG"):
            raise
