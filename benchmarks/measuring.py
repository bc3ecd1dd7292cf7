"""Timing whole processes."""

import os
import subprocess
import sys
import time
from pathlib import Path

COURSE = Path(__file__).resolve().parent / "course"
COURSES = {path.stem: COURSE for path in COURSE.glob("solutions/*.py")}
# Installed programs have their bytecode.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def grader(assignment: str = "") -> list[str]:
    course = ["--course", str(COURSES[assignment])] if assignment in COURSES else []
    return [sys.executable, "-m", "grader", *course]


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def seconds(*command, cwd=None, statuses=(0,)) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode in statuses, done.stderr
    return time.perf_counter() - start
