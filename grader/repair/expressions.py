"""Small edits of one expression. Each function here gives the texts that might have been meant."""

import ast
import difflib
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from grader.repair.functions import NP
from grader.repair.sites import UNKNOWN, Draft, Site

Texts = Iterator[str]

SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.MatMult: "@",
    ast.Pow: "**",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
# Each operator, and those that it is written for by mistake.
MEANT = {
    "+": "-",
    "-": "+",
    "*": "/,@",
    "/": "*,//",
    "//": "/",
    "@": "*",
    "**": "*",
    "^": "**",
    "%": "//",
    "&": "|",
    "|": "&",
    "<": "<=,>,>=",
    "<=": "<,>=,>",
    ">": ">=,<,<=",
    ">=": ">,<=,<",
    "==": "!=,>=,<=",
    "!=": "==",
    "is": "==",
    "is not": "!=",
    "in": "not in",
    "not in": "in",
}
# The same for functions and methods. A colon leads from what is written to what is meant, and
# names with no colon between them are taken for each other.
_CONFUSED = """
    sum mean, median: mean, prod: sum, cumsum: sum, max min, argmax argmin, argmax max, argmin min,
    maximum minimum, max maximum, min minimum, std var, sort argsort, any all, zeros ones,
    empty: zeros, zeros_like ones_like, empty_like: zeros_like, log2 log10 log1p: log, log: log2,
    log exp, sin cos, abs square sqrt, floor ceil round, inv pinv, eig eigh, dot multiply outer,
    matmul multiply, add subtract, multiply divide, hstack vstack column_stack, tile repeat,
    append extend, split array_split, cov corrcoef, rand randn, triu tril, diag trace, int float,
    int round, logical_and logical_or, keys values, isna notna, head tail, idxmax idxmin,
    idxmax max, idxmin min, nlargest nsmallest, count nunique
"""
_MEANT_FOR: dict[str, list[str]] = {}
for _group in _CONFUSED.split(","):
    _written, _meant = _group.split(":")[0].split(), _group.split(":")[-1].split()
    for _name in _written:
        _MEANT_FOR.setdefault(_name, []).extend(one for one in _meant if one != _name)
_FORGOTTEN: dict[str, dict[str, Any]] = {
    **{name: {"ddof": 1} for name in ("std", "var")},
    **{name: {"dtype": "float"} for name in ("array", "asarray", "full")},
    **{f"{name}_like": {"dtype": "float"} for name in ("zeros", "ones", "empty", "full")},
    "cov": {"ddof": 0, "rowvar": False},
    "corrcoef": {"rowvar": False},
    "choice": {"replace": False},
    "meshgrid": {"indexing": "'ij'"},
    "sorted": {"reverse": True},
    "sort_values": {"ascending": False},
    "vander": {"increasing": True},
    "svd": {"full_matrices": False},
}
_REDUCTIONS = {
    *("sum", "mean", "std", "var", "max", "min", "amax", "amin", "argmax", "argmin", "prod"),
    *("median", "norm", "any", "all", "count_nonzero", "average", "logsumexp", "ptp"),
}
_ALONG_AN_AXIS = {"cumsum", "sort", "argsort", "concatenate", "stack", "append", "insert", "diff"}
_PRODUCTS = (ast.Mult, ast.Div, ast.MatMult)
_NUMPY = frozenset(np.__all__)
_REDUCING = re.compile(r"@|\b(sum|mean|dot|matmul|norm|einsum|count_nonzero)\(")


class _Call:
    """`name` is the last word of what is called, and `owner` all before it, with the dot."""

    def __init__(self, site: Site, draft: Draft) -> None:
        node = site.node
        self.function = site.source(node.func)
        self.name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        self.owner = self.function.removesuffix(self.name)
        self.is_method = isinstance(node.func, ast.Attribute) and not draft.is_module(node.func)
        self.arguments = [site.source(one) for one in node.args]
        self.options = {one.arg: site.source(one.value) for one in node.keywords}
        self.operands = [node.func.value] * self.is_method if self.is_method else []
        self.operands += node.args

    def text(self, function: str = "", arguments: list[str] | None = None, **options: Any) -> str:
        """An option that is given as None is left out."""
        merged = {**self.options, **options}.items()
        named = (
            f"{key}={value}" if key else f"**{value}" for key, value in merged if value is not None
        )
        given = self.arguments if arguments is None else arguments
        return f"{function or self.function}({', '.join([*given, *named])})"


