"""Small numerical edits to a solution. `verify` hunts them, and diagnosis recognises some."""

import ast
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

_OPERATORS: dict[type[ast.operator], tuple[type[ast.operator], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
}
_BOUNDARIES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_OPPOSITES = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_EXTREMES = (("max", "min"), ("argmax", "argmin"), ("maximum", "minimum"))
_RENAMINGS = {
    "reduction": {"mean": "sum", "sum": "mean"},
    "extreme": {**dict(_EXTREMES), **{low: high for high, low in _EXTREMES}},
    "function": {"zeros": "ones", "ones": "zeros", "std": "var", "log": "log10"},
}
_DROPPABLE = ("abs", "sqrt")

Edit = tuple[str, ast.AST]


class Change(NamedTuple):
    kind: str
    node: ast.expr | ast.AugAssign
    text: str


@dataclass(frozen=True)
class Mutant:
    kind: str
    owner: str  # The top-level function, class or statement that was edited.
    line: int
    before: str
    after: str
    source: str


def mutants(source: str, owners: set[str], given: Collection[str] = ()) -> Iterator[Mutant]:
    """Edits to `owners`, except to their `given` methods, which the student does not write.

    A top-level statement that defines no function or class goes by its `statement_name`.
    """
    lines = source.encode().splitlines(keepends=True)
    for owner in ast.parse(source).body:
        if (name := statement_name(owner)) not in owners:
            continue
        if isinstance(owner, ast.ClassDef):
            owner.body = [o for o in owner.body if f"{name}.{statement_name(o)}" not in given]
        for kind, node, text in changes(owner, small_edits):
            edited = spliced(lines, node, text)
            before = b"".join(lines[node.lineno - 1 : node.end_lineno]).decode().strip()
            after = edited[node.lineno - 1].decode().strip()
            yield Mutant(kind, name, node.lineno, before, after, b"".join(edited).decode())


def changes(owner: ast.stmt, edits: Callable[[ast.AST], Iterator[Edit]]) -> Iterator[Change]:
    for parent, node in _code(ast.Module([owner], [])):
        for kind, replacement in edits(node):
            text = ast.unparse(replacement)
            yield Change(kind, node, f"({text})" if _needs_brackets(parent, replacement) else text)


def spliced(lines: list[bytes], node: ast.expr | ast.stmt, text: str) -> list[bytes]:
    first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
    head, tail = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
    return [*lines[:first], head + text.encode() + tail, *lines[last + 1 :]]


def statement_name(node: ast.stmt) -> str:
    return getattr(node, "name", f"line {node.lineno}")


def _code(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.expr | ast.AugAssign]]:
    """The nodes that compute something: not annotations, defaults or error messages."""
    skipped = [getattr(parent, field, None) for field in ("returns", "annotation")]
    for node in ast.iter_child_nodes(parent):
        if node in skipped or isinstance(node, ast.arguments | ast.Raise | ast.JoinedStr):
            continue
        if isinstance(node, ast.expr | ast.AugAssign):
            yield parent, node
        yield from _code(node)


def _needs_brackets(parent: ast.AST, replacement: ast.AST) -> bool:
    binds = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Subscript)
    return binds and isinstance(replacement, ast.BinOp | ast.UnaryOp | ast.Compare | ast.IfExp)


def small_edits(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(left, op, right):
            for other in _OPERATORS.get(type(op), ()):
                yield _operator_kind(op), ast.BinOp(left, other(), right)
        case ast.AugAssign(target, op, value):
            for other in _OPERATORS.get(type(op), ()):
                yield _operator_kind(op), ast.AugAssign(target, other(), value)
        case ast.UnaryOp(ast.USub(), operand):
            yield "sign", operand
        case ast.Constant(value) if type(value) in (int, float):
            assert isinstance(value, int | float)
            yield "constant", ast.Constant(value + 1)
            if isinstance(value, int) and value:
                yield "constant", ast.Constant(value - 1)
        case ast.Compare(left, [op], right):
            for kind, table in (("boundary", _BOUNDARIES), ("comparison", _OPPOSITES)):
                if type(op) in table:
                    yield kind, ast.Compare(left, [table[type(op)]()], right)
        case ast.Attribute(value, "T"):
            yield "transpose", value
        case ast.Slice(lower, upper, None) if lower or upper:
            yield "slice", ast.Slice()
        case ast.Call():
            yield from _call_edits(node)


def _operator_kind(op: ast.operator) -> str:
    return "sign" if isinstance(op, ast.Add | ast.Sub) else "operator"


def _call_edits(call: ast.Call) -> Iterator[Edit]:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    if name in _DROPPABLE and call.args:
        yield name, call.args[0]
    for kind, table in _RENAMINGS.items():
        if name in table and isinstance(call.func, ast.Attribute):
            yield (
                kind,
                ast.Call(ast.Attribute(call.func.value, table[name]), call.args, call.keywords),
            )
    for keyword in call.keywords:
        others = [other for other in call.keywords if other is not keyword]
        if keyword.arg in ("axis", "keepdims"):
            yield "axis", ast.Call(call.func, call.args, others)
        if keyword.arg == "axis":
            across = ast.keyword("axis", ast.Constant(int(ast.unparse(keyword.value) == "0")))
            yield "axis", ast.Call(call.func, call.args, [across, *others])
