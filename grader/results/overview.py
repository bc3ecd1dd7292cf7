"""The class at a glance: marks, pass rates, mistakes and rankings. No mark is not a zero."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.results.decisions import MistakeMark
from grader.results.marks import Mark, Marker
from grader.results.scheme import ONE_EDIT, is_wrong, mistake_ids, named_checks
from grader.scorecard import CheckResult, ExerciseResult, Metric, StaffNote

_BANDS = 10
_OUTCOMES = ("passed", "partial", "failed", "not_attempted")


@dataclass(frozen=True)
class StudentRow:
    """One student. The page refers to them by `number`, their place in the class."""

    number: int
    mark: Mark
    staff: dict[str, StaffNote]

    @property
    def id(self) -> str:
        return self.mark.student.id

    @property
    def name(self) -> str:
        return self.mark.student.name or self.id

    @cached_property
    def results(self) -> dict[str, ExerciseResult]:
        """Empty unless the work was run: a file that could not be read has failed no exercise."""
        card = self.mark.card
        return {one.name: one for one in card.exercises} if card and card.status == "graded" else {}

    @property
    def is_undecided(self) -> bool:
        return self.mark.final is None and self.mark.status not in ("excused", "pending")

    @property
    def concerns(self) -> Sequence[str]:
        """Why a person should look."""
        mark = self.mark
        if mark.review or not self.is_undecided:
            return mark.review
        return (mark.card.message if mark.card else "Nothing was handed in.",)


@dataclass(frozen=True)
class Spread:
    marked: int
    maximum: float
    mean: float
    median: float
    # By each band's lowest mark. The last band is full marks, or more.
    bands: list[tuple[float, list[StudentRow]]]
    # Some have questions still to be marked, and count with the points that they have so far.
    is_provisional: bool


@dataclass(frozen=True)
class PassRate:
    outcomes: dict[str, list[StudentRow]] = field(
        default_factory=lambda: {one: [] for one in _OUTCOMES}
    )

    @property
    def graded(self) -> int:
        return sum(map(len, self.outcomes.values()))

    @property
    def percent(self) -> int:
        """Rounded, but 0 means nobody and 100 means everybody."""
        share = 100 * len(self.outcomes["passed"]) / self.graded
        return round(share if share in (0, 100) else min(max(share, 1), 99))


@dataclass(frozen=True)
class CheckRate(PassRate):
    # Those who pass all the exercise's other checks. Many of them suggest a flaw in this one.
    alone: list[StudentRow] = field(default_factory=list)


@dataclass(frozen=True)
class ConcernGroup:
    status: str
    reason: str
    is_undecided: bool
    rows: list[StudentRow]


@dataclass(frozen=True)
class MistakeGroup:
    """Wrong answers with one diagnosis, or the same results, or that are one edit from right."""

    exercise: str
    # Empty for an answer that nothing shows to be like another.
    id: str
    mark: MistakeMark | None
    rows: list[StudentRow] = field(default_factory=list)
    # One cause is worded in many ways when its hint quotes the student's names or numbers.
    wordings: Counter[str] = field(default_factory=Counter)

    @property
    def label(self) -> str:
        return f"{self.exercise}: {self.id or self.rows[0].id}"


@dataclass(frozen=True)
class Ranking:
    exercise: str
    metric: Metric
    # Each student's rank and value, best first. Equal values share a rank.
    places: list[tuple[int, float, StudentRow]]


def outcome(result: ExerciseResult | CheckResult) -> str:
    """Errors, timeouts and the like are all ways to fail."""
    return result.status if result.status in (*_OUTCOMES, "pending") else "failed"


class Overview:
    def __init__(self, marker: Marker) -> None:
        self.marker = marker
        self.rows = [
            StudentRow(number, mark, marker.results.notes(student))
            for number, (student, mark) in enumerate(marker.marks().items())
        ]

    @cached_property
    def is_adjusted(self) -> bool:
        return any(row.mark.is_adjusted for row in self.rows)

    @cached_property
    def spread(self) -> Spread | None:
        so_far = (
            (sum(row.mark.scores.values()) if row.mark.pending else row.mark.final, row)
            for row in self.rows
        )
        marked = [(mark, row) for mark, row in so_far if mark is not None]
        if not marked:
            return None
        maximum = self.marker.scheme.maximum
        floors = [round(maximum * band / _BANDS, 4) for band in range(_BANDS + 1)]
        bands: list[tuple[float, list[StudentRow]]] = [(floor, []) for floor in floors]
        for final, row in marked:
            bands[sum(final >= floor for floor in floors[1:])][1].append(row)
        finals = [final for final, _ in marked]
        mean, median = statistics.fmean(finals), statistics.median(finals)
        return Spread(
            len(finals), maximum, mean, median, bands, any(row.mark.pending for row in self.rows)
        )

    def pass_rates(self) -> dict[str, PassRate]:
        rates: dict[str, PassRate] = defaultdict(PassRate)
        for row, result in self._results():
            if result.status != "pending" and result.checks:
                rates[result.name].outcomes[outcome(result)].append(row)
        return dict(rates)

    def check_rates(self) -> dict[str, dict[str, CheckRate]]:
        """By exercise and title, for the checks that have points."""
        rates: dict[str, dict[str, CheckRate]] = defaultdict(lambda: defaultdict(CheckRate))
        for row, result in self._results():
            failures = sum(check.status != "passed" for check in result.checks)
            for title, check in named_checks(result.checks).items():
                if check.max_score:
                    rate = rates[result.name][title]
                    rate.outcomes[outcome(check)].append(row)
                    if failures == 1 < len(result.checks) and check.status != "passed":
                        rate.alone.append(row)
        return dict(rates)

    def concerns(self) -> list[ConcernGroup]:
        """Work that has no mark comes before work that has one."""
        alike = defaultdict(list)
        for row in self.rows:
            for reason in dict.fromkeys(row.concerns):
                status = "to_review" if row.results else row.mark.status
                alike[status, reason, row.is_undecided].append(row)
        order = {"grader_error": 0, "absent": 2}
        return sorted(
            (ConcernGroup(*key, rows) for key, rows in alike.items()),
            key=lambda one: (-one.is_undecided, order.get(one.status, 1), -len(one.rows)),
        )

    def unmarked(self, question: str) -> list[StudentRow]:
        return [row for row in self.rows if question in row.mark.pending]

    @cached_property
    def mistakes(self) -> list[MistakeGroup]:
        """The largest first. One that has a mark is listed even if nobody makes it now."""
        scheme = self.marker.scheme
        groups = {
            (exercise, id): MistakeGroup(exercise, id, mark)
            for exercise, marks in scheme.mistakes.items()
            for id, mark in marks.items()
            if exercise in scheme.points
        }
        lone = []
        for row, result in (pair for pair in self._results() if is_wrong(pair[1])):
            ids = list(mistake_ids(result, row.staff.get(result.name)))
            given = scheme.marks_for(row.id, result)
            earlier = [id for id, mark in scheme.mistakes[result.name].items() if mark in given]
            for id in dict.fromkeys(ids + earlier):
                group = groups.setdefault((result.name, id), MistakeGroup(result.name, id, None))
                group.rows.append(row)
                if result.diagnosis and result.diagnosis.id == id:
                    group.wordings[result.diagnosis.from_results or result.diagnosis.message] += 1
            if ids in ([], [ONE_EDIT]):
                lone.append(MistakeGroup(result.name, "", None, [row]))
        return sorted([*groups.values(), *lone], key=lambda one: -len(one.rows))

    def rankings(self) -> list[Ranking]:
        measured = defaultdict(list)
        for row, result in self._results():
            if result.metric:
                measured[result.name, result.metric.name].append((result.metric, row))
        found = []
        for (exercise, _), pairs in measured.items():
            pairs.sort(key=lambda pair: pair[0].value, reverse=pairs[0][0].higher_is_better)
            ranks: dict[float, int] = {}
            places = [
                (ranks.setdefault(metric.value, rank), metric.value, row)
                for rank, (metric, row) in enumerate(pairs, 1)
            ]
            found.append(Ranking(exercise, pairs[0][0], places))
        return found

    def _results(self) -> Iterator[tuple[StudentRow, ExerciseResult]]:
        return ((row, result) for row in self.rows for result in row.results.values())
