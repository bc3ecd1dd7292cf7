"""Seatbelt, the sandbox of macOS: our profile, and the call by which a process takes it on."""

import ctypes
import os
from pathlib import PurePosixPath

from grader.protocol.messages import Setup

LIBRARY = "/usr/lib/libSystem.B.dylib"
# The last rule that matches decides. Paths arrive as parameters, so no name can break the syntax.
_PROFILE = """(version 1)
(deny default (with no-log))
; The default leaves these open. They show other processes, or change a file that is only read.
(deny process-info*)
(if (defined? 'nvram*) (deny nvram*))
(if (defined? 'iokit-get-properties) (deny iokit-get-properties))
(if (defined? 'file-link) (deny file-link))
(if (defined? 'file-clone) (deny file-clone))
(if (defined? 'system-fcntl) (deny system-fcntl (fcntl-command 80 110)))

(allow process-info* (target self))
(allow signal (target self))
; Numerical libraries ask about the processor, and Python about the system's version.
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "sysctl.proc_") (sysctl-name "kern.hostname") (sysctl-name "kern.version")
  (sysctl-name "kern.maxfilesperproc") (sysctl-name "kern.usrstack64"))
; OpenMP registers itself under the process's id, which no later child shares.
(allow ipc-posix-shm* (ipc-posix-name (param "OPENMP")))

{reading}
(allow file-read-metadata)
(if (defined? 'file-map-executable) (allow file-map-executable))
(allow file-read* file-write-data (literal "/dev/null"))
(allow file-read* file-write-data file-write-create file-write-unlink (subpath (param "SCRATCH")))
(deny file-write-create (vnode-type SYMLINK))
(deny file-write-unlink (literal (param "SCRATCH")))
"""


def profile(setup: Setup) -> tuple[str, dict[str, str]]:
    """The text and its parameters. A deeper path comes later, and so overrules its folder."""
    rules = [(path, "allow") for path in setup.rules.readable]
    rules += [(path, "deny") for path in setup.rules.withheld]
    rules.sort(key=lambda rule: len(PurePosixPath(rule[0]).parts))
    reading = (
        f'({verdict} file-read* (subpath (param "PATH_{number}")))'
        for number, (_, verdict) in enumerate(rules)
    )
    parameters = {f"PATH_{number}": path for number, (path, _) in enumerate(rules)}
    parameters["SCRATCH"] = setup.scratch
    parameters["OPENMP"] = f"/__KMP_REGISTERED_LIB_{os.getpid()}_{os.getuid()}"
    return _PROFILE.format(reading="\n".join(reading)), parameters


def enter(setup: Setup) -> None:
    """Apple does not document this call, but Chromium and Nix rest on it."""
    text, parameters = profile(setup)
    words = [os.fsencode(word) for pair in parameters.items() for word in pair]
    listed, error = (ctypes.c_char_p * (len(words) + 1))(*words), ctypes.c_char_p()
    call = ctypes.CDLL(LIBRARY).sandbox_init_with_parameters
    if call(text.encode(), ctypes.c_uint64(0), listed, ctypes.byref(error)):
        reason = (error.value or b"no reason was given").decode(errors="replace")
        raise OSError(" ".join(reason.split()))
