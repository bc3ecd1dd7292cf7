"""`grader export`, `grader report`, `grader review` and `grader similar`."""

from pathlib import Path
from typing import Any

import click

from grader.cli import PATH
from grader.lms import GRADEBOOKS

_earlier = click.option(
    "--earlier",
    metavar="DIR",
    type=PATH,
    multiple=True,
    help="An earlier term's results, to look for similar work in too. May be repeated.",
)


def _weights(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for name, _equals, text in (one.rpartition("=") for one in given):
        weight = click.FLOAT(text.removesuffix("%")) if name else 0
        if not 0 < weight < float("inf") or name in weights:
            raise click.BadParameter("give each assignment one weight above 0, as in project=2.")
        weights[name] = weight
    return weights


@click.command()
@click.argument("folders", metavar="DIR...", type=PATH, nargs=-1, required=True)
@click.option(
    "--to",
    required=True,
    type=click.Choice(["csv", *GRADEBOOKS, "feedback"], case_sensitive=False),
    help="A plain table, a platform's import file, or a feedback file for each student.",
)
@click.option(
    "--gradebook",
    metavar="FILE",
    type=PATH,
    help="The platform's own export of its gradebook (Moodle: the grading worksheet).",
)
@click.option("--column", metavar="NAME", help="The gradebook's column, if it has several.")
@click.option(
    "--out",
    required=True,
    metavar="FILE",
    type=PATH,
    help="The file to write. For feedback, a .zip to upload, or a folder.",
)
@click.option(
    "--weight",
    "weights",
    metavar="NAME=W",
    multiple=True,
    callback=_weights,
    help="For a term: an assignment's weight, if it is not 1. May be repeated.",
)
@click.option(
    "--late-days",
    metavar="N",
    type=click.IntRange(0, 365),
    default=0,
    help="For a term: the free late days that each student has in all.",
)
@click.option(
    "--drop-lowest",
    metavar="N",
    type=click.IntRange(0),
    default=0,
    help="For a term: leave out each student's N lowest marks.",
)
@click.option(
    "--never-drop",
    metavar="NAME",
    multiple=True,
    help="For a term: an assignment that always counts. May be repeated.",
)
def export(
    folders: tuple[Path, ...],
    to: str,
    gradebook: Path | None,
    column: str | None,
    out: Path,
    **term: Any,
) -> None:
    """Write the final marks, or the students' feedback.

    DIR is the folder that `grader batch` wrote. Late penalties and dropped exercises come from
    DIR/policy.yaml, and extensions and manual marks from DIR/overrides.csv. Both files are there
    for you to fill in. Marks that you gave in `grader review` are applied too.

    Several folders give one gradebook for the term.
    """
    from grader.results.export import export as export_marks
    from grader.results.export import export_term
    from grader.results.term import TermRules
    from grader.text import one_line

    if to in GRADEBOOKS and gradebook is None:
        sheet = "grading worksheet" if to == "moodle" else "gradebook"
        raise click.UsageError(f"Export the {sheet} from {to.title()}, and give it as --gradebook.")
    if to not in GRADEBOOKS and (gradebook or column):
        raise click.UsageError(f"--to {to} uses no gradebook. Name its platform after --to.")
    if len(folders) == 1 and not any(term.values()):
        done = export_marks(folders[0], to, out, gradebook, column)
    elif to == "feedback":
        raise click.UsageError(
            "Feedback is on one assignment. Give one folder and no term options."
        )
    else:
        done = export_term(folders, TermRules(**term), to, out, gradebook, column)
    for title, students in done.warnings.items():
        if students:
            lines = "".join(f"\n  {one_line(student)}" for student in students)
            click.echo(f"{title} ({len(students)}):{lines}", err=True)
    click.echo(one_line(f"Wrote {out}: {done.summary}", 5000))


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--out", required=True, metavar="FILE.html", type=PATH, help="The page to write.")
def report(folder: Path, out: Path) -> None:
    """Write the class report, as one HTML file.

    DIR is the folder that `grader batch` wrote. The page works offline. It is for staff only, as
    it holds everyone's marks and some hidden inputs.
    """
    from grader.results.report import write_report
    from grader.text import printable

    click.echo(printable(f"Wrote {out}: {write_report(folder, out)}."))


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any that is free.")
@click.option("--name", help="Recorded with each of your decisions. Default: your login.")
@_earlier
def review(folder: Path, port: int, name: str | None, earlier: tuple[Path, ...]) -> None:
    """Read the work and mark it by hand, in your browser.

    DIR is the folder that `grader batch` wrote. Each decision is saved at once in
    DIR/decisions.jsonl, and `grader export` applies it. The pages are served to this machine only.
    """
    from getpass import getuser

    from grader.review.server import open_server
    from grader.text import one_line

    name = one_line(name or "", 60) or getuser()
    server, address = open_server(folder, name, port, earlier)
    click.echo(one_line(f"Marking {folder} as {name}. Open this address, and keep it to yourself:"))
    click.echo(f"\n  {address}\n\nEach decision is saved at once. Press Ctrl+C to stop.")
    server.serve_forever()


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@_earlier
@click.option("--top", metavar="N", type=click.IntRange(1), help="List N pairs. Default: 20.")
@click.option("--out", metavar="FILE.html", type=PATH, help="Also write them side by side.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every pair unless --top.")
def similar(
    folder: Path, earlier: tuple[Path, ...], top: int | None, out: Path | None, as_json: bool
) -> None:
    """List the pairs of submissions that are most alike.

    DIR is the folder that `grader batch` wrote. The starter and what much of the class wrote count
    for nothing. The list is for you to judge: it proves nothing, and changes no mark.
    """
    from grader.results.report import require_web_page, write_comparison
    from grader.results.similar import Comparison, earlier_terms, summary
    from grader.results.store import ClassResults, Results
    from grader.scorecard import to_json
    from grader.text import one_line

    if out:
        require_web_page(out)
    results, shown = Results(folder), top or 20
    comparison = Comparison(ClassResults(results), earlier_terms(results, earlier))
    if as_json:
        click.echo(to_json([pair.as_json() for pair in comparison.pairs[:top]]), nl=False)
    else:
        click.echo("\n".join(summary(comparison, shown)))
    if out:
        write_comparison(comparison, shown, out)
        click.echo(one_line(f"Wrote {out}.", 5000), err=as_json)
    elif comparison.pairs and not as_json:
        click.echo("To read them side by side, add --out similar.html.")
