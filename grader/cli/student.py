"""Commands for students."""

import sys
from pathlib import Path

import click

from grader import __version__
from grader.cli.common import PATH, course
from grader.errors import InputError
from grader.text import one_line, printable


@click.command()
@click.argument("file", type=PATH, required=False)
@click.option("--watch", is_flag=True, help="Check again each time the work is saved.")
@click.pass_obj
def check(course: Path | None, file: Path | None, watch: bool) -> None:
    """Run the public checks. Exits with 1 if one fails.

    Without FILE, the script or notebook here that was worked on is checked.
    """
    from grader.kit.check import saves

    _defer_to_kit(file, course)
    if not watch or (file and not file.exists()):
        sys.exit(0 if _check_once(file, course) else 1)
    for _ in saves(file):
        click.clear()
        try:
            _check_once(file, course)
        except InputError as error:  # An editor may remove a file in order to save it.
            click.echo(printable(str(error)))
        click.echo("Watching for a save. Press Ctrl+C to stop.")


@click.command()
@click.argument("file", type=PATH, required=False)
@click.option("--out", type=PATH, metavar="ZIP", help="Default: NAME-submission.zip beside FILE.")
@click.pass_obj
def submit(course: Path | None, file: Path | None, out: Path | None) -> None:
    """Check the work as it is saved, and pack it for upload."""
    from grader.kit.check import submit
    from grader.kit.locate import find
    from grader.views.terminal import styled_text

    _defer_to_kit(file, course)
    packed = submit(find(file, course), out)
    click.echo(styled_text(packed.card, first_only=True))
    click.echo(one_line(f"Packed {', '.join(packed.bundle.files)}", 2000))
    click.echo(f"Receipt: {packed.bundle.digest}")
    click.echo(printable(f"Nothing has been sent. Upload {packed.archive} to hand it in."))
    if packed.warning:
        click.secho(f"Warning: {printable(packed.warning)}", fg="yellow", err=True)


def _check_once(file: Path | None, course: Path | None) -> bool:
    from grader.kit.check import check, passed
    from grader.kit.locate import find
    from grader.views.terminal import styled_text

    card = check(find(file, course))
    click.echo(styled_text(card, first_only=True), nl=False)
    waiting = [one.name for one in card.exercises if one.status != "passed"]
    if passed(card):
        click.echo("Every public check passes. `grader submit` packs your work.")
    elif all(one.status in ("passed", "not_attempted") for one in card.exercises):
        click.echo(f"Next: write `{waiting[0]}`.")
    return passed(card)


def _defer_to_kit(file: Path | None, course: Path | None) -> None:
    """A kit of another version than this one is checked by the engine that it came with."""
    from grader.kit.sources import course_at_hand, kits_near
    from grader.sandbox.paths import PACKAGE

    for kit in [] if course_at_hand(course) else kits_near(file or Path())[:1]:
        opening = kit / "grader" / "__init__.py"
        is_other = opening.exists() and f'"{__version__}"'.encode() not in opening.read_bytes()
        if is_other and kit != PACKAGE.resolve().parent:
            import subprocess

            boot = "import sys; sys.path[0] = sys.argv.pop(1); import grader.__main__"
            sys.exit(subprocess.call([sys.executable, "-c", boot, kit, *sys.argv[1:]]))


@click.command("list")
@click.pass_obj
def list_assignments(chosen: Path | None) -> None:
    """List the assignments in teaching order."""
    from grader.kit.sources import course_at_hand, in_kits

    kits = [] if course_at_hand(chosen) else [one.practice() for one in in_kits(Path())[:1]]
    rows = [(kit.public.name, sum(kit.worth.values()), kit.public.title) for kit in kits] or [
        (
            assignment.name,
            sum(exercise.points for exercise in assignment.exercises),
            assignment.title,
        )
        for assignment in course().assignments()
    ]
    column = max((len(name) for name, _, _ in rows), default=0)
    for number, (name, points, title) in enumerate(rows, 1):
        click.echo(f"{number:>2}  {name:<{column}}  {points:>3g} points  {title}")
    if not rows:
        click.echo("This course has no assignment yet. `grader new NAME` adds one.", err=True)


@click.command()
def schema() -> None:
    """Print the scorecard's JSON Schema."""
    from grader.scorecard import json_schema, to_json

    click.echo(to_json(json_schema()), nl=False)


@click.command()
@click.argument("name")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option("--notebook", is_flag=True, help="Write a notebook in place of a script.")
def start(name: str, folder: Path, notebook: bool) -> None:
    """Write an assignment's starter and handout."""
    from grader.course.build import start

    written = start(course().assignment(name), folder, notebook)
    click.echo("\n".join(f"Wrote {path}" for path in written))
    click.echo(f"Fill in the functions, then run: grader check {written[0]}")
