"""A whole batch: claim the results folder, grade what has changed, and write the class's marks."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from grader.batch import provenance
from grader.batch.course_code import course_code
from grader.batch.lines import LinesUpdater, search
from grader.batch.student import Pending, ResultsUpdater, StudentResult, grade_pending
from grader.batch.summary import Summary
from grader.course.course import Course
from grader.errors import InputError
from grader.files import DRAFT_SUFFIX, make_folder, write_atomically
from grader.grading.grade import Grader, confined_grader
from grader.key.make import make_key
from grader.lms.download import read_download
from grader.parallel import in_parallel
from grader.protocol.messages import SandboxRules
from grader.results.grades import grades_csv, offer_blanks
from grader.results.store import Manifest, QuestionRecord, Results
from grader.sandbox.sandbox import Sandbox
from grader.submission.handin import Download, Entry, LeftOut

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment

Result = TypeVar("Result")
Tracker = Callable[[Iterable[Any], int, str], Iterable[Any]]


def run_batch(
    assignment: "AnyAssignment",
    source: Path,
    out: Path,
    *,
    jobs: int | None = None,
    roster: Path | None = None,
    platform: str | None = None,
    scheduler: str | None = None,
    change_course: bool = False,
    unconfined: bool = False,
    marks_only: bool = False,
    track: Tracker = lambda finished, count, label: finished,
    marked: Callable[[Summary], None] = lambda summary: None,
    notify: Callable[[str], None] = lambda message: None,
) -> Summary:
    """`track` sees each result as it comes, and `notify` says why the batch is waiting.

    `marked` is called once all marks are written, before the search for faulty lines.
    """
    takes_tables = any(name.endswith(".csv") for name in assignment.worth)
    download = read_download(source, roster, assignment.name, platform, takes_tables)
    download = _without(out, source, download)
    results = Results(out)
    lines = LinesUpdater(results)
    with ExitStack() as stack:
        earlier = stack.enter_context(_claim(results, assignment.name))
        if not change_course:
            provenance.require_same_course(results, earlier.course if earlier else None, assignment)
        files = provenance.course_files(assignment, skipped=[source, out])
        versions = {provenance.COURSE_FILES: provenance.files_digest(files)}
        if scheduler:
            from grader.batch.cluster import connect

            updater = ResultsUpdater(make_key(assignment), results)
            cluster = stack.enter_context(connect(scheduler, notify))
            versions |= cluster.environment(unconfined)
            stack.enter_context(cluster.holding(assignment, files, unconfined))
            grading = cluster.grade(updater, download.entries)
            searching = partial(cluster.search, lines)
        else:
            grader = stack.enter_context(
                confined_grader(assignment, [source, out], out, unconfined)
            )
            updater = ResultsUpdater(grader.key, results)
            versions |= provenance.environment(unconfined)
            here = partial(_on_this_machine, assignment, grader, results, jobs)
            grading = here(_mark, download.entries)
            searching = partial(here, _search)
        manifest = Manifest(
            assignment=assignment.name,
            title=assignment.title,
            course=provenance.course_record(assignment),
            points={exercise.name: exercise.points for exercise in updater.key.exercises},
            questions={
                one.name: QuestionRecord(one.pending_points, one.prompt, dict(one.rubric))
                for one in updater.key.exercises
                if one.pending_points
            },
            download=download,
            complete=False,
            versions=versions,
        )
        _begin(results, earlier, manifest)
        results.save_course_code(course_code(assignment))
        with grading as finished:
            tracked = track(finished, len(download.entries), "Grading")
            students = sorted(tracked, key=lambda one: one.student)
        withdrawn = _finish(results, manifest, [one.student for one in students])
        marked(summary := Summary(results, manifest, earlier, students, withdrawn))
        if marks_only:
            return summary
        most = updater.key.points
        short = [one for one in students if one.score is not None and one.score < most]
        if due := lines.due(download.entries, short):
            with searching(due) as searched:
                list(track(searched, len(due), "Finding faulty lines"))
        return dataclasses.replace(summary, lines=lines.tally(short))


def _without(out: Path, source: Path, download: Download) -> Download:
    """A results folder among the submissions is not a student."""
    out = out.resolve()
    if source.resolve() == out:
        raise InputError(f"{out} holds the submissions. Give --out a folder of its own.")
    if out.parent != source.resolve():
        return download
    own = source.absolute() / out.name
    entries = [one for one in download.entries if Path(one.handin.path) != own]
    left_out = (*download.left_out, LeftOut(out.name, "the results folder", routine=True))
    return replace(download, entries=tuple(entries), left_out=left_out)


@contextmanager
def _claim(results: Results, assignment: str) -> Iterator[Manifest | None]:
    """Lock the folder, and give the manifest of the last run in it."""
    from filelock import FileLock, Timeout

    folder = results.folder
    make_folder(folder)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another batch is writing to {folder}. Wait for it to end.") from None
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from error
    with lock:
        earlier = results.manifest() if results.manifest_path.exists() else None
        if earlier and earlier.assignment != assignment:
            raise InputError(
                f"{folder} holds the results of {earlier.assignment}. Give --out a new folder."
            )
        if not earlier and not results.students() and (folder / "grades.csv").exists():
            raise InputError(f"{folder} has a grades.csv that no batch wrote. Choose a new folder.")
        yield earlier


def _begin(results: Results, earlier: Manifest | None, manifest: Manifest) -> None:
    # This comes before the manifest, so that a run which is killed here forgets no change.
    if not earlier or earlier.versions != manifest.versions:
        for student in results.students():
            results.outdate(student)
    results.save_manifest(manifest)
    folders = (results.scorecards, results.staff, results.works)
    for folder in folders:
        make_folder(folder)
    # What a killed run was in the middle of writing.
    for folder in (results.folder, *folders, results.previous):
        for draft in folder.glob(f".*{DRAFT_SUFFIX}"):
            draft.unlink()


def _finish(results: Results, manifest: Manifest, students: Sequence[str]) -> list[str]:
    """Returns the students of an earlier run who are not in this one."""
    withdrawn = sorted(set(results.students()).difference(students))
    for student in withdrawn:
        results.withdraw(student)
    with suppress(OSError):
        results.previous.rmdir()  # Only if it is empty.
    cards = filter(None, map(results.scorecard, students))
    write_atomically(results.folder / "grades.csv", grades_csv(manifest, cards))
    offer_blanks(results.folder)
    results.save_manifest(replace(manifest, complete=True))
    return withdrawn


@contextmanager
def _on_this_machine(
    assignment: "AnyAssignment",
    grader: Grader,
    results: Results,
    jobs: int | None,
    turn: Callable[[Grader, Results, Entry], Result],
    entries: Sequence[Entry],
) -> Iterator[Iterator[Result]]:
    # Each worker starts a fork server of its own when it first needs a sandbox process.
    grader.sandbox.close()
    course, key, rules = Course(assignment.files.root), grader.key, grader.sandbox.rules
    anew = partial(_in_new_process, turn, course, key.name, key.digest, rules, results)
    with in_parallel(partial(turn, grader, results), entries, jobs, anew) as finished:
        yield finished


def _in_new_process(
    turn: Callable[[Grader, Results, Entry], Result],
    course: Course,
    name: str,
    digest: str,
    rules: SandboxRules,
    results: Results,
) -> Callable[[Entry], Result]:
    """A spawned worker makes the key again, and grades under the rules that were tested."""
    assignment = course.assignment(name)
    if (key := make_key(assignment)).digest != digest:
        raise InputError(f"{name} was changed during the batch. Run the command again.")
    grader = Grader(key, Sandbox(rules, assignment.settings.limits), course.signatures())
    return partial(turn, grader, results)


def _mark(grader: Grader, results: Results, entry: Entry) -> StudentResult:
    updater = ResultsUpdater(grader.key, results)
    work = updater.read(entry)
    return updater.save(*grade_pending(grader, work)) if isinstance(work, Pending) else work


def _search(grader: Grader, results: Results, entry: Entry) -> None:
    updater = LinesUpdater(results)
    if work := updater.read(entry):
        updater.save(search(grader, work))
