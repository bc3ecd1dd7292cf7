"""The starter as a notebook: the handout, a cell and a check for each exercise, then the demo."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from grader.course.assignment import LoadedAssignment, read_text
from grader.course.starter import Starter
from grader.text import plural

_HOW_TO = """## Your work

Replace each `raise NotImplementedError` with your code and run its cell. The cell below each
function runs its public checks. Save the notebook before you hand it in."""


def make_notebook(assignment: LoadedAssignment, starter: Starter) -> str:
    import nbformat
    from nbformat import v4

    makers = {"markdown": v4.new_markdown_cell, "code": v4.new_code_cell}
    cells = [
        makers[kind](text, id=f"cell-{number}")
        for number, (kind, text) in enumerate(_cells(assignment, starter), 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}, nbformat_minor=5)
    return f"{nbformat.writes(notebook)}\n"


def _cells(assignment: LoadedAssignment, starter: Starter) -> Iterator[tuple[str, str]]:
    yield "markdown", assignment.handout.strip()
    yield "markdown", _HOW_TO
    yield "code", starter.preamble
    yield "code", "import grader"
    for exercise in assignment.exercises:
        yield "markdown", f"### `{exercise.name}` ({plural(exercise.points, 'point')})"
        yield "code", starter.stubs[exercise.name]
        yield "code", f'grader.check("{assignment.name}", "{exercise.name}")'
    if demo := _demo(assignment):
        yield "markdown", "## See it work"
        for cell in re.split(r"^# %%", demo, flags=re.MULTILINE)[1:]:
            marker, _, text = cell.partition("\n")
            if "[markdown]" in marker:
                yield "markdown", re.sub(r"^# ?", "", text, flags=re.MULTILINE).strip()
            else:
                yield "code", f"with grader.see_it_work():\n{textwrap.indent(text.strip(), '    ')}"


def student_data(assignment: LoadedAssignment) -> list[Path]:
    """The data files that go beside a starter: those it declares, and those its demo names."""
    demo = _demo(assignment)
    named = (path for path in sorted(assignment.files.data.glob("*.*")) if f'"{path.name}"' in demo)
    return list(
        dict.fromkeys([*(assignment.files.data / n for n in assignment.settings.data), *named])
    )


def _demo(assignment: LoadedAssignment) -> str:
    path = assignment.files.folder / "demo.py"
    return read_text(path) if path.exists() else ""
