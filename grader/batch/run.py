"""A whole batch: claim the results folder, grade what has changed, and write the class's marks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.batch.student import BatchStep, Pending, StudentSummary, grade_pending
from grader.course.assignment import LoadedAssignment
from grader.errors import InputError
from grader.files import DRAFT_SUFFIX, make_folder, write_atomically
from grader.grading.grade import Grader, confined_grader
from grader.key.make import make_key
from grader.lms import read_download
from grader.parallel import in_parallel
from grader.results.export import grades_csv, offer_blanks
from grader.results.store import Manifest, Results
from grader.submission.handin import Download, Entry, LeftOut

Tracker = Callable[[Iterable[StudentSummary], int], Iterable[StudentSummary]]


@dataclass(frozen=True)
class Summary:
    results: Results
    manifest: Manifest
    students: list[StudentSummary]
    # Graded by an earlier run, and not in this download.
    withdrawn: list[str]


def run_batch(
    assignment: LoadedAssignment,
    source: Path,
    out: Path,
    *,
    jobs: int | None = None,
    roster: Path | None = None,
    scheduler: str | None = None,
    unconfined: bool = False,
    track: Tracker = lambda finished, count: finished,
) -> Summary:
    download = _without(out, source, read_download(source, roster, assignment.name))
    results = Results(out)
    with ExitStack() as stack:
        stack.enter_context(_claim(results, assignment.name))
        if scheduler:
            from grader.batch.cluster import on_cluster

            step = BatchStep(make_key(assignment), results, unconfined)
            grading = on_cluster(step, assignment, download.entries, scheduler)
        else:
            grader = stack.enter_context(
                confined_grader(assignment, [source, out], out, unconfined)
            )
            step = BatchStep(grader.key, results, unconfined)
            grading = on_this_machine(step, grader, download.entries, jobs)
        points = {exercise.name: exercise.points for exercise in step.key.exercises}
        manifest = Manifest(
            assignment=assignment.name,
            title=assignment.title,
            points=points,
            download=download,
            complete=False,
        )
        results.save_manifest(manifest)
        _tidy(results)
        with grading as finished:
            students = sorted(track(finished, len(download.entries)), key=lambda one: one.student)
        withdrawn = _withdraw(results, {one.student for one in students})
        cards = filter(None, (results.scorecard(one.student) for one in students))
        write_atomically(out / "grades.csv", grades_csv(manifest, cards))
        offer_blanks(out)
        results.save_manifest(manifest := replace(manifest, complete=True))
    return Summary(results, manifest, students, withdrawn)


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
def _claim(results: Results, assignment: str) -> Iterator[None]:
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
        if results.manifest_path.exists():
            if (other := results.manifest().assignment) != assignment:
                raise InputError(f"{folder} holds the results of {other}. Give --out a new folder.")
        elif (folder / "grades.csv").exists():
            raise InputError(f"{folder} has a grades.csv that no batch wrote. Choose a new folder.")
        yield


def _tidy(results: Results) -> None:
    """Make the folders, and clear away what a killed run was in the middle of writing."""
    for folder in (results.folder, results.scorecards, results.staff):
        make_folder(folder)
        for draft in folder.glob(f".*{DRAFT_SUFFIX}"):
            draft.unlink()


def _withdraw(results: Results, present: set[str]) -> list[str]:
    """Old marks are kept, but apart, as they may come from other checks."""
    gone = sorted(path for path in results.scorecards.glob("*.json") if path.stem not in present)
    for path in gone:
        make_folder(results.withdrawn)
        path.replace(results.withdrawn / path.name)
        results.staff_path(path.stem).unlink(missing_ok=True)
    return [path.stem for path in gone]


@contextmanager
def on_this_machine(
    step: BatchStep, grader: Grader, entries: Sequence[Entry], jobs: int | None
) -> Iterator[Iterator[StudentSummary]]:
    def turn(entry: Entry) -> StudentSummary:
        taken = step.take(entry)
        if isinstance(taken, Pending):
            return step.file(*grade_pending(grader, taken), taken.before)
        return taken

    # Each worker starts a fork server of its own when it first needs a child.
    grader.sandbox.close()
    with in_parallel(turn, entries, jobs) as finished:
        yield finished
