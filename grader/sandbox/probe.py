"""Before any grading, a child tries what no submission may do."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from grader.sandbox.sandbox import Sandbox, Stopped
from grader.values import wire
from grader.values.errors import CourseError, InputError
from grader.values.messages import Call, Job
from grader.values.work import Wanted, Work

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
REMEDY = (
    "Grade on Linux 5.13 or later with Landlock and seccomp enabled, or as root in a Linux "
    "container; `grader doctor` shows what this machine offers. If you trust every submission, "
    "pass --unconfined."
)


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
