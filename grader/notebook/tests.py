"""Running one test in a namespace, by its tool's rules, and saying why it failed."""

import ast
import io
import linecache
import re
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import CodeType
from typing import Any

import numpy as np

from grader.loader.dialects import parse_cell
from grader.loader.names import Names, dotted
from grader.master import autotest
from grader.master.script import MasterTest
from grader.notebook.messages import TurnResult
from grader.protocol import wire
from grader.protocol.compare import numbers_in
from grader.protocol.messages import Raised
from grader.text import one_line, plural

FILENAME = "<test>"
_NOTE, _PATCH = "__compared__", "__patch__"
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int|float|complex|str_)\d*\(([^()]*)\))")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_REDUCTIONS = ("all", "any", "bool")
_MOST_COMPARED, _ROWS_SHOWN = 10_000, 5


class Abandoned(BaseException):
    """It is no failure of the test's, and is left to the caller."""


def run_test(
    test: MasterTest,
    space: dict[str, Any],
    answers: Collection[str] = (),
    before: Callable[[ast.stmt], None] = lambda node: None,
    patch: Callable[[Any, str, Any], None] = setattr,
    blame: Callable[[BaseException], Raised | None] = lambda error: getattr(
        type(error), "raised", None
    ),
) -> TurnResult:
    """`answers` are the student's names, and `before` is called for each top-level statement.

    `patch` sets an attribute, and `blame` gives an exception as the student's, if it is theirs.
    """
    body = parse_cell(test.source).body
    linecache.cache[FILENAME] = (0, None, test.source.splitlines(True), FILENAME)
    operands, printed, complaints = _Operands(), io.StringIO(), io.StringIO()
    dict.update(space, {_NOTE: operands.note, _PATCH: patch, **_helpers(test, space)})
    value, at = None, -1
    try:
        with redirect_stdout(printed), redirect_stderr(complaints), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for node in body:
                at += 1
                before(node)
                watched = _Patches().visit(operands.watched(node, node is body[-1]))
                value = eval(_compiled(watched), space)
                if test.style == "doctest" and value is not None and not _is_muted(test, node):
                    print(repr(value))
    except (Abandoned, KeyboardInterrupt):
        raise
    except BaseException as failure:
        lines = traceback.walk_tb(failure.__traceback__)
        line = [number for frame, number in lines if frame.f_code.co_filename == FILENAME][-1:]
        raised = blame(failure)
        text = "" if raised else _described(failure)
        failed = _Failure(test, body, at, line[0] if line else body[at].lineno, operands, answers)
        return failed.verdict(text, error=raised, printed=printed.getvalue())
    output = printed.getvalue()
    if test.style == "doctest" and test.expected is not None and _differs(output, test.expected):
        got, expected = (
            one_line(_plain(text), 200) or "nothing" for text in (output, test.expected)
        )
        failed = _Failure(test, body, at, body[-1].lineno if body else 1, operands, answers)
        return failed.verdict(f"Expected {expected}, got {got}", printed=output)
    # nbgrader fails a cell for any warning too, but a warning makes no answer wrong.
    if test.style == "cell" and not test.beside and (complaint := complaints.getvalue().strip()):
        return TurnResult(message=one_line(complaint), printed=output)
    return _passed(test, body, value, output)


def _helpers(test: MasterTest, space: dict[str, Any]) -> dict[str, Any]:
    """A test has a `type` of its own, which sees through a handle."""
    return {autotest.NAME: autotest.function(eval("type", space))} if test.is_automatic else {}


def _passed(test: MasterTest, body: list[ast.stmt], value: Any, output: str) -> TurnResult:
    is_number = issubclass(type(value), int | float | np.integer | np.floating)
    if test.style != "cell" or not is_number or type(value) is bool or _is_muted(test, body[-1]):
        return TurnResult(True, printed=output)
    return TurnResult(True, float(value), isinstance(value, np.generic), printed=output)


