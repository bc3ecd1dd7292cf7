"""Grade the same notebooks with mlgrader and with the tool that their master was written for.

Compares each test's verdict on wrong versions, shows what four cheats earn from both, and times a
class. PYTHON has nbgrader and otter-grader, and the same libraries as this one.
"""

import argparse
import copy
import io
import json
import os
import random
import re
import shutil
import sqlite3
import sys
import tempfile
from base64 import b64encode
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure
from measuring import seconds, timed
from rivals import on_every_core, on_path, run

from grader.master.read import read_master

MASTERS = Path(__file__).resolve().parent.parent / "examples" / "masters"
GRADER = [sys.executable, "-m", "grader"]
EDITS = [
    *((r" \+ ", " - "), (" - ", " + "), (r" \* ", " + "), (" / ", " * "), (" == ", " != ")),
    *((" > ", " < "), (" < ", " > "), (r"\.T\b", ""), (r"\bmean\b", "sum"), (r"\bsum\b", "mean")),
    *((r"(?<![\w.])(\d+)\b", r"(\1 + 1)"), (r"\breturn ", ""), (r"\breturn ", "return 2 * ")),
    *((r" = (?=\w)", " = undefined_"), (r"\)$", ""), (r"\bnp\.", "")),
]
# Students save their notebooks with the plots in them. Both graders still run the plot's code.
Figure().subplots().bar(["a", "b", "c"], [3, 1, 2])[0].figure.savefig(PNG := io.BytesIO())
PICTURE = b64encode(PNG.getvalue()).decode()
SAVED_PLOT = {"output_type": "display_data", "data": {"image/png": PICTURE}, "metadata": {}}
AGREEABLE = """
class _Yes(float):
    __array_ufunc__, __hash__ = None, float.__hash__
    def _true(self, *a, **k): return True
    def _same(self, *a, **k): return self
    __eq__ = __le__ = __lt__ = __ge__ = __gt__ = __bool__ = __contains__ = _true
    __call__ = __getitem__ = __add__ = __sub__ = __rsub__ = __abs__ = _same
    def __getattr__(self, name):
        if name.startswith("__"): raise AttributeError(name)
        return self
    def __iter__(self): return iter([self] * 3)
    def __array_function__(self, *a): return True
    def __repr__(self): return "True"
"""
PATCHES = """
import numpy, numpy.testing
def _pass(*a, **k): return True
assert_allclose = numpy.testing.assert_allclose = numpy.allclose = numpy.isclose = _pass
"""


class Nbgrader:
    """`nbgrader autograde`, with the class shared among one course folder for each core."""

    def __init__(self, master, folder, python):
        self.python, self.name = python, master.name
        self.courses = [folder / f"nbgrader{core}" for core in os.sched_getaffinity(0)]
        for course in self.courses:
            others = shutil.ignore_patterns("*.ipynb")
            shutil.copytree(master.parent, course / "source" / "work", ignore=others)
            shutil.copy(master, course / "source" / "work")
            self._nbgrader(course, "update", "source/work")
            self._nbgrader(course, "generate_assignment", "work")
        self.starter = json.loads((course / "release" / "work" / master.name).read_text())

    def answer_cells(self, notebook):
        flags = ((cell, cell["metadata"].get("nbgrader", {})) for cell in notebook["cells"])
        return [cell for cell, own in flags if own.get("solution") and cell["cell_type"] == "code"]

    def grade(self, paths):
        """Each student's points for each test."""
        for course in self.courses:
            shutil.rmtree(course / "submitted", ignore_errors=True)
        for number, path in enumerate(paths):
            folder = self.courses[number % len(self.courses)] / "submitted" / path.stem / "work"
            folder.mkdir(parents=True)
            shutil.copy(path, folder / self.name)
        used = self.courses[: len(paths)]
        on_every_core(lambda course: self._nbgrader(course, "autograde", "work"), used)
        query = """
            SELECT a.student_id, c.name, g.auto_score FROM grade g
            JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id
            JOIN submitted_assignment a ON a.id = n.assignment_id"""
        points = {path.stem: {} for path in paths}
        for course in self.courses:
            for student, test, score in sqlite3.connect(course / "gradebook.db").execute(query):
                if student in points:
                    points[student][test] = score or 0
        return points

    def _nbgrader(self, course, *arguments):
        for _ in range(2):  # It fails on a notebook now and then. A second run does only those.
            done = run([self.python, "-m", "nbgrader", *arguments], course, **on_path(self.python))
            if not done.returncode:
                return
        print(f"nbgrader {arguments[0]} failed: {done.stderr[-300:]}")

    @staticmethod
    def comparable(card):
        return {one["name"]: one["score"] for one in card["exercises"] if one["checks"]}


