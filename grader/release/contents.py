"""What goes into a kit and into an autograder, by path."""

import hashlib
import json
import re
import sys
from importlib.metadata import requires
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from grader import __version__
from grader.course.assignment import LoadedAssignment
from grader.course.build import student_data, student_files
from grader.course.course import Course
from grader.course.files import read_bytes
from grader.course.starter import make_starter
from grader.kit import recording
from grader.kit.sources import INSTALLED_KITS
from grader.release.recorder import record
from grader.sandbox.paths import PACKAGE
from grader.text import decode

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment


def kit_files(assignment: "AnyAssignment") -> dict[str, bytes]:
    name = assignment.name
    libraries = json.dumps(
        [*_requirements(_NOT_IN_KIT), *_course_requirements(assignment)], indent=4
    )
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    package = {
        "kits": INSTALLED_KITS,
        "name": _package_name(name),
        "version": __version__,
        "libraries": libraries,
    }
    return {
        **_work_files(assignment),
        f"test_{name}.py": template("test_public.py", name=name),
        "README.md": template(
            "README.md", name=name, title=assignment.title, work=_work(assignment)
        ),
        ".github/workflows/check.yml": template("check.yml", python=python),
        "pyproject.toml": template("pyproject.toml", **package),
        "grader/install/grader.py": template("launcher.py", kits=INSTALLED_KITS),
        f"{recording.FOLDER}/{name}{recording.SUFFIX}": record(assignment),
        **_engine_files(_NOT_IN_KIT),
    }


def _work_files(assignment: "AnyAssignment") -> dict[str, bytes]:
    notebook = f"{assignment.name}.ipynb"
    if isinstance(assignment, LoadedAssignment):
        texts = student_files(assignment) | {f"{assignment.name}.md": assignment.handout}
        files = student_data(assignment) | {path: text.encode() for path, text in texts.items()}
    else:
        files = assignment.student_files
    return files | {notebook: _with_set_up(files[notebook])}


def autograder_files(assignment: "AnyAssignment") -> dict[str, bytes]:
    course = Course(assignment.files.root).signature_files() | assignment.grading_files
    # A master's settings are YAML.
    own = [] if isinstance(assignment, LoadedAssignment) else ["pyyaml>=6"]
    libraries = "\n".join([*_requirements(_NOT_IN_AUTOGRADER), *own, ""]).encode()
    return {
        "setup.sh": template("setup.sh"),
        "run_autograder": template("run_autograder"),
        "requirements.txt": libraries + _text(assignment.files.root / "requirements.txt").encode(),
        **{f"course/{path}": data for path, data in course.items()},
        **_engine_files(_NOT_IN_AUTOGRADER),
    }


def _package_name(assignment: str) -> str:
    """An assignment may have any name, and pip takes only some."""
    if re.fullmatch(r"[a-z](_?[a-z0-9])*", assignment):
        return assignment
    return f"kit_{hashlib.sha256(assignment.encode()).hexdigest()[:12]}"


def _work(assignment: "AnyAssignment") -> str:
    if not isinstance(assignment, LoadedAssignment):
        return f"Fill in `{assignment.name}.ipynb`"
    opening = f"Read `{assignment.name}.md`, then fill in "
    if assignment.source.is_package:
        return opening + ", ".join(f"`{path}`" for path in make_starter(assignment).modules)
    return f"{opening}either `{assignment.name}.py` or `{assignment.name}.ipynb`"


def _text(path: Path) -> str:
    """PowerShell's `pip freeze > requirements.txt` writes UTF-16."""
    text = decode(read_bytes(path), ["cp1252"], bool) if path.exists() else ""
    return (text or "").replace("\r", "")


def _course_requirements(assignment: "AnyAssignment") -> list[str]:
    """A package's metadata can hold none of pip's own options, such as an index's address."""
    lines = _text(assignment.files.root / "requirements.txt").replace("\\\n", " ").splitlines()
    bare = (re.sub(r"(?:^|\s)(?:#|--).*", "", line).strip() for line in lines)
    # Installing the full package would put the built-in solutions beside the kit.
    return [one for one in bare if re.match(r"(?!mlgrader\b|\w+\+\w+:|\w+://)\w", one, re.I)]


def _with_set_up(text: bytes) -> bytes:
    """The notebook, with a word on getting `grader` just above the cell that imports it."""
    import nbformat

    notebook = nbformat.reads(text.decode(), as_version=4)
    sources = [cell.source for cell in notebook.cells]
    if "import grader" not in sources:
        return text
    index = sources.index("import grader")
    advice = template("set_up.md").decode().strip()
    notebook.cells.insert(index, nbformat.v4.new_markdown_cell(advice, id="set-up"))
    return f"{nbformat.writes(notebook)}\n".encode()


# The engine goes whole but for these, so that a new module or library is never left behind.
# `builtin` is the course inside a wheel, with its solutions.
_NEVER_SHIPPED = {
    *("builtin", "recorded", "api", "batch", "lms", "results", "verify", "release"),
    *("scaffold", "cli/author", "cli/instructor", "cli/results", "views/templates/report"),
    *("sheets/cells", "sheets/people", "sheets/times", "review", "views/templates/review"),
    "similar",
}
_STAFF_LIBRARIES = {
    *("babel", "filelock", "markdown-it-py", "nbformat", "openpyxl", "python-dateutil"),
    *("pyyaml", "tzdata", "flask", "latex2mathml", "mdit-py-plugins", "nh3", "werkzeug"),
}
_NOT_IN_KIT = {"gradescope"}
_NOT_IN_AUTOGRADER = {
    *("__main__", "cli", "kit", "views/html", "views/templates"),
    *("jinja2", "jsonschema", "watchfiles"),
}


def _engine_files(left_out: set[str]) -> dict[str, bytes]:
    files = {}
    for path in sorted(filter(Path.is_file, PACKAGE.rglob("[!.]*"))):
        inner = path.relative_to(PACKAGE)
        subjects = {part.as_posix().removesuffix(".py") for part in (inner, *inner.parents)}
        if "__pycache__" not in inner.parts and subjects.isdisjoint(_NEVER_SHIPPED | left_out):
            files[f"grader/{inner.as_posix()}"] = path.read_bytes()
    return files


def _requirements(left_out: set[str]) -> list[str]:
    """Each library with the versions that this package asks for."""
    declared = (line for line in requires("mlgrader") or () if "extra ==" not in line)
    unwanted = _STAFF_LIBRARIES | left_out
    return [line for line in declared if re.split(r"[^\w-]", line)[0].lower() not in unwanted]


def template(file: str, **values: str) -> bytes:
    """Line ends are made plain, as a checkout on Windows may have changed them."""
    text = (Path(__file__).parent / "templates" / f"{file}.txt").read_text("utf-8")
    return Template(text).safe_substitute(values).encode()
