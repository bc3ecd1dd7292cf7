"""Final marks: each exercise's, then lateness and what staff decided for the student."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from grader.errors import InputError
from grader.results.decisions import (
    DECISIONS,
    Decisions,
    HandMark,
    MistakeMark,
    StudentDecision,
    work_id,
)
from grader.results.exercises import ExerciseMark, mark_exercise
from grader.results.grades import OVERRIDES, POLICY, raw_mark
from grader.results.overrides import Override, read_overrides
from grader.results.policy import LateRule, read_policy
from grader.results.scheme import Scheme
from grader.results.store import ClassResults, Results
from grader.scorecard import Scorecard
from grader.sheets.cells import number_cell
from grader.sheets.times import in_zone
from grader.submission.handin import Entry, Student
from grader.text import one_line, plural

STUDENT_FIELDS = ("score", "adjust", "extension", "submitted", "comment")


@dataclass(kw_only=True)
class Mark:
    """`final` is None for a student who is excused, or whose mark awaits a person's decision."""

    student: Student
    # Both are None for a student who handed nothing in.
    entry: Entry | None = None
    card: Scorecard | None = None
    # The scorecard's status, or `absent`, `excused` or `pending`.
    status: str
    final: float | None = None
    # Without the exercises and checks that are dropped.
    maximum: float
    exercises: dict[str, ExerciseMark] = field(default_factory=dict)
    # For the student: what was done to the sum of the exercises, and the staff's comments.
    remarks: list[str] = field(default_factory=list)
    # Why a person should look.
    review: tuple[str, ...] = ()
    # Whether `final` was added up from the exercises, and what lateness took from it.
    is_sum: bool = False
    late_cost: float = 0.0
    # The deadline that cost them marks, unless staff set it for them.
    missed: datetime | None = None

    @property
    def raw(self) -> float | None:
        return raw_mark(self.card)

    @property
    def pending(self) -> list[str]:
        """The questions that the final mark is waiting for."""
        counted = self.exercises.values() if self.status == "pending" else ()
        return [one.name for one in counted if one.score is None and not one.dropped]

    @property
    def scores(self) -> dict[str, float]:
        """Of the exercises that count and have a mark."""
        if self.status == "excused":
            return {}
        known = self.raw is not None or self.is_sum
        return {
            name: one.score
            for name, one in self.exercises.items()
            if one.score is not None and not one.dropped and (known or one.by_hand)
        }

    @property
    def reasons(self) -> tuple[str, ...]:
        """All that lies behind the final mark besides the checks, in words for the student."""
        exercises = () if self.status == "excused" else self.exercises.values()
        return (*(reason for one in exercises for reason in one.reasons), *self.remarks)

    @property
    def is_changed(self) -> bool:
        """A late penalty counts also where marks given by hand happen to make up for it."""
        return bool(self.late_cost) or number_cell(self.final) != number_cell(self.raw)

    @property
    def is_adjusted(self) -> bool:
        """Whether the final mark, or what it is out of, is not simply that of the checks."""
        rescaled = self.card is not None and self.maximum != round(self.card.max_score, 4)
        return rescaled or self.is_changed


class _TimeUnknownError(Exception):
    pass


def final_marks(results: Results) -> dict[str, Mark]:
    return Marker(results).marks()


