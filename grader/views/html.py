"""A scorecard as HTML: for a notebook's output, a student's feedback file or the class report."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from grader.scorecard import CheckResult, Scorecard
from grader.text import plural, printable

_BACKTICKS = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Headline:
    """The mark that a page leads with in place of the raw one, and how it came about."""

    label: str
    mark: float | None
    maximum: float
    remarks: Sequence[str]
    # The exercises whose marks staff set, and with None those that are dropped.
    changed: Mapping[str, float | None] = field(default_factory=dict)


def scorecard_fragment(card: Scorecard) -> str:
    """For a notebook. It brings its own styles, and takes its colours from the theme around it."""
    return template("fragment.html").render(card=card, headline=None)


def feedback_page(
    assignment: str, student: str, card: Scorecard | None, headline: Headline
) -> bytes:
    """A whole page for one student. They have no scorecard if they handed nothing in."""
    page = template("feedback.html")
    return page.render(
        assignment=assignment, student=student, card=card, headline=headline
    ).encode()


def template(name: str) -> Template:
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("grader.views"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_controls,
    )
    environment.filters.update(
        figure="{:.5g}".format,
        prose=_prose,
        marks=_marks,
        words=_words,
        plural=plural,
        check_list=_check_list,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


def _without_controls(value: object) -> object:
    return printable(value) if type(value) is str else value


def _prose(message: str) -> Markup:
    return Markup(_BACKTICKS.sub(r"<code>\1</code>", str(escape(printable(message)))))


def _marks(points: float) -> str:
    return f"{round(points, 2):g}"


def _words(status: str) -> str:
    return status.replace("_", " ").capitalize()


# The checks are most of a scorecard, and most of a class pass and fail the same ones.
@lru_cache(maxsize=4096)
def _check_list(checks: tuple[CheckResult, ...]) -> Markup:
    return Markup(template("checks.html").render(checks=checks))
