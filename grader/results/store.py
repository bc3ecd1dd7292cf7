"""A results folder: what `batch` writes, and `export` and `report` read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from grader.errors import InputError
from grader.files import write_atomically
from grader.scorecard import Graded, Scorecard, StaffNote, to_json
from grader.submission.handin import Download

Record = TypeVar("Record")


class Manifest(Struct, frozen=True, kw_only=True):
    """The assignment and the class that a results folder belongs to."""

    format: Literal[1] = 1
    assignment: str
    title: str
    points: dict[str, float]
    download: Download
    # False while a run is under way, and after one that was stopped.
    complete: bool


@dataclass(frozen=True)
class Results:
    folder: Path

    @property
    def manifest_path(self) -> Path:
        return self.folder / "batch.json"

    @property
    def scorecards(self) -> Path:
        return self.folder / "scorecards"

    @property
    def staff(self) -> Path:
        return self.folder / "staff"

    @property
    def withdrawn(self) -> Path:
        return self.folder / "withdrawn"

    def scorecard_path(self, student: str) -> Path:
        return self.scorecards / f"{student}.json"

    def staff_path(self, student: str) -> Path:
        return self.staff / f"{student}.json"

    def manifest(self) -> Manifest:
        manifest = _read(self.manifest_path, Manifest)
        if manifest is None:
            raise InputError(
                f"{self.folder} is not a results folder: it has no batch.json. "
                "Give the folder that `grader batch --out` wrote."
            )
        return manifest

    def finished_manifest(self) -> Manifest:
        """The manifest, provided that no scorecard can be left from an earlier run."""
        manifest = self.manifest()
        if not manifest.complete:
            raise InputError(
                f"The batch in {self.folder} has not finished. "
                "Wait for it, or run the same `grader batch` command again to resume it."
            )
        return manifest

    def scorecard(self, student: str) -> Scorecard | None:
        return _read(self.scorecard_path(student), Scorecard)

    def staff_notes(self, student: str) -> dict[str, StaffNote]:
        return _read(self.staff_path(student), dict[str, StaffNote]) or {}

    def save_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.manifest_path, to_json(manifest))

    def save(self, graded: Graded) -> None:
        # The scorecard goes last, because its presence tells a resumed run that all is done.
        student = graded.scorecard.student
        if graded.staff:
            write_atomically(self.staff_path(student), to_json(graded.staff))
        else:
            self.staff_path(student).unlink(missing_ok=True)
        write_atomically(self.scorecard_path(student), to_json(graded.scorecard))


def _read(path: Path, kind: type[Record]) -> Record | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(
            f"Cannot read {path}: {error}. Delete it and run `grader batch` again."
        ) from error
