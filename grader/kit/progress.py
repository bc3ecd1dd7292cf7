"""How far a student is through a course. Nothing is stored: the saved work is checked afresh."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.errors import InputError
from grader.kit.check import check
from grader.kit.locate import SavedWork, locate
from grader.kit.sources import check_sources
from grader.submission.bundle import CODE_ENDINGS
from grader.submission.clutter import is_clutter_folder


class Standing(NamedTuple):
    assignment: str
    # How many of its exercises pass their public checks, and how many it has.
    passed: int
    total: int
    file: Path | None = None


def progress(folder: Path, course: Path | None) -> list[Standing]:
    """Of the work in `folder` and in the folders directly inside it, in teaching order."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the one that holds your work.")
    sources = sorted(check_sources(folder, course).values(), key=lambda one: one.order)
    found = {one.name: Standing(one.name, 0, len(one.points)) for one in sources}
    for work in _saved_work(folder, course):
        name = work.source.name
        with suppress(InputError):
            results = check(work, find_lines=False).exercises
            passed = sum(one.status == "passed" for one in results)
            if name not in found or not found[name].file or passed > found[name].passed:
                found[name] = Standing(name, passed, len(results), work.file)
    return list(found.values())


def _saved_work(top: Path, course: Path | None) -> Iterator[SavedWork]:
    inner = (path for path in sorted(top.iterdir()) if path.is_dir() and path.name != "grader")
    for folder in (top, *(path for path in inner if not is_clutter_folder(path.name))):
        for path in sorted(folder.glob("[!.]*")):
            if path.suffix.lower() in CODE_ENDINGS and not path.name.startswith("test_"):
                with suppress(InputError):
                    yield locate(path, course)
