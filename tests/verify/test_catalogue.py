"""A mistake can be one edit to the solution, and `verify` names those that add nothing."""

import pytest
from commands import exercise, grade, grader, toy_course

from grader.course.course import Course
from grader.errors import CourseError

MISTAKES = """
    from .public import double, total

    double.mistake("The numbers are cubed.", edit=("2 * x", "x**3"))
    double.mistake("The sign is lost.", edit=("2 * x", "-2 * x"))

    @double.mistake("The numbers are cubed.")
    def multiplied_out(x):
        return x * x * x
"""


def test_an_edit_gives_its_hint_and_redundant_entries_fail_nothing(tmp_path):
    toy_course(tmp_path, mistakes=MISTAKES)
    grader("build", cwd=tmp_path)
    verdict, repeated, general, _ = grader("verify", "--seeds", 1, cwd=tmp_path).stdout.splitlines()
    assert verdict == "ok     toy"
    assert "line 5: the edit of '2 * x' is redundant. Without it, a student reads" in general
    assert "behaves like multiplied_out on every case" in repeated
    (tmp_path / "work.py").write_text("def double(x):\n    return [v**3 for v in x]\n")
    hint = exercise(grade("toy", "work.py", cwd=tmp_path), "double")["diagnosis"]
    assert hint["message"] == "The numbers are cubed."


@pytest.mark.parametrize(
    ("edit", "words"),
    [('("3 * x", "x")', "occurs 0 times"), ('("2 * x", "2 *")', "not Python"), ('"x"', "edit=")],
)
def test_a_bad_edit_is_told_with_its_line(tmp_path, edit, words):
    toy_course(tmp_path, mistakes=f'from .public import double\ndouble.mistake("No.", edit={edit})')
    with pytest.raises(CourseError, match=f"mistakes.py, line 2: .*{words}"):
        Course(tmp_path).assignment("toy")
