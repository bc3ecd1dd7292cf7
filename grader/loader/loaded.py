"""Loading a learner's work: its functions, a report on each, and explanations of their errors."""

from collections.abc import Callable, Collection, Mapping, Sequence
from types import BuiltinFunctionType, FunctionType
from typing import Any

from grader.loader import causes, shortcuts, syntax
from grader.loader.module import ABSENT
from grader.loader.notes import notes_on
from grader.loader.program import Program
from grader.loader.reach import Reach, mark_ingredients
from grader.loader.suspicion import suspicion
from grader.protocol.work import Definition, Loading, Problem, Wanted, Work
from grader.scorecard import Place

_ROUTINES = (FunctionType, BuiltinFunctionType, type)


class Loaded:
    def __init__(self, program: Program, wanted: Sequence[Wanted], only: Collection[str]) -> None:
        self.functions: dict[str, Callable[..., Any]] = {}
        self._program = program
        self._watched: dict[str, Sequence[str]] = {}
        reaches = {w.name: Reach(program.exercise_home(w.name), w.name) for w in wanted}
        for link in {link for reach in reaches.values() for link in reach.data}:
            mark_ingredients(link)
        modules = list(program.modules.values())
        for module in modules:
            for setting in module.outline.settings:
                module.run(setting)
        definitions = {w.name: self._define(w, reaches[w.name]) for w in wanted if w.name in only}
        self.report = Loading(definitions, tuple(note for m in modules for note in notes_on(m)))

    def place(self, filename: str, line: int) -> Place | None:
        """The learner's own line behind a frame of a traceback."""
        return causes.place_in(self._program, filename, line)

    def explain(self, error: BaseException) -> Problem | None:
        """The cause of an exception from a call, if it lies in names, imports or versions."""
        self._program.tripwire.arm(())
        return causes.explain(self._program, error)

    def begin(self, name: str) -> None:
        """Say that exercise `name` is about to be called."""
        self._program.tripwire.arm(self._watched.get(name, ()))

    def _define(self, wanted: Wanted, reach: Reach) -> Definition:
        name = wanted.name
        own = [link.statement for link in reach.code if link.name == name]
        statement = next((s for s in own if s.is_definition), own[0] if own else None)
        place = statement.place if statement else None
        calls = tuple(other for other in self._program.graded if other in reach.names - {name})
        problem = shortcuts.find_shortcut(reach, wanted.forbid) or self._fetch(wanted)
        if problem:
            return Definition(place or problem.place, problem, calls=calls)
        if wanted.forbid and shortcuts.may_evade(reach, wanted.forbid):
            self._watched[name] = wanted.forbid
        blank = bool(statement and statement is own[0] and syntax.is_blank(statement.node))
        return Definition(place, None, blank, calls, suspicion(reach, wanted))

    def _fetch(self, wanted: Wanted) -> Problem | None:
        name = wanted.name
        module = self._program.exercise_home(name)
        value = module.get(name)
        if isinstance(value, _ROUTINES) and (problem := shortcuts.borrowed(value, wanted.forbid)):
            return problem
        if callable(value):
            self.functions[name] = value
            return None
        if value is ABSENT:
            return causes.why_absent(module, name, None) or causes.missing(module, name)
        return Problem("missing", f"`{name}` is a variable here. Define it with `def`.")


def load(
    work: Work,
    wanted: Sequence[Wanted],
    only: Collection[str] | None = None,
    provided: Mapping[str, object] | None = None,
) -> Loaded:
    """Load the `wanted` names, or `only` some. `provided` replace the learner's own definitions."""
    graded = [w.name for w in wanted]
    program = Program(work, graded, provided or {})
    return Loaded(program, wanted, graded if only is None else only)
