"""The raw marks of a batch, before any policy."""

from collections.abc import Iterable, Iterator

from grader.results.export.cells import csv_text, number_cell, text_cell
from grader.results.store import Manifest
from grader.scorecard import Scorecard


def grades_csv(manifest: Manifest, cards: Iterable[Scorecard]) -> bytes:
    return csv_text(_rows(manifest, cards)).encode()


def _rows(manifest: Manifest, cards: Iterable[Scorecard]) -> Iterator[list[str]]:
    names = {entry.student.id: entry.student.name for entry in manifest.download.entries}
    yield ["student", "name", "status", "score", "max_score", *manifest.points]
    for card in cards:
        scores = exercise_scores(manifest, card)
        numbers = [card.score, card.max_score, *map(scores.get, manifest.points)]
        who = [text_cell(card.student), text_cell(names.get(card.student, ""))]
        yield [*who, card.status, *map(number_cell, numbers)]


def exercise_scores(manifest: Manifest, card: Scorecard) -> dict[str, float]:
    """Each exercise's score, or nothing at all when the fault is the grader's."""
    if card.score is None:
        return {}
    return dict.fromkeys(manifest.points, 0.0) | {each.name: each.score for each in card.exercises}
