"""A scorecard as HTML: for a notebook's output, a student's feedback file or the class report."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from grader.scorecard import CheckResult, ExerciseResult, Scorecard
from grader.text import plural, printable

_BACKTICKS = re.compile(r"`([^`]+)`")


def scorecard_fragment(card: Scorecard) -> str:
    """For a notebook. It brings its own styles, and takes its colours from the theme around it."""
    return template("fragment.html").render(card=card, headline=None)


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
        breakable=_breakable,
        png=_png,
        signed=_signed,
        number=_number,
        slug=_slug,
        marks=_marks,
        words=_words,
        plural=plural,
        check_list=_check_list,
    )
    environment.globals.update(exercise_rows=_exercise_rows)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


def _without_controls(value: object) -> object:
    return printable(value) if type(value) is str else value


def _prose(message: str) -> Markup:
    return Markup(_BACKTICKS.sub(r"<code>\1</code>", str(escape(printable(message)))))


@lru_cache(maxsize=1024)
def _breakable(name: str) -> Markup:
    """A long name may wrap between its words."""
    return Markup(re.sub(r"(?<=[^\W_][_.:/])", "<wbr>", str(escape(printable(name)))))


def _png(image: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(image).decode()}"


def _marks(points: float) -> str:
    return f"{round(points, 2):g}"


def _signed(points: float) -> str:
    return f"{round(points, 2):+g}".replace("-", "−")


def _number(points: float | None) -> str:
    """For a form's field, which must give back the number that it was given."""
    return "" if points is None else f"{points:.10g}"


def _slug(subject: object) -> str:
    """Part of an element's id, whatever characters the subject has."""
    return hashlib.sha256(ascii(subject).encode()).hexdigest()[:10]


def _exercise_rows(
    results: Sequence[ExerciseResult], marks: Mapping[str, object]
) -> list[tuple[str, ExerciseResult | None, object]]:
    """A notebook has no final marks, and a question that the policy adds has no result."""
    by_name = {result.name: result for result in results}
    return [(name, by_name.get(name), marks.get(name)) for name in marks or by_name]


def _words(status: str) -> str:
    return status.replace("_", " ").capitalize()


# The checks are most of a scorecard, and most of a class pass and fail the same ones.
@lru_cache(maxsize=4096)
def _check_list(checks: tuple[CheckResult, ...]) -> Markup:
    return Markup(template("checks.html").render(checks=checks))
