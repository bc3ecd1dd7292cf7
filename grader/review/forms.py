"""The pages' forms. Each returns its decisions, which are saved together or not at all."""

from collections.abc import Callable, Sequence
from functools import wraps

from flask import Blueprint, request
from msgspec.structs import replace

from grader.errors import InputError
from grader.results.decisions import (
    ConflictError,
    Decision,
    FlawedCheck,
    HandMark,
    Kind,
    MistakeMark,
    RubricItem,
    StudentDecision,
    work_id,
)
from grader.results.grades import OVERRIDES, POLICY
from grader.results.marks import STUDENT_FIELDS
from grader.results.overrides import Override
from grader.results.overview import Overview
from grader.results.policy import named, parse_score
from grader.results.scheme import MarkingScheme
from grader.review.history import describe
from grader.review.session import answer_key, session
from grader.scorecard import ExerciseResult
from grader.sheets.cells import parse_number
from grader.text import plural, printable

routes = Blueprint("forms", __name__)
Reply = dict[str, str]
_LONGEST_TEXT = 10_000


def saves(decide: Callable[[], Sequence[Decision]]) -> Callable[[], Reply]:
    @routes.post(f"/{decide.__name__}")
    @wraps(decide)
    def save() -> Reply:
        marker = session().marker
        with marker.decisions.locked():
            marker.refresh()
            try:
                edit = marker.decisions.add(session().reviewer, decide())
            except ValueError as error:
                raise InputError(f"Not saved: {error}") from error
        return {"message": "Saved.", "edit": edit.id} if edit else {"message": "Nothing changed."}

    return save


@saves
def mark() -> list[Decision]:
    """One exercise, for everyone who shares the hand-in."""
    marker, student = session().marker, session().student(_text("student"))
    name = named(_text("exercise"), list(marker.scheme.points))
    before = _unchanged(HandMark, student, name)
    after = HandMark(student, name, comment=_text("comment"))
    if name in marker.overrides.get(student, Override()).exercises:
        if _text("score") or "item" in request.form:
            raise ValueError(f"{OVERRIDES} sets this mark. Change it there.")
        after = replace(before, comment=after.comment)
    elif question := marker.scheme.questions.get(name):
        after = _with_rubric(after, question, before)
    elif text := _text("score"):
        after = replace(after, score=parse_score(text, marker.scheme.maxima[name]))
    after = replace(after, work="" if after.is_blank else _text("work"))
    return [replace(after, student=member) for member in marker.results.teams[student]]


def _with_rubric(mark: HandMark, question: MarkingScheme, before: HandMark) -> HandMark:
    known = before.items | {item.id: item.points for item in question.rubric}
    chosen = request.form.getlist("item")
    if not set(chosen) <= known.keys():
        raise ConflictError("Not saved: somebody has deleted that item from the rubric.")
    most, score = question.record.points, None
    if text := _text("score"):
        score = parse_number(text, most)
        total = score if chosen else score + question.start
        if abs(score) > most or not (chosen or 0 <= total <= most):
            raise ValueError(f"'{text}' does not give a mark from 0 to {most:g}.")
    return replace(mark, score=score, items={id: known[id] for id in chosen})


@saves
def blanks() -> list[Decision]:
    """No marks for each unmarked answer that has neither text nor a plot."""
    marker, name = session().marker, _text("question")
    answers, results, marks = session().answers(name), marker.results, []
    score = 0 - marker.scheme.questions[name].start
    for student in map(answers.students.__getitem__, sorted(answers.unmarked)):
        card = results.graded[student]
        is_blank = any(one.name == name and _is_blank(one) for one in card.exercises)
        work = results.store.work(student) if is_blank else None
        if is_blank and not (work and work.plots.get(name)):
            hands = (marker.decisions.get(HandMark, id, name) for id in results.teams[student])
            marks += [
                replace(one, score=score, work=work_id(card)) for one in hands if one.is_blank
            ]
    return list(marks)


def _is_blank(result: ExerciseResult) -> bool:
    """An answer is also empty when it could not be read, as after a misspelt name."""
    return result.answer == "" and {one.status for one in result.checks} == {"not_attempted"}


