"""Grading from a script. See docs/api.md."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from grader.batch.run import run_batch
from grader.course.course import Course
from grader.grading.grade import grade_file
from grader.import_path import InstalledOnly
from grader.scorecard import Scorecard

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment

Location = str | PathLike[str]


def grade(
    assignment: str,
    submission: Location,
    *,
    course: Location | None = None,
    student: str | None = None,
    unconfined: bool = False,
) -> Scorecard:
    """Grade one script, notebook, folder or zip, as `grader grade` does."""
    with InstalledOnly():
        loaded = _assignment(assignment, course)
        return grade_file(loaded, Path(submission), student, None, unconfined)


def grade_batch(
    assignment: str,
    source: Location,
    out: Location,
    *,
    course: Location | None = None,
    roster: Location | None = None,
    platform: str | None = None,
    jobs: int | None = None,
    change_course: bool = False,
    marks_only: bool = False,
    unconfined: bool = False,
) -> dict[str, Scorecard]:
    """Grade a class into the folder `out`, as `grader batch` does. The scorecards, by student."""
    with InstalledOnly():
        summary = run_batch(
            _assignment(assignment, course),
            Path(source),
            Path(out),
            jobs=jobs,
            roster=Path(roster) if roster else None,
            platform=platform,
            change_course=change_course,
            marks_only=marks_only,
            unconfined=unconfined,
        )
        cards = [summary.results.scorecard(one.student) for one in summary.students]
    return {card.student: card for card in cards if card}


def _assignment(name: str, course: Location | None) -> "AnyAssignment":
    return Course.find(Path(course) if course else None).for_grading(name)
