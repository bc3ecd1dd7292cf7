"""The students in a roster or a gradebook, and each one's row. In doubt, there is no match."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.sheets.table import Row, Table
from grader.submission.handin import Student

# Ways to identify a student, and the headings under which each is found.
KEYS = {
    "id": {"id", "identifier", "rosteridentifier"},
    "canvas": {"canvasuserid", "canvasid"},
    "sid": {
        *("sid", "studentid", "studentnumber", "sisuserid", "userid", "orgdefinedid", "idnumber"),
        *("idnummer", "matrikelnummer"),
    },
    "username": {"username", "login", "loginid", "sisloginid", "netid", "anmeldename"},
    "email": {"email", "emailaddress", "emailadresse", "adressedecourriel", "direccióndecorreo"},
    "github": {"github", "githubusername", "githublogin"},
}
FULL_NAME = {"name", "fullname", "studentname", "vollständigername", "nomcomplet", "nombrecompleto"}
FIRST_NAME = {"firstname", "givenname", "vorname"}
LAST_NAME = {"lastname", "surname", "familyname", "nachname"}
GROUP = {"group", "groupname", "team", "teamname", "gruppe", "groupe", "grupo"}
# A platform's own numbers mean nothing elsewhere, and may equal someone else's student number.
_INTERNAL = {"canvas", "moodle", "brightspace"}
# A roster's `id` and a file's name may be any of the other kinds.
_UNTYPED = {"id", "file"}
NO_ROW = "no row has their id or name"


@dataclass(frozen=True)
class Person:
    row: Row
    keys: dict[str, str]
    name: str
    group: str
    # What else the platform may call them in a file's name.
    aliases: tuple[str, ...] = ()
    # As written, from a roster that has them.
    submitted: str = ""
    due: str = ""
    is_draft: bool = False


def names_people(header: Row) -> bool:
    return bool(header.headings & {"student"}.union(*KEYS.values(), FULL_NAME, LAST_NAME))


def read_people(table: Table) -> list[Person]:
    """A person for each row that identifies one."""
    keys = {kind: table.column(names) for kind, names in KEYS.items()}
    full, first, last, group = map(table.column, (FULL_NAME, FIRST_NAME, LAST_NAME, GROUP))
    student = table.column({"student"})
    # Beside `ID`, as in Canvas, `Student` is a name. Alone, as in grades.csv, it is the id.
    if keys["id"] is None:
        keys["id"] = student
    elif full is None:
        full = student

    people = []
    spellings: dict[str, str] = {}
    for row in table.rows:
        # Brightspace puts `#` before its ids.
        found = {kind: row.text(column).removeprefix("#") for kind, column in keys.items()}
        found = {kind: key for kind, key in found.items() if key}
        name = row.text(full) or ", ".join(filter(None, [row.text(last), row.text(first)]))
        if found or (name and name.casefold() != "points possible"):
            team = " ".join(unicodedata.normalize("NFKC", row.text(group)).split())
            people.append(Person(row, found, name, spellings.setdefault(team.casefold(), team)))
    return people


@dataclass
class Matches:
    """By student id. A hand-in named after a group has the group's name in place of a person."""

    people: dict[str, Person] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)
    by_name: list[str] = field(default_factory=list)
    # Why each of the rest has no match.
    unmatched: dict[str, str] = field(default_factory=dict)


def plain_key(key: str) -> str:
    """An id without what a spreadsheet or a typist may change: case, leading zeros, `.0`."""
    key = unicodedata.normalize("NFKC", key).strip().lstrip("#'").casefold()
    number = re.fullmatch(r"(\d+)(?:[.,]0)?", key)
    return number[1].lstrip("0") or "0" if number else key


