"""Runs as much of a learner's work as its graded functions need, and no more.

A file is parsed into top-level statements, but not run from top to bottom. Its namespace starts
empty, and reading a name runs the statements that give that name its value (see `module`).
"""

from grader.loader.loaded import Loaded, load

__all__ = ["Loaded", "load"]
