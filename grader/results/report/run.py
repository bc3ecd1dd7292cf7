"""`grader report`: one results folder to one page."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.results.report import figures, groups
from grader.results.report.rows import Row, read_rows
from grader.results.report.table import table_data
from grader.results.store import Manifest, Results
from grader.text import plural
from grader.views.html import template


def write_report(folder: Path, out: Path) -> str:
    """Write the page, and say in a few words what it holds."""
    # No file of a results folder ends so, which keeps a slip from destroying one.
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {out} is not a web page. Name a file such as report.html.")
    results = Results(folder)
    manifest = results.finished_manifest()
    rows = read_rows(results, manifest.download)
    page = _page(manifest, rows)
    make_folder(out.parent)
    write_atomically(out, page.encode())
    return f"{plural(len(rows), 'student')}, {sum(bool(row.concerns) for row in rows)} to look at"


def _page(manifest: Manifest, rows: Sequence[Row]) -> str:
    script = template("report/report.js").render()
    return template("report/report.html").render(
        manifest=manifest,
        rows=rows,
        adjusted=any(row.is_adjusted for row in rows),
        concerns=groups.concerns(rows),
        spread=figures.spread(rows),
        pass_rates=figures.pass_rates(rows),
        mistakes=groups.mistakes(rows),
        puzzles=groups.puzzles(rows),
        table=table_data(rows, list(manifest.points)),
        script=script,
        # The browser runs no script but the one with this digest.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
