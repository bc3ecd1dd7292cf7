"""What decides a mark besides the work: which course it is, its files, and what is installed."""

import hashlib
import os
import platform
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grader.course.course import BUILTIN, Course
from grader.course.files import Files, read_bytes, read_text
from grader.engine import engine
from grader.errors import InputError
from grader.limits import MIB
from grader.results.store import CourseRecord, Results
from grader.sandbox.launch import start_method

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment

COURSE_FILES = "the course's files"
# A course may hold large data sets for its demos, which are too slow to read on every run.
_LARGE_FILE_BYTES = 16 * MIB
# Results from mlgrader 0.1.0 name no course. Those of its built-in course have these digests.
_BUILT_IN_0_1_0 = (
    *("01131afd7a85", "9ab95159c2ed", "a75684ff2f31", "76d8dfbc7bee", "abbf85c6a811"),
    *("cac42d182a69", "89fc5ef5c303", "c3763fa1cdc1", "e3c865dd59ce", "030b95c598b5"),
    *("089d8f685d93", "823f2e972ff9"),
)


def course_record(assignment: "AnyAssignment") -> CourseRecord:
    """A course is known by its seed, which `init` makes unique, and which moves with the folder.

    No seed, or the public one, says nothing of whose course it is. Then only the files can.
    """
    root = assignment.files.root.resolve()
    if built_in := root == BUILTIN:
        basis = f"built-in course {assignment.seed}"
    elif assignment.seed in ("", read_text(Files(BUILTIN, "").seed).strip()):
        basis = f"course with the files {assignment.digest}"
    else:
        basis = f"course with the seed {assignment.seed}"
    identity = hashlib.sha256(basis.encode()).hexdigest()[:16]
    return CourseRecord(os.fsencode(root).decode(errors="replace"), built_in, identity)


def require_same_course(
    results: Results, recorded: CourseRecord | None, assignment: "AnyAssignment"
) -> None:
    now = course_record(assignment)
    cards = filter(None, map(results.readable_scorecard, results.students()))
    digests = (card.assignment_digest for card in cards)
    if recorded:
        # A new seed in the same folder is an edit, as a new check is.
        if recorded.identity == now.identity or recorded.folder == now.folder or not any(digests):
            return
        problem = f"was graded with {recorded.name}, and this run would use {now.name}"
    else:
        known = (assignment.digest, *(_BUILT_IN_0_1_0 if now.built_in else ()))
        if all(digest.startswith(known) for digest in digests):
            return
        problem = (
            f"does not say which course graded it. This run would use {now.name}, which is "
            "another course or has been edited since"
        )
    raise InputError(
        f"{results.folder} {problem}. Nothing was changed. Name the right course with "
        "`grader --course DIR batch ...`, or add --change-course to replace these marks."
    )


def course_files(assignment: "AnyAssignment", skipped: Sequence[Path]) -> dict[str, bytes]:
    """Every file that the assignment's code may read, declared or not, by its path in the course.

    Handouts and demos are left out. Of an assignment that this one never names, only the signatures
    count, by which work for it is recognised. So editing next week's checks regrades nobody.
    """
    root, marking = assignment.files.root, assignment.marking_files
    if assignment.files.master in map(root.joinpath, marking):
        return marking
    code = b"".join(data for name, data in marking.items() if name.endswith(".py"))
    names = (name for name in Course(root).names if name != assignment.name)
    others = [Files(root, name) for name in names if name.encode() not in code]
    unread = {path for files in others for path in (files.folder, files.solution, files.master)}
    unread |= {path.resolve() for path in skipped}

    def walk(path: Path) -> Iterator[Path]:
        is_linked = path.is_symlink() and not unread.isdisjoint(path.resolve().parents)
        if (
            path in unread
            or is_linked
            or re.fullmatch(r"\..*|__pycache__|handout\.md|demo\.py", path.name)
        ):
            return
        if path.is_dir() and os.access(path, os.R_OK):
            yield from (found for inner in sorted(path.iterdir()) for found in walk(inner))
        elif path.is_file() and os.access(path, os.R_OK):
            yield path

    tops = [root / "assignments", root / "solutions", *sorted(root.glob("*.py"))]
    found = Course(root).signature_files()
    for path in (path for top in tops for path in walk(top)):
        name, stat = path.relative_to(root).as_posix(), path.stat()
        if stat.st_size > _LARGE_FILE_BYTES:
            found[f"{name}.stat"] = f"{stat.st_size} {stat.st_mtime_ns}".encode()
        else:
            found[name] = read_bytes(path)
    return found | marking


def files_digest(files: Mapping[str, bytes]) -> str:
    parts = (os.fsencode(name) + hashlib.sha256(data).digest() for name, data in files.items())
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def environment(unconfined: bool) -> dict[str, str]:
    """The versions of all that grades on this machine."""
    libraries: dict[str, str] = {}
    # The folders' names hold the versions. Reading each library's metadata would slow every run.
    for folder in reversed(sys.path):
        with suppress(OSError):
            for name in sorted(os.listdir(folder)):
                if found := re.fullmatch(r"([^-]+)-([^-]+).*\.(?:dist|egg)-info", name):
                    libraries[found[1].lower()] = found[2]
    return {
        "Python": platform.python_version(),
        **libraries,
        "numpy": np.__version__,
        "mlgrader": engine(),
        "the system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "the sandbox": "off" if unconfined else start_method(),
    }


def changes(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [
        name if name == COURSE_FILES else f"{name} ({old} -> {new})"
        for name in {**now, **before}
        if (old := before.get(name, "none")) != (new := now.get(name, "none"))
    ]
