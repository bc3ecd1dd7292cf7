"""Commands for authors and CI."""

import sys
import textwrap
from itertools import groupby
from pathlib import Path

import click

from grader.cli.common import PATH, course


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def build(names: tuple[str, ...]) -> None:
    """Generate the starters from the solutions and handouts."""
    from grader.workflows.starters import build

    written = [path for lesson in course().lessons(names) for path in build(lesson)]
    click.echo("\n".join(f"Wrote {path}" for path in written) or "The starters are up to date.")


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--mutate", is_flag=True, help="Also hunt for small edits that no check notices.")
@click.option("--seeds", type=click.IntRange(1), help="How many seeds to try. Default: 10.")
@click.option("--junit", type=PATH, metavar="FILE", help="Also write the result as JUnit XML.")
def verify(names: tuple[str, ...], mutate: bool, seeds: int | None, junit: Path | None) -> None:
    """Prove the course. Exits with 1 if a claim fails."""
    from grader.values.files import make_folder, write_atomically
    from grader.workflows.verify import claims, run

    found = run.verify(course(), names, seeds or run.DEFAULT_SEEDS, mutate)
    for name, group in groupby(found, key=lambda claim: claim.assignment):
        own = list(group)
        failed = [claim for claim in own if claim.gaps]
        verdict = click.style("FAILED", "red") if failed else click.style("ok    ", "green")
        mutants = f" ({own[-1].title.lower()})" if mutate and not failed else ""
        click.echo(f"{verdict} {name}{mutants}")
        for claim in failed:
            click.echo(f"  Not true: {claim.title}.")
            click.echo(textwrap.indent("\n".join(claim.gaps), "    "))
    failures = sum(bool(claim.gaps) for claim in found)
    click.echo(f"{len(found) - failures} claims hold, {failures} fail.")
    if junit:
        make_folder(junit.parent)
        write_atomically(junit, claims.junit(found))
    sys.exit(1 if failures else 0)
