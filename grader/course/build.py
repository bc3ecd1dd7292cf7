"""A starter as files: the script, the notebook, and what a student gets beside them."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.assignment import LoadedAssignment
from grader.course.files import read_bytes
from grader.course.given import StarterCell
from grader.course.handout import Layout, layout, pictures
from grader.course.starter import Starter, make_starter, read_demo
from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.submission.identity import with_id
from grader.submission.written import INVITATION, answer_cell
from grader.text import plural

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment

_HOW_TO = """## Your work

Replace each `raise NotImplementedError` with your code and run its cell. The cell below each
function runs its public checks. Save the notebook before you hand it in."""
_HOW_TO_FILL = """## Your work

Replace each `...` and each `raise NotImplementedError` with your code, and run the cells in order.
The cell below each answer runs its public checks. Save the notebook before you hand it in."""
_HOW_TO_EDIT = """## Your work

Write your code in {files}, and save it. The cells below run the public checks on the saved files.
`grader submit` packs them for you to hand in."""

_IF_STUCK = """If a check fails, read its hint and its example. It also shows what you printed.
The rest of the handout, with the rules for all the exercises, follows the last exercise."""
_CHECK_ALL = """## Check everything

Restart the kernel and run all the cells, so that nothing deleted is still in memory. This cell then
checks every exercise."""
_HAND_IN = """## Hand it in

1. **Save** your work. Only what is saved is handed in.
2. Run `grader.submit("{name}")` in a new cell. It checks the saved work, and packs it.
3. Upload the zip that it names. **Nothing is sent for you.**

In Colab, download this notebook (File > Download > Download .ipynb), and upload that instead."""


def student_files(assignment: LoadedAssignment) -> dict[str, str]:
    """The modules and the notebook, by their paths in a student's folder."""
    starter = make_starter(assignment)
    return {**starter.texts, f"{assignment.name}.ipynb": _notebook(assignment, starter)}


def starter_folder(assignment: LoadedAssignment) -> Path:
    return assignment.files.root / "starter" / (assignment.name * assignment.source.is_package)


def starter_files(assignment: "AnyAssignment") -> dict[Path, str]:
    if not isinstance(assignment, LoadedAssignment):
        return {assignment.files.starter(".ipynb"): assignment.master.starter()}
    folder = starter_folder(assignment)
    return {folder / path: text for path, text in student_files(assignment).items()}


def stale_starters(assignment: "AnyAssignment") -> dict[Path, str]:
    """The starters that differ from what the solution and the handout now give."""

    def is_fresh(path: Path, text: str) -> bool:
        saved = path.read_text("utf-8", "replace") if path.exists() else None
        # A notebook needs no rebuilding for its last cells alone: students get them in any case.
        if saved != text and path.suffix == ".ipynb" and isinstance(assignment, LoadedAssignment):
            text = _notebook(assignment, make_starter(assignment), ending=False)
        return saved == text

    files = starter_files(assignment)
    return {path: text for path, text in files.items() if not is_fresh(path, text)}


def build(assignment: "AnyAssignment") -> list[Path]:
    stale = stale_starters(assignment)
    for path, text in stale.items():
        make_folder(path.parent)
        write_atomically(path, text.encode())
    return list(stale)


def start(
    assignment: "AnyAssignment", folder: Path, notebook: bool, student: str = ""
) -> list[Path]:
    """Returns what to check, then the other files written. No existing file is touched."""
    if not isinstance(assignment, LoadedAssignment):
        return _write_new(folder, assignment.student_files, [assignment.files.master.name])
    starter, is_package = make_starter(assignment), assignment.source.is_package
    if student and not (name := assignment.settings.student_id):
        raise InputError(f"{assignment.name} is the same for every student, so it takes no id.")
    if student and name:
        starter = starter.edited(lambda text: with_id(text, name, student))
    texts, own = dict(starter.texts), list(starter.modules)
    if notebook:
        texts = {f"{assignment.name}.ipynb": _notebook(assignment, starter), **texts}
    if notebook and not is_package:
        del texts[assignment.source.main_path]
        own = list(texts)[:1]
    texts[f"{assignment.name}.md"] = assignment.handout
    files = {path: text.encode() for path, text in texts.items()} | student_data(assignment)
    return [folder] * is_package + _write_new(folder, files, own)


def _write_new(folder: Path, files: dict[str, bytes], own: list[str]) -> list[Path]:
    for work in filter(Path.exists, (folder / path for path in own)):
        raise InputError(f"{work} already exists, and was left as it is. Choose another folder.")
    new = {folder / path: data for path, data in files.items() if not (folder / path).exists()}
    for path, data in new.items():
        make_folder(path.parent)
        write_atomically(path, data)
    return list(new)


