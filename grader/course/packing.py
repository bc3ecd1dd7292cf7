"""Turning an author's functions into `Code`, with only what they refer to."""

import ast
import copy
import inspect
import linecache
import sys
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.course.faults import location
from grader.course.leaks import is_public
from grader.errors import CourseError
from grader.loader.names import Names
from grader.protocol.cells import Kind
from grader.protocol.kinds import kind_of
from grader.protocol.recipes import MODULE, Code, Imported, Seeded

PACKAGE_PREFIX = "_course_"
_PLAIN = (type(None), int, float, complex, str, bytes, set, frozenset, np.ndarray, np.generic, Kind)
_OWN = "method"
_NAMESPACE = "module = __import__('types').SimpleNamespace(**members)"


class Members(dict[str, Any]):
    """Stands for one of the solution's modules, with only what some code takes from it."""


def pack(value: Any, from_solution: bool = False, within: tuple[Any, ...] = ()) -> Any:
    """`value` as the wire format takes it. The solution's code goes only when asked for."""
    # A handle's `__class__` is the student's, so its real type is asked for first.
    if type(value).__name__ == "Handle" or isinstance(value, _PLAIN) or kind_of(type(value)):  # type: ignore[arg-type]
        return value
    if isinstance(value, list | tuple | range):
        items = [pack(item, from_solution, within) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, Members):
        if not from_solution:
            raise _sends_solution("a module of the solution", within)
        return Code("module", _NAMESPACE, pack({"members": {**value}}, True, within), (), {})
    if isinstance(value, dict):
        return {key: pack(item, from_solution, within) for key, item in value.items()}
    if isinstance(value, np.random.Generator):
        return Seeded(int(value.integers(2**63)))  # So that its own state stays behind.
    if not is_authors(value):
        return _imported(value)
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__
    if isinstance(value, ModuleType) or (
        module.split(".")[1:2] == ["solution"] and not from_solution
    ):
        raise _sends_solution(value.__name__.rpartition(".")[2], within)
    if value in within:
        raise CourseError(f"{location(value)}: functions that call each other cannot be sent.")
    inner = (*within, value)
    name, source = _source(value)
    scope = {key: pack(item, from_solution, inner) for key, item in references(value).items()}
    defaults = pack(getattr(value, "__defaults__", None) or (), from_solution, inner)
    keywords = pack(getattr(value, "__kwdefaults__", None) or {}, from_solution, inner)
    return Code(name, source, scope, defaults, keywords)


def _sends_solution(name: str, within: tuple[Any, ...]) -> CourseError:
    user = location(within[-1]) if within else "A check's argument"
    return CourseError(
        f"{user} refers to {name}, which would send the solution to the student's "
        "process. Write what it needs in the check's own file."
    )


def references(defined: Any) -> dict[str, Any]:
    """The outer variables that a function or class reads, itself apart."""
    if isinstance(defined, FunctionType):
        cells = (cell.cell_contents for cell in defined.__closure__ or ())
        closure = dict(zip(defined.__code__.co_freevars, cells, strict=True))
        owner = defined.__globals__.get(defined.__qualname__.partition(".")[0])
        methods = vars(owner).items() if isinstance(owner, type) else ()
        visible = defined.__globals__ | closure | {_OWN + name: one for name, one in methods}
    else:
        visible = vars(sys.modules[defined.__module__])
    own_name, source = _source(defined)
    found: dict[str, Any] = {}
    for name, *attributes in _paths_read(source):
        if name in visible and name != own_name:
            _take(found, name, visible[name], attributes)
    return found


def _take(found: dict[str, Any], name: str, value: Any, attributes: list[str]) -> None:
    is_inner = isinstance(value, ModuleType) and value.__name__.split(".")[1:2] == ["solution"]
    if not (is_inner and is_authors(value) and attributes and attributes[0] in vars(value)):
        found[name] = value
    elif isinstance(members := found.setdefault(name, Members()), Members):
        _take(members, attributes[0], vars(value)[attributes[0]], attributes[1:])


