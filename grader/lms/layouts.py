"""Telling which layout a download has, and where in it the class begins."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from grader.lms import blackboard, brightspace, canvas, gradescope, moodle, plain
from grader.lms.attempts import Attempt, may_hold_code
from grader.lms.listing import Item, Listing

# The most distinctive first: a student's own file name may imitate a later pattern.
_PLATFORMS = {
    "gradescope": (gradescope.recognise, gradescope.attempts),
    "moodle": (moodle.recognise, moodle.attempts),
    "brightspace": (brightspace.recognise, brightspace.attempts),
    "blackboard": (blackboard.recognise, blackboard.attempts),
    "canvas": (canvas.recognise, canvas.attempts),
}
_CLASS_WORDS = re.compile(
    r"(?<![a-z])(submissions|class|downloads?|students|export|gradebook|handins|repos)(?![a-z])",
    re.I,
)
_MAX_WRAPPERS = 5


@dataclass(frozen=True)
class Layout:
    name: str
    # From the top of the download to the folder that holds the class.
    folders: list[Item]
    items: list[Item]


def recognise(listing: Listing, assignment: str, platform: str | None) -> Layout:
    folders = [listing.top]
    while True:
        if found := _platform(listing, folders, platform):
            return found
        inner = _only_folder(listing, folders[-1])
        if inner is None or len(folders) > _MAX_WRAPPERS:
            break
        folders.append(inner)

    # A lone folder is either wrapping or a class of one.
    while len(folders) > 1 and not _holds_a_class(listing, folders, assignment):
        folders.pop()
    items = _work(listing, folders[-1])
    stems = set(map(plain.stem, items))
    data = [
        item
        for item in listing.children(folders[-1])
        if not plain.is_work(item) and not item.is_folder and plain.stem(item) in stems
    ]
    clones = plain.are_repositories(listing, folders[-1], items)
    return Layout("repositories" if clones else "plain", folders, items + data)


def leave_out_the_rest(listing: Listing, layout: Layout) -> None:
    used = {*layout.folders, *layout.items}
    for folder in layout.folders:
        for item in listing.children(folder):
            if item not in used:
                _leave_out(listing, item, layout.name)


def attempts(listing: Listing, layout: Layout, known: Collection[str]) -> list[Attempt]:
    """`known` holds the ids in a roster, if there is one."""
    if layout.name == "plain":
        return plain.attempts(layout.items)
    if layout.name == "repositories":
        return plain.repository_attempts(layout.folders[-1], layout.items, known)
    return _PLATFORMS[layout.name][1](listing, layout.items)


def _platform(listing: Listing, folders: list[Item], platform: str | None) -> Layout | None:
    items = [item for item in listing.children(folders[-1]) if not _is_system_file(item)]
    for name, (recognised, _) in _PLATFORMS.items():
        found = recognised(listing, items) if platform in (None, name) else []
        others = set(items).difference(found)
        # Canvas's pattern is loose enough for a student's own file to fit it by chance.
        needed = sum(plain.is_work(item) and may_hold_code(item) for item in others)
        if found and (platform or len(found) >= needed + (name == "canvas")):
            return Layout(name, folders, found)
    return None


def _is_system_file(item: Item) -> bool:
    # A platform's file may start with a dot, since it starts with the student's name.
    return item.name.startswith("._") or item.name == "__MACOSX"


def _work(listing: Listing, folder: Item) -> list[Item]:
    work = filter(plain.is_work, listing.children(folder))
    return [item for item in work if not _is_results(listing, item)]


def _is_results(listing: Listing, item: Item) -> bool:
    return item.is_folder and all(
        listing.holds(item, name) for name in ("batch.json", "scorecards")
    )


def _only_folder(listing: Listing, folder: Item) -> Item | None:
    """The one folder here, beside which may lie paperwork and the zip that it came from."""
    work = _work(listing, folder)
    folders = [item for item in work if item.is_folder]
    if len(folders) != 1:
        return None
    inner = folders[0]
    beside = [item for item in work if item is not inner and item.name != f"{inner.name}.zip"]
    # Such as a solution, kept next to `submissions`.
    strays = is_named_for_a_class(inner) and len(beside) < min(4, len(_work(listing, inner)))
    return inner if not beside or strays else None


def is_named_for_a_class(item: Item) -> bool:
    return bool(_CLASS_WORDS.search(item.name))


def _holds_a_class(listing: Listing, folders: list[Item], assignment: str) -> bool:
    folder = folders[-1]
    work = _work(listing, folder)
    stems = {plain.stem(item) for item in work if may_hold_code(item)}
    if len(stems) < 4 and any(plain.stem(i) == assignment and not i.is_folder for i in work):
        return False
    if is_named_for_a_class(folder) or folder.name == folders[-2].name:
        return True
    # Splitting one student in two shows at once. Merging a class into one student might not.
    return len(stems) > 1 and not listing.holds(folder, ".git")


def _leave_out(listing: Listing, item: Item, layout: str) -> None:
    if _is_results(listing, item):
        listing.leave_out(item, "It is a results folder.", routine=True)
    elif plain.is_clutter(item):
        harmless = _is_system_file(item) or item.is_folder or not may_hold_code(item)
        listing.leave_out(item, "It is hidden, or a system's own.", routine=harmless)
    elif not plain.is_work(item):
        listing.leave_out(item, "It is not a student's work.", routine=item.name == "index.html")
    elif layout in _PLATFORMS:
        listing.leave_out(item, f"It is not named as {layout.title()} names a student's work.")
    else:
        listing.leave_out(item, "It lies outside the folder that holds the class.")
