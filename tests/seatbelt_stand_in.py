"""`python seatbelt_stand_in.py FAULT ARGUMENTS...` runs the grader as if on a Mac.

It shows how the grader launches, tests and refuses, and nothing about Seatbelt itself. In each
child, Apple's function is replaced by one that reads our profile and enforces it with Linux's
means, less the guard that FAULT names.
"""

import ctypes
import errno
import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import seccompy
from landlockpy import AccessFS, Ruleset

from grader.child import seatbelt
from grader.child.syscalls import by_number

_CALLS = {"network": "connect", "programs": "clone fork vfork clone3", "signals": "kill"}
_REFUSAL = ctypes.c_char_p(b"unbound variable:\n file-clone")
_WORDS = ctypes.POINTER(ctypes.c_char_p)


def may_read(text, parameters, path):
    """As Seatbelt decides it: by the last rule that matches."""
    rules = re.findall(r'\((allow|deny) file-read\*[^(]*\(subpath \(param "(\w+)"', text)
    verdicts = [verdict for verdict, name in rules if Path(path).is_relative_to(parameters[name])]
    return verdicts[-1:] == ["allow"]


def _enforce(fault, text, parameters):
    reading = AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE
    with Ruleset(handled_net=0) as ruleset:
        for path in filter(os.path.isdir, {*parameters.values()} - {parameters["SCRATCH"]}):
            if may_read(text, parameters, path) and not (fault == "numpy" and "-packages" in path):
                ruleset.allow_path(path, reading)
        rights = reading if fault == "scratch" else ruleset.handled_fs
        ruleset.allow_path(parameters["SCRATCH"], rights)
        ruleset.allow_path(sys.executable, AccessFS.READ_FILE | AccessFS.EXECUTE)
        ruleset.allow_path("/", {"reading": reading, "writing": ~reading}.get(fault, 0))
        ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        ruleset.restrict()
    calls = seccompy.Filter()
    for name in by_number(" ".join(_CALLS[one] for one in _CALLS if one != fault)).values():
        calls.errno(name, errno.EPERM)
    calls.load()


def install(fault):
    seccompy.supported()  # It finds the C library, which takes files that will be out of reach.

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_uint64, _WORDS, _WORDS)
    def call(text, flags, words, error):
        if fault == "profile" or flags:
            error[0] = _REFUSAL
            return -1
        listed = []
        while word := words[len(listed)]:
            listed.append(os.fsdecode(word))
        _enforce(fault, text.decode(), dict(zip(listed[::2], listed[1::2], strict=True)))
        return 0

    real, apple = ctypes.CDLL, SimpleNamespace(sandbox_init_with_parameters=call)
    ctypes.CDLL = lambda name, **how: apple if name == seatbelt.LIBRARY else real(name, **how)


if __name__ == "__main__":
    from grader.cli import main
    from grader.sandbox import backends, launch

    os.environ["GRADER_START_METHOD"] = "spawn"
    backends.CANDIDATES[:] = ["seatbelt"]
    backends.has_seccomp, backends.Backend.needs_seccomp = lambda: False, False
    hook = f"__import__('runpy').run_path({__file__!r})['install']({sys.argv.pop(1)!r})\n"
    launch._BOOT = launch._BOOT.replace("getattr(", f"{hook}getattr(")
    main()
