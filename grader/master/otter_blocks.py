"""Otter's three ways to mark blocks, all brought to one: raw cells such as `# BEGIN QUESTION`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from grader.master.regions import Malformed, MasterCell
from grader.text import one_line

BOUNDARY = re.compile(r"\s*#\s*(begin|end)\s+(question|prompt|solution|tests)\b", re.IGNORECASE)
CONFIG = re.compile(r"\s*#\s*assignment\s+config", re.IGNORECASE)
_FENCED = re.compile(r"^ *```otter *\n(.*?)^ *``` *$", re.MULTILINE | re.DOTALL)
# Before version 4, a question's text held its settings, and what followed told by its kind.
_OLD_SETTINGS = re.compile(
    r"^ *``` *\n *BEGIN (QUESTION|ASSIGNMENT) *\n(.*?)^ *``` *$", re.M | re.S
)
_OLD_TEST = re.compile(r"##?\s*(hidden\s*)?test\b|.*#\s*BEGIN TEST CONFIG", re.IGNORECASE)
_OLD_SOLUTION = re.compile(r"^(<strong>|\*\*)solution:?(</strong>|\*\*)", re.I | re.M)


def settings(cell: MasterCell, text: str) -> dict[str, Any]:
    import yaml

    try:
        found = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError) as error:
        raise Malformed(cell.number, f"its settings are not YAML: {one_line(str(error))}") from None
    if not isinstance(found, dict):
        raise Malformed(cell.number, "its settings must be lines such as `name: q1`.")
    return found


def with_blocks(cells: Sequence[MasterCell]) -> Iterator[MasterCell]:
    found = [part for cell in cells for part in _unfenced(cell)]
    is_new = any(cell.type == "raw" and BOUNDARY.match(cell.text) for cell in found)
    return iter(found) if is_new else _from_old_format(found)


def _raw(cell: MasterCell, text: str) -> MasterCell:
    return MasterCell(cell.number, "raw", text)


def _unfenced(cell: MasterCell) -> Iterator[MasterCell]:
    """Where raw cells are not to be had, as in Colab, they are fenced inside Markdown."""
    if cell.type != "markdown" or "```otter" not in cell.text:
        yield cell
        return
    for at, text in enumerate(_FENCED.split(cell.text)):
        if at % 2:
            yield _raw(cell, text)
        elif re.search(r"^ *```otter *$", text, re.MULTILINE):
            raise Malformed(cell.number, "its ```otter block is never closed. Add a line of ```.")
        elif text.strip():
            yield replace(cell, text=text.strip("\n"))


def _from_old_format(cells: Sequence[MasterCell]) -> Iterator[MasterCell]:
    rest = list(reversed(cells))

    def taken(is_wanted: Any, most: float = float("inf")) -> list[MasterCell]:
        found: list[MasterCell] = []
        while rest and len(found) < most and not _OLD_SETTINGS.search(rest[-1].text):
            if not is_wanted(rest[-1]):
                break
            found.append(rest.pop())
        return found

    while rest:
        cell = rest.pop()
        if not (own := _OLD_SETTINGS.search(cell.text) if cell.type == "markdown" else None):
            if _is_test(cell) and re.match(r"#+\s*(HIDDEN\s*)?TEST\W*$", cell.lines[0]):
                raise Malformed(cell.number, "this test belongs to no question. Move it to one.")
            yield cell
        elif own[1] == "ASSIGNMENT":
            yield _raw(cell, f"# ASSIGNMENT CONFIG\n{own[2]}")
        else:
            yield _raw(cell, f"# BEGIN QUESTION\npoints: 1\n{own[2]}")
            yield replace(cell, text=_OLD_SETTINGS.sub("", cell.text).strip())
            if settings(cell, own[2]).get("manual"):
                yield from _block(cell, "PROMPT", taken(_is_prompt))
            yield from _block(cell, "SOLUTION", taken(lambda one: not _is_test(one), 1))
            yield from _block(cell, "TESTS", taken(_is_test))
            yield _raw(cell, "# END QUESTION")


def _block(cell: MasterCell, name: str, inside: Iterable[MasterCell]) -> list[MasterCell]:
    return [_raw(cell, f"# BEGIN {name}"), *inside, _raw(cell, f"# END {name}")]


def _is_test(cell: MasterCell) -> bool:
    return cell.type == "code" and bool(_OLD_TEST.match(cell.text))


def _is_prompt(cell: MasterCell) -> bool:
    return cell.type == "markdown" and not _OLD_SOLUTION.search(cell.text)
