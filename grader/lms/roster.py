"""A roster: who the students are, who worked together, and who handed nothing in."""

from collections import defaultdict
from dataclasses import dataclass
from dataclasses import replace as with_fields
from datetime import datetime, timezone
from pathlib import Path

from msgspec.structs import replace

from grader.errors import InputError
from grader.lms import moodle
from grader.sheets.people import NO_ROW, Person, match, names_people, read_people
from grader.sheets.table import Table, read_table
from grader.submission.handin import Entry, LeftOut, Student
from grader.text import one_line, printable

MAX_GROUP = 10
_SUBMITTED = {"submitted", "submissiontime", "submissiontimestamp", "lastmodifiedsubmission"}
_EXPECTED = "a column such as 'id', 'username', 'email' or 'name'"


@dataclass(frozen=True)
class Enrolled:
    """Entries and absent students by identity, and the work that a group mate's replaced."""

    entries: dict[str, Entry]
    absent: dict[str, Student]
    left_out: list[LeftOut]


def read_roster(path: Path) -> Table:
    return read_table(
        path, lambda row, below: names_people(row) or moodle.is_header(row, below), _EXPECTED
    )


def enrol(entries: dict[str, Entry], roster: Table, layout: str) -> Enrolled:
    students = [replace(entry.student, id=identity) for identity, entry in entries.items()]
    listed = _people(roster, students, layout)
    matches = match(students, listed)
    if not matches.people and not matches.groups:
        example = one_line(next(iter(entries.values())).student.id)
        raise InputError(
            f"{roster.source} matches nobody in the download. Check that it is this class's, "
            f"and that a column 'id' holds ids such as '{example}'."
        )
    owners = {person.row.line: identity for identity, person in matches.people.items()}
    result = Enrolled(dict(entries), {}, [])
    groups: dict[str, list[str]] = defaultdict(list)
    people = {}
    for person in listed:
        identity = owners.get(person.row.line) or f"roster/{person.keys}/{person.name}"
        if entry := entries.get(identity):
            own = entry.student
            student = Student(own.id, person.name or own.name, person.keys | own.keys)
            result.entries[identity] = _with_times(replace(entry, student=student), person)
        else:
            key = person.keys.get("moodle") or next(iter(person.keys.values()), person.name)
            result.absent[identity] = Student(key, person.name, person.keys)
        people[identity] = person
        if person.group:
            groups[person.group].append(identity)
    for identity, reason in matches.unmatched.items():
        if reason != NO_ROW:
            review = (*entries[identity].review, f"Not matched in the roster: {reason}.")
            result.entries[identity] = replace(entries[identity], review=review)

    # Moodle's own teams are teams, however large.
    if not (layout == "moodle" and matches.groups):
        _check_groups(roster, groups, entries)
    named_after = defaultdict(list)
    for identity, group in matches.groups.items():
        named_after[group].append(identity)
    for group, members in groups.items():
        _share(result, group, members, named_after[group])
    for identity in people.keys() & result.entries.keys():
        entry = _with_times(result.entries[identity], people[identity])
        review = (*entry.review, moodle.DRAFT) if people[identity].is_draft else entry.review
        result.entries[identity] = replace(entry, review=review)
    return result


def _people(roster: Table, students: list[Student], layout: str) -> list[Person]:
    is_moodles = layout == "moodle" or roster.header.headings & moodle.MAXIMUM
    if is_moodles and (sheet := moodle.Worksheet(roster, students)).is_found:
        people = sheet.people()
    elif names_people(roster.header):
        at = roster.column(_SUBMITTED)
        people = [with_fields(each, submitted=each.row.text(at)) for each in read_people(roster)]
    else:
        raise InputError(f"{roster.source} has no header row with {_EXPECTED}. Check the file.")
    if not people:
        raise InputError(
            f"{roster.source} lists no students. Add a row for each, or leave --roster out."
        )
    return list({(*each.keys.items(), each.name, each.group): each for each in people}.values())


def _with_times(entry: Entry, person: Person) -> Entry:
    """Only a late policy needs the times, so a problem with one is kept until then."""
    if not (person.due or person.submitted.strip("-") or entry.due):
        return entry
    from grader.sheets.times import parse_time

    try:
        due = parse_time(person.due) if person.due else None
        submitted = entry.submitted or (
            parse_time(person.submitted) if person.submitted.strip("-") else None
        )
    except ValueError as error:
        return replace(entry, time_problem=one_line(f"line {person.row.line}: {error}"))
    return replace(entry, submitted=submitted, due=due, time_problem="")


def _check_groups(roster: Table, groups: dict[str, list[str]], entries: dict[str, Entry]) -> None:
    """Tutorial groups, taken for teams, would give a whole room one student's mark."""
    fix = "If the column does not list teams that share one submission, rename it 'section'."
    for group, members in groups.items():
        if len(members) > MAX_GROUP:
            raise InputError(
                f"{roster.source}: the group '{one_line(group)}' has {len(members)} members, "
                f"and the limit is {MAX_GROUP}. {fix}"
            )
    grouped = [identity for members in groups.values() if len(members) > 1 for identity in members]
    # Moodle may give each member a copy of the group's work.
    own = sum(each in entries and "moodle" not in entries[each].student.keys for each in grouped)
    if own >= max(6, 0.75 * len(grouped)):
        raise InputError(
            f"{roster.source}: {own} of the {len(grouped)} students in groups handed in work "
            f"of their own. {fix} Each is then marked on their own."
        )


def _share(result: Enrolled, group: str, members: list[str], in_its_name: list[str]) -> None:
    """Credit every member with the group's latest hand-in, if one can be told."""
    owners = [identity for identity in (*members, *in_its_name) if identity in result.entries]
    work = [result.entries[identity] for identity in owners]
    if not work or (len(work) > 1 and not all(entry.submitted for entry in work)):
        return
    latest = max(work, key=_moment)
    for entry in work:
        if entry.handin != latest.handin:
            reason = "The group's later attempt is graded."
            paths = entry.handin.members or [entry.handin.path]
            result.left_out.extend(LeftOut(printable(path), reason, True) for path in paths)
    for identity in in_its_name:
        del result.entries[identity]
    for identity in members:
        own = result.entries.get(identity)
        student = own.student if own else result.absent.pop(identity)
        return_to = (own and own.return_to) or latest.return_to
        result.entries[identity] = replace(
            latest, student=student, group=group, return_to=return_to
        )


def _moment(entry: Entry) -> datetime:
    time = entry.submitted or datetime.min
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)
