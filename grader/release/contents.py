"""What goes into a kit and into an autograder, by path."""

import json
import re
from collections.abc import Sequence
from importlib.metadata import requires
from pathlib import Path
from string import Template

from grader import __version__
from grader.course.assignment import LoadedAssignment, read_bytes
from grader.course.build import starter_files
from grader.course.notebook import student_data
from grader.kit import recording
from grader.release.recorder import record
from grader.sandbox.paths import PACKAGE


def kit_files(assignment: LoadedAssignment) -> dict[str, bytes]:
    name = assignment.name
    starters = {path.suffix: text for path, text in starter_files(assignment).items()}
    libraries = json.dumps(requirements(STUDENT_LIBRARIES), indent=4)
    return {
        **{_beside(assignment, path): read_bytes(path) for path in student_data(assignment)},
        f"{name}.py": starters[".py"].encode(),
        f"{name}.ipynb": _with_set_up(starters[".ipynb"]),
        f"{name}.md": assignment.handout.encode(),
        f"test_{name}.py": template("test_public.py", name=name),
        "README.md": template("README.md", name=name, title=assignment.title),
        "pyproject.toml": template("pyproject.toml", version=__version__, libraries=libraries),
        f"{recording.FOLDER}/{name}{recording.SUFFIX}": record(assignment),
        **engine_files(STUDENT_FILES),
    }


def autograder_files(assignment: LoadedAssignment) -> dict[str, bytes]:
    own = assignment.files.root / "requirements.txt"
    libraries = "\n".join([*requirements(AUTOGRADER_LIBRARIES), ""]).encode()
    return {
        "setup.sh": template("setup.sh"),
        "run_autograder": template("run_autograder"),
        "requirements.txt": libraries + (read_bytes(own) if own.exists() else b""),
        **{f"course/{path}": data for path, data in assignment.grading_files.items()},
        **engine_files(AUTOGRADER_FILES),
    }


def _beside(assignment: LoadedAssignment, data: Path) -> str:
    return data.relative_to(assignment.files.data).as_posix()


def _with_set_up(text: str) -> bytes:
    """The notebook, with a word on getting `grader` just above the cell that imports it."""
    import nbformat

    notebook = nbformat.reads(text, as_version=4)
    index = next(i for i, cell in enumerate(notebook.cells) if cell.source == "import grader")
    advice = template("set_up.md").decode().strip()
    notebook.cells.insert(index, nbformat.v4.new_markdown_cell(advice, id="set-up"))
    return f"{nbformat.writes(notebook)}\n".encode()


# Only what is named here leaves, and `builtin`, the course inside a wheel, is never named.
_MARKING = (
    *("__init__.py", "draw.py", "engine.py", "errors.py", "files.py", "limits.py"),
    *("scorecard.py", "text.py", "py.typed", "views/__init__.py", "views/terminal.py"),
    *(f"{package}/*.py" for package in ("protocol", "loader", "child", "sandbox", "submission")),
    *(f"{package}/*.py" for package in ("course", "key", "hints", "grading")),
)
STUDENT_FILES = (
    *_MARKING,
    *("__main__.py", "cli/__init__.py", "cli/common.py", "cli/student.py", "kit/*.py"),
    *("views/html.py", "views/templates/*.*"),
)
AUTOGRADER_FILES = (*_MARKING, "gradescope.py")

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
