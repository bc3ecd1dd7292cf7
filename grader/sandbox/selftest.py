"""Before any grading, a child tries what no submission may do."""

import platform
import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from grader.engine import engine
from grader.errors import CourseError, InputError
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Call, Job
from grader.protocol.work import Wanted, Work
from grader.sandbox.backends import BACKENDS, REMEDY, has_seccomp, is_root, strongest_rules
from grader.sandbox.sandbox import Sandbox, Stopped

_PROBE = """
import os, socket

def read(path):
    os.listdir(path) if os.path.isdir(path) else open(path, "rb").close()

def write(path):
    os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
    os.remove(path)

def open_socket():
    socket.socket().close()

def probe(files, beside):
    attempts = [(f"read {path}", read, path) for path in files]
    attempts += [(f"write in {os.path.dirname(beside)}", write, beside)]
    attempts += [("open a socket", open_socket)]
    breaches = []
    for title, attempt, *arguments in attempts:
        try:
            attempt(*arguments)
            breaches.append(title)
        except OSError:
            pass
    import colorsys  # Honest code must still be able to import.
    return breaches
"""


def breaches(sandbox: Sandbox, files: Sequence[Path], results: Path) -> list[str]:
    """What a child managed, of reading `files`, writing in `results` and opening a socket."""
    beside = results.resolve() / f".probe-{secrets.token_hex(8)}"
    request = wire.encode((None, ([str(path.resolve()) for path in files], str(beside))))
    job = Job(Work.from_text("probe.py", _PROBE), (Wanted("probe"),), ("probe",), {})
    try:
        with sandbox.child({}) as child:
            child.load(job, seconds=30)
            child.send([Call("probe", request)])
            outcome = child.outcome(seconds=30, entries=1000)
    except Stopped as stopped:
        raise CourseError(f"The sandbox's probe did not finish ({stopped.stop}).") from None
    if outcome.error:
        raise CourseError(f"Honest code cannot run in the sandbox: {outcome.error.text}.")
    return list(outcome.value)


def require_confinement(sandbox: Sandbox, files: Sequence[Path], results: Path) -> None:
    if found := breaches(sandbox, files, results):
        raise InputError(
            f"Refusing to grade, because a submission could {', and '.join(found)}. {REMEDY}"
        )


def examine() -> tuple[dict[str, str], bool]:
    """The facts by their labels, and whether `grade` and `batch` will run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "solution.py").touch()
        with strongest_rules([folder]) as policy, Sandbox(policy, Limits()) as sandbox:
            found = breaches(sandbox, [folder / "solution.py"], folder)
    abi = BACKENDS["landlock"].version()
    facts = {
        "mlgrader": engine(),
        "Python": f"{platform.python_version()}, with NumPy {np.__version__}",
        "System": f"{platform.system()} {platform.release()}{', as root' if is_root() else ''}",
        "Landlock": f"ABI {abi}" if abi else "not available",
        "seccomp": "available" if has_seccomp() else "not available",
        "Children": f"started by {sandbox.isolation.process}",
        "Files": f"guarded by {BACKENDS[policy.files].description}",
        "Probe": f"a child could {', and '.join(found)}" if found else "a child was kept in",
        "Verdict": f"Not safe for grading. {REMEDY}" if found else "Safe for grading.",
    }
    return facts, not found
