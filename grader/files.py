"""Writing files, so that a reader never sees half of one, and zips."""

import io
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from grader.errors import InputError

DRAFT_SUFFIX = ".part"


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{os.getpid()}{DRAFT_SUFFIX}")
    try:
        try:
            draft.unlink(missing_ok=True)  # A link of that name would be written through.
            draft.write_bytes(data)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Fix that, then run the command again."
        ) from error


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from error


def zip_bytes(
    files: Iterable[tuple[str, bytes]], comment: bytes = b"", executable: Collection[str] = ()
) -> bytes:
    """The date is fixed, so the same files always give the same zip."""
    import zipfile

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, data in files:
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # Unix, so that the modes count whatever machine wrote them.
            info.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
