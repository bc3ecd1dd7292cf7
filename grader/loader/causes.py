"""What stops a right idea, in the learner's terms."""

import ast
import builtins
import difflib
import re
import sys
import traceback
from collections.abc import Iterable
from types import ModuleType

from grader.loader import shortcuts, syntax
from grader.loader.clock import TooSlow
from grader.loader.module import Module
from grader.loader.program import Program
from grader.loader.tripwire import Shortcut
from grader.protocol.work import Problem
from grader.scorecard import Place
from grader.text import one_line

_REMOVED = {
    **{name: name for name in ("float", "int", "complex", "object", "str", "bool")},
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), "np.inf"),
    **dict.fromkeys(("NaN", "NAN"), "np.nan"),
    "NINF": "-np.inf",
    "float_": "np.float64",
    "complex_": "np.complex128",
    "math": "math",
    "mat": "np.asmatrix",
    "asfarray": "np.asarray(..., dtype=float)",
    "asscalar": ".item()",
    "product": "np.prod",
    "cumproduct": "np.cumprod",
    "round_": "np.round",
    "in1d": "np.isin",
    "alltrue": "np.all",
    "sometrue": "np.any",
    "trapz": "np.trapezoid",
    "msort": "np.sort",
    "row_stack": "np.vstack",
    "rank": "np.ndim",
    "alen": "len",
    "unicode_": "np.str_",
}
_REMOVED_METHODS = {"ptp": "np.ptp(array)", "itemset": "array[index] = value"}
_USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    **{name: f"import {name}" for name in ("numpy", "math", "random", "copy", "time", "itertools")},
    "plt": "import matplotlib.pyplot as plt",
}
_NOT_A_SCALAR = re.compile(r"only 0-dimensional arrays can be converted|ndim > 0 to a scalar")
_DEEPEST = 8


def place_in(program: Program, filename: str, line: int) -> Place | None:
    for module in program.modules.values():
        if passage := module.outline.passages.get(filename):
            return passage.place(line)
    return None


def explain(program: Program, error: BaseException, depth: int = 0) -> Problem | None:
    module, place, scope = program.main, None, set[str]()
    for frame, line in traceback.walk_tb(error.__traceback__):
        if here := place_in(program, frame.f_code.co_filename, line):
            module, place = program.modules[here.file], here
            scope = {*frame.f_code.co_varnames, *frame.f_code.co_freevars, *scope}
    name = getattr(error, "name", None) or ""
    if isinstance(error, Shortcut):
        return shortcuts.forbidden(error.rule, place)
    if isinstance(error, SyntaxError):
        at = place_in(program, error.filename or "", error.lineno or 1)
        return Problem("syntax_error", f"Syntax error: {error.msg}.", at) if at else None
    if isinstance(error, NameError) and name and not isinstance(error, UnboundLocalError):
        return why_absent(module, name, place, depth) or _undefined(module, name, place, scope)
    if isinstance(error, AttributeError):
        return _no_attribute(program, error.obj, name or _quoted_last(error), error, place, depth)
    if isinstance(error, ImportError):
        return _failed_import(program, error, place, depth)
    # Elsewhere, as in `math.exp(z)`, the array is seldom of one element and never did work.
    converts = place and re.search(r"\b(float|int)\(|\]\s*[-+]?=[^=]", place.code)
    if converts and any(_NOT_A_SCALAR.search(_text(cause)) for cause in (error, error.__cause__)):
        message = (
            "This NumPy no longer treats an array as a number, even if it has just one element. "
            "Take the number out with `.item()`, or sum the array if it has more."
        )
        return Problem("removed_numpy", message, place)
    return None


def _text(error: BaseException | None) -> str:
    """The message, without running a learner's own `__str__`."""
    return error.args[0] if error and error.args and isinstance(error.args[0], str) else ""


def _quoted_last(error: AttributeError) -> str:
    found = re.search(r"has no attribute '(\w+)'|`(?:np\.)?(\w+)` was removed", _text(error))
    return (found[1] or found[2]) if found else ""


def _no_attribute(
    program: Program, owner: object, name: str, error: BaseException, at: Place | None, depth: int
) -> Problem | None:
    for module in program.modules.values():
        if owner is module.object:
            return why_absent(module, name, at, depth)
    is_numpy = isinstance(owner, ModuleType) and owner.__name__.startswith("numpy")
    if name in _REMOVED and (is_numpy or "module 'numpy'" in _text(error)):
        return _removed(f"np.{name}", _REMOVED[name], at)
    if name in _REMOVED_METHODS and type(owner).__module__ == "numpy":
        return _removed(f".{name}()", _REMOVED_METHODS[name], at)
    if is_numpy and "was removed" in _text(error):
        return Problem("removed_numpy", one_line(_text(error)), at)
    if is_numpy and (meant := closest(name, dir(owner))):
        return Problem("misspelt", f"NumPy has no `{name}`. Did you mean `{meant}`?", at)
    return None


