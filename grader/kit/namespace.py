"""What can be told of a learner's live functions without calling them."""

import linecache
import os
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from types import ModuleType
from typing import Any

from grader.loader.forbid import find_shortcut
from grader.loader.parse import Statement, parse
from grader.loader.reach import Reach, Sources
from grader.protocol.work import Cell, Definition, Problem, Source, Wanted
from grader.scorecard import Place


class Namespace:
    """The variables of a notebook or a script."""

    def __init__(self, values: Mapping[str, Any], graded: Collection[str]) -> None:
        self.values, self._graded = values, graded
        answers = {name: values.get(name) for name in graded}
        sources = Sources(cache(_statements), _own_module)
        self._reaches = {name: Reach(answers[name], answers, sources) for name in graded}
        self._owners = {
            code.text.path: getattr(code.node, "name", name)
            for name, reach in self._reaches.items()
            for code in reversed(reach.code)
        }

    def helpers(self, name: str) -> tuple[str, ...]:
        """The other graded names that this one needs, at any remove."""
        return tuple(one for one in self._graded if one in self._reaches[name].calls - {name})

    def definition(self, wanted: Wanted) -> Definition:
        reach = self._reaches[wanted.name]
        places = (self.place(code.text.path, vars(code.node)["lineno"]) for code in reach.code)
        shortcut = find_shortcut(reach, wanted.forbid)
        problem = shortcut and Problem(shortcut.id, shortcut.message)
        return Definition(next(places, None), problem, calls=self.helpers(wanted.name))

    def place(self, filename: str, line: int) -> Place | None:
        if filename not in self._owners:
            return None
        # Jupyter gives each cell the name of a temporary file, which would mean nothing.
        is_file = os.path.isfile(filename) and "ipykernel" not in filename
        where = os.path.basename(filename) if is_file else f"the cell of {self._owners[filename]}"
        return Place(where, line, code=linecache.getline(filename, line).strip())

    def explain(self, error: BaseException) -> Problem | None:
        return None


def _is_installed(filename: str) -> bool:
    return "-packages" in filename or filename.startswith(os.path.dirname(os.__file__))


def _statements(filename: str) -> Sequence[Statement]:
    if _is_installed(filename):
        return ()
    linecache.checkcache(filename)
    return parse(Source(filename, (Cell(None, "".join(linecache.getlines(filename))),)))


def _own_module(name: str) -> ModuleType | None:
    module = sys.modules.get(name)
    filename = getattr(module, "__file__", None)
    return module if name == "__main__" or (filename and not _is_installed(filename)) else None
