"""What a student's `import` finds beside the installed libraries: their files, or a stand-in."""

import ast
import dis
import posixpath
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

import numpy as np

from grader.loader.names import IMPORTS, MAIN, imported
from grader.loader.parse import Statement

# These only draw, show progress, debug or add speed, so a function can do without them.
COSMETIC = {
    *("matplotlib", "pylab", "mpl_toolkits", "seaborn", "plotly", "bokeh", "altair", "wandb"),
    *("livelossplot", "IPython", "ipywidgets", "ipdb", "google", "tqdm", "numba"),
}
_DRAWING = """axhline axis axvline bar clf close colorbar contour contourf figure grid hist imshow
    legend plot savefig scatter semilogy show subplot subplots title xlabel xlim ylabel ylim plt
    display clear_output"""
_ALWAYS_THERE = {"numpy", *sys.stdlib_module_names}
_ENDINGS = ("/__init__.py", ".py", ".ipynb")


class Importer:
    """A finder and loader for `sys.meta_path`. `run` executes one of the student's files."""

    def __init__(self, main: str, paths: Collection[str], run: Callable[[str], None]) -> None:
        self.modules: dict[str, ModuleType] = {}
        # Packages that are not installed, and may be imitated.
        self.stand_ins: set[str] = set()
        self._main, self._paths, self._run = main, paths, run
        self._names: set[str] = set()
        self._libraries = tuple(sys.path)

    def install(self) -> None:
        """In place of the importer of any work that this process loaded before."""
        self.uninstall()
        sys.meta_path.insert(0, self)
        self._names.add(MAIN)
        # The main file is also the package of its relative imports.
        main = sys.modules[MAIN] = self.modules[self._main] = ModuleType(MAIN)
        vars(main).update(__package__=MAIN, __path__=[])

    @classmethod
    def uninstall(cls) -> None:
        """Forget any work that this process has loaded."""
        for earlier in [one for one in sys.meta_path if isinstance(one, cls)]:
            sys.meta_path.remove(earlier)
            for name in earlier._names:
                sys.modules.pop(name, None)

    def load(self, path: str) -> None:
        """Run a file that nothing has imported, whatever its name."""
        name = f"{MAIN}.{len(self.modules)}"
        if path not in self.modules:
            self._names.add(name)
            sys.modules[name] = module_from_spec(ModuleSpec(name, self, loader_state=path))  # type: ignore[arg-type]
            self.exec_module(sys.modules[name])

    def imported(self, name: str) -> ModuleType | None:
        """The student's module or folder of this name, if it has been imported."""
        module = sys.modules.get(name) if name in self._names else None
        return None if isinstance(module, _StandIn) else module

    def is_installed(self, package: str) -> bool:
        if package == "google":  # Many libraries share that name. Only Colab's is meant.
            return "google.colab" in sys.modules
        return package in _ALWAYS_THERE or _is_in(self._libraries, package)

    def is_own(self, name: str) -> bool:
        package = name.partition(".")[0]
        return len(self._paths) > 1 and (package == MAIN or self.locate(package) is not None)

    def locate(self, name: str) -> str | None:
        """The path of the student's file with this dotted name, or an empty one for a folder."""
        tail = name.removeprefix(f"{MAIN}.").replace(".", "/")
        package = name.partition(".")[0]
        if package in sys.modules and package not in self._names:
            return None
        home = posixpath.dirname(self._main)
        # Students add other folders to `sys.path`, so any folder will do after the nearest.
        for folder in (home, *self._other_folders()):
            stem = posixpath.join(folder, tail)
            files = (stem + ending for ending in _ENDINGS if stem + ending in self._paths)
            found = next(files, "" if any(p.startswith(f"{stem}/") for p in self._paths) else None)
            comes_first = folder == home and found not in ("", self._main)
            if found is not None and (comes_first or not self.is_installed(package)):
                return found
        return None

    def _other_folders(self) -> list[str]:
        folders = {path[:at] for path in self._paths for at, c in enumerate(path) if c == "/"}
        added = {posixpath.basename(str(entry).rstrip("/")) for entry in sys.path}
        return sorted({"", *folders}, key=lambda one: (posixpath.basename(one) not in added, one))

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        found = self.locate(name)
        if found is None and name.partition(".")[0] not in self.stand_ins:
            return None
        self._names.add(name)
        is_package = not found or found.endswith("/__init__.py")
        return ModuleSpec(name, self, loader_state=found, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        if spec.loader_state is None:
            return _StandIn(spec.name)
        return self.modules.get(spec.loader_state)

    def exec_module(self, module: ModuleType) -> None:
        path = module.__spec__ and module.__spec__.loader_state
        if path and path not in self.modules:
            self.modules[path] = module
            module.__package__ = module.__package__ or MAIN
            self._run(path)

    def allow_stand_ins(self, statements: Iterable[Statement]) -> None:
        """Not for a package that the work is ready to do without, which Python would not find."""
        wanted, optional = set(), set()
        for statement in statements:
            wanted |= statement.names.unused_imports | (COSMETIC & libraries([statement]))
            if not statement.is_import and (
                statement.names.unused_imports or libraries([statement])
            ):
                guards = (node for node in ast.walk(statement.node) if _catches_errors(node))
                optional |= _packages(part for guard in guards for part in vars(guard)["body"])
        absent = (name for name in wanted - optional if not self.is_own(name))
        self.stand_ins = {name for name in absent if not self.is_installed(name)}


@cache
def _is_in(folders: Sequence[str], package: str) -> bool:
    return PathFinder.find_spec(package, folders) is not None


def libraries(statements: Iterable[Statement]) -> set[str]:
    """The packages that these statements import, also inside their functions."""
    found = set()
    for names in (statement.names for statement in statements):
        found |= {path.partition(".")[0] for path in names.imports.values()}
        found |= {use.name for use in names.library_uses}
    return found


def _packages(trees: Iterable[ast.AST]) -> set[str]:
    imports = (node for tree in trees for node in ast.walk(tree) if isinstance(node, IMPORTS))
    return {path.partition(".")[0] for node in imports for _, path in imported(node)}


def _catches_errors(node: ast.AST) -> bool:
    is_with = isinstance(node, ast.With) and "suppress" in ast.dump(node.items[0])
    return is_with or isinstance(node, ast.Try)


class Inert:
    """Accepts whatever is done with a figure, and does nothing."""

    def _itself(self, *_arguments: Any, **_options: Any) -> Any:
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = _itself
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _itself

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert()

    def __exit__(self, *_error: object) -> None:
        return None

    def __iter__(self) -> Iterator[Any]:
        # `fig, (left, right) = plt.subplots(1, 2)` must get as many as it asks for.
        caller = sys._getframe(1)
        step = next(s for s in dis.get_instructions(caller.f_code) if s.offset >= caller.f_lasti)
        return iter([self] * (step.argval if step.opname == "UNPACK_SEQUENCE" else 0))


class _ProgressBar(Inert):
    def __init__(self, iterable: Iterable[Any] = (), *_arguments: Any, **_options: Any) -> None:
        self.iterable, self.n = iterable, 0

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)

    def update(self, n: int = 1) -> None:
        self.n += n

    write = Inert()


def _uncompiled(function: Any = None, *_arguments: Any, **_options: Any) -> Any:
    return function if callable(function) and not isinstance(function, Inert) else _uncompiled


class _StandIn(ModuleType):
    """A library that is not installed. Only what could affect a result does anything."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        members: dict[str, Any] = dict.fromkeys(_DRAWING.split(), Inert())
        if name.startswith("tqdm"):
            members = {"tqdm": _ProgressBar, "trange": lambda *n, **_: _ProgressBar(range(*n))}
        elif name == "numba":
            members = {"jit": _uncompiled, "njit": _uncompiled, "prange": range}
        elif name == "pylab":
            for module in (np, np.random, np.linalg):
                names = set(module.__all__) & set(vars(module))
                names -= {"abs", "bool", "max", "min", "pow", "round"}
                members |= {"np": np, **{name: getattr(module, name) for name in names}}
        vars(self).update(members, __all__=list(members))

    __getattr__ = Inert.__getattr__
