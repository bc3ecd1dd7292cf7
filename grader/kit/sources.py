"""The assignments that can be checked from here, whether a kit or a course holds them.

A kit that is found is data. Only its recordings are read, and its copy of the engine never runs.
"""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grader import __version__
from grader.course.assignment import LoadedAssignment
from grader.course.course import BUILTIN, Course
from grader.course.files import Files
from grader.course.starter import given_modules
from grader.errors import CourseError, InputError
from grader.key.make import Practice
from grader.kit import recording
from grader.protocol.work import Wanted
from grader.sandbox.paths import PACKAGE
from grader.submission.candidates import Asked

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment

# `pip install` puts each kit in a folder of its own below this one.
INSTALLED_KITS = "mlgrader_kits"


@dataclass(frozen=True)
class InCourse:
    course: Course
    name: str

    @cached_property
    def _loaded(self) -> "AnyAssignment | CourseError":
        """An assignment that has an error stops only what needs that assignment."""
        try:
            return self.course.assignment(self.name)
        except CourseError as error:
            return error

    @property
    def _assignment(self) -> "AnyAssignment":
        if isinstance(self._loaded, CourseError):
            raise self._loaded
        return self._loaded

    @property
    def is_package(self) -> bool:
        return Files(self.course.root, self.name).solution.is_dir()

    @cached_property
    def asked(self) -> Asked:
        with suppress(CourseError):
            if isinstance(own := self._assignment, LoadedAssignment):
                return Asked(list(own.wanted.values()), given_modules(own))
            return Asked(list(map(Wanted, sorted(own.master.script.answers))))
        return Asked()

    @property
    def title(self) -> str:
        one = self._loaded
        return f"Cannot be loaded. {one}" if isinstance(one, CourseError) else one.title

    @property
    def hints(self) -> dict[str, Sequence[str]]:
        return {one.name: one.hints for one in getattr(self._loaded, "exercises", ())}

    @property
    def points(self) -> dict[str, float]:
        return {} if isinstance(self._loaded, CourseError) else self._loaded.worth

    @property
    def order(self) -> tuple[float, ...]:
        return (math.inf if isinstance(self._loaded, CourseError) else self._loaded.settings.order,)

    @property
    def secrets(self) -> list[Path]:
        return [] if self.course.root == BUILTIN else self.course.secrets

    def practice(self) -> Practice:
        return Practice.of(self._assignment)


@dataclass(frozen=True)
class InKit:
    kit: Path
    name: str
    order = ()
    secrets = ()

    @cached_property
    def _recording(self) -> recording.Recording:
        try:
            return recording.read_recording(
                self.kit / recording.FOLDER / f"{self.name}{recording.SUFFIX}"
            )
        except InputError:
            for sentence in self._upgrade_advice():
                raise InputError(f"Cannot read the checks in {self.kit}. {sentence}") from None
            raise

    @cached_property
    def asked(self) -> Asked:
        if self._recording.notebook:
            return Asked(list(map(Wanted, self._recording.answers)))
        return Asked([one.wanted for one in self._recording.exercises], self._recording.starter)

    @property
    def is_package(self) -> bool:
        # One damaged kit among those installed must not stop the others from being checked.
        with suppress(InputError):
            return self.asked.is_package
        return False

    @property
    def title(self) -> str:
        return self._recording.title

    @property
    def hints(self) -> dict[str, Sequence[str]]:
        return {one.wanted.name: one.hints for one in self._recording.exercises}

    @property
    def points(self) -> dict[str, float]:
        return {exercise.wanted.name: exercise.worth for exercise in self._recording.exercises}

    def practice(self) -> Practice:
        practice = recording.play(self._recording)
        passed_over = (
            f"These are the kit's checks. The course in {course.root} is not trusted."
            for course in Course.around(self.kit)[:1]
            if not course.is_trusted
        )
        return replace(practice, notes=(*practice.notes, *passed_over, *self._upgrade_advice()))

    def _upgrade_advice(self) -> Iterator[str]:
        opening = self.kit / "grader" / "__init__.py"
        text = opening.read_text("utf-8", "replace") if opening.is_file() else ""
        found = re.search(r'__version__ = "([\d.]{1,30})', text)
        if found and _numbers(found[1]) > _numbers(__version__):
            remedy = (
                "Upgrade mlgrader, or install the kit in a new virtual environment."
                if Course.builtin()
                else "If the kit is from your instructor, run `pip install .` in its folder."
            )
            yield (
                f"This kit was made by mlgrader {found[1]}, which is newer than the installed "
                f"{__version__}. {remedy}"
            )


CheckSource = InCourse | InKit


def _numbers(version: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", version)))


def kit_around(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((up for up in (folder, *folder.parents) if (up / recording.FOLDER).is_dir()), None)


def kits_near(folder: Path) -> list[Path]:
    """The kit that `folder` lies in, then the one that we stand in."""
    return list(dict.fromkeys(filter(None, map(kit_around, (folder, Path())))))


def check_sources(
    folder: Path, chosen: Path | None = None, only: str | None = None
) -> dict[str, CheckSource]:
    """By name, for work that lies in `folder`. `only` is the assignment that the user named."""
    own = Course.at(chosen) if chosen else _trusted_course(folder)
    found: list[CheckSource] = list(_in_course(own))
    # For staff, no kit that came with a student's work may stand in for their own course.
    is_staffs = own and own.root != BUILTIN and only in (None, *own.names)
    if not (chosen or is_staffs):
        kits = (*kits_near(folder), *_installed_kits())
        found += [*(one for kit in kits for one in _in_kit(kit)), *_in_course(Course.builtin())]
    sources: dict[str, CheckSource] = {}
    for source in found:
        sources.setdefault(source.name, source)
    if only and only not in sources:
        raise InputError(f"There is no assignment called {only!r} here. {on_offer(sources)}")
    return {only: sources[only]} if only else sources


def on_offer(sources: dict[str, CheckSource]) -> str:
    """For an error whose cause may be that the student's assignment is not installed."""
    advice = "For another, go to the folder of its kit, or install that kit."
    if not Course.builtin():
        advice += " The built-in assignments need the full mlgrader package."
    return f"The assignments here are: {', '.join(sources) or 'none'}. {advice}"


def _trusted_course(folder: Path) -> Course | None:
    """The one that we stand in, else the one that holds the work."""
    here, kit = Course.around(Path()), kit_around(Path())
    # Whoever stands in a kit means that kit, and not some course that lies above it.
    if here and not (kit and here[0].root in kit.parents):
        return here[0].runnable()
    return next((one for one in (*here, *Course.around(folder)) if one.is_trusted), None)


def _installed_kits() -> Iterator[Path]:
    yield PACKAGE.resolve().parent
    for entry in sys.path:
        with suppress(OSError):
            yield from sorted(Path(entry, INSTALLED_KITS).iterdir())


def _in_kit(kit: Path) -> list[InKit]:
    paths = sorted((kit / recording.FOLDER).glob(f"[!.]*{recording.SUFFIX}"))
    return [InKit(kit, path.stem) for path in paths if path.is_file()]


def _in_course(course: Course | None) -> list[InCourse]:
    return [InCourse(course, name) for name in course.names] if course else []
