"""Where an assignment's files lie, and reading them."""

from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from grader.errors import CourseError


@dataclass(frozen=True)
class Files:
    """Where one assignment's files lie."""

    root: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.root / "assignments" / self.name

    @property
    def solution(self) -> Path:
        """One file, or a folder of modules."""
        file, folder = (self.root / "solutions" / f"{self.name}{end}" for end in (".py", ""))
        return folder if folder.is_dir() and not file.exists() else file

    @property
    def master(self) -> Path:
        """In place of the solution and the checks, for an imported notebook."""
        return self.root / "solutions" / f"{self.name}.ipynb"

    @property
    def beside_master(self) -> Path:
        return self.folder / "files"

    @property
    def settings(self) -> Path:
        return self.folder / "settings.yaml"

    @property
    def handout(self) -> Path:
        return self.folder / "handout.md"

    @property
    def seed(self) -> Path:
        return self.root / "assignments" / "seed.txt"

    @property
    def data(self) -> Path:
        return self.root / "assignments" / "data"

    def starter(self, suffix: str) -> Path:
        return self.root / "starter" / f"{self.name}{suffix}"


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}. The course needs it.") from error


def read_text(path: Path) -> str:
    try:
        return decode_source(read_bytes(path))
    except (UnicodeDecodeError, SyntaxError) as error:
        raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
