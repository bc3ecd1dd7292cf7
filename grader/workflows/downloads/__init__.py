"""Recognising a class's download, and saying who handed in what."""

from pathlib import Path

from grader.values.errors import InputError
from grader.values.handin import Download, Entry, Handin, Student


def read_download(source: Path, roster: Path | None = None) -> Download:
    if not source.is_dir():
        raise InputError(f"{source} is not a folder.")
    files: dict[str, list[Path]] = {}
    for path in sorted(source.absolute().iterdir()):
        if not path.name.startswith("."):
            files.setdefault(path.name if path.is_dir() else path.stem, []).append(path)
    if not files:
        raise InputError(f"{source} holds no submissions.")
    entries = [
        Entry(
            Student(name),
            Handin(str(paths[0]))
            if len(paths) == 1
            else Handin(str(source.absolute()), {path.name: path.name for path in paths}),
        )
        for name, paths in files.items()
    ]
    return Download("plain", tuple(entries))
