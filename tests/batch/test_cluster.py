"""A real Dask scheduler and worker processes, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from commands import batch, grader, scorecards, solution, wait_for, write_class
from installs import copy_source
from misbehaviour import WITHOUT_LANDLOCK

DASK = [sys.executable, "-m", "dask"]


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and a function that starts a worker."""
    with ExitStack() as stack:

        def start(command, **options):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(subprocess.Popen(command, **quiet, **options))
            stack.callback(process.kill)
            return process

        def worker(prefix=(), **env):
            options = ["--nthreads", "2", "--no-nanny", "--local-directory", tmp_path / "space"]
            command = [*prefix, *DASK, "worker", address, *local, *options]
            return start(command, env={**os.environ, **env}, cwd=tmp_path)

        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        record = tmp_path / "scheduler.json"
        start([*DASK, "scheduler", *local, "--port", "0", "--scheduler-file", record])
        wait_for(lambda: record.exists() and record.read_text().strip().endswith("}"))
        address = json.loads(record.read_text())["address"]
        yield address, worker


def test_marks_equal_the_local_ones_though_a_worker_is_killed(tmp_path, cluster):
    address, worker = cluster
    doomed, _ = worker(), worker()
    right = solution("cost_function")
    styles = [right, right.replace("(2 * len(y))", "len(y)"), right.replace("X @", "X *"), ""]
    source = write_class(tmp_path / "class", {n: f"# {n}\n{styles[n % 4]}" for n in range(200)})
    local, out = batch("cost_function", source, tmp_path / "local"), tmp_path / "out"
    command = [sys.executable, "-m", "grader", "batch", "cost_function", source, "--out", out]
    with subprocess.Popen([*command, "--scheduler", address], stdout=subprocess.DEVNULL) as run:
        wait_for(lambda: len(list(out.glob("scorecards/*.json"))) >= 30)
        doomed.kill()
        assert len(list(out.glob("scorecards/*.json"))) < 200
    assert run.returncode == 0
    assert scorecards(out) == local


def test_a_worker_with_another_engine_refuses(tmp_path, cluster):
    address, worker = cluster
    other = copy_source(tmp_path / "other")
    with (other / "grader" / "draw.py").open("a") as file:
        file.write("# Changed.\n")
    worker(PYTHONPATH=str(other))
    assert "Install mlgrader" in refusal(tmp_path, address)


def test_a_worker_that_cannot_confine_refuses(tmp_path, cluster):
    address, worker = cluster
    (tmp_path / "sitecustomize.py").write_text("import os\nos.geteuid = lambda: 1000")
    worker(WITHOUT_LANDLOCK, PYTHONPATH=str(tmp_path))
    assert "Refusing to grade" in refusal(tmp_path, address)


def refusal(folder, address):
    source = write_class(folder / "class", {"a": solution("cost_function")})
    options = ["--out", folder / "out", "--scheduler", address]
    done = grader("batch", "cost_function", source, *options, expect=2)
    assert not scorecards(folder / "out")
    return done.stderr
