"""What a part of the solution stands for, so that a hint can tell of it without quoting it."""

import ast
from collections.abc import Collection, Iterable

from grader.loader.names import name_of

MODULES = ("np", "torch", "pd", "F", "linalg", "math")


def variables(nodes: Iterable[ast.AST], context: type = ast.Load) -> list[ast.Name]:
    found = (one for node in nodes for one in ast.walk(node) if isinstance(one, ast.Name))
    return [one for one in found if isinstance(getattr(one, "ctx", None), context)]


def subject(node: ast.AST) -> ast.AST:
    """The `x` of `x[1:] / 2`, `x.sum()` and `np.sort(x)`."""
    match node:
        case ast.Call(ast.Attribute(owner), args) if name_of(owner) in MODULES and args:
            return subject(args[0])
        case ast.BinOp(inner) | ast.Subscript(inner) | ast.Attribute(inner) | ast.Call(inner):
            return subject(inner)
    return node


def is_size(node: ast.AST) -> bool:
    return name_of(node.value if isinstance(node, ast.Subscript) else node) in _SIZES


_SIZES = ("len", "size", "shape", "numel")


class Formulas:
    """The definition of each variable in a function or a class."""

    def __init__(self, owner: ast.AST, parameters: Collection[str]) -> None:
        self.parameters = parameters
        self.names = {*parameters, *(one.id for one in variables([owner], ast.Store))}
        self.definitions: dict[str, ast.expr] = {}
        # What a loop variable is an item of.
        self.sources: dict[str, ast.expr] = {}
        for node in ast.walk(owner):
            match node:
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                    self.definitions |= zip(map(name_of, targets), values, strict=False)
                case ast.Assign([ast.Name(name)], value):
                    self.definitions[name] = value
                case ast.For(target, items) | ast.comprehension(target, items):
                    self.sources |= {one.id: items for one in variables([target], ast.Store)}

    def meaning(self, node: ast.AST) -> ast.AST:
        """Without an index, and with a variable's definition in its place."""
        while isinstance(node, ast.Subscript) and not is_size(node):
            node = node.value
        is_local = isinstance(node, ast.Name) and node.id not in self.parameters
        return self.definitions.get(name_of(node), node) if is_local else node

    def parameter(self, node: ast.AST) -> str | None:
        """The one that a value is computed from, if there is just one."""
        seen, pending = set[str](), [node]
        while pending:
            parts = list(ast.walk(pending.pop()))
            indices = variables(one.slice for one in parts if isinstance(one, ast.Subscript))
            for name in {one.id for one in variables(parts[:1]) if one not in indices} - seen:
                seen.add(name)
                origin = self.definitions.get(name) or self.sources.get(name)
                pending += [origin] if origin and name not in self.parameters else []
        found = seen.intersection(self.parameters)
        return min(found) if len(found) == 1 else None

    def named(self, kind: str, node: ast.AST) -> str:
        """A kind of slip, with the parameter that it concerns."""
        return f"{kind}:{name}" if (name := self.parameter(node)) else kind

    def guard(self, test: ast.AST) -> str:
        """The kind of slip that ignores this condition."""
        test = self.meaning(test.operand if isinstance(test, ast.UnaryOp) else test)
        names = set(map(name_of, ast.walk(test)))
        if isinstance(test, ast.Name) and self.parameter(test):
            return self.named("flag", test)
        if names & {"isnan", "isna", "notna"}:
            return "step fillna"
        match test:
            case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Gt() as op], [ast.Constant(0)]):
                if is_size(self.meaning(left)):
                    return "empty"
                return "guard" if isinstance(op, ast.Gt) else "zero"
            case ast.BinOp():
                return "zero"
        return "empty" if is_size(test) or name_of(test) == "empty" else "guard"
