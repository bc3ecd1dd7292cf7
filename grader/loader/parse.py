"""From text to top-level statements, such that a syntax error costs only the one that holds it."""

import ast
import copy
import re
from collections.abc import Iterator
from functools import cached_property

from grader.loader import dialects
from grader.loader.dialects import TOKEN, start_of_code
from grader.loader.names import DEFINITIONS, FUNCTIONS, IMPORTS, Names, dotted
from grader.protocol.work import Source
from grader.scorecard import Place
from grader.text import one_line

_OPENING = r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]"
_STATEMENT = re.compile(rf"^{_OPENING}", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:def|class) +\w", re.MULTILINE)
_MOST_REWRITES = 200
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


class Text:
    """A script, a notebook's cell, or a cell that an export packed into a string on `line`."""

    def __init__(self, path: str, cell: int | None, text: str, line: int | None = None) -> None:
        self.path, self.cell, self.text, self.line = path, cell, text, line
        self.filename = path if cell is None else f"{path}, cell {cell}"
        if line is not None:
            self.filename += f", line {line}"

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> Place:
        code = self.lines[line - 1] if 0 < line <= len(self.lines) else ""
        return Place(self.path, self.line or line, self.cell, one_line(code, 200))


class Statement:
    """One top-level statement. An import of several names is a statement for each."""

    def __init__(self, node: ast.stmt, text: Text, guarded: bool = False) -> None:
        self.node, self.text = node, text
        # It stands under `if __name__ == "__main__":`, which an import does not run.
        self.guarded = guarded
        self.is_import = isinstance(node, IMPORTS)
        self.is_definition = isinstance(node, DEFINITIONS) or getattr(node, "is_definition", False)
        self.names = Names(node)
        self.names.binds.update(node.names if isinstance(node, Broken) else ())

    @property
    def place(self) -> Place:
        return self.text.place(self.node.lineno)

    @property
    def source(self) -> str:
        return "\n".join(self.text.lines[self.node.lineno - 1 : self.node.end_lineno])

    @property
    def is_blank(self) -> bool:
        """A function that is still the starter's, or a class whose methods all are."""
        node = self.node
        if not isinstance(node, ast.ClassDef):
            return isinstance(node, FUNCTIONS) and does_nothing(node.body)
        methods = [part for part in node.body if isinstance(part, FUNCTIONS)]
        # A starter may come with its constructor written.
        tasks = [method for method in methods if method.name != "__init__"] or methods
        bodies = [task.body for task in tasks] or [node.body]
        return all(map(does_nothing, bodies)) and not node.bases


def parse(source: Source) -> list[Statement]:
    texts = (Text(source.path, cell.number, cell.text) for cell in source.cells)
    return [one for text in texts for node, home in _nodes(text) for one in statements(node, home)]


def statements(node: ast.stmt, text: Text, guarded: bool = False) -> Iterator[Statement]:
    if isinstance(node, ast.If) and _is_main_guard(node.test):
        yield from (one for part in node.body for one in statements(part, text, True))
        yield from (one for part in node.orelse for one in statements(part, text, guarded))
    elif isinstance(node, IMPORTS):
        for alias in node.names:
            single = copy.copy(node)
            single.names = [alias]
            yield Statement(single, text, guarded)
    elif not _is_idle(node):
        yield Statement(node, text, guarded)


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def _is_idle(node: ast.AST) -> bool:
    """A docstring, `...` or `pass`."""
    return type(node) is ast.Pass or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def does_nothing(body: list[ast.stmt]) -> bool:
    for part in body:
        if isinstance(part, ast.Raise) and part.exc:
            return dotted(getattr(part.exc, "func", part.exc)) == "NotImplementedError"
        returns_nothing = isinstance(part, ast.Return) and (
            part.value is None or getattr(part.value, "value", 0) in (None, ...)
        )
        if not (returns_nothing or _is_idle(part)):
            return False
    return True