class QuickTest:
    """A test for a search to run many times. It is compiled once, and describes no failure."""

    def __init__(self, test: MasterTest) -> None:
        self._test, self._operands = test, _Operands()
        body = self._body = parse_cell(test.source).body
        self.reads = set[str]().union(*(Names(node).reads for node in body))
        self._codes = [_compiled(self._operands.watched(one, one is body[-1])) for one in body]
        self._are_shown = [test.style == "doctest" and not _is_muted(test, one) for one in body]
        # The statement at which the last run ended.
        self.at = 0

    def passes(self, space: dict[str, Any]) -> bool:
        """Raises what the test raises."""
        test, space[_NOTE] = self._test, self._operands.note
        space.update(_helpers(test, space))
        self._operands.values.clear()
        with redirect_stdout(printed := io.StringIO()):
            for at, code in enumerate(self._codes):
                self.at = at
                if (value := eval(code, space)) is not None and self._are_shown[at]:
                    print(repr(self._operands.note(-1, value)))
        if test.style == "doctest" and test.expected is not None:
            return not _differs(printed.getvalue(), test.expected)
        return _passed(test, self._body, value, "").points_of(test) == test.points

    def last_reals(self) -> Iterator[Any]:
        """The real numbers in the last comparison."""
        for value in list(self._operands.values.values())[-2:]:
            with suppress(Exception):
                if (numbers := np.asarray(value)).dtype.kind in "fc":
                    yield numbers


class _Patches(ast.NodeTransformer):
    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        match node.targets:
            case [ast.Attribute(owner, name)] if not name.startswith("__"):
                call = ast.Call(
                    ast.Name(_PATCH, ast.Load()), [owner, ast.Constant(name), node.value], []
                )
                return ast.fix_missing_locations(ast.copy_location(ast.Expr(call), node))
        return node


def _compiled(node: ast.stmt) -> CodeType:
    if isinstance(node, ast.Expr):
        return compile(ast.Expression(node.value), FILENAME, "eval", dont_inherit=True)
    return compile(ast.Module([node], []), FILENAME, "exec", dont_inherit=True)


def _is_muted(test: MasterTest, node: ast.stmt) -> bool:
    """Jupyter shows a cell's last value alone, and not even that before a semicolon."""
    after = test.source.split("\n")[(node.end_lineno or 1) - 1 :]
    rest = after[0].encode()[node.end_col_offset :].decode(errors="replace")
    code = re.sub("#.*", "", "\n".join([rest, *after[1:]]))
    return bool(code.strip())


def _plain(text: str) -> str:
    """NumPy 2 writes `np.True_` and `np.float64(0.5)` where NumPy 1 wrote `True` and `0.5`."""
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], _ADDRESS.sub("", text))


def _one_line_repr(value: Any) -> str:
    """A table's own is laid out in rows, which would run together."""
    if (kind := type(value).__name__) not in ("Series", "DataFrame"):
        return repr(value)
    head = value.head(_ROWS_SHOWN)
    cells = head.tolist() if kind == "Series" else head.to_dict("list")
    index = f", index={list(head.index)}" * (list(head.index) != list(range(len(head))))
    rest = f", and {plural(len(value) - len(head), 'more row')}" * (len(value) > len(head))
    return f"{kind}({cells}{index}){rest}"


def _differs(got: str, expected: str) -> bool:
    have, want = (
        [line.rstrip() for line in _plain(one).strip("\n").split("\n")] for one in (got, expected)
    )
    return have != want and (want, have) not in ((["1"], ["True"]), (["0"], ["False"]))


def _described(failure: BaseException) -> str:
    text = ""
    with suppress(Exception):
        text = _plain(str(failure)).strip()
    if text.startswith(("Not equal to tolerance", "Arrays are not")):  # The operands say more.
        return next((line for line in text.split("\n") if "ismatch" in line), "")
    is_plain = isinstance(failure, AssertionError) or not isinstance(failure, Exception)
    return text if is_plain else f"{type(failure).__name__}: {text}".removesuffix(": ")


