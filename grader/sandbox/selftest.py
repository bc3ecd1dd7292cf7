"""Before any grading, a child tries what no submission may do."""

import platform
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from grader.engine import engine
from grader.errors import InputError
from grader.limits import Limits
from grader.sandbox.backends import (
    BACKENDS,
    CANDIDATES,
    REMEDY,
    has_seccomp,
    is_root,
    is_shared,
    strongest_rules,
)
from grader.sandbox.paths import library_folders, system_folders
from grader.sandbox.probe import CANNOT, Findings, probe
from grader.sandbox.sandbox import Sandbox

_WORK = (".py", ".ipynb", ".zip", ".json", ".csv")
_FILES_TRIED = 3


def _samples(private: Sequence[Path]) -> Iterator[Path]:
    """The folders of the class and the results, and a few of the files in each."""
    libraries = (*library_folders(), *system_folders())
    for path in filter(Path.exists, private):
        # Names in /tmp and among the libraries can be listed. What counts is the work there.
        if not is_shared(path) and not any(map(path.resolve().is_relative_to, libraries)):
            yield path
        for pattern in ("*", "*/*") if path.is_dir() else ():
            files = (one.resolve() for one in path.glob(pattern) if one.suffix in _WORK)
            own = (one for one in files if not any(map(one.is_relative_to, libraries)))
            yield from islice(filter(Path.is_file, own), _FILES_TRIED)


def require_confinement(
    sandbox: Sandbox, files: Sequence[Path], results: Path, private: Sequence[Path] = ()
) -> None:
    """`files` are the course's secrets, and `private` is where classmates' work and marks lie."""
    samples = list(dict.fromkeys([*files, *_samples([*private, results])]))
    found = probe(sandbox, samples, results)
    if fault := _fault(sandbox, found):
        raise InputError(f"Refusing to grade, because {fault}. {_remedy(sandbox, found)}")


def _fault(sandbox: Sandbox, found: Findings) -> str:
    """A missing guard is a fault even if the probe got nowhere, as it tries only a few things."""
    causes = []
    if BACKENDS[sandbox.rules.files].needs_seccomp and not sandbox.rules.seccomp:
        causes.append("seccomp is not available")
    if sandbox.rules.files == "none":
        lacking = (BACKENDS[name] for name in CANDIDATES)
        causes += [f"{one.description} cannot be used ({one.obstacle()})" for one in lacking] or [
            f"there is no sandbox for {platform.system()}"
        ]
    if found.breaches:
        causes.append(f"a submission could {_listed(found.breaches)}")
    return "; ".join(filter(None, (*causes, found.hindrance)))


def _listed(breaches: Sequence[str]) -> str:
    reads = [one for one in breaches if one.startswith("read ")]
    unsaid = reads[2:-1]
    return ", and ".join(one for one in breaches if one not in unsaid)


def _remedy(sandbox: Sandbox, found: Findings) -> str:
    if sandbox.rules.files == "user" and sandbox.rules.seccomp and found.breaches:
        return f"Move the work and the results into folders of their own, with no links. {REMEDY}"
    if sandbox.rules.files == "landlock" and found.hindrance.startswith(CANNOT):
        return (
            "Landlock's rules do not work on some shared disks, such as WSL2's /mnt/c and Docker "
            "Desktop's mounts. Keep Python, its libraries and TMPDIR on Linux's own disk."
        )
    return REMEDY


def examine() -> tuple[dict[str, str], bool]:
    """The facts by their labels, and whether `grade` and `batch` will run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "solution.py").touch()
        with strongest_rules([folder]) as rules, Sandbox(rules, Limits()) as sandbox:
            found = probe(sandbox, [folder / "solution.py"], folder)
    facts = {
        "mlgrader": engine(),
        "Python": f"{platform.python_version()}, with NumPy {np.__version__}",
        "System": f"{platform.system()} {platform.release()}{', as root' if is_root() else ''}",
    }
    for backend in (BACKENDS[name] for name in CANDIDATES):
        if not (obstacle := backend.obstacle()):
            facts[backend.name] = f"ABI {rules.landlock_abi}" if rules.landlock_abi else "available"
            break
        facts[backend.name] = f"not available: {obstacle}"
    if BACKENDS[rules.files].needs_seccomp:
        facts["seccomp"] = "available" if has_seccomp() else "not available"
    could = f"the self-test could {_listed(found.breaches)}" if found.breaches else ""
    fault = _fault(sandbox, found)
    facts |= {
        "Processes": f"started by {sandbox.isolation.process}",
        "Files": f"guarded by {BACKENDS[rules.files].description}",
        "Probe": "; ".join(filter(None, (could, found.hindrance))) or "the sandbox held",
        "Verdict": f"Not safe for grading. {_remedy(sandbox, found)}"
        if fault
        else "Safe for grading.",
    }
    return facts, not fault
