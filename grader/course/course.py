"""Finding a course, and the assignments in it."""

import difflib
import filecmp
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grader.child.libraries import slow_imports
from grader.course.assignment import LoadedAssignment
from grader.course.files import Files
from grader.course.trust import is_trusted
from grader.errors import InputError
from grader.sandbox.launch import COURSE_MODULE, head_start
from grader.submission.candidates import Signatures, signatures

if TYPE_CHECKING:
    from grader.course.notebook import NotebookAssignment

    AnyAssignment = LoadedAssignment | NotebookAssignment

_PACKAGE = Path(__file__).resolve().parent.parent
# In a wheel the built-in course is inside the package, and in a checkout beside it.
BUILTIN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent
_PARTS = ("assignments", "solutions", "starter")


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def at(cls, folder: Path) -> "Course":
        """The course that the user named."""
        if not _has_parts(folder):
            raise InputError(
                f"{folder} is not a course: it needs the folders assignments and solutions. "
                "`grader init DIR` makes one."
            )
        return cls(folder.resolve())

    @classmethod
    def around(cls, folder: Path) -> list["Course"]:
        """Those that `folder` lies in, the nearest first, whether trusted or not."""
        folder = folder.resolve()
        found = (cls(up) for up in (folder, *folder.parents) if _has_parts(up))
        # Many a student has folders of these names for reasons of their own.
        return [one for one in found if one.names or one._is_new]

    @classmethod
    def builtin(cls) -> "Course | None":
        """A kit's engine has none."""
        return cls(BUILTIN) if _has_parts(BUILTIN) else None

    @classmethod
    def find(cls, chosen: Path | None = None, needs_trust: bool = True) -> "Course":
        """The chosen course, else the one we stand in, else the built-in one."""
        if chosen:
            return cls.at(chosen)
        for nearest in cls.around(Path())[:1]:
            return nearest.runnable() if needs_trust else nearest
        if builtin := cls.builtin():
            return builtin
        raise InputError(
            "There is no course here, and only a student's kit is installed. The built-in "
            "assignments need the full mlgrader package. For another, give `grader --course DIR`."
        )

    @property
    def is_trusted(self) -> bool:
        return self.root == BUILTIN or is_trusted(self.root)

    def runnable(self) -> "Course":
        """No other course stands in for an untrusted one, since it could give other marks."""
        if self.is_trusted:
            return self
        if self._is_copy_of(BUILTIN):  # Such as the clone that the package was installed from.
            return Course(BUILTIN)
        raise self.untrusted()

    def untrusted(self) -> InputError:
        outer = next((one for one in self.around(self.root) if one.is_trusted), None)
        other = shlex.quote(str(outer.root)) if outer else "DIR"
        return InputError(
            f"{self.root} looks like a course, but you have not trusted it, so nothing was run.\n"
            f"If it is your course, run once: grader trust {shlex.quote(str(self.root))}\n"
            "If it came from a student, do not: a course runs outside the sandbox. Leave its "
            f"folder, or name your own course, as in `grader --course {other} ...`."
        )

    @property
    def names(self) -> list[str]:
        written = {path.parent.name for path in self.root.glob("assignments/*/public.py")}
        return sorted(written | self._imported)

    @property
    def _imported(self) -> set[str]:
        """`import` gives each a folder, so an author's scratch notebook is not taken for one."""
        masters = (Files(self.root, path.stem) for path in self.root.glob("solutions/*.ipynb"))
        return {one.name for one in masters if one.settings.exists()}

    @property
    def secrets(self) -> list[Path]:
        """What no submission may read. The built-in course is there too, as many copy from it."""
        parts = [root / part for root in (self.root, BUILTIN) for part in _PARTS]
        return [self.root, *parts]

    def require(self, name: str) -> None:
        if name not in self.names:
            nearest = difflib.get_close_matches(name.lower(), self.names, n=1, cutoff=0.4)
            advice = f"Did you mean {nearest[0]}?" if nearest else "`grader list` shows them."
            raise InputError(f"There is no assignment called {name!r}. {advice}")

    def assignment(self, name: str) -> "AnyAssignment":
        self.require(name)
        if name in self._imported:
            from grader.course.notebook import NotebookAssignment

            return NotebookAssignment(Files(self.root, name))
        return LoadedAssignment(Files(self.root, name))

    def for_grading(self, name: str) -> "AnyAssignment":
        """As `assignment`, while the sandbox imports the same libraries on another core."""
        self.require(name)
        files = Files(self.root, name)
        paths = [files.solution, *files.solution.glob("**/*.py")]
        paths += [files.folder / "public.py", files.folder / "hidden.py"]
        text = "\n".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())
        head_start([COURSE_MODULE, *slow_imports(re.findall(r"(?m)^(?:from|import) (\w+)", text))])
        return self.assignment(name)

    def assignments(self, names: tuple[str, ...] = ()) -> "list[AnyAssignment]":
        """The named assignments, or all of them, in teaching order."""
        return sorted(map(self.assignment, names or self.names), key=lambda one: one.settings.order)

    def signatures(self) -> dict[str, Signatures]:
        """What each assignment's solution defines, to tell whose work a file is. Runs nothing."""
        paths = filter(Path.is_file, sorted(self.root.glob("solutions/*.py")))
        # A module that solutions import is no assignment, and a student's copy of it no stray.
        own = (path for path in paths if not self._is_imported(path))
        return {path.stem: signatures(path.read_text("utf-8", "replace")) for path in own}

    def _is_imported(self, module: Path) -> bool:
        if module.stem in self.names:
            return False
        pattern = rf"(?m)^\s*(?:from|import) .*\b{re.escape(module.stem)}\b"
        texts = (path.read_text("utf-8", "replace") for path in module.parent.glob("*.py"))
        return any(re.search(pattern, text) for text in texts)

    def signature_files(self) -> dict[str, bytes]:
        """Stand-ins for the solutions, from which another machine reads the same `signatures`."""
        return {
            f"solutions/{name}.py": "".join(
                f"def {function}({', '.join(parameters)}): ...\n"
                for function, parameters in defined.items()
            ).encode()
            for name, defined in self.signatures().items()
        }

    @property
    def _is_new(self) -> bool:
        return Files(self.root, "").seed.exists() or self.is_trusted

    def _is_copy_of(self, other: Path) -> bool:
        files = _files(self.root)
        return files == _files(other) and all(
            filecmp.cmp(self.root / path, other / path, shallow=False) for path in files
        )


def _has_parts(folder: Path) -> bool:
    # Git keeps no empty folder, so a clone may lack `starter` until `grader build` has run.
    return all((folder / part).is_dir() for part in _PARTS[:2])


def _files(root: Path) -> set[Path]:
    paths = (path for part in _PARTS[:2] for path in (root / part).rglob("[!.]*"))
    return {path.relative_to(root) for path in paths if path.is_file() and path.suffix != ".pyc"}
