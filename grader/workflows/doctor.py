"""What this machine offers for confinement, tried and not assumed."""

import platform
import tempfile
from pathlib import Path

import numpy as np

from grader.grading.scoring import engine
from grader.sandbox.policy import has_seccomp, is_root, landlock_abi, strongest_policy
from grader.sandbox.probe import REMEDY, breaches
from grader.sandbox.sandbox import Sandbox
from grader.values.limits import Limits

_FILES = {
    "landlock": "Landlock",
    "user": "an unprivileged user and closed file modes",
    "none": "nothing",
}


def examine() -> tuple[dict[str, str], bool]:
    """The facts by their labels, and whether `grade` and `batch` will run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "solution.py").touch()
        with strongest_policy([folder]) as policy, Sandbox(policy, Limits()) as sandbox:
            found = breaches(sandbox, [folder / "solution.py"], folder)
    abi = landlock_abi()
    facts = {
        "mlgrader": engine(),
        "Python": f"{platform.python_version()}, with NumPy {np.__version__}",
        "System": f"{platform.system()} {platform.release()}{', as root' if is_root() else ''}",
        "Landlock": f"ABI {abi}" if abi else "not available",
        "seccomp": "available" if has_seccomp() else "not available",
        "Children": f"started by {sandbox.isolation.process}",
        "Files": f"guarded by {_FILES[policy.files]}",
        "Probe": f"a child could {', and '.join(found)}" if found else "a child was kept in",
        "Verdict": f"Not safe for grading. {REMEDY}" if found else "Safe for grading.",
    }
    return facts, not found
