"""An assignment's reference solution, loaded: one file and its siblings, or a folder of modules.

Its modules live under a name of their own, and `import utils` is sent there. So two assignments
never share a module, whatever they call theirs.
"""

import ast
import builtins
import io
import itertools
import linecache
import os
import re
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import cached_property
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.course.faults import course_faults
from grader.course.files import Files, read_text
from grader.course.packing import PACKAGE_PREFIX
from grader.loader.names import DEFINITIONS, IMPORTS, imported

_CODE = (".py", ".ipynb")
_serial = itertools.count()
# The working folder belongs to the whole process.
_in_folder = threading.RLock()


class Solution:
    """`place` is a working folder to share, and `edits` are texts to use in place of its files'."""

    def __init__(
        self, files: Files, place: Path | None = None, edits: Mapping[str, str] | None = None
    ) -> None:
        self._files, self._place, self._is_own_place = files, place, not place
        self.is_package = files.solution.is_dir()
        self.folder = files.solution if self.is_package else files.solution.parent
        # The file of the exercises that name no module. In a package it holds written answers.
        self.main_path = "answers.py" if self.is_package else files.solution.name
        # Each module's code, by its path in a student's folder.
        self.texts = {**self._read(), **(edits or {})}
        self.package = ModuleType(f"{PACKAGE_PREFIX}{next(_serial)}")
        self.package.__path__ = [str(files.folder)]
        sys.modules[self.package.__name__] = self.package
        self._name = f"{self.package.__name__}.solution"
        self.builtins = {**vars(builtins), "__import__": self._import}

    def _read(self) -> dict[str, str]:
        if self.is_package:
            return {name: read_text(path) for name, path in files_in(self.folder, ".py").items()}
        return with_siblings({self.main_path: read_text(self._files.solution)}, self.folder)

    @property
    def paths(self) -> list[Path]:
        """Every module of it."""
        return [self.folder / path for path in self.texts]

    @cached_property
    def assets(self) -> dict[str, Path]:
        """A package's other files. A notebook there may hold answers, and so is left out."""
        found = files_in(self.folder) if self.is_package else {}
        return {name: path for name, path in found.items() if path.suffix not in _CODE}

    @property
    def main(self) -> ModuleType:
        return self._load("", self.main_path)

    def path_of(self, module: str) -> str | None:
        """The file that `import module` runs. An empty name stands for the main file."""
        stem = module.replace(".", "/")
        paths = (f"{stem}/__init__.py", f"{stem}.py") if module else (self.main_path,)
        return next((path for path in paths if path in self.texts), None)

    def module(self, name: str) -> ModuleType | None:
        """By the name that a student would import."""
        path, inner = self.path_of(name), f"{name.replace('.', '/')}/"
        if not name or path == self.main_path:
            return self.main
        if not (path or any(one.startswith(inner) for one in self.texts)):
            return None
        outer, _, last = name.rpartition(".")
        parent = self.module(outer) if outer else self.main if self.is_package else None
        is_new = f"{self._name}.{name}" not in sys.modules
        module = self._load(name, path or inner)
        if parent and is_new:
            setattr(parent, last, module)
        return module

    def _load(self, name: str, path: str) -> ModuleType:
        full = f"{self._name}.{name}".rstrip(".")
        if full not in sys.modules:
            module = ModuleType(full)
            is_folder = not name or path.endswith(("/", "/__init__.py"))
            # As a student's does, it leads to the folder where the data files are.
            module.__file__ = str((self.place or self.folder) / path)
            module.__package__ = full if is_folder else full.rpartition(".")[0]
            with self.working_folder(), redirect_stdout(io.StringIO()), _without_windows():
                self._execute(module, self.texts.get(path, ""), self.folder / path)
        return sys.modules[full]

    def run(self, name: str) -> ModuleType:
        """One of the assignment's own files: `public`, `hidden` or `mistakes`."""
        module, path = ModuleType(f"{self.package.__name__}.{name}"), self._files.folder / name
        module.__file__, module.__package__ = f"{path}.py", self.package.__name__
        vars(self.package).update({"solution": self.main, name: module})
        text = read_text(Path(module.__file__))
        with self.working_folder():
            self._execute(module, text, Path(module.__file__), ".test" in text)
        return module

    def _execute(self, module: ModuleType, text: str, path: Path, has_tests: bool = False) -> None:
        vars(module).update(__builtins__=self.builtins, __source__=str(path))
        sys.modules[module.__name__] = module
        # Not through `import`: its cache can miss an edit made within the same second.
        for name in (str(path), str(module.__file__)):
            linecache.cache[name] = (len(text), None, text.splitlines(True), name)
        with course_faults(self._files.root, str(path)):
            if has_tests:
                from grader.course.asserts import compile_with_asserts

                exec(compile_with_asserts(text, str(path)), vars(module))
            else:
                exec(compile(text, str(path), "exec"), vars(module))

    def _import(
        self,
        name: str,
        globals: Any = None,  # Callers of `__import__` may pass these by name.
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        top = name.partition(".")[0]
        if level:
            full = resolve_name("." * level + name, globals["__package__"])
            is_own, inner = f"{full}.".startswith(f"{self._name}."), full[len(self._name) + 1 :]
        else:
            is_own, inner = top in self._top_names, name
        if not is_own:
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        if not (module := self.module(inner)):
            raise ModuleNotFoundError(f"No module named {inner!r}", name=inner)
        for member in fromlist or ():
            if member not in vars(module) and (
                found := self.module(f"{inner}.{member}".strip("."))
            ):
                setattr(module, member, found)
        return module if fromlist else self.module(top)

    @cached_property
    def _top_names(self) -> set[str]:
        others = (path for path in self.texts if self.is_package or path != self.main_path)
        return {re.split(r"[./]", path)[0] for path in others} - sys.stdlib_module_names

    @cached_property
    def place(self) -> Path | None:
        """A folder like a student's, if the solution may read or write any file."""
        declares = re.search(r"\bdata\s*=", read_text(self._files.folder / "public.py"))
        with course_faults(self._files.root, str(self._files.solution)):
            acts = any(_acts(text, self.folder / path) for path, text in self.texts.items())
        if self._place or not (declares or self.assets or acts):
            return self._place
        place = self._place = Path(tempfile.mkdtemp(prefix="grader-solution-"), "solutions")
        weakref.finalize(self, _remove, place, os.getpid())
        with suppress(OSError):  # A solution may find the course's files from its `__file__`.
            (place.parent / "assignments").symlink_to(self._files.folder.parent.resolve())
        beside = {one.name: one for one in self.folder.glob("[!.]*") if one.is_file()}
        beside = {name: path for name, path in beside.items() if path.suffix not in _CODE}
        for path in self.texts:
            (place / path).parent.mkdir(parents=True, exist_ok=True)
        for name, file in (beside | files_in(self._files.data) | self.assets).items():
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            # Only small files are copied, and a solution is not likely to write over a large one.
            is_large = file.stat().st_size > 1 << 22 and os.name == "posix"
            (os.symlink if is_large else shutil.copyfile)(file.resolve(), place / name)
        return place

    @contextmanager
    def working_folder(self) -> Iterator[None]:
        """While the solution's code runs, it finds its data files as a student's code does."""
        with ExitStack() as stack:
            if self.place:
                stack.enter_context(_in_folder)
                stack.callback(os.chdir, os.getcwd())
                os.chdir(self.place)
            yield

    def close(self) -> None:
        """A forked worker ends without tidying up, and a course process loads one per student."""
        for name in [one for one in sys.modules if one.partition(".")[0] == self.package.__name__]:
            del sys.modules[name]
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        if self._place and self._is_own_place:
            _remove(self._place, os.getpid())


def files_in(folder: Path, ending: str = "") -> dict[str, Path]:
    """By their paths from it, without hidden files and caches."""
    paths = (path for path in sorted(folder.rglob(f"*{ending}")) if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: named[name] for name in named if not re.search(r"(^|/)(\.|__pycache__)", name)}


def with_siblings(texts: Mapping[str, str], folder: Path) -> dict[str, str]:
    """These modules, and those in `folder` that they import at any remove."""
    found, pending = dict(texts), list(texts.values())
    for text in pending:  # It grows as it is read.
        for name in sorted(_imports(text) - sys.stdlib_module_names):
            inner = files_in(folder / name, ".py").values()
            for path in filter(Path.is_file, (folder / f"{name}.py", *inner)):
                if (key := path.relative_to(folder).as_posix()) not in found:
                    found[key] = read_text(path)
                    pending.append(found[key])
    return found


def _imports(text: str) -> set[str]:
    try:
        nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, IMPORTS)]
    except SyntaxError:  # Running it will say where.
        return set()
    return {path.partition(".")[0] for node in nodes for _, path in imported(node)}


def _acts(text: str, path: Path) -> bool:
    """Whether anything is called when the module is imported."""
    body = (node for node in ast.parse(text, str(path)).body if not isinstance(node, DEFINITIONS))
    return any(isinstance(part, ast.Call) for node in body for part in ast.walk(node))


@contextmanager
def _without_windows() -> Iterator[None]:
    """matplotlib reads this when it is first imported, so a notebook's backend is left alone."""
    before, is_new = os.environ.get("MPLBACKEND"), "matplotlib" not in sys.modules
    os.environ["MPLBACKEND"] = "Agg"
    try:
        yield
    finally:
        os.environ.pop("MPLBACKEND", None)
        os.environ.update({"MPLBACKEND": before} if before else {})
        if is_new and (pyplot := sys.modules.get("matplotlib.pyplot")):
            pyplot.close("all")


def _remove(place: Path, owner: int) -> None:
    if owner == os.getpid():
        shutil.rmtree(place.parent, ignore_errors=True)
