"""A real Dask scheduler and worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from commands import ROOT, batch, exercise, grader, scorecards, solution, wait_for, write_class
from installs import copy_source
from misbehaviour import WITHOUT_LANDLOCK

from grader.batch.cluster import _threads

DASK = [sys.executable, "-m", "dask"]
# Makes a worker kill the process VICTIM, or else itself, at its sixth submission.
DOOM = """
import itertools, os, signal
from grader.batch import cluster
grade, count = cluster.grade_pending, itertools.count(1)
def grade_until_doomed(*arguments):
    if next(count) == 6:
        os.kill(int(os.environ.get("VICTIM", os.getpid())), signal.SIGKILL)
    return grade(*arguments)
cluster.grade_pending = grade_until_doomed
"""
PATIENCE = "DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT"


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address and process id, and a function that starts a worker."""
    with ExitStack() as stack:

        def start(command, **options):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(subprocess.Popen(command, **quiet, **options))
            stack.callback(process.kill)
            return process

        def worker(prefix=(), doomed=False, **env):
            options = ["--nthreads", "2", "--no-nanny", "--local-directory", tmp_path / "space"]
            options += ["--preload", tmp_path / "doom.py"] if doomed else []
            command = [*prefix, *DASK, "worker", address, *local, *options]
            return start(command, env={**os.environ, **env}, cwd=tmp_path)

        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        record = tmp_path / "scheduler.json"
        (tmp_path / "doom.py").write_text(DOOM)
        scheduler = start([*DASK, "scheduler", *local, "--port", "0", "--scheduler-file", record])
        wait_for(lambda: record.exists() and record.read_text().strip().endswith("}"))
        address = json.loads(record.read_text())["address"]
        yield address, scheduler.pid, worker


def class_of(folder, count):
    right = solution("cost_function")
    styles = [right, right.replace("(2 * len(y))", "len(y)"), right.replace("X @", "X *"), ""]
    return write_class(folder / "class", {n: f"# {n}\n{styles[n % 4]}" for n in range(count)})


@pytest.mark.thorough  # CI runs it with the lowest versions.
def test_marks_equal_the_local_ones_though_the_last_worker_dies_twice(tmp_path, cluster):
    address, _, worker = cluster
    source, out = class_of(tmp_path, 24), tmp_path / "out"
    local = batch("cost_function", source, tmp_path / "local", lines=True)
    arguments = ["batch", "cost_function", source, "--out", out, "--scheduler", address]

    worker(doomed=True)
    done = grader(*arguments, env={PATIENCE: "0s"}, expect=3)
    assert "has no worker" in done.stderr and "again to resume" in done.stderr
    assert len(scorecards(out)) < len(local)

    # This time another takes its place.
    doomed = worker(doomed=True)
    command, env = [sys.executable, "-m", "grader", *arguments], {**os.environ, PATIENCE: "200s"}
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as run:
        doomed.wait(120)
        worker()
    assert run.returncode == 0
    assert scorecards(out) == local
    assert "0 graded, 24 unchanged" in grader(*arguments).stdout


@pytest.mark.thorough
def test_an_imported_notebook_and_its_data_reach_the_workers(tmp_path, cluster):
    address, _, worker = cluster
    worker()
    master, source = ROOT / "examples/masters/weather.ipynb", tmp_path / "class"
    grader("init", course := tmp_path / "course")
    grader("import", master, cwd=course)
    source.mkdir()
    (source / "right.ipynb").write_text(master.read_text())
    (source / "wrong.ipynb").write_text(master.read_text().replace("> 2).sum", "> 3).sum"))
    (source / "slip.ipynb").write_text(master.read_text().replace("].mean()", "].sum()"))
    options = {"cwd": course, "lines": True}
    local = batch("weather", source, tmp_path / "local", **options)
    assert "].sum()" in exercise(local["slip"], "test_means")["place"]["code"]
    assert [local[name]["score"] for name in ("right", "wrong")] == [10, 8]
    assert batch("weather", source, tmp_path / "out", "--scheduler", address, **options) == local


@pytest.mark.thorough
def test_a_batch_ends_when_its_scheduler_is_lost_and_resumes_without_it(tmp_path, cluster):
    address, scheduler, worker = cluster
    worker(doomed=True, VICTIM=str(scheduler))
    source, out = class_of(tmp_path, 12), tmp_path / "out"
    done = grader("batch", "cost_function", source, "--out", out, "--scheduler", address, expect=3)
    assert f"scheduler at {address} no longer answers" in done.stderr
    assert len(batch("cost_function", source, out)) == 12


def test_a_worker_that_has_fallen_silent_does_not_count():
    """Dask itself keeps such a worker for up to ten minutes."""
    now = time.time()
    workers = [SimpleNamespace(nthreads=n, last_seen=now - age) for n, age in ((2, 0), (3, 120))]
    assert _threads(SimpleNamespace(running=workers)) == 2


@pytest.mark.thorough
def test_a_worker_with_another_engine_refuses(tmp_path, cluster):
    address, _, worker = cluster
    other = copy_source(tmp_path / "other")
    with (other / "grader" / "draw.py").open("a") as file:
        file.write("# Changed.\n")
    worker(PYTHONPATH=str(other))
    assert "Install mlgrader" in refusal(tmp_path, address)


def test_a_worker_that_cannot_confine_refuses(tmp_path, cluster):
    address, _, worker = cluster
    (tmp_path / "sitecustomize.py").write_text("import os\nos.geteuid = lambda: 1000")
    worker(WITHOUT_LANDLOCK, PYTHONPATH=str(tmp_path))
    assert "Refusing to grade" in refusal(tmp_path, address)


def refusal(folder, address):
    source = write_class(folder / "class", {"a": solution("cost_function")})
    options = ["--out", folder / "out", "--scheduler", address]
    done = grader("batch", "cost_function", source, *options, expect=2)
    assert not scorecards(folder / "out")
    return done.stderr
