"""`verify --annotate` puts each failure on its line, in GitHub's own syntax."""

from commands import grader, toy_course

from grader.verify.annotations import annotations
from grader.verify.run import Claim

WRONG_VARIANT = """
    from .public import double

    @double.variant
    def nearly(x):
        return x * 2.1
"""


def test_a_failure_is_placed_from_the_top_of_the_repository(tmp_path):
    course = toy_course(tmp_path / "my course", mistakes=WRONG_VARIANT)
    options = {"cwd": course, "env": {"GITHUB_WORKSPACE": str(tmp_path)}, "expect": 1}
    printed = grader("verify", "--seeds", 1, "--annotate", **options).stdout
    start = "::error file=my course/assignments/toy/mistakes.py,line=4,title=toy%3A Expected%3A"
    assert any(line.startswith(start) and "nearly" in line for line in printed.splitlines())


def test_no_text_can_start_another_command(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    claim = Claim("toy", "a, b::c", ("100%\n::warning::no",))
    assert list(annotations(tmp_path, [claim])) == [
        "::error file=assignments/toy/public.py,line=1,title=toy%3A Expected%3A a%2C b%3A%3Ac"
        "::100%25%0A::warning::no"
    ]