def operators(site: Site, draft: Draft) -> Texts:
    """Another operator, or the operands the other way round."""
    atom = site.atom
    match site.node:
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in SIGNS:
            sign, a, b = SIGNS[type(op)], atom(left), atom(right)
            for other in MEANT[sign].split(","):
                if not ((other == "@" and site.ndim == 0) or (other == "//" and site.ndim > 0)):
                    yield f"{a} {other} {b}"
            if sign in ("-", "/", "@"):
                yield f"{b} {sign} {a}"
            # Whole numbers that are raised to a power in a loop grow without limit.
            if sign == "*" and (b == "2" or (site.ndim == 0 and site.value.kind == "f")):
                yield f"{a} ** {b}"
        case ast.BoolOp(op, values):
            yield (" or " if isinstance(op, ast.And) else " and ").join(map(atom, values))
        case ast.UnaryOp(_, operand):
            yield site.source(operand)


def constants(site: Site, draft: Draft) -> Texts:
    match site.statement:
        case ast.Assign([ast.Name() | ast.Tuple()], given) if site.text in ("0", "0.0"):
            if site.node in getattr(given, "elts", [given]):
                yield from (f"-{NP}.inf", f"{NP}.inf")  # The best so far, before any is seen.
    match site.node:
        case ast.Constant(bool(value)):
            yield str(not value)
        case ast.Constant(int(value)):
            yield from map(str, dict.fromkeys((value + 1, value - 1, min(value, 0))))
        case ast.Constant(str()) if _is_word(site.node):  # A column, a key or an option.
            yield from [one.text for one in draft.all_sites if _is_word(one.node)][:8]
        case ast.Constant(float(value)):
            yield from map(str, dict.fromkeys((0.0, 1.0, 0.5, value * 2, value / 2)))


