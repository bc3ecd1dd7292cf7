"""`grader export` and `grader report`."""

from pathlib import Path

import click

from grader.cli import PATH
from grader.lms import GRADEBOOKS


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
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
def export(folder: Path, to: str, gradebook: Path | None, column: str | None, out: Path) -> None:
    """Write the final marks for a platform, or the students' feedback.

    DIR is the folder that `grader batch` wrote. Late penalties and dropped exercises come from
    DIR/policy.yaml, and extensions and manual marks from DIR/overrides.csv. Blanks of both are put
    there for you to fill in.
    """
    from grader.results.export import export as export_marks
    from grader.text import one_line

    if to in GRADEBOOKS and gradebook is None:
        sheet = "grading worksheet" if to == "moodle" else "gradebook"
        raise click.UsageError(f"Export the {sheet} from {to.title()}, and give it as --gradebook.")
    if to not in GRADEBOOKS and (gradebook or column):
        raise click.UsageError(f"--to {to} uses no gradebook. Name its platform after --to.")
    done = export_marks(folder, to, out, gradebook, column)
    for title, students in done.warnings.items():
        if students:
            lines = "".join(f"\n  {one_line(student)}" for student in students)
            click.echo(f"{title} ({len(students)}):{lines}", err=True)
    click.echo(one_line(f"Wrote {out}: {done.summary}", 5000))


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--out", required=True, metavar="FILE.html", type=PATH, help="The page to write.")
def report(folder: Path, out: Path) -> None:
    """Write one page that shows the class at a glance.

    DIR is the folder that `grader batch` wrote. The page works offline. It is for staff only, as
    it holds everyone's marks and some hidden inputs.
    """
    from grader.results.report import write_report
    from grader.text import printable

    click.echo(printable(f"Wrote {out}: {write_report(folder, out)}."))
