"""Calling trusted code in this process, exactly as a child would call it."""

import linecache
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.child.calls import Origin, Printout, call
from grader.values import wire
from grader.values.limits import Limits
from grader.values.messages import Outcome
from grader.values.work import Place, Problem


@dataclass(frozen=True)
class _File:
    filename: str

    def place(self, filename: str, line: int) -> Place | None:
        if filename != self.filename:
            return None
        return Place(filename, line, code=linecache.getline(filename, line).strip())

    def explain(self, error: BaseException) -> Problem | None:
        return None


def call_here(
    function: Callable[..., Any], request: bytes, limits: Limits, origin: Origin | None = None
) -> Outcome:
    code = getattr(function, "__code__", None)
    origin = origin or _File(code.co_filename if code else "")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        outcome, value = call(function, request, limits, origin, Printout(limits.output_chars))
    outcome.value = wire.decode(value, limits)
    return outcome
