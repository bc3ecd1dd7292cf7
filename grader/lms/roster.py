"""A roster: who the students are, who worked together, and who handed nothing in."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from msgspec.structs import replace

from grader.errors import InputError
from grader.sheets.matching import match
from grader.sheets.people import Person, names_people, read_people
from grader.sheets.table import Table, parse_table, read_text
from grader.submission.handin import Entry, LeftOut, Student
from grader.text import one_line, printable

MAX_GROUP = 10
_SUBMITTED = {
    *("submitted", "submissiontime", "submissiontimestamp", "lastmodifiedsubmission"),
    "zuletztgeändertabgabe",
}


@dataclass(frozen=True)
class Roster:
    table: Table
    people: list[Person]

    @property
    def keys(self) -> set[str]:
        keys = (key for person in self.people for key in (*person.keys.values(), person.group))
        return {key.casefold() for key in keys}


@dataclass(frozen=True)
class Enrolled:
    """Entries and absent students by identity, and the work that a group mate's replaced."""

    entries: dict[str, Entry]
    absent: dict[str, Student]
    left_out: list[LeftOut]


def read_roster(path: Path) -> Roster:
    expected = "a column such as 'id', 'username', 'email' or 'name'"
    table = parse_table(read_text(path), str(path), names_people, expected)
    people = {
        (*person.keys.items(), person.name, person.group): person for person in read_people(table)
    }
    if not people:
        raise InputError(f"{path} lists no students. Add a row for each, or leave --roster out.")
    return Roster(table, list(people.values()))


def enrol(entries: dict[str, Entry], roster: Roster) -> Enrolled:
    students = [replace(entry.student, id=identity) for identity, entry in entries.items()]
    matches = match(students, roster.people)
    if not matches.people and not matches.groups:
        example = one_line(next(iter(entries.values())).student.id)
        raise InputError(
            f"{roster.table.source} matches nobody in the download. Check that it is this class's, "
            f"and that a column 'id' holds ids such as '{example}'."
        )
    owners = {person.row.line: identity for identity, person in matches.people.items()}
    submitted = roster.table.column(_SUBMITTED)
    result = Enrolled(dict(entries), {}, [])
    groups: dict[str, list[str]] = defaultdict(list)
    times = {}
    for person in roster.people:
        identity = owners.get(person.row.line)
        if identity is None:
            identity = f"roster/{person.keys}/{person.name}"
            result.absent[identity] = _student(person)
        else:
            result.entries[identity] = _described(entries[identity], person)
        times[identity] = person.row.text(submitted)
        if person.group:
            groups[person.group].append(identity)

    _check_groups(roster, groups, entries)
    named_after = defaultdict(list)
    for identity, group in matches.groups.items():
        named_after[group].append(identity)
    # First to order a group's hand-ins, then for the members who have just been given one.
    _fill_times(result.entries, times)
    for group, members in groups.items():
        _share(result, group, members, named_after[group])
    _fill_times(result.entries, times)
    return result


def _check_groups(roster: Roster, groups: dict[str, list[str]], entries: dict[str, Entry]) -> None:
    """Tutorial groups, taken for teams, would give a whole room one student's mark."""
    mend = "If the column does not list teams that share one hand-in, rename it 'section'."
    for group, members in groups.items():
        if len(members) > MAX_GROUP:
            raise InputError(
                f"{roster.table.source}: the group '{one_line(group)}' has {len(members)} members, "
                f"and the limit is {MAX_GROUP}. {mend}"
            )
    grouped = [identity for members in groups.values() if len(members) > 1 for identity in members]
    # Moodle may give each member a copy of the group's work.
    own = sum(each in entries and "moodle" not in entries[each].student.keys for each in grouped)
    if own >= max(6, 0.75 * len(grouped)):
        raise InputError(
            f"{roster.table.source}: {own} of the {len(grouped)} students in groups handed in work "
            f"of their own. {mend} Each is then marked on their own."
        )


def _fill_times(entries: dict[str, Entry], times: dict[str, str]) -> None:
    for identity, entry in entries.items():
        if entry.submitted is None and times.get(identity):
            entries[identity] = replace(entry, submitted=_time(times[identity]))


def _student(person: Person) -> Student:
    return Student(
        person.keys.get("moodle") or next(iter(person.keys.values()), person.name),
        person.name,
        person.keys,
    )


def _described(entry: Entry, person: Person) -> Entry:
    known = entry.student
    return replace(
        entry, student=Student(known.id, person.name or known.name, person.keys | known.keys)
    )


def _time(text: str) -> datetime | None:
    from grader.sheets.times import parse_time

    # Only a late policy needs the time, and it names each student for whom it has none.
    with suppress(ValueError):
        return parse_time(text)
    return None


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
        student = result.absent.pop(identity, None) or result.entries[identity].student
        result.entries[identity] = replace(latest, student=student, group=group)


def _moment(entry: Entry) -> datetime:
    time = entry.submitted or datetime.min
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)
