"""The value of each expression in the solution on one input, taken in the course process."""

import ast
from collections import defaultdict
from contextlib import suppress
from functools import cache
from typing import Any

from grader.course.assignment import LoadedAssignment
from grader.key.cases import call_in_process, empty_namespace
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.search import MOST_EVALUATIONS, WATCHED, Intermediate

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "square"}
_MOST_BYTES = 20_000
# The step and the operands of each.
_Expressions = list[tuple[str, tuple[int, ...]]]


def intermediates(
    assignment: LoadedAssignment, name: str, source: str, request: bytes, limits: Limits
) -> list[Intermediate]:
    """They are in the same order for every input. One that is too large has no values."""
    values: dict[int, list[bytes]] = defaultdict(list)
    sizes: dict[int, float] = defaultdict(float)

    def see(number: int, value: Any) -> Any:
        if sizes[number] <= _MOST_BYTES:
            with suppress(Exception):
                values[number].append(data := wire.encode(value, None, _refuse))
                sizes[number] += max(len(data), _MOST_BYTES / MOST_EVALUATIONS)
        return value

    with assignment.source.working_folder():
        namespace, expressions = _watched(assignment, source)
        namespace["__see__"] = see
        if not call_in_process(namespace[name], request, limits).returned:
            return []
    return [
        Intermediate(step, operands, tuple(values[at]) if sizes[at] <= _MOST_BYTES else ())
        for at, (step, operands) in enumerate(expressions)
    ]


def _refuse(value: Any) -> Any:
    raise TypeError("only data is kept")


@cache
def _watched(assignment: LoadedAssignment, source: str) -> tuple[dict[str, Any], _Expressions]:
    """The solution's names, with each expression in a function passed through `__see__`."""
    tree = ast.parse(source)
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    expressions: _Expressions = []

    class Watcher(ast.NodeTransformer):
        def __init__(self) -> None:
            self.inner: list[int] = []

        def visit(self, node: Any) -> Any:
            if isinstance(node, ast.pattern | ast.JoinedStr):
                return node
            # A method is no value, but its owner is an operand of the call.
            if not (isinstance(node, WATCHED) and _is_read(node)) or node in called:
                return self.generic_visit(node)
            step, outer, self.inner = _step(node), self.inner, []
            self.generic_visit(node)
            number = len(expressions)
            expressions.append((step, tuple(self.inner)))
            self.inner = [*outer, number]
            return ast.Call(ast.Name("__see__"), [ast.Constant(number), node], [])

    for function in (one for one in tree.body if isinstance(one, ast.FunctionDef)):
        function.body = list(map(Watcher().visit, function.body))
    namespace = empty_namespace(assignment) | {"__see__": lambda number, value: value}
    exec(ast.unparse(tree), namespace)
    return namespace, expressions


def _is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def _step(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Attribute(_, name) | ast.Name(name)):
            return name
        case ast.BinOp(_, ast.Pow(), ast.Constant(0.5)):
            return "sqrt"
        case ast.BinOp(_, operator):
            return _OPERATORS.get(type(operator), "")
        case ast.Compare():
            return "compare"
    return ""
