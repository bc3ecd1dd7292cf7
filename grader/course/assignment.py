"""One assignment's files, loaded: the solution, the exercises and what is known about them."""

import hashlib
import itertools
import linecache
import re
import sys
from dataclasses import dataclass
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from grader.course.authoring import Assignment, Exercise, Function
from grader.course.faults import course_faults
from grader.course.packing import PACKAGE_PREFIX, reached
from grader.errors import CourseError

if TYPE_CHECKING:
    from grader.sandbox.course_process import CourseProcess

_serial = itertools.count()


@dataclass(frozen=True)
class Files:
    """Where one assignment's files lie."""

    root: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.root / "assignments" / self.name

    @property
    def solution(self) -> Path:
        return self.root / "solutions" / f"{self.name}.py"

    @property
    def handout(self) -> Path:
        return self.folder / "handout.md"

    @property
    def seed(self) -> Path:
        return self.root / "assignments" / "seed.txt"

    @property
    def data(self) -> Path:
        return self.root / "assignments" / "data"

    def starter(self, suffix: str) -> Path:
        return self.root / "starter" / f"{self.name}{suffix}"


class LoadedAssignment:
    """Its modules form a package of their own, so that two courses never share a name."""

    def __init__(self, files: Files) -> None:
        self.files, self.name = files, files.name
        self._package = ModuleType(f"{PACKAGE_PREFIX}{next(_serial)}")
        self._package.__path__ = [str(files.folder)]
        sys.modules[self._package.__name__] = self._package
        self.solution = self._run("solution", files.solution)
        declared = vars(self._run("public", files.folder / "public.py")).values()
        self._run("hidden", files.folder / "hidden.py")
        self.equivalent: dict[str, str] = {}
        if (mistakes := files.folder / "mistakes.py").exists():
            self.equivalent = getattr(self._run("mistakes", mistakes), "equivalent", {})
        self.settings = next((v for v in declared if isinstance(v, Assignment)), Assignment())
        self.exercises = list(dict.fromkeys(v for v in declared if isinstance(v, Exercise)))
        self._validate()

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
        paths = [self.files.solution, *code, *data, *filter(Path.exists, [self.files.seed])]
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

    @cached_property
    def helpers(self) -> dict[str, list[str]]:
        """For each exercise, those that it may build on, at any remove."""
        direct = {}
        for exercise in self.exercises:
            used = reached(self.reference(exercise.name))
            called = {other.name for other in self.exercises if self.reference(other.name) in used}
            direct[exercise.name] = called | set(exercise.builds_on)
        try:
            order = list(TopologicalSorter(direct).static_order())
        except CycleError as error:
            raise self._fault(
                f"{' -> '.join(error.args[1])} build on each other. Break the cycle."
            ) from None
        for name in order:
            direct[name] = direct[name].union(*(direct[helper] for helper in direct[name]))
        return {name: sorted(helpers) for name, helpers in direct.items()}

    @cached_property
    def functions(self) -> list[Function]:
        """Each reference, variant, mistake and judge. A course process has them in this order."""
        found: list[Function] = []
        for one in self.exercises:
            judges = filter(None, [one.default_judge, *(plan.judge for plan in one.checks)])
            found += [self.reference(one.name), *one.variants]
            found += [each.function for each in one.mistakes] + [each.function for each in judges]
        return found

    @cached_property
    def process(self) -> "CourseProcess":
        """Where the assignment's functions run. It loads the same files for itself."""
        from grader.sandbox.course_process import CourseProcess

        load = partial(_load_again, self.files, self.digest)
        return CourseProcess(load, self.settings.limits, "grader.key.cases", is_trusted=True)

    def reference(self, name: str) -> Any:
        return getattr(self.solution, name)

    def _run(self, name: str, path: Path) -> ModuleType:
        module = ModuleType(f"{self._package.__name__}.{name}")
        module.__file__, module.__package__ = str(path), self._package.__name__
        sys.modules[module.__name__] = module
        setattr(self._package, name, module)
        # Not through `import`: its cache can miss an edit made within the same second.
        text = read_text(path)
        linecache.cache[str(path)] = (len(text), None, text.splitlines(True), str(path))
        with course_faults(self.files.root, str(path)):
            exec(compile(text, str(path), "exec"), vars(module))
        return module

    def _validate(self) -> None:
        names = [exercise.name for exercise in self.exercises]
        if not names or len(set(names)) < len(names):
            raise self._fault('declare each exercise once, as `name = Exercise("name", points=5)`.')
        for exercise in self.exercises:
            if not callable(getattr(self.solution, exercise.name, None)):
                raise self._fault(
                    f"{self.files.solution} defines no {exercise.name}. Add it, or fix the name.",
                    exercise.name,
                )
            if not exercise.checks:
                raise self._fault(f"{exercise.name} has no check. Add one.", exercise.name)
            for helper in set(exercise.builds_on) - set(names):
                raise self._fault(f"builds_on names {helper}, which is not an exercise.", helper)

    def _fault(self, message: str, quoted: str = "") -> CourseError:
        path = self.files.folder / "public.py"
        lines = enumerate(read_text(path).replace("'", '"').splitlines(), 1)
        line = next((f", line {number}" for number, text in lines if f'"{quoted}"' in text), "")
        return CourseError(f"{path}{line}: {message}")


def _load_again(files: Files, digest: str) -> LoadedAssignment:
    assignment = LoadedAssignment(files)
    if assignment.digest != digest:
        raise CourseError(f"{files.folder} was changed during this run. Run the command again.")
    return assignment


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}. The course needs it.") from error


def read_text(path: Path) -> str:
    try:
        return decode_source(read_bytes(path))
    except (UnicodeDecodeError, SyntaxError) as error:
        raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
