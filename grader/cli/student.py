"""Commands for students, and those that everyone uses. A kit has no others."""

import re
import shlex
import sys
from pathlib import Path

import click

from grader.cli import PATH, course
from grader.errors import InputError
from grader.text import one_line, printable

# `softmax`, `Model.fit` or `nets.layers:affine`, but not the name of a file.
_EXERCISE = re.compile(r"([\w.]+:)?\w+(\.(?!(py|ipynb|zip)$)\w+)?")


@click.command()
@click.argument("file", type=PATH, required=False)
@click.option("-e", "--exercise", metavar="NAME", help="Check only this exercise.")
@click.option("--watch", is_flag=True, help="Check again each time the work is saved.")
@click.pass_obj
def check(course: Path | None, file: Path | None, exercise: str | None, watch: bool) -> None:
    """Run the public checks. Exits with 1 if one fails.

    Without FILE, it checks the script or notebook that you have worked on in this folder.
    `grader check NAME` checks only the exercise NAME.
    """
    from grader.kit.check import saves

    if file and not (exercise or file.exists()) and _EXERCISE.fullmatch(str(file)):
        file, exercise = None, str(file)
    if not watch or (file and not file.exists()):
        sys.exit(0 if _check_once(file, course, exercise) else 1)
    for _ in saves(file):
        click.clear()
        try:
            _check_once(file, course, exercise)
        except InputError as error:  # An editor may remove a file in order to save it.
            click.echo(printable(str(error)))
        click.echo("Watching for a save. Press Ctrl+C to stop.")


def _check_once(file: Path | None, course: Path | None, exercise: str | None) -> bool:
    from grader.kit.check import check, passed
    from grader.kit.locate import locate
    from grader.views.terminal import styled_text

    work = locate(file, course)
    card = check(work, exercise=exercise)
    click.echo(styled_text(card, first_only=True), nl=False)
    if passed(card):
        done = "Every public check passes. `grader submit` packs your work."
        click.echo(f"`{exercise}` passes. `grader check` checks them all." if exercise else done)
    elif failure := card.next_failure:
        if work.source.hints.get(failure.name):
            click.echo(f"For a further hint, run `grader hint {failure.name}`.")
    elif card.status == "graded":
        waiting = next(one.name for one in card.exercises if one.status == "not_attempted")
        # An imported notebook's exercises are named after its tests.
        is_defined = any(one.name == waiting for one in work.source.asked.wanted)
        task = f"`{waiting}`" if is_defined else f"the answer that `{waiting}` marks"
        click.echo(f"Next: write {task}, and delete its placeholder.")
    return passed(card)


@click.command()
@click.argument("exercise")
@click.argument("count", type=click.IntRange(1), default=1)
@click.pass_obj
def hint(course: Path | None, exercise: str, count: int) -> None:
    """Show an exercise's first COUNT hints."""
    from grader.kit.check import further_hints
    from grader.kit.locate import locate
    from grader.kit.sources import check_sources

    sources = [one for one in check_sources(Path(), course).values() if exercise in one.points]
    # Several assignments may have an exercise of this name. The one in hand is meant.
    source = sources[0] if len(sources) == 1 else locate(None, course).source
    click.echo(printable("\n".join(further_hints(source, exercise, count))))
    if count < len(source.hints.get(exercise, ())):
        click.echo(f"For one more, run `grader hint {exercise} {count + 1}`.")


@click.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.pass_obj
def progress(course: Path | None, folder: Path) -> None:
    """Show your progress on each assignment.

    An exercise counts when it passes its public checks.
    """
    from grader.kit.progress import progress

    standings = progress(folder, course)
    column = max((len(one.assignment) for one in standings), default=0)
    for name, passed, count, file in standings:
        filled = 10 * passed // max(count, 1)
        bar = click.style("#" * filled, "green") + "." * (10 - filled)
        state = f"{passed:>2} of {count:<2} pass  {one_line(str(file))}" if file else "not started"
        click.echo(f"{one_line(name):<{column}}  {bar}  {state}")
    left = [one for one in standings if one.passed < one.total]
    click.echo(f"{len(standings) - len(left)} of {len(standings)} pass every public check.")
    for one in sorted(left, key=lambda one: not one.file)[:1]:
        command = f"check {shlex.quote(str(one.file))}" if one.file else f"start {one.assignment}"
        click.echo(printable(f"Next: grader {command}"))


