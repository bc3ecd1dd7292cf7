"""Proving an assignment, then writing its release over nothing but an earlier one."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grader.course.course import Course
from grader.errors import CourseError, InputError
from grader.files import make_folder, write_atomically, zip_bytes
from grader.kit import recording
from grader.kit.sources import kit_around
from grader.release.contents import autograder_files, kit_files
from grader.verify.run import verify

# The digest of each file as released, which tells a later release what nobody has worked on.
_MANIFEST = f"{recording.FOLDER}/manifest.json"
_CACHES = {".git", "__pycache__", ".pytest_cache", ".DS_Store"}
_KIT, _AUTOGRADER = b"mlgrader kit", b"mlgrader autograder"
_SCRIPTS = ("setup.sh", "run_autograder")


def release_kit(course: Course, name: str, out: Path) -> Path:
    is_zip = out.suffix.lower() == ".zip"
    earlier = [] if is_zip else _earlier_kit(out)
    _require_proof(course, name)
    files = kit_files(course.assignment(name))
    files[_MANIFEST] = json.dumps({path: _digest(files[path]) for path in files}, indent=1).encode()
    if is_zip:
        return _write_zip(out, {f"{name}/{path}": data for path, data in files.items()}, _KIT)
    for path in earlier:
        path.unlink()
    for inner, data in files.items():
        make_folder((out / inner).parent)
        write_atomically(out / inner, data)
    return out


def release_autograder(course: Course, name: str, out: Path, settings: Mapping[str, bytes]) -> Path:
    archive = out if out.suffix.lower() == ".zip" else out / f"{name}-autograder.zip"
    if kit := kit_around(archive.parent):
        raise InputError(
            f"{kit} is a students' kit, and an autograder holds the solution. Choose another --out."
        )
    _require_proof(course, name)
    return _write_zip(
        archive, {**autograder_files(course.assignment(name)), **settings}, _AUTOGRADER
    )


def _require_proof(course: Course, name: str) -> None:
    if gaps := [gap for claim in verify(course, [name]) for gap in claim.gaps]:
        raise CourseError(
            f"{name} fails `grader verify {name}`, so nothing was released. First: {gaps[0]}"
        )


def _earlier_kit(folder: Path) -> list[Path]:
    """The files to replace. Any other would be lost, or else handed to the whole class."""
    released = {}
    with suppress(OSError, ValueError):
        released = json.loads((folder / _MANIFEST).read_bytes())
    inner = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    found = []
    for path in (path for path in inner if _CACHES.isdisjoint(path.parts)):
        digest = released.get(path.as_posix())
        if path != Path(_MANIFEST) and not (
            digest and digest == _digest((folder / path).read_bytes())
        ):
            state = "has been changed since its release" if digest else "is not part of a kit"
            raise InputError(
                f"{folder / path} {state}, so nothing was written. Give --out a new folder."
            )
        found.append(folder / path)
    return found


def _write_zip(archive: Path, files: Mapping[str, bytes], kind: bytes) -> Path:
    if archive.exists() and _comment(archive) != kind:
        raise InputError(f"{archive} is not an earlier release of this kind. Choose another --out.")
    make_folder(archive.parent)
    write_atomically(archive, zip_bytes(files.items(), kind, _SCRIPTS))
    return archive


def _comment(archive: Path) -> bytes:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(archive) as packed:
        return packed.comment
    return b""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
