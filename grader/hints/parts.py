"""Causes that show in a result's numbers or shape, as a whole or in one of its parts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from grader.hints.evidence import Evidence, alike
from grader.hints.numeric import Pair, numeric_cause
from grader.key.records import Trial
from grader.key.verdicts import Verdict
from grader.protocol.cells import Compound, Floats, spelt
from grader.protocol.compare import Mismatch, conform, leaves, numbers_in
from grader.protocol.kinds import Tensor
from grader.protocol.messages import LARGE_REQUEST, Outcome
from grader.protocol.tables import Frame, Series
from grader.scorecard import Diagnosis
from grader.text import one_line

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_MOST_PARTS = 30
_OF_UNLIKE_PARTS = ("factor", "rounded", "integer_storage")
_OF_PLACES = ("reordered", "one_entry", "shifted")


class _Part(NamedTuple):
    name: str
    # Indices, keys or column labels, from the result inwards.
    path: tuple[Any, ...] = ()


class _Inputs(NamedTuple):
    """What a relation may draw on in one trial's arguments."""

    arrays: dict[str, Floats]
    sizes: dict[str, int]
    largest: float


# They are the same for every student. Large ones are not kept, as they wait in files.
_INPUTS = WeakKeyDictionary[Trial, _Inputs]()


def wrong_numbers(evidence: Evidence) -> Diagnosis | None:
    found = [(part, pairs) for part, pairs in _compared(evidence) if not _are_right(pairs)]
    for part, pairs in found:
        # Beside other wrong parts, a whole number such as a count or a choice only follows them.
        is_count = all(p.expected.size == 1 and p.expected % 1 == 0 for p in pairs)
        if is_count and sum(len(other.path) == 1 for other, _ in found) > 1:
            continue
        cause = numeric_cause(pairs, part.name)
        # The entries of unlike parts, laid end to end, have no order or shape to speak of.
        is_joined = any(other.path[:-1] == part.path != other.path for other, _ in found)
        if not cause or (is_joined and cause.id not in _OF_UNLIKE_PARTS):
            continue
        # Where a part is wrong may follow from another: a wrong column sorts the rows wrongly.
        if not (part.path and cause.id in _OF_PLACES) or _others_are_alike(evidence, part, cause):
            return cause
    return None


def _others_are_alike(evidence: Evidence, part: _Part, cause: Diagnosis) -> bool:
    """Each other part is right, or is wrong in the same places."""
    compared = dict(_compared(evidence))
    for other in (one for one in _parts(evidence) if one.path and one.path[:-1] == part.path[:-1]):
        if other not in compared:
            if any(_is_text_for_numbers(*_at(one, other)) for one in evidence.failures):
                return False
        elif not all(one.right or one.is_reordered for one in compared[other]):
            theirs = numeric_cause(compared[other], part.name)
            if not theirs or theirs.id != cause.id:
                return False
    return True


def _is_text_for_numbers(got: Any, expected: Any) -> bool:
    is_text = isinstance(got, np.ndarray) and any(isinstance(one, str) for one in got.flat[:9])
    return is_text and numbers_in(expected) is not None


def in_one_part(evidence: Evidence) -> bool:
    return (
        sum(len(part.path) == 1 and not _are_right(pairs) for part, pairs in _compared(evidence))
        == 1
    )


def wrong_part(evidence: Evidence) -> Diagnosis | None:
    """Which part to look at, when nothing more can be said."""
    parts = [(part, pairs) for part, pairs in _compared(evidence) if len(part.path) == 1]
    # To hand back an argument is no achievement.
    right = [
        part.name
        for part, pairs in parts
        if _are_right(pairs) and not any(map(pairs[0].gets, pairs[0].arguments.values()))
    ]
    wrong = [part.name for part, pairs in parts if not _are_right(pairs)]
    if not (right and wrong):
        return None
    for part, pairs in parts if isinstance(evidence.failures[0].trial.expected, Frame) else ():
        if part.name in wrong and not any(np.nan_to_num(pair.got).any() for pair in pairs):
            advice = "pandas aligns a Series with a table by its index. Do their labels match?"
            return Diagnosis("wrong_part", f"{part.name} is 0 or NaN in every row. {advice}")
    sentence = f"{_listed(right)} right, but {_listed(wrong)} wrong."
    return Diagnosis("wrong_part", sentence[0].upper() + sentence[1:])


def _listed(names: Sequence[str]) -> str:
    names = [name[0].lower() + name[1:] for name in names[:4]]
    if not names[1:]:
        return f"{names[0]} is"
    listed = f"{', '.join(names[:-1])} and {names[-1]} are"
    return re.sub(" value (returned|that is checked)", "", listed, count=len(names) - 1)


