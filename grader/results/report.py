"""`grader report`: the class at a glance, on one page for staff. No mark is not a zero."""

import base64
import hashlib
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.results.feedback import headline
from grader.results.marks import Mark, final_marks
from grader.results.store import Manifest, Results
from grader.scorecard import ExerciseResult, Metric, StaffNote
from grader.text import plural, printable
from grader.views.html import template

_BANDS = 10
_OUTCOMES = ("passed", "partial", "failed", "not_attempted")


@dataclass(frozen=True)
class StudentRow:
    """One student. The page refers to them by `number`, their place in the class."""

    number: int
    mark: Mark
    staff: dict[str, StaffNote]

    @property
    def name(self) -> str:
        return self.mark.student.name or self.mark.student.id

    @property
    def exercises(self) -> tuple[ExerciseResult, ...]:
        """Empty unless the work was run: a file that could not be read has failed no exercise."""
        return self.mark.card.exercises if self.mark.card and self.mark.raw is not None else ()

    @property
    def concerns(self) -> tuple[str, ...]:
        """Why a person should look."""
        mark = self.mark
        if mark.status == "excused":
            return ()
        if mark.review or mark.pending or mark.final is not None:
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


@dataclass(frozen=True)
class PassRate:
    exercise: str
    graded: int
    outcomes: dict[str, list[StudentRow]]

    @property
    def percent(self) -> int:
        """Rounded, but 0 means nobody and 100 means everybody."""
        share = 100 * len(self.outcomes["passed"]) / self.graded
        return round(share if share in (0, 100) else min(max(share, 1), 99))


@dataclass(frozen=True)
class Concern:
    status: str
    reason: str
    rows: list[StudentRow]


@dataclass(frozen=True)
class MistakeGroup:
    exercise: str
    id: str
    rows: list[StudentRow] = field(default_factory=list)
    # One cause is worded in many ways when its hint quotes the learner's names or numbers.
    wordings: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Puzzle:
    """Wrong answers that behave alike and have no hint. The first stands for them all."""

    result: ExerciseResult
    note: StaffNote | None
    rows: list[StudentRow] = field(default_factory=list)


@dataclass(frozen=True)
class Ranking:
    exercise: str
    metric: Metric
    # Each student's rank and value, best first. Equal values share a rank.
    places: list[tuple[int, float, StudentRow]]


def write_report(folder: Path, out: Path) -> str:
    """Write the page, and say in a few words what it holds."""
    # No file of a results folder ends so, which keeps a slip from destroying one.
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {out} is not a web page. Name a file such as report.html.")
    results = Results(folder)
    manifest = results.finished_manifest()
    marks = final_marks(results).values()
    rows = [
        StudentRow(at, mark, results.staff_notes(mark.student.id)) for at, mark in enumerate(marks)
    ]
    page = _page(manifest, rows)
    make_folder(out.parent)
    write_atomically(out, page.encode())
    return f"{plural(len(rows), 'student')}, {sum(bool(row.concerns) for row in rows)} to look at"


