"""From text to top-level statements, such that a syntax error costs only the one that holds it."""

import ast
import re
from collections.abc import Iterator

from grader.loader import dialects
from grader.loader.passage import Passage
from grader.loader.scanning import end_of_block, start_of_code

_MOST_MENDS = 200
# `Def f(x):` and `f(x):` are meant as definitions too.
_HEADER = re.compile(
    r"^([ \t]*)(?:(?i:def|class)[ \t]+(\w+)|(?!if|for|while|elif)(\w+)\(.*\):[ \t]*$)", re.MULTILINE
)
_ASSIGNMENT = re.compile(r"(\w+)[ \t]*=")
_RETURN = re.compile(r"^[ \t]*return\b", re.MULTILINE)


class Broken(ast.Pass):
    """Stands for text that is no Python. `names` are what it seems to define."""

    reason: str
    names: tuple[str, ...]
    is_definition: bool
    # It holds a `return` but no `def`, so it may be the tail of the function above it.
    is_tail: bool


def parse(passage: Passage) -> Iterator[tuple[ast.stmt, Passage]]:
    text = dialects.unwrap(passage.text)
    try:
        nodes = _parse(text)
    except SyntaxError:
        nodes = list(_parse_by_block(text))
    for node in _join_tails(nodes):
        packed = dialects.exported_cell(node) if "get_ipython" in text else None
        if packed is None:
            yield node, passage
        else:
            yield from parse(Passage(passage.path, passage.cell, packed, node.lineno))


def _parse(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(text).body
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("Python cannot read this statement") from error


def _parse_by_block(text: str) -> Iterator[ast.stmt]:
    position = line = 0
    while (start := start_of_code(text, position)) < len(text):
        line += text.count("\n", position, start)
        if magic := dialects.without_magic(text, start):
            block, end = magic
            end_if_broken = end
        else:
            end, end_if_broken = end_of_block(text, start)
            block = text[start:end]
        try:
            yield from _parse_mended(block, line)
        except SyntaxError as error:
            if end_if_broken < end:
                end, block = end_if_broken, text[start:end_if_broken]
            yield _broken(block, line, error)
        line += text.count("\n", start, end)
        position = end


def _parse_mended(block: str, line: int) -> list[ast.stmt]:
    for _ in range(_MOST_MENDS):
        try:
            nodes = _parse(block)
        except SyntaxError as error:
            block, before = dialects.mend(block, error), block
            if block == before:
                raise
        else:
            return [ast.increment_lineno(node, line) for node in nodes] if line else nodes
    return _parse(block)


def _broken(block: str, line: int, error: SyntaxError) -> Broken:
    if (error.lineno or 0) > block.count("\n") + (not block.endswith("\n")):
        try:
            _parse_mended(block, 0)
        except SyntaxError as nearer:
            error = nearer
    headers = _HEADER.findall(block)
    names = tuple(named or bare for indent, named, bare in headers if indent == headers[0][0])
    assigned = _ASSIGNMENT.match(block)
    # The parser counts lines from the start of the block.
    reason = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + line), error.msg)
    is_tail = not headers and bool(_RETURN.search(block))
    lineno = line + min(error.lineno or 1, block.rstrip().count("\n") + 1)
    return _stand_in(lineno, reason, (assigned[1],) if assigned else names, bool(names), is_tail)


def _stand_in(
    line: int, reason: str, names: tuple[str, ...], is_definition: bool, is_tail: bool = False
) -> Broken:
    node = Broken(lineno=line, col_offset=0)
    node.reason, node.names = reason, names
    node.is_definition, node.is_tail = is_definition, is_tail
    return node


def _join_tails(nodes: list[ast.stmt]) -> list[ast.stmt]:
    """A `return` that has slipped out of its function is that function's syntax error."""
    last: tuple[int, ast.FunctionDef] | None = None
    for index, node in enumerate(nodes):
        if isinstance(node, ast.FunctionDef):
            last = index, node
        elif last and (isinstance(node, ast.Return) or getattr(node, "is_tail", False)):
            at, function = last
            if not any(isinstance(part, ast.Return) for part in ast.walk(function)):
                reason = getattr(node, "reason", "'return' is not indented under the function")
                nodes[at] = _stand_in(node.lineno, reason, (function.name,), True)
            last = None
    return nodes
