"""Final marks: the raw ones after the class's policy and each student's overrides."""

from dataclasses import dataclass, field
from datetime import datetime

from grader.errors import InputError
from grader.results.export.cells import number_cell
from grader.results.export.lateness import LateRule
from grader.results.export.overrides import Override, read_overrides
from grader.results.export.policy import Policy, read_policy
from grader.results.export.raw import exercise_scores
from grader.results.export.staff_files import OVERRIDES, POLICY
from grader.results.store import Manifest, Results
from grader.scorecard import Scorecard
from grader.sheets.times import in_zone
from grader.submission.handin import Entry, Student
from grader.text import one_line, plural


@dataclass(frozen=True, kw_only=True)
class Mark:
    """`final` is None for a student who is excused, or whose mark awaits a person's decision."""

    student: Student
    # The scorecard's status, or `absent` or `excused`.
    status: str
    raw: float | None
    final: float | None
    # Without the dropped exercises, as is `exercises`.
    maximum: float
    exercises: dict[str, float] = field(default_factory=dict)
    # Why the final mark differs from the raw one, and the staff's comments: all for the student.
    reasons: tuple[str, ...] = ()
    review: tuple[str, ...] = ()


class _TimeUnknownError(Exception):
    pass


def final_marks(results: Results) -> dict[str, Mark]:
    manifest = results.finished_manifest()
    policy = read_policy(results.folder, manifest)
    overrides = read_overrides(results.folder, manifest, policy)
    marker = _Marker(manifest, policy)
    marks = {}
    untimed = []
    for entry in manifest.download.entries:
        student = entry.student
        override = overrides.get(student.id, Override())
        try:
            marks[student.id] = marker.mark(student, entry, card_of(results, student), override)
        except _TimeUnknownError:
            untimed.append(student.id)
        except ValueError as error:
            raise InputError(f"{results.folder / POLICY}: {student.id}'s time {error}") from error
    if untimed:
        raise InputError(_no_times(results, manifest, untimed))
    for student in manifest.download.absent:
        marks[student.id] = marker.mark(student, None, None, overrides.get(student.id, Override()))
    return marks


def card_of(results: Results, student: Student) -> Scorecard:
    card = results.scorecard(student.id)
    if card is None:
        raise InputError(
            f"{results.scorecard_path(student.id)} is missing. Run `grader batch` again."
        )
    return card


@dataclass(frozen=True)
class _Marker:
    manifest: Manifest
    policy: Policy

    def mark(
        self, student: Student, entry: Entry | None, card: Scorecard | None, override: Override
    ) -> Mark:
        points = self.manifest.points
        kept = {name: each for name, each in points.items() if name not in self.policy.dropped}
        maximum = sum(kept.values())
        raw = exercise_scores(self.manifest, card) if card else {}
        scores = {name: raw[name] for name in kept if name in raw} | override.exercises
        reasons = [f"{name} is not counted for anyone." for name in self.policy.dropped]
        reasons += [
            f"Staff set {name} to {number_cell(score)} of {number_cell(kept[name])}."
            for name, score in override.exercises.items()
        ]
        final = None
        if override.excused:
            reasons = ["Excused from this assignment."]
        elif override.score is not None:
            final = override.score
            reasons.append("Staff set the final mark.")
        elif self._is_decided(card, override, len(kept)):
            final = self._after_rules(sum(scores.values()), maximum, entry, override, reasons)
        return Mark(
            student=student,
            status="excused" if override.excused else card.status if card else "absent",
            raw=card.score if card else None,
            final=None if final is None else round(final, 4),
            maximum=round(maximum, 4),
            exercises=scores if final is not None else {},
            reasons=(*reasons, *(f"Comment: {comment}" for comment in override.comments)),
            review=card.review if card else (),
        )

    def _is_decided(self, card: Scorecard | None, override: Override, exercises: int) -> bool:
        if card is None or card.score is None:
            return len(override.exercises) == exercises
        return card.status == "graded" or self.policy.unreadable_is_zero or bool(override.exercises)

    def _after_rules(
        self,
        earned: float,
        maximum: float,
        entry: Entry | None,
        override: Override,
        reasons: list[str],
    ) -> float:
        rule = self.policy.late
        if override.deadline:
            reasons.append(f"Deadline extended to {override.deadline:%Y-%m-%d %H:%M %Z}.")
        if override.waived:
            reasons.append("No late penalty applies.")
        elif rule and earned and (periods := self._periods_late(rule, entry, override)):
            lost, reason = rule.cost(periods, earned, maximum)
            earned -= lost
            reasons.append(reason)
        for points in override.adjustments:
            verb = "took away" if points < 0 else "added"
            reasons.append(f"Staff {verb} {plural(abs(points), 'point')}.")
        return max(0.0, earned + sum(override.adjustments))

    def _periods_late(self, rule: LateRule, entry: Entry | None, override: Override) -> int:
        deadline = override.deadline or rule.deadline
        submitted: datetime | None = override.submitted or (entry.submitted if entry else None)
        if submitted and deadline:
            return rule.periods_late(in_zone(submitted, self.policy.zone), deadline)
        if entry is None:
            return 0
        # Canvas says whether work was late, but not by how much.
        needs_time = rule.penalty.period or rule.grace or override.deadline or submitted
        if self.manifest.download.layout != "canvas" or (entry.late and needs_time):
            raise _TimeUnknownError
        return int(entry.late)


def _no_times(results: Results, manifest: Manifest, students: list[str]) -> str:
    who = f"{plural(len(students), 'student')} ({one_line(', '.join(students), 200)})"
    layout = manifest.download.layout
    mend = {
        "canvas": "Canvas says only that they were late, which is enough for a flat penalty with "
        "no grace, such as `penalty: 20%`.",
        "moodle": "Give `grader batch` the grading worksheet as its --roster: it has the times.",
    }.get(layout, "Give `grader batch` a --roster with a 'submitted' column.")
    return (
        f"{results.folder / POLICY} sets a late penalty, but the download does not say when {who} "
        f"handed in. {mend} Or in {OVERRIDES}, put each one's time (such as 2026-03-05 08:30) "
        "under 'submitted', or 'waived' under 'extension'."
    )
