"""Loading a student's work: its functions, a report on each, and explanations of their errors."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from opcode import opmap
from types import FunctionType, ModuleType
from typing import Any

from msgspec.structs import replace

from grader.loader import explain, forbid
from grader.loader.imports import libraries
from grader.loader.names import FUNCTIONS
from grader.loader.parse import Statement, does_nothing
from grader.loader.reach import OwnFunction, Reach, Sources, member
from grader.loader.run import Announce, File, Program
from grader.loader.unfinished import is_unfinished, waits_for_a_blank
from grader.protocol import wire
from grader.protocol.messages import Job
from grader.protocol.work import Definition, Loading, Needs, Plan, Problem, Wanted
from grader.scorecard import Place

_RAISE = opmap["RAISE_VARARGS"]


def load(job: Job, announce: Announce | None = None) -> "Loaded | Needs":
    """A job with no plan is one of the grader's own, and is loaded whole."""
    provided = {name: wire.decode(code) for name, code in job.provided.items()}
    program = Program(job.work, job.wanted, job.plan or Plan(whole=True), provided)
    if job.plan and (needs := program.needs_first()):
        return needs
    program.announce = announce
    program.run()
    loaded = Loaded(program, [wanted for wanted in job.wanted if wanted.name in job.only])
    program.announce = None
    return program.needs_more() or loaded


