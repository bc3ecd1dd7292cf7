"""Packing the best of a student's saved files for upload."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.kit.check import check
from grader.kit.locate import SavedWork, locate
from grader.scorecard import Scorecard
from grader.submission import Bundle, Refused, fetch, pack
from grader.submission.clutter import RECEIPT
from grader.submission.handin import Handin
from grader.text import one_line, printable

_UNWRITTEN = ("not_attempted", "missing")
_MOST_VERSIONS = 5


@dataclass(frozen=True)
class Version:
    """The bytes that are checked are the bytes that are packed."""

    file: Path
    bundle: Bundle
    card: Scorecard

    def passes_more_than(self, other: "Version") -> list[str]:
        """The exercises on which it does better. One that has no public points counts too."""
        theirs = {one.name: (one.score, one.status == "passed") for one in other.card.exercises}
        return [
            one.name
            for one in self.card.exercises
            if (one.score, one.status == "passed") > theirs.get(one.name, (0, False))
        ]

    @property
    def rank(self) -> tuple[float, int]:
        return self.card.score or 0, sum(one.status == "passed" for one in self.card.exercises)


@dataclass(frozen=True)
class Packed:
    version: Version
    archive: Path
    notes: list[str]
    warnings: list[str]

    def __str__(self) -> str:
        lines = [
            one_line(f"Packed {', '.join(self.version.bundle.files)}", 2000),
            *self.notes,
            f"Receipt: {self.version.bundle.digest}",
            f"Nothing has been sent. Upload {self.archive} to hand it in.",
        ]
        return printable("\n".join(lines))


def submit(
    file: Path | None, course: Path | None, out: Path | None, only: str | None = None
) -> Packed:
    """A file that is named is packed. Otherwise it is the one that earns most."""
    work = locate(file, course, only)
    name = f"{work.source.name}-submission.zip"
    archive = out if out and not out.is_dir() else (out or work.file.parent) / name
    try:
        versions = [_version(work), *_other_versions(work, course)]
    except Refused as refusal:
        raise InputError(f"Nothing was packed. {refusal}") from None
    best = versions[0] if file and file.is_file() else max(versions, key=lambda one: one.rank)
    unwritten = [one.name for one in best.card.exercises if one.status in _UNWRITTEN]
    warnings, notes = _warnings(best, unwritten), []
    for other in (one for one in versions if one is not best):
        if better := other.passes_more_than(best):
            warnings.append(f"{other.file} was not packed, but does better on {', '.join(better)}.")
        else:
            notes.append(f"{other.file} was not packed. It does no better on any public check.")
    if archive.exists():
        if not _is_packed_work(archive):
            raise InputError(f"{archive} was not made by `grader submit`. Give --out another name.")
        if len(unwritten) == len(best.card.exercises):
            raise InputError(
                f"{warnings[0]} {archive} may hold better work, so it was left as it is."
            )
        warnings += _keep_if_better(archive, best, work)
    make_folder(archive.parent)
    write_atomically(archive, pack(best.bundle))
    return Packed(best, archive, notes, warnings)


def _version(work: SavedWork, bundle: Bundle | None = None) -> Version:
    bundle = bundle or work.bundle()
    return Version(work.file, bundle, check(SavedWork(work.source, work.file), bundle))


def _other_versions(work: SavedWork, course: Path | None) -> Iterator[Version]:
    with suppress(InputError):
        found = locate(work.file.parent, course, work.source.name)
        others = [
            path for path in (found.file, *found.other_versions) if not path.samefile(work.file)
        ]
        for path in others[:_MOST_VERSIONS]:
            with suppress(Refused):
                version = _version(SavedWork(work.source, path))
                if any(one.status not in _UNWRITTEN for one in version.card.exercises):
                    yield version


def _keep_if_better(archive: Path, new: Version, work: SavedWork) -> Iterator[str]:
    with suppress(Refused):
        old = fetch(Handin(str(archive.resolve())))
        if old.digest != new.bundle.digest and (
            better := _version(work, old).passes_more_than(new)
        ):
            kept = archive.with_name(f"{archive.stem}-before.zip")
            write_atomically(kept, archive.read_bytes())
            yield f"Your last zip did better on {', '.join(better)}. It is kept as {kept}."


def _warnings(version: Version, unwritten: list[str]) -> list[str]:
    if version.card.status != "graded":
        return [f"{version.file} would earn nothing. {version.card.message}"]
    if len(unwritten) == len(version.card.exercises):
        return [f"{version.file} is untouched: no exercise in it is written. Did you save it?"]
    return [f"Not written yet: {', '.join(unwritten)}."] if unwritten else []


def _is_packed_work(archive: Path) -> bool:
    if not zipfile.is_zipfile(archive):
        return False
    with zipfile.ZipFile(archive) as packed:
        return RECEIPT in packed.namelist()
