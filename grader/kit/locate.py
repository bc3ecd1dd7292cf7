"""Which file a student means, which assignment it is for, and what else it needs."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grader.errors import InputError
from grader.kit.sources import CheckSource, InKit, check_sources, kit_around, kits_near, on_offer
from grader.submission import Bundle, Refused, candidates, fetch
from grader.submission.bundle import CODE_ENDINGS
from grader.submission.candidates import Asked, Candidate
from grader.submission.clutter import is_clutter, is_clutter_folder
from grader.submission.handin import Handin
from grader.submission.needs import Mentions, with_modules


@dataclass(frozen=True)
class SavedWork:
    source: CheckSource
    # For a package, its outermost folder or module, so that it too lies in the folder of the work.
    file: Path
    # Other files that hold answers, and were not looked at further.
    other_versions: Sequence[Path] = ()

    def bundle(self) -> Bundle:
        """The file as it is saved now, with the modules and the data that it names."""
        file = self.file.resolve()
        asked = self.source.asked
        own = [file.name] if file.is_file() else []
        if asked.is_package and file.suffix.lower() != ".zip":
            paths = (one for path in asked.starter for one in (path, posixpath.basename(path)))
            own += [path for path in paths if (file.parent / path).is_file()]
        tables = (path.name for path in file.parent.iterdir() if _is_table(path, asked))
        needed = [*_needed_files(file.parent, own, asked), *tables]
        return fetch(Handin(str(file.parent), {path: path for path in needed}))


@dataclass(frozen=True)
class _Match:
    source: CheckSource
    file: Path
    defined: int
    written: int
    blanks: int = 0

    @property
    def saved(self) -> float:
        return max(path.stat().st_mtime for path in (self.file, *self.file.rglob("*.py")))

    def rank(self) -> tuple[object, ...]:
        """The file with most answers; of two that are alike, the one saved last."""
        saved = self.saved if self.written else 0
        is_starter = self.file.name == f"{self.source.name}.py"
        return self.written, self.defined, -self.blanks, saved, is_starter


def locate(path: Path | None, course: Path | None = None, only: str | None = None) -> SavedWork:
    """`path` is a file, a folder to look in, or None for where we stand."""
    if path and not path.exists():
        raise InputError(f"{path} does not exist. Give your script or notebook, or no name at all.")
    is_file = bool(path and not path.is_dir())
    folder = work_folder(path)
    files = [path] if path and is_file else _code_files(folder)
    sources = check_sources(folder, course, only)
    matches = [*_packages(path if is_file else None, folder, sources)]
    taken = {one.source.name for one in matches}
    if not (matches and is_file):
        matches += _matches(
            files, {name: one for name, one in sources.items() if name not in taken}
        )
    matches = matches or [
        _Match(source, table, 1, 1)
        for table in (files if is_file else sorted(folder.glob("*.[cC][sS][vV]")))
        for source in sources.values()
        if _is_table(table, source.asked)
    ]
    if not matches and is_file:
        # A kit is for one assignment, so its scorecard can say what is wrong with the file.
        for source in sources.values():
            if isinstance(source, InKit) and source.kit in kits_near(folder):
                return SavedWork(source, files[0])
    if not matches:
        subject = path if is_file else f"No script or notebook in {folder.resolve()}"
        verb = "is not" if is_file else "is"
        raise InputError(f"{subject} {verb} work for an assignment here. {on_offer(sources)}")
    # Several assignments may share a folder. The one in hand is the one saved last.
    source = max(matches, key=lambda one: (one.saved, one.defined)).source
    best, *others = sorted(
        (one for one in matches if one.source is source), key=_Match.rank, reverse=True
    )
    return SavedWork(source, best.file, [one.file for one in others if one.written])


def _is_table(path: Path, asked: Asked) -> bool:
    return path.name.lower() in map(str.lower, asked.files) and path.is_file()


def _packages(
    file: Path | None, folder: Path, sources: Mapping[str, CheckSource]
) -> Iterator[_Match]:
    """Those whose modules lie in this folder, or around it. `file` must be a part of one."""
    for source in (one for one in sources.values() if one.is_package):
        asked, roots = source.asked, (folder.resolve(), *folder.resolve().parents[:3])
        own = [path for path in asked.modules if path != "answers.py"]
        for root, path in ((r, p) for r in roots for p in own if (r / p).is_file()):
            parts = (*asked.starter, f"{source.name}.ipynb")
            if not file or any(file.resolve() == root / part for part in parts):
                top = Path(os.path.relpath(root), path.partition("/")[0])
                yield _Match(source, top, len(asked.names), len(asked.names))
            break


def work_folder(path: Path | None) -> Path:
    if path:
        return path if path.is_dir() else path.parent
    here = Path()
    return here if _code_files(here) else kit_around(here) or here


def _code_files(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in CODE_ENDINGS)
    return [
        path
        for path in paths
        if path.is_file() and not is_clutter(path.name) and not path.name.startswith("test_")
    ]


def _matches(files: Sequence[Path], sources: Mapping[str, CheckSource]) -> list[_Match]:
    """A file is for the assignment that it is named after, else for the one that it defines."""
    read = cache(lambda file: _read(file.resolve(), file.name, Asked()))

    def match(source: CheckSource, file: Path) -> _Match:
        asked = source.asked
        # Which cells hold written answers depends on the questions.
        own = _read(file.resolve(), file.name, asked) if asked.questions else read(file)
        assessed = [Candidate(one.source, asked) for one in own]
        defined = {name for one in assessed for name, progress in one.progress.items() if progress}
        written = {name for one in assessed for name in one.written}
        blanks = sum(one.blanks for one in assessed)
        return _Match(source, file, len(defined), len(written), blanks)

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


def _read(path: Path, name: str, asked: Asked) -> list[Candidate]:
    """What cannot be read has nothing in it here. The scorecard will say why."""
    found: list[Candidate] = []
    with suppress(Refused):
        files = fetch(Handin(str(path))).files
        for inner, data in files.items():
            with suppress(Refused):
                found += candidates.read(name if len(files) == 1 else inner, data, asked)
    return found


def _needed_files(folder: Path, own: Sequence[str], asked: Asked) -> list[str]:
    """Paths from the folder: the work's own, and what grading would take from beside them."""
    read = cache(lambda path: _read(folder / path, path, asked))
    entered = {name for path in own for name in path.split("/")[:-1]}

    def modules(mentions: Mentions) -> Iterator[Candidate]:
        for path in _within_reach(folder, mentions, entered):
            if path.lower().endswith(CODE_ENDINGS) and mentions.may_import(path):
                yield from read(path)

    needed, mentions = with_modules([one for path in own for one in read(path)], modules)
    code = {one.path for one in needed}

    def is_needed(path: str) -> bool:
        if path.lower().endswith(CODE_ENDINGS):
            # One that cannot be read goes too, so that the scorecard can name it.
            return path in code or (mentions.imports(path) and not read(path))
        return bool(mentions.opens(path))

    return [*own, *filter(is_needed, _within_reach(folder, mentions, entered))]


def _within_reach(top: Path, mentions: Mentions, entered: Collection[str]) -> Iterator[str]:
    """Work may lie in a home folder, so only the folders that it could enter are searched."""
    for folder, folders, files in os.walk(top):
        inner = Path(folder).relative_to(top)
        is_package = bool(inner.parts) and mentions.imports(inner.as_posix())
        folders[:] = [
            name
            for name in sorted(folders)
            if (is_package or mentions.enters(name) or name in entered)
            and not is_clutter_folder(name)
            and name != "grader"
        ]
        yield from ((inner / name).as_posix() for name in sorted(files))
