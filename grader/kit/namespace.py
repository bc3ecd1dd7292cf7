"""What can be told of a student's live functions without calling them."""

import linecache
import os
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from traceback import walk_tb
from types import ModuleType
from typing import Any

from grader.loader.forbid import find_shortcut
from grader.loader.parse import Statement, parse
from grader.loader.reach import Reach, Sources, member
from grader.loader.suggest import in_numpy, in_scope
from grader.protocol.work import Cell, Definition, Problem, Source, Wanted
from grader.scorecard import Place


class Namespace:
    """The variables of a notebook or a script."""

    def __init__(self, values: Mapping[str, Any], wanted: Sequence[Wanted]) -> None:
        self._values, self._wanted = values, {one.name: one for one in wanted}
        self._answers = {one.name: self._answer(one) for one in wanted}
        sources = Sources(cache(statements_of), own_module)
        self._reaches = {
            one.name: Reach(
                [self._answers[one.name]], self._answers, sources, one.method and self.top(one)
            )
            for one in wanted
        }
        self._owners = {
            code.text.path: getattr(code.node, "name", name)
            for name, reach in self._reaches.items()
            for code in reversed(reach.code)
        }

    def top(self, wanted: Wanted) -> Any:
        """The value of an exercise's top-level name, or `...` if it has none."""
        return self._space(wanted).get(wanted.top, ...)

    def look_up(self, name: str) -> Any:
        own_first = sorted(self._wanted.values(), key=lambda one: one.top != name)
        for space in (*map(self._space, own_first), self._values, sys.modules):
            if name in space:
                return space[name]
        raise NameError(f"name {name!r} is not defined", name=name)

    def _space(self, wanted: Wanted) -> Mapping[str, Any]:
        if not wanted.module:
            return self._values
        return getattr(sys.modules.get(wanted.module), "__dict__", {})

    def _answer(self, wanted: Wanted) -> Any:
        return member(self.top(wanted), wanted.method) if wanted.method else self.top(wanted)

    def helpers(self, name: str) -> tuple[str, ...]:
        """The other graded names that this one needs, at any remove."""
        needed = {*self._reaches[name].calls, *self._wanted[name].builds_on} - {name}
        return tuple(one for one in self._wanted if one in needed)

    def definition(self, wanted: Wanted) -> Definition:
        answer, reach = self._answers[wanted.name], self._reaches[wanted.name]
        if wanted.top not in self._space(wanted) or (
            wanted.kind == "function" and not callable(answer)
        ):
            advice = f"Import {wanted.module}" if wanted.module else "Run its cell"
            message = f"`{wanted.name}` is not defined. {advice} first."
            return Definition(problem=Problem("missing", message))
        places = (self.place(code.text.path, vars(code.node)["lineno"]) for code in reach.code)
        shortcut = find_shortcut(reach, wanted.forbid)
        problem = shortcut and Problem(shortcut.id, shortcut.message)
        return Definition(
            next(places, None), problem, wanted.is_blank(answer), self.helpers(wanted.name)
        )

    def place(self, filename: str, line: int) -> Place | None:
        if filename not in self._owners:
            return None
        # Jupyter gives each cell the name of a temporary file, which would mean nothing.
        is_file = os.path.isfile(filename) and "ipykernel" not in filename
        where = os.path.basename(filename) if is_file else f"the cell of {self._owners[filename]}"
        return Place(where, line, code=linecache.getline(filename, line).strip())

    def explain(self, error: BaseException) -> Problem | None:
        lines = [
            (frame, self.place(frame.f_code.co_filename, line))
            for frame, line in walk_tb(error.__traceback__)
        ]
        frames, places = (
            [one for one, place in lines if place],
            [place for _, place in lines if place],
        )
        if type(error) is not NameError or not error.name or not places:
            return None
        name, code = error.name, places[-1].code
        if name in self._wanted:
            return Problem("missing", f"This needs `{name}`, which is not defined. Run its cell.")
        advice = "It is not an argument either. Work it out from the arguments."
        if re.search(rf"\b{name} *[(.]", code):
            advice = "Look at the spelling, and run the cell that defines or imports it."
        if path := in_numpy(name, code):
            advice = f"Write `np.{path}`."
        elif meant := in_scope(name, code, frames):
            advice = f"Did you mean `{meant}`?"
        return Problem("undefined_name", f"`{name}` is not defined. {advice}")


def _is_installed(filename: str) -> bool:
    return "-packages" in filename or filename.startswith(os.path.dirname(os.__file__))


def statements_of(filename: str) -> Sequence[Statement]:
    if _is_installed(filename):
        return ()
    linecache.checkcache(filename)
    return parse(Source(filename, (Cell(None, "".join(linecache.getlines(filename))),)))


def own_module(name: str) -> ModuleType | None:
    module = sys.modules.get(name)
    filename = getattr(module, "__file__", None)
    return module if name == "__main__" or (filename and not _is_installed(filename)) else None
