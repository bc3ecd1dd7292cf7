"""decisions.jsonl: what staff decided in `grader review`, who did and when.

Each line is one edit, and lines are only ever added. The last decision on a subject is in force.
"""

import hashlib
import os
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct
from msgspec.structs import astuple

from grader.errors import InputError
from grader.results.policy import refuse_strays
from grader.scorecard import Scorecard

DECISIONS = "decisions.jsonl"


class _Decision(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The first fields are the subject. With the rest at their defaults, nothing is decided."""

    SUBJECT_FIELDS: ClassVar[int] = 2

    @property
    def subject(self) -> tuple[str, ...]:
        return astuple(self)[: self.SUBJECT_FIELDS]

    @property
    def is_blank(self) -> bool:
        return self == type(self)(*self.subject)

    @property
    def version(self) -> str:
        """A form sends this back, which shows whether its author saw the decision in force."""
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:12]


class HandMark(_Decision, frozen=True, tag="mark"):
    student: str
    exercise: str
    # The exercise's mark. For a question, the points beyond those of the rubric items.
    score: float | None = None
    # The chosen rubric items, with the points to use should the course stop listing one.
    items: dict[str, float] = {}
    comment: str = ""
    # The submission that was marked.
    work: str = ""


class StudentDecision(_Decision, frozen=True, tag="student"):
    """The texts mean what they do in the columns of overrides.csv."""

    SUBJECT_FIELDS: ClassVar[int] = 1
    student: str
    score: str = ""
    adjust: str = ""
    extension: str = ""
    submitted: str = ""
    comment: str = ""
    # A person has dealt with the reasons for review.
    settled: bool = False
    work: str = ""


class RubricItem(_Decision, frozen=True, tag="rubric item"):
    question: str
    # For one of the course's own items, its text there.
    id: str
    text: str = ""
    points: float = 0.0
    deleted: bool = False


class MistakeMark(_Decision, frozen=True, tag="mistake"):
    exercise: str
    mistake: str
    score: float | None = None
    comment: str = ""
    # Who had made it, and in which submission. A regrade may give their mistake another id.
    works: dict[str, str] = {}


class FlawedCheck(_Decision, frozen=True, tag="check"):
    exercise: str
    check: str
    action: Literal["", "drop", "give"] = ""


Decision = HandMark | StudentDecision | RubricItem | MistakeMark | FlawedCheck
Kind = TypeVar("Kind", bound=Decision)


class LogEntry(Struct, frozen=True, omit_defaults=True):
    """One line of the file: decisions that are made, and undone, together."""

    time: datetime
    by: str
    id: str
    decisions: tuple[Decision, ...]
    undoes: str = ""


class ConflictError(Exception):
    """Somebody else decided first."""


def work_id(card: Scorecard | None) -> str:
    return card.submission_digest[:12] if card else ""


class Decisions:
    # The part of the file that has been taken in.
    _read: bytes

    def __init__(self, folder: Path) -> None:
        self.path = folder / DECISIONS
        # A sync tool that finds two versions keeps the second under such a name.
        refuse_strays([self.path], "decisions", "jsonl")
        self._forget()
        self.refresh()

    def get(self, kind: type[Kind], *subject: Any) -> Kind:
        found: Kind | None = self._in_force[kind].get(subject)
        return found or kind(*subject)

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [one for one in self._in_force[kind].values() if not one.is_blank]

    def last_edit(self, decision: Decision) -> LogEntry | None:
        return self._last_edits.get((type(decision), decision.subject))

    def can_undo(self, edit: LogEntry) -> bool:
        in_force = all(self.get(type(one), *one.subject) == one for one in edit.decisions)
        return in_force and not edit.undoes and edit.id not in self.undone

    def refresh(self) -> None:
        """Take in what other markers have added."""
        try:
            data = self.path.read_bytes()
        except FileNotFoundError:
            data = b""
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from error
        if not data.startswith(self._read):
            self._forget()
        lines = data[len(self._read) :].splitlines(keepends=True)
        for at, line in enumerate(lines):
            try:
                if text := line.removeprefix(b"\xef\xbb\xbf").strip():
                    self._apply(msgspec.json.decode(text, type=LogEntry))
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                # A writer that is killed leaves half a line, for which no page said "Saved".
                if not line.endswith(b"\n") and not isinstance(error, msgspec.ValidationError):
                    data = data[: -len(line)]
                    break
                number = self._read.count(b"\n") + at + 1
                self._forget()
                raise InputError(
                    f"{self.path}, line {number}: {error}. Correct the line, or delete it."
                ) from error
        self._read = data

    @contextmanager
    def locked(self) -> Iterator[None]:
        """No other marker writes between what is read and what is added in here."""
        try:
            with FileLock(self.path.with_name(".decisions.lock"), timeout=10):
                self.refresh()
                yield
        except Timeout:
            raise InputError(f"Another marker is writing to {self.path}. Try again.") from None
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror}.") from error

    def add(self, by: str, decisions: Sequence[Decision], undoes: str = "") -> LogEntry | None:
        """Call it while `locked`. When it returns, the edit is on the disk."""
        news = tuple(one for one in decisions if one != self.get(type(one), *one.subject))
        if not news:
            return None
        now = datetime.now().astimezone().replace(microsecond=0)
        edit = LogEntry(now, by, secrets.token_hex(8), news, undoes)
        line = msgspec.json.encode(edit) + b"\n"
        with self.path.open("ab") as file:
            file.truncate(len(self._read))
            file.write(line if self._read[-1:] in (b"", b"\n") else b"\n" + line)
            file.flush()
            os.fsync(file.fileno())
        self.refresh()
        return edit

    def replaced_by(self, edit: LogEntry) -> Sequence[Decision]:
        """What was in force before it."""
        return self._replaced[edit.id]

    def _forget(self) -> None:
        self.edits: dict[str, LogEntry] = {}
        self.undone: set[str] = set()
        self._read = b""
        self._in_force: dict[type, dict[tuple[str, ...], Any]] = defaultdict(dict)
        self._last_edits: dict[tuple[type, tuple[str, ...]], LogEntry] = {}
        self._replaced: dict[str, list[Decision]] = {}

    def _apply(self, edit: LogEntry) -> None:
        # Two copies of a folder are merged by joining their files, which repeats the shared lines.
        if edit.id in self.edits:
            return
        self.edits[edit.id] = edit
        self.undone.add(edit.undoes)
        self._replaced[edit.id] = [self.get(type(one), *one.subject) for one in edit.decisions]
        for one in edit.decisions:
            self._in_force[type(one)][one.subject] = one
            self._last_edits[type(one), one.subject] = edit
