"""An author's error, told with its file and line."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.errors import CourseError, GraderError


def location(function: Any) -> str:
    """Where an author's function or class is defined."""
    code = getattr(function, "__code__", None)
    if code:
        return f"{code.co_filename}, line {code.co_firstlineno}"
    # `__file__` is in the working folder, where the solution itself is not.
    module = vars(sys.modules[function.__module__])
    return str(module.get("__source__") or module.get("__file__", function.__module__))


@contextmanager
def course_faults(root: Path, fallback: str) -> Iterator[None]:
    """Turn any exception into a `CourseError` at the deepest line of the course's own files."""
    try:
        yield
    except GraderError:
        raise
    except SyntaxError as error:
        raise CourseError(f"{error.filename}, line {error.lineno}: {error.msg}.") from error
    except (Exception, SystemExit) as error:
        where = fallback
        for frame, line in traceback.walk_tb(error.__traceback__):
            path = Path(frame.f_code.co_filename)
            if any(path.is_relative_to(root / part) for part in ("assignments", "solutions")):
                where = f"{path}, line {line}"
        raise CourseError(f"{where}: {type(error).__name__}: {error}") from error
