"""A results folder: what `batch` writes, and `export` and `report` read."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.scorecard import CheckResult, Graded, Listing, Scorecard, StaffNote, to_json
from grader.submission.handin import Download

Record = TypeVar("Record")


class CourseRecord(Struct, frozen=True):
    """The course that graded a class."""

    folder: str
    built_in: bool
    # The same for a course that has been moved or edited. The seed cannot be read from it.
    identity: str

    @property
    def name(self) -> str:
        return "the built-in course" if self.built_in else f"the course in {self.folder}"


class QuestionRecord(Struct, frozen=True):
    """A question that a person marks. `points` is their share: checks may decide the rest."""

    points: float
    # Markdown.
    prompt: str = ""
    rubric: dict[str, float] = {}


class StudentWork(Struct, frozen=True, omit_defaults=True):
    """What a student handed in, for staff to read."""

    code: tuple[Listing, ...] = ()
    plots: dict[str, list[bytes]] = {}


class CourseCode(Struct, frozen=True, omit_defaults=True):
    """What students were given, and the solution with its written answers."""

    starter: tuple[Listing, ...]
    prose: str
    reference: tuple[Listing, ...]
    answers: dict[str, str] = {}


class Manifest(Struct, frozen=True, kw_only=True):
    """The assignment and the class that a results folder belongs to."""

    format: Literal[1] = 1
    assignment: str
    title: str
    # None in the results of mlgrader 0.1.0.
    course: CourseRecord | None = None
    points: dict[str, float]
    questions: dict[str, QuestionRecord] = {}
    download: Download
    # False while a run is under way, and after one that was stopped.
    complete: bool
    # The version of each thing that can change a mark: the course's files, Python, each library.
    versions: dict[str, str] = {}


@dataclass(frozen=True)
class Results:
    folder: Path

    @property
    def manifest_path(self) -> Path:
        return self.folder / "batch.json"

    @property
    def course_code_path(self) -> Path:
        return self.folder / "reference.json"

    @cached_property
    def scorecards(self) -> Path:
        return self.folder / "scorecards"

    @cached_property
    def staff(self) -> Path:
        return self.folder / "staff"

    @cached_property
    def works(self) -> Path:
        return self.folder / "work"

    @property
    def withdrawn(self) -> Path:
        return self.folder / "withdrawn"

    @cached_property
    def previous(self) -> Path:
        """A student's last mark has a copy here from when it is outdated until it is replaced."""
        return self.folder / "previous"

    def previous_path(self, student: str) -> Path:
        return self.previous / f"{student}.json"

    def scorecard_path(self, student: str) -> Path:
        return self.scorecards / f"{student}.json"

    def staff_path(self, student: str) -> Path:
        return self.staff / f"{student}.json"

    def work_path(self, student: str) -> Path:
        return self.works / f"{student}.json"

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

    def students(self) -> list[str]:
        return sorted(path.stem for path in self.scorecards.glob("*.json"))

    def readable_scorecard(self, student: str) -> Scorecard | None:
        """A batch takes a damaged scorecard for a missing one, and grades that student again."""
        return _if_readable(self.scorecard_path(student))

    def current_scorecard(self, student: str) -> Scorecard | None:
        return None if self.previous_path(student).exists() else self.readable_scorecard(student)

    def last_scorecard(self, student: str) -> Scorecard | None:
        return _if_readable(self.previous_path(student)) or self.readable_scorecard(student)

    def staff_notes(self, student: str) -> dict[str, StaffNote]:
        return _read(self.staff_path(student), dict[str, StaffNote]) or {}

    def work(self, student: str) -> StudentWork | None:
        """None where no code could be read, and in the results of mlgrader 0.1.0."""
        return _read(self.work_path(student), StudentWork)

    def course_code(self) -> CourseCode | None:
        """None in the results of mlgrader 0.1.0."""
        return _read(self.course_code_path, CourseCode)

    def save_course_code(self, code: CourseCode) -> None:
        write_atomically(self.course_code_path, to_json(code))

    def save_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.manifest_path, to_json(manifest))

    def save(self, graded: Graded) -> None:
        # The scorecard goes last, because its presence tells a resumed run that all is done.
        student = graded.scorecard.student
        if graded.scorecard.score is None:
            self.outdate(student)
        if graded.staff:
            write_atomically(self.staff_path(student), to_json(graded.staff))
        else:
            self.staff_path(student).unlink(missing_ok=True)
        if graded.code or graded.plots:
            work = StudentWork(graded.code, graded.plots)
            write_atomically(self.work_path(student), msgspec.json.encode(work))
        else:
            self.work_path(student).unlink(missing_ok=True)
        write_atomically(self.scorecard_path(student), to_json(graded.scorecard))
        if graded.scorecard.score is not None:
            self.previous_path(student).unlink(missing_ok=True)

    def outdate(self, student: str) -> None:
        """Have the student graded again, by this run or a later one, and keep their mark safe."""
        card = self.readable_scorecard(student)
        if card and card.score is not None:
            make_folder(self.previous)
            write_atomically(self.previous_path(student), self.scorecard_path(student).read_bytes())

    def withdraw(self, student: str) -> None:
        """The last mark is kept, but apart, as it may come from other checks."""
        make_folder(self.withdrawn)
        for path in filter(
            Path.exists, (self.scorecard_path(student), self.previous_path(student))
        ):
            path.replace(self.withdrawn / path.name)
        self.staff_path(student).unlink(missing_ok=True)
        self.work_path(student).unlink(missing_ok=True)


class ClassResults:
    """A finished results folder. Each file is read once, when it is first needed."""

    def __init__(self, results: Results) -> None:
        self.store, self.folder = results, results.folder
        self.manifest = results.finished_manifest()
        self.students = {student.id: student for student in self.manifest.download.students}
        self.entries = {entry.student.id: entry for entry in self.manifest.download.entries}
        self._cards: dict[str, Scorecard] = {}
        self._notes: dict[str, dict[str, StaffNote]] = {}

    def card(self, student: str) -> Scorecard | None:
        """None if they handed nothing in."""
        if student in self.entries and student not in self._cards:
            if not (card := self.store.scorecard(student)):
                path = self.store.scorecard_path(student)
                raise InputError(f"{path} is missing. Run `grader batch` again.")
            self._cards[student] = card
        return self._cards.get(student)

    def notes(self, student: str) -> dict[str, StaffNote]:
        if student not in self._notes:
            self._notes[student] = self.store.staff_notes(student)
        return self._notes[student]

    @cached_property
    def graded(self) -> dict[str, Scorecard]:
        """The scorecards of the work that was run."""
        cards = {student: self.card(student) for student in self.entries}
        return {id: card for id, card in cards.items() if card and card.status == "graded"}

    @cached_property
    def checks(self) -> dict[str, tuple[CheckResult, ...]]:
        """One student's, for the titles and points that all share."""
        first = next(iter(self.graded.values()), None)
        return {one.name: one.checks for one in first.exercises} if first else {}

    @cached_property
    def teams(self) -> dict[str, list[str]]:
        """For each student, all who share their hand-in."""
        alike: dict[bytes, list[str]] = {}
        teams = {id: [id] for id in self.students}
        for id, entry in self.entries.items():
            teams[id] = alike.setdefault(msgspec.json.encode(entry.handin), [])
            teams[id].append(id)
        return teams


def _if_readable(path: Path) -> Scorecard | None:
    with suppress(InputError):
        return _read(path, Scorecard)
    return None


def _read(path: Path, kind: type[Record]) -> Record | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(
            f"Cannot read {path}: {error}. Delete it and run `grader batch` again."
        ) from error
