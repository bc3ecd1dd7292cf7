"""Blackboard: `assignment_username_attempt_time_file`, flat, with a receipt for each attempt."""

import re
from collections import defaultdict
from datetime import datetime

from grader.lms.attempts import Attempt, shared_prefixes
from grader.lms.listing import Item, Listing
from grader.submission.handin import Student

# The word between the username and the time is `attempt` in English.
_NAME = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
_WHO = re.compile(r"[^:\n]*: *(?P<name>.*?)(?: \((?P<username>[^()]+)\))?")
_FILE = re.compile(r"^\tOriginal filename: (.+?)\r?\n\tFilename: (.+?)\r?$", re.MULTILINE)
_RECEIPT_BYTES = 1 << 16


def recognise(listing: Listing, items: list[Item]) -> list[Item]:
    found = [(item, parts) for item in items if (parts := _parts(item))]
    # In another language, only the receipts tell these from any other names with a time in them.
    sure = any("_attempt_" in item.name or not parts[2] for item, parts in found)
    return [item for item, _ in found] if sure else []


def attempts(listing: Listing, items: list[Item]) -> list[Attempt]:
    files: dict[tuple[str, datetime], list[tuple[Item, str]]] = defaultdict(list)
    for item in items:
        parts = _parts(item)
        assert parts
        files[parts[:2]].append((item, parts[2]))
    # Both the assignment's name and a username may hold underscores.
    prefix = shared_prefixes([head for head, _ in files], "_")[0]
    return [_attempt(listing, head, prefix, time, found) for (head, time), found in files.items()]


def _parts(item: Item) -> tuple[str, datetime, str] | None:
    found = None if item.is_folder else _NAME.fullmatch(item.name)
    if found is None:
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return found["head"], time, found["file"] or ""


def _attempt(
    listing: Listing, head: str, prefix: str, time: datetime, files: list[tuple[Item, str]]
) -> Attempt:
    receipt = next((item for item, name in files if not name), None)
    text = listing.read(receipt, _RECEIPT_BYTES).decode(errors="replace") if receipt else ""
    who = _WHO.fullmatch(text.partition("\n")[0][:300].strip())
    username = head.removeprefix(prefix)
    if who and who["username"] and head.endswith(f"_{who['username']}"):
        username = who["username"]
    student = Student(username, who["name"] if who else "", {"username": username})

    original = {stored: re.split(r"[\\/]", name)[-1] for name, stored in _FILE.findall(text)}
    items = [(item, original.get(item.name) or name) for item, name in files if name]
    if receipt and items:
        listing.leave_out(receipt, "It is Blackboard's receipt.", routine=True)
    elif receipt:
        items = [(receipt, "receipt.txt")]
    return Attempt({head: student}, items, time)
