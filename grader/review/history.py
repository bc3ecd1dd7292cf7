"""A decision in words."""

from grader.results.decisions import (
    Decision,
    FlawedCheck,
    HandMark,
    MistakeMark,
    RubricItem,
    StudentDecision,
)
from grader.results.marks import STUDENT_FIELDS, Marker
from grader.text import one_line, plural


def describe(decision: Decision, marker: Marker) -> tuple[str, str]:
    """Its subject, and what it says. Only the subject can name a student."""
    match decision:
        case HandMark(student, exercise, score, items, comment):
            subject = f"{_name(student, marker)}, {exercise}"
            question = marker.scheme.questions.get(exercise)
            known = question.items if question else {}
            parts = [known[id].text if id in known else id for id in items]
            parts += [_points(score), _quoted(comment)]
        case StudentDecision(student):
            subject = _name(student, marker)
            cells = {name: getattr(decision, name) for name in STUDENT_FIELDS}
            parts = [f"{name} {_quoted(text)}" for name, text in cells.items() if text]
            parts += ["looked at"] * decision.settled
        case RubricItem(name, _, text, points, deleted):
            subject = f"The rubric of {name}"
            parts = [_quoted(text), "deleted" if deleted else _points(points)]
        case MistakeMark(exercise, mistake, score, comment):
            subject = f"{exercise}, everyone with {mistake}"
            parts = [_points(score), _quoted(comment)]
        case FlawedCheck(exercise, check, action):
            subject = f"{exercise}, the check {_quoted(check)}"
            parts = ["dropped" if action == "drop" else "everyone gets its points"]
    return subject, "cleared" if decision.is_blank else ", ".join(filter(None, parts))


def _name(student: str, marker: Marker) -> str:
    return str(marker.results.students.get(student, student))


def _points(score: float | None) -> str:
    return "" if score is None else plural(score, "point")


def _quoted(text: str) -> str:
    return text and f"“{one_line(text, 120)}”"
