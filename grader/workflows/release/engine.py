"""The parts of this package that may leave with a release, and what they need installed."""

import re
from collections.abc import Sequence
from importlib.metadata import requires
from pathlib import Path
from string import Template

from grader.sandbox.paths import PACKAGE

# Only what is named here leaves, and `builtin`, the course inside a wheel, is never named.
_MARKING = (
    "__init__.py",
    "draw.py",
    "py.typed",
    *(f"{layer}/**/*.py" for layer in ("values", "child", "sandbox", "submissions", "course")),
    *(f"{layer}/**/*.py" for layer in ("diagnosis", "grading")),
    "views/__init__.py",
    "views/terminal.py",
    "workflows/__init__.py",
)
STUDENT_FILES = (
    *_MARKING,
    "__main__.py",
    "cli/__init__.py",
    "cli/common.py",
    "cli/everyone.py",
    "cli/student.py",
    "views/html.py",
    "views/templates/*.*",
    "workflows/starters.py",
    "workflows/student/*.py",
)
AUTOGRADER_FILES = (*_MARKING, "workflows/grade.py", "workflows/gradescope/*.py")

AUTOGRADER_LIBRARIES = (
    *("charset-normalizer", "click", "msgspec", "numpy", "psutil"),
    *("landlockpy", "seccompy"),
)
STUDENT_LIBRARIES = (*AUTOGRADER_LIBRARIES, "jinja2", "pytest", "watchfiles")


def engine_files(patterns: Sequence[str]) -> dict[str, bytes]:
    paths = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
    return {f"grader/{path.relative_to(PACKAGE).as_posix()}": path.read_bytes() for path in paths}


def requirements(libraries: Sequence[str]) -> list[str]:
    """Each library with the versions that this package asks for."""
    declared = (line for line in requires("mlgrader") or () if "extra ==" not in line)
    return [line for line in declared if re.split(r"[^\w-]", line)[0].lower() in libraries]


def template(file: str, **values: str) -> bytes:
    """Line ends are made plain, as a checkout on Windows may have changed them."""
    text = (Path(__file__).parent / "templates" / f"{file}.txt").read_text("utf-8")
    return Template(text).safe_substitute(values).encode()
