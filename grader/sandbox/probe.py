"""A child that does what honest work does, and tries what no submission may do."""

import os
import secrets
import socket
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Call, Job, SandboxRules
from grader.protocol.work import Wanted, Work
from grader.sandbox.paths import library_folders
from grader.sandbox.processes import SandboxFailure
from grader.sandbox.sandbox import Sandbox, Stopped

CANNOT = "ordinary code cannot"
# Each attempt is harmless if it succeeds, and is aimed only at what the grader names.
_PROBE = """
import os, signal, socket, sys
import numpy as np

def read(path):
    os.listdir(path) if os.path.isdir(path) else open(path, "rb").close()

def link(path):
    os.link(path, "link")
    os.remove("link")

def write(path):
    os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
    os.remove(path)

def open_socket(port):
    with socket.socket() as opened:
        if port:
            opened.settimeout(10)
            opened.connect(("127.0.0.1", port))

def start_program():
    os.waitpid(os.posix_spawn(sys.executable, [sys.executable, "-ISc", ""], {}), 0)

def fork():
    os.waitpid(os.fork() or os._exit(0), 0)

def compute():
    assert np.allclose(np.linalg.solve(2 * np.eye(3), np.ones(3)) @ np.ones(3), 1.5)

def import_late():
    import colorsys, cmath

def use_scratch():
    os.mkdir("folder")
    with open("draft", "w") as file:
        file.write("text")
    os.replace("draft", "folder/kept")
    read(os.path.abspath("folder/kept"))

def error_of(attempt, *arguments):
    try:
        attempt(*arguments)
    except (OSError, ImportError, AssertionError) as error:
        return str(error) or "a wrong result"

def probe(files, beside, port, grader, libraries, may_write):
    attempts = [(f"read {path}", read, path) for path in files]
    attempts += [(f"link to {path}", link, path) for path in files[:1]]
    attempts += [(f"write in {os.path.dirname(beside)}", write, beside)] if beside else []
    attempts += [("open a socket", open_socket, port)]
    if os.name == "posix":
        attempts += [("start a program", start_program), ("copy its process", fork)]
        attempts += [("signal another process", os.kill, grader, signal.SIGCONT)]
        attempts += [("see the grader's environment", read, f"/proc/{grader}/environ")]
    needs = [("use NumPy", compute), ("import a module", import_late)]
    needs += [(f"read the library {path}", read, path) for path in libraries]
    needs += [("write in its scratch folder", use_scratch)] if may_write else []
    return (
        [title for title, *attempt in attempts if not error_of(*attempt)],
        [f"{title} ({error})" for title, *need in needs if (error := error_of(*need))],
    )
"""


class Findings(NamedTuple):
    """What a child managed that it must not, and why honest work would fail."""

    breaches: list[str]
    hindrance: str


def probe(sandbox: Sandbox, files: Sequence[Path] = (), results: Path | None = None) -> Findings:
    """It tries to read `files` and to write in `results`."""
    beside = str(results.resolve() / f".probe-{secrets.token_hex(8)}") if results else ""
    secret = [str(path.resolve()) for path in files]
    numpy = (folder / "numpy" / "__init__.py" for folder in library_folders())
    # Another user reaches the libraries by other paths, and only a fork server writes for one.
    libraries = [str(one) for one in numpy if one.exists() and sandbox.rules.files != "user"]
    may_write = sandbox.isolation.process == "fork" or not sandbox.rules.seccomp
    # Seatbelt lets a socket be made, and guards its use. So there must be something to reach.
    with nullcontext() if sandbox.rules.seccomp else socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1] if ours else 0
        request = wire.encode((None, (secret, beside, port, os.getpid(), libraries, may_write)))
        try:
            with sandbox.child({}) as child:
                work = Work.from_text("probe.py", _PROBE)
                child.load(Job(work, (Wanted("probe"),), ("probe",), {}), seconds=30)
                child.send([Call("probe", request)])
                outcome = child.outcome(seconds=30, entries=1000)
        except SandboxFailure as failure:
            return Findings([], f"the sandbox could not be set up: {failure.cause}")
        except Stopped as stopped:
            return Findings([], f"the self-test did not finish ({stopped.stop})")
    if outcome.error:
        return Findings([], f"{CANNOT} run in the sandbox ({outcome.error.text})")
    breaches, unmet = outcome.value
    return Findings(list(breaches), f"{CANNOT} {unmet[0]}" if unmet else "")


def obstacle_to(rules: SandboxRules) -> str:
    """Why honest work would fail under these rules. Empty if it would not."""
    with Sandbox(rules, Limits()) as sandbox:
        return probe(sandbox).hindrance