def _is_word(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and " " not in node.value


def functions(site: Site, draft: Draft) -> Texts:
    """Another function, or other options."""
    if not isinstance(site.node, ast.Call):
        return
    call = _Call(site, draft)
    name, is_numpys = call.name, not call.owner and call.name in _NUMPY
    is_own = call.function in draft.helpers(len(call.arguments))
    for other in _MEANT_FOR.get(name, ()):
        yield call.text((call.owner or f"{NP}." * (other in _NUMPY)) + other)
    yield from (call.text(other) for other in draft.helpers(len(call.arguments)) if is_own)
    if is_numpys or call.owner == "math.":
        yield call.text(f"{NP}.{name}")
    elif site.value is UNKNOWN and call.owner and name not in _NUMPY:
        known = sorted(one for one in _NUMPY if one[0] == name[:1])
        yield from (call.text(call.owner + one) for one in difflib.get_close_matches(name, known))
    yield from (call.text(**{key: None}) for key in call.options if key)  # type: ignore[arg-type]
    for option, value in _FORGOTTEN.get(name, {}).items():
        yield call.text(**{option: value})
    if name in _REDUCTIONS or name in _ALONG_AN_AXIS:
        function = f"{NP}.{name}" if is_numpys else ""
        given = call.arguments[: not call.is_method] if name in _REDUCTIONS else call.arguments
        word = "dim" if "dim" in call.options else "axis"
        keep = "keepdim" if word == "dim" else "keepdims"
        if _is_flat(call.operands[:1], site, draft):
            return
        for axis in (0, 1) if site.ndim < 2 else (0, 1, -1):
            yield call.text(function, given, **{word: axis, keep: None})
            if name in _REDUCTIONS:
                yield call.text(function, given, **{word: axis, keep: True})


def _is_flat(nodes: list[Any], site: Site, draft: Draft) -> bool:
    return any(one.node in nodes and one.ndim in (0, 1) for one in draft.all_sites)


def grouping(site: Site, draft: Draft) -> Texts:
    """Brackets in another place: `1 / 2 * m`, or `sum(x) ** 2` for `sum(x ** 2)`."""
    atom, node = site.atom, site.node
    if isinstance(node, ast.BinOp) and (outer := SIGNS.get(type(node.op))):
        left, right = node.left, node.right
        if isinstance(left, ast.BinOp) and (inner := SIGNS.get(type(left.op))):
            yield f"{atom(left.left)} {inner} ({atom(left.right)} {outer} {atom(right)})"
            yield f"({atom(left.left)} {outer} {atom(right)}) {inner} {atom(left.right)}"
        if isinstance(right, ast.BinOp) and (inner := SIGNS.get(type(right.op))):
            yield f"({atom(left)} {outer} {atom(right.left)}) {inner} {atom(right.right)}"
        if isinstance(left, ast.UnaryOp):
            yield f"-({atom(left.operand)} {outer} {atom(right)})"
        if isinstance(left, ast.Call) and (operand := _operand(left, draft)):
            yield _within(site, left, operand, f"({atom(operand)} {outer} {atom(right)})")
    elif isinstance(node, ast.Call) and (operand := _operand(node, draft)):
        if isinstance(operand, ast.BinOp) and (inner := SIGNS.get(type(operand.op))):
            a, b = atom(operand.left), atom(operand.right)
            yield f"{_within(site, node, operand, a)} {inner} {b}"
            yield f"{a} {inner} {_within(site, node, operand, b)}"
            yield f"{_within(site, node, operand, a)} {inner} {_within(site, node, operand, b)}"
        elif isinstance(operand, ast.Call) and (deep := _operand(operand, draft)):
            yield _within(site, operand, deep, _within(site, node, operand, atom(deep)))


def _operand(call: ast.Call, draft: Draft) -> Any:
    """What a function or a method is applied to."""
    if isinstance(call.func, ast.Attribute) and not draft.is_module(call.func):
        return call.func.value
    return call.args[0] if call.args else None


def _within(site: Site, outer: Any, inner: Any, text: str) -> str:
    """The text of `outer`, with `text` in place of `inner`."""
    whole, at = site.source(outer).encode(), outer.col_offset
    head, tail = whole[: inner.col_offset - at], whole[inner.end_col_offset - at :]
    return f"{head.decode()}{text}{tail.decode()}"


def order(site: Site, draft: Draft) -> Texts:
    """Two arguments, items or indices exchanged, or an index along the other axis."""
    node = site.node
    if isinstance(node, ast.Call):
        call = _Call(site, draft)
        yield from (call.text("", given) for given in _exchanged(call.arguments))
        if call.is_method and call.name == "dot" and node.args:
            yield f"{site.atom(node.args[0])}.dot({site.source(call.operands[0])})"
    elif isinstance(node, ast.Tuple | ast.List):
        for items in _exchanged([site.source(one) for one in node.elts]):
            yield f"[{', '.join(items)}]" if isinstance(node, ast.List) else ", ".join(items)
    elif isinstance(node, ast.IfExp):
        yield f"{site.atom(node.orelse)} if {site.atom(node.test)} else {site.atom(node.body)}"
    elif isinstance(node, ast.Subscript):
        array, index = site.atom(node.value), site.source(node.slice)
        if not isinstance(node.slice, ast.Tuple) and not _is_flat([node.value], site, draft):
            yield f"{array}[:, {index}]"
            if not site.is_read:
                yield f"{array}[{NP}.arange(len({array})), {index}]"
        elif index.startswith(":, "):
            yield f"{array}[{NP}.arange(len({array})), {index[3:]}]"
    elif isinstance(node, ast.Slice):
        low, high = (site.source(one) if one else "" for one in (node.lower, node.upper))
        yield from (f"{high}:{low}", f"{low}:", f":{high}")
        yield from (f"-{site.atom(node.upper)}:",) if node.upper else ()


def _exchanged(items: list[str]) -> Iterator[list[str]]:
    for i, j in combinations(range(min(len(items), 4)), 2):
        yield [items[{i: j, j: i}.get(at, at)] for at in range(len(items))]


def _is_variable(site: Site, draft: Draft) -> bool:
    is_name = isinstance(site.node, ast.Name) and site.is_read and not site.is_called
    return is_name and (site.text in draft.variables or draft.is_foreign(site.text))


def names(site: Site, draft: Draft) -> Texts:
    """Another variable with a value of the same kind. A name from outside may stand for any."""
    if _is_variable(site, draft):
        if is_foreign := draft.is_foreign(site.text):
            yield from draft.sizes
        for name, value in draft.variables.items():
            is_alike = (
                value == site.value if value.shape is None else value.shape == site.value.shape
            )
            if is_alike or is_foreign or site.value is UNKNOWN or name in draft.unused:
                yield name
    elif isinstance(site.node, ast.Constant) and site.ndim == 0:
        yield from (name for name in draft.unused if draft.variables[name].shape == ())


def removals(site: Site, draft: Draft) -> Texts:
    """Without an operand, an argument, or what is wrapped around a value."""
    node = site.node
    if not site.is_read or site.is_called:
        return
    if isinstance(node, ast.BinOp):
        yield from (site.source(node.left), site.source(node.right))
    elif isinstance(node, ast.BoolOp):
        yield from map(site.source, node.values)
    elif isinstance(node, ast.IfExp):
        yield from (site.source(node.body), site.source(node.orelse))
    elif isinstance(node, ast.Subscript | ast.Attribute) and not draft.is_module(node.value):
        yield site.source(node.value)
    elif isinstance(node, ast.Call):
        call = _Call(site, draft)
        yield from map(site.source, call.operands[:2])
        for at in range(len(call.arguments)) if len(call.operands) > 1 else ():
            yield call.text("", call.arguments[:at] + call.arguments[at + 1 :])
    elif isinstance(node, ast.Tuple | ast.List) and len(node.elts) <= 4:
        items = [site.source(one) for one in node.elts]
        for at in range(len(items)):
            rest = ", ".join(items[:at] + items[at + 1 :])
            yield f"[{rest}]" if isinstance(node, ast.List) else rest or "()"


def _is_number(site: Site) -> bool:
    return site.ndim >= 0 and site.is_read


def _is_real(site: Site) -> bool:
    """Not a count, an index or a constant."""
    is_result = isinstance(site.outer, ast.Return) or is_reducing(site)
    is_count = _is_count(site) and not is_result
    return _is_number(site) and not is_count and not isinstance(site.node, ast.Constant)


def _is_term(site: Site) -> bool:
    """A factor has the same effect anywhere in a product, so only whole products get one."""
    is_factor = isinstance(site.outer, ast.BinOp) and isinstance(site.outer.op, _PRODUCTS)
    return (
        _is_real(site)
        and not is_factor
        and not isinstance(site.outer, ast.Attribute | ast.UnaryOp | ast.Subscript)
    )


def is_reducing(site: Site) -> bool:
    return bool(_REDUCING.search(site.text))


def factors(site: Site, draft: Draft) -> Texts:
    """A missing or needless sign, half or length."""
    if _is_term(site):
        term = site.atom(site.node)
        yield from (f"{term} / 2", *(f"{term} / {size}" for size in draft.sizes))
        yield from (f"-{term}", f"2 * {term}", *(f"{size} * {term}" for size in draft.sizes))
        yield from (f"{term} / (2 * {size})" for size in draft.sizes[:1])


def _is_count(site: Site) -> bool:
    return site.ndim == 0 and site.value.kind in "iu" and site.is_read


def lengths(site: Site, draft: Draft) -> Texts:
    """The length of something else."""
    if _is_count(site) and not isinstance(site.node, ast.Constant):
        yield from draft.sizes
        yield from (f"len({name})" for name in _indices(draft) if name not in draft.parameters)


def counts(site: Site, draft: Draft) -> Texts:
    """A count that is off by one, or a length that is written as a number."""
    match site.node:
        case ast.Call(ast.Name("range"), [end]):
            yield f"range(1, {site.source(end)})"
        case ast.Constant(int(value)) if value > 1:
            yield from draft.sizes
            yield from (name for name, one in draft.variables.items() if one == site.value)
        case ast.Name() | ast.Call() | ast.Subscript() | ast.BinOp() if _is_count(site):
            yield from (f"{site.text} + 1", f"{site.text} - 1")


def _indices(draft: Draft) -> list[str]:
    """The variables that could pick rows."""
    return [
        name
        for name, (shape, kind) in draft.variables.items()
        if kind == "list" or (kind in "iub" and len(shape or ()) == 1)
    ]


def selections(site: Site, draft: Draft) -> Texts:
    """A whole array in place of some of its rows, or a position in place of what stands there."""
    if _is_variable(site, draft) and site.ndim > 0:
        yield from (f"{site.text}[{name}]" for name in _indices(draft))
    elif site.ndim == 0 and site.value.kind in "iu" and isinstance(site.node, ast.Call | ast.Name):
        yield from (f"{name}[{site.text}]" for name in _indices(draft))
    if isinstance(site.node, ast.Call) and len(site.node.args) > 1:
        call = _Call(site, draft)
        if all(draft.variables.get(one, UNKNOWN).shape for one in call.arguments):
            for name in _indices(draft):
                yield call.text("", [f"{one}[{name}]" for one in call.arguments])


def shapes(site: Site, draft: Draft) -> Texts:
    """A missing slice, sum, transpose or axis."""
    if not site.is_read or site.is_called:
        return
    value = site.atom(site.node)
    if site.ndim == 1:
        yield from (f"{value}[1:]", f"{NP}.r_[0, {value}[1:]]")
        # A loop that feeds on its own result would gain an axis with every turn.
        yield from (f"{value}[:, None]",) * (site.index not in draft.fed_back)
        yield from (f"{value}[::-1]", f"{value}[:-1]", f"{value}[0]", f"{value}[-1]")
    elif site.ndim > 1:
        yield from (f"{value}.T", f"{value}.ravel()", f"{value}[:, 1:]", f"{value}[1:]")
        yield from (f"{value}.{name}(axis={axis})" for name in ("sum", "mean") for axis in (0, 1))
    elif site.value.kind in ("list", "tuple") and not isinstance(site.node, ast.List):
        yield from (
            f"{NP}.array({value})",
            f"{value}[1:]",
            f"{value}[:-1]",
            f"{value}[::-1]",
            f"{value}[0]",
        )
    elif site.value.kind == "method" or site.value.kind == "builtin_function_or_method":
        yield f"{value}()"
    if site.ndim > 0:
        yield from (f"{value}.sum()", f"{value}.mean()", f"{value}.copy()")
        yield from (f"{value}.astype(float)",) * (site.value.kind != "f")


def helpers(site: Site, draft: Draft) -> Texts:
    """A missing call of one of the learner's own functions."""
    if _is_real(site):
        yield from (f"{name}({site.text})" for name in draft.helpers(1))


def steps(site: Site, draft: Draft) -> Texts:
    """A missing step of a formula."""
    if not _is_real(site):
        return
    value = site.atom(site.node)
    yield from (f"abs({value})", f"{value} ** 2.0", f"1 - {value}")
    yield from (f"{NP}.{name}({value})" for name in ("sqrt", "log", "exp"))
    if site.ndim > 0 and _is_term(site):
        yield f"{value} - {value}.max(axis=-1, keepdims=True)"
        yield f"{value} - {value}.mean(axis=0)"
        yield f"{value} / {value}.sum(axis=-1, keepdims=True)"
    if _is_term(site):
        yield from (f"{value} + 1", f"{value} - 1", f"{NP}.maximum({value}, 0)", f"1 / {value}")


def thresholds(site: Site, draft: Draft) -> Texts:
    """A score that is not turned into a label, or a tie that goes the other way."""
    if _is_real(site) and not site.parent:
        yield f"{site.atom(site.node)} >= 0.5"
    if isinstance(site.node, ast.Call) and (operand := _operand(site.node, draft)):
        name, score = _Call(site, draft).name, site.atom(operand)
        if name in ("round", "rint", "around"):
            yield f"{NP}.floor({score} + 0.5)"
        if name == "sign":
            yield from (f"{NP}.where({score} {sign} 0, 1, -1)" for sign in (">", ">="))


def unused_operands(site: Site, draft: Draft) -> Texts:
    """An argument or a variable that is never read belongs somewhere."""
    return _with_operands(site, draft, draft.unused)


def operands(site: Site, draft: Draft) -> Texts:
    """Any other variable, as one more operand or in place of this value."""
    yield from _with_operands(
        site, draft, [one for one in draft.variables if one not in draft.unused]
    )
    if _is_number(site):
        is_name = isinstance(site.node, ast.Name)
        yield from (
            name
            for name, one in draft.variables.items()
            if (one.shape == site.value.shape) != is_name and one.shape is not None
        )
    match site.node:
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right):
            yield from (f"{site.atom(left)} {sign} {site.atom(right)}" for sign in "+-*/")


def _with_operands(site: Site, draft: Draft, variables: list[str]) -> Texts:
    for name in variables if _is_term(site) else ():
        if draft.variables[name].shape is not None:
            yield from (f"{site.atom(site.node)} {sign} {name}" for sign in "*/+-")


def aliases(site: Site, draft: Draft) -> Texts:
    if isinstance(site.outer, ast.Assign) and isinstance(site.node, ast.Name):
        yield from copies(site, draft)


def copies(site: Site, draft: Draft) -> Texts:
    """A copy in place of a second name for the same array."""
    is_assigned = isinstance(site.statement, ast.Assign) and site.statement.value is site.node
    is_mutable = site.ndim > 0 or site.value.kind in ("list", "dict", "set")
    if is_mutable and (is_assigned or isinstance(site.outer, ast.Call)):
        yield f"{site.atom(site.node)}.copy()"
