"""A file or a folder for each student, among them folders of cloned repositories."""

import re
from collections import defaultdict
from collections.abc import Collection

from grader.lms.tree import Attempt, FileTree, Item, may_hold_code, shared_prefixes
from grader.submission import clutter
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
# What a browser or a file manager adds to a name that is taken.
_COPY = re.compile(r"(.+?)(?:(?: -)? (?i:copy|kopie|copie|copia)(?: \(?\d\d?\)?)?| ?\((\d\d?)\))")
# Several people's files may come under such a name, so its copies are not one person's.
_NOBODY = re.compile(r"(?i)(submission|solution|assignment|homework|hw|lab|main|untitled)[\W_]*\d*")
_CLASSROOM = re.compile(r"(.+)(?:-submissions|_submissions_[\dT_-]+Z?)")


def is_clutter(item: Item) -> bool:
    return clutter.is_clutter_folder(item.name) or clutter.is_clutter(item.name)


def is_work(item: Item) -> bool:
    return not is_clutter(item) and (may_hold_code(item) or not _PAPERWORK.fullmatch(item.name))


def stem(item: Item) -> str:
    return item.name if item.is_folder else _ENDINGS.sub("", item.name)


def are_repositories(tree: FileTree, folder: Item, items: list[Item]) -> bool:
    clones = sum(tree.holds(item, ".git") for item in items if item.is_folder)
    return 2 * clones > len(items) or bool(_slug(folder, items))


def attempts(items: list[Item], assignment: str, known: Collection[str]) -> list[Attempt]:
    """`bob (1).py` is a later copy of `bob.py`, unless the roster's ids, `known`, hold both."""
    identities = set(map(_identity, items))
    copies: dict[str, dict[Item, int]] = defaultdict(dict)
    for item in items:
        identity, number = _identity(item), 0
        copy, name = _COPY.fullmatch(identity), _COPY.fullmatch(stem(item))
        if copy and name and copy[1] in identities:
            is_personal = name[1] != assignment and not _NOBODY.fullmatch(name[1])
            if is_personal and name[0].casefold() not in known:
                identity, number = copy[1], int(copy[2] or -1)
        copies[identity][item] = number
    return [_attempt(identity, found) for identity, found in copies.items()]


def repository_attempts(folder: Item, items: list[Item], known: Collection[str]) -> list[Attempt]:
    """Repositories are called `assignment-login`, and both parts may hold hyphens."""
    slug = _slug(folder, items)
    names = [item.name for item in items if item.is_folder]
    prefix = slug or max(
        shared_prefixes(names, "-"),
        key=lambda prefix: sum(name.removeprefix(prefix).casefold() in known for name in names),
    )
    found = attempts(items, "", known)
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


def _attempt(identity: str, copies: dict[Item, int]) -> Attempt:
    """All copies are handed on: the grader takes the latest of equals, and flags a difference."""
    name = next(stem(item) for item, number in copies.items() if number == 0)
    latest = max(copies.values())
    items = [
        (item, f"old copy/{item.name}" if number < latest else "" if item.is_folder else item.name)
        for item, number in copies.items()
    ]
    return Attempt({identity: Student(name, "", {"file": name})}, items)
