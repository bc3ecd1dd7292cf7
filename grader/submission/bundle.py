"""A submission's files in memory, their digest, and the zip that carries them."""

import hashlib
import os
import posixpath
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from grader.files import zip_bytes
from grader.scorecard import Refusal
from grader.submission import archive, clutter, limits
from grader.submission.archive import ArchiveFile
from grader.submission.clutter import RECEIPT
from grader.submission.handin import Handin
from grader.submission.limits import Refused


class Bundle(Struct, frozen=True):
    """`files` have safe relative names. `unread` is why something that may be work is absent."""

    files: dict[str, bytes]
    digest: str
    unread: tuple[tuple[Refusal, str], ...] = ()


def digest_of(files: dict[str, bytes]) -> str:
    """Folders that wrap all the files do not count, since platforms add and rename them."""
    hashes = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    if len(hashes) == 1:
        return hashes.popitem()[1]
    wrapper = posixpath.commonprefix(list(hashes)).rfind("/") + 1
    listing = "".join(f"{digest}  {name[wrapper:]}\n" for name, digest in hashes.items())
    return hashlib.sha256(listing.encode()).hexdigest()


def pack(bundle: Bundle) -> bytes:
    """A zip with a receipt, which `fetch` reads back to the same digest under any name."""
    receipt = msgspec.json.encode({"digest": bundle.digest, "files": sorted(bundle.files)})
    files = {**bundle.files, RECEIPT: msgspec.json.format(receipt) + b"\n"}
    return zip_bytes(sorted(files.items()))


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


def _entries(handin: Handin) -> Iterable[ArchiveFile]:
    path = os.path.normpath(handin.path)
    if handin.members is not None:
        lister = archive.in_class_folder if os.path.isdir(path) else archive.in_class_zip
        return lister(path, handin.members)
    if os.path.isdir(path) and not archive.is_link(path):
        return archive.in_folder(path)
    return [archive.on_disk(path, archive.safe_name(os.path.basename(path)))]


class _Reader:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.unread: list[tuple[Refusal, str]] = []
        self._listed = self._bytes = self._code_files = self._data_bytes = self._data_files = 0

    def take(self, listing: Iterable[ArchiveFile], depth: int) -> None:
        """Code comes first and small files before large, so that a limit drops the right ones."""
        found = self._sift(listing)
        for entry in sorted(found, key=lambda e: (not _is_code(e), e.size, e.name)):
            if len(found) == 1 and not self.files:
                self._take_sole(entry, depth)
            elif _is_code(entry):
                self._take_code(entry)
            else:
                self._take_other(entry, depth)

    def _sift(self, listing: Iterable[ArchiveFile]) -> list[ArchiveFile]:
        listed = list(listing)
        self._listed += len(listed)
        limits.check_entries(self._listed)
        found = [entry for entry in listed if len(entry.name) <= limits.PATH_CHARACTERS]
        tools = clutter.tool_folders(entry.name for entry in found)
        return [
            entry
            for entry in found
            if not clutter.is_clutter(entry.name) and not clutter.lies_in(entry.name, tools)
        ]

    def _take_sole(self, entry: ArchiveFile, depth: int) -> None:
        """A file on its own is the work, or a zip of it, whatever its name."""
        data = self._read(entry)
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not _ends(entry, _DOCUMENTS):
            self._unzip(entry, data, "", depth)
        else:
            self._keep(entry, data)

    def _take_code(self, entry: ArchiveFile) -> None:
        self._code_files += 1
        if self._code_files > limits.CODE_FILES:
            raise limits.too_many("scripts and notebooks", limits.CODE_FILES)
        try:
            self._keep(entry, self._read(entry))
        except Refused as refusal:
            if refusal.status == "too_large":
                raise
            self.unread.append((refusal.status, refusal.message))

    def _take_other(self, entry: ArchiveFile, depth: int) -> None:
        try:
            if _ends(entry, (".zip",)):
                self._unzip(entry, self._read(entry), entry.name + "/", depth)
            elif self._has_room_for(entry):
                self._keep(entry, self._read(entry))
                self._data_bytes += entry.size
                self._data_files += 1
        except Refused as refusal:
            self.unread.append((refusal.status, refusal.message))

    def _has_room_for(self, entry: ArchiveFile) -> bool:
        return (
            entry.size <= min(limits.DATA_FILE_BYTES, limits.DATA_BYTES - self._data_bytes)
            and self._data_files < limits.DATA_FILES
        )

    def _unzip(self, entry: ArchiveFile, data: bytes, prefix: str, depth: int) -> None:
        if depth >= limits.NESTED_ZIPS:
            message = f"{entry.name} lies inside {limits.NESTED_ZIPS} other zips. Zip only once."
            raise Refused("too_large", message)
        limits.check_entries(self._listed)
        self.take(archive.in_zip(entry.name, data, prefix), depth + 1)

    def _read(self, entry: ArchiveFile) -> bytes:
        if entry.size > limits.FILE_BYTES:
            raise limits.too_large(entry.name, limits.FILE_BYTES)
        if self._bytes + entry.size > limits.TOTAL_BYTES:
            raise limits.too_large("The submission, unpacked,", limits.TOTAL_BYTES)
        self._bytes += entry.size
        return entry.read()

    def _keep(self, entry: ArchiveFile, data: bytes) -> None:
        name = entry.name
        # Two files may have one name once it is made safe. Neither is lost.
        if self.files.get(name, data) != data:
            folder, slash, last = name.rpartition("/")
            name = f"{folder}{slash}{len(self.files)}-{last}"
        self.files[name] = data


def _ends(entry: ArchiveFile, endings: tuple[str, ...]) -> bool:
    return entry.name.lower().endswith(endings)


def _is_code(entry: ArchiveFile) -> bool:
    # Windows hides endings, so that `work.py` is often saved as `work.py.txt`.
    return entry.name.lower().removesuffix(".txt").removesuffix(".json").endswith(CODE_ENDINGS)
