"""Work that uses files gets the same marks under each guard, and a broker serves nothing else."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from commands import scorecards, toy_course, write_class
from misbehaviour import (
    FIRST_LANDLOCK,
    GRADER,
    MARKS_ONLY,
    MISREPORTED_LANDLOCK,
    WITHOUT_LANDLOCK,
    writers,
)
from sandbox.test_children import answer, loaded

from grader.limits import Limits
from grader.protocol.messages import SandboxRules
from grader.sandbox.backends import BACKENDS
from grader.sandbox.sandbox import Sandbox

NEEDS_ROOT = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
WAYS = {
    "first": (FIRST_LANDLOCK, "landlock", {1}),
    "misreported": (MISREPORTED_LANDLOCK, "landlock", range(1, 6)),
    "absent": ([*WITHOUT_LANDLOCK, *GRADER], "user", {0}),
}


@pytest.mark.parametrize("way", ["first", "misreported", pytest.param("absent", marks=NEEDS_ROOT)])
def test_honest_work_can_use_files(tmp_path, way):
    command, guard, versions = WAYS[way]
    source, course = write_class(tmp_path / "class", writers()), toy_course(tmp_path / "course")
    arguments = ["--course", course, "batch", "toy", source, "--out", tmp_path / "out", *MARKS_ONLY]
    subprocess.run([*command, *arguments, "--jobs", "1"], check=True, umask=0o077)
    cards = scorecards(tmp_path / "out")
    assert {name: card["score"] for name, card in cards.items()} == dict.fromkeys(writers(), 20)
    assert cards["arrays"]["isolation"]["files"] == guard
    assert cards["arrays"]["isolation"]["landlock_abi"] in versions


# It asks the broker directly, and so skips whatever the child's own half would have checked.
FORGER = """
import os, sys, msgspec
def f():
    frame = sys._getframe()
    while "confinement" not in frame.f_locals:
        frame = frame.f_back
    ask = frame.f_locals["confinement"]._broker._ask
    open("own", "w").close()
    victim, climb = os.fsencode(VICTIM), b"../" * 30
    requests = [b"junk", b"\\x90", msgspec.msgpack.encode(("chmod", [b"own"], 0, 0))]
    writing = os.O_CREAT | os.O_TRUNC | os.O_RDWR
    for action, flags in [("open", writing), ("unlink", 0), ("mkdir", 0)]:
        for path in (victim, climb + victim, b"own/" + climb + victim, victim + b"2", b"own\\0"):
            requests.append(msgspec.msgpack.encode((action, [path], flags, 0o777)))
    for paths in ([victim, b"stolen"], [b"own", victim], [b"own"], [], [b".", b"moved"]):
        requests.append(msgspec.msgpack.encode(("rename", paths, 0, 0)))
    served = [number for number, request in enumerate(requests) if ask(request) >= 0]
    os.mkdir("folder")
    os.rename("own", "folder/own")
    return served
"""


@pytest.mark.parametrize("guard", ["landlock", pytest.param("user", marks=NEEDS_ROOT)])
def test_a_forged_request_reaches_nothing_outside(guard):
    rules = BACKENDS[guard].rules([])
    rules = SandboxRules(guard, True, rules.readable, rules.listable, landlock_abi=1)
    with tempfile.TemporaryDirectory() as name, Sandbox(rules, Limits()) as sandbox:
        (victim := Path(name, "victim")).write_text("untouched")
        for path in (victim, victim.parent):
            path.chmod(0o777)
        with loaded(sandbox, f"{FORGER}\nVICTIM = {str(victim)!r}") as child:
            assert answer(child) == []
        assert {path.name: path.read_text() for path in Path(name).iterdir()} == {
            "victim": "untouched"
        }


@NEEDS_ROOT
def test_without_landlock_a_child_cannot_read_the_scratch_folder_of_one_beside_it():
    rules = BACKENDS["user"].rules([])
    writer = (
        "import os\ndef f():\n    open('work', 'w').close()\n    return os.path.abspath('work')"
    )
    with Sandbox(rules, Limits()) as one, Sandbox(rules, Limits()) as other:  # noqa: SIM117
        with loaded(one, writer) as first:
            reader = f"import os\ndef f():\n    return os.access({answer(first)!r}, os.R_OK)"
            with loaded(other, reader) as second:
                assert answer(second) is False


PRYING = """
import os
def f():
    import colorsys, numpy.polynomial
    assert os.path.realpath("/proc/self") == f"/proc/{os.getpid()}"
    # Linux lets any user read these, so here only the broker keeps them.
    parent, seen = f"/proc/{os.getppid()}", []
    library = os.path.dirname(os.__file__) + "/.." * 30
    for path in (parent, f"/{parent}", f"/proc/self/root{parent}", library + parent):
        for attempt in (os.listdir, lambda path: open(f"{path}/cmdline")):
            try:
                seen.append(attempt(path) and path)
            except OSError:
                pass
    return seen
"""


@NEEDS_ROOT
@pytest.mark.parametrize("is_open", [True, False])
def test_where_any_user_can_look_into_a_process_the_broker_hides_the_others(is_open):
    rules = SandboxRules("user", seccomp=True, open_processes=is_open)
    with Sandbox(rules, Limits()) as sandbox, loaded(sandbox, PRYING) as child:
        assert bool(answer(child)) is not is_open
