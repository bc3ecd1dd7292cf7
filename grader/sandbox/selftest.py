"""Before any grading, a child tries what no submission may do."""

import platform
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from grader.engine import engine
from grader.errors import CourseError, InputError
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Call, Job
from grader.protocol.work import Wanted, Work
from grader.sandbox.backends import (
    BACKENDS,
    REMEDY,
    has_seccomp,
    is_root,
    is_shared,
    strongest_rules,
)
from grader.sandbox.paths import library_folders, system_folders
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


_WORK = (".py", ".ipynb", ".zip", ".json", ".csv")
_FILES_TRIED = 3


def _samples(private: Sequence[Path]) -> Iterator[Path]:
    """The folders of the class and the results, and a few of the files in each."""
    libraries = (*library_folders(), *system_folders())
    for path in filter(Path.exists, private):
        # Names in /tmp and among the libraries can be listed. What counts is the work there.
        if not is_shared(path) and not any(map(path.resolve().is_relative_to, libraries)):
            yield path
        for pattern in ("*", "*/*") if path.is_dir() else ():
            files = (one.resolve() for one in path.glob(pattern) if one.suffix in _WORK)
            own = (one for one in files if not any(map(one.is_relative_to, libraries)))
            yield from islice(filter(Path.is_file, own), _FILES_TRIED)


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


def require_confinement(
    sandbox: Sandbox, files: Sequence[Path], results: Path, private: Sequence[Path] = ()
) -> None:
    """`files` are the course's secrets, and `private` is where classmates' work and marks lie."""
    samples = list(dict.fromkeys([*files, *_samples([*private, results])]))
    if fault := _fault(sandbox, breaches(sandbox, samples, results)):
        raise InputError(f"Refusing to grade, because {fault}. {_remedy(sandbox)}")


def _fault(sandbox: Sandbox, found: list[str]) -> str:
    """A missing guard is a fault even if the probe got nowhere, as it tries only a few things."""
    causes = []
    if not sandbox.isolation.seccomp:
        causes.append("seccomp is not available")
    if sandbox.isolation.files == "none":
        causes.append("Landlock is not available and the grader is not root")
    if found:
        shown = found if len(found) < 5 else [*found[:2], *found[-2:]]
        causes.append(f"a submission could {', and '.join(shown)}")
    return "; ".join(causes)


def _remedy(sandbox: Sandbox) -> str:
    if sandbox.isolation.files == "user" and sandbox.isolation.seccomp:
        return f"Move the work and the results into folders of their own, with no links. {REMEDY}"
    return REMEDY


def examine() -> tuple[dict[str, str], bool]:
    """The facts by their labels, and whether `grade` and `batch` will run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "solution.py").touch()
        with strongest_rules([folder]) as rules, Sandbox(rules, Limits()) as sandbox:
            found = breaches(sandbox, [folder / "solution.py"], folder)
    fault = _fault(sandbox, found)
    abi = BACKENDS["landlock"].version()
    facts = {
        "mlgrader": engine(),
        "Python": f"{platform.python_version()}, with NumPy {np.__version__}",
        "System": f"{platform.system()} {platform.release()}{', as root' if is_root() else ''}",
        "Landlock": f"ABI {abi}" if abi else "not available",
        "seccomp": "available" if has_seccomp() else "not available",
        "Processes": f"started by {sandbox.isolation.process}",
        "Files": f"guarded by {BACKENDS[rules.files].description}",
        "Probe": f"the probe could {', and '.join(found)}" if found else "the probe was kept in",
        "Verdict": f"Not safe for grading. {REMEDY}" if fault else "Safe for grading.",
    }
    return facts, not fault
