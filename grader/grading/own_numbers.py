"""Whose numbers a piece of work is marked with, where each student has their own."""

from collections.abc import Collection

from msgspec.structs import replace

from grader.key.records import Key
from grader.submission import Submission
from grader.submission.identity import as_student, typed_id
from grader.text import one_line


def with_own_numbers(
    key: Key, submission: Submission, student: str, aliases: Collection[str]
) -> tuple[Key, Submission]:
    """The id in the work counts if it is one of the student's own. Else theirs takes its place.

    So code that computes its answers is right whatever was typed, and a copied value is wrong.
    """
    if not (name := key.student_id):
        return key, submission
    typed = typed_id(submission.work, name)
    known = {student, *aliases}
    known = {_plain(part) for one in known for part in (one, one.partition("@")[0])} - {""}
    if not (known or typed):
        advice = f"Set `{name}` to your own id. Your answers are marked with its numbers."
        submission = replace(submission, notes=(*submission.notes, advice))
    own = typed if _plain(typed) in known or not known else student
    submission = replace(submission, work=as_student(submission.work, name, own))
    if own != typed:
        found = f"is {one_line(typed, 60)!r}, which is not an id of this student"
        note = f"`{name}` {found if typed else 'is empty'}. The numbers of {own!r} were used."
        review = (*submission.review, *[note] * bool(typed))
        submission = replace(submission, notes=(*submission.notes, note), review=review)
    return key.for_student(own) if key.for_student else key, submission


def _plain(text: str) -> str:
    return text.strip().casefold().lstrip("0")
