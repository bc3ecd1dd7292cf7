"""Gradescope's download: a folder for each submission, and a list that says whose it is."""

import base64
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from grader.errors import InputError
from grader.lms.tree import Attempt, FileTree, Item, time_in
from grader.sheets.people import read_people
from grader.sheets.table import parse_table
from grader.submission.handin import Student
from grader.text import one_line

Records = dict[str, tuple[list[Student], datetime | None]]
_MAX_MIB = 512
# Submissions, a record, its submitters, a submitter. Below lie the bulky results of old runs.
_DEPTH = 4
_MANIFESTS = ("submission_metadata.yml", "submission_metadata.csv")


def recognise(items: list[Item], told: bool) -> list[Item]:
    if not any(item.name in _MANIFESTS for item in items):
        return []
    return [item for item in items if not item.name.startswith(".")]


def attempts(tree: FileTree, items: list[Item]) -> list[Attempt]:
    manifests = [item for item in items if item.name in _MANIFESTS]
    for item in manifests:
        tree.leave_out(item, "It is Gradescope's list of submissions.", routine=True)
    records = _read_manifest(tree, manifests[-1])

    found = []
    for item in items:
        if item in manifests:
            continue
        people, time = records.pop(item.name, ([], None))
        if not people and not item.is_folder:
            tree.leave_out(item, f"{manifests[-1].name} does not say whose it is.")
            continue
        # An account is an email address. Student numbers are typed in, and can be shared.
        students = {
            each.keys.get("email") or each.keys.get("sid") or f"{item.name}/{each.name}": each
            for each in people
        }
        found.append(
            Attempt(
                students or {item.name: Student(item.name)},
                [(item, "" if item.is_folder else item.name)],
                time,
                group=item.name if len(students) > 1 else "",
            )
        )
    for name in records:
        missing = Item(name, name, True)
        tree.leave_out(missing, f"{manifests[-1].name} lists it, but the download lacks it.")
    return found


def _read_manifest(tree: FileTree, file: Item) -> Records:
    import yaml

    source = str(tree.path / file.member)
    data = tree.read(file, _MAX_MIB)
    if file.name.endswith(".csv"):
        return _from_table(data, source)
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
    import yaml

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
        open_collections = 1
        while open_collections:
            inner = next(events)
            open_collections += isinstance(inner, yaml.CollectionStartEvent)
            open_collections -= isinstance(inner, yaml.CollectionEndEvent)
            if isinstance(inner, yaml.ScalarEvent) and inner.anchor:
                anchors[inner.anchor] = inner.value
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


def _from_table(data: bytes, source: str) -> Records:
    table = parse_table(
        data, source, lambda row, _: "submissionid" in row.headings, "'Submission ID'"
    )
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
    time = time_in(text)
    return time if time and time.tzinfo else None
