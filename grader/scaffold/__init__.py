"""Starting a course, and adding an assignment to it."""

import keyword
import re
import secrets
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from string import Template

from grader.course.build import build
from grader.course.course import BUILTIN, Course
from grader.course.files import Files, read_bytes
from grader.errors import InputError
from grader.files import make_folder, write_atomically

_TEMPLATES = Path(__file__).parent / "templates"
_STARTERS = (".py", ".ipynb")


def init(root: Path, copies: Sequence[str]) -> list[str]:
    """Returns the names of the built-in assignments that were copied."""
    builtin = Course(BUILTIN)
    names = builtin.names if "all" in copies else list(dict.fromkeys(copies))
    for name in names:
        builtin.require(name)
    folders = [root / part for part in ("assignments", "solutions", "starter")]
    for folder in filter(Path.exists, folders):
        raise InputError(f"{folder} already exists, and was left as it is. Choose a new folder.")
    files = {root / path.relative_to(BUILTIN): read_bytes(path) for path in _parts_of(names)}
    files[Files(root, "").seed] = f"{secrets.token_hex(32)}\n".encode()
    extras = {root / "README.md": _filled("README.md"), root / ".gitignore": _filled("gitignore")}
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    extras[root / ".github" / "workflows" / "verify.yml"] = _filled("verify.yml", python=python)
    for folder in folders:
        make_folder(folder)
    _write(files | {path: data for path, data in extras.items() if not path.exists()})
    for name in names:
        build(Course(root).assignment(name))
    return names


def new(course: Course, name: str) -> list[Path]:
    _require_usable(name)
    files = Files(course.root, name)
    for path in filter(Path.exists, (files.folder, files.solution, *map(files.starter, _STARTERS))):
        raise InputError(f"{path} already exists, and was left as it is. Choose another name.")
    title = name.replace("_", " ").capitalize()
    written = {
        files.solution: _filled("solution.py", title=title),
        files.handout: _filled("handout.md", title=title),
        **{
            files.folder / file: _filled(file) for file in ("public.py", "hidden.py", "mistakes.py")
        },
    }
    _write(written)
    return [*written, *build(course.assignment(name))]


def _require_usable(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name) or keyword.iskeyword(name):
        raise InputError(
            f"{name!r} cannot name a Python file. Use small letters, digits and underscores, "
            "as in ridge_regression."
        )
    if name in ("data", "all", "conftest", "setup") or name.startswith("test_"):
        raise InputError(f"The name {name} has a use of its own here. Choose another.")
    spec = find_spec(name)
    is_installed = bool(spec and spec.origin and "-packages" in spec.origin)
    if name in (*sys.stdlib_module_names, "grader") or is_installed:
        raise InputError(
            f"A student's {name}.py would hide the module {name}. Choose another name."
        )


def _parts_of(names: Sequence[str]) -> list[Path]:
    """The data goes whole, with the page that credits it."""
    own = [Files(BUILTIN, name) for name in names]
    folders = {folder for files in own for folder in (files.folder, files.data)}
    inside = (path for folder in folders for path in folder.iterdir() if path.is_file())
    return [*inside, *(files.solution for files in own)]


def _filled(file: str, **values: str) -> bytes:
    text = (_TEMPLATES / f"{file}.txt").read_text("utf-8")
    return Template(text).safe_substitute(values).encode()


def _write(files: Mapping[Path, bytes]) -> None:
    for path, data in files.items():
        make_folder(path.parent)
        write_atomically(path, data)
