"""Recognising a class's download, and saying who handed in what."""

import hashlib
import re
import unicodedata
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.errors import InputError
from grader.lms import blackboard, brightspace, canvas, gradescope, moodle, nbgrader, plain
from grader.lms.roster import Enrolled, enrol, read_roster
from grader.lms.tree import FileTree, Item, latest_entries, may_hold_code
from grader.sheets.people import read_people
from grader.submission.handin import Download, Student
from grader.text import one_line, printable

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
_MAX_ID_BYTES = 120
_DEVICES = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))")


@dataclass(frozen=True)
class Layout:
    name: str
    # From the top of the download to the folder that holds the class.
    folders: list[Item]
    items: list[Item]


def read_download(
    source: Path,
    roster: Path | None = None,
    assignment: str = "",
    platform: str | None = None,
    takes_tables: bool = False,
) -> Download:
    """`assignment` helps to tell a class of one student from a folder that wraps a class.

    `platform` is one of `PLATFORMS`, and replaces the guess at the layout. With `takes_tables`,
    a student's work may be one CSV file.
    """
    table = read_roster(roster) if roster else None
    people = read_people(table) if table else []
    known = {key.casefold() for each in people for key in (*each.keys.values(), each.group)}
    with ExitStack() as stack:
        tree, layout = _open(
            FileTree(source, stack, takes_tables), source, assignment, platform, stack
        )
        if platform not in (None, layout.name):
            raise InputError(
                f"Nothing in {source} is named as {platform} names a student's work. "
                "Give the download unchanged, or leave --from out."
            )
        _leave_out_the_rest(tree, layout)
        if layout.name == "plain":
            attempts = plain.attempts(layout.items, assignment, known)
        elif layout.name == "repositories":
            attempts = plain.repository_attempts(layout.folders[-1], layout.items, known)
        elif layout.name == "nbgrader":
            attempts = nbgrader.attempts(tree, layout.items, assignment)
        else:
            attempts = _PLATFORMS[layout.name][1](tree, layout.items)
        entries = latest_entries(tree, attempts)
    if not entries:
        example = next((f" {each.path}: {each.reason}" for each in tree.left_out), "")
        raise InputError(
            f"{source} holds no submissions. Give the platform's download, or a folder with a file "
            f"or a subfolder for each student.{example and ' Left out: ' + one_line(example)}"
        )
    if tree.has_unknown_letters and any("\ufffd" in str(one.student) for one in entries.values()):
        raise InputError(
            f"The students' names in {source} are not stored as UTF-8, so they could be misread. "
            "Unzip it on the computer that made it and give the folder, or zip it again with UTF-8 "
            "names."
        )
    found = enrol(entries, table, layout.name) if table else Enrolled(entries, {}, [])
    students = {identity: entry.student for identity, entry in found.entries.items()} | found.absent
    ids = unique_ids({identity: student.id for identity, student in students.items()})
    named = {
        identity: Student(ids[identity], one_line(students[identity].name), students[identity].keys)
        for identity in sorted(students, key=ids.__getitem__)
    }
    return Download(
        layout.name,
        tuple(
            replace(found.entries[key], student=named[key]) for key in named if key in found.entries
        ),
        (*tree.left_out, *found.left_out),
        tuple(named[key] for key in named if key in found.absent),
    )


def _open(
    tree: FileTree, source: Path, assignment: str, platform: str | None, stack: ExitStack
) -> tuple[FileTree, Layout]:
    layout = _recognise(tree, assignment, platform)
    only = layout.items[0] if layout.name == "plain" and len(layout.items) == 1 else None
    if only is None or not only.name.lower().endswith(".zip"):
        return tree, layout
    # The folder into which the class's zip was saved is not a class of one.
    path, whole_class = tree.path / only.member, _is_named_for_a_class(only)
    if tree.archive is None and not path.is_symlink():
        with suppress(InputError):
            inner = FileTree(path, stack, tree.takes_tables)
            found = _recognise(inner, assignment, platform)
            if whole_class or found.name != "plain":
                _leave_out_the_rest(tree, layout)
                inner.left_out += tree.left_out
                return inner, found
    if whole_class:
        raise InputError(f"{source} holds only {one_line(only.name)}. Give that zip itself.")
    return tree, layout


def _recognise(tree: FileTree, assignment: str, platform: str | None) -> Layout:
    folders = [tree.top]
    while True:
        if found := _platform(tree, folders, platform):
            return found
        inner = _only_folder(tree, folders[-1])
        if inner is None or len(folders) > _MAX_WRAPPERS:
            break
        folders.append(inner)

    # A lone folder is either wrapping or a class of one.
    while len(folders) > 1 and not _holds_a_class(tree, folders, assignment):
        folders.pop()
    items = _work(tree, folders[-1])
    stems = set(map(plain.stem, items))
    data = [
        item
        for item in tree.children(folders[-1])
        if not plain.is_work(item) and not item.is_folder and plain.stem(item) in stems
    ]
    if platform in ("plain", "repositories", "nbgrader"):
        name = platform
    elif plain.are_repositories(tree, folders[-1], items):
        name = "repositories"
    else:
        name = "nbgrader" if nbgrader.recognise(tree, items) else "plain"
    return Layout(name, folders, items + data)


