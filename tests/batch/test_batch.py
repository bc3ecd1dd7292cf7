"""A class into a results folder: again, after a kill, on a full disk, and beside another run."""

import csv
import json
import os
import signal
import subprocess
import sys

import pytest
from commands import batch, grader, scorecards, toy_course, write_class
from filelock import FileLock

RIGHT = "def double(x): return 2 * x\ndef total(x): return x.sum()\n"
STYLES = [RIGHT, RIGHT.replace("2 *", "3 *"), RIGHT.replace("sum", "mean"), "x = ("]
UNSEEDED = "import numpy as np\ndef double(x): return 2 * x * np.random.default_rng().integers(2)"

# Kills the batch as it is about to put the file KILL_AT in place.
KILLER = """
import os, signal, sys
batch = int(os.environ.setdefault("BATCH_PID", str(os.getpid())))
def hook(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(os.environ["KILL_AT"]):
        os.kill(batch, signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
"""


def class_of(folder, count):
    work = {f"s{number:04}": f"# {number}\n{STYLES[number % 4]}" for number in range(count)}
    return write_class(folder / "class", {**work, "unseeded": UNSEEDED})


@pytest.fixture
def course(tmp_path):
    return toy_course(tmp_path / "course")


def test_any_number_of_jobs_gives_the_same_files(tmp_path, course):
    source = class_of(tmp_path, 12)
    runs = [batch("toy", source, tmp_path / f"{n}", "--jobs", n, cwd=course) for n in (1, 2, 5)]
    assert runs[0] == runs[1] == runs[2]
    with (tmp_path / "5" / "grades.csv").open(encoding="utf-8-sig") as file:
        marks = {row["student"]: row["score"] for row in csv.DictReader(file)}
    assert marks == {
        student: f"{card['score']:g}" if card["status"] == "graded" else ""
        for student, card in runs[0].items()
    }
    assert [marks[f"s000{number}"] for number in range(4)] == ["20", "10", "10", ""]


def test_a_second_run_grades_what_changed_and_says_whose_marks_moved(tmp_path, course):
    source, out = class_of(tmp_path, 4), tmp_path / "class" / "results"

    def again():
        return grader("batch", "toy", source, "--out", out, cwd=course).stdout

    assert "5 graded, 0 unchanged" in again()
    assert "0 graded, 5 unchanged" in again()
    (source / "s0001.py").write_text(RIGHT)
    (source / "s0002.py").unlink()
    (out / "scorecards" / "s0000.json").write_text("{")
    report = again()
    assert "2 graded, 2 unchanged" in report
    assert "s0001: 10 -> 20" in report
    assert (out / "withdrawn" / "s0002.json").exists()
    (course / "assignments" / "seed.txt").write_text("another")
    assert "4 graded, 0 unchanged" in again()


def test_a_lost_mark_is_listed_however_many_others_rise(tmp_path, course):
    source, out = tmp_path / "class", tmp_path / "out"
    write_class(source, {**dict.fromkeys(range(16), STYLES[1]), "z": RIGHT})
    batch("toy", source, out, cwd=course)
    write_class(source, {**dict.fromkeys(range(16), RIGHT), "z": STYLES[1]})
    report = grader("batch", "toy", source, "--out", out, cwd=course).stdout
    assert "Marks that changed (17):\n  z: 20 -> 10\n" in report


def test_work_is_graded_again_while_a_library_is_missing(tmp_path, course):
    work = "import not_installed\ndef double(x): return not_installed.twice(x)"
    source = write_class(tmp_path / "class", {"a": work})
    for _ in range(2):
        report = grader("batch", "toy", source, "--out", tmp_path / "out", cwd=course).stdout
        assert "1 graded" in report
        assert "a: `double` imports something that the grader lacks" in report


def test_work_that_a_wall_clock_stopped_is_graded_again(tmp_path, course):
    public = course / "assignments" / "toy" / "public.py"
    limits = "cpu_seconds=50, wall_seconds=0.3"
    public.write_text(public.read_text().replace("cpu_seconds=0.5", limits))
    source = write_class(tmp_path / "class", {"a": "import time\ndef double(x): time.sleep(60)"})
    for _ in range(2):
        report = grader("batch", "toy", source, "--out", tmp_path / "out", cwd=course).stdout
        assert "1 graded" in report and "the next run grades them again (1):\n  a\n" in report


def test_a_doubt_about_the_download_is_printed(tmp_path, course):
    source = write_class(tmp_path / "class", {"bob": RIGHT, "bob (1)": STYLES[1]})
    report = grader("batch", "toy", source, "--out", tmp_path / "out", cwd=course).stdout
    assert "Needs a person (1):\n  bob: " in report


