"""`grader export`: the final marks as a table, in a platform's gradebook, or as feedback."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import InputError
from grader.files import make_folder, write_atomically, zip_bytes
from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.gradebook import Filled, Gradebook
from grader.lms.moodle import DRAFT, Moodle
from grader.results.grades import OVERRIDES, POLICY, offer_blanks
from grader.results.marks import Mark, final_marks
from grader.results.store import Manifest, Results
from grader.sheets.cells import csv_text, number_cell, parse_number, text_cell
from grader.sheets.people import Person, match
from grader.sheets.times import in_zone, parse_time
from grader.text import plural

_GRADEBOOKS: dict[str, type[Gradebook]] = {
    "canvas": Canvas,
    "moodle": Moodle,
    "blackboard": Blackboard,
    "brightspace": Brightspace,
}
HELD = f"No mark yet. Fix the cause and regrade, or give a score in {OVERRIDES}"
PENDING = "No mark yet, as written answers are still to be marked"
REVIEW = "Marked, but a person should look (see `grader report`)"
UNMATCHED = "Not in the file. Enter these marks by hand, or give `grader batch` a --roster"
ABSENT = "In the gradebook with no submission matched; left as they are"
BY_NAME = "Matched by name alone, for want of a shared id"
REPLACED = "The file replaces marks that are already in the gradebook"
KEPT = "Left as they are"
CAPPED = "The platform takes no mark above the maximum, so these stop at it"
NO_WAY_BACK = "The platform cannot take feedback for these. Write a folder, and send theirs by hand"
REMOVED = "Removed the pages of students who no longer have a mark"
_CAUSES = {
    "grader_error": "the grader failed",
    "empty": "the submission is empty",
    "unreadable": "the submission cannot be read",
    "too_large": "the submission is too large",
    "wrong_assignment": "the submission is not this assignment",
}


@dataclass
class Export:
    """What an export made, and what the instructor should know about it."""

    summary: str = ""
    # Students, under a heading that says what became of them.
    warnings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def export(folder: Path, to: str, out: Path, gradebook: Path | None, column: str | None) -> Export:
    results = Results(folder)
    manifest = results.finished_manifest()
    _protect(results, out, gradebook)
    offer_blanks(folder)
    marks = list(final_marks(results).values())
    done = Export()
    for mark in marks:
        if mark.final is None and mark.status in _CAUSES:
            done.warnings[HELD].append(f"{mark.student}: {_CAUSES[mark.status]}")
        elif mark.pending:
            done.warnings[PENDING].append(f"{mark.student}: {', '.join(mark.pending)}")
        elif mark.final is not None and mark.review:
            done.warnings[REVIEW].append(f"{mark.student}: {' '.join(mark.review)}")
    if to == "feedback":
        _feedback(manifest, marks, out, done)
    elif out.suffix.lower() == ".xlsx":
        raise InputError(
            f"The marks are written as CSV, not as a workbook. Name a file such as {out.stem}.csv."
        )
    elif gradebook:
        _write(out, fill_gradebook(marks, to, gradebook, column, done))
    else:
        _write(out, _plain_csv(marks, list(manifest.points)))
        done.summary = plural(len(marks), "student")
    changed = sum(number_cell(mark.final) not in ("", number_cell(mark.raw)) for mark in marks)
    done.summary += f". {POLICY} and {OVERRIDES} changed {plural(changed, 'mark')}."
    if manifest.course:
        done.summary += f" Graded with {manifest.course.name}."
    return done


def _protect(results: Results, out: Path, gradebook: Path | None) -> None:
    """Refuse an --out that is one of the export's own inputs."""
    folder = results.folder
    own = [results.manifest_path, *(folder / name for name in (POLICY, OVERRIDES, "grades.csv"))]
    own += [results.scorecards, results.staff, results.works, folder / "overrides.xlsx"]
    targets = {str(path).casefold() for path in (out.resolve(), out.resolve().parent)}
    for path in filter(None, [*own, gradebook]):
        if str(path.resolve()).casefold() in targets:
            raise InputError(f"--out {out} would write over {path}. Choose another name.")


def _write(out: Path, content: bytes) -> None:
    if out.exists() and not out.is_file():
        raise InputError(f"--out {out} is a folder or a device. Name a file, such as marks.csv.")
    make_folder(out.parent)
    write_atomically(out, content)


def _plain_csv(marks: list[Mark], exercises: list[str]) -> bytes:
    rows = [["student", "name", "status", "score", "max_score", *exercises, "raw_score", "reasons"]]
    for mark in marks:
        numbers = [mark.final, mark.maximum, *map(mark.exercises.get, exercises), mark.raw]
        who = [text_cell(mark.student.id), text_cell(mark.student.name), mark.status]
        rows.append([*who, *map(number_cell, numbers), text_cell(" ".join(mark.reasons))])
    return csv_text(rows).encode()


