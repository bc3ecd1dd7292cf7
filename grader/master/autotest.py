"""nbgrader's `### AUTOTEST x; f(2)`: each expression must come out as it does for the solution.

A directive becomes `assert autotest(x) == ...`, and a run of the solution then fills in the dots.
"""

import hashlib
import re
from collections.abc import Callable
from typing import Any

NAME = "autotest"
DIRECTIVE = re.compile(r"^[ \t]*#(.*?)\bAUTOTEST\b(.*)", re.MULTILINE)
_UNKNOWN = re.compile(rf"assert ({NAME}\(.*?\)) == \.\.\.")
_TOLD = f"{NAME} gives "


def as_asserts(source: str, salt: str) -> str:
    """Every line stays in its place."""

    def asserts(directive: re.Match[str]) -> str:
        hashed = f", {salt!r}" * ("HASHED" in directive[1])
        expressions = filter(None, map(str.strip, directive[2].split(";")))
        return "; ".join(f"assert {NAME}(({one}){hashed}) == ..." for one in expressions)

    return DIRECTIVE.sub(asserts, source)


def as_prints(source: str) -> str:
    return _UNKNOWN.sub(rf"print('\\n{_TOLD}' + repr(\1))", source)


def filled_in(source: str, printed: str) -> str:
    """With what `as_prints` printed. An expression that it did not reach is left to fail."""
    values = iter(re.findall(f"(?m)^{_TOLD}(.*)", printed))
    return _UNKNOWN.sub(lambda found: f"assert {found[1]} == {next(values, '...')}", source)


def function(type_of: Callable[[Any], Any]) -> Callable[..., str]:
    """It keeps what nbgrader's standard autotests.yml compares: the type, and the value as text."""

    def autotest(value: Any, salt: str = "") -> str:
        if (kind := type_of(value).__name__) == "float":
            value = round(value, 2)
        elif kind == "set":
            value = sorted(map(str, value))
        elif kind == "DataFrame":
            value = value.reindex(sorted(value.columns), axis=1)
        text = f"{kind}: {value!s}"
        return hashlib.sha1(f"{text}{salt}".encode(errors="replace")).hexdigest() if salt else text

    return autotest
