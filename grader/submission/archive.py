"""The files of a folder or a zip, listed alike. No link is followed and nothing is extracted."""

import functools
import io
import os
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from grader.submission import limits
from grader.submission.clutter import is_clutter, is_clutter_folder
from grader.submission.limits import Refused
from grader.text import decode, is_western, printable

_OPEN_FLAGS = sum(getattr(os, f"O_{f}", 0) for f in ("RDONLY", "NOFOLLOW", "NONBLOCK", "BINARY"))
ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, struct.error),
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError),
)
_ENCRYPTED = 0x1
_UTF8 = 0x800
_WINDOWS_JUNCTION = 0xA0000003


class ArchiveFile(NamedTuple):
    """A file not yet read. `read` gives at most `size` bytes, or raises `Refused`."""

    name: str
    size: int
    read: Callable[[], bytes]


def safe_name(name: str) -> str:
    """A relative path that stays inside its folder on any system."""
    parts = printable(unicodedata.normalize("NFC", name)).replace("\\", "/").split("/")
    kept = (part.replace(":", "_") for part in parts if part.strip(". "))
    return "/".join(kept).replace("\n", " ") or "file"


def _refusing(name: str, reason: str) -> ArchiveFile:
    def read() -> bytes:
        raise Refused("unreadable", f"{name} {reason}")

    return ArchiveFile(name, 0, read)


def _link(name: str) -> ArchiveFile:
    return _refusing(name, "is a link, which the grader does not follow. Hand in the file itself.")


def is_link(path: str) -> bool:
    with suppress(OSError):
        status = os.lstat(path)
        is_junction = getattr(status, "st_reparse_tag", 0) == _WINDOWS_JUNCTION
        return is_junction or stat.S_ISLNK(status.st_mode)
    return False


def on_disk(path: str, name: str) -> ArchiveFile:
    if is_link(path):
        return _link(name)
    try:
        status = os.lstat(path)
    except OSError as error:
        return _refusing(name, f"cannot be read: {error.strerror}.")
    if not stat.S_ISREG(status.st_mode):
        return _refusing(name, "is not an ordinary file.")

    def read() -> bytes:
        try:
            with open(os.open(path, _OPEN_FLAGS), "rb") as file:
                return file.read(status.st_size)
        except OSError as error:
            raise Refused("unreadable", f"{name} cannot be read: {error.strerror}.") from error

    return ArchiveFile(name, status.st_size, read)


def in_folder(top: str) -> Iterator[ArchiveFile]:
    pending = [(top, "")]
    count = 0
    while pending:
        folder, prefix = pending.pop()
        try:
            with os.scandir(folder) as scan:
                for item in scan:
                    limits.check_entries(count := count + 1)
                    name = prefix + safe_name(item.name)
                    if not item.is_dir(follow_symlinks=False) or is_link(item.path):
                        yield on_disk(item.path, name)
                    elif not is_clutter_folder(item.name) and len(name) < limits.PATH_CHARACTERS:
                        pending.append((item.path, name + "/"))
        except OSError as error:
            yield _refusing(prefix.rstrip("/") or "The folder", f"is unreadable: {error.strerror}.")


def in_class_folder(top: str, members: dict[str, str]) -> Iterator[ArchiveFile]:
    @functools.cache
    def behind_link(folder: str) -> bool:
        if not folder:
            return False
        return is_link(os.path.join(top, folder)) or behind_link(folder.rpartition("/")[0])

    for member, given in members.items():
        name = safe_name(given)
        if is_clutter(name) or len(member) > limits.PATH_CHARACTERS or member.count("/") > 100:
            continue
        leaves = os.path.isabs(member) or ".." in member.split("/")
        if leaves or behind_link(member.rpartition("/")[0]):
            yield _link(name)
        else:
            yield on_disk(os.path.join(top, member), name)


class _Guarded(io.BytesIO):
    """Refuses a huge table of contents, which `zipfile` would turn into objects all at once."""

    def read(self, size: int | None = -1) -> bytes:
        start = self.tell()
        is_directory = super().read(4) == b"PK\x01\x02"
        self.seek(start)
        if is_directory and (size or 0) > limits.ZIP_DIRECTORY_BYTES:
            raise limits.too_many("files and folders", limits.ENTRIES)
        return super().read(size)


def in_zip(name: str, data: bytes, prefix: str) -> list[ArchiveFile]:
    try:
        archive = zipfile.ZipFile(_Guarded(data))
    except ZIP_ERRORS as error:
        raise Refused("unreadable", f"{name} is a damaged or cut-off zip. Zip it again.") from error
    limits.check_entries(len(archive.filelist))
    return [
        zip_member(archive, info, prefix + safe_name(readable_name(info)))
        for info in archive.infolist()
        if not info.filename.endswith(("/", "\\"))
    ]


def in_class_zip(path: str, members: dict[str, str]) -> Iterator[ArchiveFile]:
    try:
        status = os.stat(path)
        archive = _class_zip(path, os.getpid(), status.st_mtime_ns, status.st_size)
        for member, given in members.items():
            yield zip_member(archive, archive.getinfo(member), safe_name(given))
    except (*ZIP_ERRORS, KeyError) as error:
        raise Refused("unreadable", f"The class's zip cannot be read: {error}.") from error


@functools.lru_cache(maxsize=2)
def _class_zip(path: str, _process: int, _changed: int, _size: int) -> zipfile.ZipFile:
    """Each process opens its own, since a forked one would share the parent's file offset."""
    return zipfile.ZipFile(path)


def zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> ArchiveFile:
    if stat.S_ISLNK(info.external_attr >> 16):
        return _link(name)
    if info.flag_bits & _ENCRYPTED:
        return _refusing(name, "is locked with a password. Zip it again without one.")
    # For other methods, `zipfile` puts no bound on what a single read unpacks.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _refusing(name, "is compressed by an unusual method. Make an ordinary zip.")

    def read() -> bytes:
        try:
            with archive.open(info) as stream:
                return stream.read(info.file_size)
        except ZIP_ERRORS as error:
            raise Refused("unreadable", f"{name} is damaged in its zip. Zip it again.") from error

    return ArchiveFile(name, info.file_size, read)


def readable_name(info: zipfile.ZipInfo) -> str:
    """A letter in a code page that cannot be told becomes U+FFFD, never another letter."""
    if info.flag_bits & _UTF8 or info.filename != info.orig_filename.replace(os.sep, "/"):
        return info.filename
    # Unless told otherwise `zipfile` assumes code page 437. macOS writes UTF-8 without saying so,
    # and Windows its own code page, which in the West has its letters where 850 has them.
    data = info.filename.encode("cp437")
    return decode(data, ["cp850"], is_western) or data.decode("ascii", "replace")
