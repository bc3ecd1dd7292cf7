"""Commands for authors and CI."""

import sys
import textwrap
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import PATH, course

if TYPE_CHECKING:
    from grader.course.course import Course


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--copy", multiple=True, metavar="NAME", help="A built-in assignment to start with, or `all`."
)
def init(folder: Path, copy: tuple[str, ...]) -> None:
    """Create a course folder, with its own secret seed."""
    from grader.course.trust import trust
    from grader.errors import InputError
    from grader.scaffold import init

    names = init(folder, copy)
    click.echo(f"Made a course in {folder}{' with ' * bool(names)}{', '.join(names)}.")
    click.echo("Keep it private. In it, add assignments with `grader new` or `grader import`.")
    try:
        trust(folder)
    except InputError as error:  # Such as in a container that has no home folder.
        click.echo(f"The course is not trusted yet, so give it with --course. {error}", err=True)


@click.command()
@click.argument("name")
@click.pass_obj
def new(chosen: Path | None, name: str) -> None:
    """Add a small working assignment to the course."""
    from grader.scaffold import new

    own = _own_course(chosen)
    click.echo("\n".join(f"Wrote {path.relative_to(own.root)}" for path in new(own, name)))
    click.echo(f"Edit these files, then run `grader build` and `grader verify {name}`.")


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def build(names: tuple[str, ...]) -> None:
    """Generate the starters from the solutions and handouts."""
    from grader.course.build import build
    from grader.errors import CourseError

    own = course(needs_trust=False)
    written, faults = [], []
    for name in names or own.names:
        try:
            written += build(own.assignment(name))
        except CourseError as error:  # The other assignments are still built.
            faults.append(str(error))
    if written or not faults:
        click.echo("\n".join(f"Wrote {path}" for path in written) or "The starters are up to date.")
    if faults:
        raise CourseError("\n".join(faults))


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--mutate", is_flag=True, help="Also find bugs that your checks would miss.")
@click.option("--seeds", type=click.IntRange(1), help="How many seeds to try. Default: 10.")
@click.option("--junit", type=PATH, metavar="FILE", help="Also write the result as JUnit XML.")
@click.option("--annotate", is_flag=True, help="Also print annotations for GitHub Actions.")
def verify(
    names: tuple[str, ...], mutate: bool, seeds: int | None, junit: Path | None, annotate: bool
) -> None:
    """Test the assignments. Exits with 1 if one has a problem.

    The solution must earn full marks, the starter must earn none, and each known mistake must be
    caught. Without NAME, every assignment is tested.
    """
    from grader.files import make_folder, write_atomically
    from grader.verify import run

    root = (proved := course(needs_trust=False)).root
    found = run.verify(proved, names, seeds or run.DEFAULT_SEEDS, mutate)
    for name, group in groupby(found, key=lambda claim: claim.assignment):
        own = list(group)
        failed = [claim for claim in own if claim.gaps]
        verdict = click.style("FAILED", "red") if failed else click.style("ok    ", "green")
        mutants = f" ({own[-1].title.lower()})" if mutate and not failed else ""
        click.echo(f"{verdict} {name}{mutants}")
        for claim in failed:
            click.echo(f"  Expected: {claim.title}.")
            click.echo(textwrap.indent("\n".join(claim.gaps), "    "))
        for note in (note for claim in own for note in claim.notes):
            click.echo(f"  Note: {note}")
    assignments = {claim.assignment for claim in found}
    faulty = {claim.assignment for claim in found if claim.gaps}
    click.echo(f"{len(assignments - faulty)} passed, {len(faulty)} failed.")
    if annotate:
        from grader.verify.annotations import annotations

        for line in annotations(root, found):
            click.echo(line)
    if junit:
        make_folder(junit.parent)
        write_atomically(junit, run.junit(found))
    sys.exit(1 if faulty else 0)


@click.command()
@click.argument("name")
@click.option("--out", type=PATH, metavar="DIR", help="A folder, or the name of a .zip.")
@click.option("--gradescope", is_flag=True, help="Write an autograder for Gradescope instead.")
@click.option(
    "--show-hidden",
    type=click.Choice(["at-once", "after-due-date", "after-published"]),
    help="When Gradescope shows the hidden checks' results. Default: after-published.",
)
@click.option(
    "--hidden-limit",
    type=click.IntRange(1),
    metavar="N",
    help="Show them at once for only a student's first N submissions.",
)
def release(
    name: str, out: Path | None, gradescope: bool, show_hidden: str | None, hidden_limit: int | None
) -> None:
    """Verify an assignment, and write the kit for students."""
    from grader.course.course import BUILTIN
    from grader.release.run import release_autograder, release_kit

    if (show_hidden or hidden_limit) and not gradescope:
        raise click.UsageError("--show-hidden and --hidden-limit need --gradescope.")
    own = course()
    if gradescope:
        from grader.gradescope import Disclosure

        shown = Disclosure.chosen(show_hidden, hidden_limit)
        click.echo(f"Wrote {release_autograder(own, name, out or Path(), shown.as_file())}")
        click.echo("Upload it to Gradescope. It holds the solution, so keep it from students.")
    elif out:
        click.echo(f"Wrote {release_kit(own, name, out)}")
        click.echo("Hand it to your students. In it they run `pip install .` and `grader check`.")
    else:
        raise click.UsageError("Say where the kit should go, with --out DIR.")
    if own.root == BUILTIN:
        click.echo(
            "Note: the built-in course's solutions and seed are public. "
            f"`grader init DIR --copy {name}` makes a copy with a secret seed.",
            err=True,
        )


@click.command("import")
@click.argument("paths", metavar="MASTER...", type=PATH, nargs=-1, required=True)
@click.option("--name", help="The assignment's name. Default: that of the file.")
@click.pass_obj
def import_masters(chosen: Path | None, paths: tuple[Path, ...], name: str | None) -> None:
    """Add nbgrader or Otter notebooks to the course.

    MASTER is an instructor's notebook, with its solutions and tests, or a folder of them, such as
    nbgrader's `source`.
    """
    from grader.scaffold import masters
    from grader.text import printable

    own = _own_course(chosen)
    found = masters.read_masters(own, paths, name)
    for one in found:
        masters.add(one)
    with masters.tried(found) as reports:
        for heading, *notes in sorted(reports):
            click.echo(printable(heading))
            for line in (line for note in notes for line in note.split("\n")):
                click.echo(
                    textwrap.fill(
                        printable(line), 100, initial_indent="  ", subsequent_indent="    "
                    )
                )
    click.echo(
        "Your copies are in solutions/. After an edit, run `grader build` and `grader verify`."
    )


def _own_course(chosen: Path | None) -> "Course":
    own = course(needs_trust=False)
    if not chosen and not Path.cwd().is_relative_to(own.root):
        raise click.UsageError("There is no course here. Make one with `grader init DIR`.")
    if not (chosen or own.is_trusted):
        raise own.untrusted()
    return own