def _page(manifest: Manifest, rows: Sequence[StudentRow]) -> str:
    script = template("report/report.js").render()
    return template("report/report.html").render(
        manifest=manifest,
        rows=rows,
        adjusted=any(row.mark.is_adjusted for row in rows),
        concerns=_concerns(rows),
        spread=_spread(rows),
        pass_rates=_pass_rates(rows),
        rankings=_rankings(rows),
        mistakes=_mistakes(rows),
        puzzles=_puzzles(rows),
        table=_table_data(rows, list(manifest.points)),
        script=script,
        # The browser runs no script but the one with this digest.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _spread(rows: Sequence[StudentRow]) -> Spread | None:
    marked = [(row.mark.final, row) for row in rows if row.mark.final is not None]
    if not marked:
        return None
    maximum = rows[0].mark.maximum
    floors = [round(maximum * band / _BANDS, 4) for band in range(_BANDS + 1)]
    bands: list[tuple[float, list[StudentRow]]] = [(floor, []) for floor in floors]
    for final, row in marked:
        bands[sum(final >= floor for floor in floors[1:])][1].append(row)
    finals = [final for final, _ in marked]
    return Spread(len(finals), maximum, statistics.fmean(finals), statistics.median(finals), bands)


def _pass_rates(rows: Sequence[StudentRow]) -> list[PassRate]:
    tally: dict[str, dict[str, list[StudentRow]]] = defaultdict(
        lambda: {one: [] for one in _OUTCOMES}
    )
    for row in rows:
        for result in row.exercises:
            if result.status != "pending":
                tally[result.name][_outcome(result.status)].append(row)
    return [PassRate(name, sum(map(len, each.values())), each) for name, each in tally.items()]


def _outcome(status: str) -> str:
    """Errors, timeouts and the like are all ways to fail."""
    return status if status in (*_OUTCOMES, "pending") else "failed"


def _rankings(rows: Sequence[StudentRow]) -> list[Ranking]:
    measured = defaultdict(list)
    for row in rows:
        for result in row.exercises:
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


def _concerns(rows: Sequence[StudentRow]) -> list[Concern]:
    """Work that has no mark comes before work that has one, and absence comes last."""
    alike = defaultdict(list)
    for row in rows:
        for reason in dict.fromkeys(row.concerns):
            alike[row.mark.status, reason].append(row)
    urgency = {"grader_error": 0, "graded": 2, "absent": 3}
    found = [Concern(status, reason, group) for (status, reason), group in alike.items()]
    return sorted(found, key=lambda one: (urgency.get(one.status, 1), one.status, -len(one.rows)))


def _mistakes(rows: Sequence[StudentRow]) -> list[MistakeGroup]:
    found: dict[tuple[str, str], MistakeGroup] = {}
    for row, result in _wrong_answers(rows):
        if hint := result.diagnosis:
            mistake = found.setdefault((result.name, hint.id), MistakeGroup(result.name, hint.id))
            mistake.rows.append(row)
            mistake.wordings[hint.message] += 1
    return sorted(found.values(), key=lambda one: -len(one.rows))


def _puzzles(rows: Sequence[StudentRow]) -> list[Puzzle]:
    found: dict[tuple[str, str | int], Puzzle] = {}
    for row, result in _wrong_answers(rows):
        if not result.diagnosis:
            note = row.staff.get(result.name)
            # Without a note nothing shows that two answers are alike.
            behaviour = note.behaviour if note else row.number
            found.setdefault((result.name, behaviour), Puzzle(result, note)).rows.append(row)
    return sorted(found.values(), key=lambda one: -len(one.rows))


def _wrong_answers(rows: Sequence[StudentRow]) -> list[tuple[StudentRow, ExerciseResult]]:
    return [
        (row, result)
        for row in rows
        for result in row.exercises
        if result.status not in ("passed", "not_attempted", "pending")
    ]


def _table_data(rows: Sequence[StudentRow], exercises: Sequence[str]) -> dict[str, object]:
    """A class's feedback repeats itself, so each distinct line of its HTML is stored once."""
    lines: dict[str, int] = {}
    students = []
    for row in rows:
        feedback = [lines.setdefault(line, len(lines)) for line in _feedback(row).split("\n")]
        students.append({**_cells(row, exercises), "feedback": feedback})
    return {"students": students, "lines": list(lines)}


def _feedback(row: StudentRow) -> str:
    mark = row.mark
    top = headline(mark) if mark.reasons or mark.is_adjusted or not mark.card else None
    page = template("report/student.html")
    return page.render(
        row=row, card=mark.card, headline=top, assignment=row.name, student=mark.student.id
    )


def _score(mark: Mark, result: ExerciseResult | None) -> float | None:
    if result and result.status == "pending":
        return mark.changed.get(result.name)
    return result.score if result else None


def _cells(row: StudentRow, exercises: Sequence[str]) -> dict[str, object]:
    results = {result.name: result for result in row.exercises}
    ordered = [results.get(name) for name in exercises]
    causes = [result.diagnosis.id for result in row.exercises if result.diagnosis]
    terms = [
        *row.mark.student.keys.values(),
        row.mark.entry.group if row.mark.entry else "",
        *dict.fromkeys(causes),
    ]
    status = "to review" if row.mark.status == "graded" and row.concerns else row.mark.status
    return {
        "id": printable(row.mark.student.id),
        "name": printable(row.name),
        "status": status.replace("_", " ").capitalize(),
        "final": row.mark.final,
        "raw": row.mark.raw,
        "scores": [_score(row.mark, result) for result in ordered],
        "outcomes": [result and _outcome(result.status) for result in ordered],
        "terms": " ".join(filter(None, terms)),
    }
