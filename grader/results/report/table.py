"""The data from which the page's script draws the table and each student's feedback."""

from collections.abc import Sequence

from grader.results.export.feedback import remarks
from grader.results.report.figures import outcome
from grader.results.report.rows import Row
from grader.text import printable
from grader.views.html import template


def table_data(rows: Sequence[Row], exercises: Sequence[str]) -> dict[str, object]:
    """A class's feedback repeats itself, so each distinct line of its HTML is stored once."""
    lines: dict[str, int] = {}
    students = []
    for row in rows:
        feedback = [lines.setdefault(line, len(lines)) for line in _feedback(row).split("\n")]
        students.append({**_cells(row, exercises), "feedback": feedback})
    return {"students": students, "lines": list(lines)}


def _feedback(row: Row) -> str:
    lines = remarks(row.mark) if row.mark.reasons or row.is_adjusted else []
    return template("report/student.html").render(row=row, card=row.card, remarks=lines)


def _cells(row: Row, exercises: Sequence[str]) -> dict[str, object]:
    results = {result.name: result for result in row.exercises}
    ordered = [results.get(name) for name in exercises]
    causes = [result.diagnosis.id for result in row.exercises if result.diagnosis]
    terms = [*row.student.keys.values(), row.group, *dict.fromkeys(causes)]
    status = "to review" if row.mark.status == "graded" and row.concerns else row.mark.status
    return {
        "id": printable(row.student.id),
        "name": printable(row.name),
        "status": status.replace("_", " ").capitalize(),
        "final": row.mark.final,
        "raw": row.raw,
        "scores": [result and result.score for result in ordered],
        "outcomes": [result and outcome(result.status) for result in ordered],
        "terms": " ".join(filter(None, terms)),
    }
