"""The full names of what a statement takes from libraries: `la.inv` is `numpy.linalg.inv`."""

import ast
import sys
from collections.abc import Iterator

from grader.loader import syntax
from grader.loader.outline import Outline
from grader.loader.statement import Statement

_LONGEST_CHAIN = 8


def library_names(outline: Outline, statement: Statement) -> Iterator[tuple[str, int]]:
    """Each use of an imported name, spelt in full, with its line."""
    nodes = list(ast.walk(statement.node))
    local: dict[str, str] = {}
    for node in nodes:
        local.update(syntax.imported(node))
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            meanings = _meanings(syntax.dotted(node.value), outline, statement, local)
            local.update((node.targets[0].id, meaning) for meaning in meanings[:1])
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        is_read = isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load)
        if is_read and node not in inner:
            for meaning in _meanings(syntax.dotted(node), outline, statement, local):
                yield meaning, getattr(node, "lineno", 1)


def _meanings(path: str, outline: Outline, user: Statement, local: dict[str, str]) -> list[str]:
    name, dot, rest = path.partition(".")
    if name in local:
        return [local[name] + dot + rest]
    if name not in user.reads:
        return []
    for _ in range(_LONGEST_CHAIN):
        binders = outline.candidates(name)
        if not binders:
            # Only a module that is loaded already can say whether its star has the name.
            stars = (star.imports["*"][:-2] for star in outline.candidates("*"))
            return [f"{star}.{name}{dot}{rest}" for star in stars if _exports(star, name)]
        node = binders[0].node
        if name in binders[0].imports:
            return [binders[0].imports[name] + dot + rest]
        if not (isinstance(node, ast.Assign) and syntax.dotted(node.value)):
            break
        name, dot, rest = (syntax.dotted(node.value) + dot + rest).partition(".")
    return []


def _exports(module: str, name: str) -> bool:
    return module in sys.modules and name in vars(sys.modules[module])
