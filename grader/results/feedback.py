"""A feedback file for each student, named as their platform takes it back."""

import html
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from grader.files import zip_bytes
from grader.lms import moodle
from grader.results.exercises import ExerciseMark
from grader.results.markdown import markdown
from grader.results.marks import Mark
from grader.results.store import Manifest
from grader.scorecard import ExerciseResult, Scorecard
from grader.sheets.cells import number_cell
from grader.submission.handin import Student
from grader.views.html import template
from grader.views.terminal import plain_text


@dataclass(frozen=True)
class Headline:
    """The mark that a page leads with in place of the raw one, and how it came about."""

    label: str
    mark: float | None
    maximum: float
    remarks: Sequence[str]
    exercises: Mapping[str, ExerciseMark] = field(default_factory=dict)

    def __str__(self) -> str:
        if self.mark is None:
            return f"{self.label}."
        return f"{self.label}: {number_cell(self.mark)} of {number_cell(self.maximum)}."


def headline(mark: Mark) -> Headline:
    remarks = list(mark.remarks)
    if mark.final is None and mark.status != "excused":
        remarks.insert(0, "There is no final mark yet.")
    has_questions = any(one.is_question for one in mark.exercises.values())
    if mark.card and mark.raw is not None and mark.is_adjusted and not has_questions:
        raw = f"{number_cell(mark.raw)} of {number_cell(mark.card.max_score)}"
        remarks.append(f"The checks alone gave {raw}.")
    label = "Not graded" if mark.final is None else "Final mark"
    label = {"excused": "Excused", "pending": "Pending"}.get(mark.status, label)
    return Headline(label, mark.final, mark.maximum, remarks, mark.exercises)


def feedback_page(assignment: str, student: str, card: Scorecard | None, top: Headline) -> bytes:
    """A whole page for one student. They have no scorecard if they handed nothing in."""
    page = template("feedback.html")
    return page.render(
        assignment=assignment, student=student, card=card, headline=top, markdown=markdown
    ).encode()


def pages(assignment: str, marks: list[Mark]) -> dict[str, bytes]:
    """A page for everyone who handed in, or for whom staff decided something."""
    return {
        f"{mark.student.id}.html": feedback_page(
            assignment, mark.student.id, mark.card, headline(mark)
        )
        for mark in filter(_has_news, marks)
    }


def outdated_pages(folder: Path, assignment: str, current: dict[str, bytes]) -> Iterator[Path]:
    """The pages that an earlier export wrote for this assignment, and this one does not."""
    for path in sorted(folder.glob("*.html")):
        if path.name not in current and path.is_file():
            page = html.unescape(path.read_bytes().decode(errors="replace"))
            is_theirs = any(
                f'<span class="mlg-quiet">{path.stem}{end}' in page for end in (" ·", "<")
            )
            if is_theirs and f"<title>Feedback on {assignment}</title>" in page:
                yield path


def platform_files(manifest: Manifest, marks: list[Mark]) -> tuple[dict[str, bytes], list[Student]]:
    """The files that the platform takes back, and the students whom it cannot reach."""
    download = manifest.download
    addresses = {entry.student.id: entry.return_to for entry in download.entries}
    if download.layout == "moodle":
        addresses = moodle.feedback_folders(download.entries, download.students)
    recipients = defaultdict(list)
    for mark in filter(_has_news, marks):
        recipients[addresses.get(mark.student.id, "")].append(mark)
    stranded = [mark.student for mark in recipients.pop("", [])]
    files = {}
    for address, group in recipients.items():
        first = group[0]
        card, top, who = first.card, headline(first), first.student.id
        # The whole group receives this file, and one member's id or extension is no one else's.
        if card and first.entry and first.entry.group:
            card = replace(card, student=(who := first.entry.group))
        if card and any(headline(mark) != top for mark in group):
            top = _shared_headline(group, card)
        page = feedback_page(manifest.assignment, who, card, top)
        if card and download.layout == "canvas":
            files[address] = _as_type_of(address, page, card, top)
        else:
            files[f"{address}/feedback.html"] = page
    return files, stranded


def _shared_headline(group: list[Mark], card: Scorecard) -> Headline:
    first = group[0]
    remarks = ["These are the group's marks. Your own final mark is in the gradebook."]
    if first.raw is not None and all(mark.exercises == first.exercises for mark in group):
        counted = [one.score for one in first.exercises.values() if not one.dropped]
        if None not in counted:
            total = sum(filter(None, counted))
            return Headline("Group's mark", total, first.maximum, remarks, first.exercises)
    if card.pending:
        return Headline("See the gradebook", None, first.maximum, remarks)
    return Headline("Group's mark", first.raw, card.max_score, remarks)


def _as_text(card: Scorecard, top: Headline) -> str:
    reasons = [reason for one in top.exercises.values() for reason in one.reasons]
    results = tuple(_as_marked(one, top.exercises.get(one.name)) for one in card.exercises)
    card = replace(card, score=top.mark, max_score=top.maximum, exercises=results)
    return "\n".join([str(top), *top.remarks, *reasons, "", plain_text(card)])


def _as_marked(result: ExerciseResult, mark: ExerciseMark | None) -> ExerciseResult:
    if not mark or mark.score is None:
        return result
    if result.status == "pending":
        result = replace(result, place=None, status="partial" if mark.score else "failed")
    status = "passed" if mark.score == mark.maximum else result.status
    return replace(result, status=status, score=mark.score, max_score=mark.maximum)


def _has_news(mark: Mark) -> bool:
    return mark.card is not None or mark.final is not None or mark.status == "excused"


def _as_type_of(name: str, page: bytes, card: Scorecard, top: Headline) -> bytes:
    """Canvas shows feedback under the name of the student's own file, so it must open as one."""
    suffix = PurePosixPath(name).suffix.lower()
    text = _as_text(card, top)
    if suffix == ".zip":
        return zip_bytes([("feedback.html", page)])
    if suffix in (".html", ".htm"):
        return page
    if suffix == ".ipynb":
        cell = {"cell_type": "raw", "metadata": {}, "source": text}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook, indent=1).encode()
    if suffix == ".py":
        text = "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())
    return text.encode()
