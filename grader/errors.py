"""The two ways a command can fail without a traceback."""


class GraderError(Exception):
    """A failure whose message is written for the person at the terminal."""

    exit_code: int


class InputError(GraderError):
    """Bad usage or unusable input. The message names the file and the mend."""

    exit_code = 2


class CourseError(GraderError):
    """A fault of the grader or the course. It gives no grade, never a zero."""

    exit_code = 3
