"""The assignments that can be checked from here, whether a kit or a course holds them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from grader.course.course import Course
from grader.errors import InputError
from grader.key.make import Practice
from grader.kit import recording
from grader.sandbox.paths import PACKAGE


@dataclass(frozen=True)
class CheckSource:
    name: str
    exercises: Callable[[], list[str]]
    practice: Callable[[], Practice]


def kit_around(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((up for up in (folder, *folder.parents) if (up / recording.FOLDER).is_dir()), None)


def kits_near(folder: Path) -> list[Path]:
    """The kit that `folder` lies in, then the one that we stand in."""
    return list(dict.fromkeys(filter(None, map(kit_around, (folder, Path.cwd())))))


def course_at_hand(chosen: Path | None) -> Course | None:
    """Staff stand in their course, where a kit that came with a student's work must not run."""
    with suppress(*(() if chosen else (InputError,))):
        course = Course.find(chosen)
        if chosen or (Path.cwd().is_relative_to(course.root) and not kit_around(Path.cwd())):
            return course
    return None


def in_kits(folder: Path) -> list[CheckSource]:
    """Those of the kits near `folder`, then those of the installed kit."""
    kits = dict.fromkeys((*kits_near(folder), PACKAGE.resolve().parent))
    return [source for kit in kits for source in _from_kit(kit)]


def check_sources(folder: Path, chosen: Path | None = None) -> dict[str, CheckSource]:
    """By name, for work that lies in `folder`. The nearest source of a name wins."""
    own = course_at_hand(chosen)
    found = list(_from_course(own)) if own else []
    if not chosen:
        found += in_kits(folder)
        with suppress(InputError):
            found += _from_course(Course.find())
    if not found:
        raise InputError("There is no assignment here. Go to the folder of your kit first.")
    nearest: dict[str, CheckSource] = {}
    for source in found:
        nearest.setdefault(source.name, source)
    return nearest


def _from_kit(kit: Path) -> Iterable[CheckSource]:
    def source(path: Path) -> CheckSource:
        read = cache(partial(recording.read_recording, path))
        return CheckSource(
            path.stem,
            lambda: [exercise.wanted.name for exercise in read().exercises],
            lambda: recording.play(read()),
        )

    return map(source, sorted((kit / recording.FOLDER).glob(f"[!.]*{recording.SUFFIX}")))


def _from_course(course: Course) -> Iterable[CheckSource]:
    def source(name: str) -> CheckSource:
        assignment = cache(partial(course.assignment, name))
        return CheckSource(
            name,
            lambda: [exercise.name for exercise in assignment().exercises],
            lambda: Practice.of(assignment()),
        )

    return map(source, course.names)
