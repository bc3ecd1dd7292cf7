"""What a child is told as it starts, and how it is kept from outliving its parent."""

import ctypes
import os
import signal
import site
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct

from grader.protocol.messages import Setup

# A student's code, a course's code that came in a kit, or that of a course which the user trusts.
# A `notebook` process is served by the first module that it imports.
Role = Literal["student", "kit", "course", "notebook"]
# Ids that systemd keeps free of accounts, and that a rootless container still maps.
SANDBOX_USERS = range(61_803, 62_827)
_PR_SET_PDEATHSIG = 1


class Start(Struct, frozen=True):
    """The first message to a fork server or a spawned child."""

    setup: Setup
    role: Role
    # Modules to import before confinement, which a fork server does once for all its children.
    imports: tuple[str, ...]
    # Those of the process that asked, which a fork server cannot inherit from it.
    cores: tuple[int, ...] = ()
    scheduler: int = 0


def load_trusted(
    folder: str, path: list[str], environment: dict[str, str], load: Callable[[], Any]
) -> Any:
    """Give a course the folder, the import path and the environment that the grader has."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    site.main()  # Editable installs hook into `import` here.
    sys.path[:] = path
    return load()


def landlock_ruleset(abi: int) -> Any:
    """An empty one, which denies all that this version of Landlock knows of."""
    import landlockpy

    return landlockpy.Ruleset(
        handled_fs=landlockpy.fs_for_abi(abi),
        handled_net=landlockpy.net_for_abi(abi),
        scoped=landlockpy.scope_for_abi(abi),
    )


if sys.platform == "linux":
    _prctl = ctypes.CDLL(None).prctl

    def die_with_parent(parent: int) -> None:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)

else:
    import threading
    import time

    import psutil

    def die_with_parent(parent: int) -> None:
        def wait() -> None:
            if sys.platform == "win32":
                with suppress(psutil.NoSuchProcess):
                    psutil.Process(parent).wait()
            else:  # Seatbelt hides other processes, but an orphan gets a new parent.
                while os.getppid() == parent:
                    time.sleep(0.5)
            os._exit(1)

        threading.Thread(target=wait, daemon=True).start()
