"""What goes into a kit and into an autograder, by path."""

import json
from pathlib import Path

from grader import __version__
from grader.course import recording
from grader.course.lesson import Lesson, read_bytes
from grader.course.notebook import student_data
from grader.workflows.release import engine
from grader.workflows.release.engine import template
from grader.workflows.release.recorder import record
from grader.workflows.starters import starter_files


def kit_files(lesson: Lesson) -> dict[str, bytes]:
    name = lesson.name
    starters = {path.suffix: text for path, text in starter_files(lesson).items()}
    libraries = json.dumps(engine.requirements(engine.STUDENT_LIBRARIES), indent=4)
    return {
        **{_beside(lesson, path): read_bytes(path) for path in student_data(lesson)},
        f"{name}.py": starters[".py"].encode(),
        f"{name}.ipynb": _with_set_up(starters[".ipynb"]),
        f"{name}.md": lesson.handout.encode(),
        f"test_{name}.py": template("test_public.py", name=name),
        "README.md": template("README.md", name=name, title=lesson.title),
        "pyproject.toml": template("pyproject.toml", version=__version__, libraries=libraries),
        f"{recording.FOLDER}/{name}{recording.SUFFIX}": record(lesson),
        **engine.engine_files(engine.STUDENT_FILES),
    }


def autograder_files(lesson: Lesson) -> dict[str, bytes]:
    own = lesson.files.root / "requirements.txt"
    libraries = "\n".join([*engine.requirements(engine.AUTOGRADER_LIBRARIES), ""]).encode()
    return {
        "setup.sh": template("setup.sh"),
        "run_autograder": template("run_autograder"),
        "requirements.txt": libraries + (read_bytes(own) if own.exists() else b""),
        **{f"course/{path}": data for path, data in lesson.grading_files.items()},
        **engine.engine_files(engine.AUTOGRADER_FILES),
    }


def _beside(lesson: Lesson, data: Path) -> str:
    return data.relative_to(lesson.files.data).as_posix()


def _with_set_up(text: str) -> bytes:
    """The notebook, with a word on getting `grader` just above the cell that imports it."""
    import nbformat

    notebook = nbformat.reads(text, as_version=4)
    index = next(i for i, cell in enumerate(notebook.cells) if cell.source == "import grader")
    advice = template("set_up.md").decode().strip()
    notebook.cells.insert(index, nbformat.v4.new_markdown_cell(advice, id="set-up"))
    return f"{nbformat.writes(notebook)}\n".encode()
