"""The two files in a results folder that a person edits. Nothing ever writes over them."""

import re
from contextlib import suppress
from pathlib import Path

from grader.errors import InputError
from grader.sheets.table import heading, read_text

POLICY = "policy.yaml"
OVERRIDES = "overrides.csv"

_BLANKS = {
    POLICY: """\
# Rules for the whole class. `grader export` applies them, and a regrade leaves them alone.
# To use a line, remove the # before it. Exceptions for one student go in overrides.csv.

# time zone: Europe/Berlin
# deadline: 2026-03-04 23:59
# grace: 15 minutes

# A percentage is of the maximum. Also: 10% of earned per day, 1 point per hour, or a flat 20%.
# penalty: 10% per day
# max penalty: 50%

# Exercises that count for nobody.
# drop: first_function, second_function

# Empty, unreadable and wrong files get no mark until you decide. This gives them all 0.
# unreadable: zero
""",
    OVERRIDES: "student,exercise,score,adjust,extension,submitted,comment\n",
}
_NEVER_READ = {POLICY: "late.?policy", OVERRIDES: "extensions?"}
_LOOKALIKES = {POLICY: "(late.?)?policy", OVERRIDES: "overrides?|extensions?"}
_ENDINGS = r"ya?ml|[ct]sv|txt|xlsx?|ods|numbers|toml|json"


def offer_blanks(folder: Path) -> None:
    """Put a blank of each file where there is none, so that nobody has to look up its form."""
    for name, blank in _BLANKS.items():
        # The blanks are a courtesy: a folder that is read-only can still be exported.
        with suppress(OSError), (folder / name).open("x", encoding="utf-8") as file:
            file.write(blank)


def read_staff_file(folder: Path, name: str) -> str:
    """The file's text, or "" if nobody has filled it in."""
    path = folder / name
    text = read_text(path) if path.is_symlink() or path.exists() else ""
    blank = text.split() in ([], _BLANKS[name].split())
    # Beside a file that is filled in, one of a like name is a backup or the workbook behind it.
    stems = _LOOKALIKES[name] if blank else _NEVER_READ[name]
    lookalike = re.compile(rf"({stems})(\b.*)?\.({_ENDINGS})", re.IGNORECASE)
    for other in folder.iterdir():
        if lookalike.fullmatch(other.name) and not (path.exists() and other.samefile(path)):
            raise InputError(
                f"{other} is not read: only {name} is. "
                f"Put its contents in {path}, and move it out of the folder."
            )
    return "" if blank else text


def unknown(kind: str, word: str, known: list[str]) -> ValueError:
    return ValueError(f"'{word}' is not {kind}. Choose from: {', '.join(known)}.")


def exercise_named(word: str, exercises: list[str]) -> str:
    found = [name for name in exercises if heading(name) == heading(word)]
    if word not in exercises and len(found) != 1:
        raise unknown("an exercise", word, exercises)
    return word if word in exercises else found[0]
