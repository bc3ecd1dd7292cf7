"""A hand-in that poses as a course, or as a library, is never run outside the sandbox."""

import shutil
import sys

import pytest
from click.testing import CliRunner
from commands import ROOT, SAMPLES, grader, solution, toy_course
from kit.sample import GRADER, run

import grader as api
from grader.cli import main


@pytest.fixture
def ran(tmp_path):
    return tmp_path / "ran"


def pose_as_course(folder, ran):
    shutil.copytree(SAMPLES / "toy", folder)
    with (folder / "assignments/toy/public.py").open("a") as public:
        public.write(f"\nopen({str(ran)!r}, 'w').close()\n")
    shutil.copy(folder / "solutions/toy.py", folder)
    return folder


@pytest.fixture
def typed_in(monkeypatch):
    """In this process, since none of these commands should get as far as a sandbox."""
    monkeypatch.setattr("grader.sandbox.launch.head_start", lambda modules=(): None)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def typed(folder, command, expect=0):
        monkeypatch.chdir(folder)
        done = CliRunner().invoke(main, command)
        assert done.exit_code == expect, done.output
        return done.output

    return typed


@pytest.mark.parametrize(
    "command",
    [
        *("grade toy toy.py", "grade softmax toy.py", "batch toy . --out out", "check", "submit"),
        *("list", "start toy out", "release toy --out out", "new other"),
    ],
)
def test_a_course_that_is_only_found_is_not_run(tmp_path, ran, command):
    hand_in = pose_as_course(tmp_path / "hand in", ran)
    for folder in (hand_in, hand_in / "solutions"):
        done = grader(*command.split(), cwd=folder, expect=None)
        assert not ran.exists()
        assert done.returncode == 2
        assert f"grader trust '{hand_in}'" in done.stderr


def test_nor_does_the_api_run_it(tmp_path, ran, monkeypatch, capsys):
    monkeypatch.chdir(pose_as_course(tmp_path / "hand-in", ran))
    with pytest.raises(api.InputError, match="not trusted"):
        api.grade("toy", "toy.py")
    with pytest.raises(api.InputError, match="not trusted"):
        api.grade_batch("toy", ".", "out")
    api.check("toy")
    assert "not trusted" in capsys.readouterr().err
    assert not ran.exists()


def test_trust_is_given_and_withdrawn_only_by_its_command(typed_in, tmp_path, ran):
    course = pose_as_course(tmp_path / "course", ran)
    typed_in(course, "build")
    assert "toy" in typed_in(course, "--course . list")
    assert ran.exists()
    typed_in(course, "list", expect=2)

    (tmp_path / "link").symlink_to(course)
    typed_in(tmp_path, "trust link")
    (course / "assignments/seed.txt").write_text("an edit")
    assert "toy" in typed_in(course / "solutions", "list")
    assert "no longer" in typed_in(course / "solutions", "trust --withdraw")
    typed_in(course, "list", expect=2)
    assert "not a course" in typed_in(tmp_path, "trust", expect=2)


def test_trust_does_not_reach_a_hand_in_inside_the_course(typed_in, tmp_path, ran):
    course = toy_course(tmp_path / "course")
    hand_in = pose_as_course(course / "class/mallory", ran)
    shutil.copy(course / ".grader-trust", hand_in)
    assert f"--course {course}" in typed_in(hand_in, "grade toy .", expect=2)
    assert not ran.exists()


@pytest.mark.parametrize("trick", ["unpacked", "linked folder", "linked token"])
def test_trust_does_not_pass_to_what_takes_the_courses_place(typed_in, tmp_path, ran, trick):
    place = toy_course(tmp_path / "course")
    moved = place.rename(tmp_path / "moved")
    if trick == "linked folder":
        place.symlink_to(pose_as_course(tmp_path / "hand-in", ran))
    else:
        pose_as_course(place, ran)
    if trick == "linked token":
        (place / ".grader-trust").symlink_to(moved / ".grader-trust")
    typed_in(place, "list", expect=2)
    assert not ran.exists()


def test_folders_that_are_no_private_course_need_no_trust(typed_in, tmp_path):
    for part in ("assignments", "solutions"):
        (tmp_path / "notes" / part).mkdir(parents=True)
        shutil.copytree(ROOT / part, tmp_path / "clone" / part)
    assert "softmax" in typed_in(tmp_path / "notes", "list")
    assert "softmax" in typed_in(tmp_path / "clone", "list")
    (tmp_path / "clone/assignments/seed.txt").write_text("now it would give other marks")
    typed_in(tmp_path / "clone", "list", expect=2)


def test_a_kit_below_an_untrusted_course_is_still_a_kit(typed_in, tmp_path, ran):
    course = pose_as_course(tmp_path / "course", ran)
    shutil.unpack_archive(SAMPLES / "v0_1_0/kit.zip", course / "kits")
    (recorded,) = course.glob("kits/**/recorded")
    kit = recorded.parent.parent
    assert " 1  lines " in typed_in(kit, "list")
    said = run(GRADER, "check", cwd=kit, expect=1).stdout
    assert f"The course in {course} is not trusted" in " ".join(said.split())
    assert not ran.exists()


def test_no_file_of_a_hand_in_is_imported_in_place_of_a_library(tmp_path, ran):
    libraries = "numpy click msgspec typing pathlib sitecustomize colorsys zipfile org _winapi"
    for name in libraries.split():
        (tmp_path / f"{name}.py").write_text(f"open({str(ran)!r}, 'a').write(__name__)")
    (tmp_path / "work.py").write_text(solution("cost_function"))
    assert "100 / 100" in grader("grade", "cost_function", "work.py", cwd=tmp_path).stdout
    (tmp_path / "mark.py").write_text(
        "import sys, grader\nbefore = sys.path[:]\n"
        f"print(grader.grade('cost_function', {str(tmp_path / 'work.py')!r}).score)\n"
        "assert sys.path == before"
    )
    assert run(sys.executable, tmp_path / "mark.py", cwd=tmp_path.parent).stdout == "100.0\n"
    assert not ran.exists(), ran.read_text()
