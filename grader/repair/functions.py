"""A student's function as lines of text, and putting an edited version in its place."""

import ast
import builtins
import copy
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from grader.loader.parse import Text
from grader.protocol.search import Fault
from grader.scorecard import Place

# What an edit calls NumPy, whatever the student does.
NP = "__np__"
_FOR = re.compile(r"^( *for .*? in )(.*):$", re.MULTILINE)
_WHILE = re.compile(r"^( *while )(.*):$", re.MULTILINE)
_IMPORTED = re.compile(r"__import__\([^()]*\)\.(modules\[[^]]*\]|pipeline)\.")
_IDLE = re.compile(r" *(\w+) = \1")


class Line(NamedTuple):
    """One statement, or the head of a block, and the number of the student's line that holds it."""

    text: str
    number: int
    # For a statement of several lines: columns of `text`, each with the line that it came from.
    breaks: tuple[tuple[int, int], ...] = ()

    @property
    def indent(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip())]

    def number_at(self, column: int) -> int:
        return max((number for at, number in self.breaks if at <= column), default=self.number)


Lines = tuple[Line, ...]


class Function:
    """Its code is replaced inside the function object, so every caller gets the edited one."""

    def __init__(self, function: Any, node: Any, text: Text) -> None:
        self._function, self.node, self._text = function, node, text
        self.space, self._code = function.__globals__, function.__code__
        self._compiled: dict[str, CodeType] = {}
        self.name = function.__name__
        self.filename = f"<edited {text.filename} {node.lineno} {node.col_offset}>"

    @cached_property
    def lines(self) -> Lines:
        """As `ast.unparse` writes it, which puts each statement on one line."""
        old = _bare(self.node)
        text = ast.unparse(old)
        lines = [Line(one, old.lineno) for one in text.split("\n")]
        for was, now in zip(_statements(old), _statements(ast.parse(text).body[0]), strict=True):
            breaks: Iterable[tuple[int, int]] = ()
            if was.end_lineno != was.lineno and not hasattr(was, "body"):
                pairs = zip(ast.walk(was), ast.walk(now), strict=False)
                breaks = ((b.col_offset, a.lineno) for a, b in pairs if _are_expressions(a, b))  # type: ignore[attr-defined]
            lines[now.lineno - 1] = Line(lines[now.lineno - 1].text, was.lineno, tuple(breaks))
        return tuple(lines)

    def place(self, number: int) -> Place:
        return self._text.place(number)

    def install(self, text: str) -> bool:
        """True if it had to be compiled. Raises `SyntaxError` or `ValueError` if it is no use."""
        if is_new := text not in self._compiled:
            self._compiled[text] = self._compile(text)
        self._function.__code__ = self._compiled[text]
        return is_new

    def _compile(self, text: str) -> CodeType:
        owner = self._function.__qualname__.split(".")[-2:-1]
        scopes = [f"class {name}:" for name in owner if name.isidentifier()]
        if self._code.co_freevars:
            # As in `super(Net, self)`, the class's own name must not become one more of them.
            own = (name for name in (*owner, self.name) if name.isidentifier())
            names = [name for name in own if name not in self._code.co_freevars]
            head = f"def outer({', '.join(self._code.co_freevars)}):"
            scopes.insert(0, head + f"\n global {', '.join(names)}" * bool(names))
        text = counted(text)
        for scope in reversed(scopes):
            text = f"{scope}\n {text.replace(chr(10), chr(10) + ' ')}"
        code = compile(text, self.filename, "exec", dont_inherit=True)
        for _ in range(len(scopes) + 1):
            code = [one for one in code.co_consts if isinstance(one, CodeType)][-1]
        # Its lines are then numbered from its own head, whatever stands above that.
        return code.replace(co_firstlineno=1) if scopes else code


def counted(text: str) -> str:
    """With loops that burn fuel."""
    text = _WHILE.sub(r"\1__fuel__.burn() and (\2):", text) if "while " in text else text
    return _FOR.sub(r"\1__fuel__.over((\2)):", text) if "for " in text else text


def _bare(node: Any) -> ast.FunctionDef:
    """Without what a code object does not hold, since it would be compiled again for each edit."""
    arguments = copy.copy(node.args)
    arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
    for kind in ("posonlyargs", "args", "kwonlyargs"):
        setattr(arguments, kind, [ast.arg(one.arg) for one in getattr(arguments, kind)])
    bare: Any = ast.parse("def function(): pass").body[0]
    bare.name, bare.args = getattr(node, "name", bare.name), arguments
    if isinstance(node, ast.Lambda):
        bare.body = [ast.copy_location(ast.Return(node.body), node.body)]
    else:
        bare.body = node.body[ast.get_docstring(node, clean=False) is not None :] or node.body
    return ast.copy_location(bare, node)  # type: ignore[no-any-return]


def _statements(node: Any) -> Iterator[Any]:
    if isinstance(node, ast.stmt):
        yield node
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        for inner in getattr(node, field, ()):
            yield from _statements(inner)


def _are_expressions(*nodes: ast.AST) -> bool:
    return all(isinstance(node, ast.expr) for node in nodes)


def text_of(lines: Lines) -> str:
    return "\n".join([line.text for line in lines])


# The text of each function that may be edited.
Version = Mapping[Function, Lines]


class Edit(NamedTuple):
    """A function's new lines, and the student's line to blame if they prove right."""

    function: Function
    lines: Lines
    number: int
    fault: Fault
    # Where edits of several lines repair the code alike, the highest rank is the likeliest.
    rank: int = 0
    # It changes one statement, or moves one.
    is_single: bool = True
    # A statement that is missing has no line.
    is_placed: bool = True

    @property
    def place(self) -> Place:
        return self.function.place(self.number)

    def on(self, version: Version) -> Version:
        return {**version, self.function: self.lines}

    def described(self) -> tuple[Place, str, str]:
        """With the lines that differ, before and after."""
        old = [line.text for line in self.function.lines]
        text = ast.unparse(ast.parse(text_of(self.lines))).replace(NP, "np")
        new = _IMPORTED.sub("", text).split("\n")
        new = [line for line in new if line in old or not _IDLE.fullmatch(line)]
        for end in (0, -1):
            while old and new and old[end] == new[end]:
                del old[end], new[end]
        margin = min((len(line) - len(line.lstrip()) for line in old + new if line), default=0)
        before, after = ("\n".join(line[margin:] for line in lines) for lines in (old, new))
        return self.place, before, after


class OutOfFuel(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not carry on."""


class Fuel:
    """Counts the turns of every loop. An edit may make one endless, and a clock would vary."""

    def __init__(self) -> None:
        self.left: float = 0
        vars(builtins).update({"__fuel__": self, NP: np})

    def burn(self) -> bool:
        self.left -= 1
        if self.left < 0:
            raise OutOfFuel
        return True

    def over(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self.burn()
            yield item
