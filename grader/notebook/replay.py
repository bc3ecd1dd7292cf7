"""Running the statements that one public test depends on, and then the test, again and again."""

import ast
import copy
import inspect
import math
import random
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.loader.names import IMPORTS
from grader.notebook.steps import Step, Tested
from grader.notebook.tests import QuickTest
from grader.protocol.search import Case
from grader.repair.fit import RETURNED, RIGHT, SHAPED, Fit, Input
from grader.repair.functions import Function, OutOfFuel, counted


class TopLevel(Function):
    """A statement, which the search takes for a function of the variables that it reads."""

    def __init__(self, step: Step, space: dict[str, Any]) -> None:
        node: Any = ast.parse("def statement(): pass").body[0]
        node.args.args, node.body = (
            [ast.arg(name) for name in sorted(step.reads) if name.isidentifier()],
            [step.node],
        )
        code = compile(ast.Module([step.node], []), "<edited>", "exec", dont_inherit=True)
        super().__init__(FunctionType(code, space), ast.copy_location(node, step.node), step.text)

    def _compile(self, text: str) -> CodeType:
        text = counted("if True:\n" + text.partition("\n")[2])
        return compile(text, self.filename, "exec", dont_inherit=True)

    def run(self) -> None:
        exec(self._function.__code__, self.space)


class Code:
    """A notebook's statements, in forms that can be edited. A definition runs only once."""

    def __init__(self, space: dict[str, Any]) -> None:
        self.space, self.start = space, dict(space)
        self._functions: dict[Step, list[Function]] = {}
        self._defined: dict[Step, dict[str, Any]] = {}

    def functions(self, step: Step) -> list[Function]:
        """A definition has none until it has run."""
        if step not in self._functions and not step.is_definition:
            self._functions[step] = [TopLevel(step, self.space)]
        return self._functions.get(step, [])

    def run(self, step: Step) -> None:
        if step in self._defined:
            self.space.update(self._defined[step])
        elif step.is_definition:
            before = dict(self.space)
            exec(compile(ast.Module([step.node], []), "<edited>", "exec"), self.space)
            names = step.binds | (self.space.keys() - before.keys())
            if "*" not in names:
                self._defined[step] = {name: self.space[name] for name in sorted(names)}
            self._functions[step] = [] if isinstance(step.node, IMPORTS) else [*self._made(step)]
        else:
            statement: Any = self.functions(step)[0]
            statement.run()

    def _made(self, step: Step) -> Iterator[Function]:
        node: Any = step.node
        is_class = isinstance(node, ast.ClassDef)
        owner = vars(self.space[node.name]) if is_class else self.space
        parts = node.body if is_class else [node]
        for one in {one.name: one for one in parts if isinstance(one, ast.FunctionDef)}.values():
            value: Any = owner.get(one.name)
            function = inspect.unwrap(getattr(value, "fget", value))
            if isinstance(function, FunctionType) and function.__code__.co_name == one.name:
                yield Function(function, one, step.text)


class Replay(Input):
    """A test, as a case of the search. What no edit can affect runs only once."""

    def __init__(self, tested: Tested, code: Code) -> None:
        test, self.tested = tested.test, tested
        super().__init__(0, Case(test.source.encode()))
        self.test, self.steps, self._code = QuickTest(test), tested.steps, code
        self._has_raised = False

    def prepare(self, edited: Sequence[Step]) -> None:
        code, changing, first = self._code, set[str](), len(self.steps)
        for at, step in enumerate(self.steps):
            if step in edited or changing & step.reads:
                changing |= step.changes
                first = first if step.is_definition else min(first, at)
        self._restore(code.start)
        random.seed(0)
        np.random.seed(0)
        for step in self.steps[:first]:
            with suppress(Exception):  # As in Jupyter, an error does not stop later cells.
                code.run(step)
        self._rest, self._values = self.steps[first:], dict(code.space)
        self._random = random.getstate(), np.random.get_state()
        read = self.test.reads.union(*(step.reads for step in self._rest))
        self._data = {name: one for name, one in code.space.items() if name in read}
        self._data = {name: one for name, one in self._data.items() if _can_be_copied(one)}
        self.size = sum(map(_size, self._data.values()))
        for step in (step for step in self._rest if step.is_definition):
            with suppress(Exception):
                code.run(step)

    def _restore(self, values: dict[str, Any]) -> None:
        self._code.space.clear()
        self._code.space.update(values)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")

    def request(self) -> tuple[Any, Sequence[Any]]:
        return self._play, ()

    def _play(self, _: object) -> tuple[float, float]:
        """Raises what the notebook's code raises. A failure of the test's own is a low level."""
        self._restore(self._values | copy.deepcopy(self._data))
        random.setstate(self._random[0])
        np.random.set_state(self._random[1])
        for step in self._rest:
            self._code.run(step)
        try:
            self._has_raised = False
            level = RIGHT if self.test.passes(self._code.space) else SHAPED
        except BaseException as error:
            self._has_raised = True
            files = (one.f_code.co_filename for one, _ in traceback.walk_tb(error.__traceback__))
            is_ours = any(one.startswith("<edited") for one in files)
            if is_ours or isinstance(error, OutOfFuel | NameError):
                raise
            level = SHAPED if isinstance(error, AssertionError) else RETURNED
        if level == RIGHT:
            return RIGHT, 0
        total = sum(float(np.abs(one).sum()) for one in self.test.last_reals())
        distance = total if math.isfinite(total) else -1.0
        return level + self.test.at / len(self.tested.parts), distance

    def suspects(self) -> list[Step]:
        """What the last failure depends on. Points or output may rest on any part of the test."""
        return self.tested.behind(self.test.at) if self._has_raised else self.steps

    def fit(self, value: Any) -> Fit:
        return Fit((value[0],), (value[1],))


def _can_be_copied(value: Any) -> bool:
    with suppress(Exception):
        return not isinstance(value, ModuleType) and copy.deepcopy(value) is not value
    return False


def _size(value: Any) -> int:
    size = getattr(value, "size", 0)
    return 8 * int(size) if isinstance(size, int | np.integer) else 0
