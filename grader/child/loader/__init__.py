"""Runs as much of a learner's work as its graded functions need."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from grader.values.work import Definition, Loading, Place, Problem, Wanted, Work


class Loaded:
    def __init__(self, work: Work, functions: dict[str, Callable[..., Any]], report: Loading):
        self.work, self.functions, self.report = work, functions, report

    def place(self, filename: str, line: int) -> Place | None:
        return Place(filename, line) if filename == self.work.main.path else None

    def explain(self, error: BaseException) -> Problem | None:
        return None

    def begin(self, name: str) -> None:
        pass


def load(
    work: Work,
    wanted: Sequence[Wanted],
    only: Collection[str] | None = None,
    provided: Mapping[str, object] | None = None,
) -> Loaded:
    space: dict[str, Any] = {"__name__": "submission"}
    for cell in work.main.cells:
        try:
            exec(compile(cell.text, work.main.path, "exec"), space)
        except BaseException:
            continue
    space.update(provided or {})
    names = [w.name for w in wanted if only is None or w.name in only]
    functions = {name: space[name] for name in names if name in space}
    definitions = {
        name: Definition()
        if name in functions
        else Definition(problem=Problem("missing", f"{name} is not defined."))
        for name in names
    }
    return Loaded(work, functions, Loading(definitions))
