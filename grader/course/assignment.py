"""One assignment's files, loaded: the solution, the exercises and what is known about them."""

import ast
import hashlib
import inspect
import itertools
import re
import sys
from contextlib import suppress
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from grader.child import plots
from grader.course.authoring import Assignment, Exercise, Function, Question
from grader.course.edited import edited
from grader.course.files import Files, read_bytes, read_text
from grader.course.packing import PACKAGE_PREFIX, reached
from grader.course.solution import Solution, run_module
from grader.errors import CourseError
from grader.loader.names import Names, leading_to
from grader.protocol.work import Wanted

if TYPE_CHECKING:
    from grader.sandbox.course_process import CourseProcess

_serial = itertools.count()


class LoadedAssignment:
    """Its modules form a package of their own, so that two courses never share a name."""

    def __init__(self, files: Files) -> None:
        self.files, self.name = files, files.name
        self._getters: dict[str, Function] = {}
        self._package = ModuleType(f"{PACKAGE_PREFIX}{next(_serial)}")
        self._package.__path__ = [str(files.folder)]
        sys.modules[self._package.__name__] = self._package
        self.source = Solution(files, self._package)
        self.solution = self.source.main
        declared = vars(self._run("public")).values()
        self._run("hidden")
        self.equivalent: dict[str, str] = {}
        if (files.folder / "mistakes.py").exists():
            self.equivalent = getattr(self._run("mistakes"), "equivalent", {})
        self.settings = next((v for v in declared if isinstance(v, Assignment)), Assignment())
        # `a, b = Exercise(...), Exercise(...)` and a list of them declare several at once.
        listed = (one for v in declared for one in (v if type(v) in (list, tuple) else [v]))
        found = {id(one): one for one in listed if isinstance(one, Exercise | Question)}
        self.items: list[Exercise | Question] = list(found.values())
        self.exercises = [one for one in self.items if isinstance(one, Exercise)]
        self.questions = [one for one in self.items if isinstance(one, Question)]
        self._validate()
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
        return {name: read_bytes(self.files.data / name) for name in self.settings.data}

    @cached_property
    def marking_files(self) -> dict[str, bytes]:
        """Everything that decides a mark or a message, by its path in the course."""
        code = [path for path in sorted(self.files.folder.glob("*.py")) if path.stem != "demo"]
        data = [self.files.data / name for name in self.settings.data]
        paths = [*self.source.paths, *code, *data, *filter(Path.exists, [self.files.seed])]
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
    def points(self) -> float:
        return sum(item.points for item in self.items)

    @cached_property
    def wanted(self) -> dict[str, Wanted]:
        """What a learner is asked for, by name."""
        return {item.name: self._wanted(item) for item in self.items}

    def _wanted(self, item: Exercise | Question) -> Wanted:
        if isinstance(item, Question) or item.name.endswith(".csv"):
            return Wanted(item.name, kind="answer" if isinstance(item, Question) else "file")
        value, forbid = self._value(item.name), (*self.settings.forbid, *item.forbid)
        parameters = tuple(inspect.signature(value).parameters) if is_code(value) else ()
        tests = [plan.function for plan in item.checks if plan.is_test]
        codes = [
            one.__code__
            for test in tests
            for one in (test, *reached(test))
            if hasattr(one, "__code__")
        ]
        words = {Wanted(item.name).top, *(word for code in codes for word in _words(code))}
        known = {name for module in self._modules for name in vars(module)}
        return Wanted(
            item.name,
            parameters[parameters[:1] == ("self",) :],
            forbid,
            "function" if is_code(value) else "variable",
            looks_up=tuple(sorted(words & known)) if tests else (),
            builds_on=tuple(item.builds_on) if tests or Wanted(item.name).method else (),
        )

    @property
    def _modules(self) -> list[ModuleType]:
        names = dict.fromkeys(Wanted(exercise.name).module for exercise in self.exercises)
        return list(filter(None, map(self.source.module, ("", *names))))

    @cached_property
    def libraries(self) -> frozenset[str]:
        """Those that the solution or the checks use, which a learner's process will need too."""
        own = [vars(self._package)[name] for name in ("public", "hidden")]
        values = (value for module in (*self._modules, *own) for value in vars(module).values())
        names = (one.__name__ if isinstance(one, ModuleType) else _home(one) for one in values)
        found = {name.partition(".")[0] for name in names} - {"", "grader", "numpy"}
        found |= {"matplotlib"} if _reads_plots(self.files) else set()
        return frozenset(n for n in found - sys.stdlib_module_names if not n.startswith("_"))

    @cached_property
    def helpers(self) -> dict[str, list[str]]:
        """For each exercise, those that it may build on, at any remove."""
        direct = {one.name: self._used_by(one.name) | set(one.builds_on) for one in self.exercises}
        try:
            order = list(TopologicalSorter(direct).static_order())
        except CycleError as error:
            raise self._fault(
                f"{' -> '.join(error.args[1])} build on each other. Break the cycle."
            ) from None
        for name in order:
            direct[name] = direct[name].union(*(direct[helper] for helper in direct[name]))
        return {name: sorted(helpers) for name, helpers in direct.items()}

    def _used_by(self, name: str) -> set[str]:
        wanted, others = self.wanted[name], [one.name for one in self.exercises if one.name != name]
        if wanted.kind == "variable":
            reads = _computed_from(wanted.top, self.owner(name)[0])
            return {other for other in others if self.wanted[other].top in reads}
        used = reached(self.reference(name)) if wanted.kind == "function" else set()
        words = _words(getattr(self.reference(name), "__code__", None)) if wanted.method else ()
        return {
            other
            for other in others
            if self.reference(other) in used
            or (self.wanted[other].top == wanted.top and self.wanted[other].method in words)
            or (self.wanted[other].method and not wanted.method and self.owner(other)[0] in used)
        }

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

        load = partial(_load_again, self.files, self.digest)
        return CourseProcess(load, self.settings.limits, "grader.key.cases", is_trusted=True)

    def reference(self, name: str) -> Any:
        """The solution's function, class or method. For a variable, a function that returns it."""
        if self.wanted[name].kind == "function":
            return self._value(name)
        return self._getters.setdefault(name, lambda: self._value(name))

    def owner(self, name: str) -> tuple[Any, str]:
        """The module or class that holds an exercise, and its name there."""
        wanted = Wanted(name)
        module = self.source.module(wanted.module)
        if wanted.method:
            return getattr(module, wanted.top, None), wanted.method
        return module, wanted.top

    def look_up(self, name: str) -> Any:
        """What a test gets as `work.NAME` when the work is the solution."""
        own_first = sorted(self.wanted.values(), key=lambda one: one.top != name)
        for module in map(self.source.module, (*(one.module for one in own_first), "")):
            if hasattr(module, name):
                return getattr(module, name)
        if module := self.source.module(name):
            return module
        raise NameError(f"name {name!r} is not defined", name=name)

    def _value(self, name: str) -> Any:
        return getattr(*self.owner(name))

    def _run(self, name: str) -> ModuleType:
        return run_module(self._package, name, self.files.folder / f"{name}.py", self.files.root)

    def _validate(self) -> None:
        names = [item.name for item in self.items]
        if not names or len(set(names)) < len(names):
            raise self._fault('declare each exercise once, as `name = Exercise("name", points=5)`.')
        for exercise in self.exercises:
            name = exercise.name
            if not name.endswith(".csv") and not hasattr(*self.owner(name)):
                message = f"{self.files.solution} defines no {name}. Add it, or fix the name."
                raise self._fault(message, name)
        for exercise in self.exercises:
            name = exercise.name
            is_function = self.wanted[name].kind == "function"
            if is_function and not exercise.checks:
                raise self._fault(f"{name} has no check. Add one.", name)
            if not is_function and not all(plan.is_test for plan in exercise.checks):
                message = f"{name} is not a function, so a check cannot call it. Use `.test`."
                raise self._fault(message, name)
            if not is_function and exercise.edits:
                message = f"{name} is not a function, so a mistake cannot be an edit to it."
                raise self._fault(message, name)
            for helper in set(exercise.builds_on) - {one.name for one in self.exercises}:
                raise self._fault(f"builds_on names {helper}, which is not an exercise.", helper)

    def _fault(self, message: str, quoted: str = "") -> CourseError:
        path = self.files.folder / "public.py"
        lines = enumerate(read_text(path).replace("'", '"').splitlines(), 1)
        line = next((f", line {number}" for number, text in lines if f'"{quoted}"' in text), "")
        return CourseError(f"{path}{line}: {message}")


