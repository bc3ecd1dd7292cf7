"""Faulty lines for `grader.check` in a notebook.

Edited code could harm the student's kernel, so their definitions are copied to a sandbox.
"""

import inspect
import linecache
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.errors import feedback_only
from grader.grading.lines import find_lines, wrong_answers
from grader.grading.run import SandboxRunner
from grader.key.records import Key
from grader.kit.namespace import Namespace, own_module, statements_of
from grader.protocol.work import Cell, Source, Work
from grader.sandbox.backends import strongest_rules
from grader.sandbox.sandbox import Sandbox
from grader.scorecard import ExerciseResult, Graded, Scorecard

_MAIN = "notebook.ipynb"
_MOST_ENTRIES = 10_000


class _CannotCopy(Exception):
    """The code uses something that exists only in this process."""


def with_lines(
    card: Scorecard,
    key: Key,
    namespace: Namespace,
    values: Mapping[str, Any],
    secrets: Sequence[Path],
) -> Scorecard:
    if not (wrong := {result.name for result in wrong_answers(card)}):
        return card
    with feedback_only():
        copy = _Copy(values)
        try:
            for wanted in (one.wanted for one in key.exercises if one.name in wrong):
                for name in (wanted.top, *wanted.looks_up):
                    copy.add(name)
        except _CannotCopy:
            return card
        work = Work(Source(_MAIN, tuple(copy.cells)), tuple(copy.modules()))
        with (
            strongest_rules(secrets) as rules,
            Sandbox(rules, key.limits) as sandbox,
            SandboxRunner(sandbox, key, work, {}) as runner,
        ):
            found = find_lines(key, runner, work, Graded(card, {})).scorecard

        def placed(old: ExerciseResult, new: ExerciseResult) -> ExerciseResult:
            old = replace(old, diagnosis=new.diagnosis)
            if not new.place or new.place == old.place:
                return old
            filename = copy.filenames.get(new.place.cell or new.place.file, "")
            return replace(old, place=namespace.place(filename, new.place.line) or old.place)

        return replace(card, exercises=tuple(map(placed, card.exercises, found.exercises)))
    return card


class _Copy:
    """A notebook with a cell for each name in use. A definition keeps its line numbers."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values, self._added = values, set[str]()
        self.cells: list[Cell] = []
        # What Python calls the text of each cell, by its number, and of each module, by its path.
        self.filenames: dict[int | str, str] = {}

    def add(self, name: str) -> None:
        if name in self._added or name not in self._values:
            return
        self._added.add(name)
        value = self._values[name]
        is_code = isinstance(
            inspect.unwrap(value) if callable(value) else None, FunctionType | type
        )
        if is_code and value.__module__ == self._values.get("__name__"):
            self._add_definition(name, value)
        else:
            self._add_cell(_statement_for(name, value))

    def _add_cell(self, text: str) -> None:
        self.cells.append(Cell(len(self.cells) + 1, text))

    def _add_definition(self, name: str, value: Any) -> None:
        parts = vars(value).values() if isinstance(value, type) else [inspect.unwrap(value)]
        code = next((one.__code__ for one in parts if isinstance(one, FunctionType)), None)
        for statement in statements_of(code.co_filename) if code else ():
            first, last = statement.node.lineno, statement.node.end_lineno or 0
            first = min([first, *(d.lineno for d in getattr(statement.node, "decorator_list", ()))])
            if code and first <= code.co_firstlineno <= last and name in statement.names.binds:
                for other in sorted(statement.names.reads):
                    self.add(other)
                lines = linecache.getlines(code.co_filename)[first - 1 : last]
                self._add_cell("\n" * (first - 1) + "".join(lines))
                self.filenames[len(self.cells)] = code.co_filename
                return
        raise _CannotCopy

    def modules(self) -> Iterator[Source]:
        """The student's own, from beside the notebook."""
        for name, module in list(sys.modules.items()):
            is_own = name.partition(".")[0] not in ("grader", "__main__") and own_module(name)
            file = Path(module.__file__ or "") if is_own else Path()
            if file.suffix == ".py" and file.is_relative_to(Path.cwd()):
                path = file.relative_to(Path.cwd()).as_posix()
                self.filenames[path] = str(file)
                yield Source(path, (Cell(None, "".join(linecache.getlines(str(file)))),))


def _statement_for(name: str, value: Any) -> str:
    if isinstance(value, ModuleType):
        return f"import {value.__name__} as {name}"
    home, own = getattr(value, "__module__", "numpy"), getattr(value, "__name__", "")
    if callable(value) and getattr(sys.modules.get(home), own, None) is value:
        return f"from {home} import {own} as {name}"
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        if value.size <= _MOST_ENTRIES and np.isfinite(value).all():
            return f"from numpy import array\n{name} = array({value.tolist()}, '{value.dtype}')[()]"
    elif _is_literal(value):
        return f"{name} = {value!r}"
    raise _CannotCopy


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        items = value.items() if isinstance(value, dict) else value
        return len(value) <= _MOST_ENTRIES and all(map(_is_literal, items))
    return type(value) in (int, str, bool, type(None)) or (
        type(value) is float and np.isfinite(value)
    )
