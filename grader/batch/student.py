"""One student's turn in a batch: read the work, grade it if it has changed, save the result."""

from dataclasses import dataclass

from msgspec import Struct

from grader.batch.work import with_work
from grader.engine import engine
from grader.errors import CourseError, feedback_only
from grader.grading.grade import Grader, blank_scorecard, faulted, refused
from grader.key.records import Key
from grader.results.store import Results
from grader.scorecard import UNRUN, Graded, Scorecard, Status
from grader.submission import Bundle, Refused, fetch
from grader.submission.handin import Entry


class StudentResult(Struct, frozen=True, kw_only=True):
    """What a batch remembers of a student once their scorecard is on disk."""

    student: str
    status: Status
    score: float | None
    # The first reason why a person should look, if there is one.
    review: str
    provisional: bool
    regraded: bool
    previous_score: float | None = None
    resubmitted: bool = False
    fault: str = ""


class Pending(Struct, frozen=True):
    """Work that needs grading."""

    student: str
    bundle: Bundle
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class ResultsUpdater:
    """Brings a results folder up to date, whichever machine does the grading."""

    key: Key
    results: Results

    def read(self, entry: Entry) -> Pending | StudentResult:
        """The work if it needs grading, else its result."""
        student = entry.student.id
        saved = self.results.current_scorecard(student)
        try:
            bundle = fetch(entry.handin)
        except Refused as refusal:
            card = refused(blank_scorecard(self.key, student, "", UNRUN), refusal)
            return _result(card) if card == saved else self.save(Graded(card, {}))
        if saved and self._still_holds(saved, bundle):
            return _result(saved)
        return Pending(student, bundle, (entry.student.name, *entry.student.keys.values()))

    def save(self, graded: Graded, fault: str = "") -> StudentResult:
        previous = self.results.last_scorecard(graded.scorecard.student)
        self.results.save(graded)
        return _result(graded.scorecard, True, previous, fault)

    def _still_holds(self, card: Scorecard, bundle: Bundle) -> bool:
        return (
            (card.submission_digest, card.assignment_digest) == (bundle.digest, self.key.digest)
            and card.engine == engine()
            and card.status != "grader_error"
            and not card.provisional
            and (card.status != "graded" or self.results.work_path(card.student).exists())
        )


def grade_pending(grader: Grader, pending: Pending) -> tuple[Graded, str]:
    """A fault of ours leaves one student without a grade, and does not stop the class."""
    try:
        graded = grader.grade(pending.student, pending.bundle, pending.aliases)
        with feedback_only():
            graded = with_work(graded, pending.bundle)
        return graded, ""
    except Exception as error:
        card = faulted(grader.blank(pending.student, pending.bundle.digest))
        fault = str(error) if isinstance(error, CourseError) else f"The grader failed: {error!r}"
        return Graded(card, {}), fault


def _result(
    card: Scorecard, regraded: bool = False, previous: Scorecard | None = None, fault: str = ""
) -> StudentResult:
    return StudentResult(
        student=card.student,
        status=card.status,
        score=card.score,
        review=next(iter(card.review), ""),
        provisional=card.provisional,
        regraded=regraded,
        previous_score=previous.score if previous else None,
        resubmitted=bool(previous and previous.submission_digest != card.submission_digest),
        fault=fault,
    )
