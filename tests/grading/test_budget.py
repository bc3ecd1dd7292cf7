"""A whole submission has a time budget, and keeps what it earned within it."""

import os
import time
from contextlib import contextmanager

import pytest
from commands import batch, exercise, grade, toy_course, write_class

from grader import Limits

SLOW = "import time\ndef NAME(x):\n    time.sleep(0.3)\n    return RESULT\n"
DOUBLE = SLOW.replace("NAME", "double").replace("RESULT", "2 * x")
TOTAL = SLOW.replace("NAME", "total").replace("RESULT", "sum(x)")


def course_with(folder, limits):
    public = toy_course(folder) / "assignments" / "toy" / "public.py"
    text = public.read_text().replace("cpu_seconds=0.5", limits)
    public.write_text(text.replace("Assignment(", "Assignment(examples=False,"))
    hidden = public.with_name("hidden.py")
    hidden.write_text(hidden.read_text().replace("trials=2", "trials=40"))
    return folder


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("budget")
    course = course_with(folder / "course", "cpu_seconds=5, submission_seconds=2.5")
    work = {"both": DOUBLE + TOTAL, "first": DOUBLE + "def total(x): return sum(x)"}
    return batch("toy", write_class(folder / "class", work), folder / "out", cwd=course)


def test_slow_calls_end_at_the_budget_and_keep_their_marks(cards):
    statuses = [check["status"] for check in exercise(cards["both"], "double")["checks"]]
    assert statuses == ["passed", "timeout", "passed"]
    assert "used up its 2.5 s" in exercise(cards["both"], "double")["checks"][1]["message"]
    assert "used up its 2.5 s" in cards["both"]["review"][0]
    assert not cards["both"]["provisional"]


def test_a_slow_exercise_leaves_a_quick_one_its_time(cards):
    assert exercise(cards["first"], "total")["score"] == 10
    assert exercise(cards["first"], "double")["status"] == "partial"


def test_the_default_allows_for_an_assignment_with_long_calls():
    assert Limits().submission_seconds == 60
    assert Limits(cpu_seconds=30).submission_seconds == 360


@pytest.mark.thorough
def test_a_submission_ends_after_a_minute_when_the_assignment_sets_no_limit(tmp_path):
    work = (DOUBLE + TOTAL).replace("0.3", "4.7")
    course, start = course_with(tmp_path / "course", "cpu_seconds=5"), time.monotonic()
    card = grade("toy", write_class(tmp_path, {"a": work}) / "a.py", cwd=course)
    assert time.monotonic() - start < 90
    assert 0 < card["score"] < 20
    assert "used up its 60 s" in card["review"][0]


def test_what_only_the_wall_clock_stopped_is_flagged_for_another_run(tmp_path):
    course = course_with(tmp_path / "course", "cpu_seconds=60, wall_seconds=0.2")
    work = "import time\ndef double(x): time.sleep(20)\ndef total(x): return sum(x)"
    card = grade("toy", write_class(tmp_path, {"a": work}) / "a.py", cwd=course)
    assert card["provisional"]
    assert "machine was busy" in card["review"][0]


@pytest.mark.thorough
def test_load_on_the_machine_changes_no_mark(tmp_path):
    work = """
        import time
        def table():
            end = time.process_time() + 0.38
            while time.process_time() < end: pass
            return 2
        K = table()
        def double(x): return K * x
        def total(x): return sum(x)
    """
    source = write_class(tmp_path / "class", {f"s{n}": f"{work}# {n}" for n in range(12)})
    course = course_with(tmp_path / "course", "cpu_seconds=1")
    with on_one_core():
        cards = batch("toy", source, tmp_path / "out", "--jobs", 12, cwd=course)
    assert [card["score"] for card in cards.values()] == [20] * 12


@contextmanager
def on_one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
