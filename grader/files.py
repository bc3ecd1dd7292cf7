"""Writing files so that a reader never sees half of one."""

import os
from pathlib import Path

from grader.errors import InputError

DRAFT_SUFFIX = ".part"


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{os.getpid()}{DRAFT_SUFFIX}")
    try:
        try:
            draft.write_bytes(data)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Mend that, then run the command again."
        ) from error


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from error
