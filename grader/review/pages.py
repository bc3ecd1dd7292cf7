"""The server's pages. Names travel in the query, as they may hold any character."""

import secrets
from typing import Any

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from grader.errors import InputError
from grader.results.overview import Overview, StudentRow
from grader.results.report import class_page, render, student_page
from grader.review.history import describe
from grader.review.session import session

routes = Blueprint("pages", __name__)
_ROWS_ON_A_PAGE, _PAIRS_ON_A_PAGE = 50, 20


@routes.get("/")
def overview() -> str:
    return class_page(Overview(session().marker), session().reviewer)


@routes.get("/student")
def student() -> str:
    """Part of the class's page."""
    marker, id = session().marker, session().student(request.args["id"])
    row = StudentRow(0, marker.mark(id), marker.results.notes(id))
    return student_page(marker, row, marker.results.store.work(id), session().reviewer)


@routes.get("/question")
def question() -> Response | str:
    """One `answer`, or else the first that is unmarked `after` another."""
    name, names = request.args["name"], request.args.get("names")
    marker, answers, hide_names = session().marker, session().answers(name), names == "hidden"
    order, key = answers.order(hide_names), request.args.get("answer", "")
    if not order:
        raise InputError("No work could be read, so there are no answers to mark.")
    if key not in answers.students:
        after = request.args.get("after", "")
        following = min(order.index(after) + 1, len(order) - 1) if after in order else 0
        key = answers.next_unmarked(after, hide_names) or order[following]
        return redirect(url_for(".question", name=name, answer=key, names=names))
    id, place = answers.students[key], order.index(key)
    card = marker.results.graded[id]
    return _page(
        "question",
        question=marker.scheme.questions[name],
        student=marker.results.students[id],
        result=next((one for one in card.exercises if one.name == name), None),
        work=marker.results.store.work(id),
        answers=answers,
        key=key,
        place=place,
        neighbours=(order[max(place - 1, 0)], order[min(place + 1, len(order) - 1)]),
        hide_names=hide_names,
        new_item=secrets.token_hex(4),
    )


@routes.get("/mistake")
def mistake() -> str:
    wanted = request.args["exercise"], request.args["id"]
    groups = Overview(session().marker).mistakes
    group = next((one for one in groups if (one.exercise, one.id) == wanted and one.id), None)
    if not group:
        raise InputError(f"Nobody's {wanted[0]} has the mistake {wanted[1]} now.")
    return _page("mistake", group=group, shown=_shown())


@routes.get("/checks")
def checks() -> str:
    return _page("checks", overview=Overview(session().marker))


@routes.get("/similar")
def similar() -> str:
    marker, shown = session().marker, max(request.args.get("rows", 0, int), _PAIRS_ON_A_PAGE)
    values = {"comparison": session().comparison(), "shown": shown}
    return render("report/similar.html", marker, session().reviewer, **values)


@routes.get("/history")
def history() -> str:
    edits = list(reversed(session().marker.decisions.edits.values()))
    return _page("history", edits=edits, shown=_shown(), describe=describe)


def _shown() -> int:
    return max(request.args.get("rows", 0, int), _ROWS_ON_A_PAGE)


def _page(name: str, **values: Any) -> str:
    return render(f"review/{name}.html", session().marker, session().reviewer, **values)
