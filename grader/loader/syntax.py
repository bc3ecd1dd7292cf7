"""Small questions about syntax trees. None recurses, as a tree may be very deep."""

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


def dotted(node: ast.AST) -> str:
    """`a.b.c` for such an expression, and nothing for any other."""
    words = []
    while isinstance(node, ast.Attribute):
        words.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(words)]) if isinstance(node, ast.Name) else ""


def root(node: ast.AST) -> str:
    """The name whose object `a.b[0].c` is a part of."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def last_word(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", None) or ""


def within(node: ast.AST) -> Iterator[ast.AST]:
    """A statement and those in its blocks, but none inside a function or a class."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, DEFINITIONS):
            for field in ("finalbody", "orelse", "cases", "handlers", "body"):
                pending += reversed(getattr(node, field, ()))


def targets(node: ast.AST) -> Iterator[ast.AST]:
    """The names, items and attributes that one statement assigns or deletes."""
    pending: list[ast.AST] = []
    if isinstance(node, (ast.Assign, ast.Delete)):
        pending += node.targets
    elif isinstance(node, (ast.AugAssign, ast.For, ast.NamedExpr)) or (
        isinstance(node, ast.AnnAssign) and node.value
    ):
        pending.append(node.target)
    elif isinstance(node, ast.With):
        pending += (item.optional_vars for item in node.items if item.optional_vars)
    while pending:
        target = pending.pop()
        if isinstance(target, (ast.Tuple, ast.List)):
            pending += target.elts
        elif isinstance(target, ast.Starred):
            pending.append(target.value)
        else:
            yield target


def imported(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the dotted name of its value."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, f"{node.module or ''}.{alias.name}".lstrip(".")


def parameters(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    return [arg.arg for arg in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def is_idle(node: ast.AST) -> bool:
    """A docstring, `...` or `pass`."""
    return type(node) is ast.Pass or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def is_blank(node: ast.AST) -> bool:
    """A function that is still the starter's, or a class whose methods all are."""
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, FUNCTIONS)]
        # A starter may come with its constructor written.
        tasks = [method for method in methods if method.name != "__init__"] or methods
        return all(map(is_blank, tasks)) and (bool(tasks) or _does_nothing(node)) and not node.bases
    return isinstance(node, FUNCTIONS) and _does_nothing(node)


def _does_nothing(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    for part in node.body:
        if isinstance(part, ast.Raise) and part.exc:
            return dotted(getattr(part.exc, "func", part.exc)) == "NotImplementedError"
        returns_nothing = isinstance(part, ast.Return) and (
            part.value is None or getattr(part.value, "value", 0) in (None, ...)
        )
        if not (returns_nothing or is_idle(part)):
            return False
    return True


def is_main_guard(node: ast.If) -> bool:
    match node.test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def computes(node: ast.AST) -> bool:
    """Whether a statement calls or loops, as a constant, an alias or a lambda does not."""
    pending = [node]
    for part in pending:
        if isinstance(part, (ast.Call, ast.For, ast.While, ast.comprehension)):
            return True
        if not isinstance(part, (ast.Lambda, *DEFINITIONS)):
            pending += ast.iter_child_nodes(part)
    return False


def assigns_literal(node: ast.AST) -> bool:
    """An assignment of a literal, which nothing can fill in later."""
    return isinstance(getattr(node, "value", None), ast.Constant)
