"""Everything that a results folder knows of each student."""

from dataclasses import dataclass, field

from grader.results.export.marks import Mark, card_of, final_marks
from grader.results.store import Results
from grader.scorecard import ExerciseResult, Scorecard, StaffNote
from grader.submission.handin import Download, Student


@dataclass(frozen=True)
class Row:
    """One student. The page refers to them by `number`, their place in the class."""

    number: int
    mark: Mark
    # None for a student who handed nothing in.
    card: Scorecard | None = None
    staff: dict[str, StaffNote] = field(default_factory=dict)
    group: str = ""

    @property
    def student(self) -> Student:
        return self.mark.student

    @property
    def name(self) -> str:
        return self.student.name or self.student.id

    @property
    def exercises(self) -> tuple[ExerciseResult, ...]:
        """Empty unless the work was run: a file that could not be read has failed no exercise."""
        return self.card.exercises if self.card and self.card.status == "graded" else ()

    @property
    def raw(self) -> float | None:
        return self.mark.raw if self.exercises else None

    @property
    def is_adjusted(self) -> bool:
        """Whether the policy or an override moved the mark, or what it is out of."""
        raw = None if self.raw is None else round(self.raw, 4)
        rescaled = self.card is not None and self.mark.maximum != round(self.card.max_score, 4)
        return self.mark.final != raw or rescaled

    @property
    def concerns(self) -> tuple[str, ...]:
        """Why a person should look."""
        if self.mark.status == "excused":
            return ()
        if self.card is None:
            return ("Nothing was handed in.",) if self.mark.final is None else ()
        return self.card.review or (() if self.exercises else (self.card.message,))


def read_rows(results: Results, download: Download) -> list[Row]:
    marks = final_marks(results)
    rows: list[Row] = []
    for entry in download.entries:
        student = entry.student
        card, staff = card_of(results, student), results.staff_notes(student.id)
        rows.append(Row(len(rows), marks[student.id], card, staff, entry.group))
    for student in download.absent:
        rows.append(Row(len(rows), marks[student.id]))
    return rows
