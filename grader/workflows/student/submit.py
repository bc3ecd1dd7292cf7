"""Packing the work, as it is saved, for upload."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from grader.submissions import Bundle, Refused, pack
from grader.submissions.bundle import RECEIPT
from grader.values.errors import InputError
from grader.values.files import make_folder, write_atomically
from grader.values.scorecard import Scorecard
from grader.workflows.student.check import check
from grader.workflows.student.finding import Found

_UNWRITTEN = ("not_attempted", "missing")


@dataclass(frozen=True)
class Packed:
    card: Scorecard
    bundle: Bundle
    archive: Path
    warning: str


def submit(found: Found, out: Path | None) -> Packed:
    """The bytes that are checked are the bytes that are packed."""
    name = f"{found.offer.name}-submission.zip"
    archive = out if out and not out.is_dir() else (out or found.file.parent) / name
    try:
        bundle = found.bundle()
    except Refused as refusal:
        raise InputError(f"Nothing was packed. {refusal}") from None
    card = check(found, bundle)
    unwritten = [one.name for one in card.exercises if one.status in _UNWRITTEN]
    is_blank = len(unwritten) == len(card.exercises)
    warning = _warning(found.file, card, unwritten)
    if archive.exists() and not _is_packed_work(archive):
        raise InputError(f"{archive} was not made by `grader submit`. Give --out another name.")
    if archive.exists() and is_blank:
        raise InputError(f"{warning} {archive} may hold better work, so it was left as it is.")
    make_folder(archive.parent)
    write_atomically(archive, pack(bundle))
    return Packed(card, bundle, archive, warning)


def _warning(file: Path, card: Scorecard, unwritten: list[str]) -> str:
    if card.status != "graded":
        return f"{file} would earn nothing. {card.message}"
    if len(unwritten) == len(card.exercises):
        return f"{file} is untouched: no exercise in it is written. Did you save it?"
    return f"Not written yet: {', '.join(unwritten)}." if unwritten else ""


def _is_packed_work(archive: Path) -> bool:
    if not zipfile.is_zipfile(archive):
        return False
    with zipfile.ZipFile(archive) as packed:
        return RECEIPT in packed.namelist()
