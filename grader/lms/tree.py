"""The names in a class's folder or zip, seen alike, and the attempts that they make up.

Nothing is extracted and no link is followed.
"""

import os
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.errors import InputError
from grader.limits import MIB
from grader.submission.archive import ZIP_ERRORS, on_disk, readable_name, zip_member
from grader.submission.handin import Entry, Handin, LeftOut, Student
from grader.submission.limits import PATH_CHARACTERS, Refused
from grader.text import printable

MAX_FILES = 1_000_000
_CODE = re.compile(r"\.(py|ipynb|zip|tar|tgz)\b", re.IGNORECASE)
_STUDENTS_TABLE = re.compile(r"(?i)(?!.*(?:roster|grades|gradebook|metadata|overrides)).*\.csv")


@dataclass(slots=True, eq=False)
class Item:
    """A file or a folder. `member` is its exact name in the download, from the top."""

    name: str
    member: str
    is_folder: bool
    # A folder on disk is listed only when someone asks, so that no clone is walked in full.
    contents: dict[tuple[str, bool], "Item"] | None = None
    # It is a table, and the assignment asks for one.
    is_answer: bool = False


class FileTree:
    def __init__(self, source: Path, stack: ExitStack, takes_tables: bool = False) -> None:
        self.takes_tables = takes_tables
        self.path = source.absolute()
        self.left_out: list[LeftOut] = []
        self.archive: zipfile.ZipFile | None = None
        self.has_unknown_letters = False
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
        for item in folder.contents.values() if self.takes_tables else ():
            item.is_answer = bool(_STUDENTS_TABLE.fullmatch(item.name))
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

    def read(self, file: Item, most_mib: int) -> bytes:
        """One of the platform's own files, such as a receipt."""
        path = str(self.path / file.member)
        if self.archive:
            found = zip_member(self.archive, self.archive.getinfo(file.member), path)
        else:
            found = on_disk(path, path)
        if found.size > most_mib * MIB:
            raise InputError(f"{path} is over {most_mib} MiB. Check that the platform wrote it.")
        try:
            return found.read()
        except Refused as refusal:
            raise InputError(refusal.message) from refusal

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
                self.leave_out(item, "Its name is not valid text. Rename it in UTF-8.")
            else:
                yield item

    def _add(self, info: zipfile.ZipInfo) -> None:
        path = readable_name(info).replace("\\", "/")
        self.has_unknown_letters |= path.count("\ufffd") > info.filename.count("\ufffd")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        file = None if path.endswith("/") or not parts else parts.pop()
        if ".." in parts or len(path) > PATH_CHARACTERS:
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
            # Two names whose letters are unknown look alike, but are two files.
            key = info.filename if "\ufffd" in file else file
            if earlier := folder.contents.get((key, False)):
                self.leave_out(earlier, "The zip holds this name twice. The later file is graded.")
            folder.contents[key, False] = Item(_composed(file), info.filename, False)


def _open_zip(source: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(source)
    except ZIP_ERRORS as error:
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


@dataclass(eq=False)
class Attempt:
    """Files handed in together."""

    # By whatever tells a student from all others in this layout. Ids need not be safe yet.
    students: dict[str, Student]
    # Each file or folder with the name that the student gave it; "" for a folder's contents.
    items: list[tuple[Item, str]] = field(default_factory=list)
    submitted: datetime | None = None
    late: bool = False
    group: str = ""
    return_to: str = ""
    review: tuple[str, ...] = ()


def may_hold_code(item: Item) -> bool:
    return item.is_folder or item.is_answer or bool(_CODE.search(item.name))


def time_in(text: str) -> datetime | None:
    from grader.sheets.times import parse_time  # Most downloads have no use for its libraries.

    try:
        return parse_time(text)
    except ValueError:
        return None


def shared_prefixes(names: list[str], separator: str) -> list[str]:
    """What all names start with, cut after each separator: the longest first, and "" last."""
    first, last = min(names, default=""), max(names, default="")
    cuts = [first[: at + 1] for at, letter in enumerate(first) if letter == separator]
    return [*(cut for cut in reversed(cuts) if last.startswith(cut)), ""]


def latest_entries(tree: FileTree, attempts: Iterable[Attempt]) -> dict[str, Entry]:
    """Each student's entry, by identity. The files of attempts that nobody keeps are left out."""
    history: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        for identity in attempt.students:
            history[identity].append(attempt)

    chosen = {identity: _latest(tree, tries) for identity, tries in history.items()}
    settled = set(chosen.values())
    entries = {}
    for identity, attempt in chosen.items():
        entries[identity] = Entry(
            attempt.students[identity],
            _handin(tree, attempt),
            attempt.submitted,
            attempt.late,
            attempt.group,
            attempt.return_to,
            review=attempt.review,
        )
        for other in history[identity]:
            if other not in settled and attempt.submitted and other.submitted:
                settled.add(other)
                _pass_over(tree, other, newer=other.submitted > attempt.submitted)
    return entries


def _latest(tree: FileTree, tries: list[Attempt]) -> Attempt:
    if len(tries) == 1:
        return tries[0]
    if not all(attempt.submitted for attempt in tries):
        # With no way to order them, all are handed on, and the choice of file is flagged there.
        items = [
            (item, f"attempt {number}/{name}".rstrip("/"))
            for number, attempt in enumerate(tries, 1)
            for item, name in attempt.items
        ]
        return Attempt(tries[-1].students, items, return_to=tries[-1].return_to)
    # A report or a comment sent afterwards does not withdraw the code.
    with_code = [attempt for attempt in tries if _has_code(tree, attempt)]
    return max(reversed(with_code or tries), key=lambda attempt: attempt.submitted or datetime.min)


def _has_code(tree: FileTree, attempt: Attempt) -> bool:
    files = (name for item, given in attempt.items for _, name in tree.files(item, given))
    return any(_CODE.search(name) for name in files)


def _pass_over(tree: FileTree, attempt: Attempt, newer: bool) -> None:
    for item, _ in attempt.items:
        if newer:
            tree.leave_out(item, "This attempt holds no code, so an earlier one is graded.")
        else:
            tree.leave_out(item, "A later attempt is graded.", superseded=True)


def _handin(tree: FileTree, attempt: Attempt) -> Handin:
    if tree.archive is None and len(attempt.items) == 1:
        item, name = attempt.items[0]
        if name == ("" if item.is_folder else item.name):
            return Handin(str(tree.path / item.member))
    members: dict[str, str] = {}
    names: set[str] = set()
    for item, given in attempt.items:
        for file, name in tree.files(item, given):
            members[file.member] = f"copy {len(names)}/{name}" if name in names else name
            names.add(members[file.member])
    return Handin(str(tree.path), members)