def _nodes(text: Text) -> Iterator[tuple[ast.stmt, Text]]:
    code = dialects.unwrap(text.text)
    try:
        nodes = _parse(code)
    except SyntaxError:
        nodes = list(_parse_by_block(code))
    for node in _join_tails(nodes):
        packed = dialects.exported_cell(node)
        if packed is None:
            yield node, text
        else:
            yield from _nodes(Text(text.path, text.cell, packed, node.lineno))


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
            end, end_if_broken = _end_of_block(text, start)
            block = text[start:end]
        try:
            yield from _parse_rewritten(block, line)
        except SyntaxError as error:
            if size := _before_stray_indent(block, error):
                end = start + size
                yield from _parse_rewritten(block[:size], line)
                line, position = line + block.count("\n", 0, size), end
                continue
            if end_if_broken < end:
                end, block = end_if_broken, text[start:end_if_broken]
            yield _broken(block, line, error)
        line += text.count("\n", start, end)
        position = end


def _end_of_block(text: str, start: int) -> tuple[int, int]:
    """Where the top-level statement at `start` ends if it is sound, and where if it is broken.

    An unclosed bracket or string must not swallow the statements after it.
    """
    depth = 0
    end = len(text)
    head = start
    for token in TOKEN.finditer(text, start):
        mark, after = token[0][0], token.end()
        depth += (mark in "([{") - (mark in ")]}")
        if mark != "\n" or not (_DEFINITION if depth > 0 else _STATEMENT).match(text, after):
            continue
        if text[head] != "@":
            end = after
            break
        head, depth = after, 0
    if depth > 0 or _DEFINITION.search(text, head + 1, end):
        following = _STATEMENT.search(text, head + 1, end)
        return end, following.start() if following else end
    return end, end


def _before_stray_indent(block: str, error: SyntaxError) -> int:
    """The length of a complete statement that a wrongly indented line only seems to belong to."""
    lines, at = block.split("\n"), (error.lineno or 1) - 1
    head = "\n".join(lines[:at]) + "\n"
    if not isinstance(error, IndentationError) or not 0 < at < len(lines):
        return 0
    try:
        last = _parse_rewritten(head, 0)[-1]
    except (SyntaxError, IndexError):
        return 0
    opening, stray = lines[at].lstrip(), len(lines[at]) - len(lines[at].lstrip())
    if isinstance(last, DEFINITIONS):
        is_function = isinstance(last, FUNCTIONS)
        has_ended = is_function and isinstance(last.body[-1], ast.Return)
        is_new = opening.startswith(("def ", "class ", "@") if is_function else "class ")
        return len(head) if has_ended or (is_new and stray < last.body[0].col_offset) else 0
    return 0 if hasattr(last, "body") else len(head)


def _parse_rewritten(block: str, line: int) -> list[ast.stmt]:
    for _ in range(_MOST_REWRITES):
        try:
            nodes = _parse(block)
        except SyntaxError as error:
            block, before = dialects.rewrite(block, error), block
            if block == before:
                raise
        else:
            return [ast.increment_lineno(node, line) for node in nodes] if line else nodes
    return _parse(block)


def _broken(block: str, line: int, error: SyntaxError) -> Broken:
    if (error.lineno or 0) > block.count("\n") + (not block.endswith("\n")):
        try:
            _parse_rewritten(block, 0)
        except SyntaxError as nearer:
            error = nearer
    headers = _HEADER.findall(block)
    names = tuple(named or bare for indent, named, bare in headers if indent == headers[0][0])
    assigned = _ASSIGNMENT.match(block)
    # The parser counts lines from the start of the block.
    reason = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + line), error.msg)
    is_tail = not headers and bool(_RETURN.search(block))
    lineno = line + min(error.lineno or 1, block.rstrip().count("\n") + 1)
    return _make_broken(lineno, reason, (assigned[1],) if assigned else names, bool(names), is_tail)


def _make_broken(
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
                nodes[at] = _make_broken(node.lineno, reason, (function.name,), True)
            last = None
    return nodes
