"""Commands for everyone."""

from pathlib import Path

import click

from grader.cli.common import PATH, course


@click.command("list")
@click.pass_obj
def list_assignments(chosen: Path | None) -> None:
    """List the assignments in teaching order."""
    from grader.workflows.student.offers import course_at_hand, in_kits

    kits = [] if course_at_hand(chosen) else [one.practice() for one in in_kits(Path())[:1]]
    rows = [(kit.public.name, sum(kit.worth.values()), kit.public.title) for kit in kits] or [
        (lesson.name, sum(exercise.points for exercise in lesson.exercises), lesson.title)
        for lesson in course().lessons()
    ]
    column = max((len(name) for name, _, _ in rows), default=0)
    for number, (name, points, title) in enumerate(rows, 1):
        click.echo(f"{number:>2}  {name:<{column}}  {points:>3g} points  {title}")
    if not rows:
        click.echo("This course has no assignment yet. `grader new NAME` adds one.", err=True)


@click.command()
def schema() -> None:
    """Print the scorecard's JSON Schema."""
    from grader.values.scorecard import json_schema, to_json

    click.echo(to_json(json_schema()), nl=False)


@click.command()
@click.argument("name")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option("--notebook", is_flag=True, help="Write a notebook in place of a script.")
def start(name: str, folder: Path, notebook: bool) -> None:
    """Write an assignment's starter and handout."""
    from grader.workflows.starters import start

    written = start(course().lesson(name), folder, notebook)
    click.echo("\n".join(f"Wrote {path}" for path in written))
    click.echo(f"Fill in the functions, then run: grader check {written[0]}")
