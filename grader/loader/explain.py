"""What stops a right idea, in the student's terms."""

import ast
import errno
import re
import traceback
from collections.abc import Iterator
from types import FrameType, ModuleType

from grader.loader.forbid import Shortcut, forbidden
from grader.loader.names import DEFINITIONS, FUNCTIONS, arguments
from grader.loader.parse import Broken, Statement
from grader.loader.reach import OwnFunction, Reach
from grader.loader.run import File, Program, StoppedEarlier
from grader.loader.suggest import converted_size, in_numpy, in_scope, numpy_attribute
from grader.protocol.work import Problem, Wanted
from grader.scorecard import Place
from grader.text import closest, one_line, plural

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
_SIZES = ("m", "n", "N")
_DATA_NAMES = (*_SIZES, "X", "x", "Y", "y")
_NO_PROCESSES = (
    "Graded code may not start other processes. Use a loop, or "
    "`concurrent.futures.ThreadPoolExecutor`, and set options such as `num_workers` to 0."
)
_NO_NETWORK = "Graded code may not use the network. Hand in the data beside your work."
_NO_FILES = "Graded code may use only the files in its working folder. Use a relative path."
# By a module that the exception passed through.
_REFUSALS = {
    **dict.fromkeys(("multiprocessing", "subprocess", "joblib", "loky"), _NO_PROCESSES),
    **dict.fromkeys(("socket", "urllib", "http", "requests", "urllib3"), _NO_NETWORK),
}


def explain(program: Program, error: BaseException, depth: int = 0) -> Problem | None:
    file, place, frames = program.main, None, []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if here := program.place(frame.f_code.co_filename, line):
            file, place = program.files[here.file], here
            frames.append(frame)
    name = getattr(error, "name", None) or ""
    if isinstance(error, Shortcut):
        return forbidden(error.rule, place)
    if isinstance(error, SyntaxError):
        at = program.place(error.filename or "", error.lineno or 1)
        return Problem("syntax_error", f"Syntax error: {error.msg}.", at) if at else None
    if isinstance(error, NameError) and name and not isinstance(error, UnboundLocalError):
        return why_absent(program, file, name, place, depth) or _undefined(
            program, file, name, place, frames
        )
    if isinstance(error, AttributeError):
        return _no_attribute(program, name or _quoted_last(error), error, place, depth)
    if isinstance(error, ImportError):
        return _failed_import(program, error, place, depth)
    if isinstance(error, OSError | MemoryError):
        return departure(error, place)
    # Elsewhere, as in `math.exp(z)`, the array is seldom of one element and never did work.
    converts = place and re.search(r"\b(float|int)\(|\]\s*[-+]?=[^=]", place.code)
    if converts and any(_NOT_A_SCALAR.search(_text(cause)) for cause in (error, error.__cause__)):
        scope = {**frames[-1].f_globals, **frames[-1].f_locals}
        if (size := converted_size(converts.string, scope) or 0) > 1:
            return None
        message = (
            "An array with one element is used as a number, which NumPy no longer allows. "
            "Take the number out with `.item()`."
            if size
            else "An array is used as one number. If it has several elements, a sum or an index is "
            "missing. If it has one, take it out with `.item()`, as NumPy no longer does that."
        )
        return Problem("removed_numpy", message, place, "version")
    return None


def departure(error: BaseException, place: Place | None) -> Problem | None:
    """Where the cause lies with what the grader lacks or refuses, whatever the rest of the work."""
    if isinstance(error, OSError | MemoryError):
        frames = traceback.walk_tb(error.__traceback__)
        packages = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames}
        return _refused(error, packages, place)
    if isinstance(error, ImportError):
        return _lacking(f"`{error.name or 'this library'}`", place)
    if isinstance(error, AttributeError) and "module 'numpy'" in _text(error):
        name = _quoted_last(error)
        return _removed(f"np.{name}", _REMOVED[name], place) if name in _REMOVED else None
    return None


def _text(error: BaseException | None) -> str:
    """The message, without running a student's own `__str__`."""
    return error.args[0] if error and error.args and isinstance(error.args[0], str) else ""