def plain_name(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold()
    return "".join(filter(str.isalnum, letters))


def team_key(name: str) -> str:
    """What is left of a team's name in a folder's name. Moodle writes `R&D` as `Ramp;D`."""
    return plain_name(name.replace("amp;", "")) or name.strip()


def name_forms(name: str) -> set[str]:
    """The name with its surname first and last."""
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.strip().rpartition(" ")
    return {plain_name(first + last), plain_name(last + first)} - {""}


def names_agree(one: str, other: str) -> bool:
    """Whether two names could be one person's, given that their ids are equal."""
    ours, theirs = ({*map(plain_name, re.split(r"[\s,-]+", name))} - {""} for name in (one, other))
    shared = any(len(word) > 1 and not word.isdigit() for word in ours & theirs)
    return shared or ours <= theirs or theirs <= ours or plain_name(one) in name_forms(other)


def match(students: Sequence[Student], people: Sequence[Person]) -> Matches:
    # Under blind marking, everyone is called "Participant".
    blind = len(students) > 1 and len({student.name for student in students}) == 1
    matcher = _Matcher(people, blind)
    rest = [student for student in students if not matcher.by_key(student)]
    namesakes = Counter(plain_name(_name(student)) for student in students)
    taken = {person.row.line for person in matcher.matches.people.values()}
    for student in rest:
        matcher.by_name(student, taken, alone=namesakes[plain_name(_name(student))] == 1)
    matcher.refuse_shared_rows()
    return matcher.matches


def _name(student: Student) -> str:
    return student.name or student.keys.get("file", "")


def _comparable(ours: str, theirs: str) -> bool:
    kinds = {ours, theirs}
    return ours == theirs or bool(kinds & _UNTYPED) or not kinds & _INTERNAL


class _Matcher:
    def __init__(self, people: Sequence[Person], blind: bool) -> None:
        self.matches = Matches()
        self.blind = blind
        self.keys: dict[str, list[tuple[str, Person]]] = defaultdict(list)
        self.names: dict[str, list[Person]] = defaultdict(list)
        self.groups: dict[str, set[str]] = defaultdict(set)
        # Pairs of kinds that were seen to hold the same ids.
        self.alike: set[tuple[str, str]] = set()
        for person in people:
            for kind, key in person.keys.items():
                self.keys[plain_key(key)].append((kind, person))
            for form in name_forms(person.name or person.keys.get("id", "")):
                self.names[form].append(person)
            if key := team_key(person.group):
                self.groups[key].add(person.group)

    def by_key(self, student: Student) -> bool:
        # Moodle numbers a group's folder with the group's id, which may equal a participant's.
        if self._as_group(student, student.name):
            return True
        hits = [
            (ours, theirs, person)
            for ours, key in student.keys.items()
            for theirs, person in self.keys.get(plain_key(key), ())
            if _comparable(ours, theirs)
        ]
        sure = [hit for hit in hits if hit[0] == hit[1] not in _UNTYPED]
        # Ids of different kinds can be equal by chance, which shows if the name is another row's.
        named = {person.row.line for person in self.names.get(plain_name(student.name), ())}
        hits = sure or [hit for hit in hits if not named or hit[2].row.line in named]
        if not hits:
            names = (student.keys.get(kind, "") for kind in ("file", "github", "username"))
            return any(self._as_group(student, name) for name in names)
        lines = sorted({person.row.line for _, _, person in hits})
        if len(lines) > 1:
            self.matches.unmatched[student.id] = f"their ids fit lines {lines[0]} and {lines[1]}"
        elif all(ours == "moodle" and self._is_stranger(student, one) for ours, _, one in hits):
            self.matches.unmatched[student.id] = (
                f"line {lines[0]} has their number but another name"
            )
        else:
            self.matches.people[student.id] = hits[0][2]
            self.alike.update((ours, theirs) for ours, theirs, _ in hits)
        return True

    def by_name(self, student: Student, taken: set[int], alone: bool) -> None:
        found = self.names.get(plain_name(_name(student)), [])
        if not found:
            self.matches.unmatched[student.id] = NO_ROW
        elif len(found) > 1 or not alone or found[0].row.line in taken:
            self.matches.unmatched[student.id] = "another student has the same name"
        elif self._differ(student, found[0]):
            line = found[0].row.line
            self.matches.unmatched[student.id] = f"line {line} has their name but another id"
        else:
            self.matches.people[student.id] = found[0]
            self.matches.by_name.append(student.id)

    def refuse_shared_rows(self) -> None:
        claims = Counter(person.row.line for person in self.matches.people.values())
        for student, person in list(self.matches.people.items()):
            if claims[person.row.line] > 1:
                del self.matches.people[student]
                self.matches.unmatched[student] = f"line {person.row.line} fits another student too"

    def _as_group(self, student: Student, name: str) -> bool:
        groups = self.groups.get(team_key(name), set())
        groups = {group for group in groups if group == name} or groups
        if len(groups) == 1:
            (self.matches.groups[student.id],) = groups
        elif groups:
            self.matches.unmatched[student.id] = f"it could be {' or '.join(sorted(groups))}"
        return bool(groups)

    def _is_stranger(self, student: Student, person: Person) -> bool:
        names = list(filter(plain_name, [person.name, *person.aliases]))
        return (
            bool(names)
            and not self.blind
            and not any(names_agree(student.name, name) for name in names)
        )

    def _differ(self, student: Student, person: Person) -> bool:
        return any(
            ours == theirs or (ours, theirs) in self.alike
            for ours in student.keys.keys() - {"file"}
            for theirs in person.keys
        )
