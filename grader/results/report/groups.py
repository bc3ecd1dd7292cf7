"""Students who have something in common, the largest group first."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.results.report.rows import Row
from grader.scorecard import ExerciseResult, StaffNote


@dataclass(frozen=True)
class Concern:
    status: str
    reason: str
    rows: list[Row]


@dataclass(frozen=True)
class Mistake:
    exercise: str
    id: str
    rows: list[Row] = field(default_factory=list)
    # One cause is worded in many ways when its hint quotes the learner's names or numbers.
    wordings: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Puzzle:
    """Wrong answers that behave alike and have no hint. The first stands for them all."""

    result: ExerciseResult
    note: StaffNote | None
    rows: list[Row] = field(default_factory=list)


def concerns(rows: Sequence[Row]) -> list[Concern]:
    """Work that has no mark comes before work that has one, and absence comes last."""
    alike = defaultdict(list)
    for row in rows:
        for reason in dict.fromkeys(row.concerns):
            alike[row.mark.status, reason].append(row)
    urgency = {"grader_error": 0, "graded": 2, "absent": 3}
    found = [Concern(status, reason, group) for (status, reason), group in alike.items()]
    return sorted(found, key=lambda one: (urgency.get(one.status, 1), one.status, -len(one.rows)))


def mistakes(rows: Sequence[Row]) -> list[Mistake]:
    found: dict[tuple[str, str], Mistake] = {}
    for row, result in _wrong_answers(rows):
        if hint := result.diagnosis:
            mistake = found.setdefault((result.name, hint.id), Mistake(result.name, hint.id))
            mistake.rows.append(row)
            mistake.wordings[hint.message] += 1
    return sorted(found.values(), key=lambda one: -len(one.rows))


def puzzles(rows: Sequence[Row]) -> list[Puzzle]:
    found: dict[tuple[str, str | int], Puzzle] = {}
    for row, result in _wrong_answers(rows):
        if not result.diagnosis:
            note = row.staff.get(result.name)
            # Without a note nothing shows that two answers are alike.
            behaviour = note.behaviour if note else row.number
            found.setdefault((result.name, behaviour), Puzzle(result, note)).rows.append(row)
    return sorted(found.values(), key=lambda one: -len(one.rows))


def _wrong_answers(rows: Sequence[Row]) -> list[tuple[Row, ExerciseResult]]:
    return [
        (row, result)
        for row in rows
        for result in row.exercises
        if result.status not in ("passed", "not_attempted")
    ]
