"""Recognising a class's download, and saying who handed in what."""

from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from grader.errors import InputError
from grader.lms import layouts
from grader.lms.attempts import latest_entries
from grader.lms.ids import unique_ids
from grader.lms.listing import Listing
from grader.submission.handin import Download, Entry, LeftOut, Student
from grader.text import one_line


def read_download(
    source: Path, roster: Path | None = None, assignment: str = "", platform: str | None = None
) -> Download:
    """`assignment` helps to tell a class of one student from a folder that wraps a class."""
    enrolment = None
    if roster:
        from grader.lms.roster import enrol, read_roster

        enrolment = read_roster(roster)
    with ExitStack() as stack:
        listing, layout = _open(source, assignment, platform, stack)
        layouts.leave_out_the_rest(listing, layout)
        attempts = layouts.attempts(listing, layout, enrolment.keys if enrolment else ())
        entries = latest_entries(listing, attempts)
    if not entries:
        example = next((f" {each.path}: {each.reason}" for each in listing.left_out), "")
        raise InputError(
            f"{source} holds no submissions. Give the platform's download, or a folder with a file "
            f"or a subfolder for each student.{example and ' Left out: ' + one_line(example)}"
        )
    if enrolment is None:
        return _download(layout.name, entries, {}, listing.left_out)
    found = enrol(entries, enrolment)
    return _download(layout.name, found.entries, found.absent, listing.left_out + found.left_out)


def _open(
    source: Path, assignment: str, platform: str | None, stack: ExitStack
) -> tuple[Listing, layouts.Layout]:
    listing = Listing(source, stack)
    layout = layouts.recognise(listing, assignment, platform)
    only = layout.items[0] if layout.name == "plain" and len(layout.items) == 1 else None
    if only is None or not only.name.lower().endswith(".zip"):
        return listing, layout
    # The folder into which the class's zip was saved is not a class of one.
    path, whole_class = listing.path / only.member, layouts.is_named_for_a_class(only)
    if listing.archive is None and not path.is_symlink():
        with suppress(InputError):
            inner = Listing(path, stack)
            found = layouts.recognise(inner, assignment, platform)
            if whole_class or found.name != "plain":
                layouts.leave_out_the_rest(listing, layout)
                inner.left_out += listing.left_out
                return inner, found
    if whole_class:
        raise InputError(f"{source} holds only {one_line(only.name)}. Give that zip itself.")
    return listing, layout


def _download(
    layout: str, entries: dict[str, Entry], absent: dict[str, Student], left_out: list[LeftOut]
) -> Download:
    students = {identity: entry.student for identity, entry in entries.items()} | absent
    ids = unique_ids({identity: student.id for identity, student in students.items()})
    named = {
        identity: Student(ids[identity], one_line(students[identity].name), students[identity].keys)
        for identity in sorted(students, key=ids.__getitem__)
    }
    return Download(
        layout,
        tuple(replace(entries[key], student=each) for key, each in named.items() if key in entries),
        tuple(left_out),
        tuple(student for identity, student in named.items() if identity in absent),
    )