def reached(defined: Any) -> set[Any]:
    """The author's other functions and classes that `defined` uses, at any remove."""
    found, pending = set(), [defined]
    while pending:
        value = pending.pop()
        if isinstance(value, staticmethod | classmethod):
            pending.append(value.__func__)
        elif isinstance(value, list | tuple | dict):
            pending += value.values() if isinstance(value, dict) else value
        elif callable(value) and is_authors(value) and value not in found:
            found.add(value)
            pending += references(value).values()
    return {one for one in found if one is not defined}  # A fitted model or a table has no hash.


def is_authors(value: Any) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__.startswith(PACKAGE_PREFIX)
    return isinstance(value, FunctionType | type) and (
        value.__module__.startswith(PACKAGE_PREFIX) or value.__module__ == MODULE
    )


def _imported(value: Any) -> Imported:
    if isinstance(value, ModuleType):
        return Imported(value.__name__)
    name = getattr(value, "__name__", "")
    homes = (getattr(value, "__module__", None) or "", "numpy", "scipy.special")
    module = next((one for one in homes if getattr(sys.modules.get(one), name, None) is value), "")
    if not module:
        raise TypeError(
            f"a {type(value).__name__} cannot be sent to the student's code. "
            "Use plain values, arrays, tables, tensors, generators or functions, and build "
            "anything else in a `script=`."
        )
    return Imported(module, (name,))


@cache
def _paths_read(source: str) -> list[tuple[str, ...]]:
    uses = Names(ast.parse(source).body[0]).uses
    return sorted({(use.name, *use.attributes) for use in uses if use.name[:2] != "__"})


def source_of(defined: Any) -> str:
    return _source(defined)[1]


def _source(defined: Any) -> tuple[str, str]:
    if isinstance(defined, FunctionType):
        code = defined.__code__
        return _function_source(_text(code.co_filename), code)
    tree = _tree(_text(inspect.getfile(defined)))
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.name == defined.__name__:
            return node.name, ast.unparse(node)
    raise CourseError(f"The class {defined.__name__} must be defined at the top of its file.")


@cache
def _function_source(text: str, code: CodeType) -> tuple[str, str]:
    """The definition without decorators or defaults, which have already been evaluated."""
    found = [
        node
        for node in ast.walk(_tree(text))
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and (getattr(node, "decorator_list", None) or [node])[0].lineno == code.co_firstlineno
    ]
    if len(found) != 1:
        raise CourseError(
            f"{code.co_filename}, line {code.co_firstlineno}: put each lambda on its own line."
        )
    node = copy.deepcopy(found[0])
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.Lambda):
        return "_lambda", f"_lambda = {ast.unparse(node)}"
    node.decorator_list = []
    for owner in _tree(text).body:
        if isinstance(owner, ast.ClassDef) and found[0] in owner.body and node.args.args:
            _detach(node, owner)
    return node.name, ast.unparse(node)


def _detach(method: ast.FunctionDef, owner: ast.ClassDef) -> None:
    """Make it work in a student's class, which has none of the solution's private methods."""
    this = method.args.args[0].arg
    plain = (one for one in owner.body if isinstance(one, ast.FunctionDef))
    private = {one.name for one in plain if not (one.decorator_list or is_public(one.name))}
    theirs = f"[c for c in type({this}).__mro__ if c.__name__ == {owner.name!r}][0]"
    for call in [node for node in ast.walk(method) if isinstance(node, ast.Call)]:
        match call.func:
            case ast.Name("super"):
                call.args = [ast.parse(theirs, mode="eval").body, ast.Name(this)]
            case ast.Attribute(ast.Name(name), called) if name == this and called in private:
                call.func, call.args = ast.Name(_OWN + called), [ast.Name(this), *call.args]


def _text(filename: str) -> str:
    return "".join(linecache.getlines(filename))


_tree = cache(ast.parse)
