"""An assignment whose one source is an imported notebook, `solutions/NAME.ipynb`."""

import hashlib
import re
import sys
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, cast

import msgspec
import yaml
from msgspec import Meta, Struct

from grader.course.authoring import Assignment
from grader.course.files import Files, read_bytes, read_text
from grader.errors import CourseError, InputError
from grader.limits import FOR_NOTEBOOKS, Limits
from grader.master.files import files_read, modules_named
from grader.master.read import read_master
from grader.master.script import Materials
from grader.submission import Bundle

# In the folder of a master's files, this stands for the folder above.
UP = "_parent"


class Settings(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """`settings.yaml`."""

    order: float = float("inf")
    limits: dict[str, Annotated[float, Meta(gt=0)] | Annotated[int, Meta(gt=0)]] = {}
    # The words that the course's nbgrader_config.py gave for nbgrader's markers.
    markers: dict[str, str] = {}


class NotebookAssignment:
    def __init__(self, files: Files) -> None:
        self.files, self.name = files, files.name
        own = self._settings()
        self.settings = Assignment(order=own.order, limits=self._limits(own))
        try:
            self.master = read_master(files.master, self.name, files.beside_master, own.markers)
        except InputError as error:
            raise CourseError(str(error)) from None

    def _settings(self) -> Settings:
        try:
            found = msgspec.convert(yaml.safe_load(read_text(self.files.settings)) or {}, Settings)
            self._limits(found)
        except (yaml.YAMLError, msgspec.ValidationError, TypeError) as error:
            raise CourseError(f"{self.files.settings} cannot be used: {error}") from None
        return found

    @staticmethod
    def _limits(settings: Settings) -> Limits:
        return Limits(**FOR_NOTEBOOKS | cast("dict[str, Any]", settings.limits))

    @property
    def title(self) -> str:
        return self.master.title or self.name

    @cached_property
    def seed(self) -> str:
        return read_text(self.files.seed).strip() if self.files.seed.exists() else ""

    @cached_property
    def worth(self) -> dict[str, float]:
        points = {item.name: item.manual_points for item in self.master.reading.items}
        for test in (
            one for slot in self.master.reading.slots for one in slot.tests if one.exercise
        ):
            points[test.exercise] = round(points[test.exercise] + test.points, 6)
        return points

    @property
    def points(self) -> float:
        return round(sum(self.worth.values()), 6)

    @cached_property
    def _stored(self) -> dict[str, Path]:
        """By the path from the notebook that leads to each."""
        folder = self.files.beside_master
        paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
        inner = {
            path.relative_to(folder).as_posix(): path for path in paths if path.suffix != ".pyc"
        }
        return {name.replace(f"{UP}/", "../"): path for name, path in inner.items()}

    @cached_property
    def data(self) -> dict[str, bytes]:
        """What students get beside their notebook: all but what only hidden tests read."""
        secret = files_read(self.master.reading, self.files.beside_master)[1]
        return {name: read_bytes(path) for name, path in self._stored.items() if name not in secret}

    def materials(self, public_only: bool) -> Materials:
        script = self.master.public_script if public_only else self.master.script
        stored = self.data if public_only else {n: read_bytes(p) for n, p in self._stored.items()}
        modules = [
            data.decode(errors="replace") for name, data in stored.items() if name.endswith(".py")
        ]
        cells = [
            slot.starter if public_only else slot.solution for slot in script.slots if slot.is_code
        ]
        tests = [
            *(one.source for one in script.tests),
            *(s for slot in script.slots for s in slot.shared),
        ]
        text = "\n".join(tests)
        # A large data set is worth copying only for tests that may read it.
        reads_files = any(re.split(r"[./]", name.lstrip("./"))[0] in text for name in stored)
        imports = {name for code in (*cells, *tests, *modules) for name in modules_named(code)}
        if any(re.search(r"\.(plot|hist|boxplot)\b|%matplotlib|%pylab", code) for code in cells):
            imports.add("matplotlib.pyplot")
        seed = hashlib.sha256(f"{self.seed}\0{self.name}\0{public_only}".encode()).digest()
        own_files = self.master.reading.student_files
        return Materials(
            {name: data for name, data in self.data.items() if name not in own_files},
            {name: data for name, data in stored.items() if name not in own_files}
            if reads_files
            else {},
            tuple(
                sorted(
                    name
                    for name in imports
                    if name.partition(".")[0] not in sys.builtin_module_names
                )
            ),
            int.from_bytes(seed[:4], "little"),
        )

    @property
    def as_submission(self) -> Bundle:
        own = {
            name: self.data[name] for name in self.master.reading.student_files if name in self.data
        }
        return Bundle({self.files.master.name: read_bytes(self.files.master), **own}, "")

    @property
    def student_files(self) -> dict[str, bytes]:
        """All that can lie in a student's folder, the notebook first."""
        inside = {name: data for name, data in self.data.items() if not name.startswith("../")}
        return {self.files.master.name: self.master.starter().encode(), **inside}

    def close(self) -> None:
        """It keeps no process."""

    @cached_property
    def marking_files(self) -> dict[str, bytes]:
        """Everything that decides a mark or a message, by its path in the course."""
        own = filter(Path.exists, [self.files.settings, self.files.seed])
        paths = [self.files.master, *self._stored.values(), *own]
        return {path.relative_to(self.files.root).as_posix(): read_bytes(path) for path in paths}

    @property
    def grading_files(self) -> dict[str, bytes]:
        return self.marking_files

    @cached_property
    def digest(self) -> str:
        parts = (hashlib.sha256(data).digest() for data in self.marking_files.values())
        return hashlib.sha256(b"".join(parts)).hexdigest()
