"""One call's input, expected result and result, as short text."""

import re
from typing import Any

import numpy as np

from grader.hints.exceptions import headline
from grader.key.verdicts import Verdict
from grader.protocol.cells import Kind
from grader.scorecard import Example
from grader.text import one_line

_ENTRIES = 24
_ITEMS = 6


def example_of(verdict: Verdict) -> Example:
    trial, outcome = verdict.trial, verdict.outcome
    inputs = ", ".join(f"{name}={show(value)}" for name, value in trial.named_args.items())
    expected, got = show(trial.expected), show(outcome.value)
    if expected == got and not verdict.passed:
        expected, got = show(trial.expected, 12), show(outcome.value, 12)
    if trial.check.judge:
        expected = f"for instance {expected}"
    if outcome.error:
        got = "an error" if outcome.error.problem else headline(outcome.error)
    if changed := [name for i, name in enumerate(trial.check.parameters) if i in outcome.changed]:
        got = "the same, but" if verdict.passed else f"{got}, and"
        got += f" `{'` and `'.join(changed)}` changed"
    return Example(one_line(inputs, 600), one_line(expected, 400), one_line(got, 400))


def show(value: Any, digits: int = 5, depth: int = 0) -> str:
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"[] of shape {value.shape}"
        if value.size > _ENTRIES or value.ndim > 3:
            start = ", ".join(show(entry, digits) for entry in value.ravel()[:3].tolist())
            return f"[{start}, ...] of shape {value.shape}"
        return _nested(value.tolist(), digits)
    if isinstance(value, list | tuple | dict):
        if depth > 2:
            return "..."
        items = list(value.items())[:_ITEMS] if isinstance(value, dict) else value[:_ITEMS]
        more = ", ..." if len(value) > _ITEMS else ""
        inside = ", ".join(show(item, digits, depth + 1) for item in items) + more
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if isinstance(value, set | frozenset):
        return f"{{{show(sorted(value, key=repr), digits, depth)[1:-1]}}}"
    if isinstance(value, Kind):
        return value.show(lambda part: show(part, digits, depth + 1))
    if isinstance(value, np.random.Generator):
        return "<a random generator>"
    if callable(value):
        return _function(value, digits)
    return f"{value + 0.0:.{digits}g}" if isinstance(value, float) else repr(value)[:200]


def _function(function: Any, digits: int) -> str:
    """Its docstring's first line, then the drawn numbers that the line names."""
    line = (function.__doc__ or "a function").splitlines()[0].rstrip(".")
    scope = getattr(function, "__globals__", {})
    named = {name: scope.get(name) for name in re.findall(r"\w+", line)}
    numbers = [
        f"{name}={show(value, digits)}"
        for name, value in named.items()
        if isinstance(value, int | float | np.ndarray)
    ]
    return f"<{line}, with {', '.join(numbers)}>" if numbers else f"<{line}>"


def _nested(value: Any, digits: int) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_nested(item, digits) for item in value)}]"
    return show(value, digits)
