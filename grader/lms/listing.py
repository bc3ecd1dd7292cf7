"""The names in a class's folder or zip, seen alike. Nothing is extracted and no link followed."""

import os
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.submission.archive import readable_name
from grader.submission.handin import LeftOut
from grader.text import printable

MAX_FILES = 1_000_000
_MAX_PATH = 1024
_ZIP_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(slots=True, eq=False)
class Item:
    """A file or a folder. `member` is its exact name in the download, from the top."""

    name: str
    member: str
    is_folder: bool
    # A folder on disk is listed only when someone asks, so that no clone is walked in full.
    contents: dict[tuple[str, bool], "Item"] | None = None


class Listing:
    def __init__(self, source: Path, stack: ExitStack) -> None:
        self.path = source.absolute()
        self.left_out: list[LeftOut] = []
        self.archive: zipfile.ZipFile | None = None
        if source.is_dir():
            self.top = Item(source.resolve().name, "", True)
        elif source.is_file():
            self.top = Item(source.stem, "", True, {})
            self.archive = stack.enter_context(_open_zip(source))
            for info in self.archive.infolist():
                self._add(info)
        else:
            raise InputError(f"{source} is not a folder or a zip. Check the path.")

    def children(self, folder: Item) -> list[Item]:
        if folder.contents is None:
            folder.contents = {(item.member, item.is_folder): item for item in self._scan(folder)}
        return sorted(folder.contents.values(), key=lambda item: item.member)

    def holds(self, folder: Item, name: str) -> bool:
        if self.archive is None:
            return os.path.lexists(self.path / folder.member / name)
        return any(item.name == name for item in self.children(folder))

    def files(self, item: Item, name: str) -> Iterator[tuple[Item, str]]:
        """The files at or under an item, each with its path were the item called `name`."""
        pending = [(item, name)]
        while pending:
            item, name = pending.pop()
            if item.is_folder:
                children = reversed(self.children(item))
                pending += [(child, f"{name}/{child.name}".lstrip("/")) for child in children]
            else:
                yield item, name or item.name

    def read(self, file: Item, limit: int) -> bytes:
        """The start of one of the platform's own files, such as a receipt."""
        path = self.path / file.member
        try:
            if self.archive is None and (path.is_symlink() or not path.is_file()):
                return b""
            with self.archive.open(file.member) if self.archive else path.open("rb") as stream:
                return stream.read(limit)
        except _ZIP_ERRORS as error:
            raise InputError(
                f"Cannot read {printable(str(path))}: {printable(str(error))}. Download it again."
            ) from error

    def leave_out(
        self, item: Item, reason: str, *, superseded: bool = False, routine: bool = False
    ) -> None:
        self.left_out.append(LeftOut(printable(item.member), reason, superseded, routine))

    def _scan(self, folder: Item) -> Iterator[Item]:
        try:
            with os.scandir(self.path / folder.member) as scan:
                found = [(each.name, each.is_dir(follow_symlinks=False)) for each in scan]
        except OSError as error:
            if folder is self.top:
                raise InputError(f"Cannot read {self.path}: {error.strerror}.") from error
            self.leave_out(folder, f"It cannot be read: {error.strerror}.")
            return
        for name, is_folder in sorted(found):
            item = Item(_composed(name), f"{folder.member}/{name}".lstrip("/"), is_folder)
            if any("\ud800" <= letter <= "\udfff" for letter in name):
                self.leave_out(item, "Its name is not valid text. Rename it, or give the zip.")
            else:
                yield item

    def _add(self, info: zipfile.ZipInfo) -> None:
        path = readable_name(info).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        file = None if path.endswith("/") or not parts else parts.pop()
        if ".." in parts or len(path) > _MAX_PATH:
            self.leave_out(Item(path, info.filename, False), "Its path is too long, or has `..`.")
            return
        folder = self.top
        for part in parts:
            assert folder.contents is not None
            if (part, True) not in folder.contents:
                member = f"{folder.member}/{part}".lstrip("/")
                folder.contents[part, True] = Item(_composed(part), member, True, {})
            folder = folder.contents[part, True]
        if file is not None:
            assert folder.contents is not None
            if earlier := folder.contents.get((file, False)):
                self.leave_out(earlier, "The zip holds this name twice. The later file is graded.")
            folder.contents[file, False] = Item(_composed(file), info.filename, False)


def _open_zip(source: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(source)
    except _ZIP_ERRORS as error:
        raise InputError(
            f"{source} is not a folder or a readable zip ({error}). If it is a download, fetch it "
            "again or unpack it; for one student's file, use `grader grade`."
        ) from error
    if len(archive.filelist) > MAX_FILES:
        archive.close()
        raise InputError(f"{source} holds over {MAX_FILES:,} files. Unzip it and give the folder.")
    return archive


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
