"""Which file a student means, which assignment it is for, and what else it needs."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grader.errors import InputError
from grader.kit.sources import CheckSource, check_sources, in_kits, kit_around
from grader.submission import Bundle, Refused, candidates, fetch, limits
from grader.submission.candidates import Candidate
from grader.submission.clutter import is_clutter
from grader.submission.handin import Handin

_CODE = (".py", ".ipynb")
_IMPORT = re.compile(r"(?:^|[;:])[ \t]{0,40}(?:import|from|%run) (.*)", re.MULTILINE)
_STRING = re.compile(r"""["']([^"'\n\0]{1,200}\.\w{1,8})(?=["'])""")


@dataclass(frozen=True)
class Found:
    source: CheckSource
    file: Path
    # Other files that hold answers, and were not looked at further.
    rivals: Sequence[Path] = ()

    def bundle(self) -> Bundle:
        """The file as it is saved now, with the modules and the data that it names."""
        file = self.file.resolve()
        members = {name: name for name in _needs(file)}
        return fetch(Handin(str(file.parent), members))


@dataclass(frozen=True)
class _Match:
    source: CheckSource
    file: Path
    defined: int
    written: int

    def rank(self) -> tuple[object, ...]:
        """The file with most answers; of two that are alike, the one saved last."""
        saved = self.file.stat().st_mtime if self.written else 0
        is_starter = self.file.name == f"{self.source.name}.py"
        return self.written, self.defined, saved, is_starter


def find(path: Path | None, course: Path | None = None, only: str | None = None) -> Found:
    """`path` is a file, a folder to look in, or None for where we stand."""
    if path and not path.exists():
        raise InputError(f"{path} does not exist. Give your script or notebook, or no name at all.")
    is_file = bool(path and not path.is_dir())
    folder = work_folder(path)
    files = [path] if path and is_file else _code_files(folder)
    sources = {
        name: one for name, one in check_sources(folder, course).items() if only in (None, name)
    }
    matches = _matches(files, sources)
    if not matches and is_file:
        # A kit is for one assignment, so its scorecard can say what is wrong with the file.
        for name in (one.name for one in in_kits(folder) if one.name in sources):
            return Found(sources[name], files[0])
    if not matches:
        subject = path if is_file else f"No script or notebook in {folder.resolve()}"
        verb = "defines nothing" if is_file else "defines anything"
        raise InputError(
            f"{subject} {verb} that an assignment asks for. Go to the folder of your work, or "
            "name the file, and keep the starter's function names."
        )
    # Several assignments may share a folder. The one in hand is the one saved last.
    source = max(matches, key=lambda one: (one.file.stat().st_mtime, one.defined)).source
    best, *others = sorted(
        (one for one in matches if one.source is source), key=_Match.rank, reverse=True
    )
    return Found(source, best.file, [one.file for one in others if one.written])


def work_folder(path: Path | None) -> Path:
    if path:
        return path if path.is_dir() else path.parent
    here = Path()
    return here if _code_files(here) else kit_around(here) or here


def _code_files(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in _CODE)
    return [
        path
        for path in paths
        if path.is_file() and not is_clutter(path.name) and not path.name.startswith("test_")
    ]


def _matches(files: Sequence[Path], sources: Mapping[str, CheckSource]) -> list[_Match]:
    """A file is for the assignment that it is named after, else for the one that it defines."""
    read = cache(_read)

    def match(source: CheckSource, file: Path) -> _Match:
        names = source.exercises()
        assessed = [Candidate(one.source, names) for one in read(file)]
        defined = {name for one in assessed for name, progress in one.progress.items() if progress}
        written = {name for one in assessed for name in one.written}
        return _Match(source, file, len(defined), len(written))

    def best(file: Path, among: Sequence[CheckSource]) -> list[_Match]:
        ranked = sorted((match(source, file) for source in among), key=lambda one: -one.defined)
        return [one for one in ranked[:1] if one.defined]

    named = [
        match(source, file) for file in files for source in _named_after(file, sources.values())[:1]
    ]
    found = [one for one in named if one.defined]
    # Loading every assignment of a course is slow, so a well-named file narrows the search.
    likely = list(dict.fromkeys(one.source for one in found)) or list(sources.values())
    rest = [file for file in files if all(one.file != file for one in found)]
    return [*found, *(one for file in rest for one in best(file, likely))] or named


def _named_after(file: Path, sources: Iterable[CheckSource]) -> list[CheckSource]:
    stem = re.sub(r"[ -]", "_", file.stem.lower())
    return sorted((one for one in sources if one.name in stem), key=lambda one: -len(one.name))


def _read(file: Path) -> list[Candidate]:
    """What cannot be read has nothing in it here. The scorecard will say why."""
    found: list[Candidate] = []
    with suppress(Refused):
        for name, data in fetch(Handin(str(file.resolve()))).files.items():
            with suppress(Refused):
                found += candidates.read(name, data, ())
    return found


def _needs(file: Path) -> list[str]:
    """Paths from the file's folder: itself, the modules that it imports, the data that it names."""
    folder, needed = file.parent, [file]
    for path in needed:
        if path == file or path.suffix == ".py":
            mentioned = (other for one in _read(path) for other in _mentioned(one, path, folder))
            needed += [other for other in dict.fromkeys(mentioned) if other not in needed]
    return [path.relative_to(folder).as_posix() for path in needed]


def _mentioned(code: Candidate, path: Path, folder: Path) -> Iterator[Path]:
    words = {word for line in _IMPORT.findall(code.text) for word in re.findall(r"\w+", line)}
    for word in sorted(words - {"grader"}):
        for near in dict.fromkeys((folder, path.parent)):
            with suppress(OSError):
                yield from filter(Path.is_file, [near / f"{word}.py"])
                yield from sorted((near / word).glob("*.py"))
    for string in _STRING.findall(code.text):
        with suppress(OSError):
            data = (folder / string).resolve()
            is_data = data.is_relative_to(folder) and data.is_file() and data.suffix not in _CODE
            if is_data and data.stat().st_size <= limits.DATA_FILE_BYTES:
                yield data
