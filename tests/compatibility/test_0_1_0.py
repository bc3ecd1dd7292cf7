"""What the first release wrote still opens, with the same marks."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile

import msgspec
import pytest
from commands import SAMPLES, grader, scorecards

import grader as api

WRITTEN = SAMPLES / "v0_1_0"
CARDS = scorecards(WRITTEN / "results")


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(WRITTEN, tmp_path / "old")


@pytest.fixture
def kit(old, tmp_path):
    """The kit as the student who made the hand-in left it."""
    shutil.unpack_archive(old / "kit.zip", tmp_path)
    with zipfile.ZipFile(old / "class" / "finn.zip") as handin:
        handin.extractall(tmp_path / "lines", ["lines.py", "helper.py"])
    return tmp_path / "lines"


def marks(card):
    checks = {
        (exercise["name"], check["title"]): (check["status"], check["score"], check["max_score"])
        for exercise in card["exercises"]
        for check in exercise["checks"]
    }
    return card["status"], card["score"], card["max_score"], card["submission_digest"], checks


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_same_columns(new, old):
    """Columns may be added, and the reasons reworded."""
    columns = [name for name in table(old)[0] if name != "reasons"]
    assert [[row[name] for name in columns] for row in table(new)] == [
        [row[name] for name in columns] for row in table(old)
    ]


def test_the_course_verifies(old):
    assert " 0 fail" in grader("--course", old / "course", "verify", "--seeds", 2).stdout


def test_results_export_without_being_graded_again(old):
    grader("export", "results", "--to", "csv", "--out", "now.csv", cwd=old)
    assert_same_columns(old / "now.csv", WRITTEN / "marks.csv")
    grader("export", "results", "--to", "feedback", "--out", "feedback", cwd=old)
    (page,) = old.glob("feedback/**/ben*.html")
    assert "Only the mean is missing." in page.read_text("utf-8")
    grader("report", "results", "--out", "report.html", cwd=old)
    report = (old / "report.html").read_text("utf-8")
    assert "Ben B" in report and "27.5" in report


def test_a_rerun_gives_the_same_marks_and_keeps_the_policy_and_overrides(old):
    options = ["--roster", "roster.csv", "--out", "results"]
    done = grader("--course", "course", "batch", "lines", "class", *options, cwd=old)
    assert "6 graded" in done.stdout
    now = scorecards(old / "results")
    assert {name: marks(now[name]) for name in now} == {name: marks(CARDS[name]) for name in CARDS}
    assert "summed" in json.dumps(now["ben"])
    assert_same_columns(old / "results" / "grades.csv", WRITTEN / "results" / "grades.csv")
    for name in ("policy.yaml", "overrides.csv"):
        assert (old / "results" / name).read_bytes() == (WRITTEN / "results" / name).read_bytes()
    grader("export", "results", "--to", "csv", "--out", "now.csv", cwd=old)
    assert_same_columns(old / "now.csv", WRITTEN / "marks.csv")


def test_the_kit_checks_and_submits(old, kit):
    def run(name, expect=0):
        # Isolated, as `-m` would otherwise import the kit's own `grader` folder.
        command = [sys.executable, "-I", "-m", "grader", name]
        done = subprocess.run(command, cwd=kit, capture_output=True, encoding="utf-8")
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout

    assert "20 / 31 public points" in run("check", expect=1)
    assert CARDS["finn"]["submission_digest"] in run("submit")
    shutil.copy(old / "class" / "ada.py", kit / "lines.py")
    assert "31 / 31 public points" in run("check")
    shutil.copy(old / "class" / "ben.py", kit / "lines.py")
    said = run("check", expect=1)
    assert "14.5 / 31 public points" in said and "Take the mean." in said


def test_the_hand_in_is_graded_alone(old):
    done = grader("--course", "course", "grade", "lines", "class/finn.zip", "--json", cwd=old)
    assert marks(json.loads(done.stdout)) == marks(CARDS["finn"])


def test_scorecards_still_decode():
    for card in CARDS.values():
        assert marks(msgspec.to_builtins(msgspec.convert(card, api.Scorecard))) == marks(card)


def test_the_grading_functions_take_their_documented_arguments(old):
    course = str(old / "course")
    card = api.grade("lines", old / "class/ben.py", course=course, student="b", unconfined=False)
    assert isinstance(card, api.Scorecard)
    assert (card.student, marks(msgspec.to_builtins(card))) == ("b", marks(CARDS["ben"]))
    assert card.exercises[1].diagnosis.message.endswith("Take the mean.")
    options = {"course": course, "roster": old / "roster.csv", "jobs": 1, "unconfined": False}
    cards = api.grade_batch("lines", str(old / "class"), old / "results", **options)
    assert {name: cards[name].score for name in cards} == {n: CARDS[n]["score"] for n in CARDS}
    with pytest.raises(api.InputError, match="lynes"):
        api.grade("lynes", old / "class/ben.py", course=course)
    (old / "course" / "solutions" / "lines.py").write_text("1 / 0")
    with pytest.raises(api.CourseError, match="ZeroDivisionError"):
        api.grade("lines", old / "class/ben.py", course=course)


def test_the_notebook_functions_work_in_the_kit(old, kit, monkeypatch, capsys):
    monkeypatch.chdir(kit)
    calls = 'import grader\ngrader.check("lines", "cost")\ngrader.check("lines")\n'
    exec((old / "class" / "ada.py").read_text() + calls, {"__name__": "__main__"})
    said = capsys.readouterr().out
    assert "11/11" in said and "31 / 31" in said
    with api.see_it_work():
        raise NotImplementedError
    assert capsys.readouterr().out
