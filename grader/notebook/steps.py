"""A notebook as a row of top-level statements, and those that a test depends on."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from grader.loader.names import DEFINITIONS, IMPORTS, Names
from grader.loader.parse import Text
from grader.master.plan import statements
from grader.master.script import MasterTest
from grader.notebook.messages import SearchJob

# The state of the random generators is followed like a variable.
_RANDOM = "<random>"
_DRAWS = re.compile(r"rand|sample|shuffle|seed")
_ONLY_SHOWS = re.compile(
    r"print|display|.*assert.*|head|tail|describe|info|plot|hist|show|value_counts|len|type"
)
_CHANGES_ITS_ARGUMENT = re.compile(r"shuffle|fill_diagonal|put|copyto|at|heap\w+|setattr")
_BLANK = re.compile(r"\.\.\.|= None|NotImplementedError")
_DECLARATIONS = (*DEFINITIONS, *IMPORTS, ast.Pass, ast.Global)
_IDLE = re.compile(r"""\s*(print\(|[rf]?["'])""")
_MANY_DIGITS = re.compile(r"\d\.0*[1-9]\d{3}")
_SETTING = re.compile(r"set_\w*options?|seterr|path")


@dataclass(eq=False)
class Step:
    node: ast.stmt
    block: list[ast.stmt]
    text: Text
    # The positions of its cell and of that cell's slot, and the lines that the student wrote.
    cell: int = -1
    slot: int | None = None
    written: frozenset[int] = frozenset()
    # `reads` includes what the functions that it uses read. `changes` includes `binds`.
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, (*DEFINITIONS, *IMPORTS))

    @cached_property
    def own_lines(self) -> set[int]:
        """The first line of each statement in it that the student wrote, and that does work."""
        nodes = [one for one in ast.walk(self.node) if isinstance(one, ast.stmt)]
        # The last statement of a function may print what it should return.
        ends = [one.body[-1] for one in nodes if isinstance(one, ast.FunctionDef)]
        found = set()
        for node in (one for one in nodes if not isinstance(one, _DECLARATIONS)):
            body = getattr(node, "body", None)
            last = max(body[0].lineno - 1, node.lineno) if body else node.end_lineno or 0
            is_idle = isinstance(node, ast.Expr) and _IDLE.match(self.text.lines[node.lineno - 1])
            if (node in ends or not is_idle) and self.written & {*range(node.lineno, last + 1)}:
                found.add(node.lineno)
        return found


class Tested(NamedTuple):
    """A test, its own statements, and those that must run before it."""

    test: MasterTest
    parts: list[Step]
    steps: list[Step]

    @property
    def is_exact(self) -> bool:
        """A test that holds a number of many digits is not passed by luck."""
        return bool(_MANY_DIGITS.search(f"{self.test.source} {self.test.expected}"))

    def behind(self, part: int) -> list[Step]:
        """What one of its statements depends on."""
        return _needed([*self.steps, *self.parts[: part + 1]], [self.parts[part]])


def tests_with_steps(job: SearchJob) -> Iterator[Tested]:
    """Those that earn marks."""
    reader, script, tests = _Reader(), job.script, job.script.tests
    for turn in job.turns:
        if turn.cell is not None or turn.test is not None:
            reader.steps += reader.read(Text("", None, script.prelude))
        if turn.cell is not None:
            cell, slot = job.work.cells[turn.cell], job.slots.get(turn.cell)
            text = Text(job.work.path, cell.number, cell.text)
            # A cell that stands for no slot may have been copied from any.
            slots = script.slots if slot is None or slot < 0 else [script.slots[slot]]
            starter = "\n".join(one.starter for one in slots)
            given = {line.strip() for line in starter.split("\n") if not _BLANK.search(line)}
            own = (at for at, line in enumerate(text.lines, 1) if line.strip() not in given)
            reader.steps += reader.read(
                text, turn.cell, slot, frozenset(() if slot is None else own)
            )
        elif turn.test is not None:
            test = tests[turn.test]
            parts = reader.read(Text(f"test {turn.test}", None, test.source))
            if test.exercise and parts and not test.fault:
                yield Tested(test, parts, _needed([*reader.steps, *parts], parts))
            reader.steps += parts if test.style == "cell" else ()


def _needed(steps: Sequence[Step], test: Sequence[Step]) -> list[Step]:
    names, found = {"*"}, []
    for step in reversed(steps):
        if step in test or names & step.changes:
            names = (names - step.binds) | step.reads | {"*"}
            found += [step] * (step not in test)
    return found[::-1]


class _Reader:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._imported: set[str] = set()
        # What each function or class reads when it is used.
        self._later: dict[str, set[str]] = {}

    def read(self, text: Text, *origin: Any) -> list[Step]:
        block = statements(text.text)
        return [self._filled(Step(node, block, text, *origin)) for node in block]

    def _filled(self, step: Step) -> Step:
        names, reads = Names(step.node), step.reads
        words = names.attributes | {use.name for use in names.uses if use.how == "call"}
        reads |= names.reads | {_RANDOM for word in words if _DRAWS.match(word)}
        self._imported = (self._imported - names.binds) | set(names.imports)
        if step.is_definition or isinstance(getattr(step.node, "value", None), ast.Lambda):
            self._later |= {name: set(reads) for name in names.binds}
        while more := {one for name in reads for one in self._later.get(name, ())} - reads:
            reads |= more
        step.changes |= names.binds
        # A block may not run, and so leave the old value.
        step.binds |= names.binds if step.is_definition or not hasattr(step.node, "body") else set()
        if not step.is_definition:
            step.changes |= {use.name for use in names.uses if use.how == "store"}
            step.changes |= {*self._changed_in_place(step.node), *reads & {_RANDOM}}
            if isinstance(step.node, ast.Expr) and "seed" in words:
                step.binds.add(_RANDOM)
                reads.discard(_RANDOM)
        return step

    def _changed_in_place(self, statement: ast.stmt) -> Iterator[str]:
        """A call whose result is dropped is there to change something."""
        for node in (one.value for one in ast.walk(statement) if isinstance(one, ast.Expr)):
            if not isinstance(node, ast.Call) or not (uses := Names(node.func).uses):
                continue
            owner = max(uses, key=lambda use: ast.unparse(node).startswith(use.name)).name
            words = {owner, *Names(node.func).attributes}
            if any(map(_ONLY_SHOWS.fullmatch, words)):
                continue
            is_library = owner in self._imported
            if any(map(_SETTING.fullmatch, words)) or (len(words) > 1 and not is_library):
                yield owner
            elif any(map(_CHANGES_ITS_ARGUMENT.fullmatch, words)) or not is_library:
                yield from (one.id for one in node.args if isinstance(one, ast.Name))