class Marker:
    """Works out a class's marks from all that its results folder holds."""

    def __init__(self, results: Results) -> None:
        self.results = ClassResults(results)
        self.manifest = self.results.manifest
        self.policy = read_policy(results.folder, self.manifest)
        self.overrides = read_overrides(results.folder, self.manifest, self.policy)
        self.decisions = Decisions(results.folder)
        self.scheme = Scheme(self.results, self.policy, self.decisions)

    def refresh(self) -> None:
        """Take in the decisions that were made since."""
        self.decisions.refresh()
        self.scheme = Scheme(self.results, self.policy, self.decisions)

    def marks(self) -> dict[str, Mark]:
        """Each student's, by id."""
        marks, untimed = {}, []
        for student in self.results.students:
            try:
                marks[student] = self._mark(self.decisions.get(StudentDecision, student), 0)
            except _TimeUnknownError:
                untimed.append(student)
        if untimed:
            raise self._no_times(untimed)
        return marks

    def mark(
        self, student: str, late_days: int = 0, decision: StudentDecision | None = None
    ) -> Mark:
        """One student's, as it would be with these late days spent, or after this decision."""
        try:
            return self._mark(decision or self.decisions.get(StudentDecision, student), late_days)
        except _TimeUnknownError:
            raise self._no_times([student]) from None

    def exercise(self, student: str, name: str) -> ExerciseMark:
        override = self.overrides.get(student)
        return mark_exercise(
            self.scheme,
            self.results.card(student),
            self.decisions.get(HandMark, student, name),
            override.exercises.get(name) if override else None,
        )

    def is_marked_by_hand(self, student: str) -> bool:
        override = self.overrides.get(student, Override())
        decision = self.decisions.get(StudentDecision, student)
        whole = (
            override.score is not None or override.adjustments or decision.score or decision.adjust
        )
        return bool(whole) or any(self.exercise(student, one).by_hand for one in self.scheme.points)

    def unused(self) -> Iterator[str]:
        """Rules and decisions that apply to nobody, as after a slip or a change to the course."""
        scheme, graded = self.scheme, self.results.graded
        for exercise, actions in scheme.flawed.items():
            for title in actions.keys() - scheme.checks(exercise).keys():
                yield f"{exercise} has no check “{title}” now."
        used = {
            mark.subject
            for student, card in (graded.items() if scheme.mistakes else ())
            for result in card.exercises
            for mark in scheme.marks_for(student, result)
        }
        for exercise, marks in scheme.mistakes.items():
            for mark in (mark for mark in marks.values() if mark.subject not in used):
                line = scheme.policy_lines.get((MistakeMark, exercise, mark.mistake))
                where = f"{POLICY}, line {line}: " if line else ""
                yield f"{where}Nobody's {exercise} has the mistake {mark.mistake}."
        by_hand = self.decisions.all(HandMark)
        for name in sorted({one.exercise for one in by_hand} - scheme.points.keys()):
            yield f"{DECISIONS} has marks for {name}, which is not an exercise now."
        students = {one.student for one in by_hand}
        students |= {one.student for one in self.decisions.all(StudentDecision)}
        for name in sorted(students - self.results.students.keys()):
            yield f"{DECISIONS} has decisions for {name}, who is not in this batch."

    def _mark(self, decision: StudentDecision, late_days: int) -> Mark:
        student = decision.student
        card = self.results.card(student)
        mark = Mark(
            student=self.results.students[student],
            entry=self.results.entries.get(student),
            card=card,
            status=card.status if card else "absent",
            maximum=self.scheme.maximum,
            exercises={name: self.exercise(student, name) for name in self.scheme.points},
        )
        try:
            override = self._override(decision, mark)
        except ValueError as error:
            mark.review = (f"A decision no longer fits the policy: {error}",)
            return mark
        counted = [one for one in mark.exercises.values() if not one.dropped]
        if override.excused:
            mark.status = "excused"
            mark.remarks.append("Excused from this assignment.")
        elif override.score is not None:
            mark.final = min(override.score, mark.maximum)
            mark.remarks.append("Staff set the final mark.")
        elif any(one.score is None for one in counted):
            mark.status = "pending"
            mark.remarks.append(f"Still to be marked: {', '.join(mark.pending)}.")
        elif self._is_decided(card, counted):
            earned, mark.is_sum = sum(one.score or 0 for one in counted), True
            try:
                mark.final = self._after_rules(earned, mark, override, late_days)
            except ValueError as error:
                path = self.results.folder / POLICY
                raise InputError(f"{path}: {student}'s time {error}") from error
        if "score" not in override.columns:
            mark.review += tuple(doubt for one in counted for doubt in one.doubts)
            if mark.entry and card and not _is_settled(mark, decision):
                mark.review += (*card.review, *mark.entry.review)
        mark.remarks += [f"Comment: {comment}" for comment in override.comments]
        return mark

    def _override(self, decision: StudentDecision, mark: Mark) -> Override:
        """The student's rows in overrides.csv, and their decision where the rows leave room."""
        override = self.overrides.get(decision.student) or Override()
        if decision.is_blank:
            return override
        override = deepcopy(override)
        cells = {name: getattr(decision, name) for name in STUDENT_FIELDS}
        if not self.policy.late:
            cells["extension"] = cells["submitted"] = ""
        for name in sorted(override.columns):
            if cells.pop(name):
                mark.review += (f"{OVERRIDES} sets '{name}', which overrides `grader review`.",)
        if (cells.get("score") or cells["adjust"]) and decision.work != work_id(mark.card):
            what = "final mark" if cells.get("score") else "adjustment"
            mark.review += (f"The {what} was given to an earlier submission.",)
        override.add(cells, self.scheme.points, self.policy)
        return override

    def _is_decided(self, card: Scorecard | None, counted: list[ExerciseMark]) -> bool:
        by_hand = [one.by_hand and not one.is_stale for one in counted]
        if card is None or card.score is None:
            return all(by_hand)
        return card.status == "graded" or self.policy.unreadable_is_zero or any(by_hand)

    def _after_rules(self, earned: float, mark: Mark, override: Override, late_days: int) -> float:
        rule, entry, remarks = self.policy.late, mark.entry, mark.remarks
        deadline = override.deadline or (rule.deadline if rule else None)
        if deadline and not override.deadline and entry and entry.due:
            deadline = max(deadline, in_zone(entry.due, self.policy.zone))
        if rule and deadline and (override.deadline or deadline != rule.deadline):
            remarks.append(f"Deadline extended to {deadline:%Y-%m-%d %H:%M %Z}.")
        if override.waived:
            remarks.append("No late penalty applies.")
        elif rule and earned:
            periods = self._periods_late(rule, deadline, entry, override, late_days)
            if periods:
                mark.late_cost, reason = rule.cost(periods, earned, mark.maximum)
                earned -= mark.late_cost
                remarks.append(reason)
                mark.missed = None if override.deadline else deadline
        for points in override.adjustments:
            verb = "took away" if points < 0 else "added"
            remarks.append(f"Staff {verb} {plural(abs(points), 'point')}.")
        return round(max(0.0, earned + sum(override.adjustments)), 4)

    def _periods_late(
        self,
        rule: LateRule,
        deadline: datetime | None,
        entry: Entry | None,
        override: Override,
        late_days: int,
    ) -> int:
        submitted = override.submitted or (entry.submitted if entry else None)
        if submitted and deadline:
            deadline += timedelta(days=late_days)
            return rule.periods_late(in_zone(submitted, self.policy.zone), deadline)
        if entry is None:
            return 0
        # Canvas says whether work was late, but not by how much.
        needs_time = (
            rule.penalty.period or rule.grace or override.deadline or submitted or late_days
        )
        if self.manifest.download.layout != "canvas" or (entry.late and needs_time):
            raise _TimeUnknownError
        return int(entry.late)

    def _no_times(self, students: list[str]) -> InputError:
        entries = [self.results.entries[student] for student in students]
        problem = _no_times(self.manifest.download.layout, entries)
        return InputError(f"{self.results.folder / POLICY} {problem}")


