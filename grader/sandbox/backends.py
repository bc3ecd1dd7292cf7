"""The strongest confinement that this machine offers."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from grader.protocol.messages import SandboxRules
from grader.sandbox.paths import readable_paths, system_folders


def landlock_abi() -> int:
    if sys.platform != "linux":
        return 0
    import landlockpy

    try:
        return landlockpy.abi_version()
    except OSError:  # A container's own filter answers EPERM.
        return 0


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


def best_effort_rules(secrets: Sequence[Path]) -> SandboxRules:
    """As much as can be had without touching a file. It is enough for one's own code."""
    if landlock_abi():
        return SandboxRules("landlock", has_seccomp(), *readable_paths(secrets))
    return SandboxRules("none", has_seccomp())


@contextmanager
def strongest_rules(secrets: Sequence[Path]) -> Iterator[SandboxRules]:
    """A policy that keeps children from `secrets` for as long as the block lasts."""
    if landlock_abi() or not is_root():
        yield best_effort_rules(secrets)
        return
    with ExitStack() as stack:
        for path in dict.fromkeys(path.resolve() for path in secrets if path.exists()):
            if not _is_shared(path):
                stack.enter_context(_closed_to_others(path))
        yield SandboxRules("user", has_seccomp())


def _is_shared(path: Path) -> bool:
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
        with suppress(OSError):  # On a read-only disk the probe decides whether this matters.
            os.chmod(descriptor, mode & ~stat.S_IRWXO)
        try:
            yield
        finally:
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.chmod(descriptor, mode)
    finally:
        os.close(descriptor)
