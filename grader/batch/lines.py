"""A batch's second pass: faulty lines, for the students whose marks are already written."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from grader.batch.student import StudentResult
from grader.files import write_atomically
from grader.grading.grade import Grader
from grader.grading.lines import seems_unwritten, wrong_answers
from grader.results.store import Results
from grader.scorecard import Graded, StaffNote, to_json
from grader.submission import Bundle, Refused, fetch
from grader.submission.handin import Entry


class Unsearched(Struct, frozen=True):
    """Work that has its marks, and no lines yet."""

    bundle: Bundle
    graded: Graded


class Tally(NamedTuple):
    """Of the wrong answers in a class: all, those with a line, and those one edit from right."""

    wrong: int
    with_line: int
    one_edit: int


class LinesUpdater(NamedTuple):
    """Grading a student again replaces their staff notes, so those say whether a search is due."""

    results: Results

    def _saved(self, student: str) -> Graded | None:
        card = self.results.readable_scorecard(student)
        return Graded(card, self.results.staff_notes(student)) if card else None

    def due(self, entries: Sequence[Entry], students: Iterable[StudentResult]) -> list[Entry]:
        saved = filter(None, (self._saved(one.student) for one in students))
        due = {
            one.scorecard.student
            for one in saved
            for result in wrong_answers(one.scorecard)
            if not one.staff.get(result.name, StaffNote()).searched
        }
        return [entry for entry in entries if entry.student.id in due]

    def read(self, entry: Entry) -> Unsearched | None:
        """None if the work has changed since it was marked."""
        try:
            bundle, graded = fetch(entry.handin), self._saved(entry.student.id)
        except Refused:
            return None
        is_same = graded and graded.scorecard.submission_digest == bundle.digest
        return Unsearched(bundle, graded) if graded and is_same else None

    def save(self, graded: Graded) -> None:
        """The notes go last, because they tell a resumed run that this student is done."""
        card, staff = graded.scorecard, dict(graded.staff)
        for result in wrong_answers(card):
            staff[result.name] = replace(staff.get(result.name, StaffNote()), searched=True)
        write_atomically(self.results.scorecard_path(card.student), to_json(card))
        write_atomically(self.results.staff_path(card.student), to_json(staff))

    def tally(self, students: Iterable[StudentResult]) -> Tally:
        saved = filter(None, (self._saved(one.student) for one in students))
        wrong = [
            (result.place, one.staff.get(result.name, StaffNote()).edit)
            for one in saved
            for result in wrong_answers(one.scorecard)
            if not seems_unwritten(result)
        ]
        with_line = sum(bool(place and not place.is_definition) for place, _ in wrong)
        return Tally(len(wrong), with_line, sum(edit is not None for _, edit in wrong))


def search(grader: Grader, work: Unsearched) -> Graded:
    return grader.with_lines(work.bundle, work.graded)
