"""Grade one generated class with mlgrader and with other graders, and print the ratios."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import numpy as np
from generated_class import submission
from rivals import CHECKING, RIVALS

from grader.course.course import Course
from grader.course.keymaker import make_key

COURSE = Path(__file__).resolve().parent / "course"


@click.command(help=__doc__)
@click.option("--students", default=1000, show_default=True)
@click.option("--against", multiple=True, default=["pytest"], type=click.Choice(list(RIVALS)))
@click.option("--python", default=sys.executable, help="A Python that has nbgrader and Otter.")
def main(students, against, python):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Installed programs have their bytecode.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases, paths = prepare(folder, students)
        seconds, marks = timed(ours, folder)
        wrong = sum(len(passed) < len(cases) for passed in marks.values())
        calls = sum(map(len, cases.values()))
        print(f"{students} submissions, {wrong} wrong; {len(cases)} checks in {calls} calls")
        print(f"{'mlgrader':<10} {seconds:8.2f} s")
        for rival in against:
            theirs, their_marks = timed(RIVALS[rival](folder, list(cases), python).grade, paths)
            if their_marks != marks:
                raise click.ClickException(f"{rival} gave other marks.")
            print(f"{rival:<10} {theirs:8.2f} s  {theirs / seconds:6.1f} times ours, same marks")
        bare, _ = timed(bare_calls, cases, paths)
        print(f"{'calls only':<10} {bare:8.2f} s  on one core, {bare / students * 1e3:.1f} ms each")


def prepare(folder, students):
    """The class, and our own cases and results written down for the others to use."""
    cases = {}
    for exercise in make_key(Course(COURSE).lesson("descent")).exercises:
        for trial in exercise.trials:
            check = f"{exercise.name}-{trial.check.name}"
            cases.setdefault(check, []).append((trial.args, trial.expected))
    (folder / "cases.pickle").write_bytes(pickle.dumps(cases))
    (folder / "checking.py").write_text(CHECKING)
    shutil.copy(COURSE / "solutions" / "descent.py", folder / "descent_reference.py")
    (folder / "class").mkdir()
    paths = [folder / "class" / f"s{number:05}.py" for number in range(students)]
    for number, path in enumerate(paths):
        path.write_text(submission(number))
    return cases, paths


def ours(folder):
    command = [sys.executable, "-m", "grader", "--course", COURSE, "batch", "descent"]
    subprocess.run(
        [*command, folder / "class", "--out", folder / "out"], check=True, stdout=subprocess.DEVNULL
    )
    cards = (json.loads(path.read_bytes()) for path in folder.glob("out/scorecards/*.json"))
    return {card["student"]: passed_checks(card) for card in cards}


def passed_checks(card):
    assert card["isolation"]["files"] != "none"
    return {
        f"{exercise['name']}-rows_{check['title'].split()[0]}"
        for exercise in card["exercises"]
        for check in exercise["checks"]
        if check["status"] == "passed" and check["title"].endswith("rows.")
    }


def bare_calls(cases, paths):
    np.seterr(all="ignore")
    for path in paths:
        exec(path.read_text(), namespace := {})
        for check, trials in cases.items():
            for args, _ in trials:
                with suppress(ValueError):
                    namespace[check.split("-")[0]](*args)


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


if __name__ == "__main__":
    main()
