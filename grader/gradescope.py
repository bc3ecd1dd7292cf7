"""A scorecard as Gradescope's results.json.

Students see the public checks at once and may submit again, so what is said beside those comes
from a run that had no hidden check in it.
"""

import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.course.assignment import LoadedAssignment
from grader.course.course import Course
from grader.errors import CourseError, GraderError
from grader.files import write_atomically
from grader.grading.grade import Grader, confined_grader, grade_file
from grader.key.make import Practice
from grader.scorecard import CheckResult, ExerciseResult, Scorecard, to_json
from grader.submission import fetch
from grader.submission.handin import Handin
from grader.text import plural
from grader.views.terminal import plain_text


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


# A container has 768 MB by default. Past that it is killed whole, and nothing has marks.
_MEMORY_MIB = 400
_PRIVATE = ("source", "results", "submission", "submission_metadata.json")


def prove(root: Path) -> None:
    assignment = _assignment(root)
    card = grade_file(assignment, assignment.files.solution, unconfined=True)
    if card.score != card.max_score:
        raise CourseError(f"The solution loses marks in this image:\n{plain_text(card)}")
    print(f"The solution of {assignment.name} earns all {card.max_score:g} points.")


def grade(root: Path) -> None:
    assignment = _assignment(root)
    private = [root / part for part in _PRIVATE]
    with confined_grader(assignment, private, root / "results", unconfined=False) as grader:
        card = public = _card(grader, root)
        if needs_public_run(card):
            public = _card(Grader(Practice.of(assignment).key(), grader.sandbox), root)
    write_atomically(root / "results" / "results.json", to_json(results(card, public)))
    # Only staff see what is printed.
    print(f"{plain_text(card)}Isolation: {card.isolation.files}")


def _card(grader: Grader, root: Path) -> Scorecard:
    return grader.scorecard("", lambda: fetch(Handin(str(root / "submission"))))


def _assignment(root: Path) -> LoadedAssignment:
    (assignment,) = Course(root / "source" / "course").assignments()
    limits = assignment.settings.limits
    limits = replace(limits, memory_mib=min(limits.memory_mib, _MEMORY_MIB))
    assignment.settings = dataclasses.replace(assignment.settings, limits=limits)
    return assignment


if __name__ == "__main__":
    try:
        {"prove": prove, "grade": grade}[sys.argv[1]](Path(sys.argv[2]).resolve())
    except GraderError as error:
        sys.exit(f"Error: {error}")
