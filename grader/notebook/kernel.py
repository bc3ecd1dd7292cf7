"""The student's process: it runs cells as Jupyter does, when the tests' process says so.

The functions at the end of this file are those that the tests' process calls here.
"""

import ast
import io
import linecache
import os
import re
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import msgspec

import grader
from grader.child.calls import raised_by
from grader.loader import explain
from grader.loader.dialects import parse_cell
from grader.loader.imports import COSMETIC, Importer, Inert
from grader.master.script import MasterTest
from grader.notebook.folder import Folder
from grader.notebook.messages import StudentJob
from grader.notebook.tests import run_test
from grader.protocol.messages import Raised
from grader.protocol.work import Cell, Problem
from grader.scorecard import Place
from grader.text import one_line

_WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +(-a +)?[\"']?([^\s\"']+).*\n?")
_TOOLS = {"otter", "nbgrader", "client", "gofer"}
_MOST_PICTURES = 6
# Looked for once, by the server that children are forked from.
_ABSENT = {one for one in COSMETIC if not Importer("", [], lambda path: None).is_installed(one)}


class OutOfTime(BaseException):
    """As Jupyter's interrupt does, it ends one cell and keeps what the notebook has so far."""


class Kernel:
    current: "Kernel"

    def __init__(self, job: StudentJob) -> None:
        Kernel.current = self
        self.job, self.module = job, ModuleType("__main__")
        self.space = vars(self.module)
        self._cells: dict[str, Cell] = {}
        self.originals: dict[tuple[int, str], Any] = {}
        self.folder, history = Folder(), [""]
        self.space.update(display=Inert(), get_ipython=Inert(), In=history, _ih=history, Out={})
        sys.modules["__main__"] = self.module
        importer = Importer(job.path, [job.path], lambda path: None)
        importer.stand_ins = _TOOLS | _ABSENT
        importer.install()
        vars(grader).update(check=Inert(), see_it_work=Inert())
        sys.path.insert(0, os.getcwd())

    def place(self, filename: str, line: int) -> Place | None:
        if not (cell := self._cells.get(filename)):
            return None
        code = one_line("".join(cell.text.split("\n")[line - 1 : line]), 200)
        return Place(self.job.path, line, cell.number, code)

    def explain(self, error: BaseException) -> Problem | None:
        if isinstance(error, SyntaxError) and error.filename in self._cells:
            place = self.place(error.filename, error.lineno or 1)
            return Problem("syntax_error", f"Syntax error: {error.msg}.", place)
        frames = traceback.walk_tb(error.__traceback__)
        places = [self.place(frame.f_code.co_filename, line) for frame, line in frames]
        return explain.departure(error, next(filter(None, reversed(places)), None))

    def look_up(self, name: str) -> Any:
        if name not in self.space:
            raise NameError(f"name {name!r} is not defined", name=name)
        return self.space[name]

    def run(self, position: int) -> None:
        cell, filename = self.job.cells[position], f"<cell {position}>"
        self._cells[filename] = cell
        self.space["In"].append(cell.text)
        if magic := _WRITEFILE.match(cell.text):
            with Path(magic[2]).open("a" if magic[1] else "w", encoding="utf-8") as file:
                file.write(cell.text[magic.end() :])
            return
        self.execute(cell.text, filename)

    def execute(self, text: str, filename: str) -> None:
        linecache.cache[filename] = (0, None, text.splitlines(True), filename)
        try:
            tree = parse_cell(text)
        except SyntaxError as error:
            raise SyntaxError(error.msg, (filename, error.lineno, 0, "")) from None
        if tree.body and isinstance(last := tree.body[-1], ast.Expr):
            kept = ast.Assign([ast.Name("_", ast.Store())], last.value)
            tree.body[-1] = ast.fix_missing_locations(ast.copy_location(kept, last))
        exec(compile(tree, filename, "exec", dont_inherit=True), self.space)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Only within the student's code, so that no message between the processes is cut short."""
    stack = (one.f_code.co_filename for one, _ in traceback.walk_stack(frame))
    names = (name for name in stack if name.startswith(("<cell", "<test", grader.__path__[0])))
    if next(names, "").startswith("<"):
        raise OutOfTime


def begin(seconds: float, prelude: str) -> None:
    """The judge's watchdog ends a process that does not heed this timer."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with suppress(Exception):  # In Jupyter each cell draws on a new figure.
            pyplot.close("all")
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, _interrupt)
        signal.setitimer(signal.ITIMER_PROF, seconds, 0.02)
    if prelude:
        exec(prelude, Kernel.current.space)


def run_cell(position: int, seconds: float, prelude: str) -> None:
    begin(seconds, prelude)
    Kernel.current.run(position)


def run_source(text: str) -> None:
    Kernel.current.execute(text, f"<given {hash(text):x}>")


def bind(values: dict[str, Any], deleted: list[str]) -> None:
    space = Kernel.current.space
    space.update(values)
    for name in deleted:
        space.pop(name, None)


def exchange_files(files: dict[str, bytes]) -> dict[str, bytes]:
    changed = Kernel.current.folder.changes()
    Kernel.current.folder.write(files)
    return changed


def names() -> list[str]:
    return list(Kernel.current.space)


def patch(module: ModuleType, name: str, *value: Any) -> None:
    """Without a value, the module gets back what it had."""
    original = Kernel.current.originals.setdefault((id(module), name), getattr(module, name, None))
    setattr(module, name, value[0] if value else original)


def run_beside(encoded: bytes, answers: list[str]) -> bytes:
    test, kernel = msgspec.msgpack.decode(encoded, type=MasterTest), Kernel.current
    space = kernel.space if test.style == "cell" else dict(kernel.space)

    def blame(error: BaseException) -> Raised | None:
        if isinstance(error, OutOfTime):
            raise error
        return raised if (raised := raised_by(error, kernel)).place else None

    verdict = run_test(test, space, answers, blame=blame)
    return msgspec.json.encode(verdict)


def pictures() -> list[bytes]:
    """Of the figures that the last cell drew."""
    found = []
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums()[:_MOST_PICTURES]:
            pyplot.figure(number).savefig(image := io.BytesIO(), format="png", dpi=80)
            found.append(image.getvalue())
    return found
