"""Grading with a sandbox that has been proved, and one submission graded that way."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from grader.course.course import Course
from grader.course.keymaker import make_key
from grader.course.lesson import Lesson
from grader.grading.scoring import Marker
from grader.sandbox.policy import strongest_policy
from grader.sandbox.probe import require_confinement
from grader.sandbox.sandbox import Sandbox
from grader.submissions import fetch
from grader.values.errors import InputError
from grader.values.handin import Handin
from grader.values.messages import Policy
from grader.values.scorecard import Scorecard


@contextmanager
def proven_marker(
    lesson: Lesson, private: Sequence[Path], results: Path, unconfined: bool
) -> Iterator[Marker]:
    """A marker whose children can read neither the course nor `private`, nor write `results`."""
    files = lesson.files
    course_files = [files.solution, files.folder / "hidden.py", files.seed]
    # A course may be put together from links to files elsewhere.
    secrets = [*Course(files.root).secrets, *course_files, *private]
    with (
        nullcontext(Policy()) if unconfined else strongest_policy(secrets) as policy,
        Sandbox(policy, lesson.settings.limits) as sandbox,
    ):
        key = make_key(lesson)
        if not unconfined:
            require_confinement(sandbox, course_files, results)
        yield Marker(key, sandbox)


def grade_file(
    lesson: Lesson,
    path: Path,
    student: str | None = None,
    out: Path | None = None,
    unconfined: bool = False,
) -> Scorecard:
    """`out` is where the caller will write the scorecard, so that children are kept from it."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a script, a notebook, a folder or a zip.")
    student = student or (path.resolve().name if path.is_dir() else path.stem)
    path = path.resolve()
    results = (out or path).resolve().parent
    with proven_marker(lesson, [path, path.parent, results], results, unconfined) as marker:
        return marker.scorecard(student, lambda: fetch(Handin(str(path))))
