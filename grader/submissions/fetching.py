"""Reads a hand-in's bytes, within the limits."""

import os
from collections.abc import Iterable

from grader.submissions import clutter, entries, limits
from grader.submissions.bundle import Bundle, digest_of
from grader.submissions.entries import Entry
from grader.submissions.limits import Refused
from grader.values.handin import Handin
from grader.values.scorecard import Refusal

CODE_ENDINGS = (".py", ".ipynb")
# These are zips too, but not of anyone's work.
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".pages", ".npz")
_MOST_UNREAD = 5


def fetch(handin: Handin) -> Bundle:
    reader = _Reader()
    try:
        reader.take(_entries(handin), depth=0)
    except MemoryError:
        reader.files.clear()
        raise Refused("too_large", "The submission does not fit in the grader's memory.") from None
    files = dict(sorted(reader.files.items()))
    if not files:
        raise Refused(*next(iter(reader.unread), ("empty", "No file was handed in.")))
    return Bundle(files, digest_of(files), tuple(reader.unread[:_MOST_UNREAD]))


def _entries(handin: Handin) -> Iterable[Entry]:
    path = os.path.normpath(handin.path)
    if handin.members is not None:
        lister = entries.in_class_folder if os.path.isdir(path) else entries.in_class_zip
        return lister(path, handin.members)
    if os.path.isdir(path) and not entries.is_link(path):
        return entries.in_folder(path)
    return [entries.on_disk(path, entries.safe_name(os.path.basename(path)))]


class _Reader:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.unread: list[tuple[Refusal, str]] = []
        self._listed = self._bytes = self._code_files = self._data_bytes = self._data_files = 0

    def take(self, listing: Iterable[Entry], depth: int) -> None:
        """Code comes first and small files before large, so that a limit drops the right ones."""
        found = self._sift(listing)
        for entry in sorted(found, key=lambda e: (not _is_code(e), e.size, e.name)):
            if len(found) == 1 and not self.files:
                self._take_sole(entry, depth)
            elif _is_code(entry):
                self._take_code(entry)
            else:
                self._take_other(entry, depth)

    def _sift(self, listing: Iterable[Entry]) -> list[Entry]:
        listed = list(listing)
        self._listed += len(listed)
        if self._listed > limits.ENTRIES:
            raise limits.too_many("files and folders", limits.ENTRIES)
        found = [entry for entry in listed if len(entry.name) <= limits.PATH_CHARACTERS]
        tools = clutter.tool_folders(entry.name for entry in found)
        return [
            entry
            for entry in found
            if not clutter.is_clutter(entry.name) and not clutter.lies_in(entry.name, tools)
        ]

    def _take_sole(self, entry: Entry, depth: int) -> None:
        """A file on its own is the work, or a zip of it, whatever its name."""
        data = self._read(entry)
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not _ends(entry, _DOCUMENTS):
            self._unzip(entry, data, "", depth)
        else:
            self._keep(entry, data)

    def _take_code(self, entry: Entry) -> None:
        self._code_files += 1
        if self._code_files > limits.CODE_FILES:
            raise limits.too_many("scripts and notebooks", limits.CODE_FILES)
        try:
            self._keep(entry, self._read(entry))
        except Refused as refusal:
            if refusal.status == "too_large":
                raise
            self.unread.append((refusal.status, refusal.message))

    def _take_other(self, entry: Entry, depth: int) -> None:
        try:
            if _ends(entry, (".zip",)):
                self._unzip(entry, self._read(entry), entry.name + "/", depth)
            elif self._has_room_for(entry):
                self._keep(entry, self._read(entry))
                self._data_bytes += entry.size
                self._data_files += 1
        except Refused as refusal:
            self.unread.append((refusal.status, refusal.message))

    def _has_room_for(self, entry: Entry) -> bool:
        return (
            entry.size <= min(limits.DATA_FILE_BYTES, limits.DATA_BYTES - self._data_bytes)
            and self._data_files < limits.DATA_FILES
        )

    def _unzip(self, entry: Entry, data: bytes, prefix: str, depth: int) -> None:
        if depth >= limits.NESTED_ZIPS:
            message = f"{entry.name} lies inside {limits.NESTED_ZIPS} other zips. Zip only once."
            raise Refused("too_large", message)
        if self._listed > limits.ENTRIES:
            raise limits.too_many("files and folders", limits.ENTRIES)
        self.take(entries.in_zip(entry.name, data, prefix), depth + 1)

    def _read(self, entry: Entry) -> bytes:
        if entry.size > limits.FILE_BYTES:
            raise limits.too_large(entry.name, limits.FILE_BYTES)
        if self._bytes + entry.size > limits.TOTAL_BYTES:
            raise limits.too_large("The submission, unpacked,", limits.TOTAL_BYTES)
        self._bytes += entry.size
        return entry.read()

    def _keep(self, entry: Entry, data: bytes) -> None:
        name = entry.name
        # Two files may have one name once it is made safe. Neither is lost.
        if self.files.get(name, data) != data:
            folder, slash, last = name.rpartition("/")
            name = f"{folder}{slash}{len(self.files)}-{last}"
        self.files[name] = data


def _ends(entry: Entry, endings: tuple[str, ...]) -> bool:
    return entry.name.lower().endswith(endings)


def _is_code(entry: Entry) -> bool:
    # Windows hides endings, so that `work.py` is often saved as `work.py.txt`.
    return entry.name.lower().removesuffix(".txt").removesuffix(".json").endswith(CODE_ENDINGS)