def _feedback(manifest: Manifest, marks: list[Mark], out: Path, done: Export) -> None:
    from grader.results.feedback import outdated_pages, pages, platform_files

    is_zip = out.suffix.lower() == ".zip"
    files, stranded = platform_files(manifest, marks) if is_zip else ({}, [])
    destination = ""
    if files:
        done.warnings[NO_WAY_BACK] = list(map(str, stranded))
        destination = f" to upload to {manifest.download.layout.title()}"
    files = files or pages(manifest.assignment, marks)
    done.summary = plural(len(files), "feedback file") + destination
    if is_zip:
        _write(out, zip_bytes(files.items()))
        return
    make_folder(out)
    for path in outdated_pages(out, manifest.assignment, files):
        path.unlink()
        done.warnings[REMOVED].append(path.name)
    for name, page in files.items():
        write_atomically(out / name, page)


def fill_gradebook(
    marks: list[Mark], platform: str, path: Path, column: str | None, done: Export
) -> bytes:
    present = {
        mark.student.id: mark for mark in marks if mark.status != "absent" or mark.final is not None
    }
    students = [mark.student for mark in present.values()]
    book = _GRADEBOOKS[platform](path, column, students)
    if not book.people:
        raise InputError(f"{path} lists no students by their ids. Export the gradebook again.")
    matches = match(students, book.people)
    if not matches.people and not matches.groups:
        names = any(person.name for person in book.people)
        raise InputError(
            f"None of the {len(book.people)} students in {path} matches one that was graded, such "
            f"as {students[0]}. Check that it is this class's gradebook"
            f"{'' if names else ' and export it with first and last names'}, or give `grader batch`"
            " a --roster that lists each id from grades.csv beside a username or a student number."
        )
    # The marks that lay claim to each line, and to each group's lines.
    claims: dict[int | str, list[Mark]] = defaultdict(list)
    for student, person in matches.people.items():
        claims[person.row.line].append(present[student])
    for student, group in matches.groups.items():
        claims[group].append(present[student])
    left_out = [(present[student], reason) for student, reason in matches.unmatched.items()]
    filled: Filled = []
    for person in book.people:
        found = claims[person.row.line] + claims[person.group]
        who = f"{person.name} ({next(iter(person.keys.values()))})".lstrip()
        if not found:
            done.warnings[ABSENT].append(who)
        elif reason := _objection(book, person, found):
            left_out += [(mark, reason) for mark in found]
        elif cell := _new_cell(book, person, who, found[0], done):
            filled.append((person, cell))
    for mark, reason in left_out:
        if mark.final is not None:
            done.warnings[UNMATCHED].append(f"{mark.student}, {_scaled(book, mark)}: {reason}")
    # Brightspace's download has no other way, so there it is no news.
    if platform != "brightspace":
        done.warnings[BY_NAME] = [
            str(present[one].student) for one in matches.by_name if one in matches.people
        ]
    done.summary = (
        f"{plural(len(filled), 'mark')} for '{book.column.title}', "
        f"out of {number_cell(book.maximum)}"
    )
    return book.import_file(filled)


def _objection(book: Gradebook, person: Person, claims: list[Mark]) -> str:
    """Why this row must not take the mark, if it must not."""
    if len(claims) > 1:
        return f"line {person.row.line} fits more than one submission"
    if book.is_locked(person):
        return "their grade is locked on the platform"
    with suppress(ValueError):
        missed = claims[0].missed
        if missed and person.due and in_zone(parse_time(person.due), missed.tzinfo) > missed:
            return "this worksheet gives them more time than the batch knew, so make it the roster"
    return ""


def _new_cell(book: Gradebook, person: Person, who: str, mark: Mark, done: Export) -> str:
    old, new = person.row.text(book.column.at), _scaled(book, mark)
    if mark.status == "excused" and not new:
        done.warnings[KEPT].append(f"{who}: excuse them on the platform itself")
    elif old.casefold() in ("ex", "exempt") and mark.status != "excused":
        done.warnings[KEPT].append(f"{who}: excused in the gradebook")
        return ""
    elif new and _changes_a_mark(old, new):
        done.warnings[REPLACED].append(f"{who}: {old} becomes {new}")
    if (mark.final or 0) > mark.maximum and not book.takes_bonus:
        done.warnings[CAPPED].append(who)
    # A batch that saw the worksheet has flagged its drafts already.
    if (
        new
        and person.is_draft
        and mark.entry
        and not mark.entry.submitted
        and DRAFT not in mark.review
    ):
        done.warnings[REVIEW].append(f"{who}: {DRAFT}")
    return new


def _scaled(book: Gradebook, mark: Mark) -> str:
    if mark.final is None:
        return book.excused if mark.status == "excused" else ""
    scaled = mark.final / mark.maximum * book.maximum
    # The nudge rounds a half up, as people do, whichever side of it the float fell.
    rounded = round(scaled + 1e-9, 2)
    if scaled <= book.maximum or not book.takes_bonus:
        rounded = min(rounded, book.maximum)
    return number_cell(rounded, 5)


def _changes_a_mark(old: str, new: str) -> bool:
    try:
        return parse_number(old, at_most=0) != parse_number(new, at_most=0)
    except ValueError:
        # Such as `Needs Grading`, which is no mark.
        return any(map(str.isdigit, old))
