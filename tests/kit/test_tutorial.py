"""docs/tutorial.md, followed to the letter."""

import re
import shlex

from commands import ROOT, grader

BLOCK = re.compile(r"(?:^`(\S+)`:\n\n)?^```\w+\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def test_the_tutorial_works_in_under_40_lines(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    here = tmp_path
    for file, text in BLOCK.findall(page):
        if file:
            (here / file).write_text(text)
            continue
        for step in text.split("$ ")[1:]:
            command, *promised = step.splitlines()
            program, *arguments = shlex.split(command)
            if program == "cd":
                here /= arguments[0]
                continue
            assert program == "grader"
            printed = grader(*arguments, cwd=here, expect=int(arguments[0] == "check")).stdout
            assert all(line in printed for line in promised), printed

    written = [path.read_text() for path in here.glob("assignments/least_squares/*.*")]
    lines = sum(len(text.splitlines()) for text in written)
    assert lines < 40
    assert f"makes {lines} lines" in page
    assert sum(map(int, re.findall(r"trials=(\d+)", "".join(written)))) == 30
    assert (here / "kits/least_squares/least_squares.py").exists()
