"""Wrong behaviours that are the reference's own, on arguments that were misread in some way."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.course.key import Trial

Change = Callable[[Any, int], Any]
_STEPS = re.compile("iter|step|epoch|pass|round")
_SCALINGS: dict[str, Change] = {
    "twice as large": lambda value, m: value * 2,
    "half as large": lambda value, m: value / 2,
    "of the opposite sign": lambda value, m: -value,
    "squared": lambda value, m: value**2,
    "multiplied by the number of rows": lambda value, m: value * m,
    "divided by the number of rows": lambda value, m: value / m,
}
_COUNTS: dict[str, Change] = {
    "one more. Look at how you count.": lambda value, m: value + 1,
    "one less. Look at how you count.": lambda value, m: value - 1,
    "equal to one. Does your loop end in its first round?": lambda value, m: 1,
}
_ROWS = {
    "Only the first row counts. Does your loop end in its first round?": slice(1),
    "Only the last row counts. Does each round overwrite the one before?": slice(-1, None),
    "The first row is left out. Python counts from 0.": slice(1, None),
    "The last row is left out. Look at where your loop or slice ends.": slice(-1),
}


@dataclass(frozen=True)
class Misreading:
    id: str
    hint: str
    # New values for some of a trial's arguments, by name.
    arguments: Callable[[Trial], dict[str, Any]]
    # What the reference's result is then multiplied by.
    scale: Callable[[Trial], float] | None = None


def misreadings(trials: Sequence[Trial]) -> Iterator[Misreading]:
    kinds = {name: type(value) for one in trials[::-1] for name, value in one.named_args.items()}
    for name, kind in kinds.items():
        if kind in (float, np.ndarray):
            hint = f"Your results are those for `{name}` equal to zero, whatever is passed."
            yield _as_if("argument_ignored", hint, name, lambda value, m: value * 0)
        for words, change in _SCALINGS.items() if kind is float else ():
            hint = f"Your results are right for `{name}` {words}. Look at the term that uses it."
            yield _as_if("argument_scaled", hint, name, change)
        for words, change in _COUNTS.items() if kind is int else ():
            cause = "step_count" if _STEPS.search(name) else "off_by_one"
            yield _as_if(cause, f"Your results are right for `{name}` {words}", name, change)
    for hint, rows in _ROWS.items() if np.ndarray in kinds.values() else ():
        yield from _on_some_rows(hint, rows)


def _as_if(cause: str, hint: str, name: str, change: Change) -> Misreading:
    def arguments(trial: Trial) -> dict[str, Any]:
        value = trial.named_args.get(name)
        return {name: change(value, _m(trial))} if type(value) in (int, float, np.ndarray) else {}

    return Misreading(cause, hint, arguments)


def _on_some_rows(hint: str, rows: slice) -> Iterator[Misreading]:
    def arguments(trial: Trial) -> dict[str, Any]:
        return {
            name: value[rows]
            for name, value in trial.named_args.items()
            if getattr(value, "shape", ())[:1] == (_m(trial),)
        }

    yield Misreading("rows_missed", hint, arguments)
    # A loop that misses rows usually still divides by the number of them all.
    yield Misreading("rows_missed", hint, arguments, lambda t: len(range(_m(t))[rows]) / _m(t))


def _m(trial: Trial) -> int:
    return next((len(one) for one in trial.args if getattr(one, "ndim", 0)), 1) or 1
