"""The data files and modules that a master reads, found by the names in it."""

import ast
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.loader.names import IMPORTS, imported
from grader.master.plan import statements
from grader.master.regions import Reading
from grader.submission.clutter import is_clutter

_LINK = re.compile(r"""\]\(<?([^)>\s]+)|\b(?:src|href)=["']([^"']+)""")
_MAGIC_ARGUMENT = re.compile(r"^\s*%(?:run|load) +(?:-\w +)*(\S+)", re.MULTILINE)
# What `f"part_{n}.csv"`, `"part_%d.csv"` or `"part_{}.csv"` leaves open.
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[ds]")


def files_read(reading: Reading, folder: Path) -> tuple[set[str], set[str]]:
    """Those that students need, and those that only hidden tests do, as paths from `folder`."""
    slots = reading.slots
    tests = [test for slot in slots for test in slot.tests]
    code = [text for slot in slots if slot.is_code for text in (slot.solution, slot.starter)]
    links = (a or b for slot in slots for a, b in _LINK.findall(slot.starter) if not slot.is_code)
    public = _reached([*code, *(test.public_source for test in tests)], folder)
    public |= _found([*links, *reading.files, *reading.student_files], folder)
    secret = _found(reading.secret_files, folder)
    hidden = _reached((test.source for test in tests), folder) - public
    return public - secret, hidden | secret


def modules_named(text: str) -> Iterator[str]:
    """Dotted names that the code imports. The last word may be a function's."""
    for node in (part for top in statements(text) for part in ast.walk(top)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, IMPORTS):
            yield from (path.removesuffix(".*") for _, path in imported(node))


def _reached(code: Iterable[str], folder: Path) -> set[str]:
    found: set[str] = set()
    pending = list(code)
    while pending:
        text = pending.pop()
        strings = [*_strings(text), *_MAGIC_ARGUMENT.findall(text)]
        # A folder that the code names may be one that it adds to `sys.path`, and comes whole.
        packages = {name.partition(".")[0] for name in modules_named(text)}
        new = _found([*strings, *packages, *(f"{name}.py" for name in packages)], folder) - found
        found |= new
        modules = (folder / name for name in new if name.endswith(".py"))
        pending += [path.read_text("utf-8", "replace") for path in modules]
    return found


def _strings(text: str) -> Iterator[str]:
    for node in (part for top in statements(text) for part in ast.walk(top)):
        if isinstance(node, ast.JoinedStr):
            yield "".join(
                str(getattr(p, "value", "")) if isinstance(p, ast.Constant) else "*"
                for p in node.values
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield _PLACEHOLDER.sub("*", node.value)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("join"):
            parts = (getattr(argument, "value", None) for argument in node.args)
            yield "/".join(part if isinstance(part, str) else "*" for part in parts)


def _found(names: Iterable[str], folder: Path) -> set[str]:
    found = set()
    for name in {posixpath.normpath(name.replace("\\", "/")) for name in names}:
        # A name must say something of its own: "*", "." or ".." would take in a whole course.
        if len(name) > 250 or not re.search(r"\w", name) or re.search(r"^/|[\0\n:]|\*\*", name):
            continue
        for path in folder.glob(name) if "*" in name else [folder / name]:
            for file in filter(os.path.isfile, path.rglob("*") if os.path.isdir(path) else [path]):
                inner = Path(os.path.relpath(file, folder)).as_posix()
                # Any notebook beside a master may be another master.
                if not (inner.endswith(".ipynb") or is_clutter(inner.replace("../", ""))):
                    found.add(inner)
    return found
