"""A starter as files: the script, the notebook, and what a student gets beside them."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from grader.course.assignment import LoadedAssignment
from grader.course.files import read_bytes
from grader.course.starter import Starter, make_starter, read_demo
from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.text import plural

_HOW_TO = """## Your work

Replace each `raise NotImplementedError` with your code and run its cell. The cell below each
function runs its public checks. Save the notebook before you hand it in."""


def starter_files(assignment: LoadedAssignment) -> dict[Path, str]:
    starter = make_starter(assignment)
    return {
        assignment.files.starter(".py"): starter.script,
        assignment.files.starter(".ipynb"): _notebook(assignment, starter),
    }


def stale_starters(assignment: LoadedAssignment) -> dict[Path, str]:
    """The starters that differ from what the solution and the handout now give."""
    return {
        path: text
        for path, text in starter_files(assignment).items()
        if not path.exists() or path.read_text("utf-8", "replace") != text
    }


def build(assignment: LoadedAssignment) -> list[Path]:
    stale = stale_starters(assignment)
    for path, text in stale.items():
        make_folder(path.parent)
        write_atomically(path, text.encode())
    return list(stale)


def start(assignment: LoadedAssignment, folder: Path, notebook: bool) -> list[Path]:
    """Returns the files written, the one to work in first. No existing file is touched."""
    work = folder / f"{assignment.name}{'.ipynb' if notebook else '.py'}"
    if work.exists():
        raise InputError(f"{work} already exists, and was left as it is. Choose another folder.")
    starter = make_starter(assignment)
    files = {
        work: (_notebook(assignment, starter) if notebook else starter.script).encode(),
        folder / f"{assignment.name}.md": assignment.handout.encode(),
        **{folder / path.name: read_bytes(path) for path in student_data(assignment)},
    }
    make_folder(folder)
    new = [path for path in files if not path.exists()]
    for path in new:
        write_atomically(path, files[path])
    return new


def _notebook(assignment: LoadedAssignment, starter: Starter) -> str:
    """The handout, a cell and a check for each exercise, then the demo."""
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
    if demo := read_demo(assignment):
        yield "markdown", "## See it work"
        for cell in re.split(r"^# %%", demo, flags=re.MULTILINE)[1:]:
            marker, _, text = cell.partition("\n")
            if "[markdown]" in marker:
                yield "markdown", re.sub(r"^# ?", "", text, flags=re.MULTILINE).strip()
            else:
                yield "code", f"with grader.see_it_work():\n{textwrap.indent(text.strip(), '    ')}"


def student_data(assignment: LoadedAssignment) -> list[Path]:
    """The data files that go beside a starter: those it declares, and those its demo names."""
    demo = read_demo(assignment)
    named = (path for path in sorted(assignment.files.data.glob("*.*")) if f'"{path.name}"' in demo)
    return list(
        dict.fromkeys([*(assignment.files.data / n for n in assignment.settings.data), *named])
    )
