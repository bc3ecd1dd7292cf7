"""`init`, `new` and `release`, and the Python API."""

import re
import shutil
import zipfile
from importlib import import_module

import click
import pytest
from commands import ROOT, SAMPLES, grader
from kit.sample import NO_HALF, RIGHT

import grader as api


def test_a_new_assignment_passes_verify_and_is_never_overwritten(course, tmp_path):
    grader("init", tmp_path, "--copy", "cost_function")
    seed = (tmp_path / "assignments/seed.txt").read_text()
    assert len(seed) > 32
    assert seed != (course / "assignments/seed.txt").read_text()
    grader("new", "centring", cwd=tmp_path)
    assert "0 fail" in grader("verify", "--seeds", 2, cwd=tmp_path).stdout

    (tmp_path / "solutions/centring.py").write_text("mine")
    assert "already exists" in grader("new", "centring", cwd=tmp_path, expect=2).stderr
    assert "already exists" in grader("init", tmp_path, expect=2).stderr
    assert (tmp_path / "solutions/centring.py").read_text() == "mine"
    assert (tmp_path / "assignments/seed.txt").read_text() == seed


@pytest.mark.parametrize("name", ["../up", "random", "numpy"])
def test_a_name_that_would_break_a_kit_is_refused(course, name):
    grader("new", name, cwd=course, expect=2)
    assert [path.name for path in (course / "solutions").glob("*.py")] == ["lines.py"]


def test_new_needs_a_course_of_ones_own(tmp_path):
    assert "grader init" in grader("new", "stray", cwd=tmp_path, expect=2).stderr


def test_a_course_that_fails_verify_is_not_released(course, tmp_path):
    broken = shutil.copytree(course, tmp_path / "course")
    grader("trust", broken)
    (broken / "assignments/lines/hidden.py").write_text("\nundefined\n")
    for options in ([], ["--gradescope"]):
        done = grader("release", "lines", "--out", "out", *options, cwd=broken, expect=3)
        assert "hidden.py, line 2" in done.stderr
    assert not (broken / "out").exists()


def test_a_kit_is_replaced_only_while_nobody_has_worked_in_it(course, kit):
    grader("release", "lines", "--out", kit, cwd=course)
    refusal = grader("release", "lines", "--out", kit, "--gradescope", cwd=course, expect=2)
    assert "holds the solution" in refusal.stderr
    (kit / "lines.py").write_text(RIGHT)
    assert "lines.py" in grader("release", "lines", "--out", kit, cwd=course, expect=2).stderr
    assert (kit / "lines.py").read_text() == RIGHT


def test_a_kit_can_be_a_zip_but_not_over_another(course, released, tmp_path):
    grader("release", "lines", "--out", tmp_path / "kit.zip", cwd=course)
    with zipfile.ZipFile(tmp_path / "kit.zip") as archive:
        assert archive.read("lines/lines.py") == (released / "lines.py").read_bytes()
    (tmp_path / "work.zip").write_text("mine")
    grader("release", "lines", "--out", tmp_path / "work.zip", cwd=course, expect=2)
    assert (tmp_path / "work.zip").read_text() == "mine"


def test_the_api_grades_a_file_and_a_class(course, tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/a.py").write_text(RIGHT)
    (tmp_path / "class/b.py").write_text(NO_HALF)
    card = api.grade("lines", str(tmp_path / "class/b.py"), course=str(course))
    assert card.exercises[1].diagnosis.id == "no_half"
    cards = api.grade_batch("lines", tmp_path / "class", tmp_path / "out", course=course, jobs=1)
    assert {name: one.score for name, one in cards.items()} == {"a": 50, "b": card.score}
    with pytest.raises(api.InputError, match="does not exist"):
        api.grade("lines", tmp_path / "absent.py", course=course)
    assert all(getattr(api, name) for name in api.__all__)


def test_schema_validates_scorecards(tmp_path):
    good = next((SAMPLES / "v0_1_0/results/scorecards").glob("*.json"))
    assert grader("schema", good).stdout == "1 valid, 0 not valid.\n"
    (tmp_path / "field.json").write_text(good.read_text().replace('"graded"', '"fine"'))
    (tmp_path / "cut.json").write_text(good.read_text()[:50])
    lines = grader("schema", "field.json", good, "cut.json", cwd=tmp_path, expect=1).stdout
    assert [line.split(":")[0] for line in lines.splitlines()] == [
        *("field.json", "cut.json"),
        "1 valid, 2 not valid.",
    ]
    assert "Cannot read" in grader("schema", tmp_path / "absent.json", expect=2).stdout


def test_every_command_is_registered():
    modules = (
        import_module(f"grader.cli.{path.stem}") for path in ROOT.glob("grader/cli/[a-z]*.py")
    )
    declared = [one for module in modules for one in vars(module).values()]
    names = {one.name for one in declared if isinstance(one, click.Command)}
    assert names == set(re.findall(r"^  (\w+)  ", grader("--help").stdout, re.MULTILINE))