class Loaded:
    """The answers of a program that has run."""

    def __init__(self, program: Program, wanted: Sequence[Wanted]) -> None:
        # The value of each exercise's top-level name. For a method, that is its class.
        self.values: dict[str, Any] = {}
        self._program = program
        self._tripwire = forbid.Tripwire(program.by_filename.__contains__)
        self._watched: dict[str, Sequence[str]] = {}
        self._answers = {one.name: self._answer(one) for one in program.wanted}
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

    def look_up(self, name: str) -> Any:
        """What a test gets as `work.NAME`."""
        program = self._program
        own_first = sorted(program.wanted, key=lambda one: one.top != name)
        for file in (*map(program.file_of, own_first), program.main):
            if file and name in file.space:
                return file.space[name]
        if module := self._own_module(name):
            return module
        raise NameError(f"name {name!r} is not defined", name=name)

    def code_of(self, name: str) -> list[OwnFunction]:
        """The student's functions that exercise `name` may run."""
        return self._reach([self.values.get(name)]).code

    def answers_but(self, name: str) -> list[Any]:
        return [value for other, value in self._answers.items() if other != name]

    def _answer(self, wanted: Wanted) -> Any:
        file = self._program.file_of(wanted)
        value = file.space.get(wanted.top) if file else None
        return member(value, wanted.method) if wanted.method else value

    def _define(self, wanted: Wanted) -> Definition:
        file = self._program.file_of(wanted)
        if not file:
            path = wanted.module.replace(".", "/")
            return Definition(problem=Problem("missing", f"There is no {path}.py. Hand it in too."))
        if wanted.kind != "function":
            return self._variable(wanted, file)
        if not callable(file.space.get(wanted.top)):
            return self._absent(wanted, file)
        return self._function(wanted, file)

    def _function(self, wanted: Wanted, file: File) -> Definition:
        program, name, top = self._program, wanted.name, file.space[wanted.top]
        statement = self._statement_of(wanted.top, top, file)
        own = [one for one in file.binders[wanted.top] if one.is_definition and not one.guarded]
        place = own[-1].place if own and statement and not statement.is_definition else None
        place = place or (statement.place if statement else None)
        is_blank = bool(statement and statement.is_blank)
        reach = self._reach([self._answers[name]], top if wanted.method else None)
        if wanted.method:
            if self._answers[name] is None:
                message = (
                    f"`{wanted.top}` has no `{wanted.method}`. Is it indented under the class?"
                )
                return Definition(place, Problem("missing", message, place))
            for code in reach.code[:1]:
                place = code.text.place(vars(code.node)["lineno"])
                is_blank = isinstance(code.node, FUNCTIONS) and does_nothing(code.node.body)
        answer = self._answers[name]
        may_raise = isinstance(answer, FunctionType) and _RAISE in answer.__code__.co_code[::2]
        if may_raise and reach.code:
            is_blank = is_blank or is_unfinished(reach.code[0].node)
        calls = self._in_order({*reach.calls, *wanted.builds_on} - {name})
        if problem := forbid.find_shortcut(reach, wanted.forbid):
            return Definition(place, replace(problem, place=problem.place or place), calls=calls)
        self.values[name] = top
        if wanted.forbid and forbid.may_evade(reach, wanted.forbid, self._words()):
            self._watched[name] = wanted.forbid
            for other in program.files.values():
                other.space.setdefault("getattr", self._tripwire.getattr)
        return Definition(
            place,
            blank=is_blank,
            calls=calls,
            likely_cause=explain.outside_variable(program, reach, wanted),
            **self._doubts(wanted),
        )

    def _variable(self, wanted: Wanted, file: File) -> Definition:
        """Its code is the statements that lead to it, and the functions that those call."""
        program, name = self._program, wanted.top
        steps = file.leading_to(name, program.chosen)
        reads = set[str]().union(*(one.names.reads for one in steps))
        reach = self._reach([])
        reach.read([OwnFunction(one.node, one.names, one.text, file.space) for one in steps])
        named = (one.name for one in program.wanted if one.top in reads)
        calls = self._in_order({*named, *reach.calls, *wanted.builds_on} - {wanted.name})
        value, binder = file.space.get(name, ...), file.bound_by.get(name)
        is_blank = wanted.is_blank(value)
        problem = forbid.find_shortcut(reach, wanted.forbid)
        if waits_for_a_blank(name, file, steps, program.failures):
            is_blank = True
        elif name not in file.space:
            failed = explain.failed_value(program, file, name)
            problem = problem or failed or explain.missing(program, file, name)
        elif is_blank or value is None:
            problem = problem or explain.failed_value(program, file, name)
        self.values[wanted.name] = value
        place = binder.place if binder else None
        return Definition(place, problem, is_blank, calls, **self._doubts(wanted))

    def _absent(self, wanted: Wanted, file: File) -> Definition:
        program, name = self._program, wanted.top
        binder = file.binders[name][-1] if file.binders[name] else None
        if name in file.space:
            keyword = "class" if wanted.method else "def"
            problem = Problem(
                "missing", f"`{name}` is a variable here. Define it with `{keyword}`."
            )
        else:
            absent = explain.why_absent(program, file, name, None)
            problem = absent or explain.missing(program, file, name)
        calls = self._in_order(binder.names.reads - {name} if binder else ())
        place = binder.place if binder else problem.place
        return Definition(place, problem, calls=calls, **(self._doubts(wanted) if binder else {}))

    def _in_order(self, names: Collection[str]) -> tuple[str, ...]:
        return tuple(one.name for one in self._program.wanted if one.name in names)

    def _statement_of(self, name: str, value: object, home: File) -> Statement | None:
        """The statement that made the answer, also where the main file only imports it."""
        files = (home, *self._program.files.values())
        found = [
            f.bound_by[name] for f in files if name in f.bound_by and f.space.get(name) is value
        ]
        return min(found, key=lambda statement: statement.is_import, default=None)

    def _reach(self, values: Sequence[object], owner: object = None) -> Reach:
        program = self._program
        sources = Sources(
            lambda filename: program.by_filename.get(filename, ()),
            self._own_module,
            lambda path, name: program.files[path].binders[name],
        )
        return Reach(values, self._answers, sources, owner)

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

    def _doubts(self, wanted: Wanted) -> dict[str, Any]:
        program = self._program
        if not (program.has_skipped or program.failures or program.importer.stand_ins):
            return {}
        needed = program.selector.needed_by([wanted.top, *wanted.looks_up], program.mutable)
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
