"""From the attempts that a layout finds to one entry for each student."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from grader.lms.listing import Item, Listing
from grader.submission.handin import Entry, Handin, Student

_CODE = re.compile(r"\.(py|ipynb|zip|tar|tgz)\b", re.IGNORECASE)


@dataclass(eq=False)
class Attempt:
    """Files handed in together."""

    # By whatever tells a student from all others in this layout. Ids need not be safe yet.
    students: dict[str, Student]
    # Each file or folder with the name that the student gave it; "" for a folder's contents.
    items: list[tuple[Item, str]] = field(default_factory=list)
    submitted: datetime | None = None
    late: bool = False
    group: str = ""
    return_to: str = ""


def may_hold_code(item: Item) -> bool:
    return item.is_folder or bool(_CODE.search(item.name))


def shared_prefixes(names: list[str], separator: str) -> list[str]:
    """What all names start with, cut after each separator: the longest first, and "" last."""
    first, last = min(names, default=""), max(names, default="")
    cuts = [first[: at + 1] for at, letter in enumerate(first) if letter == separator]
    return [*(cut for cut in reversed(cuts) if last.startswith(cut)), ""]


def latest_entries(listing: Listing, attempts: Iterable[Attempt]) -> dict[str, Entry]:
    """Each student's entry, by identity. The files of attempts that nobody keeps are left out."""
    history: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        for identity in attempt.students:
            history[identity].append(attempt)

    chosen = {identity: _latest(listing, tries) for identity, tries in history.items()}
    settled = set(chosen.values())
    entries = {}
    for identity, attempt in chosen.items():
        entries[identity] = Entry(
            attempt.students[identity],
            _handin(listing, attempt),
            attempt.submitted,
            attempt.late,
            attempt.group,
            attempt.return_to,
        )
        for other in history[identity]:
            if other not in settled and attempt.submitted and other.submitted:
                settled.add(other)
                _pass_over(listing, other, newer=other.submitted > attempt.submitted)
    return entries


def _latest(listing: Listing, tries: list[Attempt]) -> Attempt:
    if len(tries) == 1:
        return tries[0]
    if not all(attempt.submitted for attempt in tries):
        # With no way to order them, all are handed on, and the choice of file is flagged there.
        items = [
            (item, f"attempt {number}/{name}".rstrip("/"))
            for number, attempt in enumerate(tries, 1)
            for item, name in attempt.items
        ]
        return Attempt(tries[-1].students, items, return_to=tries[-1].return_to)
    # A report or a comment sent afterwards does not withdraw the code.
    with_code = [attempt for attempt in tries if _has_code(listing, attempt)]
    return max(reversed(with_code or tries), key=lambda attempt: attempt.submitted or datetime.min)


def _has_code(listing: Listing, attempt: Attempt) -> bool:
    files = (name for item, given in attempt.items for _, name in listing.files(item, given))
    return any(_CODE.search(name) for name in files)


def _pass_over(listing: Listing, attempt: Attempt, newer: bool) -> None:
    for item, _ in attempt.items:
        if newer:
            listing.leave_out(item, "This attempt holds no code, so an earlier one is graded.")
        else:
            listing.leave_out(item, "A later attempt is graded.", superseded=True)


def _handin(listing: Listing, attempt: Attempt) -> Handin:
    if listing.archive is None and len(attempt.items) == 1:
        item, name = attempt.items[0]
        if name == ("" if item.is_folder else item.name):
            return Handin(str(listing.path / item.member))
    members: dict[str, str] = {}
    names: set[str] = set()
    for item, given in attempt.items:
        for file, name in listing.files(item, given):
            members[file.member] = f"copy {len(names)}/{name}" if name in names else name
            names.add(members[file.member])
    return Handin(str(listing.path), members)
