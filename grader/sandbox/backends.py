"""The ways to keep a child from files, and the choice of the strongest that this machine offers.

This is the grader's half of each. The child's half is in `grader.child.confine`.
"""

import errno
import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path

from grader.child.start import SANDBOX_USERS, landlock_ruleset
from grader.errors import InputError
from grader.protocol.messages import SandboxRules
from grader.sandbox.paths import readable_and_withheld, readable_paths, system_folders
from grader.sandbox.probe import obstacle_to

_WAYS = {
    "linux": "Grade on Linux 5.13 or later with Landlock and seccomp, or as root in a container",
    "win32": "On Windows, grade in WSL2 (`wsl --install`) or in the container",
}
REMEDY = (
    f"{_WAYS.get(sys.platform, 'Grade on Linux or in the container')}; see docs/machines.md. "
    "If you trust every submission, pass --unconfined to `grade` or `batch`."
)
# An attribute of a closed path, with the permissions that other users are to get back.
_OPEN_MODE = "user.mlgrader.others"
_NO_LANDLOCK = {
    errno.ENOSYS: "this kernel was built without it, is older than 5.13, or is gVisor",
    errno.EOPNOTSUPP: "it is switched off, so add `landlock` to the kernel's `lsm=` boot option",
    errno.EPERM: "a container's filter blocks it, so update the container engine",
}
_CAPABILITIES = {"CHOWN": 0, "DAC_OVERRIDE": 1, "FOWNER": 3, "KILL": 5, "SETGID": 6, "SETUID": 7}
_MOST_HELD_OPEN = 600


class Backend:
    """The interface, and also the last resort, which guards nothing."""

    name = description = "nothing"
    needs_seccomp = sys.platform == "linux"

    def obstacle(self) -> str:
        """Why this machine does not offer it. Empty if it does."""
        return ""

    def rules(self, secrets: Sequence[Path]) -> SandboxRules:
        return SandboxRules("none", has_seccomp())

    def guarding(self, secrets: Sequence[Path]) -> AbstractContextManager[object]:
        """Any change to the machine that the rules rest on. It is undone when the block ends."""
        return nullcontext()


class _Landlock(Backend):
    name = description = "Landlock"

    def obstacle(self) -> str:
        try:
            _landlock_abi()
        except OSError as error:
            return _NO_LANDLOCK.get(error.errno or 0, str(error))
        return ""

    def rules(self, secrets: Sequence[Path]) -> SandboxRules:
        paths = readable_paths(secrets)
        return SandboxRules("landlock", has_seccomp(), *paths, landlock_abi=_landlock_abi())

    @contextmanager
    def guarding(self, secrets: Sequence[Path]) -> Iterator[None]:
        """A 9p disk, such as WSL2's /mnt/c, forgets the rule for a path that nobody holds open."""
        is_9p = " - 9p " in _read_or_empty("/proc/self/mountinfo")
        root = os.stat("/").st_dev
        with ExitStack() as stack:
            paths = [path for part in readable_paths(secrets) for path in part] if is_9p else []
            apart = [
                path for path in paths if os.path.exists(path) and os.stat(path).st_dev != root
            ]
            for path in apart[:_MOST_HELD_OPEN]:
                with suppress(OSError):
                    stack.callback(os.close, os.open(path, os.O_PATH))
            yield


def _landlock_abi() -> int:
    """The newest version that works. Some kernels report one that they have only in part."""
    import landlockpy

    for abi in range(landlockpy.abi_version(), 1, -1):
        with suppress(OSError):
            landlock_ruleset(abi).close()
            return abi
    landlock_ruleset(1).close()
    return 1


def _read_or_empty(path: str) -> str:
    with suppress(OSError):
        return Path(path).read_text(errors="replace")
    return ""


class _Seatbelt(Backend):
    name = description = "Seatbelt"
    needs_seccomp = False

    def __init__(self) -> None:
        self._trial = cache(lambda: obstacle_to(self.rules([])))

    def obstacle(self) -> str:
        """Apple changes its rules without notice, and `check` must still run if ours fail."""
        return self._trial()

    def rules(self, secrets: Sequence[Path]) -> SandboxRules:
        readable, withheld = readable_and_withheld(secrets)
        return SandboxRules("seatbelt", readable=readable, withheld=withheld)


