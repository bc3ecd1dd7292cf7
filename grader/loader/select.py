"""Which statements must run. Skipping the others saves time, and must not change any result.

A statement runs if it binds a name that the graded code needs, or could change something that the
code can see: a list or another *mutable* value, an attribute of a module, or a library's settings.
Which values are mutable is not guessed from the text. They are looked at once the chosen statements
have run, and if that calls for more statements, the work is loaded again with those.
"""

import ast
import builtins
import numbers
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from types import BuiltinFunctionType, FunctionType, ModuleType

import numpy as np

from grader.loader.imports import COSMETIC, Importer
from grader.loader.names import How
from grader.loader.parse import Statement

# With these, code can reach a variable without naming it, so nothing may be skipped.
_REFLECTION = {
    *("exec", "eval", "globals", "locals", "vars", "__import__", "__builtins__", "builtins"),
    *("importlib", "inspect", "runpy", "gc", "__main__"),
}
_REFLECTIVE_ATTRIBUTES = {
    *("modules", "_getframe", "__globals__", "__closure__", "__code__", "__defaults__"),
    *("__kwdefaults__", "__subclasses__", "__annotations__", "get_type_hints"),
}
# What is skipped cannot change how these libraries behave, except through their settings.
_PLAIN = {
    *("numpy", "math", "cmath", "itertools", "functools", "operator", "collections", "copy"),
    *("typing", "dataclasses", "abc", "enum", "numbers", "time", "warnings", "os", "sys"),
}
# Nor, almost surely, these. Any other library is taken to remember every use of it.
_NEARLY_PLAIN = {"scipy", "pandas", "sklearn", "statsmodels", "torch", "statistics", *COSMETIC}
_SETTING = re.compile(r"\.(set_|seterr|setbuf|use\b|options\b)|manual_seed")
_OF_THE_PROCESS = re.compile(r"warnings\.|signal\.|sys\.(set|path)|os\.(chdir|environ|putenv)")
_SHARED_RANDOMNESS = re.compile(r"numpy\.random\.(?!default_rng|[A-Z])|torch\.(rand|normal)")
_READS_FILES = re.compile("open|load|read|fromfile|genfromtxt|listdir|exists|isfile|glob|Path")
_WRITES_FILES = re.compile("(open|save|savez|savetxt|dump|to_csv|tofile|write_.*|makedirs|mkdir)$")
_PROCESS, _FILES, _RANDOMNESS = "<process>", "<files>", "<randomness>"
_IMMUTABLE = (
    *(numbers.Number, np.generic, str, bytes, range, type(None), type(...), np.dtype),
    *(ModuleType, np.ufunc, type(np.sum), re.Pattern),
)


