"""pytest as a grader, on every core, and what any other grader is started with.

Its tests give follow-through credit the usual way, by patching the helpers.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "test_work.py").write_text(PYTEST_SUITE)

    def grade(self, paths: list[Path]) -> dict[str, set[str]]:
        """The names of the checks that each student passed."""
        options = ["-q", "--tb=no", "-rp", "-p", "no:cacheprovider", "test_work.py"]

        def one(path):
            done = run(
                [sys.executable, "-m", "pytest", *options], self.folder, SUBMISSION=str(path)
            )
            lines = (line for line in done.stdout.splitlines() if line.startswith("PASSED"))
            return path.stem, {line.partition("[")[2].rstrip("]") for line in lines}

        return dict(on_every_core(one, paths))


def on_path(python: str) -> dict[str, str]:
    return {"PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"}
