"""Grade one generated class with mlgrader and with pytest, and print the ratios."""

import json
import pickle
import runpy
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from statistics import median

import click
import numpy as np
from generated_class import WRITERS, write_class
from measuring import COURSES, grader, seconds, timed
from rivals import CHECKING, Pytest

from grader.course.course import BUILTIN, Course
from grader.key.make import make_key
from grader.protocol import wire


@click.command(help=__doc__)
@click.option("--assignment", default="descent", type=click.Choice(list(WRITERS)))
@click.option("--students", default=1000, show_default=True)
def main(assignment, students):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        loaded = Course(COURSES.get(assignment, BUILTIN)).assignment(assignment)
        cases, names = share_cases(loaded, folder)
        paths = write_class(folder / "class", assignment, students)
        batch = [*grader(assignment), "batch", assignment, folder / "class", "--out"]
        ours = median(seconds(*batch, folder / f"out{n}", "--marks-only") for n in range(3))
        with_lines = median(seconds(*batch, folder / f"lines{n}") for n in range(3))
        marks = our_marks(folder / "out0", names)
        wrong = sum(len(passed) < len(cases) for passed in marks.values())
        calls = sum(map(len, cases.values()))
        print(f"{students} submissions, {wrong} wrong; {len(cases)} checks in {calls} calls")
        print(f"{'mlgrader':<10} {ours:8.2f} s  and {with_lines:.2f} s with faulty lines")
        theirs, their_marks = timed(Pytest(folder).grade, paths)
        if their_marks != marks:
            raise click.ClickException("pytest gave other marks.")
        ratios = f"{theirs / ours:.1f} and {theirs / with_lines:.1f} times ours"
        print(f"{'pytest':<10} {theirs:8.2f} s  {ratios}, same marks")
        bare, _ = timed(bare_calls, cases, paths)
        print(f"{'calls only':<10} {bare:8.2f} s  on one core, {bare / students * 1e3:.1f} ms each")


def share_cases(loaded, folder):
    """Write our own cases and results down for the others. Returns them, and the checks' names."""
    cases, names, solution = {}, {}, runpy.run_path(str(loaded.files.solution))
    for exercise in make_key(loaded).exercises:
        for trial in exercise.trials:
            check = names[exercise.name, trial.check.title] = f"{exercise.name}-{trial.check.name}"
            args = wire.decode(trial.call.request)[1]
            cases.setdefault(check, []).append((args, solution[exercise.name](*args)))
    (folder / "cases.pickle").write_bytes(pickle.dumps((cases, loaded.helpers)))
    (folder / "checking.py").write_text(CHECKING)
    shutil.copy(loaded.files.solution, folder / "reference.py")
    return cases, names


def our_marks(out, names):
    marks = {}
    for card in (json.loads(path.read_bytes()) for path in out.glob("scorecards/*.json")):
        assert card["isolation"]["files"] != "none"
        checks = ((one["name"], check) for one in card["exercises"] for check in one["checks"])
        passed = {(name, check["title"]) for name, check in checks if check["status"] == "passed"}
        marks[card["student"]] = {names[check] for check in passed & names.keys()}
    return marks


def bare_calls(cases, paths):
    np.seterr(all="ignore")
    for path in paths:
        exec(path.read_text(), namespace := {})
        for check, trials in cases.items():
            for args, _ in trials:
                with suppress(ValueError):
                    namespace[check.split("-")[0]](*args)


if __name__ == "__main__":
    main()