def test_a_results_folder_is_not_shared(tmp_path, course):
    source, out = class_of(tmp_path, 2), tmp_path / "out"
    before = batch("toy", source, out, cwd=course)
    done = grader("batch", "softmax", source, "--out", out, expect=2)
    assert "holds the results of toy" in done.stderr
    with FileLock(out / ".lock"):
        done = grader("batch", "toy", source, "--out", out, cwd=course, expect=2)
    assert "Another batch" in done.stderr
    assert scorecards(out) == before


@pytest.mark.thorough
def test_a_killed_batch_resumes_to_the_same_marks(tmp_path, course):
    source, out = class_of(tmp_path, 8), tmp_path / "out"
    (tmp_path / "sitecustomize.py").write_text(KILLER)

    def kill_at(file, jobs, *right):
        command = [sys.executable, "-m", "grader", "batch", "toy", source, "--out", out]
        env = {**os.environ, "PYTHONPATH": str(tmp_path), "KILL_AT": file}
        done = subprocess.run([*command, "--marks-only", "--jobs", str(jobs)], cwd=course, env=env)
        assert done.returncode == -signal.SIGKILL
        with FileLock(out / ".lock", timeout=60):  # Its workers end with it.
            for student, card in scorecards(out).items():
                assert card in [cards[student] for cards in right]

    first = batch("toy", source, tmp_path / "unbroken", cwd=course)
    for file, jobs in (("batch.json", 1), ("scorecards/s0003.json", 2), ("grades.csv", 2)):
        kill_at(file, jobs, first)
    assert "has not finished" in grader("report", out, "--out", out / "r.html", expect=2).stderr
    assert "0 graded" in grader("batch", "toy", source, "--out", out, cwd=course).stdout
    assert scorecards(out) == first

    # No scorecard shows this change, so only the folder can remember who is still to be graded.
    (course / "assignments" / "table.csv").write_text("1")
    for file in ("previous/s0004.json", "batch.json", "scorecards/s0002.json"):
        kill_at(file, 1, first)
    resumed = grader("batch", "toy", source, "--out", out, cwd=course).stdout
    assert "7 graded, 2 unchanged" in resumed
    assert scorecards(out) == first
    assert (out / "grades.csv").read_text() == (tmp_path / "unbroken" / "grades.csv").read_text()
    assert not list(out.rglob("*.part")) and not (out / "previous").exists()


def test_a_damaged_manifest_is_fixed_as_its_message_says(tmp_path, course):
    source, out = class_of(tmp_path, 1), tmp_path / "out"
    before = batch("toy", source, out, cwd=course)
    (out / "batch.json").write_text("{")
    assert "Delete it" in grader("batch", "toy", source, "--out", out, cwd=course, expect=2).stderr
    (out / "batch.json").unlink()
    assert batch("toy", source, out, cwd=course) == before


def test_from_overrides_the_guess_at_the_layout(tmp_path, course):
    source = write_class(tmp_path / "class", {"ann_11_901_work": RIGHT, "bo_12_902_work": RIGHT})
    assert set(batch("toy", source, tmp_path / "guessed", cwd=course)) == {"11", "12"}
    told = batch("toy", source, tmp_path / "told", "--from", "plain", cwd=course)
    assert set(told) == {"ann_11_901_work", "bo_12_902_work"}


def test_a_write_that_fails_loses_nothing(tmp_path, course):
    source, out = class_of(tmp_path, 4), tmp_path / "out"
    before = batch("toy", source, out, cwd=course)
    (source / "s0000.py").write_text(STYLES[1])
    command = ["prlimit", "--fsize=2000", sys.executable, "-m", "grader", "batch", "toy", source]
    done = subprocess.run([*command, "--out", out], cwd=course, capture_output=True, text=True)
    assert (done.returncode, "Cannot write" in done.stderr) == (2, True), done.stderr
    assert scorecards(out) == before
    assert batch("toy", source, out, cwd=course)["s0000"]["score"] == 10


def test_a_fault_leaves_that_student_ungraded_and_keeps_their_last_mark(tmp_path, course):
    source, out = class_of(tmp_path, 3), tmp_path / "out"
    before = batch("toy", source, out, cwd=course)
    hidden = course / "assignments" / "toy" / "hidden.py"
    sound = hidden.read_text()
    judge = (
        "@total.judge\ndef same(got, case):\n    return abs(got - case.expected) < 1e-9 or 1 / 0"
    )
    hidden.write_text(f"{sound}\n{judge}\n")
    for _ in range(2):
        done = grader("batch", "toy", source, "--out", out, cwd=course, expect=3)
        assert "the judge raised ZeroDivisionError" in done.stderr
        assert "s0002: was 10" in done.stdout
    cards = scorecards(out)
    assert [cards[f"s000{number}"]["score"] for number in range(3)] == [20, 10, None]
    assert "ZeroDivisionError" not in json.dumps(cards)
    assert json.loads((out / "previous" / "s0002.json").read_text()) == before["s0002"]
    hidden.write_text(sound)
    assert batch("toy", source, out, cwd=course) == before
    assert not (out / "previous").exists()
