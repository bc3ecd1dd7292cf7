"""Auto-graded machine-learning assignments in NumPy."""

from importlib import import_module

__version__ = "0.1.0"

# Imported on first use, so that `grader --help` and the child pay for none of them.
_HOMES = {
    "Assignment": "grader.course.authoring",
    "Case": "grader.course.authoring",
    "Exercise": "grader.course.authoring",
    "Limits": "grader.values.limits",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
