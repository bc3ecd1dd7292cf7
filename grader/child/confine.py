"""Confinement on Linux. A parent builds it once, and each child enters it before its job."""

import os
import resource
import sys
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope

from grader.child.lifetime import die_with_parent
from grader.child.syscalls import inner_filter, outer_filter
from grader.limits import MIB, Limits
from grader.protocol.messages import Setup

_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_WRITE = (
    AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)
# An id that no account has, so that only the "other" bits of a file's mode apply to it.
_STRANGER = 61_803


class Confinement:
    def __init__(self, setup: Setup) -> None:
        policy = setup.policy
        self._ruleset = _landlock_rules(setup) if policy.files == "landlock" else None
        self._as_stranger = policy.files == "user"
        if self._as_stranger:
            os.chown(setup.scratch, _STRANGER, _STRANGER)
            _reach_libraries_by_descriptor()
        # File modes cannot keep a stranger out of /tmp, where it could leave hidden inputs for
        # the next child to print. So a stranger writes nowhere.
        self._filter = inner_filter(not self._as_stranger) if policy.seccomp else None
        _limit_resources(setup.limits)
        if policy.seccomp:
            outer_filter().load()

    def enter(self, parent: int) -> None:
        if self._as_stranger:
            os.setgroups([])
            os.setgid(_STRANGER)
            os.setuid(_STRANGER)
        die_with_parent(parent)  # After the change of user, which would cancel it.
        if self._ruleset:
            self._ruleset.restrict()
            self._ruleset.close()
        if self._filter:
            self._filter.load()


def _limit_resources(limits: Limits) -> None:
    """Children inherit these, and each is counted on its own."""
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    wishes = {
        resource.RLIMIT_AS: pages * resource.getpagesize() + limits.memory_mib * MIB,
        resource.RLIMIT_FSIZE: limits.scratch_mib * MIB,
        resource.RLIMIT_NOFILE: 64,
        resource.RLIMIT_CORE: 0,
    }
    for kind, wish in wishes.items():
        hard = resource.getrlimit(kind)[1]
        limit = wish if hard == resource.RLIM_INFINITY else min(wish, hard)
        resource.setrlimit(kind, (limit, limit))


def _landlock_rules(setup: Setup) -> Ruleset:
    ruleset = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    for path in setup.policy.readable:
        try:
            ruleset.allow_path(path, _READ if os.path.isdir(path) else AccessFS.READ_FILE)
        except (FileNotFoundError, PermissionError):
            continue
    for path in setup.policy.listable:
        ruleset.allow_path(path, AccessFS.READ_DIR)
    ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
    ruleset.allow_path(setup.scratch, _READ | _WRITE)
    return ruleset


def _reach_libraries_by_descriptor() -> None:
    """Python may live under a folder that a stranger cannot pass through, such as /root."""
    for index, folder in enumerate(sys.path):
        if not os.path.isdir(folder) or all(up.stat().st_mode & 1 for up in Path(folder).parents):
            continue
        sys.path[index] = alias = f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
        for module in list(sys.modules.values()):
            paths = getattr(module, "__dict__", {}).get("__path__")
            if isinstance(paths, list):
                paths[:] = [path.replace(f"{folder}/", f"{alias}/", 1) for path in paths]
