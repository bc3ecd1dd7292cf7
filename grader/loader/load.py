"""Loading a learner's work: its functions, a report on each, and explanations of their errors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from grader.loader import explain, forbid
from grader.loader.imports import libraries
from grader.loader.parse import Statement
from grader.loader.reach import Reach, Sources
from grader.loader.run import Announce, Program
from grader.protocol import wire
from grader.protocol.messages import Job
from grader.protocol.work import Definition, Loading, Needs, Plan, Problem, Wanted
from grader.scorecard import Place


def load(job: Job, announce: Announce | None = None) -> "Loaded | Needs":
    """A job with no plan is one of the grader's own, and is loaded whole."""
    provided = {name: wire.decode(code) for name, code in job.provided.items()}
    graded = [wanted.name for wanted in job.wanted]
    program = Program(job.work, graded, job.plan or Plan(whole=True), provided)
    if job.plan and (needs := program.needs_first()):
        return needs
    program.announce = announce
    program.run()
    loaded = Loaded(program, graded, [wanted for wanted in job.wanted if wanted.name in job.only])
    program.announce = None
    return program.needs_more() or loaded


class Loaded:
    """The functions of a program that has run."""

    def __init__(self, program: Program, graded: Sequence[str], wanted: Sequence[Wanted]) -> None:
        self.functions: dict[str, Callable[..., Any]] = {}
        self._program, self._order = program, graded
        self._tripwire = forbid.Tripwire(program.by_filename.__contains__)
        self._watched: dict[str, Sequence[str]] = {}
        definitions = {one.name: self._define(one) for one in wanted}
        files = (program.files[path] for path in program.importer.modules)
        self.report = Loading(
            definitions,
            tuple(note for file in files for note in explain.notes(program, file)),
            repeatable=all(one.is_definition or one.is_import for one in program.chosen),
        )

    def place(self, filename: str, line: int) -> Place | None:
        return self._program.place(filename, line)

    def explain(self, error: BaseException) -> Problem | None:
        """The cause of an exception from a call, if it lies in names, imports or the sandbox."""
        self._tripwire.arm(())
        return explain.explain(self._program, error)

    def begin(self, name: str) -> None:
        """Say that exercise `name` is about to be called."""
        self._tripwire.arm(self._watched.get(name, ()))

    def _define(self, wanted: Wanted) -> Definition:
        program, name = self._program, wanted.name
        file = program.home(name)
        value = file.space.get(name)
        if not callable(value):
            return self._absent(name)
        reach = self._reach(value)
        statement = self._statement_of(name, value)
        own = [one for one in file.binders[name] if one.is_definition and not one.guarded]
        place = own[-1].place if own and statement and not statement.is_definition else None
        place = place or (statement.place if statement else None)
        calls = tuple(other for other in self._order if other in reach.calls - {name})
        if problem := forbid.find_shortcut(reach, wanted.forbid):
            return Definition(place, replace(problem, place=problem.place or place), calls=calls)
        self.functions[name] = value
        if wanted.forbid and forbid.may_evade(reach, wanted.forbid, self._words()):
            self._watched[name] = wanted.forbid
            for other in program.files.values():
                other.space.setdefault("getattr", self._tripwire.getattr)
        return Definition(
            place,
            blank=bool(statement and statement.is_blank),
            calls=calls,
            likely_cause=explain.outside_variable(program, reach, wanted),
            **self._doubts(name),
        )

    def _absent(self, name: str) -> Definition:
        program, file = self._program, self._program.home(name)
        binder = file.binders[name][-1] if file.binders[name] else None
        if name in file.space:
            problem = Problem("missing", f"`{name}` is a variable here. Define it with `def`.")
        else:
            absent = explain.why_absent(program, file, name, None)
            problem = absent or explain.missing(program, file, name)
        reads = binder.names.reads if binder else ()
        calls = tuple(other for other in self._order if other in reads and other != name)
        place = binder.place if binder else problem.place
        return Definition(place, problem, calls=calls, **(self._doubts(name) if binder else {}))

    def _statement_of(self, name: str, value: object) -> Statement | None:
        """The statement that made the answer, also where the main file only imports it."""
        files = (self._program.home(name), *self._program.files.values())
        found = [
            f.bound_by[name] for f in files if name in f.bound_by and f.space.get(name) is value
        ]
        return min(found, key=lambda statement: statement.is_import, default=None)

    def _reach(self, value: object) -> Reach:
        program = self._program
        sources = Sources(
            lambda filename: program.by_filename.get(filename, ()),
            self._own_module,
            lambda path, name: program.files[path].binders[name],
        )
        return Reach(
            value, {name: program.home(name).space.get(name) for name in self._order}, sources
        )

    def _own_module(self, name: str) -> ModuleType | None:
        """One that a function imports for itself is imported now, so that it can be read."""
        importer = self._program.importer
        if importer.is_own(name):
            with suppress(ImportError):
                __import__(name)
        return importer.imported(name)

    def _words(self) -> set[str]:
        names = [statement.names for statement in self._program.chosen]
        paths = [path for one in names for path in one.imports.values()]
        return set().union(*(one.attributes for one in names), *(p.split(".") for p in paths))

    def _doubts(self, name: str) -> dict[str, Any]:
        program = self._program
        if not (program.has_skipped or program.failures or program.importer.stand_ins):
            return {}
        needed = program.selector.needed_by([name], program.mutable)
        return {
            "departures": tuple(dict.fromkeys(self._departures(needed)))[:3],
            "unsure": program.has_skipped and not program.selector.is_plain(needed),
        }

    def _departures(self, needed: set[Statement]) -> Iterator[Problem]:
        program = self._program
        for statement in [one for one in program.failures if one in needed][:20]:
            problem = explain.explain(program, program.failures[statement])
            if problem and problem.departure:
                yield problem
        for package in sorted(libraries(needed) & program.importer.stand_ins):
            message = (
                f"`{package}` is not installed, so a stand-in that does nothing took its place."
            )
            yield Problem("missing_import", message, None, "stand_in")
