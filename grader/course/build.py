"""Building a course's starters, and handing one to a student."""

from pathlib import Path

from grader.course.assignment import LoadedAssignment, read_bytes
from grader.course.notebook import make_notebook, student_data
from grader.course.starter import make_starter
from grader.errors import InputError
from grader.files import make_folder, write_atomically


def starter_files(assignment: LoadedAssignment) -> dict[Path, str]:
    starter = make_starter(assignment)
    return {
        assignment.files.starter(".py"): starter.script,
        assignment.files.starter(".ipynb"): make_notebook(assignment, starter),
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
        work: (make_notebook(assignment, starter) if notebook else starter.script).encode(),
        folder / f"{assignment.name}.md": assignment.handout.encode(),
        **{folder / path.name: read_bytes(path) for path in student_data(assignment)},
    }
    make_folder(folder)
    new = [path for path in files if not path.exists()]
    for path in new:
        write_atomically(path, files[path])
    return new
