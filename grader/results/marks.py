"""Final marks: the raw ones after the class's policy and each student's overrides."""

from dataclasses import dataclass, field
from datetime import datetime

from grader.errors import InputError
from grader.results.grades import OVERRIDES, POLICY, raw_mark
from grader.results.overrides import Override, read_overrides
from grader.results.policy import LateRule, Policy, read_policy
from grader.results.store import Results
from grader.scorecard import Scorecard
from grader.sheets.cells import number_cell
from grader.sheets.times import in_zone
from grader.submission.handin import Entry, Student
from grader.text import one_line, plural


@dataclass(kw_only=True)
class Mark:
    """`final` is None for a student who is excused, or whose mark awaits a person's decision."""

    student: Student
    # Both are None for a student who handed nothing in.
    entry: Entry | None
    card: Scorecard | None
    # The scorecard's status, or `absent`, `excused` or `pending`.
    status: str
    final: float | None = None
    # Without the dropped exercises, as is `exercises`.
    maximum: float
    exercises: dict[str, float] = field(default_factory=dict)
    # The exercises whose marks staff set, and with None those that are dropped.
    changed: dict[str, float | None]
    # The written questions that a person has still to mark.
    pending: tuple[str, ...] = ()
    # Why the final mark differs from the raw one, and the staff's comments: all for the student.
    reasons: tuple[str, ...] = ()
    # Why a person should look. Giving a score settles it.
    review: tuple[str, ...] = ()
    # The deadline that cost them marks, unless staff set it for them.
    missed: datetime | None = None

    @property
    def raw(self) -> float | None:
        return raw_mark(self.card)

    @property
    def is_adjusted(self) -> bool:
        """Whether the policy or an override moved the mark, or what it is out of."""
        rescaled = self.card is not None and self.maximum != round(self.card.max_score, 4)
        return rescaled or (not self.pending and number_cell(self.final) != number_cell(self.raw))


class _TimeUnknownError(Exception):
    pass


def final_marks(results: Results) -> dict[str, Mark]:
    """Each student's mark, by id."""
    manifest = results.finished_manifest()
    download = manifest.download
    policy = read_policy(results.folder, manifest)
    overrides = read_overrides(results.folder, manifest, policy)
    kept = {name: each for name, each in manifest.points.items() if name not in policy.dropped}
    marker = _Marker(policy, kept, download.layout)
    entries = {entry.student.id: entry for entry in download.entries}
    marks = {}
    untimed = []
    for student in download.students:
        entry = entries.get(student.id)
        card = results.scorecard(student.id) if entry else None
        if entry and not card:
            path = results.scorecard_path(student.id)
            raise InputError(f"{path} is missing. Run `grader batch` again.")
        try:
            marks[student.id] = marker.mark(
                student, entry, card, overrides.get(student.id, Override())
            )
        except _TimeUnknownError:
            untimed.append(entries[student.id])
        except ValueError as error:
            raise InputError(f"{results.folder / POLICY}: {student.id}'s time {error}") from error
    if untimed:
        raise InputError(f"{results.folder / POLICY} {_no_times(download.layout, untimed)}")
    return marks


@dataclass(frozen=True)
class _Marker:
    policy: Policy
    # The exercises that count.
    points: dict[str, float]
    layout: str

    def mark(
        self, student: Student, entry: Entry | None, card: Scorecard | None, override: Override
    ) -> Mark:
        mark = Mark(
            student=student,
            entry=entry,
            card=card,
            status="excused" if override.excused else card.status if card else "absent",
            maximum=round(sum(self.points.values()), 4),
            changed={**dict.fromkeys(self.policy.dropped), **override.exercises},
        )
        earned = {each.name: each.score for each in card.exercises} if card else {}
        scores = {name: earned.get(name, 0.0) for name in self.points} | override.exercises
        reasons = [f"{name} is not counted for anyone." for name in self.policy.dropped]
        reasons += [
            f"Staff set {name} to {number_cell(score)} of {number_cell(self.points[name])}."
            for name, score in override.exercises.items()
        ]
        if override.excused:
            reasons = ["Excused from this assignment."]
        elif override.score is not None:
            mark.final, mark.exercises = override.score, scores if mark.raw is not None else {}
            reasons.append("Staff set the final mark.")
        elif card and (
            pending := [one.name for one in card.pending if one.name not in mark.changed]
        ):
            mark.status, mark.pending = "pending", tuple(pending)
            mark.exercises = {name: scores[name] for name in scores if name not in pending}
            reasons.append(f"Still to be marked: {', '.join(pending)}.")
        elif self._is_decided(card, override):
            mark.final, mark.exercises = (
                self._after_rules(sum(scores.values()), mark, override, reasons),
                scores,
            )
        if entry and card and override.score is None:
            mark.review = (*card.review, *entry.review)
        mark.reasons = (*reasons, *(f"Comment: {comment}" for comment in override.comments))
        return mark

    def _is_decided(self, card: Scorecard | None, override: Override) -> bool:
        if card is None or card.score is None:
            return len(override.exercises) == len(self.points)
        return card.status == "graded" or self.policy.unreadable_is_zero or bool(override.exercises)

    def _after_rules(
        self, earned: float, mark: Mark, override: Override, reasons: list[str]
    ) -> float:
        rule, entry = self.policy.late, mark.entry
        deadline = override.deadline or (rule.deadline if rule else None)
        if deadline and not override.deadline and entry and entry.due:
            deadline = max(deadline, in_zone(entry.due, self.policy.zone))
        if rule and deadline and (override.deadline or deadline != rule.deadline):
            reasons.append(f"Deadline extended to {deadline:%Y-%m-%d %H:%M %Z}.")
        if override.waived:
            reasons.append("No late penalty applies.")
        elif rule and earned and (periods := self._periods_late(rule, deadline, entry, override)):
            lost, reason = rule.cost(periods, earned, mark.maximum)
            earned -= lost
            reasons.append(reason)
            mark.missed = None if override.deadline else deadline
        for points in override.adjustments:
            verb = "took away" if points < 0 else "added"
            reasons.append(f"Staff {verb} {plural(abs(points), 'point')}.")
        return round(max(0.0, earned + sum(override.adjustments)), 4)

    def _periods_late(
        self, rule: LateRule, deadline: datetime | None, entry: Entry | None, override: Override
    ) -> int:
        submitted = override.submitted or (entry.submitted if entry else None)
        if submitted and deadline:
            return rule.periods_late(in_zone(submitted, self.policy.zone), deadline)
        if entry is None:
            return 0
        # Canvas says whether work was late, but not by how much.
        needs_time = rule.penalty.period or rule.grace or override.deadline or submitted
        if self.layout != "canvas" or (entry.late and needs_time):
            raise _TimeUnknownError
        return int(entry.late)


def _no_times(layout: str, entries: list[Entry]) -> str:
    ids = one_line(", ".join(entry.student.id for entry in entries), 200)
    fix = {
        "canvas": "Canvas says only that they were late, which is enough for a flat penalty with "
        "no grace, such as `penalty: 20%`.",
        "moodle": "Give `grader batch` the grading worksheet as its --roster: it has the times.",
    }.get(layout, "Give `grader batch` a --roster with a 'submitted' column.")
    if problem := next((entry.time_problem for entry in entries if entry.time_problem), ""):
        fix = f"In the roster, {problem} Then run `grader batch` again."
    return (
        f"sets a late penalty, but it is not known when {plural(len(entries), 'student')} ({ids}) "
        f"handed in. {fix} Or in {OVERRIDES}, put each one's time (such as 2026-03-05 08:30) "
        "under 'submitted', or 'waived' under 'extension'."
    )
