"""One student's turn in a batch: read the work, grade it if it has changed, file the result."""

from contextlib import suppress
from dataclasses import dataclass

from msgspec import Struct

from grader.engine import engine
from grader.errors import CourseError, InputError
from grader.grading.grade import Grader, blank_scorecard, faulted, refused
from grader.key.records import Key
from grader.results.store import Results
from grader.scorecard import UNRUN, Graded, Scorecard, Status
from grader.submission import Bundle, Refused, fetch
from grader.submission.handin import Entry


class StudentSummary(Struct, frozen=True):
    """What a batch remembers of a student once their scorecard is on disk."""

    student: str
    status: Status
    score: float | None
    needs_review: bool
    regraded: bool
    before: float | None = None
    fault: str = ""


class Pending(Struct, frozen=True):
    student: str
    bundle: Bundle
    before: float | None


@dataclass(frozen=True)
class BatchStep:
    key: Key
    results: Results
    unconfined: bool

    def take(self, entry: Entry) -> Pending | StudentSummary:
        """The work, if it needs grading."""
        student, earlier = entry.student.id, None
        with suppress(InputError):  # A damaged scorecard is graded again.
            earlier = self.results.scorecard(student)
        before = earlier.score if earlier else None
        try:
            bundle = fetch(entry.handin)
        except Refused as refusal:
            card = refused(blank_scorecard(self.key, student, "", UNRUN), refusal)
            if card != earlier:
                return self.file(Graded(card, {}), "", before)
        else:
            if not earlier or not self._still_holds(earlier, bundle):
                return Pending(student, bundle, before)
        assert earlier
        return StudentSummary(student, earlier.status, earlier.score, bool(earlier.review), False)

    def file(self, graded: Graded, fault: str, before: float | None) -> StudentSummary:
        self.results.save(graded)
        card = graded.scorecard
        return StudentSummary(
            card.student, card.status, card.score, bool(card.review), True, before, fault
        )

    def _still_holds(self, card: Scorecard, bundle: Bundle) -> bool:
        return (
            (card.submission_digest, card.assignment_digest) == (bundle.digest, self.key.digest)
            and card.engine == engine()
            and card.status != "grader_error"
            and not any(exercise.lacks_import for exercise in card.exercises)
            and (self.unconfined or card.isolation.files != "none")
        )


def grade_pending(grader: Grader, pending: Pending) -> tuple[Graded, str]:
    """A fault of ours leaves one student without a grade, and does not stop the class."""
    try:
        return grader.grade(pending.student, pending.bundle), ""
    except Exception as error:
        card = faulted(grader.blank(pending.student, pending.bundle.digest))
        fault = str(error) if isinstance(error, CourseError) else f"The grader failed: {error!r}"
        return Graded(card, {}), fault
