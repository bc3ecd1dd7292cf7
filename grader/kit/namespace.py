"""What can be told of a learner's live functions without calling them."""

import dis
import inspect
import linecache
import os
import sys
import textwrap
from collections.abc import Collection, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.loader.program import Program
from grader.loader.reach import Reach
from grader.loader.shortcuts import find_shortcut
from grader.protocol.work import Cell, Definition, Problem, Source, Wanted, Work
from grader.scorecard import Place


class Namespace:
    """The variables of a notebook or a script."""

    def __init__(self, values: Mapping[str, Any], graded: Collection[str]) -> None:
        self.values = values
        self._graded = graded
        homes = (getattr(values.get(name), "__module__", None) for name in graded)
        self._own_modules = {values.get("__name__"), *homes} - {None, "numpy"}
        self._uses = {name: self._reach(name) for name in graded}
        self._owners = {
            function.__code__.co_filename: name
            for uses in self._uses.values()
            for name, value in reversed(uses.items())
            for function in self._functions(value)
        }

    def helpers(self, name: str) -> tuple[str, ...]:
        """The other graded names that this one needs, at any remove."""
        return tuple(one for one in self._graded if one != name and one in self._uses[name])

    def definition(self, wanted: Wanted) -> Definition:
        codes = (one.__code__ for one in self._functions(self.values[wanted.name]))
        place = next((self.place(code.co_filename, code.co_firstlineno) for code in codes), None)
        return Definition(place, self._shortcut(wanted), calls=self.helpers(wanted.name))

    def place(self, filename: str, line: int) -> Place | None:
        if filename not in self._owners:
            return None
        # Jupyter gives each cell the name of a temporary file, which would mean nothing.
        is_file = os.path.isfile(filename) and "ipykernel" not in filename
        where = os.path.basename(filename) if is_file else f"the cell of {self._owners[filename]}"
        return Place(where, line, code=linecache.getline(filename, line).strip())

    def explain(self, error: BaseException) -> Problem | None:
        return None

    def _reach(self, name: str) -> dict[str, Any]:
        """`name` and every variable that its code reads, with None for those not defined."""
        found = {name: self.values.get(name)}
        pending = list(self._functions(found[name]))
        for function in pending:
            for word in _words(function.__code__):
                if word not in found:
                    found[word] = function.__globals__.get(word)
                    pending += self._functions(found[word])
        return found

    def _functions(self, value: Any) -> list[FunctionType]:
        """The learner's own function, or the methods of their class."""
        members = vars(value).values() if isinstance(value, type) else [value]
        bare = (inspect.unwrap(one) if isinstance(one, FunctionType) else one for one in members)
        return [
            f for f in bare if isinstance(f, FunctionType) and f.__module__ in self._own_modules
        ]

    def _shortcut(self, wanted: Wanted) -> Problem | None:
        """The loader's own rule, on the source of what is live."""
        if not wanted.forbid:
            return None
        texts = (self._as_source(name, value) for name, value in self._uses[wanted.name].items())
        cells = tuple(Cell(number, text) for number, text in enumerate(filter(None, texts), 1))
        # The loader registers a module, under a name that one of the learner's own may have.
        before = sys.modules.copy()
        program = Program(Work(Source("notebook", cells)), [wanted.name], {})
        del sys.modules[program.main.object.__name__]
        sys.modules.update(before)
        problem = find_shortcut(Reach(program.main, wanted.name), wanted.forbid)
        return problem and Problem(problem.id, problem.message)

    def _as_source(self, name: str, value: Any) -> str:
        if isinstance(value, ModuleType):
            return f"import {value.__name__} as {name}"
        if functions := self._functions(value):
            body = "\n".join(map(_source, functions))
            if isinstance(value, type):
                return f"class {name}:\n{textwrap.indent(body, '    ')}"
            own = functions[0].__name__
            return body if own in (name, "<lambda>") else f"{body}\n{name} = {own}"
        if callable(value) and hasattr(value, "__name__"):
            return f"from {getattr(value, '__module__', 'numpy')} import {value.__name__} as {name}"
        return ""


def _words(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _words(step.argval)


def _source(function: FunctionType) -> str:
    try:
        return textwrap.dedent(inspect.getsource(function))
    except OSError:  # Typed at Python's own prompt.
        return "pass"
