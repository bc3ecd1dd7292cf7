"""Running the real command, as its users do."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
import warm

from grader.course.trust import trust

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"


def grader(*arguments, cwd=None, env=None, expect=0, lines=False):
    """A batch looks for faulty lines only with `lines`, since few tests need them."""
    arguments, env = list(map(str, arguments)), env or {}
    if "batch" in arguments and not lines:
        arguments.append("--marks-only")
    if warm.can_run(cwd, env):
        done = warm.run(arguments, cwd, env, timeout=240)
    else:
        done = subprocess.run(
            [sys.executable, "-m", "grader", *arguments],
            capture_output=True,
            encoding="utf-8",
            cwd=cwd,
            env={**os.environ, **env},
            timeout=240,
        )
    assert "Traceback" not in done.stderr, done.stderr
    assert expect is None or done.returncode == expect, done.stdout + done.stderr
    return done


def grade(assignment, path, *options, **settings):
    return json.loads(grader("grade", assignment, path, "--json", *options, **settings).stdout)


def batch(assignment, source, out, *options, **settings):
    """Grade a class in one command, and return the scorecards by student."""
    grader("batch", assignment, source, "--out", out, *options, **settings)
    return scorecards(out)


def scorecards(out):
    paths = Path(out, "scorecards").glob("*.json")
    return {path.stem: json.loads(path.read_bytes()) for path in paths}


def exercise(card, name):
    return next(result for result in card["exercises"] if result["name"] == name)


def solution(assignment):
    return (ROOT / "solutions" / f"{assignment}.py").read_text(encoding="utf-8")


def toy_course(folder, **files):
    """A copy of the small test course, with any of its files replaced."""
    shutil.copytree(SAMPLES / "toy", folder, dirs_exist_ok=True)
    for name, text in files.items():
        path = "solutions/toy.py" if name == "solution" else f"assignments/toy/{name}.py"
        (folder / path).write_text(textwrap.dedent(text), encoding="utf-8")
    trust(folder)
    return folder


def write_class(folder, submissions):
    folder.mkdir(parents=True, exist_ok=True)
    for student, text in submissions.items():
        (folder / f"{student}.py").write_text(textwrap.dedent(text), encoding="utf-8")
    return folder


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def sampled(values, *in_ci):
    """A test's parameters, of which CI has time for only some."""
    return [v if v in in_ci else pytest.param(v, marks=pytest.mark.thorough) for v in values]
