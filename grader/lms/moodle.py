"""Moodle: `Full name_participant_assignsubmission_file`, as a folder or before a file's name."""

import re

from grader.lms.attempts import Attempt
from grader.lms.listing import Item, Listing
from grader.submission.handin import Student

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>\d+))?_+assignsubmission_(?P<plugin>[a-z0-9]+)_?(?P<file>.*)",
    re.DOTALL,
)


def recognise(listing: Listing, items: list[Item]) -> list[Item]:
    return [item for item in items if "_assignsubmission_" in item.name and _NAME.match(item.name)]


def attempts(listing: Listing, items: list[Item]) -> list[Attempt]:
    found: dict[str, Attempt] = {}
    for item in items:
        parts = _NAME.match(item.name)
        assert parts
        name, number = parts["name"].replace("_", " "), parts["number"]
        # The default group has no number.
        student = Student(number, name, {"moodle": number}) if number else Student(name, name)
        identity = f"{name}_{number}"
        attempt = found.setdefault(identity, Attempt({identity: student}))
        folder = "" if parts["plugin"] == "file" else parts["plugin"]
        attempt.items.append((item, f"{folder}/{parts['file']}".strip("/")))
    return list(found.values())
