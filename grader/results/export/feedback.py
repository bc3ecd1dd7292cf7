"""A feedback file for each student, named as their platform takes it back."""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from grader.results.export.cells import number_cell
from grader.results.export.marks import Mark, card_of
from grader.results.export.outcome import Outcome, label
from grader.results.store import Results
from grader.scorecard import Scorecard
from grader.submission.handin import Entry
from grader.text import plural
from grader.views.html import scorecard_page
from grader.views.terminal import plain_text

NO_WAY_BACK = "The platform cannot take feedback for these. Write a folder, and send theirs by hand"


def feedback_folder(results: Results, marks: dict[str, Mark]) -> Outcome:
    files = dict(_by_id(results, marks))
    return Outcome(files, plural(len(files), "feedback file"))


def feedback_zip(results: Results, marks: dict[str, Mark]) -> Outcome:
    download = results.manifest().download
    recipients = defaultdict(list)
    for entry in download.entries:
        recipients[_address(entry, download.layout)].append(entry)
    stranded = recipients.pop("", [])
    if not recipients:
        return Outcome(_zip(_by_id(results, marks)), plural(len(stranded), "feedback file"))

    files = (
        _returned(results, download.layout, name, group, marks)
        for name, group in recipients.items()
    )
    summary = f"{plural(len(recipients), 'feedback file')} to upload to {download.layout.title()}"
    return Outcome(_zip(files), summary, {NO_WAY_BACK: [label(each.student) for each in stranded]})


def remarks(mark: Mark) -> list[str]:
    if mark.final is None:
        pending = [] if mark.status == "excused" else ["There is no final mark yet."]
        return [*pending, *mark.reasons]
    return [f"Final mark: {number_cell(mark.final)} of {number_cell(mark.maximum)}.", *mark.reasons]


def _by_id(results: Results, marks: dict[str, Mark]) -> Iterator[tuple[str, bytes]]:
    for entry in results.manifest().download.entries:
        student = entry.student
        page = scorecard_page(card_of(results, student), remarks(marks[student.id]))
        yield f"{student.id}.html", page.encode()


def _address(entry: Entry, layout: str) -> str:
    # Moodle files feedback by participant, even for a group's folder.
    if layout == "moodle" and "moodle" in entry.student.keys:
        name = re.sub(r"[\W_]+", " ", entry.student.name).strip() or "Participant"
        return f"{name}_{entry.student.keys['moodle']}_assignsubmission_file"
    return entry.return_to


def _returned(
    results: Results, layout: str, name: str, group: list[Entry], marks: dict[str, Mark]
) -> tuple[str, bytes]:
    card = card_of(results, group[0].student)
    lines = remarks(marks[group[0].student.id])
    # The whole group receives this file, and one member's extension is no business of the rest.
    if any(remarks(marks[entry.student.id]) != lines for entry in group):
        lines = ["These are the group's marks. Your own final mark is in the gradebook."]
    if layout == "canvas":
        return name, _disguised(PurePosixPath(name).suffix.lower(), card, lines)
    return f"{name}/feedback.html", scorecard_page(card, lines).encode()


def _disguised(suffix: str, card: Scorecard, lines: list[str]) -> bytes:
    """Canvas shows feedback under the name of the student's own file, so it must open as one."""
    text = "\n".join([*lines, "", plain_text(card)])
    if suffix == ".zip":
        return _zip([("feedback.html", scorecard_page(card, lines).encode())])
    if suffix == ".ipynb":
        cell = {"cell_type": "raw", "metadata": {}, "source": text}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook, indent=1).encode()
    if suffix in (".html", ".htm"):
        return scorecard_page(card, lines).encode()
    if suffix == ".py":
        text = "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())
    return text.encode()


def _zip(files: Iterable[tuple[str, bytes]]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return data.getvalue()
