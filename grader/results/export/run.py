"""`grader export`: one results folder to one file."""

from dataclasses import replace
from pathlib import Path

from grader.errors import InputError
from grader.files import make_folder, write_atomically
from grader.results.export.cells import csv_text, number_cell, text_cell
from grader.results.export.marks import Mark, final_marks
from grader.results.export.outcome import Outcome, label
from grader.results.export.staff_files import OVERRIDES, POLICY, offer_blanks
from grader.results.export.upload import fill_gradebook
from grader.results.store import Results
from grader.text import plural

HELD = f"No mark yet. Mend the cause and regrade, or give a score in {OVERRIDES}"
REVIEW = "Marked, but a person should look (see `grader report`)"
_CAUSES = {
    "grader_error": "the grader failed",
    "empty": "the submission is empty",
    "unreadable": "the submission cannot be read",
    "too_large": "the submission is too large",
    "wrong_assignment": "the submission is not this assignment",
}


def export(folder: Path, to: str, out: Path, gradebook: Path | None, column: str | None) -> Outcome:
    results = Results(folder)
    exercises = list(results.finished_manifest().points)
    _protect(results, out, gradebook)
    offer_blanks(folder)
    marks = final_marks(results)
    if gradebook:
        outcome = fill_gradebook(marks, to, gradebook, column)
    elif to == "csv":
        outcome = _plain_csv(marks, exercises)
    else:
        from grader.results.export.feedback import feedback_folder, feedback_zip

        outcome = (feedback_zip if out.suffix.lower() == ".zip" else feedback_folder)(
            results, marks
        )
    _write(out, outcome.content)
    changed = sum(
        number_cell(mark.final) not in ("", number_cell(mark.raw)) for mark in marks.values()
    )
    return replace(
        outcome,
        summary=f"{outcome.summary}. {POLICY} and {OVERRIDES} changed {plural(changed, 'mark')}.",
        warnings=_needing_a_person(marks) | outcome.warnings,
    )


def _plain_csv(marks: dict[str, Mark], exercises: list[str]) -> Outcome:
    rows = [["student", "name", "status", "score", "max_score", *exercises, "raw_score", "reasons"]]
    for mark in marks.values():
        numbers = [mark.final, mark.maximum, *map(mark.exercises.get, exercises), mark.raw]
        who = [text_cell(mark.student.id), text_cell(mark.student.name), mark.status]
        rows.append([*who, *map(number_cell, numbers), text_cell(" ".join(mark.reasons))])
    return Outcome(csv_text(rows).encode(), plural(len(marks), "student"))


def _needing_a_person(marks: dict[str, Mark]) -> dict[str, list[str]]:
    return {
        HELD: [
            f"{label(mark.student)}: {_CAUSES[mark.status]}"
            for mark in marks.values()
            if mark.final is None and mark.status in _CAUSES
        ],
        REVIEW: [
            f"{label(mark.student)}: {mark.review[0]}"
            for mark in marks.values()
            if mark.final is not None and mark.review
        ],
    }


def _protect(results: Results, out: Path, gradebook: Path | None) -> None:
    """Refuse an --out that is one of the export's own inputs."""
    folder = results.folder
    own = [results.manifest_path, *(folder / name for name in (POLICY, OVERRIDES, "grades.csv"))]
    own += [results.scorecards, results.staff]
    targets = {str(path).casefold() for path in (out.resolve(), out.resolve().parent)}
    for path in filter(None, [*own, gradebook]):
        if str(path.resolve()).casefold() in targets:
            raise InputError(f"--out {out} would write over {path}. Choose another name.")


def _write(out: Path, content: bytes | dict[str, bytes]) -> None:
    if isinstance(content, bytes):
        folder, files = out.parent, {out.name: content}
        if out.exists() and not out.is_file():
            raise InputError(
                f"--out {out} is a folder or a device. Name a file, such as marks.csv."
            )
    else:
        folder, files = out, content
    make_folder(folder)
    for name, data in files.items():
        write_atomically(folder / name, data)
