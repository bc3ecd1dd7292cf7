"""What a student can do about a failure: print, try the example, ask for a hint, and hand in."""

import os
import zipfile

import nbformat
import pytest
from commands import ROOT, SAMPLES, grader, solution

import grader as package
from grader.course.build import student_files
from grader.course.course import Course
from grader.errors import CourseError
from grader.kit.check import check
from grader.kit.locate import locate
from grader.views.html import scorecard_fragment
from grader.views.terminal import plain_text

RIGHT = solution("cost_function")
WRONG = RIGHT.replace("(2 * len(y))", "len(y)")
NOISY = WRONG.replace(
    "    errors =", "    print('<b>y', y, '\\x1b[2J' + '\\n.' * 99)\n    errors ="
)


def test_one_exercise_is_checked_with_what_it_printed_on_the_example(tmp_path):
    (tmp_path / "work.py").write_text(NOISY)
    said = grader("check", "compute_cost", cwd=tmp_path, expect=1).stdout
    assert "predict" not in said
    assert "`grader hint compute_cost`" in said
    assert "\x1b" not in said
    assert "(and more)" in said
    card = check(locate(tmp_path), exercise="compute_cost", find_lines=False)
    (result,) = card.exercises
    first = result.example.input.split("y=[")[1].split(",")[0]
    assert result.printed.replace("[ ", "[").startswith(f"<b>y [{first}")
    assert f"got {result.example.got[:4]}" in result.first_failure.message
    assert "&lt;b&gt;y" in scorecard_fragment(card)


def test_hints_come_one_at_a_time(tmp_path):
    first = grader("hint", "compute_cost", cwd=tmp_path).stdout
    assert first.startswith("Hint 1 of 2")
    assert first.endswith("run `grader hint compute_cost 2`.\n")
    assert "Hint 2 of 2: Divide" in grader("hint", "compute_cost", 9, cwd=tmp_path).stdout


def test_the_example_is_the_failing_one_as_arrays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {"grader": package}
    exec(f"{WRONG}\nexample = grader.example('cost_function', 'compute_cost')", scope)
    example = scope["example"]
    example.y[:] = 0
    assert example.y.any()
    assert scope["compute_cost"](*example.args) == pytest.approx(2 * example.expected)


def test_submit_packs_the_better_file_or_says_that_it_does_not(tmp_path):
    def packed(name):
        return zipfile.ZipFile(tmp_path / f"cost_function-{name}.zip").namelist()

    (tmp_path / "old.py").write_text(RIGHT)
    os.utime(tmp_path / "old.py", (1e9, 1e9))
    (tmp_path / "cost_function.py").write_text(WRONG)
    assert "cost_function.py was not packed" in grader("submit", cwd=tmp_path).stdout
    assert "old.py" in packed("submission")
    warned = grader("submit", "cost_function.py", cwd=tmp_path).stderr
    assert "old.py was not packed, but does better on compute_cost" in warned
    assert "Your last zip did better" in warned
    assert "cost_function.py" in packed("submission")
    assert "old.py" in packed("submission-before")


def test_progress_covers_the_course_and_the_folders_here(tmp_path):
    (tmp_path / "week2").mkdir()
    (tmp_path / "week2" / "cost_function.py").write_text(WRONG)
    lines = [" ".join(line.split()) for line in grader("progress", cwd=tmp_path).stdout.split("\n")]
    assert lines[0] == "linear_algebra .......... not started"
    assert lines[1] == "cost_function ######.... 4 of 6 pass week2/cost_function.py"
    assert lines[13] == "Next: grader check week2/cost_function.py"


def test_values_and_questions_read_as_answered_and_not_as_0_of_0(tmp_path):
    course = SAMPLES / "objects"
    text = (course / "solutions" / "layers.py").read_text()
    (tmp_path / "layers.py").write_text(f"{text}\nwhy = 'Because.'\n")
    said = plain_text(check(locate(tmp_path, course)))
    assert "0/0" not in said
    assert said.count("answered; checked after you hand in") == 3
    assert "answered; marked after you hand in" in said
    assert "Hidden checks and written answers decide" in said


def test_theory_stands_before_its_exercise_and_the_notebook_ends_with_handing_in():
    lesson = Course(ROOT).assignment("softmax")
    cells = nbformat.reads(student_files(lesson)["softmax.ipynb"], 4).cells
    starts = [cell.source.partition("\n")[0] for cell in cells]
    assert starts[starts.index("## The cost") + 1] == "### `cross_entropy` (20 points)"
    assert (
        "(data:image/png;base64," in cells[starts.index("## From scores to probabilities")].source
    )
    assert starts[-2:] == ['grader.check("softmax")', "## Hand it in"]
    vars(lesson)["handout"] = lesson.handout.replace("exercise: softmax,", "exercise: sofmax,")
    with pytest.raises(CourseError, match="'sofmax', which is no exercise"):
        student_files(lesson)