class Selector:
    """The statements of all the student's files together, as if the files shared their names."""

    def __init__(self, statements: Sequence[Statement], importer: Importer) -> None:
        self._is_own, self._is_installed = cache(importer.is_own), importer.is_installed
        self._origins: dict[str, set[str]] = defaultdict(set)
        self._binders: dict[str, list[Statement]] = defaultdict(list)
        self._readers: dict[str, list[Statement]] = defaultdict(list)
        self._changers: dict[str, list[Statement]] = defaultdict(list)
        self._needs: dict[Statement, set[str]] = {}
        self._libraries: dict[Statement, set[str]] = {}
        # Modules and classes, whose attributes a function that is handed them may set.
        self._shared = {s.node.name for s in statements if isinstance(s.node, ast.ClassDef)}
        self._with_attributes: set[str] = set()
        self.must_run_all = False
        for statement in statements:
            self._index_bindings(statement)
        for statement in statements:
            self._index_uses(statement)

    def select(self, graded: Collection[str], mutable: Collection[str]) -> set[Statement]:
        return self.needed_by([*graded, "*", _PROCESS], mutable)

    def needed_by(self, names: Collection[str], mutable: Collection[str] = ()) -> set[Statement]:
        chosen: set[Statement] = set()
        # With True, merely mentioning the name may change a result.
        pending = [(name, False) for name in names]
        seen = set(pending)
        while pending:
            name, is_sensitive = pending.pop()
            changers = self._readers[name] if is_sensitive else self._changers[name]
            fresh = {(name, True)} if name in mutable else set()
            # Such a statement may define a function that makes the change, or an alias.
            fresh |= {(bound, True) for one in changers for bound in self._own_names(one) - {name}}
            for statement in (*changers, *self._binders[name]):
                if statement not in chosen:
                    chosen.add(statement)
                    fresh |= {(needed, False) for needed in self._needs[statement]}
                    fresh |= {(bound, True) for bound in statement.names.binds if bound in mutable}
            pending += fresh - seen
            seen |= fresh
        return chosen

    def is_plain(self, statements: Collection[Statement]) -> bool:
        """Whether they use only libraries on which a skipped statement surely has no effect."""
        return all(self._libraries[statement] <= _PLAIN for statement in statements)

    def may_read_attributes(self, name: str) -> bool:
        return name in self._with_attributes or bool(self._readers["getattr"])

    def reads_files(self, statements: Collection[Statement]) -> bool:
        needs = (self._needs[statement] for statement in statements)
        return self.must_run_all or any(_FILES in one or "__file__" in one for one in needs)

    def _own_names(self, statement: Statement) -> set[str]:
        imports = statement.names.imports.items()
        return statement.names.binds - {name for name, path in imports if not self._is_own(path)}

    def _index_bindings(self, statement: Statement) -> None:
        names = statement.names
        for name in names.binds:
            earlier, origin = self._binders[name], names.imports.get(name)
            # A block that imports NumPy once more need not be run for that.
            last = earlier[-1] if origin and earlier and not statement.is_import else None
            is_again = last and last.is_import and last.text.path == statement.text.path
            if not (last and is_again and last.names.imports[name] == origin):
                earlier.append(statement)
        for name, origin in names.imports.items():
            self._origins[name].add(origin)
            if "." not in origin or origin in sys.modules:
                self._shared.add(name)
        for name in names.binds_later:
            self._changers[name].append(statement)

    def _index_uses(self, statement: Statement) -> None:
        names = statement.names
        needs = self._needs[statement] = set(names.reads)
        libraries = self._libraries[statement] = set()
        changes = set()
        for use in names.uses:
            if use.attributes and use.name not in self._shared:
                self._with_attributes.add(use.name)
            is_passed_on = use.how == "read" and not use.attributes
            if use.how == "store" or (is_passed_on and use.name in self._shared):
                changes.add(use.name)
        for path, how, is_imported in self._paths(statement):
            words = path.split(".")
            self.must_run_all |= words[0] in _REFLECTION
            if is_imported and self._is_own(path):
                needs.update(words)
                changes.update(words if how == "store" else ())
                self.must_run_all |= how == "read" and len(words) == 1
            elif is_imported and self._is_installed(words[0]):
                libraries.add(words[0])
                needs.update([f"<{words[0]}>", f"<{'.'.join(words[:2])}>"])
                changes.update(_library_changes(path, how))
                needs.update(changes & {_RANDOMNESS})
            if how == "call":
                needs.update([_FILES] if _READS_FILES.match(words[-1]) else ())
                changes.update([_FILES] if _WRITES_FILES.match(words[-1]) else ())
        for path in names.imports.values():
            if self._is_own(path):
                needs.update(path.split("."))
                self._binders[_PROCESS].append(statement)  # Its top level may change anything.
        # `import numpy.matlib` serves `np.matlib` too, though it binds another name.
        if isinstance(statement.node, ast.Import | ast.ImportFrom):
            module = getattr(statement.node, "module", None) or statement.node.names[0].name
            self._binders[f"<{module}>"] += [statement] if "." in module else []
        self.must_run_all |= not _REFLECTIVE_ATTRIBUTES.isdisjoint(names.attributes)
        for name in needs:
            self._readers[name].append(statement)
        for name in changes:
            self._changers[name].append(statement)

    def _paths(self, statement: Statement) -> set[tuple[str, How, bool]]:
        """Each use spelt in full (`la.inv` is `numpy.linalg.inv`), and whether it is imported."""
        names, stars = statement.names, self._origins.get("*", ())
        paths = {(".".join((u.name, *u.attributes)), u.how, True) for u in names.library_uses}
        for name, attributes, how in {(use.name, use.attributes, use.how) for use in names.uses}:
            origins = self._origins.get(name, set())
            if not origins and (how == "call" or name in _REFLECTION):
                paths.add((".".join((name, *attributes)), how, False))
            if stars and not self._binders[name] and not hasattr(builtins, name):
                origins = {star[:-1] + name for star in stars}
            for origin in origins:
                paths.add((".".join((origin, *attributes)), how, True))
        return paths


@cache
def _library_changes(path: str, how: How) -> list[str]:
    """A library's state is a variable like any other, with a name in angle brackets."""
    package = path.partition(".")[0]
    is_known = package in _PLAIN or package in _NEARLY_PLAIN
    changes = {
        f"<{package}>": not is_known or how == "store" or _SETTING.search(path),
        _PROCESS: _OF_THE_PROCESS.match(path),
        _RANDOMNESS: _SHARED_RANDOMNESS.match(path),
    }
    return [name for name, is_changed in changes.items() if is_changed]


def is_mutable(value: object, own_modules: Collection[str], depth: int = 0) -> bool:
    """Whether using the value could change it, or something that it holds."""
    parts: Collection[object]
    if isinstance(value, _IMMUTABLE):
        return False
    if isinstance(value, BuiltinFunctionType):
        parts = [value.__self__]
    elif isinstance(value, FunctionType | type) and value.__module__ not in own_modules:
        return False
    elif isinstance(value, type):
        own = (item for item in vars(value).items() if not item[0].startswith("_abc"))
        parts = [part for name, part in own if not name.startswith("__") or callable(part)]
        if any(_sets_class_attributes(part) for part in parts):
            return True
        parts = [*parts, *value.__bases__]
    elif isinstance(value, FunctionType):
        code = value.__code__
        if set(code.co_freevars) - {"__class__"}:
            return True
        parts = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    elif isinstance(value, tuple | frozenset):
        parts = value
    else:
        return not isinstance(value, staticmethod | property)
    return depth > 4 or any(is_mutable(part, own_modules, depth + 1) for part in parts)


def _sets_class_attributes(method: object) -> bool:
    code = getattr(method, "__code__", None)
    return bool(code and {"type", "__class__", "cls"} & {*code.co_names, *code.co_varnames})
