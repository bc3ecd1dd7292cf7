"""Finding a course, and the assignments in it."""

import difflib
from dataclasses import dataclass
from pathlib import Path

from grader.course.assignment import Files, LoadedAssignment
from grader.errors import InputError

_PACKAGE = Path(__file__).resolve().parent.parent
# In a wheel the built-in course is inside the package, and in a checkout beside it.
BUILTIN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent
_PARTS = ("assignments", "solutions", "starter")


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def find(cls, chosen: Path | None = None) -> "Course":
        """The chosen course, else the one we stand in, else the built-in one."""
        if chosen:
            if not _is_course(chosen):
                raise InputError(
                    f"{chosen} is not a course: it needs the folders assignments and solutions. "
                    "`grader init DIR` makes one."
                )
            return cls(chosen.resolve())
        for folder in (Path.cwd(), *Path.cwd().parents, BUILTIN):
            if _is_course(folder):
                return cls(folder)
        raise InputError(
            "There is no course here. In a student's kit, use `grader check` and `grader submit`; "
            "otherwise give `grader --course DIR`."
        )

    @property
    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("assignments/*/public.py"))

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

    def assignment(self, name: str) -> LoadedAssignment:
        self.require(name)
        return LoadedAssignment(Files(self.root, name))

    def assignments(self, names: tuple[str, ...] = ()) -> list[LoadedAssignment]:
        """The named assignments, or all of them, in teaching order."""
        return sorted(map(self.assignment, names or self.names), key=lambda one: one.settings.order)


def _is_course(folder: Path) -> bool:
    # Git keeps no empty folder, so a clone may lack `starter` until `grader build` has run.
    return all((folder / part).is_dir() for part in _PARTS[:2])