@click.command()
@click.argument("file", type=PATH, required=False)
@click.option("--out", type=PATH, metavar="ZIP", help="Default: NAME-submission.zip beside FILE.")
@click.pass_obj
def submit(course: Path | None, file: Path | None, out: Path | None) -> None:
    """Check the work as it is saved, and pack it for upload.

    Without FILE, it packs the script or notebook in this folder that earns the most points.
    """
    from grader.kit.submit import submit
    from grader.views.terminal import styled_text

    packed = submit(file, course, out)
    click.echo(styled_text(packed.version.card, first_only=True))
    click.echo(str(packed))
    for warning in packed.warnings:
        click.secho(f"Warning: {printable(warning)}", fg="yellow", err=True)


@click.command("list")
@click.pass_obj
def list_assignments(chosen: Path | None) -> None:
    """List the assignments in teaching order."""
    from grader.kit.sources import check_sources

    sources = sorted(check_sources(Path(), chosen).values(), key=lambda source: source.order)
    column = max((len(source.name) for source in sources), default=0)
    for number, one in enumerate(sources, 1):
        points = sum(one.points.values())
        click.echo(
            printable(f"{number:>2}  {one.name:<{column}}  {points:>3g} points  {one.title}")
        )
    if not sources:
        click.echo("This course has no assignment yet. `grader new NAME` adds one.", err=True)


@click.command()
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
def schema(files: tuple[Path, ...]) -> None:
    """Validate JSON scorecards, or print their schema. Exits with 1 if one is not valid."""
    from grader.scorecard import json_schema, schema_errors, to_json

    if not files:
        click.echo(to_json(json_schema()), nl=False)
        return
    status = invalid = 0
    for file in files:
        try:
            errors = schema_errors(file.read_bytes())
        except OSError as error:
            errors, status = [f"Cannot read it: {error.strerror}."], InputError.exit_code
        if errors:
            more = f" (and {len(errors) - 1} more)" if errors[1:] else ""
            click.echo(f"{one_line(f'{file}: {errors[0]}', 600)}{more}")
            invalid += 1
    click.echo(f"{len(files) - invalid} valid, {invalid} not valid.")
    sys.exit(status or bool(invalid))


@click.command()
@click.argument("folder", metavar="[DIR]", type=PATH, required=False)
@click.option("--withdraw", is_flag=True, help="Stop trusting it.")
@click.pass_obj
def trust(chosen: Path | None, folder: Path | None, withdraw: bool) -> None:
    """Allow commands to run the course in DIR.

    A course is code that runs outside the sandbox. Never trust a folder from a student.
    """
    from grader.course import trust
    from grader.course.course import BUILTIN, Course

    root = folder or chosen or next((one.root for one in Course.around(Path())), Path())
    root = root.resolve()
    if root == BUILTIN:
        click.echo("The built-in course is part of this program, and is always trusted.")
    elif not withdraw:
        trust.trust(Course.at(root).root)
        click.echo(printable(f"Trusted {root}."))
    else:
        state = "is no longer" if trust.withdraw(root) else "was not"
        click.echo(printable(f"{root} {state} trusted."))


@click.command()
@click.argument("name")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option("--notebook", is_flag=True, help="Write a notebook in place of a script.")
@click.option("--student", default="", metavar="ID", help="Your id, if the data depends on it.")
def start(name: str, folder: Path, notebook: bool, student: str) -> None:
    """Write an assignment's starter and handout."""
    from grader.course.build import start

    written = start(course().assignment(name), folder, notebook, student)
    click.echo("\n".join(f"Wrote {path}" for path in written if path != folder))
    click.echo(f"Fill in your answers, then run: grader check {written[0]}")