class _Operands:
    """The two sides of each comparison, kept as the test works them out."""

    def __init__(self) -> None:
        self.parts: list[tuple[ast.stmt, ast.expr]] = []
        self.values: dict[int, Any] = {}

    def note(self, number: int, value: Any) -> Any:
        self.values[number] = value
        return value

    def watched(self, top: ast.stmt, is_last: bool) -> ast.stmt:
        for node in [one for one in ast.walk(top) if isinstance(one, ast.Assert | ast.Expr)]:
            claim = node.test if isinstance(node, ast.Assert) else node.value
            name = dotted(claim.func) if isinstance(claim, ast.Call) else ""
            if isinstance(node, ast.Assert) or "assert" in name or (is_last and node is top):
                self._watch(node, claim)
        return top

    def _watch(self, statement: ast.stmt, claim: ast.expr) -> None:
        def noted(part: ast.expr) -> ast.expr:
            if isinstance(part, ast.Starred | ast.GeneratorExp | ast.Lambda):
                return part
            self.parts.append((statement, part))
            call = ast.Call(
                ast.Name(_NOTE, ast.Load()), [ast.Constant(len(self.parts) - 1), part], []
            )
            return ast.fix_missing_locations(ast.copy_location(call, part))

        match claim:
            case ast.UnaryOp(ast.Not(), inner) | ast.Call(
                ast.Attribute(ast.Compare() as inner), []
            ):
                self._watch(statement, inner)
            case ast.Call(function, [inner]) if dotted(function).endswith(_REDUCTIONS):
                self._watch(statement, inner)
            case ast.BoolOp(_, values):
                for inner in values:
                    self._watch(statement, inner)
            case ast.Compare(left, _, others):
                claim.left, claim.comparators = noted(left), list(map(noted, others))
            case ast.Call(_, arguments):
                arguments[:2] = map(noted, arguments[:2])


class _Failure:
    def __init__(
        self,
        test: MasterTest,
        body: list[ast.stmt],
        at: int,
        line: int,
        operands: _Operands,
        answers: Collection[str],
    ) -> None:
        self._test, self._rest = test, body[at:]
        # Afresh, as the statements that ran have been rewritten.
        tops = parse_cell(test.source).body
        nodes = [one for top in tops for one in ast.walk(top)]
        around = (one for one in nodes if isinstance(one, ast.stmt) and _holds(one, line))
        # Semicolons can put other statements on the line that failed.
        beside = [top for top in tops if top.lineno == line and top is not tops[at]]
        around = (one for one in around if one not in beside or not _holds(tops[at], line))
        self._statement = max(around, key=lambda one: (one.lineno, one.col_offset), default=None)
        self._sides = [
            (part, operands.values[number])
            for number, (statement, part) in enumerate(operands.parts)
            if _holds(statement, line) and number in operands.values and statement not in body[:at]
        ]
        self._answers = set(answers)
        for node in sorted((n for n in nodes if isinstance(n, ast.Assign)), key=lambda n: n.lineno):
            if node.lineno < line and (names := Names(node)).reads & self._answers:
                self._answers |= names.binds

    def verdict(self, reason: str, **fields: Any) -> TurnResult:
        lines = (*self._claim(), *self._values(), *reason.split("\n")[:6])
        is_hidden = all(one.lineno in self._test.hidden_lines for one in self._rest)
        message = "\n".join(one_line(line, 240) for line in lines if line.strip())
        compared = b"" if fields.get("error") else self._compared()
        return TurnResult(message=message, is_hidden_failure=is_hidden, compared=compared, **fields)

    def _claim(self) -> Iterator[str]:
        if isinstance(node := self._statement, ast.Assert):
            yield f"assert {ast.unparse(node.test)}"
        elif node:
            yield ast.unparse(node).partition("\n")[0]

    def _values(self) -> Iterator[str]:
        for part, value in self._sides[:4]:
            with suppress(Exception), np.printoptions(threshold=24, precision=8):
                code, shown = ast.unparse(part), _plain(_one_line_repr(value))
                is_told = code == shown or not Names(part).reads or isinstance(value, type)
                yield from [] if is_told else [f"{one_line(code, 80)} is {shown}"]

    def _compared(self) -> bytes:
        """Only where it is plain which of two sides is the student's."""
        is_students = [bool(Names(part).reads & self._answers) for part, _ in self._sides]
        is_equality = not re.search("[<>]|!=|\\bnot\\b|\\bin\\b", "".join(self._claim()))
        if sorted(is_students) != [False, True] or not is_equality:
            return b""
        with suppress(Exception):
            sides = [value for _, value in self._sides][:: 1 if is_students[0] else -1]
            pair = [numbers_in(wire.decode(wire.encode(one), revive=False)) for one in sides]
            if all(one is not None and one.size <= _MOST_COMPARED for one in pair):
                return wire.encode(pair)
        return b""


def _holds(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or 0)
