"""Brightspace: `user-assignment - name - date`, as a folder or before a file's name."""

import re
from datetime import datetime

from grader.lms.attempts import Attempt
from grader.lms.listing import Item, Listing
from grader.submission.handin import Student

_NAME = re.compile(
    r"(?P<folder>(?P<user>\d+)-\d+ - (?P<who>.+?) ?- "
    r"(?P<date>(?:(?! - ).){0,30}?(?<!\d)20\d\d(?!\d)(?:(?! - ).){3,30}?))(?: - (?P<file>.+))?",
    re.DOTALL,
)
# `907 PM`, since a file's name cannot hold the colon.
_CLOCK = re.compile(r"(?<=\s)(\d\d?)[_.h]?(\d\d)(?=\s*(?:[ap]\.?m\.?)?$)", re.IGNORECASE)


def recognise(listing: Listing, items: list[Item]) -> list[Item]:
    return [item for item in items if _NAME.fullmatch(item.name)]


def attempts(listing: Listing, items: list[Item]) -> list[Attempt]:
    found: dict[str, Attempt] = {}
    for item in items:
        parts = _NAME.fullmatch(item.name)
        assert parts
        folder, user = parts["folder"], parts["user"]
        if folder not in found:
            # Some sites put the username first.
            username, _, name = parts["who"].rpartition(" - ")
            keys = {"brightspace": user} | ({"username": username} if username else {})
            student = Student(user, name, keys)
            found[folder] = Attempt({user: student}, [], _time(parts["date"]), return_to=folder)
        found[folder].items.append((item, parts["file"] or ""))
    return list(found.values())


def _time(date: str) -> datetime | None:
    from grader.sheets.times import parse_time

    try:
        return parse_time(_CLOCK.sub(r"\1:\2", date)).replace(tzinfo=None)
    except ValueError:
        return None
