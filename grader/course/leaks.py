"""Reading a starter for the answers that it should leave to the student."""

import ast
import copy
import re
from collections.abc import Iterator, Mapping, Sequence, Set

Function = ast.FunctionDef | ast.Lambda
# A method that is shorter, such as `return self.theta`, says little about its class.
_SHORTEST_TELLING_METHOD = 25


def find_leak(
    exercise: ast.stmt,
    given: Set[str],
    starter: ast.Module,
    texts: Mapping[str, str],
    method: str = "",
) -> str | None:
    """What gives the exercise away. `given` has the starter's names, and `texts` its prose."""
    assert isinstance(exercise, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    name = exercise.name
    if (whole := f"{name}.{method}".rstrip(".")) in given:
        return f"`given` names {whole}, which is an exercise. Take it out of `given`."
    is_class = isinstance(exercise, ast.ClassDef)
    parts = exercise.body if is_class else [exercise]
    functions = [n for n in parts if isinstance(n, ast.FunctionDef) and method in ("", n.name)]
    unwritten = [one for one in functions if f"{name}.{one.name}" not in given]
    if method and not functions:
        return f"{name} inherits {method}. Name the class that defines it."
    if isinstance(exercise, ast.ClassDef) and not (
        method or any(is_public(f.name) for f in unwritten)
    ):
        is_empty = all(isinstance(node, ast.Expr | ast.Pass) for node in parts)
        if unwritten != functions or (is_empty and given & set(map(ast.unparse, exercise.bases))):
            return f"no method of {name} is left to write. Take one out of `given`."
    for alias, node in _values(starter):
        if isinstance(node, ast.Name) and node.id == name and not method:
            return f"{alias} is another name for {name}. Take it out of the starter."
    for function in unwritten:
        if is_class and len("".join(_lines(_body(function)))) < _SHORTEST_TELLING_METHOD:
            continue
        label = f"{name}.{function.name}" if is_class else name
        if holder := _stand_in(function, given - {name}) or _twin(function, starter):
            return f"{holder} holds the answer to {label}. Take it out of the starter."
        for where, text in texts.items():
            if _is_quoted(_body(function), text):
                return f"{where} holds the code of {label}. Describe it in words or as a formula."
    return None


def find_quoted(label: str, code: Sequence[ast.stmt], texts: Mapping[str, str]) -> str | None:
    """For a marked region, or for the statement that gives a variable or a question its answer."""
    shows = (
        where for where, text in texts.items() if re.search(rf"(?m)>>> {re.escape(label)}$", text)
    )
    match code:
        case _ if shown := next(shows, None):
            found: Iterator[str] = iter([shown])
        case [ast.Assign(value=ast.Constant(str(answer)))] if len(answer.split()) > 5:
            words = " ".join(answer.split())
            found = (where for where, text in texts.items() if words in " ".join(text.split()))
        case _ if label.isidentifier() or len("".join(_lines(code))) >= _SHORTEST_TELLING_METHOD:
            found = (where for where, text in texts.items() if _is_quoted(code, text))
        case _:
            return None
    return next((f"{where} holds the answer to {label}. Take it out." for where in found), None)


def is_public(method: str) -> bool:
    return not method.startswith("_") or method.endswith("__")


def _values(starter: ast.Module) -> Iterator[tuple[str, ast.AST]]:
    """Each function and each assigned value, with the top-level name that it belongs to."""
    for statement in starter.body:
        match statement:
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                holder = ast.unparse(target)
                yield holder, value
            case _:
                holder = getattr(statement, "name", "")
        yield from ((holder, node) for node in ast.walk(statement) if isinstance(node, Function))


def _body(function: Function) -> list[ast.stmt]:
    if isinstance(function, ast.Lambda):
        return [ast.Return(function.body)]
    return function.body[bool(ast.get_docstring(function)) :]


def _parameters(function: Function) -> list[str]:
    return [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]


def _stand_in(function: ast.FunctionDef, given: Set[str]) -> str | None:
    """The given name whose value the function returns, or to which it hands its arguments."""
    match _body(function):
        case [ast.Return(ast.expr() as value)]:
            plain = (ast.Name, ast.Load, ast.Call, ast.keyword, ast.Attribute, ast.Subscript)
            nodes = list(ast.walk(value))
            names = [node.id for node in nodes if isinstance(node, ast.Name)]
            others = [one for one in names if one not in (*_parameters(function), "float", "int")]
            if len(others) == 1 and others[0] in given and all(isinstance(n, plain) for n in nodes):
                # Calling a method of an argument, or the helper twice, is work of its own.
                owners = {ast.unparse(n.value) for n in nodes if isinstance(n, ast.Attribute)}
                return others[0] if owners <= set(others) else None
    return None


def _twin(function: ast.FunctionDef, starter: ast.Module) -> str | None:
    wanted = _pattern(function)
    functions = ((holder, node) for holder, node in _values(starter) if isinstance(node, Function))
    return next((holder for holder, node in functions if _pattern(node) == wanted), None)


def _pattern(function: Function) -> str:
    """The code, with its own variables numbered in the order in which they appear."""
    body = ast.Module(copy.deepcopy(_body(function)), [])
    names = [node for node in ast.walk(body) if isinstance(node, ast.Name)]
    own = {*_parameters(function), *(one.id for one in names if isinstance(one.ctx, ast.Store))}
    numbers: dict[str, int] = {}
    for name in names:
        if name.id in own:
            name.id = str(numbers.setdefault(name.id, len(numbers)))
    return ast.dump(body)


def _lines(code: Sequence[ast.stmt]) -> list[str]:
    return [_bare(line) for node in code for line in ast.unparse(node).splitlines()]


def _bare(code: str) -> str:
    return re.sub(r"""[\s()'"`]""", "", code)


def _is_quoted(code: Sequence[ast.stmt], text: str) -> bool:
    """Whether each line of the code ends a line of the text, or a code span in it."""
    match code:
        case [ast.Return(ast.Constant() | ast.Name())]:  # "If it is convex, return True."
            return False
    pieces = [_bare(piece).rstrip(".") for piece in re.split(r"[\n#;`]", text)]
    lines = _lines(code)
    return bool(lines) and all(any(one.endswith(line) for one in pieces) for line in lines)
