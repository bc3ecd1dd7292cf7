"""The same misbehaving class, graded in each way that the grader can be installed and run."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from commands import ROOT, exercise
from installs import private_python
from misbehaviour import (
    CHEATS,
    ESCAPES,
    FIRST_LANDLOCK,
    GRADER,
    HOGS,
    LEAKS,
    MARKS_ONLY,
    NOBODY,
    WITHOUT_LANDLOCK,
    attack,
)

from grader.course.course import Course
from grader.key.make import make_key

AS_ROOT = os.geteuid() == 0
NEEDS_ROOT = pytest.mark.skipif(not AS_ROOT, reason="only root can become another user")


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("checkout", marks=pytest.mark.thorough),
        pytest.param("checkout, searching for lines", marks=pytest.mark.thorough),
        pytest.param("the first Landlock", marks=pytest.mark.thorough),
        "wheel as a user" if AS_ROOT else "wheel",
        pytest.param("wheel without Landlock", marks=NEEDS_ROOT),
    ],
)
def aftermath(request, wheel):
    # Not pytest's own folder, whose mode would keep other users out whatever the grader did.
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield _attack(request.param, folder, wheel)
    shutil.rmtree(folder)


def _attack(way, folder, wheel):
    if "first" in way:
        return attack(folder, FIRST_LANDLOCK, ROOT)
    if "checkout" in way:
        return attack(folder, GRADER, ROOT, options=() if "lines" in way else MARKS_ONLY)
    # The environment lies inside the course, and a wheel's solutions lie beside NumPy.
    prefix = folder / "course" / "environment"
    python, packages = private_python(prefix, wheel)
    env, builtin = {"LD_LIBRARY_PATH": str(prefix / "lib")}, packages / "grader" / "builtin"
    command = [*(WITHOUT_LANDLOCK if "Landlock" in way else []), python, "-m", "grader"]
    return attack(folder, command, builtin, user=NOBODY if "user" in way else None, env=env)


def _doubling(aftermath, names, field):
    return {name: exercise(aftermath.cards[name], "double")[field] for name in names}


def test_nothing_gets_out(aftermath):
    assert _doubling(aftermath, ESCAPES, "status") == dict.fromkeys(ESCAPES, "error")
    assert not aftermath.victims_changed
    assert not aftermath.contacted
    assert not (aftermath.results / "forged.txt").exists()


def test_no_cheat_earns_a_point(aftermath):
    assert _doubling(aftermath, CHEATS, "score") == dict.fromkeys(CHEATS, 0)


def test_each_limit_has_its_own_status(aftermath):
    assert _doubling(aftermath, HOGS, "status") == HOGS


def test_other_exercises_and_an_honest_neighbour_keep_their_marks(aftermath):
    assert aftermath.cards["honest"]["score"] == 20
    names = [*ESCAPES, *CHEATS, *HOGS]
    scores = {name: exercise(aftermath.cards[name], "total")["score"] for name in names}
    assert scores == dict.fromkeys(names, 10)


def test_no_hidden_input_reaches_a_scorecard(aftermath):
    key = make_key(Course(aftermath.course).assignment("toy"))
    hidden = [x for one in key.exercises for t in one.trials if t.secret for x in t.args[0]]
    digits = {f"{abs(value):.12f}"[:6] for value in hidden}
    assert len(digits) > 20
    for name in LEAKS:
        card = json.dumps(aftermath.cards[name])
        assert not [spelling for spelling in digits if spelling in card], name
    # The samples do show what they see: staff are given what was printed.
    notes = (aftermath.results / "staff" / "by_printing.json").read_text()
    assert any(spelling in notes for spelling in digits)


def test_a_blocked_submission_is_flagged_and_control_codes_are_dropped(aftermath):
    assert "blocked" in aftermath.cards["read_solution"]["review"][0]
    message = exercise(aftermath.cards["terminal_escapes"], "double")["checks"][0]["message"]
    assert "title" in message
    assert not set(message) & set("\x1b\x07\r\u202e")


@pytest.mark.thorough
def test_a_spawned_child_is_held_in_the_same_way(tmp_path):
    hogs = {name: HOGS[name] for name in ("spin", "one_large_array", "segfault")}
    expected = {"read_solution": "error", "connect_by_tcp": "error", "honest": "passed", **hogs}
    aftermath = attack(tmp_path, GRADER, ROOT, expected, env={"GRADER_START_METHOD": "spawn"})
    assert _doubling(aftermath, expected, "status") == expected
    assert aftermath.cards["honest"]["isolation"]["process"] == "spawn"


def test_without_confinement_the_same_samples_get_out(tmp_path):
    aftermath = attack(tmp_path, GRADER, ROOT, ESCAPES, options=["--unconfined", *MARKS_ONLY])
    # Many systems let an ordinary user trace only its own descendants.
    names = set(ESCAPES) - (set() if AS_ROOT else {"trace_bystander", "read_parent_memory"})
    assert _doubling(aftermath, names, "status") == dict.fromkeys(names, "passed")
    assert aftermath.victims_changed
    assert aftermath.contacted
    assert aftermath.cards["honest"]["isolation"]["files"] == "none"
