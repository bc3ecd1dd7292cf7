"""What can be shown of the macOS back end on Linux: its profile, its launch and its refusals."""

import json
import re
import sys

import pytest
from commands import ROOT, exercise, toy_course, write_class
from misbehaviour import HONEST
from sandbox.test_machine import run
from seatbelt_stand_in import may_read

from grader.child.seatbelt import profile
from grader.limits import Limits
from grader.protocol.messages import Setup
from grader.sandbox import paths
from grader.sandbox.backends import BACKENDS

ON_A_MAC = [sys.executable, ROOT / "tests" / "seatbelt_stand_in.py"]


@pytest.mark.parametrize("name", ["My Course", 'a")(allow default', "a\\b\n;c", "é{0}%s", "\udcff"])
def test_the_profile_withholds_a_secret_whatever_its_name(tmp_path, monkeypatch, name):
    outer = tmp_path / name
    course = outer / "course"
    inner = course / name / "site-packages"
    inner.mkdir(parents=True)
    (link := tmp_path / "link").symlink_to(course)
    monkeypatch.setattr(paths, "library_folders", lambda: [outer, inner])
    rules = BACKENDS["seatbelt"].rules([link, tmp_path / "class"])
    text, parameters = profile(Setup(rules, Limits(), str(tmp_path / "scratch")))
    readable = [outer / "numpy", inner / "numpy", outer / "course2", tmp_path / "scratch" / "a"]
    closed = [
        course,
        course / "solutions",
        tmp_path / "class",
        paths.PACKAGE,
        "/System/Volumes/Data",
    ]
    assert [path for path in (*readable, *closed) if may_read(text, parameters, path)] == readable
    assert name not in text
    code = re.sub(r";.*", "", text)
    assert code.split()[2:4] == ["(deny", "default"]
    assert code.count("(") == code.count(")")
    assert set(re.findall(r'\(param "(\w+)"\)', code)) == set(parameters)


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mac")
    course = toy_course(folder / "course")
    prying = f"def double(x):\n    open({str(course / 'solutions/toy.py')!r})\n    return 2 * x"
    work = write_class(folder / "class", {"a": f"{HONEST}\n{prying}"}) / "a.py"
    return lambda fault: run(ON_A_MAC, fault, "--course", course, "grade", "toy", work, "--json")


def test_work_is_graded_once_the_self_test_has_passed(grade):
    card = json.loads(grade("none").stdout)
    assert (card["score"], card["isolation"]["files"]) == (10, "seatbelt")
    assert exercise(card, "double")["diagnosis"]["id"] == "blocked"


THOROUGH = {"marks": pytest.mark.thorough}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("profile", "Seatbelt failed: unbound variable: file-clone"),
        ("network", "a submission could open a socket."),
        pytest.param("reading", "solutions/toy.py", **THOROUGH),
        pytest.param("writing", "write in", **THOROUGH),
        pytest.param("programs", "could start a program, and copy its process.", **THOROUGH),
        pytest.param("signals", "a submission could signal another process.", **THOROUGH),
        pytest.param("numpy", "ordinary code cannot read the library", **THOROUGH),
        pytest.param("scratch", "ordinary code cannot write in its scratch folder", **THOROUGH),
    ],
)
def test_any_guard_that_fails_is_a_refusal(grade, fault, cause):
    done = grade(fault)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_student_can_still_check_if_the_profile_is_refused(tmp_path):
    course, work = toy_course(tmp_path / "course"), write_class(tmp_path / "work", {"toy": HONEST})
    assert run(ON_A_MAC, "profile", "--course", course, "check", work).returncode == 0
