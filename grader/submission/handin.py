"""Who handed in what, and where its bytes lie."""

from datetime import datetime

from msgspec import Struct


class Handin(Struct, frozen=True, omit_defaults=True):
    """One student's files, not yet read.

    Without `members`, all of `path`: a file, a folder or a zip. With them, `path` is a class's
    folder or zip, and each member maps a file's name there to the name that the student gave it.
    """

    path: str
    members: dict[str, str] | None = None


class Student(Struct, frozen=True, omit_defaults=True):
    """A person as the platform knows them. `id` is unique in a class and safe as a file name."""

    id: str
    name: str = ""
    # Further ways to find them in a gradebook, such as `email`, `sid` or `username`.
    keys: dict[str, str] = {}

    def __str__(self) -> str:
        return self.id if self.name in ("", self.id) else f"{self.name} ({self.id})"


class Entry(Struct, frozen=True, omit_defaults=True):
    """A student's latest attempt. Each member of a group has an entry for the same hand-in."""

    student: Student
    handin: Handin
    # Without a time zone where the platform gives none.
    submitted: datetime | None = None
    # The platform's own verdict, where it gives no time.
    late: bool = False
    group: str = ""
    # The name under which the platform takes feedback back, where it does.
    return_to: str = ""
    # The student's own due date on the platform.
    due: datetime | None = None
    # Why a time that the roster gives could not be read.
    time_problem: str = ""
    # Why a person should look, beside what grading finds.
    review: tuple[str, ...] = ()


class LeftOut(Struct, frozen=True):
    """A file of the download, or a whole folder, that is not graded."""

    path: str
    reason: str
    superseded: bool = False
    # Nobody's work, such as a receipt or a `.DS_Store`: not worth a warning.
    routine: bool = False


class Download(Struct, frozen=True):
    """A class's work. Every file in it belongs to an entry or is left out with a reason."""

    layout: str
    entries: tuple[Entry, ...]
    left_out: tuple[LeftOut, ...] = ()
    # Students on the roster who handed nothing in.
    absent: tuple[Student, ...] = ()

    @property
    def students(self) -> list[Student]:
        return [*(entry.student for entry in self.entries), *self.absent]
