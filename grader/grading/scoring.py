"""One submission in, one scorecard out."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from msgspec.structs import replace

import grader
from grader.course.key import ExerciseKey, Key, total
from grader.grading.attempts import Attempt
from grader.grading.confined import Confined
from grader.grading.exercises import mark_exercises
from grader.grading.marked import Marked
from grader.grading.staff import staff_note
from grader.sandbox.sandbox import Sandbox
from grader.submissions import Bundle, Refused, find_work
from grader.values.scorecard import ExerciseResult, Graded, Isolation, Scorecard
from grader.values.text import one_line

_MAX_NOTES = 12


@cache
def engine() -> str:
    """The version and a digest of the source, so that any change to either regrades."""
    package = Path(grader.__file__).parent
    paths = sorted(package.rglob("*.py"))
    sources = (path.read_bytes() for path in paths if package / "builtin" not in path.parents)
    return f"{grader.__version__}+{hashlib.sha256(b''.join(sources)).hexdigest()[:12]}"


@dataclass(frozen=True)
class Marker:
    """Grades submissions against one key, one at a time."""

    key: Key
    sandbox: Sandbox

    def blank(self, student: str, digest: str) -> Scorecard:
        return blank_scorecard(self.key, student, digest, self.sandbox.isolation)

    def scorecard(self, student: str, read: Callable[[], Bundle]) -> Scorecard:
        """For work that is still to be read, and so may be refused unread."""
        try:
            return self.grade(student, read()).scorecard
        except Refused as refusal:
            return refused(self.blank(student, ""), refusal)

    def grade(self, student: str, bundle: Bundle) -> Graded:
        blank = self.blank(student, bundle.digest)
        try:
            submission = find_work(bundle, self.key.name, self.key.names)
        except Refused as refusal:
            return Graded(refused(blank, refusal), {})
        work = submission.work
        blank = replace(
            blank,
            file=one_line(work.main.path),
            notes=tuple(map(one_line, submission.notes)),
            review=tuple(map(one_line, submission.review)),
        )
        with Confined(self.sandbox, self.key, work, submission.attachments) as attempt:
            return grade_attempt(self.key, attempt, blank)


def blank_scorecard(key: Key, student: str, digest: str, isolation: Isolation) -> Scorecard:
    return Scorecard(
        assignment=key.name,
        student=student,
        status="graded",
        score=0.0,
        max_score=key.points,
        hidden_points=key.hidden_points,
        exercises=tuple(map(_unseen, key.exercises)),
        submission_digest=digest,
        assignment_digest=key.digest,
        engine=engine(),
        isolation=isolation,
    )


def refused(blank: Scorecard, refusal: Refused) -> Scorecard:
    message = one_line(refusal.message, 500)
    return replace(blank, status=refusal.status, message=message, review=(message,))


def faulted(blank: Scorecard) -> Scorecard:
    """The fault's own words stay with staff, as they may quote the course."""
    message = "The grader or the course has a fault, so this work has no grade yet."
    return replace(
        blank, status="grader_error", score=None, message=message, exercises=(), review=(message,)
    )


def grade_attempt(key: Key, attempt: Attempt, blank: Scorecard) -> Graded:
    marked, notes = mark_exercises(key, attempt)
    card = replace(
        blank,
        score=total([one.result.score for one in marked]),
        exercises=tuple(one.result for one in marked),
        notes=(*blank.notes, *map(one_line, notes[:_MAX_NOTES])),
        review=(*blank.review, *_concerns(marked)),
    )
    staff = {
        one.result.name: staff_note(one.evidence, unexplained=not one.result.diagnosis)
        for one in marked
        if one.failing and one.ran
    }
    return Graded(card, {name: note for name, note in staff.items() if note})


def _unseen(key: ExerciseKey) -> ExerciseResult:
    return ExerciseResult(
        name=key.name, status="missing", score=0.0, max_score=key.points, diagnosis=None, checks=()
    )


def _concerns(marked: Sequence[Marked]) -> Iterator[str]:
    for one in marked:
        outcomes = [verdict.outcome for verdict in one.evidence.failures]
        if any(outcome.error and outcome.error.kind == "PermissionError" for outcome in outcomes):
            yield f"The sandbox blocked something that `{one.result.name}` tried."
        elif any(outcome.stop == "crashed" for outcome in outcomes):
            yield f"`{one.result.name}` crashed or shut down Python."
        elif one.result.lacks_import:
            yield f"`{one.result.name}` imports something that the grader lacks."
