"""policy.yaml: the rules for a whole class."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import TypeVar

import yaml

from grader.errors import InputError
from grader.results.export.lateness import LateRule, Penalty, parse_penalty
from grader.results.export.staff_files import POLICY, exercise_named, read_staff_file, unknown
from grader.results.store import Manifest
from grader.sheets.table import at_line, heading
from grader.sheets.times import in_zone, parse_duration, parse_time, parse_zone
from grader.text import one_line

Value = TypeVar("Value")
_KEYS = ["time zone", "deadline", "grace", "penalty", "max penalty", "drop", "unreadable"]


@dataclass(frozen=True)
class Policy:
    zone: tzinfo | None = None
    late: LateRule | None = None
    dropped: tuple[str, ...] = ()
    unreadable_is_zero: bool = False


@dataclass(frozen=True)
class _Settings:
    path: Path
    # Each key's line and text.
    values: dict[str, tuple[int, str]]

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
    settings = _read_settings(read_staff_file(folder, POLICY), folder / POLICY)
    # Canvas alone says who was late without being told the deadline.
    if manifest.download.layout != "canvas":
        settings.needs("penalty", "deadline", "2026-03-04 23:59")
    zone = settings.get("time zone", parse_zone)
    return Policy(
        zone,
        _late_rule(settings, zone),
        settings.get("drop", lambda text: _dropped(text, list(manifest.points))) or (),
        bool(settings.get("unreadable", _is_zero)),
    )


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
    names = {exercise_named(word, exercises) for word in re.findall(r"[^\s,;]+", text)}
    if len(names) == len(exercises):
        raise ValueError("every exercise is dropped. Keep at least one.")
    return tuple(name for name in exercises if name in names)


def _is_zero(text: str) -> bool:
    if text.casefold() not in ("zero", "0", "hold"):
        raise unknown("a way to treat unreadable work", text, ["zero", "hold"])
    return text.casefold() != "hold"


def _read_settings(text: str, path: Path) -> _Settings:
    keys = {heading(key): key for key in _KEYS}
    values: dict[str, tuple[int, str]] = {}
    for name, value in _pairs(text, path):
        line = name.start_mark.line + 1
        with at_line(path, line):
            key = keys.get(heading(_text(name)))
            if key is None:
                raise unknown("a setting", _text(name), _KEYS)
            if key in values:
                raise ValueError(f"'{key}' is already set on line {values[key][0]}. Delete one.")
            if not _text(value) and not isinstance(value, yaml.SequenceNode):
                raise ValueError(f"'{key}' has no value. Give it one, or delete the line.")
            values[key] = line, _text(value)
    return _Settings(path, values)


def _pairs(text: str, path: Path) -> list[tuple[yaml.Node, yaml.Node]]:
    # No setting is nested, so the space left behind by deleting a `#` must not count as an indent.
    text = re.sub(r"(?m)^ +", "", re.sub("[\t\xa0]", " ", text))
    try:
        # Nodes keep their text and their line. Loading would turn 23:59 into 1439.
        document = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        raise InputError(
            f"{path}, line {mark.line + 1 if mark else 1}: "
            f"{one_line(getattr(error, 'problem', None) or 'this is not YAML')}. "
            "Write each setting on its own line as `key: value`, with a space after the colon."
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
        raise ValueError(f"settings cannot be nested. Use only: {', '.join(_KEYS)}.")
    return ", ".join(part.value.strip() for part in parts)
