"""`grader import`: adding nbgrader and Otter masters to a course, all of them or none."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from grader.course.build import build
from grader.course.course import Course
from grader.course.files import Files
from grader.course.notebook import UP, NotebookAssignment
from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.key.make import make_key
from grader.limits import FOR_NOTEBOOKS, MIB
from grader.master import nbgrader
from grader.master.files import files_read
from grader.master.read import Master, NoMaster, read_master
from grader.parallel import in_parallel
from grader.submission.clutter import is_clutter
from grader.text import plural
from grader.verify.notebook import failing_tests, tests_run_beside

# What nbgrader writes beside `source`. Some of it looks like a master.
_GENERATED = {"release", "submitted", "autograded", "feedback", "downloaded"}
_SETTINGS = (
    "# Keep this file: it makes the notebook an assignment. `cpu_seconds` is for each cell.\n"
)
_MOST_BYTES, _MOST_FILES, _MOST_LISTED = 200 * MIB, 5000, 8


@dataclass(frozen=True)
class Import:
    source: Path
    files: Files
    master: Master
    markers: dict[str, str]
    # By their paths from the notebook.
    beside: list[str]
    notes: list[str]


def read_masters(course: Course, paths: Sequence[Path], name: str | None) -> list[Import]:
    """Nothing is written, so a fault in any of them leaves the course as it was."""
    sources = list(dict.fromkeys(one for path in paths for one in _masters_in(path)))
    if name and len(sources) > 1:
        raise InputError(f"--name is for one master, and these are {len(sources)}. Leave it out.")
    if name and not re.fullmatch(r"[^\W_][\w.-]{0,79}", name):
        raise InputError(f"{name!r} cannot name a file. Use letters, digits, `_` and `-`.")
    names = [name] if name else _names(sources, course)
    return [
        _read(source, Files(course.root, one)) for source, one in zip(sources, names, strict=True)
    ]


def _masters_in(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a notebook, or a folder of them.")
    if not path.is_dir():
        yield path
        return
    count = 0
    for notebook in sorted(path.rglob("*.ipynb")):
        inner = notebook.relative_to(path)
        generated = (up for up in inner.parents if up.name in _GENERATED)
        is_generated = any((path / up.with_name("source")).is_dir() for up in generated)
        if not (is_generated or is_clutter(inner.as_posix())):
            with suppress(NoMaster):
                read_master(notebook, "", notebook.parent, _markers(notebook))
                count += 1
                yield notebook
    if not count:
        raise InputError(f"{path} holds no master: no nbgrader or Otter notebook with solutions.")


def _names(sources: Sequence[Path], course: Course) -> list[str]:
    """Where file names may repeat, as `problem1.ipynb` does, the folder's name goes first."""

    def name(path: Path, depth: int) -> str:
        words = " ".join(path.resolve().with_suffix("").parts[-depth:])
        plain = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFC", words).lower())
        plain = plain.strip("_")[-80:]
        return plain if plain not in ("", "data", "grader") else f"{plain}_notebook".lstrip("_")

    def is_ambiguous(path: Path) -> bool:
        # Next week's `source/ps2/problem1.ipynb` will have the same name, in `submitted` too.
        folder = path.resolve().parent
        return folder.parent.name == "source" and name(folder, 1) not in name(path, 1)

    depths = {path: 1 + is_ambiguous(path) for path in sources}
    for _ in range(4):
        counts = Counter(name(path, depth) for path, depth in depths.items())
        depths = {path: depth + (counts[name(path, depth)] > 1) for path, depth in depths.items()}
    names = [name(path, depth) for path, depth in depths.items()]
    for repeated in (one for one, count in Counter(names).items() if count > 1):
        raise InputError(
            f"Two masters would be called {repeated}. Import each with its own --name."
        )
    return names


def _markers(source: Path) -> dict[str, str]:
    """A course's own words for nbgrader's markers. Its settings are read, and never run."""
    for folder in source.resolve().parents[:4]:
        with suppress(OSError):
            text = (folder / "nbgrader_config.py").read_text("utf-8", "replace")
            found = re.findall(r"""(?m)^\s*c\.\w+\.(\w+)\s*=\s*(["'])(.+?)\2""", text)
            return {key: value for key, _, value in found if key in nbgrader.MARKERS}
    return {}


def _read(source: Path, files: Files) -> Import:
    markers = _markers(source)
    master = read_master(source, files.name, source.parent, markers)
    is_again = files.master.exists() and files.master.read_bytes() == source.read_bytes()
    for taken in (
        () if is_again else filter(Path.exists, (files.master, files.folder, files.solution))
    ):
        raise InputError(
            f"{taken} already exists, and was left as it is. To change that assignment, edit it "
            "there. To add another, give --name."
        )
    public, secret = files_read(master.reading, source.parent)
    beside = sorted(public | secret)
    size = sum((source.parent / name).stat().st_size for name in beside)
    if size > _MOST_BYTES or len(beside) > _MOST_FILES:
        raise InputError(
            f"{source} reads {len(beside)} files of {size // MIB} MiB in all, and the limits are "
            f"{_MOST_FILES} files and {_MOST_BYTES // MIB} MiB. Give it a smaller sample of the "
            f"data."
        )
    named = (*master.reading.files, *master.reading.secret_files)
    notes = [
        f"Its settings name {one}, which is not there."
        for one in named
        if not (source.parent / one).exists()
    ]
    if above := [name for name in sorted(public) if name.startswith("../")]:
        notes.append(
            f"A kit cannot hold {above[0]}, as it is above the notebook's folder. Hand it out too."
        )
    return Import(source, files, master, markers, beside, [*master.reading.notes, *notes])


def add(one: Import) -> None:
    files = one.files
    written = {
        files.beside_master / name.replace("../", f"{UP}/"): (one.source.parent / name).read_bytes()
        for name in one.beside
    }
    if not files.settings.exists():
        own = {"limits": FOR_NOTEBOOKS, **({"markers": one.markers} if one.markers else {})}
        written[files.settings] = (_SETTINGS + yaml.safe_dump(own, sort_keys=False)).encode()
    # The notebook goes last, as it is what makes the assignment exist.
    for path, data in {**written, files.master: one.source.read_bytes()}.items():
        make_folder(path.parent)
        write_atomically(path, data)
    for name in {name.partition("/")[0] for name in one.beside} - {".."}:
        link = files.master.parent / name
        # Only so that the notebook runs in Jupyter where it lies. Grading does not use them.
        with suppress(OSError):
            link.symlink_to(os.path.relpath(files.beside_master / name, link.parent))


def tried(imports: Sequence[Import]) -> AbstractContextManager[Iterator[list[str]]]:
    """For each, once its starter is built and its solution has run: a heading, then any notes."""
    return in_parallel(_report, imports)


def _report(one: Import) -> list[str]:
    assignment = NotebookAssignment(one.files)
    build(assignment)
    key = make_key(assignment)
    by_hand = sum(item.manual_points for item in one.master.reading.items)
    tests = sum(bool(test.exercise) for test in assignment.master.script.tests)
    heading = (
        f"{assignment.name} ({one.master.tool}): "
        f"{plural(assignment.points - by_hand, 'point')} "
        f"from {plural(tests, 'test')}, and {plural(by_hand, 'point')} marked by hand."
    )
    more = f" and {len(one.beside) - _MOST_LISTED} more" * (len(one.beside) > _MOST_LISTED)
    files = [f"It reads {', '.join(one.beside[:_MOST_LISTED])}{more}."] if one.beside else []
    return [heading, *files, *one.notes, *tests_run_beside(key), *failing_tests(key)]
