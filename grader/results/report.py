"""The pages for staff. `grader report` writes them as one file, and `grader review` serves them."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, get_args

from msgspec.structs import replace

from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.results.code import all_code, around_fault
from grader.results.decisions import Decision, work_id
from grader.results.feedback import headline
from grader.results.markdown import markdown
from grader.results.marks import Marker
from grader.results.overview import Overview, StudentRow, outcome
from grader.results.similar import Comparison, compare_if_possible
from grader.results.store import Results, StudentWork
from grader.text import plural, printable
from grader.views.html import template

_PLOT_BYTES_IN_A_FILE = 40 * 2**20
_DECISIONS = {kind.__name__: kind for kind in get_args(Decision)}


def write_report(folder: Path, out: Path) -> str:
    """Write the page, and say in a few words what it holds."""
    require_web_page(out)
    overview = Overview(Marker(Results(folder)))
    page = class_page(overview, reviewer=None)
    make_folder(out.parent)
    write_atomically(out, page.encode())
    rows = overview.rows
    summary = f"{plural(len(rows), 'student')}, {sum(bool(r.concerns) for r in rows)} to look at"
    pending = sum(len(row.mark.pending) for row in rows)
    return summary + (f", {plural(pending, 'answer')} to mark" if pending else "")


def write_comparison(comparison: Comparison, shown: int, out: Path) -> None:
    page = render("report/similar.html", None, None, comparison=comparison, shown=shown)
    make_folder(out.parent)
    write_atomically(out, page.encode())


def require_web_page(out: Path) -> None:
    # No file of a results folder ends so, which keeps a slip from destroying one.
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {out} is not a web page. Name a file such as report.html.")


def render(name: str, marker: Marker | None, reviewer: str | None, **values: Any) -> str:
    """`reviewer` is who is marking. Without one the page has no forms and needs no server."""
    script, digest = _script(is_served=reviewer is not None)
    return template(name).render(
        marker=marker,
        reviewer=reviewer,
        script=script,
        script_digest=digest,
        all_code=all_code,
        around_fault=around_fault,
        markdown=markdown,
        work_id=work_id,
        **_DECISIONS,
        **values,
    )


def class_page(overview: Overview, reviewer: str | None) -> str:
    students = [_cells(row) for row in overview.rows]
    # A class's pages repeat themselves, so each distinct line of their HTML is stored once.
    lines: dict[str, int] = {}
    for cells, page in zip(students, () if reviewer else _student_pages(overview), strict=False):
        cells["page"] = [lines.setdefault(line, len(lines)) for line in page.split("\n")]
    table = {"students": students, "lines": list(lines)}
    # The server has a page for this, so that the class's page need not wait for it.
    comparison = None if reviewer else compare_if_possible(overview.marker.results)
    values = {"overview": overview, "table": table, "comparison": comparison}
    return render("report/report.html", overview.marker, reviewer, **values)


def student_page(
    marker: Marker,
    row: StudentRow,
    work: StudentWork | None,
    reviewer: str | None = None,
    plots_left_out: bool = False,
) -> str:
    return render(
        "report/student.html",
        marker,
        reviewer,
        row=row,
        work=work,
        plots_left_out=plots_left_out,
        card=row.mark.card,
        headline=headline(row.mark),
        assignment=row.name,
        student=row.id,
    )


def _student_pages(overview: Overview) -> Iterator[str]:
    room = _PLOT_BYTES_IN_A_FILE
    for row in overview.rows:
        work = overview.marker.results.store.work(row.id)
        size = sum(len(plot) for plots in work.plots.values() for plot in plots) if work else 0
        if work and (too_large := size > room):
            yield student_page(overview.marker, row, replace(work, plots={}), None, too_large)
        else:
            room -= size
            yield student_page(overview.marker, row, work)


@cache
def _script(is_served: bool) -> tuple[str, str]:
    """The browser runs no script but the one with this digest."""
    names = ["report/code.js", *(["review/forms.js", "review/question.js"] * is_served)]
    script = "\n".join(template(name).render() for name in (*names, "report/report.js"))
    return script, base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _cells(row: StudentRow) -> dict[str, object]:
    mark, scores = row.mark, row.mark.scores
    tones = {name: outcome(result) for name, result in row.results.items()}
    for name, one in mark.exercises.items():
        if one.by_hand or one.for_mistake or one.flawed:
            tones[name] = "passed" if one.score == one.maximum else "partial"
            tones[name] = f"{tones[name] if one.score else 'failed'} changed"
    status = "to review" if row.results and row.concerns else mark.status
    causes = (result.diagnosis.id for result in row.results.values() if result.diagnosis)
    return {
        "id": row.id,
        "name": printable(row.name),
        "status": status.replace("_", " ").capitalize(),
        "final": mark.final,
        "raw": mark.raw,
        "scores": [scores.get(name) for name in mark.exercises],
        "tones": [tones.get(name) for name in mark.exercises],
        "keys": " ".join((*mark.student.keys.values(), mark.entry.group if mark.entry else "")),
        "causes": " ".join(dict.fromkeys(causes)),
    }