class _UnprivilegedUser(Backend):
    name, description = "Other user", "an unprivileged user and closed file modes"

    def obstacle(self) -> str:
        if not is_root():
            return "the grader is not root"
        found = re.search(r"CapEff:\s*(\w+)", _read_or_empty("/proc/self/status"))
        held = int(found[1], 16) if found else -1
        if lacking := [f"CAP_{name}" for name, bit in _CAPABILITIES.items() if not held >> bit & 1]:
            return f"root lacks {', '.join(lacking)} here"
        ids = [int(word) for word in _read_or_empty("/proc/self/uid_map").split()]
        spans = [range(one, one + count) for one, count in zip(ids[::3], ids[2::3], strict=True)]
        if spans and not any(SANDBOX_USERS[0] in span for span in spans):
            return f"this user namespace has no user {SANDBOX_USERS[0]}"
        return ""

    def rules(self, secrets: Sequence[Path]) -> SandboxRules:
        is_open = bool(os.stat("/proc/self/environ").st_mode & stat.S_IROTH)  # As under gVisor.
        return SandboxRules("user", has_seccomp(), open_processes=is_open)

    @contextmanager
    def guarding(self, secrets: Sequence[Path]) -> Iterator[None]:
        paths = {path.resolve() for path in secrets if path.exists()}
        closed: list[Path] = []
        with ExitStack() as stack:
            for path in sorted(paths):  # A folder comes before what it holds.
                if is_shared(path):
                    continue
                try:
                    stack.enter_context(_closed_to_others(path))
                    closed.append(path)
                except OSError as error:
                    if not any(map(path.is_relative_to, closed)):
                        raise InputError(
                            f"Refusing to grade, because {path} cannot be closed to other users "
                            f"({error.strerror}), so a submission could read it. Copy it to a "
                            f"disk that can be written to. {REMEDY}"
                        ) from error
            yield


BACKENDS = {
    "landlock": _Landlock(),
    "user": _UnprivilegedUser(),
    "seatbelt": _Seatbelt(),
    "none": Backend(),
}
# Those of this system, the strongest first.
CANDIDATES = {"linux": ["landlock", "user"], "darwin": ["seatbelt"]}.get(sys.platform, [])


def _strongest() -> Backend:
    usable = (name for name in CANDIDATES if not BACKENDS[name].obstacle())
    return BACKENDS[next(usable, "none")]


def best_effort_rules(secrets: Sequence[Path]) -> SandboxRules:
    """As much as can be had without changing a file's mode. It is enough for one's own code."""
    return _strongest().rules(secrets)


@contextmanager
def strongest_rules(secrets: Sequence[Path]) -> Iterator[SandboxRules]:
    """Rules that keep children from `secrets` for as long as the block lasts."""
    backend = _strongest()
    with backend.guarding(secrets):
        yield backend.rules(secrets)


def has_seccomp() -> bool:
    if sys.platform != "linux":
        return False
    import seccompy

    try:
        return seccompy.supported()
    except OSError:
        return False


def is_root() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0


def is_shared(path: Path) -> bool:
    """Closing /tmp or /usr would stop the rest of the machine."""
    is_system = any(folder.is_relative_to(path) for folder in system_folders())
    return is_system or bool(path.stat().st_mode & stat.S_ISVTX)


@contextmanager
def _closed_to_others(path: Path) -> Iterator[None]:
    import fcntl

    descriptor = os.open(path, os.O_RDONLY)
    try:
        # The lock tells a run that ends first that another still needs the path closed.
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        mode = stat.S_IMODE(os.stat(descriptor).st_mode)
        with suppress(OSError, IndexError):  # A run that is going on, or was killed, left a note.
            mode |= os.getxattr(descriptor, _OPEN_MODE)[0] & stat.S_IRWXO
        if mode & stat.S_IRWXO:
            with suppress(OSError):
                os.setxattr(descriptor, _OPEN_MODE, bytes([mode & stat.S_IRWXO]))
            os.chmod(descriptor, mode & ~stat.S_IRWXO)
        if os.stat(descriptor).st_mode & stat.S_IRWXO:
            raise OSError(0, "its disk ignores file modes")
        try:
            yield
        finally:
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.chmod(descriptor, mode)
                os.removexattr(descriptor, _OPEN_MODE)
    finally:
        os.close(descriptor)
