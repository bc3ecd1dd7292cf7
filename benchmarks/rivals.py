"""The other graders, each set up to run the same cases on every core.

Each takes a prepared folder and returns, for each student, the names of the checks that passed.
All run `passes` below, which gives follow-through credit the usual way, by patching the helpers.
"""

import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbformat import v4

ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
CHECKING = """
import pickle
import numpy as np
import reference

with open(reference.__file__.replace("reference.py", "cases.pickle"), "rb") as file:
    CASES, HELPERS = pickle.load(file)

def passes(check, namespace):
    name, own = check.split("-")[0], dict(namespace)
    namespace.update({helper: getattr(reference, helper) for helper in HELPERS[name]})
    try:
        for args, expected in CASES[check]:
            got = namespace[name](*args)
            for have, want in zip(got, expected) if type(expected) is tuple else [(got, expected)]:
                assert np.shape(have) == np.shape(want)
                assert np.allclose(have, want, rtol=1e-6, atol=1e-9)
    finally:
        namespace.update(own)
"""
PYTEST_SUITE = """
import os, pytest
from checking import CASES, passes

namespace = {}
with open(os.environ["SUBMISSION"]) as file:
    exec(file.read(), namespace)

@pytest.mark.parametrize("check", CASES)
def test(check):
    passes(check, namespace)
"""


def run(command, folder, **env):
    environment = {**os.environ, **ENVIRONMENT, "PYTHONPATH": str(folder), **env}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def on_every_core(job, items):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(job, items))


class Pytest:
    """One process for each submission."""

    def __init__(self, folder: Path, checks: list[str], python: str) -> None:
        self.folder = folder
        (folder / "test_work.py").write_text(PYTEST_SUITE)

    def grade(self, paths: list[Path]) -> dict[str, set[str]]:
        options = ["-q", "--tb=no", "-rp", "-p", "no:cacheprovider", "test_work.py"]

        def one(path):
            done = run(
                [sys.executable, "-m", "pytest", *options], self.folder, SUBMISSION=str(path)
            )
            lines = (line for line in done.stdout.splitlines() if line.startswith("PASSED"))
            return path.stem, {line.partition("[")[2].rstrip("]") for line in lines}

        return dict(on_every_core(one, paths))


class Otter:
    """Without Docker: one process, and so one kernel, for each submission."""

    SCRIPT = """
import glob, json, sys
from otter.execute import grade_notebook
tests = sorted(glob.glob("tests/*.py"))
results = grade_notebook(sys.argv[1], tests_glob=tests, script=True, test_dir="tests")
print(json.dumps([name for name, test in results.results.items() if test.passed_all]))
"""

    def __init__(self, folder: Path, checks: list[str], python: str) -> None:
        self.folder, self.python = folder, python
        self.checks = {f"q{number:02}": check for number, check in enumerate(checks)}
        (folder / "tests").mkdir()
        for name, check in self.checks.items():
            (folder / "tests" / f"{name}.py").write_text(
                f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
                "@test_case(points=1)\ndef test(compute_cost):\n"
                "    from checking import passes\n"
                f"    passes({check!r}, compute_cost.__globals__)\n"
            )

    def grade(self, paths: list[Path]) -> dict[str, set[str]]:
        def one(path):
            done = run(
                [self.python, "-c", self.SCRIPT, str(path)], self.folder, **on_path(self.python)
            )
            return path.stem, {self.checks[n] for n in json.loads(done.stdout.splitlines()[-1])}

        return dict(on_every_core(one, paths))


class Nbgrader:
    """`nbgrader autograde`, with the class shared among one course folder for each core."""

    def __init__(self, folder: Path, checks: list[str], python: str) -> None:
        self.folder, self.python = folder, python
        answer = _cell("pass", "answer", solution=True, grade=False, locked=False)
        tests = [
            _cell(f"from checking import passes\npasses({check!r}, globals())", check, points=1)
            for check in checks
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        self.notebook = v4.new_notebook(cells=[answer, *tests], metadata={"kernelspec": kernel})
        self.courses = [folder / f"nbgrader{core}" for core in os.sched_getaffinity(0)]
        for course in self.courses:
            self._write(course / "source" / "work")
            self._nbgrader(course, "generate_assignment", "--ClearSolutions.enforce_metadata=False")

    def grade(self, paths: list[Path]) -> dict[str, set[str]]:
        for number, path in enumerate(paths):
            self.notebook.cells[0].source = path.read_text()
            self._write(self.courses[number % len(self.courses)] / "submitted" / path.stem / "work")
        on_every_core(lambda course: self._nbgrader(course, "autograde"), self.courses)
        passed = {path.stem: set() for path in paths}
        query = """
            SELECT a.student_id, c.name FROM grade g JOIN base_cell c ON c.id = g.cell_id
            JOIN submitted_notebook n ON n.id = g.notebook_id
            JOIN submitted_assignment a ON a.id = n.assignment_id WHERE g.auto_score > 0"""
        for course in self.courses:
            for student, check in sqlite3.connect(course / "gradebook.db").execute(query):
                passed[student].add(check)
        return passed

    def _write(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        nbformat.write(self.notebook, folder / "work.ipynb")

    def _nbgrader(self, course: Path, command: str, *options: str) -> None:
        arguments = [self.python, "-m", "nbgrader", command, "work", *options]
        done = run(arguments, course, PYTHONPATH=str(self.folder), **on_path(self.python))
        if done.returncode:  # It fails on a notebook now and then. A second run does only those.
            done = run(arguments, course, PYTHONPATH=str(self.folder), **on_path(self.python))
        assert done.returncode == 0, done.stderr[-2000:]


def _cell(source: str, name: str, **roles):
    metadata = {"grade": True, "solution": False, "locked": True, "schema_version": 3, **roles}
    return v4.new_code_cell(source, metadata={"nbgrader": {"grade_id": name, **metadata}})


def on_path(python: str) -> dict[str, str]:
    return {"PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"}


RIVALS = {"pytest": Pytest, "otter": Otter, "nbgrader": Nbgrader}
