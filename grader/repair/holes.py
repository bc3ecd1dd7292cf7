"""Trying an edit of one expression without compiling the whole of a long function again.

The function is compiled once with a switch in each statement, which evaluates another expression
in place of the statement's own.
"""

import builtins
import re
from types import CodeType

from grader.repair.functions import Function, Lines, text_of

_STATEMENT = re.compile(r"""( *(?:return |if |elif |while |[^='"]+ [-+*/@]?= ))(.+?)(:?)""")
# `eval` cannot take these, or would get their scope wrong.
_NEEDS_ITS_SCOPE = re.compile(r" for | = |; |:=|lambda|yield|super\(|\.__")
_SHORTEST = 250
_filled: dict[str, CodeType] = {}


class Holes:
    """For the versions of a function that differ from `lines` in one expression."""

    def __init__(self, function: Function, lines: Lines) -> None:
        self._lines, self._filename = lines, function.filename
        whole = text_of(lines)
        is_worth_it = len(whole) > _SHORTEST and whole.count("def ") == 1 and "class " not in whole
        self._parts = [_parts(line.text) if is_worth_it else None for line in lines]
        self.text = "\n".join(map(self._with_switch, range(len(lines))))
        vars(builtins).update(__eval__=eval, __filled__=_filled)

    def _with_switch(self, index: int) -> str:
        if not (parts := self._parts[index]):
            return self._lines[index].text
        head, value, tail = parts
        key = repr(f"{self._filename}{index}")
        return f"{head}(__eval__(__filled__[{key}]) if {key} in __filled__ else ({value})){tail}"

    def fill(self, lines: Lines) -> str | None:
        """Make `text` behave as `lines`. Returns what had to be compiled, or None if it cannot."""
        for key in [key for key in _filled if key.startswith(self._filename)]:
            del _filled[key]
        if len(lines) != len(self._lines):
            return None
        changed = [at for at, line in enumerate(lines) if line is not self._lines[at]]
        old = self._parts[changed[0]] if len(changed) == 1 else None
        new = old and _parts(lines[changed[0]].text)
        if not (old and new and old[0] == new[0]):
            return None
        key = f"{self._filename}{changed[0]}"
        _filled[key] = compile(f"({new[1]})", "<expression>", "eval", dont_inherit=True)
        return new[1]


def _parts(text: str) -> tuple[str, ...] | None:
    """What comes before a statement's expression, the expression, and what comes after it."""
    found = _STATEMENT.fullmatch(text)
    return found.groups() if found and not _NEEDS_ITS_SCOPE.search(found[2]) else None
