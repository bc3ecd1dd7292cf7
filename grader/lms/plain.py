"""A file or a folder for each student, among them folders of cloned repositories."""

import re
from collections import defaultdict
from collections.abc import Collection

from grader.lms.attempts import Attempt, may_hold_code, shared_prefixes
from grader.lms.listing import Item, Listing
from grader.submission.handin import Student

_DATA = "csv|tsv|xlsx?|ods|json|ya?ml|toml|ini|cfg|md|log|lock|sh|png|jpe?g|np[yz]"
_WORK = "py[cw]?|ipynb|zip|tar|t?gz|bz2|xz|rar|7z|txt|pdf|docx?|odt|rtf|html?|pages"
# Only known endings go, so that `ann.lee` and `ann.kim` stay two students.
_ENDINGS = re.compile(
    rf"(?<=.)(?:\.(?:py|ipynb|tar))?\.(?:{_WORK}|{_DATA})$|(?<=.)\.[mr]$", re.IGNORECASE
)
_PAPERWORK = re.compile(
    rf"(readme|licen[cs]e|notes|roster|requirements|handout|index|makefile)(\.\w+)?|.*\.({_DATA})",
    re.IGNORECASE,
)
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_CLASSROOM = re.compile(r"(.+)(?:-submissions|_submissions_[\dT_-]+Z?)")


def is_clutter(item: Item) -> bool:
    return item.name.startswith((".", "~$")) or item.name.casefold() in _CLUTTER


def is_work(item: Item) -> bool:
    return not is_clutter(item) and (may_hold_code(item) or not _PAPERWORK.fullmatch(item.name))


def stem(item: Item) -> str:
    return item.name if item.is_folder else _ENDINGS.sub("", item.name)


def are_repositories(listing: Listing, folder: Item, items: list[Item]) -> bool:
    clones = sum(listing.holds(item, ".git") for item in items if item.is_folder)
    return 2 * clones > len(items) or bool(_slug(folder, items))


def attempts(items: list[Item]) -> list[Attempt]:
    by_name = defaultdict(list)
    for item in items:
        by_name[_identity(item)].append(item)
    return [_attempt(identity, found, stem(found[0])) for identity, found in by_name.items()]


def repository_attempts(folder: Item, items: list[Item], known: Collection[str]) -> list[Attempt]:
    """Repositories are called `assignment-login`, and both parts may hold hyphens."""
    slug = _slug(folder, items)
    names = [item.name for item in items if item.is_folder]
    prefix = slug or max(
        shared_prefixes(names, "-"),
        key=lambda prefix: sum(name.removeprefix(prefix).casefold() in known for name in names),
    )
    found = attempts(items)
    for attempt in found:
        for identity, student in attempt.students.items():
            login = student.id.removeprefix(prefix) or student.id
            # A guessed prefix could change with the class, and an id must not.
            name = login if slug else student.id
            attempt.students[identity] = Student(name, "", student.keys | {"github": login})
    return found


def _slug(folder: Item, items: list[Item]) -> str:
    """The start of every repository's name, where the classroom's own folder gives it away."""
    found = _CLASSROOM.fullmatch(folder.name)
    slug = f"{found[1]}-" if found else ""
    named = sum(item.is_folder and item.name.startswith(slug) for item in items)
    return slug if 2 * named > len(items) else ""


def _identity(item: Item) -> str:
    # The name as stored: two names that look the same may still be two students' files.
    return item.member if item.is_folder else _ENDINGS.sub("", item.member)


def _attempt(identity: str, items: list[Item], name: str) -> Attempt:
    named = [(item, "" if item.is_folder else item.name) for item in items]
    return Attempt({identity: Student(name, "", {"file": name})}, named)
