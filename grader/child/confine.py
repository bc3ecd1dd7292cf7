"""Confinement. A parent builds it once, and each child enters it before its job.

Each back end in `grader.sandbox.backends` has its other half here, under the same name.
"""

import os
import sys
from pathlib import Path

from grader.child.start import Start, die_with_parent
from grader.limits import MIB
from grader.protocol.messages import Setup

if sys.platform == "linux":
    import resource

    from landlockpy import AccessFS, Ruleset, Scope

    from grader.child.syscalls import inner_filter, outer_filter


class FileGuard:
    """Keeps a child from files. This one keeps it from none."""

    may_write = True

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def before_fork(self) -> None:
        pass

    def enter(self) -> None:
        pass


class _Landlock(FileGuard):
    # Each child adds a rule to the set that they share, and the next must copy them all.
    _CHILDREN_PER_RULESET = 64

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._ruleset, self._children = self._rules(), 0

    def before_fork(self) -> None:
        self._children += 1
        if self._children % self._CHILDREN_PER_RULESET == 0:
            self._ruleset.close()
            self._ruleset = self._rules()

    def enter(self) -> None:
        # threadpoolctl, and so scikit-learn, finds the loaded libraries here. The descriptor stays
        # open, or the kernel could drop the file and make another that the rule does not cover.
        os.open("/proc/self/maps", os.O_PATH)
        self._ruleset.allow_path("/proc/self/maps", AccessFS.READ_FILE)
        self._ruleset.restrict()
        self._ruleset.close()

    def _rules(self) -> "Ruleset":
        read = AccessFS.READ_FILE | AccessFS.READ_DIR
        make = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
        remove = AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER
        ruleset = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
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
    # An id that no account has, so that only the "other" bits of a file's mode apply to it.
    _ID = 61_803
    # File modes cannot keep it out of /tmp, where it could leave hidden inputs for the next child
    # to print. So it writes nowhere.
    may_write = False

    def __init__(self, setup: Setup) -> None:
        os.chown(setup.scratch, self._ID, self._ID)
        _reach_libraries_by_descriptor()

    def enter(self) -> None:
        os.setgroups([])
        os.setgid(self._ID)
        os.setuid(self._ID)


_GUARDS = {"landlock": _Landlock, "user": _UnprivilegedUser, "none": FileGuard}


class Confinement:
    def __init__(self, start: Start) -> None:
        setup = start.setup
        self._files = _GUARDS[setup.rules.files](setup)
        self._filter = inner_filter(self._files.may_write) if setup.rules.seccomp else None
        # A trusted course gets a limit on memory with each request.
        if sys.platform == "linux" and start.role != "course":
            limit_memory(setup.limits.memory_mib)
            _limit(resource.RLIMIT_FSIZE, setup.limits.scratch_mib * MIB)
            _limit(resource.RLIMIT_NOFILE, 64)
        if sys.platform == "linux":
            _limit(resource.RLIMIT_CORE, 0)
        if setup.rules.seccomp:
            outer_filter().load()

    def before_fork(self) -> None:
        self._files.before_fork()

    def enter(self, parent: int) -> None:
        self._files.enter()
        die_with_parent(parent)  # After any change of user, which would cancel it.
        if self._filter:
            self._filter.load()


def limit_memory(mib: int, for_good: bool = True) -> None:
    """Beyond what this process holds now. On other systems the watchdog sees to it."""
    if sys.platform == "linux":
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        _limit(resource.RLIMIT_AS, pages * resource.getpagesize() + mib * MIB, for_good)


def _limit(kind: int, wish: int, for_good: bool = True) -> None:
    """Children inherit it, and each is counted on its own."""
    hard = resource.getrlimit(kind)[1]
    limit = wish if hard == resource.RLIM_INFINITY else min(wish, hard)
    resource.setrlimit(kind, (limit, limit if for_good else hard))


def _reach_libraries_by_descriptor() -> None:
    """Python may live under a folder that other users cannot pass through, such as /root."""
    for index, folder in enumerate(sys.path):
        if not os.path.isdir(folder) or all(up.stat().st_mode & 1 for up in Path(folder).parents):
            continue
        sys.path[index] = alias = f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
        for module in list(sys.modules.values()):
            paths = getattr(module, "__dict__", {}).get("__path__")
            if isinstance(paths, list):
                paths[:] = [path.replace(f"{folder}/", f"{alias}/", 1) for path in paths]
