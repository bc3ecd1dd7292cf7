"""The public checks of a saved file, run as they will be when it is graded."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.grading.grade import Grader
from grader.key.make import Practice
from grader.kit.locate import SavedWork, work_folder
from grader.sandbox.backends import strongest_rules
from grader.sandbox.sandbox import Sandbox
from grader.scorecard import Scorecard
from grader.submission import Bundle, Refused, pack
from grader.submission.clutter import RECEIPT


def check(work: SavedWork, bundle: Bundle | None = None) -> Scorecard:
    practice = work.source.practice()
    key = practice.key()
    if not key.exercises:
        raise InputError(f"There is nothing to check in {key.name}. {' '.join(practice.remarks())}")
    # The work may be somebody else's, so it is confined as well as this machine allows.
    with strongest_rules(work.source.secrets) as rules, Sandbox(rules, key.limits) as sandbox:
        card = Grader(key, sandbox).scorecard("", lambda: bundle or work.bundle())
    return replace(card, notes=(*card.notes, *_notes(work, practice)))


def _notes(work: SavedWork, practice: Practice) -> Iterator[str]:
    yield from practice.remarks()
    if work.other_versions:
        others = ", ".join(path.name for path in work.other_versions[:5])
        yield f"There are answers in {others} too. To use another file, give its name."


def passed(card: Scorecard) -> bool:
    return card.status == "graded" and all(
        one.status in ("passed", "pending") for one in card.exercises
    )


def saves(path: Path | None) -> Iterator[None]:
    """Yields once at the start, and then each time that code near `path` is saved."""
    from watchfiles import watch

    # Not every folder below it, as work may lie in a home folder.
    folder = work_folder(path)
    modules = (one for depth in ("[!.]*/*.py", "[!.]*/[!.]*/*.py") for one in folder.glob(depth))
    packages = {one.parent for one in modules if not one.is_relative_to(folder / "grader")}
    # The first, empty wait puts the watcher in place, so that no save slips past it.
    waits = watch(
        folder,
        *sorted(packages)[:50],
        watch_filter=lambda change, name: name.endswith((".py", ".ipynb", ".csv")),
        recursive=False,
        rust_timeout=100,
        yield_on_timeout=True,
    )
    for number, changes in enumerate(waits):
        if changes or not number:
            yield


_UNWRITTEN = ("not_attempted", "missing")


@dataclass(frozen=True)
class Packed:
    card: Scorecard
    bundle: Bundle
    archive: Path
    warning: str


def submit(work: SavedWork, out: Path | None) -> Packed:
    """The bytes that are checked are the bytes that are packed."""
    name = f"{work.source.name}-submission.zip"
    archive = out if out and not out.is_dir() else (out or work.file.parent) / name
    try:
        bundle = work.bundle()
    except Refused as refusal:
        raise InputError(f"Nothing was packed. {refusal}") from None
    card = check(work, bundle)
    unwritten = [one.name for one in card.exercises if one.status in _UNWRITTEN]
    is_blank = len(unwritten) == len(card.exercises)
    warning = _warning(work.file, card, unwritten)
    if archive.exists() and not _is_packed_work(archive):
        raise InputError(f"{archive} was not made by `grader submit`. Give --out another name.")
    if archive.exists() and is_blank:
        raise InputError(f"{warning} {archive} may hold better work, so it was left as it is.")
    make_folder(archive.parent)
    write_atomically(archive, pack(bundle))
    return Packed(card, bundle, archive, warning)


def _warning(file: Path, card: Scorecard, unwritten: list[str]) -> str:
    if card.status != "graded":
        return f"{file} would earn nothing. {card.message}"
    if len(unwritten) == len(card.exercises):
        return f"{file} is untouched: no exercise in it is written. Did you save it?"
    return f"Not written yet: {', '.join(unwritten)}." if unwritten else ""


def _is_packed_work(archive: Path) -> bool:
    if not zipfile.is_zipfile(archive):
        return False
    with zipfile.ZipFile(archive) as packed:
        return RECEIPT in packed.namelist()
