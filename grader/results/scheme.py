"""The marking scheme of one class: points, rubrics, flawed checks and marks for mistakes.

Each comes from the course, from policy.yaml or from `grader review`. Where policy.yaml and a
decision have one subject, the file counts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.errors import InputError
from grader.results.decisions import Decisions, FlawedCheck, MistakeMark, RubricItem, work_id
from grader.results.grades import POLICY
from grader.results.policy import Policy, named
from grader.results.store import ClassResults, QuestionRecord
from grader.scorecard import FROM_REPAIR, CheckResult, ExerciseResult, StaffNote
from grader.sheets.table import at_line

ONE_EDIT = "one_edit"
SAME_RESULTS = "same_results_"


def is_wrong(result: ExerciseResult) -> bool:
    return result.status not in ("passed", "not_attempted", "pending")


def mistake_ids(result: ExerciseResult, note: StaffNote | None) -> Iterator[str]:
    """The groups that a wrong answer belongs to. The search for lines adds only `ONE_EDIT`."""
    if result.diagnosis and result.diagnosis.id != FROM_REPAIR:
        yield result.diagnosis.id
    elif note and note.behaviour:
        yield SAME_RESULTS + note.behaviour[:8]
    if note and note.edit:
        yield ONE_EDIT


def named_checks(checks: Sequence[CheckResult]) -> dict[str, CheckResult]:
    """By title, with a number where a title is repeated."""
    seen: Counter[str] = Counter()
    found = {}
    for check in checks:
        seen[check.title] += 1
        found[check.title + (f" ({seen[check.title]})" if seen[check.title] > 1 else "")] = check
    return found


@dataclass(frozen=True)
class MarkingScheme:
    name: str
    record: QuestionRecord
    # The deleted items are kept, so that they can be told from those that the course has lost.
    items: dict[str, RubricItem]

    @property
    def rubric(self) -> list[RubricItem]:
        return [item for item in self.items.values() if not item.deleted]

    @property
    def start(self) -> float:
        """A course's rubric that only takes points away starts from full marks."""
        points = self.record.rubric.values()
        return self.record.points if points and max(points) <= 0 > min(points) else 0.0


class Scheme:
    def __init__(self, results: ClassResults, policy: Policy, decisions: Decisions) -> None:
        self.results, self.policy = results, policy
        manifest = results.manifest
        self.points = manifest.points | policy.questions
        records = manifest.questions | {
            name: QuestionRecord(points) for name, points in policy.questions.items()
        }
        self.questions = {
            name: MarkingScheme(name, record, _rubric(name, record, decisions))
            for name, record in records.items()
        }
        # The subjects that policy.yaml decides, with their lines.
        self.policy_lines: dict[tuple[type, str, str], int] = {}
        self.flawed: dict[str, dict[str, str]] = defaultdict(dict)
        self.mistakes: dict[str, dict[str, MistakeMark]] = defaultdict(dict)
        self._add_checks(decisions)
        self._add_mistakes(decisions)
        self.maxima = {name: self._maximum(name) for name in self.points}
        kept = (most for name, most in self.maxima.items() if name not in policy.dropped)
        self.maximum = round(sum(kept), 4)
        if self.maximum <= 0:
            raise InputError("Every check that has points is dropped. Keep at least one.")

    def checks(self, exercise: str) -> dict[str, CheckResult]:
        return named_checks(self.results.checks.get(exercise, ()))

    def marks_for(self, student: str, result: ExerciseResult) -> list[MistakeMark]:
        """Those that staff gave to this answer's mistakes."""
        given = self.mistakes.get(result.name)
        if not given or not is_wrong(result):
            return []
        ids = set(mistake_ids(result, self.results.notes(student).get(result.name)))
        work = work_id(self.results.card(student))
        found = (one for id, one in given.items() if id in ids or one.works.get(student) == work)
        return list({one.mistake: one for one in found}.values())

    def _maximum(self, exercise: str) -> float:
        actions = self.flawed.get(exercise, {})
        checks = self.checks(exercise) if actions else {}
        dropped = (check for name, check in checks.items() if actions.get(name) == "drop")
        return round(self.points[exercise] - sum(check.max_score for check in dropped), 6)

    def _add_checks(self, decisions: Decisions) -> None:
        for one in decisions.all(FlawedCheck):
            self.flawed[one.exercise][one.check] = one.action
        for rule in self.policy.checks:
            with at_line(self.results.folder / POLICY, rule.line):
                known = list(self.checks(rule.exercise))
                title = named(rule.check, known, f"a check of {rule.exercise}")
                self._claim(FlawedCheck, rule.exercise, title, rule.line)
            self.flawed[rule.exercise][title] = rule.action

    def _add_mistakes(self, decisions: Decisions) -> None:
        for one in decisions.all(MistakeMark):
            self.mistakes[one.exercise][self._present_id(one)] = one
        for rule in self.policy.mistakes:
            with at_line(self.results.folder / POLICY, rule.line):
                self._claim(MistakeMark, rule.exercise, rule.mistake, rule.line)
            mark = MistakeMark(rule.exercise, rule.mistake, rule.score, rule.comment)
            self.mistakes[rule.exercise][rule.mistake] = mark

    def _claim(self, kind: type, exercise: str, name: str, line: int) -> None:
        if (first := self.policy_lines.setdefault((kind, exercise, name), line)) != line:
            raise ValueError(f"line {first} already decides '{name}'. Delete one.")

    def _present_id(self, mark: MistakeMark) -> str:
        """Equal results get a new id when the checks change. An unchanged member shows which."""
        for student, work in mark.works.items() if mark.mistake.startswith(SAME_RESULTS) else ():
            card = self.results.card(student)
            if card and work_id(card) == work:
                note = self.results.notes(student).get(mark.exercise)
                result = next((one for one in card.exercises if one.name == mark.exercise), None)
                ids = mistake_ids(result, note) if result else ()
                return next((id for id in ids if id.startswith(SAME_RESULTS)), mark.mistake)
        return mark.mistake


def _rubric(question: str, record: QuestionRecord, decisions: Decisions) -> dict[str, RubricItem]:
    items = {text: RubricItem(question, text, text, each) for text, each in record.rubric.items()}
    return items | {one.id: one for one in decisions.all(RubricItem) if one.question == question}
