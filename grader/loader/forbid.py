"""Finds the shortcuts that an exercise forbids, by reading the code and by watching it run.

This is a teaching rule and not a defence: a student who sets out to hide a shortcut can.
"""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FrameType, ModuleType
from typing import Any

from grader.loader.reach import OwnFunction, Reach
from grader.protocol.work import Problem
from grader.scorecard import Place

_INDIRECT = {
    *("getattr", "__getattribute__", "attrgetter", "methodcaller", "__dict__", "vars", "globals"),
    *("importlib", "import_module", "__import__", "modules", "eval", "exec"),
}


LOOPS = ("for", "while")


class Shortcut(Exception):
    def __init__(self, rule: str) -> None:
        super().__init__(f"{rule} is not allowed in this exercise")
        self.rule = rule


def broken_rule(path: str, rules: Sequence[str]) -> str | None:
    """The rule, if any, that forbids this dotted name."""
    words = path.split(".")
    for rule in (rule for rule in rules if rule not in LOOPS):
        parts = rule.split(".")
        # A function is the same one in the private module that defines it.
        is_same = parts[-1] == words[-1] and parts[:-1] == words[: len(parts) - 1]
        is_method = not parts[0] and len(words) > 1 and parts[-1] == words[-1] and not words[0]
        if words[: len(parts)] == parts or is_method or (is_same and _is_private(words[:-1])):
            return rule
    return None


def _is_private(words: list[str]) -> bool:
    return any(word.startswith("_") or word in ("core", "lib") for word in words) or (
        len(set(words)) < len(words)
    )


def forbidden(rule: str, place: Place | None) -> Problem:
    if rule in LOOPS:
        what = "`for` loops and comprehensions" if rule == "for" else "`while` loops"
        message = f"This exercise is to be solved without {what}. Work on whole arrays at once."
        return Problem("forbidden", message, place)
    what = "the `@` operator" if rule == "@" else f"`{rule}`"
    message = f"This exercise is to be solved without {what}. Write that step yourself."
    return Problem("forbidden", message, place)


def find_shortcut(reach: Reach, rules: Sequence[str]) -> Problem | None:
    for path, place in reach.library_uses if rules else ():
        if rule := broken_rule(path, rules):
            return forbidden(rule, place)
    rules = [r for r in rules if r in LOOPS or (r[0] in ".@" and r[1:] not in reach.methods)]
    for code in reach.code if rules else ():
        if uses := [(line, rule) for line, rule in _operations(code) if rule in rules]:
            line, rule = min(uses)
            return forbidden(rule, code.text.place(line))
    return None


def _operations(code: OwnFunction) -> Iterator[tuple[int, str]]:
    """Each loop, `@` and call of a method. `np.dot(a, b)` is a function, and not a method."""
    for node in ast.walk(code.node):
        match node:
            case ast.For() | ast.AsyncFor() | ast.comprehension():
                yield node.target.lineno, "for"
            case ast.While():
                yield node.lineno, "while"
            case ast.BinOp(op=ast.MatMult()) | ast.AugAssign(op=ast.MatMult()):
                yield node.lineno, "@"
            case ast.Call(ast.Attribute(owner, method)):
                name = getattr(owner, "id", "")
                is_library = any(use.line == node.lineno for use in code.names.library_uses)
                if not (is_library or isinstance(code.scope.get(name), ModuleType)):
                    yield node.lineno, f".{method}"


def may_evade(reach: Reach, rules: Sequence[str], words: set[str]) -> bool:
    """Whether the code could get at a shortcut in a way that reading it does not show.

    `words` are the names in all that has run, since a variable may hold a forbidden function.
    """
    last_words = {rule.rpartition(".")[2] for rule in rules}
    own = {word for code in reach.code for word in code.names.reads | code.names.attributes}
    return bool(own & (_INDIRECT | last_words) or (reach.is_opaque and words & last_words))


class Tripwire:
    """Catches a shortcut that is reached by a name made up while the code runs."""

    def __init__(self, is_students: Callable[[str], bool]) -> None:
        self._rules: Sequence[str] = ()
        self._is_students_file = is_students

    def arm(self, rules: Sequence[str]) -> None:
        """Watching slows every call, so only code that gives cause is armed against."""
        if rules or self._rules:
            sys.setprofile(self._watch if rules else None)
        self._rules = rules

    def getattr(self, owner: object, name: str, *default: Any) -> Any:
        """A profiler is not told of calls to ufuncs, so they are caught as they are fetched."""
        if self._rules:
            self._check(f"{owner.__name__ if isinstance(owner, ModuleType) else ''}.{name}")
        return getattr(owner, name, *default)

    def _watch(self, frame: FrameType, event: str, callee: Any) -> None:
        if event == "c_call" and self._is_students(frame):
            self._check(f"{getattr(callee, '__module__', None) or ''}.{callee.__name__}")
        elif event == "call" and self._is_students(frame.f_back) and not self._is_students(frame):
            module, function = frame.f_globals.get("__name__"), frame.f_code.co_name
            if function in ("import_module", "_find_and_load") and "name" in frame.f_locals:
                self._check(str(frame.f_locals["name"]))
            self._check(f"{module}.{function}")

    def _check(self, path: str) -> None:
        if rule := broken_rule(path, self._rules):
            raise Shortcut(rule)

    def _is_students(self, frame: FrameType | None) -> bool:
        while frame and frame.f_code.co_filename == "<string>":  # Code that `eval` was given.
            frame = frame.f_back
        return frame is not None and self._is_students_file(frame.f_code.co_filename)
