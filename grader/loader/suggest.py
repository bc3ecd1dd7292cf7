"""What a student may have meant by a name. One is suggested only if it is in scope and fits."""

import ast
import builtins
import inspect
import re
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from grader.text import closest

_CONSTANTS = ("pi", "inf", "nan", "newaxis")
_OTHER_SPELLINGS = {"ln": "log", "len": "size", "power2": "square", "avg": "mean"}


def in_scope(name: str, code: str, frames: Sequence[FrameType]) -> str | None:
    """`frames` are the student's, and `code` is the line of the last one."""
    frame, call = frames[-1], _call_of(name, code)
    running = {one.f_code for one in frames}
    values = {**(vars(builtins) if call else {}), **frame.f_globals, **frame.f_locals}

    def fits(value: Any) -> bool:
        if not call:
            return not inspect.isroutine(value)
        return getattr(value, "__code__", None) not in running and _accepts(value, call)

    others = (one for one in values if one != name and one[:2] != "__")
    meant = closest(name, (one for one in others if fits(values[one])))
    parameters = frame.f_code.co_varnames[: frame.f_code.co_argcount]
    # As `lam` for `lambda_`.
    longer = [one for one in parameters if len(name) > 2 and one.startswith(name) and not call]
    return meant or (longer[0] if len(longer) == 1 else None)


def in_numpy(name: str, code: str) -> str | None:
    """The path of a function, module or constant that is written without its `np.`."""
    is_dotted = re.search(rf"\b{re.escape(name)}\.", code)
    for prefix, module in (("", np), ("linalg.", np.linalg)):
        value = getattr(module, name, None) if name in dir(module) else None
        if isinstance(value, ModuleType) and is_dotted:
            return name
        if name in _CONSTANTS or (callable(value) and re.search(rf"\b{re.escape(name)} *\(", code)):
            return prefix + name
    return None


def numpy_attribute(name: str, module: ModuleType) -> str | None:
    """Its names are so many and so short that only one slip of a finger is evidence."""
    if module is np and name in _OTHER_SPELLINGS:
        return _OTHER_SPELLINGS[name]
    if module is np and name in dir(np.linalg):
        return f"linalg.{name}"
    near = [one for one in dir(module) if one[0] != "_" and _one_slip(name.lower(), one.lower())]
    return near[0] if len(near) == 1 else None


def _one_slip(typed: str, meant: str) -> bool:
    short, long = sorted((typed, meant), key=len)
    if len(short) < len(long):
        return any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    wrong = [at for at in range(len(long)) if short[at] != long[at]]
    return len(wrong) < 2 or (wrong == [wrong[0], wrong[0] + 1] and sorted(short) == sorted(long))


def _statement(code: str) -> ast.AST:
    for text in (code, f"{code} pass"):
        with suppress(SyntaxError, ValueError):
            return ast.parse(textwrap.dedent(text))
    return ast.Pass()


def _call_of(name: str, code: str) -> ast.Call | bool:
    """True for a call that goes on beyond this line, so that its arguments are not known."""
    calls = (node for node in ast.walk(_statement(code)) if isinstance(node, ast.Call))
    own = (call for call in calls if isinstance(call.func, ast.Name) and call.func.id == name)
    return next(own, bool(re.search(rf"\b{re.escape(name)} *\(", code)))


def _accepts(value: Any, call: ast.Call | bool) -> bool:
    if not inspect.isfunction(value) or isinstance(call, bool):
        return callable(value)
    try:
        inspect.signature(value).bind(*call.args, **{str(one.arg): 0 for one in call.keywords})
    except TypeError:
        return False
    return True


def converted_size(code: str, scope: Mapping[str, Any]) -> int | None:
    """How many entries the line takes as one number, if that can be found on copies of its data."""
    for node in ast.walk(_statement(code)):
        match node:
            case ast.Call(ast.Name("float" | "int"), [value]):
                pass
            case ast.Assign([ast.Subscript()], value) | ast.AugAssign(ast.Subscript(), _, value):
                pass
            case _:
                continue
        names = {one.id for one in ast.walk(value) if isinstance(one, ast.Name)} & scope.keys()
        # The student's own functions are not run a second time.
        if any(inspect.isfunction(scope[name]) for name in names):
            return None
        with suppress(Exception):
            own = {n: scope[n] if inspect.ismodule(scope[n]) else deepcopy(scope[n]) for n in names}
            result = eval(compile(ast.Expression(value), "<line>", "eval"), own)
            if np.ndim(result):
                return int(np.size(result))
    return None
