"""`grader report`."""

from pathlib import Path

import click

from grader.cli.common import PATH


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--out", required=True, metavar="FILE.html", type=PATH, help="The page to write.")
def report(folder: Path, out: Path) -> None:
    """Write one page that shows the class at a glance.

    DIR is the folder that `grader batch` wrote. The page works offline. It is for staff only, as
    it holds everyone's marks and some hidden inputs.
    """
    from grader.values.text import printable
    from grader.workflows.report.run import write_report

    click.echo(printable(f"Wrote {out}: {write_report(folder, out)}."))