def wrong_shape(evidence: Evidence) -> Diagnosis | None:
    """When the values are wrong too, their shape may still point somewhere."""
    first = evidence.failures[0]
    for part in _parts(evidence):
        faults = [dict(_shape_faults(one, part)) for one in evidence.failures]
        for words, cause in faults[0].items():
            if all(words in others for others in faults):
                return Diagnosis(cause, f"{part.name} {words}")
    is_labelled = isinstance(first.trial.expected, dict | Compound) and first.outcome.returned
    if first.got is not None or not is_labelled or not evidence.is_shown(first):
        return None
    if alike(first.outcome, Outcome(first.trial.expected)):
        hint = f"The values are right, but their labels or their container are not. {first.message}"
        return Diagnosis("wrong_labels", one_line(hint))
    return Diagnosis("wrong_labels", one_line(first.message))


def _shape_faults(verdict: Verdict, part: _Part) -> Iterator[tuple[str, str]]:
    got, expected = _at(verdict, part)
    if isinstance(expected, tuple) and not part.path and verdict.outcome.returned:
        if (count := len(got) if isinstance(got, tuple) else 1) != len(expected):
            words = f"should be a tuple of {len(expected)} values, not {count}. Look at `return`."
            yield words, "missing_returns" if count < len(expected) else "extra_returns"
        return
    yield from _table_faults(got, expected)
    have: tuple[int, ...]
    want: tuple[int, ...]
    if isinstance(got, list) and isinstance(expected, list):
        have, want = (len(got),), (len(expected),)
    elif (got := numbers_in(got)) is not None and isinstance(expected, np.ndarray):
        have, want = got.squeeze().shape, expected.squeeze().shape
    else:
        return
    if have == want or 0 in have:
        return
    sizes = _sizes(verdict.trial.named_args)
    if not want:
        yield "has several values, and should be one number. Is a sum missing?", "missing_reduction"
    elif not have:
        yield "is one number, and should be an array. Is an `axis` missing?", "extra_reduction"
    elif have == want * 2:
        words = "is a square table. Look for broadcasting: shapes (m, 1) and (m,) give (m, m)."
        yield words, "broadcast"
    elif len(have) == len(want) + 1:
        words = "has an axis too many. Look for a missing sum, broadcasting, or `*` instead of `@`."
        yield words, "extra_axis"
    elif have == want[::-1]:
        yield "has its rows and columns swapped, and its values are wrong too.", "transposed"
    elif len(have) == len(want) == 1:
        for name in (name for name in sizes if sizes[name] == have[0]):
            for right in (right for right in sizes if sizes[right] == want[0]):
                words = f"has the wrong length: it is {name}, and should be {right}."
                yield f"{words} Look at `axis`, or at what you loop over.", "length"
    if len(have) == len(want):
        nouns = ("entry",) if len(have) == 1 else ("row", "column")
        for noun, gap in zip(nouns, np.subtract(have, want), strict=False):
            if abs(gap) == 1:
                yield f"has one {noun} too {'many' if gap > 0 else 'few'}.", "length"


def _table_faults(got: Any, expected: Any) -> Iterator[tuple[str, str]]:
    if _is_text_for_numbers(got, expected):
        yield "holds text, and is never converted to numbers.", "text_returned"
    if isinstance(got, Series) and isinstance(expected, Frame) and len(expected.data) > 1:
        yield "is a single column (a Series). It should be a whole table.", "wrong_labels"
    if not (isinstance(expected, Frame | Series) and type(got) is type(expected)):
        return
    have, want = got.index.labels(), expected.index.labels()
    if set(have) < set(want) and not got.index.is_counting():
        kept = set(have)
        is_lost = [one not in kept for one in want]
        values = numbers_in(expected.plain())
        if values is not None and not values[is_lost].any():
            words = "lacks the rows that should be 0: those for which the data has nothing."
            yield words, "empty_group"
        for end, rest in (("first", want[1:]), ("last", want[:-1])):
            # Where a filter loses a row, its place is chance.
            if have == rest and not expected.index.is_row_numbers():
                yield f"lacks its {end} row.", "length"


def _are_right(pairs: Sequence[Pair]) -> bool:
    return all(pair.right for pair in pairs)


def _compared(evidence: Evidence) -> Iterator[tuple[_Part, list[Pair]]]:
    if any(not one.outcome.returned or one.trial.check.judge for one in evidence.failures):
        return
    # Checks with different scripts return different things, which one sentence cannot cover.
    parameters = evidence.failures[0].trial.check.parameters
    verdicts = [
        one
        for one in evidence.verdicts
        if not one.trial.check.judge and one.trial.check.parameters == parameters
    ]
    for part in _parts(evidence):
        pairs = [pair for one in verdicts if (pair := _pair(evidence, one, part))]
        if len(pairs) == len(verdicts):
            yield part, pairs


def item_names(evidence: Evidence) -> list[str]:
    """For the items of a tuple, which a check's script may have made from the student's result."""
    if evidence.key.wanted.kind != "function":
        return [f"The {word} value" for word in _ORDINALS]
    source = "that is checked" if evidence.failures[0].trial.has_script else "returned"
    return [f"The {word} value {source}" for word in _ORDINALS]