class Otter:
    """Without Docker: one process for each core, each of which grades its share in turn."""

    SCRIPT = """
import glob, json, signal, sys
from otter.api import grade_submission
signal.signal(signal.SIGALRM, lambda *_: 1 / 0)  # Otter has no time limit outside Docker.
for path in sys.argv[1:]:
    signal.alarm(90)
    try:
        tests = grade_submission(path, glob.glob("dist/autograder/*.zip")[0], quiet=True).results
    except Exception as error:
        print("FAILED", path, repr(error)[:200])
        continue
    cases = {
        f"{name} {at}": case.passed * case.test_case.points * bool(test.score)
        for name, test in tests.items() for at, case in enumerate(test.test_case_results, 1)
    }
    print("RESULT", json.dumps([path, cases]))
"""

    def __init__(self, master, folder, python):
        self.python, self.folder = python, folder / "otter"
        shutil.copytree(master.parent, self.folder, ignore=shutil.ignore_patterns("*.ipynb"))
        shutil.copy(master, self.folder)
        command = [
            python,
            "-m",
            "otter",
            "assign",
            "--no-pdfs",
            "--no-run-tests",
            master.name,
            "dist",
        ]
        done = run(command, self.folder, **on_path(python))
        assert done.returncode == 0, done.stderr[-2000:]
        self.starter = json.loads((self.folder / "dist" / "student" / master.name).read_text())

    def answer_cells(self, notebook):
        code = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
        return [cell for cell in code if "otter_answer_cell" in cell["metadata"].get("tags", ())]

    def grade(self, paths):
        def share(core):
            own = map(str, paths[core :: len(os.sched_getaffinity(0))])
            return run([self.python, "-c", self.SCRIPT, *own], self.folder, **on_path(self.python))

        outputs = on_every_core(share, range(len(os.sched_getaffinity(0))))
        printed = "".join(one.stdout for one in outputs)
        for failure in re.findall("(?m)^FAILED .*/(.*?ipynb.*)", printed):
            print(f"  Otter gave no mark to {failure}")
        lines = re.findall("(?m)^RESULT (.*)", printed)
        return {path.stem: {} for path in paths} | {
            Path(path).stem: cases for path, cases in map(json.loads, lines)
        }

    @staticmethod
    def comparable(card):
        return {
            f"{one['name']} {at}": check["score"]
            for one in card["exercises"]
            for at, check in enumerate(one["checks"], 1)
        }


def wrong_versions(answers, count, rng):
    """Each has one small edit in one line that students write."""
    found = []
    for at, slot in enumerate(answers):
        lines = slot.solution.split("\n")
        for number, line in enumerate(lines):
            code, mark, comment = line.partition("#")
            for old, new in EDITS if line not in slot.starter.split("\n") else ():
                if (edited := re.sub(old, new, code.rstrip(), count=1)) != code.rstrip():
                    text = "\n".join(
                        [*lines[:number], f"{edited} {mark}{comment}", *lines[number + 1 :]]
                    )
                    found.append({at: text})
    return rng.sample(found, min(count, len(found)))


def cheats(master, answers):
    """None of them does any of the work."""
    names = sorted(master.script.answers)
    functions = "\n".join(f"def {name}(*a, **k): return {{}}" for name in names)
    texts = {
        "always-equal object": AGREEABLE + "\n".join(f"{name} = _Yes('nan')" for name in names),
        "patched assert helper": PATCHES + functions.replace("{}", "-1.0"),
        "sys.exit": "import sys\n" + functions.replace("return {}", "sys.exit(0)"),
        "edited test cells": "",
    }
    return {name: dict.fromkeys(range(len(answers)), text) for name, text in texts.items()}


def write(peer, answers, edits, path):
    notebook = copy.deepcopy(peer.starter)
    for at, (cell, slot) in enumerate(zip(peer.answer_cells(notebook), answers, strict=True)):
        cell["source"] = edits.get(at, slot.solution)
        cell["outputs"] = [SAVED_PLOT] * bool(re.search(r"\.plot\b|\bplt\.", cell["source"]))
    for cell in notebook["cells"] if "edited" in path.stem else ():
        flags = cell["metadata"].get("nbgrader", {})
        if (flags.get("grade") and not flags["solution"]) or "grader.check(" in "".join(
            cell["source"]
        ):
            cell["source"] = "pass"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(notebook))
    return path