def _quoted_last(error: AttributeError) -> str:
    found = re.search(r"has no attribute '(\w+)'|`(?:np\.)?(\w+)` was removed", _text(error))
    return (found[1] or found[2]) if found else ""


def _refused(error: OSError | MemoryError, packages: set[str], at: Place | None) -> Problem | None:
    message = next((_REFUSALS[name] for name in _REFUSALS if name in packages), None)
    if isinstance(error, PermissionError):
        message = message or (_NO_FILES if error.filename else _NO_PROCESSES)
    elif isinstance(error, MemoryError) or error.errno == errno.EFBIG:
        message = "This needs more memory or disk space than graded code may use."
    if message:
        return Problem("blocked", message, at, "sandbox")
    if isinstance(error, FileNotFoundError):
        # NumPy's readers name the file only in their message.
        path = one_line(str(error.filename or _text(error).removesuffix(" not found.")), 100)
        message = f"There is no file {path} here. Hand it in too, or use the function's arguments."
        if re.match(r"[/~\\]|[A-Za-z]:", path):
            message = f"The path {path} does not exist here. Use a relative path."
        return Problem("missing_file", message, at, "file")
    return None


def _no_attribute(
    program: Program, name: str, error: AttributeError, at: Place | None, depth: int
) -> Problem | None:
    owner = error.obj
    for path, module in program.importer.modules.items():
        if owner is module:
            return why_absent(program, program.files[path], name, at, depth)
    package = owner.__name__.partition(".")[0] if isinstance(owner, ModuleType) else ""
    if name in _REMOVED and (package == "numpy" or "module 'numpy'" in _text(error)):
        return _removed(f"np.{name}", _REMOVED[name], at)
    if name in _REMOVED_METHODS and type(owner).__module__ == "numpy":
        return _removed(f".{name}()", _REMOVED_METHODS[name], at)
    if package == "numpy" and "was removed" in _text(error):
        return Problem("removed_numpy", one_line(_text(error)), at, "version")
    if package == "numpy" and isinstance(owner, ModuleType):
        if meant := numpy_attribute(name, owner):
            return Problem("misspelt", f"NumPy has no `{name}`. Did you mean `{meant}`?", at)
        return Problem("unknown_attribute", f"`{owner.__name__}` has no `{name}`.", at)
    if package and package != "numpy":
        message = (
            f"The grader's `{package}` has no `{name}`. Check the spelling; it may also belong to "
            "another version."
        )
        return Problem("unknown_attribute", message, at, "version")
    return None


def _removed(old: str, new: str, place: Place | None) -> Problem:
    message = f"`{old}` was removed from NumPy. Write `{new}`."
    return Problem("removed_numpy", message, place, "version")


def _failed_import(program: Program, error: ImportError, at: Place | None, depth: int) -> Problem:
    member = re.match(r"cannot import name '(\w+)'", _text(error))
    if member and error.name == "numpy" and member[1] in _REMOVED:
        return _removed(f"np.{member[1]}", _REMOVED[member[1]], at)
    for path, module in program.importer.modules.items():
        if member and error.name == module.__name__:
            absent = Problem("missing_import", f"{path} defines no `{member[1]}`.", at)
            return why_absent(program, program.files[path], member[1], at, depth) or absent
    what = f"`{member[1]}` from `{error.name}`" if member else f"`{error.name or 'this library'}`"
    return _lacking(what, at)


def _lacking(what: str, at: Place | None) -> Problem:
    message = (
        f"The grader cannot import {what}. Hand in any file of your own that you import. "
        "A library must be installed where the work is checked, and NumPy always is."
    )
    return Problem("missing_import", message, at, "library")