def _parts(evidence: Evidence) -> list[_Part]:
    """A key or a label may be data, so it is named only where a student may see it."""
    shown = [one for one in evidence.verdicts if not one.trial.secret]
    is_function = evidence.key.wanted.kind == "function"
    expected = (shown or evidence.failures)[0].trial.expected

    def within(value: Any, path: tuple[Any, ...]) -> Iterator[_Part]:
        names: dict[Any, str] = {}
        if isinstance(value, Frame) and (shown or not is_function):
            labels = enumerate(value.columns.labels())
            names = {label: f"The column {value.columns.name_at(at)}" for at, label in labels}
        elif isinstance(value, dict) and shown:
            names = {key: f"The entry {spelt(key)}" for key in value}
        elif isinstance(value, tuple) and not path:
            names = dict(enumerate(item_names(evidence)[: len(value)]))
        elif isinstance(value, list) and len(value) > 1 and not path:
            names = {0: "The first item of the list", -1: "The last item of the list"}
        for step, name in list(names.items())[:_MOST_PARTS]:
            yield _Part(name, (*path, step))
            yield from () if path else within(_step(value, step), (step,))

    return [_Part("The result" if is_function else "The value"), *within(expected, ())]


def _at(verdict: Verdict, part: _Part) -> tuple[Any, Any]:
    """That part of the result and of the expected one, or None where either lacks it."""
    got, expected = verdict.outcome.value, verdict.trial.expected
    for step in part.path:
        if isinstance(expected, Frame):
            got = _aligned(got, expected, verdict)
        elif isinstance(expected, tuple | list) and not isinstance(got, tuple | list):
            got = None
        got, expected = _step(got, step), _step(expected, step)
    return got, expected


def _step(value: Any, step: Any) -> Any:
    try:
        if isinstance(value, Frame):
            return value.data[value.columns.labels().index(step)].plain()
        return value[step] if isinstance(value, dict | list | tuple) else None
    except (LookupError, TypeError, ValueError):
        return None


def _aligned(got: Any, expected: Any, verdict: Verdict) -> Any:
    try:
        return conform(got, expected, any_order=verdict.trial.check.any_order)
    except Mismatch:
        return None


def _pair(evidence: Evidence, verdict: Verdict, part: _Part) -> Pair | None:
    got, expected = _at(verdict, part)
    if got is None or expected is None:
        return None
    aligned = _aligned(got, expected, verdict)
    if isinstance(expected, Compound) or (aligned is not None and isinstance(expected, np.ndarray)):
        got = aligned
    have, want = numbers_in(got), numbers_in(expected)
    if is_joined := want is None and aligned is not None:
        have, want = _end_to_end(aligned), _end_to_end(expected)
    if have is None or want is None:
        return None
    have, want, tolerance = have.squeeze(), want.squeeze(), verdict.trial.check.tolerance
    right = have.shape == want.shape and bool(tolerance.accepts(have, want).all())
    shown, is_rough = evidence.is_shown(verdict), tolerance.rtol >= 1e-4
    arrays, sizes, largest = _inputs(verdict.trial)
    matching = {name: one for name, one in arrays.items() if one.size == want.size}
    return Pair(have, want, right, shown, sizes, is_rough, matching, largest, is_joined)


def _inputs(trial: Trial) -> _Inputs:
    if trial in _INPUTS:
        return _INPUTS[trial]
    args = trial.named_args
    found = {name: numbers_in(v) for name, v in args.items() if shape_of(v) or type(v) is float}
    arrays = {name: one.squeeze() for name, one in found.items() if one is not None}
    largest = np.max([abs(one).max(initial=0) for one in arrays.values()], initial=0)
    inputs = _Inputs(arrays, _sizes(args), float(largest))
    return inputs if trial.size > LARGE_REQUEST else _INPUTS.setdefault(trial, inputs)


def _end_to_end(value: Any) -> Any:
    arrays = [leaf.ravel() for leaf in leaves(value) if not isinstance(leaf, str)]
    return np.concatenate(arrays) if arrays else None


def shape_of(value: Any) -> tuple[int, ...]:
    if isinstance(value, Frame):
        return len(value.index), len(value.data)
    if isinstance(value, Series | list):
        return (len(value.index if isinstance(value, Series) else value),)
    return tuple(getattr(value.values if isinstance(value, Tensor) else value, "shape", ()))


def _sizes(args: Mapping[str, Any]) -> dict[str, int]:
    """Those of the largest arguments come first, as they are the ones that a formula names."""
    shapes = sorted(((name, shape_of(args[name])) for name in args), key=lambda one: -len(one[1]))
    sizes: dict[str, int] = {}
    for name, shape in shapes[:6]:
        axes = {1: ["length"], 2: ["number of rows", "number of columns"]}.get(len(shape))
        words = axes or [f"size of axis {axis}" for axis in range(len(shape))]
        sizes |= {f"the {word} of `{name}`": size for word, size in zip(words, shape, strict=True)}
    sizes |= {f"the number of entries in `{n}`": int(np.prod(s)) for n, s in shapes[:2] if s[1:]}
    return sizes | {f"`{name}`": value for name, value in args.items() if type(value) is int}
