"""Gradescope's list of who submitted what and when, in YAML or CSV."""

import base64
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import yaml

from grader.errors import InputError
from grader.limits import MIB
from grader.lms.listing import Item, Listing
from grader.sheets.people import read_people
from grader.sheets.table import decode, parse_table
from grader.sheets.times import parse_time
from grader.submission.handin import Student
from grader.text import one_line

Records = dict[str, tuple[list[Student], datetime | None]]
_MAX_MIB = 512
# Submissions, a record, its submitters, a submitter. Below lie the bulky results of old runs.
_DEPTH = 4


def read_manifest(listing: Listing, file: Item) -> Records:
    source = str(listing.path / file.member)
    data = listing.read(file, _MAX_MIB * MIB + 1)
    if len(data) > _MAX_MIB * MIB:
        raise InputError(f"{source} is over {_MAX_MIB} MiB. Check that it is Gradescope's own.")
    if file.name.endswith(".csv"):
        return _from_table(decode(data, source), source)
    try:
        events = yaml.parse(data, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        first = next(event for event in events if isinstance(event, yaml.NodeEvent))
        return {
            name: (
                [_student(each.get("name") or "", each) for each in record.get("submitters") or ()],
                _time(record.get("created_at") or ""),
            )
            for name, record in _value(first, events, {}, _DEPTH).items()
        }
    except (yaml.YAMLError, AttributeError, StopIteration, TypeError, ValueError) as error:
        raise InputError(
            f"{source} is not a list of submissions as Gradescope writes it "
            f"({one_line(str(error)) or 'it is empty'}). Export the submissions again."
        ) from error


def _value(event: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    """The value that starts at an event. Scalars stay text: YAML would read the id 0123 as 83."""
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(event.anchor or "")
    value: Any = None
    if isinstance(event, yaml.ScalarEvent):
        value = event.value
        if (event.tag or "").endswith("binary"):
            value = base64.b64decode(value).decode(errors="replace")
        elif event.implicit[0] and value in ("~", "null"):
            value = ""
    elif depth == 0:
        _skip(events, anchors)
    else:
        value = []
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            value.append(_value(child, events, anchors, depth - 1))
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip(value[::2], value[1::2], strict=True)
            value = {key.lstrip(":"): each for key, each in pairs}
            value.pop("results", None)
            value.pop("history", None)
    if event.anchor:
        anchors[event.anchor] = value
    return value


def _skip(events: Iterator[Any], anchors: dict[str, Any]) -> None:
    open_collections = 1
    while open_collections:
        event = next(events)
        open_collections += isinstance(event, yaml.CollectionStartEvent)
        open_collections -= isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.ScalarEvent) and event.anchor:
            anchors[event.anchor] = event.value


def _from_table(text: str, source: str) -> Records:
    table = parse_table(text, source, lambda found: "submissionid" in found, "'Submission ID'")
    number, time = table.column({"submissionid"}), table.column({"submissiontime"})
    records: Records = {}
    for person in read_people(table):
        if person.row.text(number):
            folder = f"submission_{person.row.text(number)}"
            students, _ = records.setdefault(folder, ([], _time(person.row.text(time))))
            students.append(_student(person.name, person.keys))
    return records


def _student(name: str, fields: dict[str, str]) -> Student:
    keys = {kind: fields[kind].strip() for kind in ("sid", "email") if fields.get(kind)}
    return Student(keys.get("sid") or keys.get("email") or name.strip(), name.strip(), keys)


def _time(text: str) -> datetime | None:
    try:
        time = parse_time(text)
    except ValueError:
        return None
    return time if time.tzinfo else None
