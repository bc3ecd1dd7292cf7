"""One submission in, one scorecard out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.course.assignment import LoadedAssignment
from grader.course.course import Course
from grader.engine import engine
from grader.errors import InputError, feedback_only
from grader.grading.exercises import mark_exercises
from grader.grading.files import WithFiles
from grader.grading.lines import find_lines, wrong_answers
from grader.grading.own_numbers import with_own_numbers
from grader.grading.review import concerns
from grader.grading.run import Runner, SandboxRunner
from grader.key.make import make_key
from grader.key.records import ExerciseKey, Key, total
from grader.protocol.messages import SandboxRules
from grader.sandbox.backends import strongest_rules
from grader.sandbox.launch import head_start
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.selftest import require_confinement
from grader.scorecard import ExerciseResult, Graded, Isolation, Listing, Scorecard
from grader.submission import Bundle, Refused, fetch, find_work
from grader.submission.candidates import Signatures
from grader.submission.choose import Submission
from grader.submission.handin import Handin
from grader.text import one_line

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment

_MAX_NOTES = 12


@dataclass(frozen=True)
class Grader:
    """Grades submissions against one key, one at a time."""

    key: Key
    sandbox: Sandbox
    # What each assignment of the course defines, to recognise work for another one.
    course: Mapping[str, Signatures] | None = None

    def blank(self, student: str, digest: str) -> Scorecard:
        return blank_scorecard(self.key, student, digest, self.sandbox.isolation)

    def scorecard(
        self, student: str, read: Callable[[], Bundle], aliases: Sequence[str] = ()
    ) -> Scorecard:
        """For work that is still to be read, and so may be refused unread."""
        try:
            return self.with_lines(bundle := read(), self.grade(student, bundle, aliases)).scorecard
        except Refused as refusal:
            return refused(self.blank(student, ""), refusal)

    def grade(self, student: str, bundle: Bundle, aliases: Sequence[str] = ()) -> Graded:
        """`aliases` are the student's other ids, such as an email address."""
        blank = self.blank(student, bundle.digest)
        try:
            if self.key.notebook:
                from grader.grading.notebook import grade_notebook

                return grade_notebook(self.key, self.sandbox, bundle, blank)
            submission = find_work(bundle, self.key.name, self.key.asked, self.course)
        except Refused as refusal:
            return Graded(refused(blank, refusal), {})
        key, submission = with_own_numbers(self.key, submission, student, aliases)
        work = submission.work
        files = {name: (path, bundle.files[path]) for name, path in submission.tables.items()}
        blank = replace(
            blank,
            file=one_line(submission.label or work.main.path),
            notes=tuple(map(one_line, submission.notes)),
            review=tuple(map(one_line, submission.review)),
        )
        with self._runner(submission, bundle) as runner:
            graded = grade_with(key, WithFiles(key, runner, files), blank)
        sources = (work.main, *work.siblings)
        code = (Listing(one.path, cell.number, cell.text) for one in sources for cell in one.cells)
        return replace(graded, code=tuple(code))

    def with_lines(self, bundle: Bundle, graded: Graded) -> Graded:
        """Look for the faulty lines of work that has its marks."""
        if wrong_answers(graded.scorecard):
            with feedback_only():
                if self.key.notebook:
                    from grader.grading.notebook_lines import find_notebook_lines

                    return find_notebook_lines(self.key, self.sandbox, bundle, graded)
                submission = find_work(bundle, self.key.name, self.key.asked, self.course)
                with self._runner(submission, bundle) as runner:
                    return find_lines(self.key, runner, submission.work, graded)
        return graded

    def _runner(self, submission: Submission, bundle: Bundle) -> SandboxRunner:
        work = submission.work
        folder = work.main.path[: work.main.path.rfind("/") + 1]
        beside = {name.removeprefix(folder): data for name, data in bundle.files.items()}
        return SandboxRunner(self.sandbox, self.key, work, submission.attachments, beside)


def blank_scorecard(key: Key, student: str, digest: str, isolation: Isolation) -> Scorecard:
    return Scorecard(
        assignment=key.name,
        student=student,
        status="graded",
        score=0.0,
        max_score=key.points,
        hidden_points=key.hidden_points,
        exercises=tuple(map(_unseen, key.exercises)),
        submission_digest=digest,
        assignment_digest=key.digest,
        engine=engine(),
        isolation=isolation,
    )


def refused(blank: Scorecard, refusal: Refused) -> Scorecard:
    message = one_line(refusal.message, 500)
    return replace(blank, status=refusal.status, message=message, review=(message,))


def faulted(blank: Scorecard) -> Scorecard:
    """The fault's own words stay with staff, as they may quote the course."""
    message = "The grader or the course has a fault, so this work has no grade yet."
    return replace(
        blank, status="grader_error", score=None, message=message, exercises=(), review=(message,)
    )


def grade_with(key: Key, runner: Runner, blank: Scorecard) -> Graded:
    marked, run = mark_exercises(key, runner)
    doubts = list(concerns(marked, run, key.limits))
    card = replace(
        blank,
        score=total([one.result.score for one in marked]),
        exercises=tuple(one.result for one in marked),
        notes=(*blank.notes, *map(one_line, run.notes[:_MAX_NOTES])),
        review=(*blank.review, *dict.fromkeys(doubt.message for doubt in doubts)),
        provisional=any(doubt.provisional for doubt in doubts),
    )
    staff = {}
    for one in (one for one in marked if one.failing and one.ran):
        with feedback_only():
            from grader.grading.feedback import staff_note

            if note := staff_note(one.evidence, unexplained=not one.result.diagnosis):
                staff[one.result.name] = note
    return Graded(card, staff)


def _unseen(key: ExerciseKey) -> ExerciseResult:
    return ExerciseResult(
        name=key.name, status="missing", score=0.0, max_score=key.points, diagnosis=None, checks=()
    )


@contextmanager
def confined_grader(
    assignment: "AnyAssignment", private: Sequence[Path], results: Path, unconfined: bool
) -> Iterator[Grader]:
    """A grader whose children can read neither the course nor `private`, nor write `results`."""
    files = assignment.files
    course_files, copies = [files.master, files.seed], []
    if isinstance(assignment, LoadedAssignment):
        course_files = [*assignment.source.paths, files.folder / "hidden.py", files.seed]
        copies = [assignment.source.place.parent] if assignment.source.place else []
    else:
        from grader.notebook.run import preloaded

        head_start(preloaded(assignment.materials(public_only=False)))
    # A course may be put together from links to files elsewhere.
    secrets = [*Course(files.root).secrets, *course_files, *copies, *private]
    with (
        nullcontext(SandboxRules()) if unconfined else strongest_rules(secrets) as rules,
        Sandbox(rules, assignment.settings.limits) as sandbox,
    ):
        if not unconfined:
            require_confinement(sandbox, course_files, results, private)
        key = make_key(assignment)
        try:
            yield Grader(key, sandbox, Course(files.root).signatures())
        finally:
            key.close()


def grade_file(
    assignment: "AnyAssignment",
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
    with confined_grader(assignment, [path, path.parent, results], results, unconfined) as grader:
        return grader.scorecard(student, lambda: fetch(Handin(str(path))))
