"""The files that a batch leaves for staff: the raw marks, and two blanks to fill in."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from grader.results.store import Manifest
from grader.scorecard import Scorecard
from grader.sheets.cells import csv_text, number_cell, text_cell

POLICY = "policy.yaml"
OVERRIDES = "overrides.csv"

BLANKS = {
    POLICY: """\
# Rules for the whole class. `grader export` applies them, and a regrade leaves them alone.
# To use a line, remove the # before it. Exceptions for one student go in overrides.csv.

# time zone: Europe/Berlin
# deadline: 2026-03-04 23:59
# grace: 15 minutes

# A percentage is of the maximum. Also: 10% of earned per day, 1 point per hour, or a flat 20%.
# penalty: 10% per day
# max penalty: 50%

# Exercises that count for nobody.
# drop: first_function, second_function

# Empty, unreadable and wrong files get no mark until you decide. This gives them all 0.
# unreadable: zero

# A mark and a comment for everyone who made a mistake. The report shows each mistake's id.
# mistakes:
#   - exercise: first_function
#     mistake: one_edit
#     score: 80%
#     comment: One small change would make it right.

# A flawed check, by its title. `drop` takes it out of the maximum; `give` gives all its points.
# checks:
#   - exercise: first_function
#     check: Handles a single row.
#     action: drop

# Work that you mark by hand and that the assignment does not list. It adds to the maximum.
# questions:
#   - name: report
#     points: 10
""",
    OVERRIDES: "student,exercise,score,adjust,extension,submitted,comment\n",
}


def grades_csv(manifest: Manifest, cards: Iterable[Scorecard]) -> bytes:
    """Work that is ungraded or pending has no mark, which a mean must not count as 0."""
    names = {student.id: student.name for student in manifest.download.students}
    rows = [["student", "name", "status", "score", "max_score", *manifest.points]]
    for card in cards:
        marked = (each for each in card.exercises if each.status != "pending")
        scores = {each.name: each.score for each in marked if card.status == "graded"}
        status, score = ("pending", None) if card.pending else (card.status, raw_mark(card))
        numbers = [score, card.max_score, *map(scores.get, manifest.points)]
        who = [text_cell(card.student), text_cell(names.get(card.student, ""))]
        rows.append([*who, status, *map(number_cell, numbers)])
    return csv_text(rows).encode()


def raw_mark(card: Scorecard | None) -> float | None:
    return card.score if card and card.status == "graded" else None


def offer_blanks(folder: Path) -> None:
    """Put a blank of each file where there is none, so that nobody has to look up its form."""
    for name, blank in BLANKS.items():
        # The blanks are a courtesy: a folder that is read-only can still be exported.
        with suppress(OSError), (folder / name).open("x", encoding="utf-8") as file:
            file.write(blank)
