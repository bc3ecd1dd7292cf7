"""Catches a forbidden shortcut that is reached by a name made up while the code runs.

It keeps a teaching rule, not a secret: a learner who sets out to disarm it can.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import Any


class Shortcut(Exception):
    def __init__(self, rule: str) -> None:
        super().__init__(f"{rule} is not allowed in this exercise")
        self.rule = rule


def broken_rule(path: str, rules: Sequence[str]) -> str | None:
    """The rule, if any, that forbids this dotted name."""
    words = path.split(".")
    for rule in rules:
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


class Tripwire:
    def __init__(self) -> None:
        self._rules: Sequence[str] = ()

    def arm(self, rules: Sequence[str]) -> None:
        """Watching slows every call, so only code that gives cause is armed against."""
        if rules or self._rules:
            sys.setprofile(self._watch if rules else None)
        self._rules = rules

    @contextmanager
    def lifted(self) -> Iterator[None]:
        rules = self._rules
        self.arm(())
        try:
            yield
        finally:
            self.arm(rules)

    def getattr(self, owner: object, name: str, *default: Any) -> Any:
        """A profiler is not told of calls to ufuncs, so they are caught as they are fetched."""
        if self._rules:
            self._check(f"{owner.__name__ if isinstance(owner, ModuleType) else ''}.{name}")
        return getattr(owner, name, *default)

    def _watch(self, frame: FrameType, event: str, callee: Any) -> None:
        if event == "c_call" and _is_learners(frame):
            self._check(f"{getattr(callee, '__module__', None) or ''}.{callee.__name__}")
        elif event == "call" and _is_learners(frame.f_back) and not _is_learners(frame):
            module, function = frame.f_globals.get("__name__"), frame.f_code.co_name
            if (module, function) == ("importlib", "import_module"):
                self._check(str(frame.f_locals["name"]))
            self._check(f"{module}.{function}")

    def _check(self, path: str) -> None:
        if rule := broken_rule(path, self._rules):
            raise Shortcut(rule)


def _is_learners(frame: FrameType | None) -> bool:
    return frame is not None and type(frame.f_builtins) is not dict
