"""The students in a roster or a gradebook, whatever its columns are called."""

import re
import unicodedata
from dataclasses import dataclass

from grader.sheets.table import Row, Table, heading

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
MOODLE_ID = {"identifier", "id", "identifiant", "identificador"}
MOODLE_MAXIMUM = {"maximumgrade", "bestwertung", "notemaximale", "calificaciónmáxima"}


@dataclass(frozen=True)
class Person:
    row: Row
    keys: dict[str, str]
    name: str
    group: str


def names_people(headings: set[str]) -> bool:
    return bool(headings & {"student"}.union(*KEYS.values(), FULL_NAME, LAST_NAME))


def read_people(table: Table, moodle_id: int | None = None) -> list[Person]:
    """A person for each row that identifies one."""
    keys = {kind: table.column(names) for kind, names in KEYS.items()}
    full, first, last, group = map(table.column, (FULL_NAME, FIRST_NAME, LAST_NAME, GROUP))
    student = table.column({"student"})
    # Beside `ID`, as in Canvas, `Student` is a name. Alone, as in grades.csv, it is the id.
    if keys["id"] is None:
        keys["id"] = student
    elif full is None:
        full = student
    if moodle_id is None and MOODLE_MAXIMUM & set(map(heading, table.header.cells)):
        moodle_id = table.column(MOODLE_ID)
    if moodle_id is not None:
        keys["id"] = None

    people = []
    spellings: dict[str, str] = {}
    for row in table.rows:
        # Brightspace puts `#` before its ids.
        found = {kind: row.text(column).removeprefix("#") for kind, column in keys.items()}
        if participant := re.search(r"(?<!\d)\d+$", row.text(moodle_id)):
            found["moodle"] = participant[0]
        found = {kind: key for kind, key in found.items() if key}
        name = row.text(full) or ", ".join(filter(None, [row.text(last), row.text(first)]))
        if found or (name and name.casefold() != "points possible"):
            team = " ".join(unicodedata.normalize("NFKC", row.text(group)).split())
            people.append(Person(row, found, name, spellings.setdefault(team.casefold(), team)))
    return people
