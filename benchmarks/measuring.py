"""Timing whole processes."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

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


def watched(command, cwd=None):
    """The time, and the peak of the resident memory of all its processes together."""
    start, peak, looks = time.perf_counter(), 0, 0
    with psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            if looks % 5 == 0:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_full_info().pss for member in family))
            looks += 1
            time.sleep(0.01)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6
