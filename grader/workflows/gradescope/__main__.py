"""`python -m grader.workflows.gradescope prove|grade ROOT`, as the autograder's scripts call it."""

import dataclasses
import sys
from pathlib import Path

from msgspec.structs import replace

from grader.course.course import Course
from grader.course.lesson import Lesson
from grader.course.practice import Practice
from grader.grading.scoring import Marker
from grader.submissions import fetch
from grader.values.errors import CourseError, GraderError
from grader.values.files import write_atomically
from grader.values.handin import Handin
from grader.values.scorecard import Scorecard, to_json
from grader.views.terminal import plain_text
from grader.workflows.grade import grade_file, proven_marker
from grader.workflows.gradescope.results import needs_public_run, results

# A container has 768 MB by default. Past that it is killed whole, and nothing has marks.
_MEMORY_MIB = 400
_PRIVATE = ("source", "results", "submission", "submission_metadata.json")


def prove(root: Path) -> None:
    lesson = _lesson(root)
    card = grade_file(lesson, lesson.files.solution, unconfined=True)
    if card.score != card.max_score:
        raise CourseError(f"The solution loses marks in this image:\n{plain_text(card)}")
    print(f"The solution of {lesson.name} earns all {card.max_score:g} points.")


def grade(root: Path) -> None:
    lesson = _lesson(root)
    private = [root / part for part in _PRIVATE]
    with proven_marker(lesson, private, root / "results", unconfined=False) as marker:
        card = public = _card(marker, root)
        if needs_public_run(card):
            public = _card(Marker(Practice.of(lesson).key(), marker.sandbox), root)
    write_atomically(root / "results" / "results.json", to_json(results(card, public)))
    # Only staff see what is printed.
    print(f"{plain_text(card)}Isolation: {card.isolation.files}")


def _card(marker: Marker, root: Path) -> Scorecard:
    return marker.scorecard("", lambda: fetch(Handin(str(root / "submission"))))


def _lesson(root: Path) -> Lesson:
    (lesson,) = Course(root / "source" / "course").lessons()
    limits = lesson.settings.limits
    limits = replace(limits, memory_mib=min(limits.memory_mib, _MEMORY_MIB))
    lesson.settings = dataclasses.replace(lesson.settings, limits=limits)
    return lesson


if __name__ == "__main__":
    try:
        {"prove": prove, "grade": grade}[sys.argv[1]](Path(sys.argv[2]).resolve())
    except GraderError as error:
        sys.exit(f"Error: {error}")