def _removed(old: str, new: str, place: Place | None) -> Problem:
    return Problem("removed_numpy", f"`{old}` was removed from NumPy. Write `{new}`.", place)


def _failed_import(program: Program, error: ImportError, at: Place | None, depth: int) -> Problem:
    member = re.match(r"cannot import name '(\w+)'", _text(error))
    if member and error.name == "numpy" and member[1] in _REMOVED:
        return _removed(f"np.{member[1]}", _REMOVED[member[1]], at)
    for module in program.modules.values():
        if member and error.name == module.object.__name__:
            absent = Problem("missing_import", f"{module.path} defines no `{member[1]}`.", at)
            return why_absent(module, member[1], at, depth) or absent
    what = f"`{member[1]}` from `{error.name}`" if member else f"`{error.name or 'this library'}`"
    message = (
        f"The grader cannot import {what}. Hand in any file of your own that you import. "
        "A library must be installed where the work is checked, and NumPy always is."
    )
    return Problem("missing_import", message, at)


def why_absent(module: Module, name: str, place: Place | None, depth: int = 0) -> Problem | None:
    """Why a name that the file does bind has no value."""
    module = module.program.home(name, module)
    outline = module.outline
    binders = outline.candidates(name) or [s for s in outline.guarded[::-1] if name in s.binds]
    binders = binders or [s for s in module.effects.hidden_binders(name) if name in s.text]
    if not binders:
        return None
    statement = next((s for s in binders if s in module.failures), binders[0])
    error = module.failures.get(statement)
    cause = explain(module.program, error, depth + 1) if error and depth < _DEEPEST else None
    is_code = statement.is_definition or name in statement.imports or name in outline.graded
    if cause and (is_code or cause.id in ("syntax_error", "removed_numpy")):
        if depth or not place or not statement.is_definition:
            return cause
        message = f"This needs `{name}`, which cannot be used. {cause.message}"
        return Problem(cause.id, message, cause.place)
    if is_code:
        message = f"`{name}` has no value after this statement{_fate(error)}."
        return Problem("not_loaded", message, statement.place)
    message = (
        f"`{name}` is a variable from outside the function ({statement.place}), and it has no "
        f"value when the function is graded{_fate(error)}. Work it out from the arguments."
    )
    return Problem("notebook_variable", message, place)


def _fate(error: BaseException | None) -> str:
    if isinstance(error, TooSlow):
        return ": that line took too long"
    return f": that line raised {type(error).__name__}" if error else ""


def _undefined(module: Module, name: str, place: Place | None, scope: set[str]) -> Problem:
    if name in _USUAL_IMPORTS:
        message = f"`{name}` is never imported. Add `{_USUAL_IMPORTS[name]}` at the top."
        return Problem("missing_import", message, place)
    if name in module.program.graded:
        return Problem("missing", f"This needs `{name}`, which is not defined.", place)
    meant = closest(name, {*scope, *module.outline.binders, *dir(builtins)})
    if meant:
        return Problem("misspelt", f"`{name}` is not defined. Did you mean `{meant}`?", place)
    if star := module.lacks_star_import():
        library = star.imports["*"].removesuffix(".*")
        message = f"`{name}` is not defined. It may come from `{library}`, which the grader lacks."
        return Problem("missing_import", message, place)
    if place and re.search(rf"\b{re.escape(name)} *\(", place.code):
        hint = f" Did you mean `np.{name}`?" if hasattr(sys.modules["numpy"], name) else ""
        return Problem("undefined_name", f"No function `{name}` is defined.{hint}", place)
    message = (
        f"`{name}` is neither an argument nor defined in your file. It may be left over in your "
        "notebook's memory. Work it out from the arguments."
    )
    return Problem("notebook_variable", message, place)


def closest(name: str, others: Iterable[str], cutoff: float = 0.75) -> str | None:
    by_letters = {_letters(other): other for other in sorted(others) if other != name}
    matches = difflib.get_close_matches(_letters(name), by_letters, 1, cutoff)
    return by_letters[matches[0]] if matches else None


def _letters(name: str) -> str:
    return name.lower().replace("_", "")


def missing(module: Module, name: str) -> Problem:
    """Why a graded name that no statement binds is not there."""
    definitions = [s for s in module.outline.statements if s.is_definition]
    spare = {n: s for s in definitions for n in s.binds if n not in module.program.graded}
    if written := closest(name, spare):
        message = f"There is no `{name}`, but there is a `{written}`. Rename it to `{name}`."
        return Problem("misspelt", message, spare[written].place)
    for statement in definitions:
        for node in ast.walk(statement.node):
            if isinstance(node, syntax.DEFINITIONS) and node.name == name:
                message = (
                    f"`{name}` is defined inside `{min(statement.binds)}`. "
                    "Move it out, so that its `def` starts at the left margin."
                )
                return Problem("missing", message, statement.passage.place(node.lineno))
    return Problem("missing", f"`{name}` is not defined. Keep the name that the starter gave it.")
