"""policy.yaml: the rules for a whole class, among them what lateness costs."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Literal, TypeVar

import yaml

from grader.errors import InputError
from grader.results.grades import BLANKS, POLICY
from grader.results.store import Manifest
from grader.sheets.cells import number_cell, parse_number
from grader.sheets.table import at_line, heading, read_bytes
from grader.sheets.times import in_zone, parse_duration, parse_time, parse_zone
from grader.text import decode, one_line, plural

Value = TypeVar("Value")
_KEYS = ["time zone", "deadline", "grace", "penalty", "max penalty", "drop", "unreadable"]
# The settings that are lists, with the fields that each item needs and those that it may have.
_LISTS: dict[str, tuple[list[str], list[str]]] = {
    "questions": (["name", "points"], []),
    "mistakes": (["exercise", "mistake"], ["score", "comment"]),
    "checks": (["exercise", "check", "action"], []),
}
_ENDINGS = r"ya?ml|[ct]sv|txt|xlsx?|ods|numbers|toml|json"
_PERIODS = {"day": timedelta(days=1), "hour": timedelta(hours=1)}
_PENALTY = re.compile(
    r"(?P<amount>[\d.,]+) *"
    r"(?:(?P<points>points?|pts?|marks?)"
    r"|(?:%|percent)(?: of (?:the )?(?:(?P<earned>earned)|maximum))?)"
    r"(?: *(?:per |a |/) *(?P<period>day|hour))?"
)


@dataclass(frozen=True)
class Penalty:
    amount: float
    # Points, or a percentage of the assignment's maximum or of the student's own mark.
    unit: Literal["points", "maximum", "earned"]
    period: str | None

    def points(self, earned: float, maximum: float) -> float:
        if self.unit == "points":
            return self.amount
        return self.amount / 100 * (earned if self.unit == "earned" else maximum)

    def __str__(self) -> str:
        base = "the mark earned" if self.unit == "earned" else "the maximum"
        percentage = f"{self.amount:g}% of {base}"
        size = plural(self.amount, "point") if self.unit == "points" else percentage
        return f"{size} for each {self.period} begun" if self.period else size


def parse_penalty(text: str) -> Penalty:
    found = _PENALTY.fullmatch(" ".join(unicodedata.normalize("NFKC", text).casefold().split()))
    if not found:
        raise ValueError(
            f"'{text}' is not a penalty. Write 10% per day, 10% of earned per day, "
            "1 point per hour, or a flat 20%."
        )
    amount = parse_number(found["amount"], at_most=100)
    if found["points"]:
        return Penalty(amount, "points", found["period"])
    if amount > 100:
        raise ValueError(f"'{text}' is more than the whole mark. Write 100% at most.")
    return Penalty(amount, "earned" if found["earned"] else "maximum", found["period"])


@dataclass(frozen=True)
class LateRule:
    # None where the platform's own verdict decides.
    deadline: datetime | None
    grace: timedelta
    penalty: Penalty
    cap: Penalty | None

    def periods_late(self, submitted: datetime, deadline: datetime) -> int:
        """How many days or hours have begun since the grace ran out; 1 for a flat penalty."""
        end = deadline + self.grace
        # A deadline of 23:59 covers all of that minute.
        submitted = submitted.replace(microsecond=0, second=submitted.second if end.second else 0)
        elapsed = submitted.astimezone(timezone.utc) - end.astimezone(timezone.utc)
        if elapsed <= timedelta():
            return 0
        if self.penalty.period is None:
            return 1
        if self.penalty.period == "day":
            # By the clock on the wall, so that a day ends at the same time after the clocks change.
            elapsed = submitted.astimezone(end.tzinfo) - end
        return max(1, math.ceil(elapsed / _PERIODS[self.penalty.period]))

    def cost(self, periods: int, earned: float, maximum: float) -> tuple[float, str]:
        """The points lost, and why."""
        lost = periods * self.penalty.points(earned, maximum)
        rule = str(self.penalty)
        if self.cap and self.cap.points(earned, maximum) < lost:
            lost, rule = self.cap.points(earned, maximum), f"{rule}, up to {self.cap}"
        lost = min(lost, earned)
        late = f"{plural(periods, self.penalty.period)} late" if self.penalty.period else "Late"
        return lost, f"{late}: {number_cell(lost)} off ({rule})."


@dataclass(frozen=True)
class MistakeRule:
    line: int
    exercise: str
    mistake: str
    score: float | None
    comment: str


@dataclass(frozen=True)
class CheckRule:
    line: int
    exercise: str
    check: str
    action: str


@dataclass(frozen=True)
class Policy:
    zone: tzinfo | None = None
    late: LateRule | None = None
    dropped: tuple[str, ...] = ()
    unreadable_is_zero: bool = False
    # The points of work that a person marks and that the course does not list.
    questions: dict[str, float] = field(default_factory=dict)
    mistakes: Sequence[MistakeRule] = ()
    checks: Sequence[CheckRule] = ()


@dataclass(frozen=True)
class _Settings:
    path: Path
    # Each key's line and text.
    values: dict[str, tuple[int, str]]
    lists: dict[str, yaml.Node]

    def each(self, key: str, parse: Callable[[int, dict[str, str]], Value]) -> list[Value]:
        """`parse` gets the line and the fields of each item of a list."""
        node = self.lists.get(key)
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        found = []
        for item in (item for item in items if item and item.value):
            with at_line(self.path, line := item.start_mark.line + 1):
                found.append(parse(line, _fields(item, *_LISTS[key])))
        return found

    def get(self, key: str, parse: Callable[[str], Value]) -> Value | None:
        if key not in self.values:
            return None
        line, text = self.values[key]
        with at_line(self.path, line):
            return parse(text)

    def needs(self, key: str, other: str, example: str) -> None:
        if key in self.values and other not in self.values:
            raise InputError(
                f"{self.path}, line {self.values[key][0]}: '{key}' does nothing without "
                f"'{other}'. Add a line such as `{other}: {example}`."
            )


def read_policy(folder: Path, manifest: Manifest) -> Policy:
    path = folder / POLICY
    data = staff_file(path)
    refuse_strays([path], "late.?policy" if data else "(late.?)?policy")
    # Only a comment needs more than ASCII, so the code page does not matter.
    text = decode(data, ["cp1252", "latin_1"], bool)
    if text is None:
        raise InputError(f"{path} is not text. Save it as UTF-8.")
    settings = _read_settings(text, path)
    # Canvas alone says who was late without being told the deadline.
    if manifest.download.layout != "canvas":
        settings.needs("penalty", "deadline", "2026-03-04 23:59")
    zone = settings.get("time zone", parse_zone)
    points = dict(manifest.points)
    questions = dict(settings.each("questions", lambda _, fields: _question(fields, points)))
    return Policy(
        zone,
        _late_rule(settings, zone),
        settings.get("drop", lambda text: _dropped(text, list(points))) or (),
        bool(settings.get("unreadable", _is_zero)),
        questions,
        settings.each("mistakes", lambda line, fields: _mistake_rule(line, fields, points)),
        settings.each("checks", lambda line, fields: _check_rule(line, fields, points)),
    )


def _question(fields: Mapping[str, str], points: dict[str, float]) -> tuple[str, float]:
    """It joins `points`, so that later settings can name it."""
    name, most = one_line(fields["name"], 100), parse_number(fields["points"], at_most=999)
    if heading(name) in map(heading, points):
        raise ValueError(f"there already is an exercise '{name}'. Choose another name.")
    if most <= 0:
        raise ValueError(f"give {name} a positive number of points.")
    points[name] = most
    return name, most


def _mistake_rule(line: int, fields: Mapping[str, str], points: Mapping[str, float]) -> MistakeRule:
    exercise = named(fields["exercise"], list(points))
    if not fields["score"] and not fields["comment"]:
        raise ValueError("this mistake has no score and no comment. Add one.")
    score = parse_score(fields["score"], points[exercise]) if fields["score"] else None
    mistake = re.sub(r"(?i)^one[ -]edit$", "one_edit", fields["mistake"])
    return MistakeRule(line, exercise, mistake, score, fields["comment"])


def _check_rule(line: int, fields: Mapping[str, str], points: Mapping[str, float]) -> CheckRule:
    action = named(fields["action"], ["drop", "give"], "an action")
    return CheckRule(line, named(fields["exercise"], list(points)), fields["check"], action)


def parse_score(text: str, maximum: float) -> float:
    """Points, or a percentage of the maximum."""
    score = parse_number(text.removesuffix("%"), maximum)
    score = round(score * maximum / 100, 4) if text.endswith("%") else score
    if text[0] in "+＋" or not 0 <= score <= maximum + 1e-9:
        raise ValueError(f"'{text}' is not a score from 0 to {maximum:g}.")
    return score


def _late_rule(settings: _Settings, zone: tzinfo | None) -> LateRule | None:
    settings.needs("deadline", "penalty", "10% per day")
    settings.needs("max penalty", "penalty", "10% per day")
    settings.needs("grace", "deadline", "2026-03-04 23:59")
    penalty = settings.get("penalty", parse_penalty)
    deadline: datetime | None = settings.get(
        "deadline", lambda text: in_zone(parse_time(text), zone)
    )
    if penalty is None:
        return None
    if penalty.period:
        settings.needs("penalty", "deadline", "2026-03-04 23:59")
    grace = settings.get("grace", parse_duration) or timedelta()
    cap = settings.get("max penalty", lambda text: _cap(text, penalty))
    return LateRule(deadline, grace, penalty, cap)


def _cap(text: str, penalty: Penalty) -> Penalty:
    cap = parse_penalty(text)
    if cap.period:
        raise ValueError(f"'{text}' is a rate. Write the most that lateness may cost, such as 50%.")
    bare_percentage = text.rstrip().endswith("%") and penalty.unit == "earned"
    return Penalty(cap.amount, "earned", None) if bare_percentage else cap


def _dropped(text: str, exercises: list[str]) -> tuple[str, ...]:
    names = {named(word, exercises) for word in re.findall(r"[^\s,;]+", text)}
    if len(names) == len(exercises):
        raise ValueError("every exercise is dropped. Keep at least one.")
    return tuple(name for name in exercises if name in names)


def _is_zero(text: str) -> bool:
    if text.casefold() not in ("zero", "0", "hold"):
        raise unknown("a way to treat unreadable work", text, ["zero", "hold"])
    return text.casefold() != "hold"


def _read_settings(text: str, path: Path) -> _Settings:
    keys = {heading(key): key for key in (*_KEYS, *_LISTS)}
    values: dict[str, tuple[int, str]] = {}
    lists = {}
    for name, value in _pairs(text, path):
        line = name.start_mark.line + 1
        with at_line(path, line):
            key = keys.get(heading(_text(name)))
            if key is None:
                raise unknown("a setting", _text(name), [*_KEYS, *_LISTS])
            if key in values:
                raise ValueError(f"'{key}' is already set on line {values[key][0]}. Delete one.")
            if key in _LISTS:
                lists[key] = value
            elif not _text(value) and not isinstance(value, yaml.SequenceNode):
                raise ValueError(f"'{key}' has no value. Give it one, or delete the line.")
            values[key] = line, "" if key in _LISTS else _text(value)
    return _Settings(path, values, lists)


def _fields(item: yaml.Node, needed: list[str], optional: list[str]) -> dict[str, str]:
    if not isinstance(item, yaml.MappingNode):
        raise ValueError(f"start each item with `- {needed[0]}:`, and put `{needed[1]}:` below it.")
    fields: dict[str, str] = {}
    for name, value in item.value:
        key = named(_text(name), needed + optional, "a field of this item")
        if key in fields:
            raise ValueError(f"'{key}' is set twice. Start each item with a dash.")
        fields[key] = _text(value)
    if missing := [key for key in needed if not fields.get(key)]:
        raise ValueError(f"this item has no '{missing[0]}'. Add one.")
    return dict.fromkeys(optional, "") | fields


def _unindented(text: str) -> Iterator[str]:
    """The space left behind by deleting a `#` must not count as an indent, except in a list."""
    settings, in_list = set(map(heading, (*_KEYS, *_LISTS))), False
    for line in re.sub("[\t\xa0]", " ", text).split("\n"):
        key = re.match(r" *(\w[\w -]*):", line)
        if key and heading(key[1]) in settings:
            in_list = heading(key[1]) in _LISTS
            yield line.lstrip(" ")
        else:
            yield line if in_list else line.lstrip(" ")


def _pairs(text: str, path: Path) -> list[tuple[yaml.Node, yaml.Node]]:
    try:
        # Nodes keep their text and their line. Loading would turn 23:59 into 1439.
        document = yaml.compose("\n".join(_unindented(text)), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        raise InputError(
            f"{path}, line {mark.line + 1 if mark else 1}: "
            f"{one_line(getattr(error, 'problem', None) or 'this is not YAML')}. "
            "Write each setting on its own line as `key: value`, with a space after the colon. "
            "Line up the fields of a list's item, and put a text that holds `: ` in quotes."
        ) from error
    if document is None or document.value == "":
        return []
    if not isinstance(document, yaml.MappingNode):
        raise InputError(
            f"{path}, line {document.start_mark.line + 1}: write each setting as `key: value`, "
            "with a space after the colon."
        )
    return list(document.value)


def _text(node: yaml.Node) -> str:
    parts = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(part, yaml.ScalarNode) for part in parts):
        raise ValueError(f"settings cannot be nested, except under {', '.join(_LISTS)}.")
    return ", ".join(part.value.strip() for part in parts)


def staff_file(path: Path) -> bytes:
    """The contents of a file that a person edits, or nothing if nobody has filled it in."""
    data = read_bytes(path) if path.is_symlink() or path.exists() else b""
    # Without these bytes, a blank that was saved again in any Unicode encoding is ASCII.
    lines = data.translate(None, b"\0\xef\xbb\xbf\xfe\xff").splitlines()
    # The comments in the blank policy differ between releases.
    if path.name == POLICY:
        lines = [line for line in lines if not line.lstrip().startswith(b"#")]
    words = b" ".join(lines).split()
    return b"" if words in ([], BLANKS.get(path.name, "").encode().split()) else data


def refuse_strays(paths: list[Path], stems: str, endings: str = _ENDINGS) -> None:
    """A file that looks meant for one of `paths` must not be ignored."""
    stray = re.compile(rf"({stems})(\b.*)?\.({endings})", re.IGNORECASE)
    for other in paths[0].parent.iterdir():
        if stray.fullmatch(other.name) and not any(p.exists() and other.samefile(p) for p in paths):
            raise InputError(
                f"{other} is not read: only {' or '.join(path.name for path in paths)} is. "
                f"Put its contents in {paths[0]}, and move it out of the folder."
            )


def unknown(kind: str, word: str, known: list[str]) -> ValueError:
    return ValueError(f"'{word}' is not {kind}. Choose from: {', '.join(known)}.")


def named(word: str, names: list[str], kind: str = "an exercise") -> str:
    found = [name for name in names if heading(name) == heading(word)]
    if word not in names and len(found) != 1:
        raise unknown(kind, word, names)
    return word if word in names else found[0]
