"""Submissions that a model wrote and labelled from the signatures alone, without the checks.

`python tests/blind_samples.py SET` prints each wrong one's true cause beside the hint that it gets.
With `--general` the catalogues are left out, which shows what general causes alone explain.
The set `unseen` is for a course of its own, which has no catalogue.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from commands import ROOT, SAMPLES, batch, exercise, write_class
from installs import copy_source

from grader.course.trust import trust

FILES = sorted((SAMPLES / "blind").glob("*/*.txt"))


class Sample(NamedTuple):
    right: bool
    label: str
    result: dict


def graded_samples(paths, folder, *options, course=ROOT, lines=False):
    """`paths` are files of samples for one assignment."""
    pattern = re.compile(r"^# %% (right|wrong) (\w+): (.*)\n", re.MULTILINE)
    parts = [part for path in paths for part in pattern.split(path.read_text("utf-8"))[1:]]
    sections = list(zip(*[iter(parts)] * 4, strict=True))
    source = write_class(folder / "class", {n: section[3] for n, section in enumerate(sections)})
    cards = batch(paths[0].stem, source, folder / "out", *options, cwd=course, lines=lines)
    return [
        Sample(kind == "right", label, exercise(cards[str(number)], name))
        for number, (kind, name, label, _) in enumerate(sections)
    ]


def unseen_answers(name, labels):
    """For each label, the section of the assignment's answers whose own label starts with it."""
    text = (SAMPLES / "unseen" / "answers" / f"{name}.txt").read_text("utf-8")
    sections = re.split(r"(?m)^(?=# %% )", text)
    return [next(one for one in sections if f": {label}" in one) for label in labels]


def unseen_course(folder):
    trust(shutil.copytree(SAMPLES / "unseen", folder))
    return folder


def main(folder, chosen, *options):
    course = copy_source(folder / "course")
    if "--general" in options:
        for catalogue in course.glob("assignments/*/mistakes.py"):
            catalogue.unlink()
    paths = [path for path in FILES if path.parent.name == chosen]
    if chosen == "unseen":
        course = unseen_course(folder / "unseen")
        paths = sorted(SAMPLES.glob("unseen/answers/*.txt"))
    trust(course)
    for path in paths:
        samples = graded_samples([path], folder / path.stem, course=course, lines=True)
        for right, label, result in samples:
            if not right or result["status"] != "passed":
                hint = result["diagnosis"] or {"id": "none", "message": ""}
                kind = "RIGHT" if right else "wrong"
                print(f"{kind} {result['name']} {result['score']:g}/{result['max_score']:g}")
                print(f"  cause: {label}\n  hint:  [{hint['id']}] {hint['message']}")
                print(f"  line:  {result['place'] and result['place']['line']}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), *sys.argv[1:])
