"""What a child may read: Python and the installed libraries, less every secret that lies there."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(os.path.abspath(__file__)).parent.parent
_SHARED_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
# The system's, Homebrew's and MacPorts'. Not all of /System, under which the users' files lie too.
_ON_MACOS = (
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/Library/Apple",
    "/opt/homebrew/Cellar",
    "/opt/homebrew/lib",
    "/opt/local/lib",
    "/private/var/db/oah",
    "/private/var/db/timezone",
    "/usr/local/Cellar",
    "/usr/share/locale",
    "/dev/random",
)
_SYSTEM_DATA = (
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/etc/localtime",
    # Libraries count the processors in these.
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/usr/share/fonts",
    "/usr/share/matplotlib",
    "/usr/share/zoneinfo",
)


@cache
def library_folders() -> list[Path]:
    """Where packages are installed. The script's folder and the current one are not among them."""
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    for name in ("numpy", "msgspec"):
        spec = find_spec(name)
        if spec and spec.origin:
            folders.append(Path(spec.origin).parent.parent)
    return list(dict.fromkeys(folder.resolve() for folder in folders if folder.is_dir()))


def system_folders() -> set[Path]:
    prefixes = (sys.base_prefix, sys.base_exec_prefix)
    folders = [*_SHARED_LIBRARIES, *(os.path.join(prefix, sys.platlibdir) for prefix in prefixes)]
    return {Path(folder).resolve() for folder in folders}


def _closed(secrets: Iterable[Path], system: Iterable[Path]) -> set[Path]:
    # Another environment may hold its own copy of the course.
    elsewhere = [path for root in system for path in root.glob("python*/*-packages/grader")]
    return {path.resolve() for path in (*secrets, PACKAGE, *elsewhere)}


def readable_and_withheld(secrets: Iterable[Path]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """For Seatbelt: the folders to read, and the secrets that lie inside them."""
    system = system_folders() | {Path(path).resolve() for path in (*_ON_MACOS, *_SYSTEM_DATA)}
    readable = system.union(library_folders())
    withheld = (one for one in _closed(secrets, system) if any(map(one.is_relative_to, readable)))
    return tuple(sorted(map(str, readable))), tuple(sorted(map(str, withheld)))


def readable_paths(secrets: Iterable[Path]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The paths to read in full, and the library folders that may only be listed.

    Landlock can grant but not withhold, so a folder with a secret in it is granted piece by
    piece. A library folder inside a secret one, such as a course's own environment, stays open.
    """
    libraries, system = set(library_folders()), system_folders()
    closed = _closed(secrets, system)
    above_closed = {parent for path in closed for parent in path.parents}
    pending = [*libraries, *system, *(Path(path).resolve() for path in _SYSTEM_DATA)]
    readable, seen = [], set(closed)
    while pending:
        path = pending.pop()
        if path in seen:
            continue
        seen.add(path)
        if path not in above_closed:
            readable.append(str(path))
        elif os.access(path, os.R_OK):
            # A link needs no rule of its own: it is readable when its target is.
            pending += [path / entry.name for entry in os.scandir(path) if not entry.is_symlink()]
    listable = (libraries | {Path(os.__file__).resolve().parent}) & above_closed
    return tuple(sorted(readable)), tuple(sorted(map(str, listable)))