def _reads_plots(files: Files) -> bool:
    paths = (path for path in files.folder.glob("*.py") if path.stem != "demo")
    return any(re.search(r"\bplots\(", read_text(path)) for path in paths)


def _load_again(files: Files, digest: str) -> LoadedAssignment:
    if _reads_plots(files):
        with suppress(ImportError):
            import_module("matplotlib.pyplot").switch_backend("Agg")
            plots.watch()
    assignment = LoadedAssignment(files)
    if assignment.digest != digest:
        raise CourseError(f"{files.folder} was changed during this run. Run the command again.")
    return assignment


def is_code(value: object) -> bool:
    """A fitted model may be callable too, but it is a value."""
    is_routine = inspect.isroutine(value) or inspect.isclass(value) or hasattr(value, "__wrapped__")
    return is_routine or (callable(value) and _home(value).startswith(("functools", "numpy")))


def _home(value: object) -> str:
    return str(
        (value if inspect.isroutine(value) or inspect.isclass(value) else type(value)).__module__
    )


def _words(code: CodeType | None) -> set[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType)) if code else ()
    return set(code.co_names if code else ()).union(*map(_words, inner))


def _computed_from(name: str, module: ModuleType) -> set[str]:
    """The names that are read on the way to a variable."""
    body = list(map(Names, ast.parse(read_text(Path(str(module.__file__)))).body))
    return set[str]().union(*(body[at].reads for at in leading_to(name, body)))
