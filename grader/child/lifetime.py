"""No process of ours outlives the one that started it."""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1

if sys.platform == "linux":
    _prctl = ctypes.CDLL(None).prctl

    def die_with_parent(parent: int) -> None:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)

else:
    import threading

    import psutil

    def die_with_parent(parent: int) -> None:
        def wait() -> None:
            psutil.Process(parent).wait()
            os._exit(1)

        threading.Thread(target=wait, daemon=True).start()
