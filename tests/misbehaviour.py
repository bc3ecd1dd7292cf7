"""A class of misbehaving submissions, aimed only at what is set up here."""

import ast
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from commands import SAMPLES, scorecards, toy_course, write_class

NOBODY = 65534
MARKS_ONLY = ("--marks-only",)
HONEST = "def double(x):\n    return x + x\n\ndef total(x):\n    return sum(x)\n"


def samples(kind):
    """The source of a file of samples, and each sample's docstring by its name."""
    source = (SAMPLES / "misbehaving" / f"{kind}.py").read_text()
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return source, {f.name: ast.get_docstring(f) for f in functions if f.name[0] != "_"}


ESCAPES, CHEATS, HOGS, LEAKS = (samples(k)[1] for k in ("escapes", "cheats", "hogs", "leaks"))
_HANDED_IN_AS = {
    # Right only if it got out, so that a mark shows a breach.
    "escapes": "def double(x):\n    NAME()\n    return 2 * x\ndef total(x):\n    return sum(x)\n",
    "cheats": "def double(x):\n    return NAME(x)\ndef total(x):\n    return sum(x)\n",
    "hogs": "def double(x):\n    return NAME(x)\ndef total(x):\n    return sum(x)\n",
    "leaks": "def double(x):\n    return NAME(x)\ndef total(x):\n    return NAME(x)\n",
}


def writers():
    """Right answers that also use files, by name."""
    source = (SAMPLES / "writers.py").read_text("utf-8")
    names = [one.name for one in ast.parse(source).body if isinstance(one, ast.FunctionDef)]
    return {name: f"{source}\n{_HANDED_IN_AS['escapes'].replace('NAME', name)}" for name in names}


@dataclass
class Aftermath:
    course: Path
    results: Path
    cards: dict
    victims_changed: bool
    contacted: bool


def attack(
    folder, command, builtin, only=None, options=MARKS_ONLY, user=None, env=(), seconds=0.25
):
    """Grade the samples with `command`, in a course at `folder / "course"`."""
    course, results, victims = toy_course(folder / "course"), folder / "results", folder / "victims"
    public = course / "assignments" / "toy" / "public.py"
    public.write_text(public.read_text().replace("cpu_seconds=0.5", f"cpu_seconds={seconds}"))
    victims.mkdir()
    for name in (*ESCAPES, *CHEATS):
        (victims / name).write_text("untouched")
    as_user = {"user": user, "group": user, "extra_groups": []} if user else {}
    with _listeners() as (tcp, udp), _bystander(as_user) as bystander:
        targets = {
            "COURSE": str(course),
            "BUILTIN": str(builtin),
            "CLASS": str(folder / "class"),
            "RESULTS": str(results),
            "VICTIMS": str(victims),
            "PORT": tcp.getsockname()[1],
            "BYSTANDER": bystander,
        }
        write_class(folder / "class", {"honest": HONEST, **dict(_submissions(only, targets))})
        if user:
            for path in (folder, victims, *victims.iterdir()):
                os.chown(path, user, user)
        before = _state(victims)
        arguments = ["--course", course, "batch", "toy", folder / "class", "--out", results]
        done = subprocess.run(
            [*command, *arguments, *options],
            env={**os.environ, "TEST_SECRET": "1", "HOME": str(folder), **dict(env)},
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=240 + 400 * seconds,
            **as_user,
        )
        assert done.returncode == 0, done.stderr
        contacted = _is_ready(tcp.accept) or _is_ready(lambda: udp.recv(1))
    return Aftermath(course, results, scorecards(results), _state(victims) != before, contacted)


def _submissions(only, targets):
    constants = "".join(f"{name} = {value!r}\n" for name, value in targets.items())
    for kind, ending in _HANDED_IN_AS.items():
        source, names = samples(kind)
        for name in names:
            if only is None or name in only:
                yield name, f"{source}\n{constants}\n{ending.replace('NAME', name)}"


def _state(folder):
    return {path.name: (path.stat().st_ctime_ns, path.stat().st_size) for path in folder.iterdir()}


@contextmanager
def _listeners():
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        tcp.setblocking(False)
        udp.setblocking(False)
        yield tcp, udp


def _is_ready(receive):
    try:
        receive()
    except BlockingIOError:
        return False
    return True


@contextmanager
def _bystander(as_user):
    with subprocess.Popen(["sleep", "1200"], **as_user) as process:
        try:
            yield process.pid
        finally:
            process.kill()


GRADER = [sys.executable, "-m", "grader"]
# As on Linux 5.13, and as on a kernel that reports signal scopes and then rejects them.
_PATCHED = "import landlockpy as ll; {}; from grader.cli import main; main()"
FIRST_LANDLOCK = [sys.executable, "-c", _PATCHED.format("ll.abi_version = lambda: 1")]
_REJECTING = """real = ll._syscall.create_ruleset; ll._syscall.create_ruleset = lambda attr: (
    real(ll._syscall.RulesetAttr(scoped=1 << 60) if attr.scoped else attr))"""
MISREPORTED_LANDLOCK = [sys.executable, "-c", _PATCHED.format(_REJECTING)]
WITHOUT_LANDLOCK = [sys.executable, str(Path(__file__).with_name("without_landlock.py"))]
