"""A scorecard as Gradescope's results.json.

Students see the public checks at once and may submit again, so what is said beside those comes
from a run that had no hidden check in it.
"""

from collections.abc import Iterator
from typing import Any

from grader.values.scorecard import CheckResult, ExerciseResult, Scorecard
from grader.values.text import plural


def needs_public_run(card: Scorecard) -> bool:
    checks = (check for result in card.exercises for check in result.checks)
    return any(check.status != "passed" and not check.hidden for check in checks)


def results(card: Scorecard, public: Scorecard) -> dict[str, Any]:
    early = {result.name: result for result in public.exercises}
    return {
        "score": card.score,
        "output": "\n".join(_summary(card)),
        # The default for `output` is HTML, and learners' text must stay text.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"submission_digest": card.submission_digest, "engine": card.engine},
        "tests": [
            test
            for number, result in enumerate(card.exercises, 1)
            for test in _tests(number, result, early.get(result.name))
        ],
    }


def _summary(card: Scorecard) -> Iterator[str]:
    yield card.message or f"Graded {card.file}."
    yield from card.notes
    checks = (check for result in card.exercises for check in result.checks)
    if points := sum(check.max_score for check in checks if check.hidden):
        yield f"Hidden checks decide {plural(points, 'point')}, shown when grades are published."
    if card.submission_digest:
        yield f"Receipt: {card.submission_digest}"


def _tests(
    number: int, result: ExerciseResult, early: ExerciseResult | None
) -> Iterator[dict[str, Any]]:
    explained = set()
    for index, check in enumerate(sorted(result.checks, key=lambda check: check.hidden), 1):
        lines = [check.message] if check.message else []
        source = result if check.hidden else early
        if check.status != "passed" and source and check.hidden not in explained:
            explained.add(check.hidden)
            lines += _explanation(check, source)
        if result.follow_through and check.hidden:
            lines.append(f"Marked with a right {' and '.join(result.follow_through)}.")
        yield {
            "number": f"{number}.{index}",
            "name": f"{result.name}: {check.title}",
            "score": check.score,
            "max_score": check.max_score,
            "status": "passed" if check.status == "passed" else "failed",
            "output": "\n".join(lines),
            "visibility": "after_published" if check.hidden else "visible",
        }


def _explanation(check: CheckResult, result: ExerciseResult) -> Iterator[str]:
    if result.status in ("passed", "not_attempted"):
        return
    if result.diagnosis and result.diagnosis.message != check.message:
        yield f"Hint: {result.diagnosis.message}"
    if result.place:
        yield f"At {result.place}: {result.place.code}".rstrip(": ")
    if example := result.example:
        yield f"Example: {example.input}\nExpected {example.expected}, got {example.got}"
