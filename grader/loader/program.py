"""A learner's files together, and what their `import` statements find."""

import builtins
import posixpath
import sys
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from grader.loader import standins, syntax
from grader.loader.clock import Clock
from grader.loader.module import Module
from grader.loader.tripwire import Tripwire
from grader.protocol.work import Work


class Program:
    def __init__(self, work: Work, graded: Collection[str], provided: Mapping[str, object]) -> None:
        self.graded = graded
        self.provided = provided
        self.clock = Clock()
        self.lock = threading.RLock()
        self.tripwire = Tripwire()
        self.builtins = {**standins.NOTEBOOK_NAMES, "getattr": self.tripwire.getattr}
        self.modules: dict[str, Module] = {}
        self.has_siblings = bool(work.siblings)
        self._elsewhere = work.elsewhere
        self._sources = {source.path: source for source in (*work.siblings, work.main)}
        self.main = self._module(work.main.path)

    def _module(self, path: str) -> Module:
        if path not in self.modules:
            # A file's own name might be that of a library.
            name = f"submission_{len(self.modules)}" if self.modules else "submission"
            self.modules[path] = Module(self._sources[path], name, self)
        return self.modules[path]

    def home(self, name: str, asker: Module) -> Module:
        """The file whose `name` the asker means. In split work it may be another's."""
        if name not in self.graded or not self._elsewhere:
            return asker
        own = asker.outline.candidates(name)
        if own and not syntax.is_blank(own[0].node):
            return asker
        return self.exercise_home(name)

    def exercise_home(self, name: str) -> Module:
        return self._module(self._elsewhere.get(name, self.main.path))

    def sibling(self, name: str, importer: Module, level: int = 0) -> Module | None:
        """The learner's own file that has this dotted name."""
        stem = self._locate(name, importer, level)
        for ending in (".py", "/__init__.py", ".ipynb") if stem else ():
            if stem + ending in self._sources:
                return self._module(stem + ending)
        return None

    def _locate(self, name: str, importer: Module, level: int) -> str:
        """The path, without its ending, of the learner's file or folder with this dotted name."""
        package = name.partition(".")[0]
        if not self.has_siblings or (_is_loaded(package) and not level):
            return ""
        folder = posixpath.dirname(importer.path)
        for _ in range(level - 1):
            folder = posixpath.dirname(folder)
        near = posixpath.join(folder, *name.split(".")).rstrip("/")
        paths = [path for path in self._sources if path != importer.path]
        # Learners add other folders to `sys.path`, so any folder will do after the nearest.
        tail = "/" + name.replace(".", "/")
        stems = [near] + [
            f"/{path}"[1 : f"/{path}".rindex(tail) + len(tail)]
            for path in paths
            if name and tail in f"/{path}"
        ]
        for stem in stems:
            if any(path.startswith((f"{stem}.", f"{stem}/")) for path in paths):
                return stem
        return ""

    def is_at_hand(self, name: str, importer: Module) -> bool:
        """Whether importing from this module takes next to no time."""
        package = name.partition(".")[0]
        return _is_loaded(package) or package == "pylab" or bool(self._locate(package, importer, 0))

    def import_for(self, importer: Module, name: str, members: Sequence[str], level: int) -> Any:
        package = name.partition(".")[0]
        if level and not name:
            return self._folder(importer, "", level)
        if self._locate(name, importer, level):
            return self._own(importer, name if members else package, level)
        if level or package == "grader":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if stand_in := standins.library(package):
            return stand_in
        if name == "numpy" and not members and "import numpy." not in importer.outline.text:
            return sys.modules[name]
        with self.clock.paused(), self.tripwire.lifted():
            library = builtins.__import__(name, fromlist=members)
            if not members:
                _import_submodules(package, importer)
        return library

    def _own(self, importer: Module, name: str, level: int) -> Any:
        module = self.sibling(name, importer, level)
        if module and not module.path.endswith("/__init__.py"):
            return module.object
        return self._folder(importer, name, level, module)

    def _folder(
        self, importer: Module, name: str, level: int, opening: Module | None = None
    ) -> ModuleType:
        def member(word: str) -> Any:
            if opening:
                with suppress(AttributeError):
                    return getattr(opening.object, word)
            inner = f"{name}.{word}".lstrip(".")
            if word.startswith("__") or not self._locate(inner, importer, level):
                raise AttributeError(f"{name or 'The folder'} has no {word}")
            return self._own(importer, inner, level)

        folder = ModuleType(f"submission.{name}")
        vars(folder)["__getattr__"] = member
        return folder


def _is_loaded(package: str) -> bool:
    return package == "numpy" or (package in sys.modules and package in sys.stdlib_module_names)


def _import_submodules(package: str, importer: Module) -> None:
    """`import numpy.matlib` serves `np.matlib` too, though it binds another name."""
    for statement in importer.outline.binders.get(package, ()):
        for alias in getattr(statement.node, "names", ()) if statement.is_import else ():
            _, dot, last = alias.name.rpartition(".")
            if dot and importer.outline.text.count(f".{last}") > 1:
                with suppress(ImportError):
                    builtins.__import__(alias.name)