def _notebook(assignment: LoadedAssignment, starter: Starter, ending: bool = True) -> str:
    """The handout, a cell and a check for each exercise, the demo, and how to hand in."""
    import nbformat
    from nbformat import v4

    makers = {"markdown": v4.new_markdown_cell, "code": v4.new_code_cell}
    cells = [
        v4.new_markdown_cell(answer_cell(text), id=f"cell-{number}", metadata={"answer_to": text})
        if kind == "answer"
        else makers[kind](text, id=f"cell-{number}")
        for number, (kind, text) in enumerate(notebook_cells(assignment, starter, ending), 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}, nbformat_minor=5)
    return f"{nbformat.writes(notebook)}\n"


def notebook_cells(
    assignment: LoadedAssignment, starter: Starter, ending: bool = True
) -> list[tuple[str, str]]:
    """The kind and the text of each."""
    hand_in = _HAND_IN.format(name=assignment.name)
    check_all = f'grader.check("{assignment.name}")'
    last = [("markdown", _CHECK_ALL), ("code", check_all), ("markdown", hand_in)] * ending
    return [*_cells(assignment, starter), *last]


def _cells(assignment: LoadedAssignment, starter: Starter) -> Iterator[tuple[str, str]]:
    text = layout(assignment)
    yield "markdown", text.opening
    if assignment.source.is_package:
        files = ", ".join(f"`{path}`" for path in starter.modules)
        yield "markdown", _HOW_TO_EDIT.format(files=files)
        yield "code", "import grader"
        blocks = [StarterCell("", (one.name,)) for one in assignment.exercises]
    else:
        first, *blocks = starter.modules[assignment.source.main_path].blocks
        are_functions = all(one.kind == "function" for one in assignment.wanted.values())
        how_to = _HOW_TO if are_functions else _HOW_TO_FILL
        yield "markdown", f"{how_to}\n\n{_IF_STUCK}" if text.closing else how_to
        blocks = _in_order(blocks, text) if are_functions else blocks
        yield from [("code", first.text)] if first.text else ()
        yield "code", "import grader"
        blocks += [StarterCell("", (one.name,)) for one in assignment.exercises if one.is_file]
    for block in blocks:
        theory = filter(None, map(text.before.get, block.names))
        yield from (("markdown", piece) for piece in theory)
        yield from _block_cells(assignment, block)
    yield from [("markdown", text.closing)] if text.closing else ()
    if demo := read_demo(assignment):
        yield "markdown", "## See it work"
        for cell in re.split(r"^# %%", demo, flags=re.MULTILINE)[1:]:
            marker, _, body = cell.partition("\n")
            if "[markdown]" in marker:
                yield "markdown", re.sub(r"^# ?", "", body, flags=re.MULTILINE).strip()
            else:
                yield "code", f"with grader.see_it_work():\n{textwrap.indent(body.strip(), '    ')}"


def _in_order(blocks: list[StarterCell], text: Layout) -> list[StarterCell]:
    """As the handout places them, if it places them all. Other code could depend on its place."""
    ranks = {name: rank for rank, name in enumerate(text.before)}
    if not all(block.names and block.names[0] in ranks for block in blocks):
        return blocks
    return sorted(blocks, key=lambda block: ranks[block.names[0]])


def _block_cells(assignment: LoadedAssignment, block: StarterCell) -> Iterator[tuple[str, str]]:
    exercises = [one for one in assignment.exercises if one.name in block.names]
    if exercises:
        titles = (f"`{one.name}` ({plural(one.points, 'point')})" for one in exercises)
        yield "markdown", f"### {', '.join(titles)}"
    if block.text and (exercises or not block.names):
        yield "code", block.text
    if exercises:
        calls = (f'grader.check("{assignment.name}", "{one.name}")' for one in exercises)
        yield "code", "\n".join(calls)
    for one in (one for one in assignment.questions if one.name in block.names):
        heading = f"### `{one.name}` ({plural(one.points, 'point')})"
        comment = re.sub(r"(?m)^# ?", "", block.text.partition(f"{one.name} = r")[0]).strip()
        yield "markdown", "\n\n".join(filter(None, [heading, one.prompt or comment, INVITATION]))
        yield "answer", one.name


def student_data(assignment: LoadedAssignment) -> dict[str, bytes]:
    """What goes beside a starter: its data, the handout's pictures, and what its demo names."""
    demo = read_demo(assignment)
    named = (path for path in sorted(assignment.files.data.glob("*.*")) if f'"{path.name}"' in demo)
    return assignment.data | pictures(assignment) | {path.name: read_bytes(path) for path in named}
