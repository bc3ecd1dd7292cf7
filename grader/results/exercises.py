"""One student's mark for one exercise: the checks', a mistake's, or the one that a person gave."""

from dataclasses import dataclass, field

from grader.results.decisions import HandMark, work_id
from grader.results.grades import OVERRIDES
from grader.results.scheme import MarkingScheme, Scheme, named_checks
from grader.scorecard import ExerciseResult, Scorecard
from grader.sheets.cells import number_cell
from grader.text import plural


@dataclass(kw_only=True)
class ExerciseMark:
    name: str
    # None for a question that is still to be marked.
    score: float | None
    maximum: float
    is_question: bool = False
    dropped: bool = False
    # Staff set the score: for everyone with this mistake, or for this student.
    for_mistake: bool = False
    by_hand: bool = False
    # The rubric items behind the score, each with its points.
    items: list[tuple[str, float]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    # What became of each flawed check: `drop` or `give`.
    flawed: dict[str, str] = field(default_factory=dict)
    # It was given to an earlier submission.
    is_stale: bool = field(default=False, compare=False)
    # Why staff should look again. The student does not see these.
    doubts: list[str] = field(default_factory=list, compare=False)

    @property
    def check_notes(self) -> list[str]:
        outcomes = {"drop": "is not counted for anyone", "give": "gives everyone its points"}
        return [
            f"The check “{title.rstrip('.')}” {outcomes[action]}."
            for title, action in self.flawed.items()
        ]

    @property
    def reasons(self) -> list[str]:
        """For the student, where there is no page to show them beside the exercise."""
        if self.dropped:
            return [f"{self.name} is not counted for anyone."]
        details = [*self.check_notes, *(f"{text} ({each:+g})" for text, each in self.items)]
        reasons = [f"{self.name}: {text}" for text in (*details, *self.comments)]
        if self.by_hand or self.for_mistake:
            marks = f"{number_cell(self.score)} of {number_cell(self.maximum)}"
            if self.is_question:
                reasons.insert(0, f"{self.name}: {marks}, marked by hand.")
            else:
                reasons.insert(0, f"Staff set {self.name} to {marks}.")
        return reasons


def mark_exercise(
    scheme: Scheme, card: Scorecard | None, hand: HandMark, override: float | None
) -> ExerciseMark:
    """`override` is the score in overrides.csv, which counts before all else."""
    name = hand.exercise
    results = card.exercises if card and card.status == "graded" else ()
    result = next((one for one in results if one.name == name), None)
    question = scheme.questions.get(name)
    mark = ExerciseMark(
        name=name,
        score=None,
        maximum=scheme.maxima[name],
        is_question=bool(question),
        dropped=name in scheme.policy.dropped,
    )
    earned = _from_checks(mark, result, scheme) if result else 0.0
    # A cell that a student left as the notebook had it is no answer, and waits for nobody.
    if not question or not results or (result and result.status != "pending"):
        mark.score = earned
    if mark.dropped:
        return mark
    given = _from_rubric(mark, question, hand, earned) if question else hand.score
    if given is not None:
        mark.is_stale = hand.work != work_id(card) and override is None
    if mark.is_stale:
        mark.doubts.append(f"The mark for `{name}` was given to an earlier submission.")
    if override is not None:
        if given not in (None, override):
            mark.doubts.append(f"{OVERRIDES} sets `{name}`, which overrides `grader review`.")
            mark.items = []
        given = override
    if given is not None:
        mark.score, mark.by_hand = min(given, mark.maximum), True
        if given > mark.maximum + 1e-9:
            most = plural(mark.maximum, "point")
            mark.doubts.append(f"`{name}` is now worth {most}, less than the mark it was given.")
    elif result:
        _from_mistakes(mark, result, scheme, hand.student, earned)
    mark.comments += filter(None, [hand.comment])
    return mark


def _from_checks(mark: ExerciseMark, result: ExerciseResult, scheme: Scheme) -> float:
    if not (actions := scheme.flawed.get(result.name)):
        return result.score
    checks = named_checks(result.checks)
    mark.flawed = {title: actions[title] for title in checks if title in actions}
    if not mark.flawed:
        return result.score
    sound = [check for title, check in checks.items() if title not in actions]
    given = sum(checks[title].max_score for title in checks if actions.get(title) == "give")
    # In an all-or-nothing exercise, the flawed check took the others' points too.
    all_pass = all(check.status == "passed" for check in sound)
    return round(given + sum(check.max_score if all_pass else check.score for check in sound), 6)


def _from_rubric(
    mark: ExerciseMark, question: MarkingScheme, hand: HandMark, earned: float
) -> float | None:
    mark.items = [(one.text, one.points) for one in question.rubric if one.id in hand.items]
    if lost := [(id, points) for id, points in hand.items.items() if id not in question.items]:
        mark.items += lost
        mark.doubts.append(
            f"The mark for `{mark.name}` uses an item that is no longer in the rubric."
        )
    if not mark.items and hand.score is None:
        return None
    total = question.start + sum(points for _, points in mark.items) + (hand.score or 0)
    if mark.items and hand.score:
        mark.items.append(("Other points", hand.score))
    return round(earned + min(max(total, 0.0), question.record.points), 6)


def _from_mistakes(
    mark: ExerciseMark, result: ExerciseResult, scheme: Scheme, student: str, earned: float
) -> None:
    """The best mark counts, and none lowers what the checks gave."""
    given = scheme.marks_for(student, result)
    best = max((min(one.score or 0, mark.maximum) for one in given), default=0)
    if best > earned:
        mark.score, mark.for_mistake = best, True
    fitting = (one for one in given if one.score is None or one.score >= max(best, earned))
    mark.comments += dict.fromkeys(one.comment for one in fitting if one.comment)