def why_absent(
    program: Program, file: File, name: str, place: Place | None, depth: int = 0
) -> Problem | None:
    """Why a name that the file does bind has no value."""
    if name in program.graded and not file.binders[name]:
        file = program.home(name)
    binders = file.binders[name][::-1]
    if not binders:
        return None
    statement = next((one for one in binders if one in program.failures), binders[0])
    error = program.failures.get(statement)
    cause = explain(program, error, depth + 1) if error and depth < _DEEPEST else None
    is_code = statement.is_definition or name in statement.names.imports or name in program.graded
    if cause and (is_code or cause.id in ("syntax_error", "removed_numpy", "blocked")):
        if depth or not place or not statement.is_definition:
            return cause
        message = f"This needs `{name}`, which cannot be used. {cause.message}"
        return Problem(cause.id, message, cause.place, cause.departure)
    if is_code:
        message = f"`{name}` has no value after this statement{_fate(error)}."
        return Problem("not_loaded", message, statement.place)
    message = (
        f"`{name}` is a variable from outside the function ({statement.place}), and it has no "
        f"value when the function is graded{_fate(error)}. Work it out from the arguments."
    )
    return Problem("notebook_variable", message, place)


def failed_value(program: Program, file: File, name: str) -> Problem | None:
    """The first error on the way to a variable, if the last statement to assign it failed."""
    failed, error = None, None
    for _ in range(_DEEPEST):
        last = next((one for one in file.binders[name][::-1] if one in program.chosen), None)
        if last not in program.failures or last is failed:
            break
        failed, error = last, program.failures[last]
        name = error.name or "" if isinstance(error, NameError) else ""
    if not failed or not error:
        return None
    frames = traceback.walk_tb(error.__traceback__)
    places = [program.place(frame.f_code.co_filename, line) for frame, line in frames]
    place = next(filter(None, reversed(places)), failed.place)
    if isinstance(error, StoppedEarlier):
        return Problem("not_loaded", f"It has no value{_fate(error)}.", place)
    cause = explain(program, error)
    if cause and cause.id != "notebook_variable":
        return cause
    text = one_line(f"{type(error).__name__}: {_text(error)}".removesuffix(": "), 200)
    return Problem("not_loaded", f"It has no value, because this line raised {text}", place)


def _fate(error: BaseException | None) -> str:
    if isinstance(error, StoppedEarlier):
        return f": that line {'took too long' if error.args == ('timeout',) else 'was stopped'}"
    return f": that line raised {type(error).__name__}" if error else ""


def _undefined(
    program: Program, file: File, name: str, place: Place | None, frames: list[FrameType]
) -> Problem:
    if name in _USUAL_IMPORTS:
        message = f"`{name}` is never imported. Add `{_USUAL_IMPORTS[name]}` at the top."
        return Problem("missing_import", message, place)
    if name in program.graded:
        return Problem("missing", f"This needs `{name}`, which is not defined.", place)
    code = place.code if place else ""
    if (path := in_numpy(name, code)) and not file.binders["*"]:
        alias = next((one for one in ("np", "numpy") if file.binders[one]), None)
        advice = f"Write `{alias}.{path}`." if alias else f"Import NumPy, and write `np.{path}`."
        return Problem("undefined_name", f"`{name}` is not defined. {advice}", place)
    if frames and (meant := in_scope(name, code, frames)):
        return Problem("misspelt", f"`{name}` is not defined. Did you mean `{meant}`?", place)
    for star in (one for one in file.binders["*"] if one in program.failures):
        library = star.names.imports["*"].removesuffix(".*")
        message = f"`{name}` is not defined. It may come from `{library}`, which the grader lacks."
        return Problem("missing_import", message, place, "library")
    if re.search(rf"\b{re.escape(name)} *\(", code):
        return Problem("undefined_name", f"No function `{name}` is defined in your file.", place)
    memory = " It may be left over in your notebook's memory." if place and place.cell else ""
    message = (
        f"`{name}` is neither an argument nor defined in your file.{memory} "
        "Work it out from the arguments."
    )
    return Problem("notebook_variable", message, place)


