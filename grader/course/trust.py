"""The courses that this user lets the grader run. A course is code, and a hand-in can pose as one.

An author edits a course all day, so trust cannot rest on its contents. It rests on its real path
and on a random token kept in it, which a hand-in unpacked at that path later does not have.
"""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path

from grader.errors import InputError
from grader.files import make_folder, write_atomically

TOKEN_FILE = ".grader-trust"


def is_trusted(root: Path) -> bool:
    try:
        return _record(root).read_bytes() == _entry(root)
    except (OSError, InputError):
        return False


def trust(root: Path) -> None:
    if not _token(root):
        # Nothing can be unpacked over a read-only course either, so its path is enough.
        with suppress(InputError):
            write_atomically(root / TOKEN_FILE, f"{secrets.token_hex(16)}\n".encode())
    make_folder(_record(root).parent)
    write_atomically(_record(root), _entry(root))


def withdraw(root: Path) -> bool:
    """False if there was no trust to withdraw."""
    try:
        _record(root).unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise InputError(f"Cannot remove {_record(root)}: {error.strerror}.") from error
    return True


def _record(root: Path) -> Path:
    """One file for each course, so that commands which run at once lose none."""
    # A relative setting would put the records inside whichever hand-in we stand in.
    config = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    config = config if config.is_absolute() else Path(os.path.expanduser("~/.config"))
    if not config.is_absolute():
        raise InputError("There is no home folder in which to record trust. Set XDG_CONFIG_HOME.")
    return config / "mlgrader" / "trusted" / hashlib.sha256(bytes(root.resolve())).hexdigest()


def _entry(root: Path) -> bytes:
    return bytes(root.resolve()) + b"\n" + _token(root)


def _token(root: Path) -> bytes:
    path = root / TOKEN_FILE
    with suppress(OSError):
        # A link could borrow the token of the course that was moved away.
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                return file.read(100)
    return b""
