"""One assignment's files, loaded: the solution, the exercises and what is known about them."""

import hashlib
import os
import re
from contextlib import suppress
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from grader.child import plots
from grader.course.authoring import Assignment, Exercise, Function, Question
from grader.course.edited import edited
from grader.course.files import Files, read_bytes, read_text
from grader.course.solution import Solution, files_in
from grader.course.validate import fault_at, validate
from grader.course.wanted import libraries_of, reads_plots, used_by, wanted_for
from grader.errors import CourseError
from grader.protocol.work import Wanted
from grader.sandbox.launch import COURSE_MODULE
from grader.submission import Bundle

if TYPE_CHECKING:
    from grader.sandbox.course_process import CourseProcess


class LoadedAssignment:
    """Its modules form a package of their own, so that two courses never share a name."""

    def __init__(self, files: Files, place: Path | None = None) -> None:
        self.files, self.name = files, files.name
        self._getters: dict[str, Function] = {}
        self.source = Solution(files, place)
        self.solution = self.source.main
        declared = vars(self.source.run("public")).values()
        self.source.run("hidden")
        self.equivalent: dict[str, str] = {}
        if (files.folder / "mistakes.py").exists():
            self.equivalent = getattr(self.source.run("mistakes"), "equivalent", {})
        self.settings = next((v for v in declared if isinstance(v, Assignment)), Assignment())
        # `a, b = Exercise(...), Exercise(...)` and a list of them declare several at once.
        listed = (one for v in declared for one in (v if type(v) in (list, tuple) else [v]))
        found = {id(one): one for one in listed if isinstance(one, Exercise | Question)}
        self.items: list[Exercise | Question] = list(found.values())
        self.exercises = [one for one in self.items if isinstance(one, Exercise)]
        self.questions = [one for one in self.items if isinstance(one, Question)]
        validate(self)
        for one in self.exercises:
            for edit in one.edits:
                one.add_mistake(edited(self._value(one.name), edit), edit.hint, edit.cause)

    @cached_property
    def handout(self) -> str:
        return read_text(self.files.handout)

    @cached_property
    def title(self) -> str:
        heading = re.search(r"^#+ +(.+)", self.handout, re.MULTILINE)
        return heading[1].strip() if heading else self.name

    @cached_property
    def seed(self) -> str:
        return read_text(self.files.seed).strip() if self.files.seed.exists() else ""

    @cached_property
    def data(self) -> dict[str, bytes]:
        """The files that a student's code finds in its working folder."""
        answers = {one.name for one in self.exercises}
        own = {name: path for name, path in self.source.assets.items() if path.name not in answers}
        paths = {name: self.files.data / name for name in self.settings.data} | own
        return {name: read_bytes(path) for name, path in paths.items()}

    @cached_property
    def answer_files(self) -> dict[str, bytes]:
        """For each exercise that is a file: the one beside the checks, else the solution's."""
        found = {}
        for name in (one.name for one in self.exercises if one.is_file):
            folders = (self.files.folder, self.source.place or self.files.folder)
            if not (path := next(filter(Path.exists, (up / name for up in folders)), None)):
                message = f"put the right values in {self.files.folder / name}."
                raise fault_at(self.files, message, name)
            found[name] = read_bytes(path)
        return found

    @cached_property
    def _tables(self) -> dict[str, SimpleNamespace]:
        found = {}
        for name, data in self.answer_files.items():
            from grader.course.predictions import read_reference

            found[name] = SimpleNamespace(**{Wanted(name).top: read_reference(data, name)})
        return found

    @property
    def as_submission(self) -> Bundle:
        """The solution, as a student would hand it in."""
        texts = {path: text.encode() for path, text in self.source.texts.items()}
        return Bundle(texts | self.answer_files, "")

    @cached_property
    def marking_files(self) -> dict[str, bytes]:
        """Everything that decides a mark or a message, by its path in the course."""
        inside = files_in(self.files.folder).values()
        code = [path for path in inside if path.name not in ("demo.py", "handout.md")]
        data = [self.files.data / name for name in self.settings.data]
        paths = [*self.source.paths, *self.source.assets.values(), *code, *data]
        paths += [*filter(Path.exists, [self.files.seed])]
        return {path.relative_to(self.files.root).as_posix(): read_bytes(path) for path in paths}

    @property
    def grading_files(self) -> dict[str, bytes]:
        """What another machine needs in order to load this assignment and grade it."""
        handout = self.files.handout.relative_to(self.files.root).as_posix()
        return {**self.marking_files, handout: self.handout.encode()}

    @cached_property
    def digest(self) -> str:
        parts = (hashlib.sha256(data).digest() for data in self.marking_files.values())
        return hashlib.sha256(b"".join(parts)).hexdigest()

    @property
    def worth(self) -> dict[str, float]:
        return {item.name: item.points for item in self.items}

    @property
    def points(self) -> float:
        return sum(self.worth.values())

    @cached_property
    def wanted(self) -> dict[str, Wanted]:
        """What a student is asked for, by name."""
        return {item.name: wanted_for(self, item) for item in self.items}

    @property
    def modules(self) -> list[ModuleType]:
        """Those of the solution that hold exercises."""
        names = dict.fromkeys(Wanted(exercise.name).module for exercise in self.exercises)
        return list(filter(None, map(self.source.module, ("", *names))))

    @cached_property
    def libraries(self) -> frozenset[str]:
        """Those that the solution or the checks use, which a student's process will need too."""
        own = [vars(self.source.package)[name] for name in ("public", "hidden")]
        return libraries_of([*self.modules, *own], self.files)

    @cached_property
    def helpers(self) -> dict[str, list[str]]:
        """For each exercise, those that it may build on, at any remove."""
        direct = {one.name: used_by(self, one.name) | set(one.builds_on) for one in self.exercises}
        try:
            order = list(TopologicalSorter(direct).static_order())
        except CycleError as error:
            message = f"{' -> '.join(error.args[1])} build on each other. Break the cycle."
            raise fault_at(self.files, message) from None
        for name in order:
            direct[name] = direct[name].union(*(direct[helper] for helper in direct[name]))
        return {name: sorted(helpers) for name, helpers in direct.items()}

    @cached_property
    def functions(self) -> list[Function]:
        """Each reference, variant, mistake, judge and test. A course process has the same list."""
        return [function for _, function in self.functions_by_exercise]

    @cached_property
    def functions_by_exercise(self) -> list[tuple[str, Function]]:
        found = []
        for one in self.exercises:
            judges = filter(None, [one.default_judge, *(plan.judge for plan in one.checks)])
            tests = (plan for plan in one.checks if plan.is_test)
            plans: list[Any] = [*one.mistakes, *judges, *tests]
            own = [plan.function for plan in plans]
            found += [(one.name, each) for each in (self.reference(one.name), *one.variants, *own)]
        return found

    @cached_property
    def process(self) -> "CourseProcess":
        """Where the assignment's functions run. It loads the same files for itself."""
        from grader.sandbox.course_process import CourseProcess

        load = partial(_load_again, self.files, self.digest, self.source.place)
        limits = self.settings.limits
        return CourseProcess(load, limits, [COURSE_MODULE], True, imports=self.libraries)

    def close(self) -> None:
        self.process.close()
        self.source.close()

    def reference(self, name: str) -> Any:
        """The solution's function, class or method. For a variable, a function that returns it."""
        if self.wanted[name].kind == "function":
            return self._value(name)
        return self._getters.setdefault(name, lambda: self._value(name))

    def owner(self, name: str) -> tuple[Any, str]:
        """The module or class that holds an exercise, and its name there."""
        wanted = Wanted(name)
        if name.endswith(".csv"):
            return self._tables[name], wanted.top
        module = self.source.module(wanted.module)
        if wanted.method:
            return getattr(module, wanted.top, None), wanted.method
        return module, wanted.top

    def look_up(self, name: str) -> Any:
        """What a test gets as `work.NAME` when the work is the solution."""
        own_first = sorted(self.wanted.values(), key=lambda one: one.top != name)
        modules = map(self.source.module, (*(one.module for one in own_first), ""))
        for module in (*self._tables.values(), *modules):
            if hasattr(module, name):
                return getattr(module, name)
        if module := self.source.module(name):
            return module
        raise NameError(f"name {name!r} is not defined", name=name)

    def _value(self, name: str) -> Any:
        return getattr(*self.owner(name))


def _load_again(files: Files, digest: str, place: Path | None) -> LoadedAssignment:
    os.environ["MPLBACKEND"] = "Agg"
    if reads_plots(files):
        with suppress(ImportError):
            import_module("matplotlib.pyplot").switch_backend("Agg")
            plots.watch()
    assignment = LoadedAssignment(files, place)
    if assignment.digest != digest:
        raise CourseError(f"{files.folder} was changed during this run. Run the command again.")
    if place and assignment.data:  # A test reads a data file by its name, as it does in a kit.
        os.chdir(place)
    return assignment
