"""`grader export`: the final marks as a table, in a platform's gradebook, or as feedback."""

from collections import defaultdict
from collections.abc import Sequence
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
from grader.results.decisions import DECISIONS
from grader.results.grades import OVERRIDES, POLICY, offer_blanks
from grader.results.marks import Mark, Marker
from grader.results.store import Manifest, Results
from grader.results.term import Term, TermRules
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
PENDING = "No mark yet, as written answers are still to be marked (see `grader review`)"
REVIEW = "Marked, but a person should look (see `grader review`)"
UNMATCHED = "Not in the file. Enter these marks by hand, or give `grader batch` a --roster"
ABSENT = "In the gradebook, but no submission was found; their marks are not changed"
BY_NAME = "Matched by name only, because no id matches"
REPLACED = "The file replaces marks that are already in the gradebook"
KEPT = "Not changed in the gradebook"
CAPPED = "The platform accepts no mark above the maximum, so these get the maximum"
NO_WAY_BACK = "The platform cannot take feedback for these. Write a folder, and send theirs by hand"
REMOVED = "Removed the pages of students who no longer have a mark"
ABOVE = (
    "Above the column's maximum. If the points added are for work marked by hand, "
    f"list that under `questions` in {POLICY}, so that the maximum grows too"
)
UNPENALISED = f"Late on the platform, but {POLICY} sets no penalty"
UNUSED = "Rules and decisions that apply to no student"
NOT_IN_ALL = "Not found in these assignments, which count as 0"
JOINED_BY_NAME = "Matched across the folders by name only, because no id matches"
_FILES = f"{POLICY} and {OVERRIDES}"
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
    marker = Marker(Results(folder))
    manifest = marker.manifest
    _protect(folder, to, out, gradebook)
    offer_blanks(folder)
    marks = list(marker.marks().values())
    done = Export()
    _warn(marker, marks, done)
    if to == "feedback":
        _feedback(manifest, marks, out, done)
    elif gradebook:
        _write(out, fill_gradebook(marks, to, gradebook, column, done))
    else:
        _write(out, _plain_csv(marks, list(marker.scheme.points)))
        done.summary = plural(len(marks), "student")
    changed = sum(mark.final is not None and mark.is_changed for mark in marks)
    sources = f"{POLICY}, {OVERRIDES} and review" if marker.decisions.edits else _FILES
    done.summary += f". {sources} changed {plural(changed, 'mark')}."
    if manifest.course:
        done.summary += f" Graded with {manifest.course.name}."
    return done


def export_term(
    folders: Sequence[Path],
    rules: TermRules,
    to: str,
    out: Path,
    gradebook: Path | None,
    column: str | None,
) -> Export:
    """A table of every assignment and the total, or the total alone in a platform's column."""
    term, done = Term(folders, rules), Export()
    for name, marker in term.markers.items():
        _protect(marker.results.folder, to, out, gradebook)
        marks = [one.marks[name] for one in term.marks if name in one.marks]
        _warn(marker, marks, done, f"{name}, ")
    for one in term.marks:
        if missing := [name for name in term.markers if name not in one.marks]:
            done.warnings[NOT_IN_ALL].append(f"{one.student}: {', '.join(missing)}")
    done.warnings[JOINED_BY_NAME] = term.by_name
    if gradebook:
        totals = [one.as_mark() for one in term.marks]
        _write(out, fill_gradebook(totals, to, gradebook, column, done))
    else:
        _write(out, _term_csv(term))
        done.summary = plural(len(term.marks), "student")
    whole = sum(term.weights.values())
    shares = (f"{name} {100 * weight / whole:.3g}%" for name, weight in term.weights.items())
    done.summary += f". Weights: {', '.join(shares)}."
    return done


def _warn(marker: Marker, marks: list[Mark], done: Export, prefix: str = "") -> None:
    for mark in marks:
        who = f"{prefix}{mark.student}"
        if mark.pending:
            done.warnings[PENDING].append(f"{who}: {', '.join(mark.pending)}")
        elif mark.final is None and (mark.status in _CAUSES or mark.review):
            cause = _CAUSES.get(mark.status) or " ".join(mark.review)
            done.warnings[HELD].append(f"{who}: {cause}")
        elif mark.review:
            done.warnings[REVIEW].append(f"{who}: {' '.join(mark.review)}")
        if mark.entry and mark.entry.late and not marker.policy.late:
            done.warnings[UNPENALISED].append(who)
    done.warnings[UNUSED] += (prefix + rule for rule in marker.unused())


def _protect(folder: Path, to: str, out: Path, gradebook: Path | None) -> None:
    """Refuse an --out that is one of the export's own inputs, or that would mislead."""
    results = Results(folder)
    own = [folder / name for name in (POLICY, OVERRIDES, "overrides.xlsx", DECISIONS, "grades.csv")]
    own += [results.manifest_path, results.scorecards, results.staff, results.works]
    targets = {str(path).casefold() for path in (out.resolve(), out.resolve().parent)}
    for path in filter(None, [*own, gradebook]):
        if str(path.resolve()).casefold() in targets:
            raise InputError(f"--out {out} would write over {path}. Choose another name.")
    if to != "feedback" and out.suffix.lower() == ".xlsx":
        raise InputError(
            f"The marks are written as CSV, not as a workbook. Name a file such as {out.stem}.csv."
        )


def _write(out: Path, content: bytes) -> None:
    if out.exists() and not out.is_file():
        raise InputError(f"--out {out} is a folder or a device. Name a file, such as marks.csv.")
    make_folder(out.parent)
    write_atomically(out, content)


def _plain_csv(marks: list[Mark], exercises: list[str]) -> bytes:
    rows = [["student", "name", "status", "score", "max_score", *exercises, "raw_score", "reasons"]]
    rows[0] = list(map(text_cell, rows[0]))
    for mark in marks:
        numbers = [mark.final, mark.maximum, *map(mark.scores.get, exercises), mark.raw]
        who = [text_cell(mark.student.id), text_cell(mark.student.name), mark.status]
        rows.append([*who, *map(number_cell, numbers), text_cell(" ".join(mark.reasons))])
    return csv_text(rows).encode()


def _term_csv(term: Term) -> bytes:
    titles = [f"{name} ({number_cell(m.scheme.maximum)})" for name, m in term.markers.items()]
    rows = [["student", "name", "status", "total_percent", *titles, "late_days_used", "reasons"]]
    for one in term.marks:
        finals = (mark.final if (mark := one.marks.get(name)) else None for name in term.markers)
        who = [text_cell(one.student.id), text_cell(one.student.name), one.status]
        numbers = map(number_cell, (one.total, *finals, one.late_days))
        rows.append([*who, *numbers, text_cell(" ".join(one.remarks))])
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
            return "this worksheet gives them a later deadline; run `batch` with it as --roster"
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
    if (mark.final or 0) > mark.maximum:
        done.warnings[ABOVE if book.takes_bonus else CAPPED].append(who)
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