def missing(program: Program, file: File, name: str) -> Problem:
    """Why a graded name that no statement binds is not there."""
    definitions = [statement for statement in file.statements if statement.is_definition]
    rivals = file.statements if name in program.variables else definitions
    spare = {other: s for s in rivals for other in s.names.binds - program.graded}
    if written := closest(name, spare):
        message = f"There is no `{name}`, but there is a `{written}`. Rename it to `{name}`."
        return Problem("misspelt", message, spare[written].place)
    for statement in (one for one in definitions if name in one.source):
        for node in ast.walk(statement.node):
            if isinstance(node, DEFINITIONS) and node.name == name:
                message = (
                    f"`{name}` is defined inside `{min(statement.names.binds)}`. "
                    "Move it out, so that its `def` starts at the left margin."
                )
                return Problem("missing", message, statement.text.place(node.lineno))
    return Problem("missing", f"`{name}` is not defined. Keep the name that the starter gave it.")


def outside_variable(program: Program, reach: Reach, wanted: Wanted) -> Problem | None:
    """A variable from outside that a function seems to read in place of an argument."""
    for code, name in reach.variables:
        binders = program.files[code.text.path].binders[name]
        binder = program.files[code.text.path].bound_by.get(name) or next(iter(binders[::-1]), None)
        is_data = binder and not (binder.is_definition or name in binder.names.imports)
        if binder and is_data and (problem := _in_place_of_an_argument(name, binder, code, wanted)):
            return problem
    return None


def _in_place_of_an_argument(
    name: str, binder: Statement, code: OwnFunction, wanted: Wanted
) -> Problem | None:
    if not isinstance(code.node, FUNCTIONS):
        return None
    nodes = [n for part in code.node.body for n in ast.walk(part) if isinstance(n, ast.Name)]
    lines = [node.lineno for node in nodes if node.id == name]
    parameters = [argument.arg for argument in arguments(code.node)]
    used = {"self", *(node.id for node in nodes)}
    unused = [parameter for parameter in parameters if parameter not in used]
    is_size = re.search(r"\blen\(|\.shape|\.size|loadtxt|read_csv", binder.source)
    is_constant = name.lstrip("_").isupper() and len(name) > 1
    looks_like_data = name in _DATA_NAMES or is_size or name in wanted.parameters
    is_odd = (unused and not is_constant) or looks_like_data or closest(name, parameters)
    if not lines or name in parameters or not is_odd:
        return None
    # A size is no argument under another name, and nor is one of several unused ones, by itself.
    only = unused[0] if len(unused) == 1 and not is_size and name not in _SIZES else None
    meant = closest(name, parameters) or only
    advice = f"Use the argument `{meant}`." if meant else "Work it out from the arguments."
    message = f"`{name}` is read from outside the function ({binder.place}). {advice}"
    return Problem("notebook_variable", message, code.text.place(min(lines)))


def notes(program: Program, file: File) -> Iterator[str]:
    """What the scorecard says about the parts of a file that were left out."""
    skipped = [statement for statement in file.statements if statement not in program.chosen]
    broken = [one for one in skipped if isinstance(one.node, Broken)]
    broken += [one for one in file.statements if _is_passed_over(one, program, file)]
    if broken:
        yield f"Skipped {plural(len(broken), 'statement')} with a syntax error, {_from(broken)}."
    if runs := [
        one for one in skipped if not (one.is_definition or one.guarded) and _computes(one)
    ]:
        count = plural(len(runs), "top-level statement")
        yield f"Skipped {count} that the exercises do not need, {_from(runs)}."
    for name in sorted(program.graded & file.bound_by.keys() - program.variables):
        times = len([one for one in file.binders[name] if one.is_definition and not one.guarded])
        if times > 1:
            last = file.bound_by[name].place
            yield f"`{name}` is defined {times} times; the last one counts ({last})."


def _is_passed_over(statement: Statement, program: Program, file: File) -> bool:
    """It does not parse, and another statement supplies its names."""
    is_broken = isinstance(statement.node, Broken) and statement in program.chosen
    return is_broken and statement.names.binds <= file.space.keys()


def _computes(statement: Statement) -> bool:
    is_loop = isinstance(statement.node, ast.For | ast.While)
    return is_loop or any(use.how == "call" for use in statement.names.uses)


def _from(statements: list[Statement]) -> str:
    return f"{'at' if len(statements) == 1 else 'the first at'} {statements[0].place}"