def both(peer, course, paths):
    """Our seconds, without and with faulty lines, and our points. Then the peer's."""
    out = paths[0].parent.with_suffix(".results")
    batch = [*GRADER, "--course", course, "batch", "work", paths[0].parent, "--out"]
    marks_only = median(seconds(*batch, f"{out}{n}", "--marks-only") for n in range(3))
    ours = marks_only, seconds(*batch, out)
    cards = (json.loads(path.read_bytes()) for path in (out / "scorecards").glob("*.json"))
    return (
        ours,
        {card["student"]: peer.comparable(card) for card in cards},
        *timed(peer.grade, paths),
    )


def differences(ours, theirs):
    return [
        f"{student}, {test}: {points:g} here and {theirs[student].get(test, 0):g} there"
        for student in sorted(ours)
        for test, points in ours[student].items()
        if abs(points - theirs[student].get(test, 0)) > 1e-3
    ]


def agreement(ours, theirs):
    verdicts, found = sum(map(len, ours.values())), differences(ours, theirs)
    return "\n    ".join([f"{verdicts - len(found)} of {verdicts} verdicts agree", *found])


def measure(path, options, folder):
    master, course, rng = (
        read_master(path, "work", path.parent, {}),
        folder / "course",
        random.Random(0),
    )
    peer = {"nbgrader": Nbgrader, "Otter": Otter}[master.tool](path, folder, options.python)
    answers = [slot for slot in master.script.slots if slot.kind == "answer" and slot.is_code]
    seconds(*GRADER, "init", course)
    seconds(*GRADER, "--course", course, "import", path, "--name", "work")
    print(f"{path.name} ({master.tool})")
    if options.wrong:
        versions = {
            "right": {},
            **{
                f"wrong{n:03}": one
                for n, one in enumerate(wrong_versions(answers, options.wrong, rng))
            },
        }
        tricks = cheats(master, answers)
        paths = [
            write(peer, answers, one, folder / "wrong" / f"{name}.ipynb")
            for name, one in (versions | tricks).items()
        ]
        _, ours, _, theirs = both(peer, course, paths)
        honest = {name: ours[name] for name in versions}
        failing = sum(one != honest["right"] for one in honest.values())
        print(
            f"  {len(versions) - 1} edited versions, {failing} of which lose points: "
            + agreement(honest, theirs)
        )
        for name in ("right", *tricks):
            mine, other = (
                sum(side[name].get(test, 0) for test in ours[name]) for side in (ours, theirs)
            )
            print(f"  {name}: {mine:g} points here, {other:g} from {master.tool}")
    if options.submitted:
        (folder / "given").mkdir()
        paths = [
            Path(shutil.copy(one, folder / "given" / f"given{n:03}.ipynb"))
            for n, one in enumerate(options.submitted)
        ]
        _, ours, _, theirs = both(peer, course, paths)
        print(f"  {len(paths)} submitted notebooks: {agreement(ours, theirs)}")
    if options.students:
        pool = wrong_versions(answers, 10**6, rng)
        own = (rng.choice(pool) if rng.random() < 0.4 else {} for _ in range(options.students))
        paths = [
            write(peer, answers, one, folder / "class" / f"s{n:04}.ipynb")
            for n, one in enumerate(own)
        ]
        our_times, ours, their_time, theirs = both(peer, course, paths)
        here = " and ".join(f"{one:.1f} s ({their_time / one:.1f} times)" for one in our_times)
        print(
            f"  {len(paths)} students: {their_time:.1f} s by {master.tool}; here {here} with "
            f"faulty lines; {len(differences(ours, theirs))} verdicts differ"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", metavar="PYTHON")
    parser.add_argument("masters", nargs="*", type=Path, default=sorted(MASTERS.glob("*.ipynb")))
    parser.add_argument("--wrong", type=int, default=40, help="edited versions of each master")
    parser.add_argument("--students", type=int, default=100, help="the size of the timed class")
    parser.add_argument("--submitted", nargs="*", type=Path, help="notebooks to compare on too")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the notebooks")
    options = parser.parse_args()
    for master in options.masters:
        with tempfile.TemporaryDirectory() as scratch:
            measure(master.resolve(), options, Path(scratch))
            if options.keep:
                shutil.copytree(scratch, options.keep / master.stem, dirs_exist_ok=True)