def _leave_out_the_rest(tree: FileTree, layout: Layout) -> None:
    used = {*layout.folders, *layout.items}
    for folder in layout.folders:
        for item in tree.children(folder):
            if item not in used:
                _leave_out(tree, item, layout.name)


def _platform(tree: FileTree, folders: list[Item], platform: str | None) -> Layout | None:
    items = [item for item in tree.children(folders[-1]) if not _is_system_file(item)]
    for name, (recognised, _) in _PLATFORMS.items():
        found = recognised(items, bool(platform)) if platform in (None, name) else []
        others = set(items).difference(found)
        # Canvas's pattern is loose enough for a student's own file to fit it by chance.
        needed = sum(plain.is_work(item) and may_hold_code(item) for item in others)
        if found and (platform or len(found) >= needed + (name == "canvas")):
            return Layout(name, folders, found)
    return None


def _is_system_file(item: Item) -> bool:
    # A platform's file may start with a dot, since it starts with the student's name.
    return item.name.startswith("._") or item.name == "__MACOSX"


def _work(tree: FileTree, folder: Item) -> list[Item]:
    work = filter(plain.is_work, tree.children(folder))
    return [item for item in work if not _is_results(tree, item)]


def _is_results(tree: FileTree, item: Item) -> bool:
    return item.is_folder and all(tree.holds(item, name) for name in ("batch.json", "scorecards"))


def _only_folder(tree: FileTree, folder: Item) -> Item | None:
    """The one folder here, beside which may lie paperwork and the zip that it came from."""
    work = _work(tree, folder)
    folders = [item for item in work if item.is_folder]
    if len(folders) != 1:
        return None
    inner = folders[0]
    beside = [item for item in work if item is not inner and item.name != f"{inner.name}.zip"]
    # Such as a solution, kept next to `submissions`.
    strays = _is_named_for_a_class(inner) and len(beside) < min(4, len(_work(tree, inner)))
    return inner if not beside or strays else None


def _is_named_for_a_class(item: Item) -> bool:
    return bool(_CLASS_WORDS.search(item.name))


def _holds_a_class(tree: FileTree, folders: list[Item], assignment: str) -> bool:
    folder = folders[-1]
    work = _work(tree, folder)
    stems = {plain.stem(item) for item in work if may_hold_code(item)}
    if len(stems) < 4 and any(plain.stem(i) == assignment and not i.is_folder for i in work):
        return False
    if _is_named_for_a_class(folder) or folder.name == folders[-2].name:
        return True
    # Splitting one student in two shows at once. Merging a class into one student might not.
    return len(stems) > 1 and not tree.holds(folder, ".git")


def _leave_out(tree: FileTree, item: Item, layout: str) -> None:
    if _is_results(tree, item):
        tree.leave_out(item, "It is a results folder.", routine=True)
    elif plain.is_clutter(item):
        harmless = _is_system_file(item) or item.is_folder or not may_hold_code(item)
        tree.leave_out(item, "It is hidden, or a system's own.", routine=harmless)
    elif not plain.is_work(item):
        tree.leave_out(item, "It is not a student's work.", routine=item.name == "index.html")
    elif layout in _PLATFORMS:
        tree.leave_out(item, f"It is not named as {layout.title()} names a student's work.")
    else:
        tree.leave_out(item, "It is outside the folder that holds the submissions.")


def _safe_id(name: str) -> str:
    name = re.sub(r'[\\/:*?"<>|\t\n\ufffd]', "_", printable(unicodedata.normalize("NFC", name)))
    name = name.encode()[:_MAX_ID_BYTES].decode(errors="ignore")
    return _DEVICES.sub(r"\1_", re.sub(r"^[. ]|[. ]$", "_", name)) or "_"


def unique_ids(wanted: dict[str, str]) -> dict[str, str]:
    """An id for each identity, safe as a file name and distinct even on a disk that ignores case.

    Ids that clash get a tag made from the identity. A counter would hand one student's id, and
    the overrides written for it, to another when the class changes.
    """
    safe = {identity: _safe_id(name) for identity, name in wanted.items()}
    uses = Counter(map(_on_disk, safe.values()))
    ids = {identity: name for identity, name in safe.items() if uses[_on_disk(name)] == 1}
    for identity in sorted(safe.keys() - ids.keys()):
        name = safe[identity]
        while _on_disk(name) in uses:
            name = f"{safe[identity]}-{hashlib.sha256((identity + name).encode()).hexdigest()[:6]}"
        uses[_on_disk(name)] = 1
        ids[identity] = name
    return ids


def _on_disk(name: str) -> str:
    return unicodedata.normalize("NFKD", name.upper().casefold())
