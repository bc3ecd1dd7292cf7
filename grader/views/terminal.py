"""A scorecard on one screen: a line for each exercise, and one explanation for each failure."""

import shutil
import sys
import textwrap
from collections.abc import Iterator

import click

from grader.scorecard import ExerciseResult, Scorecard
from grader.text import one_line, plural, printable

_COLOURS = {"passed": "green", "partial": "yellow", "not_attempted": None, "pending": None}
_LABEL = 10


def plain_text(card: Scorecard) -> str:
    return click.unstyle(styled_text(card, width=100))


def styled_text(card: Scorecard, width: int | None = None, first_only: bool = False) -> str:
    """Colour only repeats what the words say. `first_only` explains just the next thing to fix."""
    if not width:
        width = (
            max(60, min(shutil.get_terminal_size().columns, 120)) if sys.stdout.isatty() else 100
        )
    return "\n".join(_lines(card, width, first_only)) + "\n"


def _lines(card: Scorecard, width: int, first_only: bool) -> Iterator[str]:
    who = one_line(card.student or card.file or "")
    yield click.style("  ".join(filter(None, [card.assignment, who, _total(card)])), bold=True)
    if card.status != "graded":
        yield from _field(card.status.replace("_", " ").capitalize(), card.message, width)
        return
    column = max(len(result.name) for result in card.exercises)
    for result in card.exercises:
        score = "-" if result.status == "pending" else f"{result.score:g}"
        marks = f"{score}/{result.max_score:g}" if result.max_score else ""
        colour = _COLOURS.get(result.status, "red") if result.max_score or result.is_wrong else None
        helpers = " and ".join(result.follow_through)
        credit = f", with a right {helpers} instead of yours" if helpers else ""
        metric = result.metric and f", {one_line(result.metric.name)} {result.metric.value:.4g}"
        status = click.style(result.standing, colour) + (metric or "") + credit
        yield f"  {result.name:<{column}}  {marks:>11}  {status}"
        if result.is_wrong and (result is card.next_failure or not first_only):
            yield from _explanation(result, width)
    for note in dict.fromkeys((*card.review, *card.notes)):
        yield from _field("Note", note, width, indent=2)
    if card.hidden_points:
        yield card.undecided


def _total(card: Scorecard) -> str:
    if card.score is None:
        return "no grade"
    total = f"{card.score:g} / {card.max_score:g}"
    if card.hidden_points:
        is_full = card.score == card.max_score and card.next_failure
        return f"{total} public points{', but a check fails' * bool(is_full)}" * bool(
            card.max_score
        )
    pending = sum(result.max_score for result in card.pending)
    return f"{total}, with {plural(pending, 'point')} still to be marked" if pending else total


def _explanation(result: ExerciseResult, width: int) -> Iterator[str]:
    check, hint, example = result.first_failure, result.diagnosis, result.example
    if check and not (hint and hint.message == check.message):
        first, *more = check.message.split("\n")
        yield from _field("Check", f"{check.title} {first}", width)
        yield from (line for text in more for line in _field("", text, width, most=2))
    if hint:
        yield from (click.style(line, bold=True) for line in _field("Hint", hint.message, width))
    if place := result.place:
        code = "" if place.code.startswith(("def ", "class ")) else place.code
        yield from _field("At", f"{place}: {code}".rstrip(": "), width)
    if example:
        yield from _field("Example", example.input, width, most=3)
        outcome = f"expected {example.expected}", f"got {example.got}"
        together = ", ".join(outcome)
        for text in [together] if len(together) < width - 16 else outcome:
            yield from _field("", text, width, most=2)
    # Not wrapped, as the columns of a printed array would no longer line up.
    for number, line in enumerate(printable(result.printed).expandtabs().splitlines()):
        text = f"{'':6}{'' if number else 'Printed':<{_LABEL - 2}} {line}"
        yield text if len(text) <= width else f"{text[: width - 4]} ..."


def _field(label: str, text: str, width: int, indent: int = 6, most: int = 8) -> list[str]:
    first = f"{'':{indent}}{label:<{_LABEL - 2}} "
    return textwrap.wrap(
        one_line(text, 1000),
        width,
        initial_indent=first,
        subsequent_indent=" " * len(first),
        break_on_hyphens=False,
        max_lines=most,
        placeholder=" ...",
    )
