"""What an export made, and what the instructor should know about it."""

from dataclasses import dataclass, field

from grader.submission.handin import Student


@dataclass(frozen=True)
class Outcome:
    # One file, or a folder's files by name.
    content: bytes | dict[str, bytes]
    summary: str
    # Students, under a heading that says what became of them.
    warnings: dict[str, list[str]] = field(default_factory=dict)


def label(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.name not in ("", student.id) else student.id
