"""Which copy of the grader is running."""

import hashlib
from functools import cache
from pathlib import Path

import grader


@cache
def engine() -> str:
    """The version and a digest of the source, so that any change to either regrades."""
    package = Path(grader.__file__).parent
    paths = sorted(package.rglob("*.py"))
    sources = (path.read_bytes() for path in paths if package / "builtin" not in path.parents)
    return f"{grader.__version__}+{hashlib.sha256(b''.join(sources)).hexdigest()[:12]}"
