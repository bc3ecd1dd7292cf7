"""The line in which a student gives their id, where each student has their own numbers."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from grader.protocol.work import Source, Work

_VALUE = r"""(?:"([^"\n]{0,200})"|'([^'\n]{0,200})'|(\d{1,40})\b|\.\.\.)"""


def _line(name: str) -> re.Pattern[str]:
    return re.compile(rf"^([ \t]*{name}[ \t]*(?::[ \t]*str[ \t]*)?=[ \t]*){_VALUE}", re.MULTILINE)


def ids_in(texts: Iterable[str], name: str) -> list[str]:
    found = (line for text in texts for line in _line(name).finditer(text))
    return [line[2] or line[3] or line[4] or "" for line in found]


def with_id(text: str, name: str, student: str) -> str:
    return _line(name).sub(lambda line: line[1] + (repr(student) if student else '""'), text)


def typed_id(work: Work, name: str) -> str:
    texts = (cell.text for source in (*work.siblings, work.main) for cell in source.cells)
    return next(filter(None, reversed(ids_in(texts, name))), "")


def as_student(work: Work, name: str, student: str) -> Work:
    def edited(source: Source) -> Source:
        cells = (replace(cell, text=with_id(cell.text, name, student)) for cell in source.cells)
        return replace(source, cells=tuple(cells))

    return replace(work, main=edited(work.main), siblings=tuple(map(edited, work.siblings)))
