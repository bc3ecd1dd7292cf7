"""Which copy of the grader is running."""

import hashlib
import os
from functools import cache

import grader


@cache
def engine() -> str:
    """The version and a digest of the source, so that any change to either regrades."""
    digest = hashlib.sha256()
    for folder, inner, names in os.walk(grader.__path__[0]):
        inner[:] = sorted(set(inner) - {"builtin", "__pycache__"})
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                digest.update(file.read())
    return f"{grader.__version__}+{digest.hexdigest()[:12]}"
