"""A term's marks from several results folders: weights, shared late days, the lowest dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from grader.errors import InputError
from grader.results.marks import Mark, Marker
from grader.results.policy import named
from grader.results.store import Results
from grader.sheets.cells import number_cell
from grader.sheets.people import NO_ROW, Person, match, plain_key
from grader.sheets.table import Row
from grader.submission.handin import Student
from grader.text import plural


@dataclass(frozen=True)
class TermRules:
    # By assignment. One that is not named has the weight 1.
    weights: Mapping[str, float] = field(default_factory=dict)
    late_days: int = 0
    drop_lowest: int = 0
    never_drop: Sequence[str] = ()


@dataclass
class TermMark:
    student: Student
    # By assignment, after the late days. It lacks those whose batch does not list the student.
    marks: dict[str, Mark] = field(default_factory=dict)
    late_days: int = 0
    # In percent. None while any assignment has no mark, or if all are excused.
    total: float | None = None
    status: str = "graded"
    remarks: list[str] = field(default_factory=list)

    def as_mark(self) -> Mark:
        student = _lasting(self.student) if "moodle" in self.student.keys else self.student
        return Mark(student=student, status=self.status, final=self.total, maximum=100)


class Term:
    def __init__(self, folders: Sequence[Path], rules: TermRules) -> None:
        self.markers: dict[str, Marker] = {}
        for marker in map(Marker, map(Results, folders)):
            other = self.markers.setdefault(marker.manifest.assignment, marker)
            if other is not marker:
                raise InputError(
                    f"{other.results.folder} and {marker.results.folder} both hold "
                    f"{marker.manifest.assignment}. Give each assignment once."
                )
        names = list(self.markers)
        try:
            given = {named(name, names, "an assignment"): w for name, w in rules.weights.items()}
            self._kept = {named(name, names, "an assignment") for name in rules.never_drop}
        except ValueError as error:
            raise InputError(str(error)) from error
        if rules.drop_lowest >= len(names):
            raise InputError(f"--drop-lowest {rules.drop_lowest} would leave no assignment.")
        self.rules, self.weights = rules, dict.fromkeys(names, 1.0) | given
        self.marks: list[TermMark] = []
        self.by_name: list[str] = []
        for name, marker in self.markers.items():
            self._join(name, marker)
        for one in self.marks:
            self._spend_late_days(one)
            self._add_up(one)

    def _join(self, name: str, marker: Marker) -> None:
        """Find each of an assignment's students among those of the ones before."""
        marks = marker.marks()
        students = [_lasting(mark.student) for mark in marks.values()]
        people = [
            Person(Row(at, []), _lasting(one.student).keys, one.student.name, "")
            for at, one in enumerate(self.marks)
        ]
        matches = match(students, people)
        for student in students:
            mark = marks[student.id]
            if person := matches.people.get(student.id):
                one = self.marks[person.row.line]
                keys = mark.student.keys | one.student.keys
                one.student = Student(one.student.id, one.student.name or student.name, keys)
                if student.id in matches.by_name:
                    self.by_name.append(f"{student} in {name}")
            elif _is_in_doubt(student, matches.unmatched[student.id], people):
                raise InputError(
                    f"{student} in {marker.results.folder} could be one of several students in the "
                    "other folders. Give each `grader batch` a --roster with ids or emails."
                )
            else:
                self.marks.append(one := TermMark(mark.student))
            one.marks[name] = mark

    def _spend_late_days(self, one: TermMark) -> None:
        """In the order of the deadlines, and only as many as raise a mark."""
        rules = {name: self.markers[name].policy.late for name in one.marks}
        due = {name: r.deadline.timestamp() if r.deadline else 0 for name, r in rules.items() if r}
        for name in sorted(due, key=due.__getitem__):
            spent, marker, id = 0, self.markers[name], one.marks[name].student.id
            for days in range(1, self.rules.late_days - one.late_days + 1):
                if not one.marks[name].late_cost:
                    break
                if (mark := marker.mark(id, days)).late_cost < one.marks[name].late_cost:
                    one.marks[name], spent = mark, days
            if spent:
                one.late_days += spent
                one.remarks.append(f"{name}: {plural(spent, 'late day')} used.")

    def _add_up(self, one: TermMark) -> None:
        shares = {}
        for name in self.markers:
            mark = one.marks.get(name)
            if mark and mark.final is not None:
                shares[name] = mark.final / mark.maximum
                if mark.late_cost:
                    one.remarks.append(f"{name}: {number_cell(mark.late_cost)} off for lateness.")
            elif not mark or (mark.status == "absent" and not mark.review):
                shares[name] = 0.0
                one.remarks.append(f"{name}: nothing was handed in.")
            elif mark.status == "excused":
                one.remarks.append(f"{name}: excused.")
            else:
                one.status = "pending"
                one.remarks.append(f"{name}: no mark yet.")
        if one.status == "pending":
            return
        if not shares:
            one.status = "excused"
            return
        lowest = sorted(shares, key=lambda name: (shares[name], -self.weights[name]))
        for name in [name for name in lowest if name not in self._kept][: self.rules.drop_lowest]:
            # Beside a lower mark that always counts, dropping this one would lower the total.
            if len(shares) > 1 and shares[name] <= self._mean(shares) + 1e-9:
                del shares[name]
                one.remarks.append(f"{name}: dropped as the lowest.")
        one.total = round(100 * self._mean(shares), 4)

    def _mean(self, shares: dict[str, float]) -> float:
        weighted = sum(self.weights[name] * share for name, share in shares.items())
        return weighted / sum(self.weights[name] for name in shares)


def _lasting(student: Student) -> Student:
    """With the ids that stay the same all term. Moodle numbers a class anew for each assignment."""
    passing = ("moodle", "id", "file") if "moodle" in student.keys else ("file",)
    keys = {"id": student.id} | student.keys
    return replace(student, keys={kind: keys[kind] for kind in keys if kind not in passing})


def _is_in_doubt(student: Student, reason: str, people: Sequence[Person]) -> bool:
    """Somebody with an id of their own is new. Somebody known only by a shared name may not be."""
    own = set(map(plain_key, student.keys.values()))
    taken = (plain_key(key) for person in people for key in person.keys.values())
    return reason != NO_ROW and not (own and own.isdisjoint(taken))
