"""An assignment's reference solution, loaded."""

import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from grader.course.faults import course_faults
from grader.course.files import Files, read_text


class Solution:
    def __init__(self, files: Files, package: ModuleType) -> None:
        self._files = files
        self.main = run_module(package, "solution", files.solution, files.root)

    @property
    def paths(self) -> list[Path]:
        """Every file of it."""
        return [self._files.solution]

    def module(self, name: str) -> ModuleType | None:
        """By the name that a learner would import. An empty name stands for the one file."""
        return None if name else self.main

    @contextmanager
    def working_folder(self) -> Iterator[None]:
        """While the solution's code runs, it finds its data files as a learner's code does."""
        yield


def run_module(package: ModuleType, name: str, path: Path, root: Path) -> ModuleType:
    module = ModuleType(f"{package.__name__}.{name}")
    module.__file__, module.__package__ = str(path), package.__name__
    sys.modules[module.__name__] = module
    setattr(package, name, module)
    # Not through `import`: its cache can miss an edit made within the same second.
    text = read_text(path)
    linecache.cache[str(path)] = (len(text), None, text.splitlines(True), str(path))
    with course_faults(root, str(path)):
        if name in ("public", "hidden") and ".test" in text:
            from grader.course.asserts import compile_with_asserts

            exec(compile_with_asserts(text, str(path)), vars(module))
        else:
            exec(compile(text, str(path), "exec"), vars(module))
    return module