@saves
def student() -> list[Decision]:
    marker, id = session().marker, session().student(_text("student"))
    before = _unchanged(StudentDecision, id)
    # The page leaves out the fields that overrides.csv or the policy rule out.
    cells = {name: _text(name) for name in STUDENT_FIELDS if name in request.form}
    if cells.get("score") and cells.get("adjust"):
        raise ValueError("a final mark leaves nothing to adjust. Keep one or the other.")
    Override().add(cells, marker.scheme.maxima, marker.policy)
    after = replace(before, **cells, settled="settled" in request.form, work="")
    after = replace(after, work="" if after.is_blank else _text("work"))
    # An extension may need a time that is not known. That must not stop the class's export.
    marker.mark(id, decision=after)
    return [after]


@saves
def rubric() -> list[Decision]:
    name = named(_text("question"), list(session().marker.scheme.questions), "a question")
    item = _unchanged(RubricItem, name, request.form["item"])
    most = session().marker.scheme.questions[name].record.points
    text, points = " ".join(_text("text").split()), parse_number(_text("points"), most)
    if not text or abs(points) > most:
        raise ValueError(f"an item needs a text, and points from -{most:g} to {most:g}.")
    return [replace(item, text=text, points=points, deleted="delete" in request.form)]


@saves
def mistake() -> list[Decision]:
    marker = session().marker
    exercise = named(_text("exercise"), list(marker.scheme.points))
    before = _unchanged(MistakeMark, exercise, _text("mistake"))
    score = parse_score(text, marker.scheme.maxima[exercise]) if (text := _text("score")) else None
    after = MistakeMark(exercise, before.mistake, score, _text("comment"))
    works = {
        row.id: work_id(row.mark.card)
        for group in Overview(marker).mistakes
        if (group.mark.subject if group.mark else (group.exercise, group.id)) == before.subject
        for row in group.rows
    }
    return [after if after.is_blank else replace(after, works=works)]


@saves
def check() -> list[Decision]:
    scheme = session().marker.scheme
    exercise = named(_text("exercise"), list(scheme.points))
    title = named(request.form["check"], list(scheme.checks(exercise)), "a check")
    before = _unchanged(FlawedCheck, exercise, title)
    action = _text("treatment") and named(_text("treatment"), ["drop", "give"], "an action")
    counts = before.action != "drop" and exercise not in scheme.policy.dropped
    if action == "drop" and counts and scheme.checks(exercise)[title].max_score >= scheme.maximum:
        raise ValueError("no points would be left. Keep at least one check.")
    return [replace(before, action=action)]


@routes.post("/undo")
def undo() -> Reply:
    """One `edit`, or else this marker's last on a `question`."""
    marker, reviewer = session().marker, session().reviewer
    decisions = marker.decisions
    with decisions.locked():
        own = (
            edit
            for edit in reversed(decisions.edits.values())
            if edit.by == reviewer and not edit.undoes and edit.id not in decisions.undone
            if _text("question") in edit.decisions[0].subject
        )
        edit = decisions.edits.get(_text("edit")) if _text("edit") else next(own, None)
        if not edit or edit.id in decisions.undone:
            raise InputError("There is nothing to undo.")
        if not decisions.can_undo(edit):
            raise ConflictError("Not undone: it has been changed since. See the history.")
        decisions.add(reviewer, decisions.replaced_by(edit), undoes=edit.id)
    first, count = edit.decisions[0], len(edit.decisions)
    what = describe(first, marker)[1] + (f", for {plural(count, 'student')}" if count > 1 else "")
    answer = answer_key(first.student) if isinstance(first, HandMark) else ""
    return {"message": f"Undone: {what}.", "answer": answer}


def _unchanged(kind: type[Kind], *subject: str) -> Kind:
    """The decision in force, provided that the form showed it and that no file overrules it."""
    marker = session().marker
    if line := marker.scheme.policy_lines.get((kind, subject[0], subject[-1])):
        raise ValueError(f"line {line} of {POLICY} decides this. Change it there.")
    decision = marker.decisions.get(kind, *subject)
    if decision.version != _text("seen"):
        edit = marker.decisions.last_edit(decision)
        who = f"{edit.by} changed this at {edit.time:%H:%M}" if edit else "this has changed"
        raise ConflictError(
            f"Not saved: {who} ({describe(decision, marker)[1]}). The page now shows that. "
            "Make your change again to replace it."
        )
    return decision


def _text(field: str) -> str:
    text = printable("\n".join(request.form.get(field, "").strip().splitlines()))
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"Not saved: the {field} is over {_LONGEST_TEXT:,} characters.")
    return text
