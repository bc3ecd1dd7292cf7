"""Putting the final marks into a platform's gradebook, and telling who was left out."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import InputError
from grader.results.export.cells import number_cell
from grader.results.export.gradebooks.blackboard import Blackboard
from grader.results.export.gradebooks.brightspace import Brightspace
from grader.results.export.gradebooks.canvas import Canvas
from grader.results.export.gradebooks.gradebook import Gradebook
from grader.results.export.gradebooks.moodle import Moodle
from grader.results.export.marks import Mark
from grader.results.export.outcome import Outcome, label
from grader.sheets.matching import Matches, match
from grader.sheets.numbers import parse_number
from grader.sheets.people import Person
from grader.sheets.table import read_text
from grader.text import plural

PLATFORMS: dict[str, type[Gradebook]] = {
    "canvas": Canvas,
    "moodle": Moodle,
    "blackboard": Blackboard,
    "brightspace": Brightspace,
}
UNMATCHED = "Not in the file. Enter these marks by hand, or give `grader batch` a --roster"
ABSENT = "In the gradebook with no submission matched; left as they are"
BY_NAME = "Matched by name alone, for want of a shared id"
REPLACED = "The file replaces marks that are already in the gradebook"
KEPT = "Left as they are"


def fill_gradebook(
    marks: dict[str, Mark], platform: str, path: Path, column: str | None
) -> Outcome:
    book = PLATFORMS[platform](read_text(path), str(path), column)
    if not book.people:
        raise InputError(f"{path} lists no students by their ids. Export the gradebook again.")
    present = [mark for mark in marks.values() if mark.status != "absent" or mark.final is not None]
    matches = match([mark.student for mark in present], book.people)
    filler = _Filler(book)
    claims = _claims(marks, matches, book.people)
    for student, reason in matches.unmatched.items():
        filler.unmatched(marks[student], reason)
    if not claims:
        raise InputError(_nobody(path, book, marks))
    for person in book.people:
        filler.fill(person, claims.get(person.row.line, []))

    # Brightspace's download has no other way, so there it is no news.
    if platform != "brightspace":
        named = [student for student in matches.by_name if student in matches.people]
        filler.warnings[BY_NAME] = [label(marks[student].student) for student in named]
    summary = (
        f"{plural(len(filler.cells), 'mark')} for '{book.column.title}', "
        f"out of {number_cell(book.maximum)}"
    )
    return Outcome(book.import_file(filler.cells), summary, filler.warnings)


def _claims(
    marks: dict[str, Mark], matches: Matches, people: list[Person]
) -> dict[int, list[Mark]]:
    """The marks that lay claim to each line of the gradebook."""
    claims = defaultdict(list)
    members = defaultdict(list)
    for person in people:
        members[person.group].append(person)
    for student, person in matches.people.items():
        claims[person.row.line].append(marks[student])
    for student, group in matches.groups.items():
        for person in members[group]:
            claims[person.row.line].append(marks[student])
    return claims


def _nobody(path: Path, book: Gradebook, marks: dict[str, Mark]) -> str:
    ours = label(next(iter(marks.values())).student)
    names = any(person.name for person in book.people)
    return (
        f"None of the {len(book.people)} students in {path} matches one that was graded, such as "
        f"{ours}. Check that it is this class's gradebook"
        f"{'' if names else ' and export it with first and last names'}, or give `grader batch` a "
        "--roster that lists each id from grades.csv beside a username or a student number."
    )


@dataclass
class _Filler:
    book: Gradebook
    cells: list[tuple[Person, str]] = field(default_factory=list)
    warnings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def unmatched(self, mark: Mark, reason: str) -> None:
        if mark.final is not None:
            self.warnings[UNMATCHED].append(f"{label(mark.student)}, {self._cell(mark)}: {reason}")

    def fill(self, person: Person, claims: list[Mark]) -> None:
        who = f"{person.name} ({next(iter(person.keys.values()))})".lstrip()
        if not claims:
            self.warnings[ABSENT].append(who)
            return
        reason = self.book.objection(person, claims[0].student.name)
        if len(claims) > 1:
            reason = f"line {person.row.line} fits more than one submission"
        if reason:
            for mark in claims:
                self.unmatched(mark, reason)
        else:
            self._write(person, who, claims[0])

    def _write(self, person: Person, who: str, mark: Mark) -> None:
        old, new = person.row.text(self.book.column.at), self._cell(mark)
        if mark.status == "excused" and not new:
            self.warnings[KEPT].append(f"{who}: excuse them on the platform itself")
        elif old.casefold() in ("ex", "exempt") and mark.status != "excused":
            self.warnings[KEPT].append(f"{who}: excused in the gradebook")
        elif new:
            self.cells.append((person, new))
            if _changes_a_mark(old, new):
                self.warnings[REPLACED].append(f"{who}: {old} becomes {new}")

    def _cell(self, mark: Mark) -> str:
        if mark.final is None:
            return self.book.excused if mark.status == "excused" else ""
        scaled = mark.final / mark.maximum * self.book.maximum
        # The nudge rounds a half up, as people do, whichever side of it the float fell.
        rounded = round(scaled + 1e-9, 2)
        if scaled <= self.book.maximum or not self.book.takes_bonus:
            rounded = min(rounded, self.book.maximum)
        return number_cell(rounded, 5)


def _changes_a_mark(old: str, new: str) -> bool:
    try:
        return parse_number(old, at_most=0) != parse_number(new, at_most=0)
    except ValueError:
        # Such as `Needs Grading`, which is no mark.
        return any(map(str.isdigit, old))
