"""Commands that grade."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import click

from grader.cli import PATH, course
from grader.lms import PLATFORMS

Item = TypeVar("Item")
_unconfined = click.option(
    "--unconfined", is_flag=True, help="Run the code with no sandbox. Only for code you trust."
)
_fail_under = click.option(
    "--fail-under", type=float, metavar="POINTS", help="Exit with 1 if a score is below this."
)


@click.command()
@click.argument("name")
@click.argument("file", type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the scorecard as JSON.")
@click.option("--out", type=PATH, metavar="FILE", help="Also write the JSON scorecard here.")
@click.option("--student", metavar="ID", help="The student. Default: the name of FILE.")
@_fail_under
@_unconfined
def grade(
    name: str,
    file: Path,
    as_json: bool,
    out: Path | None,
    student: str | None,
    fail_under: float | None,
    unconfined: bool,
) -> None:
    """Grade one script, notebook, folder or zip.

    NAME is the assignment, as `grader list` shows it.
    """
    from grader.files import make_folder, write_atomically
    from grader.grading.grade import grade_file
    from grader.scorecard import to_json
    from grader.views.terminal import styled_text

    if out and out.resolve() == file.resolve():
        raise click.UsageError(f"--out would overwrite the submission {file}.")
    card = grade_file(course().for_grading(name), file, student, out, unconfined)
    click.echo(to_json(card) if as_json else styled_text(card), nl=False)
    if out:
        make_folder(out.parent)
        write_atomically(out, to_json(card))
    _exit_if_under(fail_under, [card.score])


@click.command()
@click.argument("name")
@click.argument("source", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The results folder.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes. Default: all cores.")
@click.option("--roster", type=PATH, metavar="FILE", help="A class list, or the gradebook.")
@click.option(
    "--from",
    "platform",
    type=click.Choice(PLATFORMS, case_sensitive=False),
    help="The download's layout. Default: recognised from its file names.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--change-course", is_flag=True, help="Replace results from another course.")
@click.option("--marks-only", is_flag=True, help="Skip the search for faulty lines.")
@_fail_under
@_unconfined
def batch(
    name: str,
    source: Path,
    out: Path,
    jobs: int | None,
    roster: Path | None,
    platform: str | None,
    scheduler: str | None,
    change_course: bool,
    marks_only: bool,
    fail_under: float | None,
    unconfined: bool,
) -> None:
    """Grade a class, from a folder or a platform's download.

    NAME is the assignment, as `grader list` shows it. SOURCE is the zip that Canvas, Moodle or
    another platform gave you, nbgrader's `submitted` folder, or a folder with a file or subfolder
    for each student. Run it again after a change: it grades only the work that is affected.
    """
    from grader.batch.run import run_batch
    from grader.batch.summary import faults, lines_found, summary_lines
    from grader.errors import CourseError

    summary = run_batch(
        course().for_grading(name),
        source,
        out,
        jobs=jobs,
        roster=roster,
        platform=platform,
        scheduler=scheduler,
        change_course=change_course,
        unconfined=unconfined,
        marks_only=marks_only,
        track=_progress_bar,
        marked=lambda summary: click.echo("\n".join(summary_lines(summary))),
        notify=lambda message: click.echo(message, err=True),
    )
    if summary.lines and summary.lines.wrong:
        click.echo(lines_found(summary.lines))
    if fault := faults(summary):
        raise CourseError(fault)
    _exit_if_under(fail_under, [student.score for student in summary.students])


@click.command()
def doctor() -> None:
    """Test this machine's sandbox. Exits with 1 if it is not safe for grading."""
    from grader.sandbox.selftest import examine

    facts, safe = examine()
    click.echo("\n".join(f"{label:<12} {fact}" for label, fact in facts.items()))
    sys.exit(0 if safe else 1)


def _progress_bar(finished: Iterable[Item], count: int, label: str) -> Iterator[Item]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        finished, count, label, hidden=hidden, show_pos=True, file=sys.stderr
    ) as bar:
        yield from bar


def _exit_if_under(least: float | None, scores: Iterable[float | None]) -> None:
    if least is not None and any((score or 0) < least for score in scores):
        sys.exit(1)
