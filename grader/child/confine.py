"""Confinement. A parent builds it once, and each child enters it before its job.

Each back end in `grader.sandbox.backends` has its other half here, under the same name. The
libraries for Linux are imported on first use, since a course process needs none of them.
"""

import os
import socket
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from grader.child import seatbelt
from grader.child.start import SANDBOX_USERS, Start, die_with_parent, landlock_ruleset
from grader.limits import MIB
from grader.protocol.messages import Setup

if sys.platform != "win32":
    import resource


class FileGuard:
    """Keeps a child from files. This one keeps it from none."""

    name = "nothing"
    # The system calls that this guard cannot keep to the scratch folder, and who makes them.
    brokered = ""
    user: int | None = None
    aliases: tuple[str, ...] = ()

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def before_fork(self) -> None:
        pass

    def enter(self) -> None:
        pass


class _Landlock(FileGuard):
    name = "Landlock"
    # Each child adds a rule to the set that they share, and the next must copy them all.
    _CHILDREN_PER_RULESET = 64

    def __init__(self, setup: Setup) -> None:
        from landlockpy import AccessFS

        from grader.child.syscalls import MOVING

        super().__init__(setup)
        self._access = AccessFS
        self._ruleset, self._children = self._rules(), 0
        self.brokered = MOVING if setup.rules.landlock_abi < 2 else ""

    def before_fork(self) -> None:
        self._children += 1
        if self._children % self._CHILDREN_PER_RULESET == 0:
            self._ruleset.close()
            self._ruleset = self._rules()

    def enter(self) -> None:
        # threadpoolctl, and so scikit-learn, finds the loaded libraries here. The descriptor stays
        # open, or the kernel could drop the file and make another that the rule does not cover.
        os.open("/proc/self/maps", os.O_PATH)
        self._ruleset.allow_path("/proc/self/maps", self._access.READ_FILE)
        # The filter has already set this, in the way that every kernel understands.
        self._ruleset.restrict(no_new_privs=not self.setup.rules.seccomp)
        self._ruleset.close()

    def _rules(self) -> Any:
        from landlockpy import AccessFS

        read = AccessFS.READ_FILE | AccessFS.READ_DIR
        make = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
        remove = AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER
        ruleset = landlock_ruleset(self.setup.rules.landlock_abi)
        for path in self.setup.rules.readable:
            try:
                ruleset.allow_path(path, read if os.path.isdir(path) else AccessFS.READ_FILE)
            except (FileNotFoundError, PermissionError):
                continue
        for path in self.setup.rules.listable:
            ruleset.allow_path(path, AccessFS.READ_DIR)
        ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        ruleset.allow_path(self.setup.scratch, read | make | remove)
        return ruleset


class _UnprivilegedUser(FileGuard):
    """Its id is one that no account has, so only the "other" bits of a file's mode apply to it."""

    name = "the change of user"
    user: int

    def __init__(self, setup: Setup) -> None:
        from grader.child.syscalls import READING, WRITING

        # It could otherwise leave hidden inputs in /tmp, for the next child to print.
        self.brokered = f"{WRITING} {READING}" if setup.rules.open_processes else WRITING
        self._claim = socket.socket(socket.AF_UNIX)
        self.user = _unused_id(self._claim)
        os.chown(setup.scratch, self.user, self.user)
        self.aliases = _reach_libraries_by_descriptor()

    def enter(self) -> None:
        self._claim.close()
        os.setgroups([])
        os.setgid(self.user)
        os.setuid(self.user)


class _Seatbelt(FileGuard):
    name = "Seatbelt"

    def enter(self) -> None:
        seatbelt.enter(self.setup)


_GUARDS = {
    "landlock": _Landlock,
    "user": _UnprivilegedUser,
    "seatbelt": _Seatbelt,
    "none": FileGuard,
}


class Confinement:
    def __init__(self, start: Start) -> None:
        setup = start.setup
        self._files = files = _GUARDS[setup.rules.files](setup)
        self._filter = self._broker = None
        if setup.rules.seccomp:
            from grader.child.broker import Broker
            from grader.child.syscalls import by_number, inner_filter

            calls = by_number(files.brokered)
            self._filter = inner_filter(calls.values())
            self._broker = (
                Broker(setup.scratch, calls, files.user, files.aliases) if calls else None
            )
        if sys.platform != "win32":
            _limit(resource.RLIMIT_CORE, 0)
            if start.role != "course":  # That gets a limit on memory with each request.
                limit_memory(setup.limits.memory_mib)
                _limit(resource.RLIMIT_FSIZE, setup.limits.scratch_mib * MIB)
                _limit(resource.RLIMIT_NOFILE, 64)
        if setup.rules.seccomp:
            _outer_filter().load()

    def before_fork(self) -> None:
        self._files.before_fork()
        if self._broker:
            self._broker.before_fork()

    def after_fork(self, child: int, control: socket.socket) -> None:
        """In the server. It may last until the grader has more to say."""
        if self._broker:
            self._broker.serve_until(control, child)

    def enter(self, parent: int) -> None:
        try:
            self._files.enter()
        except OSError as error:
            raise OSError(f"{self._files.name} failed: {error}") from error
        die_with_parent(parent)  # After any change of user, which would cancel it.
        if self._broker:
            self._broker.enter()
        if self._filter:
            self._filter.load()


def prepare_confinement() -> None:
    """What every fork server would otherwise do for itself."""
    import landlockpy
    import seccompy

    # Each package runs `ldconfig` at its first use. A failure comes again where it counts.
    for step in (landlockpy.abi_version, seccompy.supported, _outer_filter):
        with suppress(Exception):
            step()


@cache
def _outer_filter() -> Any:
    from grader.child.syscalls import outer_filter

    return outer_filter()


def _unused_id(claim: socket.socket) -> int:
    """Children with one id could read each other's scratch folders. A socket's name reserves it."""
    for user in SANDBOX_USERS:
        with suppress(OSError):
            claim.bind(f"\0mlgrader-user-{user}")
            return user
    raise OSError("no user id is free for a submission")


def limit_memory(mib: int, for_good: bool = True) -> None:
    """Beyond what this process holds now. On other systems the watchdog sees to it."""
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb", buffering=0) as file:
            pages = int(file.read(100).split()[0])
        _limit(resource.RLIMIT_AS, pages * resource.getpagesize() + mib * MIB, for_good)


def _limit(kind: int, wish: int, for_good: bool = True) -> None:
    """Children inherit it, and each is counted on its own."""
    hard = resource.getrlimit(kind)[1]
    limit = wish if hard == resource.RLIM_INFINITY else min(wish, hard)
    resource.setrlimit(kind, (limit, limit if for_good else hard))


def _reach_libraries_by_descriptor() -> tuple[str, ...]:
    """Python may live under a folder that other users cannot pass through, such as /root."""
    for index, folder in enumerate(sys.path):
        if not os.path.isdir(folder) or all(up.stat().st_mode & 1 for up in Path(folder).parents):
            continue
        sys.path[index] = alias = f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
        for module in list(sys.modules.values()):
            paths = getattr(module, "__dict__", {}).get("__path__")
            if isinstance(paths, list):
                paths[:] = [path.replace(f"{folder}/", f"{alias}/", 1) for path in paths]
    return tuple(folder for folder in sys.path if folder.startswith("/proc/self/fd/"))
