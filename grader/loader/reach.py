"""What a graded function uses, found by following the objects that its names stand for."""

import ast
import gc
import inspect
import sys
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from grader.loader.names import FUNCTIONS, Names, Use
from grader.loader.parse import Statement, Text
from grader.scorecard import Place

_ABSENT: Any = object()
_LIBRARY_FUNCTIONS = (BuiltinFunctionType, np.ufunc, type(np.sum))
_MOST_PARTS, _DEEPEST = 200, 3


class OwnFunction(NamedTuple):
    """One of the student's functions, and the variables that it can see."""

    node: ast.AST
    names: Names
    text: Text
    scope: Mapping[str, Any]
    function: FunctionType | None = None


class Sources(NamedTuple):
    """How to find the student's own code."""

    # The statements of a file by its name in tracebacks, or none if the file is a library's.
    statements: Callable[[str], Sequence[Statement]]
    # The student's module with a dotted name, if there is one.
    module: Callable[[str], ModuleType | None]
    # The statements of a file, by its path, that should have bound a name which has no value.
    binders: Callable[[str, str], Sequence[Statement]] = lambda path, name: ()


class Reach:
    """What a variable was computed from is left out: naming a result of `lstsq` is no use of it."""

    def __init__(
        self,
        values: Sequence[object],
        answers: Mapping[str, object],
        sources: Sources,
        owner: object = None,
    ) -> None:
        """`owner` is the class of a method, whose other methods it calls through `self`."""
        self.code: list[OwnFunction] = []
        # The graded names that it reaches, directly or through the student's helpers.
        self.calls: set[str] = set()
        self.library_uses: list[tuple[str, Place | None]] = []
        # The globals that are neither functions nor modules, with the function that reads each.
        self.variables: list[tuple[OwnFunction, str]] = []
        self.methods: set[str] = set()
        # It uses an object, such as a dict or a `partial`, that may hold any function.
        self.is_opaque = False
        self._answers, self._sources, self._owner = answers, sources, owner
        self._seen: set[int] = set()
        for value in values:
            self._use(value, (), None, is_called=True)
        self._unread = 0
        self.read([])

    def read(self, more: Sequence[OwnFunction]) -> None:
        self.code += more
        while self._unread < len(self.code):  # It grows as it is read.
            self._read(self.code[self._unread])
            self._unread += 1

    def _read(self, code: OwnFunction) -> None:
        for name in sorted(code.names.attributes) if self._owner else ():
            if self._enter(member(self._owner, name), 0):
                self.methods.add(name)
        for use in sorted(code.names.library_uses, key=lambda use: use.line):
            if module := self._sources.module(use.name):
                self._follow(module, use, code)
            else:
                self._note(use.name, use, code)
        for use in sorted(code.names.uses, key=lambda use: use.line):
            value = code.scope.get(use.name, _ABSENT)
            self.calls.update(self._answers.keys() & {use.name})
            binders = self._sources.binders(code.text.path, use.name) if value is _ABSENT else ()
            if value is not _ABSENT:
                self._follow(value, use, code)
            elif binders and use.name in binders[-1].names.imports:
                origin = binders[-1].names.imports[use.name]
                self.calls.update(self._answers.keys() & {origin.rpartition(".")[2]})
                self._note(origin, use, code)
            elif binders and use.how == "call":  # Such as an alias of a helper that is broken.
                self.calls.update(self._answers.keys() & binders[-1].names.reads)
            if binders or not (
                value is _ABSENT or callable(value) or isinstance(value, ModuleType)
            ):
                self.variables.append((code, use.name))

    def _follow(self, value: object, use: Use, code: OwnFunction) -> None:
        attributes = use.attributes
        while attributes and isinstance(value, ModuleType) and self._is_own(value):
            self.calls.update(self._answers.keys() & attributes[:1])
            value, attributes = vars(value).get(attributes[0]), attributes[1:]
        self._use(value, attributes, (code.text, use.line), use.how == "call")

    def _is_own(self, module: ModuleType) -> bool:
        return self._sources.module(module.__name__) is module

    def _note(self, origin: str, use: Use, code: OwnFunction) -> None:
        self.library_uses.append((".".join((origin, *use.attributes)), code.text.place(use.line)))

    def _use(
        self, value: Any, attributes: Sequence[str], at: tuple[Text, int] | None, is_called: bool
    ) -> None:
        if not self._enter(value, 0) and (path := _library_name(value, is_called)):
            place = at and at[0].place(at[1])
            self.library_uses.append((".".join((path, *attributes)), place))

    def _enter(self, value: Any, depth: int) -> bool:
        """Take in the student's code that a value is or holds. True if it is theirs itself."""
        if isinstance(value, ModuleType | np.ndarray | str | int | float) or value is None:
            return False
        if isinstance(value, FunctionType | type):
            self.calls.update(name for name, answer in self._answers.items() if answer is value)
        is_own = self._is_own_code(value)
        if id(value) in self._seen or (depth > _DEEPEST and not is_own):
            return is_own
        self._seen.add(id(value))
        if isinstance(value, FunctionType):
            closure = dict(_closure(value))
            self.code += self._code_of(value, ChainMap(closure, value.__globals__))
            if self._owner:  # `super()` puts the whole class there, and calls none of it.
                closure = {name: closure[name] for name in closure if name != "__class__"}
            parts = [*closure.values(), *vars(value).values(), *(value.__defaults__ or ())]
        elif isinstance(value, type):
            parts = list(vars(value).values()) if is_own else []
            self.methods.update(vars(value) if is_own else ())
            for base in value.__bases__ if is_own else ():
                self._use(base, (), None, is_called=True)
        else:
            self.is_opaque |= not isinstance(value, _LIBRARY_FUNCTIONS)
            parts = [type(value), *gc.get_referents(value)[:_MOST_PARTS]]
        for part in parts:
            self._enter(part, 0 if is_own else depth + 1)
        return is_own

    def _is_own_code(self, value: object) -> bool:
        if isinstance(value, FunctionType):
            return bool(self._sources.statements(value.__code__.co_filename))
        home = (value if isinstance(value, type) else type(value)).__module__
        return isinstance(home, str) and self._sources.module(home) is not None

    def _code_of(self, function: FunctionType, scope: Mapping[str, Any]) -> Iterator[OwnFunction]:
        line, name = function.__code__.co_firstlineno, function.__code__.co_name
        for statement in self._sources.statements(function.__code__.co_filename):
            top = statement.node
            if not _first_line(top) <= line <= (top.end_lineno or 0):
                continue
            if isinstance(top, FUNCTIONS) and _first_line(top) == line and top.name == name:
                yield OwnFunction(top, statement.names, statement.text, scope, function)
                continue
            for node in ast.walk(top):
                is_function = isinstance(node, (*FUNCTIONS, ast.Lambda))
                if is_function and (getattr(node, "name", "<lambda>"), _first_line(node)) == (
                    name,
                    line,
                ):
                    yield OwnFunction(node, Names(node), statement.text, scope, function)


def member(owner: object, name: str) -> Any:
    """A method as the function that was written, without running any of the class's code."""
    found = inspect.getattr_static(owner, name, None)
    return found.__func__ if isinstance(found, staticmethod | classmethod) else found


def _first_line(node: Any) -> int:
    return int((getattr(node, "decorator_list", None) or [node])[0].lineno)


def _closure(function: FunctionType) -> Iterator[tuple[str, object]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            yield name, cell.cell_contents


def _library_name(value: Any, is_called: bool) -> str:
    """The dotted name of a module, function or class, or of the class of an object in use."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, np.ufunc):  # These do not say where they come from.
        special = vars(sys.modules.get("scipy.special", np))
        is_numpys = vars(np).get(value.__name__) is value or value.__name__ not in special
        return f"{'numpy' if is_numpys else 'scipy.special'}.{value.__name__}"
    with suppress(Exception):  # A default that could not be worked out raises when it is touched.
        if callable(value) and hasattr(value, "__name__"):
            return f"{value.__module__}.{value.__name__}"
    return f"{type(value).__module__}.{type(value).__name__}" if is_called else ""