def _is_settled(mark: Mark, decision: StudentDecision) -> bool:
    """Whoever overrules the checks has looked at the work. Marking a question is not that."""
    marks = mark.exercises.values()
    overruled = any(one.by_hand and not one.is_question and not one.is_stale for one in marks)
    said_so = decision.settled and decision.work == work_id(mark.card)
    return (overruled or said_so) and (mark.final is not None or mark.status == "pending")


def _no_times(layout: str, entries: list[Entry]) -> str:
    who = one_line("; ".join(str(entry.student) for entry in entries), 400)
    fix = {
        "canvas": "Canvas's download says who was late, but not by how much. That is enough only "
        "for a flat penalty, such as `penalty: 20%`, with no grace period, extension or late days.",
        "moodle": "Give `grader batch` the grading worksheet as its --roster: it has the times.",
    }.get(layout, "Give `grader batch` a --roster with a 'submitted' column.")
    if problem := next((entry.time_problem for entry in entries if entry.time_problem), ""):
        fix = f"In the roster, {problem} Then run `grader batch` again."
    return (
        f"sets a late penalty, but the submission time is missing for "
        f"{plural(len(entries), 'student')}: {who}.\n{fix}\nIn {OVERRIDES}, you can put each one's "
        "time (such as 2026-03-05 08:30) under 'submitted', or 'waived' under 'extension'."
    )
