"""The ways to keep a child from files, and the choice of the strongest that this machine offers.

This is the grader's half of each. The child's half is in `grader.child.confine`.
"""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from grader.errors import InputError
from grader.protocol.messages import SandboxRules
from grader.sandbox.paths import readable_paths, system_folders

REMEDY = (
    "Grade on Linux 5.13 or later with Landlock and seccomp enabled, or as root in a Linux "
    "container; `grader doctor` shows what this machine offers. If you trust every submission, "
    "pass --unconfined to `grade` or `batch`."
)
# An attribute of a closed path, with the permissions that other users are to get back.
_OPEN_MODE = "user.mlgrader.others"


class Backend:
    """The interface, and also the last resort, which guards nothing."""

    description = "nothing"

    def is_available(self) -> bool:
        return True

    def version(self) -> int:
        return 0

    def rules(self, secrets: Sequence[Path]) -> SandboxRules:
        return SandboxRules("none", has_seccomp())

    def guarding(self, secrets: Sequence[Path]) -> AbstractContextManager[object]:
        """Any change to the machine that the rules rest on. It is undone when the block ends."""
        return nullcontext()


class _Landlock(Backend):
    description = "Landlock"

    def is_available(self) -> bool:
        return self.version() > 0

    def version(self) -> int:
        if sys.platform != "linux":
            return 0
        import landlockpy

        try:
            return landlockpy.abi_version()
        except OSError:  # A container's own filter answers EPERM.
            return 0

    def rules(self, secrets: Sequence[Path]) -> SandboxRules:
        return SandboxRules("landlock", has_seccomp(), *readable_paths(secrets))


class _UnprivilegedUser(Backend):
    description = "an unprivileged user and closed file modes"

    def is_available(self) -> bool:
        return is_root()

    def rules(self, secrets: Sequence[Path]) -> SandboxRules:
        return SandboxRules("user", has_seccomp())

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


# The strongest first.
BACKENDS = {"landlock": _Landlock(), "user": _UnprivilegedUser(), "none": Backend()}


def _strongest() -> Backend:
    return next(backend for backend in BACKENDS.values() if backend.is_available())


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
