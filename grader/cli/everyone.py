"""Commands for everyone."""

from pathlib import Path

import click

from grader.cli.common import PATH, course


@click.command("list")
def list_assignments() -> None:
    """List the assignments in teaching order."""
    lessons = course().lessons()
    column = max((len(lesson.name) for lesson in lessons), default=0)
    for number, lesson in enumerate(lessons, 1):
        points = sum(exercise.points for exercise in lesson.exercises)
        click.echo(f"{number:>2}  {lesson.name:<{column}}  {points:>3g} points  {lesson.title}")
    if not lessons:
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
