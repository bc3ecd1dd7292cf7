"""A trial with its arguments changed: as a wrong answer might treat them, or to probe one."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, permutations
from typing import Any

import numpy as np

from grader.key.records import Trial
from grader.protocol import wire

Change = Callable[[Any, int], Any]
_TERM = "Look at the term that uses it."
# What the student's results are right for, with a gap for the argument, and what to look at.
_SCALINGS: dict[str, Change] = {
    f"2 * {{}}`. {_TERM}": lambda value, m: value * 2,
    f"{{}} / 2`. {_TERM}": lambda value, m: value / 2,
    "-{}`. The term that uses it has the wrong sign.": lambda value, m: -value,
    "{} ** 2`. Is it squared once too often?": lambda value, m: value**2,
    "{} * m`, for m rows. Is a division by m missing?": lambda value, m: value * m,
    "{} / m`, for m rows. Is there a division by m too many?": lambda value, m: value / m,
    "{} * m * m`, for m rows. Look at the parentheses: `a/2*m` multiplies by m.": (
        lambda value, m: value * m * m
    ),
    f"{{}} * 2 * m`, for m rows. {_TERM}": lambda value, m: value * 2 * m,
    f"{{}} / (2 * m)`, for m rows. {_TERM}": lambda value, m: value / (2 * m),
    "1 - {}`. It and one minus it are mixed up.": lambda value, m: 1 - value,
    "sqrt({})`. Is a square missing on it, or a square root on what it is compared with?": (
        lambda value, m: abs(value) ** 0.5
    ),
}
_COUNTS: dict[str, Change] = {
    "{} + 1`. Look at how you count.": lambda value, m: value + 1,
    "{} - 1`. Look at how you count.": lambda value, m: value - 1,
    "{} = 1`. Does your loop end in its first iteration, or start afresh in each?": (
        lambda value, m: 1
    ),
}
_SOME = {
    "Only the first {} counts. Is the `return` inside the loop?": slice(1),
    "Only the last {} counts. Does each iteration overwrite the one before?": slice(-1, None),
    "The first {} is left out. Python counts from 0.": slice(1, None),
    "The last {} is left out. Look at where your loop or slice ends.": slice(-1),
}


def counts_steps(parameter: str) -> bool:
    return bool(re.search("iter|step|epoch|pass|round", parameter))


@dataclass(frozen=True)
class WrongArguments:
    id: str
    hint: str
    # New values for some of a trial's arguments, by name.
    arguments: Callable[[Trial], dict[str, Any]]
    # What the reference's result is then multiplied by.
    scale: Callable[[Trial], float] | None = None


def wrong_arguments(trials: Sequence[Trial]) -> Iterator[WrongArguments]:
    # A parameter may be of another type in each check, so there is a sample of each type.
    typed = {
        (name, type(value), getattr(value, "ndim", 0) == 2): (name, value)
        for one in trials[::-1]
        for name, value in one.named_args.items()
    }
    samples = list(typed.values())
    for name, value in samples:
        for cause, hint, change in _changes(name, value):
            yield _as_if(cause, hint, name, value, change)
    row = "row" if any(getattr(value, "ndim", 0) > 1 for _, value in samples) else "entry"
    for hint, some in _SOME.items():
        if any(isinstance(value, np.ndarray) for _, value in samples):
            yield from _on_some("rows_missed", hint.format(row), some, _with_rows)
        for name in (name for name, value in samples if isinstance(value, list)):
            words = hint.format(f"item of `{name}`")
            yield from _on_some("items_missed", words, some, partial(_named_list, name))
    for name, value in (sample for sample in samples if getattr(sample[1], "ndim", 0) == 2):
        for end, index in (("first", 0), ("last", -1)):
            hint = f"The {end} column of `{name}` has no effect. Look at your loop or slice."
            yield _as_if("column_missed", hint, name, value, partial(_without_column, index))
    for (one, first), (other, second) in combinations(samples, 2):
        if one != other and _interchangeable(first, second):
            yield _swapped(one, other)
    yield from _wrong_options(trials)


def rearranged_arguments(trials: Sequence[Trial]) -> Iterator[WrongArguments]:
    """A slip in the solution that gives the same results says more than these."""
    arrays = {name: one for name, one in trials[0].named_args.items() if type(one) is np.ndarray}
    for name, value in arrays.items():
        hint = f"Your results would be right if `{name}` were reversed (flipped)."
        yield _as_if("wrong_order", hint, name, value, lambda value, m: np.flip(value))
        if value.ndim == 1 and sum(one.shape[:1] == value.shape for one in arrays.values()) > 1:
            hint = f"`{name}` is sorted, but the values that go with it keep their old order."
            yield _as_if("sorted_alone", hint, name, value, lambda value, m: np.sort(value))


def _changes(name: str, value: Any) -> Iterator[tuple[str, str, Change]]:
    right_for = "Your results would be right for `"
    if type(value) in (float, np.ndarray):
        hint = f"`{name}` has no effect: your results are those for zero, whatever is passed."
        yield "argument_ignored", hint, lambda value, m: value * 0
        hint = f"`{name}` loses its fractions. Is it stored in an array of integers?"
        yield "integer_storage", hint, lambda value, m: np.trunc(value)
    if getattr(value, "ndim", 0) == 2 and len(value) == value.shape[1]:
        hint = f"Your results would be right if `{name}` were transposed: its axes are mixed up."
        yield "wrong_transpose", hint, lambda value, m: value.T
    if getattr(value, "ndim", 0) == 1:
        hint = f"`{name}[0]` has no effect. Is it left out, or set to 0 before you use it?"
        yield "entry_missed", hint, lambda value, m: _without_first(value)
    for words, change in _SCALINGS.items() if type(value) is float else ():
        yield "argument_scaled", right_for + words.format(name), change
    for words, change in _COUNTS.items() if type(value) is int else ():
        cause = "step_count" if counts_steps(name) else "off_by_one"
        hint = right_for + words.format(name)
        yield cause, hint if counts_steps(name) else hint.partition(" Does your loop")[0], change


def _as_if(cause: str, hint: str, name: str, sample: Any, change: Change) -> WrongArguments:
    """The change is made wherever the argument is, like `sample`, a number or else an array."""
    types = (np.ndarray,) if isinstance(sample, np.ndarray) else (int, float)

    def arguments(trial: Trial) -> dict[str, Any]:
        value = trial.named_args.get(name)
        fits = type(value) in types and np.asarray(value).dtype.kind in "biuf"
        return {name: change(value, _m(trial))} if fits else {}

    return WrongArguments(cause, hint, arguments)


def _without_first(value: Any) -> Any:
    copy = value.copy()
    copy.flat[:1] = 0
    return copy


def _without_column(index: int, value: Any, m: int) -> Any:
    if value.ndim != 2 or not value.size:
        return value
    copy = value.copy()
    copy[:, index] = 0
    return copy


def _on_some(
    cause: str, hint: str, some: slice, chosen: Callable[[Trial], dict[str, Any]]
) -> Iterator[WrongArguments]:
    def arguments(trial: Trial) -> dict[str, Any]:
        return {name: value[some] for name, value in chosen(trial).items()}

    def share(trial: Trial) -> float:
        count = max([1, *map(len, chosen(trial).values())])
        return len(range(count)[some]) / count

    yield WrongArguments(cause, hint, arguments)
    # A loop that misses some usually still divides by the number of them all.
    yield WrongArguments(cause, hint, arguments, share)


def _with_rows(trial: Trial) -> dict[str, Any]:
    args = trial.named_args.items()
    return {name: value for name, value in args if getattr(value, "shape", ())[:1] == (_m(trial),)}


def _named_list(name: str, trial: Trial) -> dict[str, Any]:
    """From the request, as functions among its items must be sent on."""
    args = wire.decode(trial.call.request, revive=False)[1]
    value = dict(zip(trial.check.parameters, args, strict=False)).get(name)
    return {name: value} if isinstance(value, list) else {}


def _interchangeable(one: Any, other: Any) -> bool:
    numbers = all(isinstance(value, float | np.ndarray) for value in (one, other))
    return numbers and np.shape(one) == np.shape(other)


def _swapped(one: str, other: str) -> WrongArguments:
    def arguments(trial: Trial) -> dict[str, Any]:
        args = trial.named_args
        both = [args.get(one), args.get(other)]
        are_numbers = all(isinstance(value, int | float | np.ndarray) for value in both)
        return {one: args[other], other: args[one]} if are_numbers else {}

    hint = f"Your results would be right if `{one}` and `{other}` were swapped."
    return WrongArguments("arguments_swapped", hint, arguments)


def _wrong_options(trials: Sequence[Trial]) -> Iterator[WrongArguments]:
    """Only the strings of public inputs may be quoted."""
    public = (item for one in trials if not one.secret for item in one.named_args.items())
    options = sorted({(name, value) for name, value in public if isinstance(value, str)})
    for name, taken in options:
        hint = f"Your results are those for `{name}` equal to {taken!r}, whatever is passed."
        yield WrongArguments("argument_ignored", hint, partial(_replace_option, name, None, taken))
    for (name, given), (same, taken) in permutations(options, 2):
        if name == same:
            hint = f"When `{name}` is {given!r}, your results are those for {taken!r}."
            yield WrongArguments("wrong_option", hint, partial(_replace_option, name, given, taken))


def _replace_option(name: str, given: str | None, taken: str, trial: Trial) -> dict[str, Any]:
    value = trial.named_args.get(name)
    return {name: taken} if given is None or (isinstance(value, str) and value == given) else {}


def with_arguments(trial: Trial, changes: dict[str, Any]) -> bytes:
    """The trial's request, with some arguments replaced by name."""
    script, args = wire.decode(trial.call.request, revive=False)
    names = dict(enumerate(trial.check.parameters))
    return wire.encode(
        (script, tuple(changes.get(names.get(i, ""), v) for i, v in enumerate(args)))
    )


def another_value(value: Any, elsewhere: list[Any]) -> Any:
    """A different value that is very likely still valid, or None."""
    if isinstance(value, str):
        return next((one for one in elsewhere if isinstance(one, str) and one != value), None)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value - 1 if value > 1 else value + 1
    if isinstance(value, float):
        return value * 0.6
    if isinstance(value, np.ndarray) and value.ndim:
        # More than a new order, which a wrong formula may happen not to notice.
        other = np.concatenate([value[:1], value[:-1]])
        return other * 0.8 if value.dtype.kind == "f" else other
    return None


def _m(trial: Trial) -> int:
    """The number of examples: the length that most arrays share, else the first one's."""
    lengths = [len(one) for one in trial.args if getattr(one, "ndim", 0)]
    return max(lengths, key=lengths.count, default=1) or 1
