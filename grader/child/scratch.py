"""The one folder that a child may write to. It is emptied before the next child starts."""

import math
import os
import secrets

_MAX_ENTRIES = 1000


def empty(scratch: str) -> None:
    """Folders are lifted to the top one level at a time, so no depth or mode can resist."""
    while entries := list(os.scandir(scratch)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
                continue
            os.chmod(entry, 0o700)
            for inner in list(os.scandir(entry)):
                if inner.is_dir(follow_symlinks=False):
                    os.chmod(inner, 0o700)
                os.rename(inner, os.path.join(scratch, secrets.token_hex()))
            os.rmdir(entry)


def size_of(scratch: str) -> float:
    """In bytes; infinite when there are too many entries to count."""
    folders, size, count = [scratch], 0, 0
    while folders:
        try:
            for entry in os.scandir(folders.pop()):
                size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
                if count > _MAX_ENTRIES:
                    return math.inf
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # A folder made unreadable, or too deep to name, could hide anything.
            return math.inf
    return size
