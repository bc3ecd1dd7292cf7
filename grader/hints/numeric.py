"""Causes that show in how one array of results relates to the expected one, on every case."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import permutations
from typing import Any

import numpy as np

from grader.protocol.compare import Floats, Tolerance, numbers_in
from grader.protocol.kinds import as_record
from grader.scorecard import Diagnosis

# Two ways to write one mistake round differently, the more so in single precision.
_DOUBLE, _SINGLE = Tolerance(1e-6, 1e-9), Tolerance(1e-4, 1e-5)
_SAFE_EXPONENT = 20
_DDOF = "Look at `ddof`: NumPy's default is 0, and pandas and PyTorch use 1."


@dataclass(frozen=True)
class Pair:
    """One case: both arrays without their axes of length one."""

    got: Floats
    expected: Floats
    right: bool = False
    shown: bool = False
    # The sizes of the input, by what a hint calls them.
    sizes: Mapping[str, int] = field(default_factory=dict)
    is_rough: bool = False
    # Those that have as many entries as the expected result, by name.
    arguments: Mapping[str, Floats] = field(default_factory=dict)
    # The largest absolute value in the input, or NaN if it holds one.
    largest_input: float = math.inf
    # Several arrays were put end to end, so a number may have moved from one to another.
    is_joined: bool = False

    def close(self, one: Any, other: Any) -> bool:
        tolerance = _SINGLE if self.is_rough else _DOUBLE
        if other is None or np.shape(one) != np.shape(other):
            return False
        near = abs(one - other) - tolerance.rtol * abs(other) <= tolerance.atol
        if self.has_gaps:
            near |= np.isnan(one) & np.isnan(other)
        return bool(np.all(near))

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.expected).any())

    def gets(self, value: Any) -> bool:
        return self.close(self.got, value)

    @property
    def is_reordered(self) -> bool:
        got, expected = (np.sort(one, axis=None) for one in (self.got, self.expected))
        return not self.is_joined and self.close(got, expected)

    @property
    def ratio(self) -> float:
        """Of the largest expected entry."""
        index = int(np.fmax(abs(self.expected), 0).argmax())
        return float(self.got.flat[index] / self.expected.flat[index])


Pairs = Sequence[Pair]
# A cause, the rest of its sentence, and whether it holds on one case.
Relation = tuple[str, str, Callable[[Pair], bool]]
_DIVISOR = "Look at what you divide by."
_FACTORS = {
    "has the wrong sign. Look for a lost minus, or at the order in which you subtract.": -1,
    "is twice too large. Look for a missing 1/2 or an extra 2.": 2,
    "is half of what it should be. Look for an extra 1/2 or a missing 2.": 1 / 2,
    "is 100 times too large. Is it a percentage where a fraction is needed?": 100,
    "is 100 times too small. Is it a fraction where a percentage is needed?": 1 / 100,
    "uses the natural logarithm where base 2 is needed.": math.log(2),
    "uses logarithms to base 2 where the natural logarithm is needed.": 1 / math.log(2),
    "uses logarithms to base 10 where the natural logarithm is needed.": 1 / math.log(10),
    "uses logarithms to base 10 where base 2 is needed.": math.log10(2),
    "is in degrees, and should be in radians.": 180 / math.pi,
    "is in radians, and should be in degrees.": math.pi / 180,
}
_LESS_ONE = (
    f"is off because something is divided by m − 1 instead of m, or the reverse, {{}}. {_DDOF}"
)
_SIZE_FACTORS: list[tuple[str, Callable[[int], float]]] = [
    ("is m times too large, {}. Is it a sum where a mean is needed?", lambda m: m),
    ("is m times too small, {}. Is there a mean or a division too many?", lambda m: 1 / m),
    ("is m² times too large, {}. Look at the parentheses: `1/2*m` is m/2.", lambda m: m * m),
    (f"is 2m times too large, {{}}. {_DIVISOR}", lambda m: 2 * m),
    (f"is m/2 times too large, {{}}. {_DIVISOR}", lambda m: m / 2),
    (f"is m/2 times too small, {{}}. {_DIVISOR}", lambda m: 2 / m),
    (f"is 2m times too small, {{}}. {_DIVISOR}", lambda m: 1 / (2 * m)),
    ("has the wrong sign and is m times too large, {}. Look at both.", lambda m: -m),
    (f"is m/(m + 1) of what it should be, {{}}. {_DIVISOR}", lambda m: m / (m + 1)),
    ("is √m times too large, {}. Is a sum under the root, instead of a mean?", math.sqrt),
    ("is √m times too small, {}. Look at what is inside the square root.", lambda m: m**-0.5),
    (_LESS_ONE, lambda m: m / (m - 1)),
    (_LESS_ONE, lambda m: (m - 1) / m),
    (_LESS_ONE, lambda m: math.sqrt(m / (m - 1))),
    (_LESS_ONE, lambda m: math.sqrt((m - 1) / m)),
]
_FUNCTIONS: dict[str, Callable[[Floats], Any]] = {
    "is one minus the right value.": lambda x: 1 - x,
    "is the square of the right value. Is a square root missing?": np.square,
    "is the square root of the right value.": np.sqrt,
    "is the logarithm of the right value.": np.log,
    "is the exponential of the right value. Is a logarithm missing?": np.exp,
    "is one over the right value.": np.reciprocal,
    "is the absolute value of the right one: its signs are lost.": np.abs,
    "has its negative values cut off at zero. Is a ReLU or a clip applied once too often?": (
        lambda x: np.maximum(x, 0) if np.any(x % 1) and x.size > 1 else None
    ),
    "is the sigmoid of the right value. It is applied once too often.": (
        lambda x: 1 / (1 + np.exp(-x))
    ),
    "is the softmax of the right values. It is applied once too often.": (
        lambda x: np.exp(x) / np.exp(x).sum(-1, keepdims=True) if x.ndim else None
    ),
    "uses −1 and 1 where 0 and 1 are needed.": lambda x: np.where(x % 1, np.nan, 2 * x - 1),
    "uses 0 and 1 where −1 and 1 are needed.": lambda x: np.where(x % 1, np.nan, (x + 1) / 2),
    "is in reverse order.": np.flip,
    "has its rows in reverse order.": lambda x: x[::-1] if x.ndim == 2 else None,
    "has its columns in reverse order.": lambda x: x[:, ::-1] if x.ndim == 2 else None,
    "is a running total. Is a variable never reset between iterations?": np.cumsum,
    "is a running mean. Is a variable never reset between iterations?": (
        lambda x: np.cumsum(x) / np.arange(1, x.size + 1)
    ),
}


def cause_of_pair(got: Any, expected: Any) -> Diagnosis | None:
    """A general cause from one failed comparison of numbers or arrays. It quotes neither."""
    have, want = (numbers_in(as_record(one)) for one in (got, expected))
    if have is None or want is None:
        return None
    is_rough = any(np.any(x % 1) and np.array_equal(x, np.float32(x)) for x in (have, want))
    with np.errstate(all="ignore"):
        return numeric_cause(
            [Pair(have.squeeze(), want.squeeze(), is_rough=is_rough)], "The result"
        )


def numeric_cause(pairs: Pairs, subject: str) -> Diagnosis | None:
    """`subject` starts the sentence: "The result", or the name of one part of it."""
    wrong = [pair for pair in pairs if not pair.right]
    if not any(np.isfinite(pair.got).any() and pair.got.any() for pair in pairs):
        return None
    if not all(pair.expected.size and pair.got.size for pair in wrong):
        return None
    # That one count is twice another, or one more, is no evidence of anything.
    if len(wrong) == 1 and not (np.any(wrong[0].expected % 1) or _is_varied(wrong[0].expected)):
        return None
    same_shapes = all(pair.got.shape == pair.expected.shape for pair in pairs)
    for cases, relations in (
        (pairs, _of_values(pairs, wrong) if same_shapes else ()),
        (wrong, _of_shapes()),
        (wrong, _of_slips(pairs, wrong) if same_shapes else ()),
    ):
        found = (one for one in relations if all(map(one[2], cases)))
        if relation := next(found, None):
            # 0.25 is half of 0.5, and its square too.
            is_ambiguous = len(cases) == 1 and _is_simple(cases[0].expected) and next(found, None)
            return None if is_ambiguous else Diagnosis(relation[0], f"{subject} {relation[1]}")
    return None


def _is_varied(array: Floats) -> bool:
    return len(np.unique(array.ravel()[:1000])) > 2


def _is_simple(value: Floats) -> bool:
    """A single number such as an accuracy, which stands in a neat ratio to many others."""
    if value.ndim or not np.isfinite(value):
        return False
    return math.isclose(Fraction(float(value)).limit_denominator(10_000), value, rel_tol=1e-13)


def _of_values(pairs: Pairs, wrong: Pairs) -> Iterator[Relation]:
    def mapped(function: Callable[[Floats], Any]) -> Callable[[Pair], bool]:
        return lambda p: p.gets(function(p.expected))

    # A number is quoted only from a shown case, or it could carry a hidden input out.
    first = min(wrong, key=lambda pair: not pair.shown)
    ratio = first.ratio
    is_scaled = all(p.gets(p.expected * p.ratio) for p in wrong)
    # Rounding errors around zero are some multiple of anything.
    is_scaled = is_scaled and not first.gets(first.expected * 0)
    for sentence, factor in _FACTORS.items() if is_scaled else ():
        yield "factor", sentence, mapped(partial(np.multiply, factor))
    yield from _of_sizes(first) if is_scaled else ()
    for sentence, function in _FUNCTIONS.items():
        yield "reordered" if "reverse" in sentence else "transformed", sentence, mapped(function)
    for name in first.arguments if first.expected.size > 1 else ():
        sentence = f"is `{name}` after an update step. Return only what the step is made from."
        yield "step_returned", sentence, partial(_is_step, name)
        sentence = f"is only the change to `{name}`. Return its new value."
        yield "change_returned", sentence, partial(_is_change, name)
        sentence = f"is `{name}` as it was passed in. Is the new value stored under another name?"
        yield "unchanged", sentence, lambda p, name=name: p.gets(p.arguments.get(name))  # type: ignore[misc]
    if _is_varied(np.concatenate([pair.expected.ravel()[:100] for pair in wrong])):
        times = f"{ratio:.4g} times" if first.shown else "the same multiple of"
        sentence = f"is always {times} the right one. Look at your constant factors."
        if is_scaled and (len(wrong) > 1 or first.shown):
            yield "factor", sentence, mapped(lambda x: x * ratio)
        gap = (first.got - first.expected).flat[0]
        by = f"{gap:+.4g}" if first.shown else "the same amount"
        is_index = abs(gap) == 1 and not any(np.any(pair.expected % 1) for pair in wrong)
        advice = "Does it count from 0 or from 1?" if is_index else "A term is missing or extra."
        yield "offset", f"is always off by {by}. {advice}", mapped(lambda x: x + gap)


def _is_step(name: str, p: Pair) -> bool:
    if np.shape(start := p.arguments.get(name, 0)) != p.got.shape:
        return False
    step = Pair(p.got - start, p.expected, is_rough=p.is_rough)
    return step.ratio < 0 and step.gets(p.expected * step.ratio)


def _is_change(name: str, p: Pair) -> bool:
    start = p.arguments.get(name, 0)
    return np.shape(start) == p.got.shape and p.gets(p.expected - start)


def _of_sizes(first: Pair) -> Iterator[Relation]:
    def scaled(names: Sequence[str], factor: Callable[..., float]) -> Callable[[Pair], bool]:
        def holds(p: Pair) -> bool:
            sizes = [p.sizes.get(name, 0) for name in names]
            try:
                return all(sizes) and p.gets(p.expected * factor(*sizes))
            except ZeroDivisionError:
                return True

        return holds

    def could_be(factor: float) -> bool:
        return math.isclose(factor, ratio, rel_tol=1e-3)

    ratio, sizes = first.ratio, first.sizes
    for sentence, factor in _SIZE_FACTORS:
        for name in (name for name, m in sizes.items() if m > 1 and could_be(factor(m))):
            # Courses keep m for the number of examples.
            letter = "m" if "rows" in name or "length" in name else "k"
            words = re.sub(r"(?<![A-Za-z])m(?![a-z])", letter, sentence)
            yield "factor", words.format(f"where {letter} is {name}"), scaled([name], factor)
    for right, taken in permutations(sizes, 2):
        if sizes[taken] and could_be(sizes[right] / sizes[taken]):
            sentence = f"is divided by {taken}, and should be divided by {right}."
            yield "factor", sentence, scaled([right, taken], lambda a, b: a / b)
    if not sizes and not first.is_rough and not _is_simple(first.expected):
        yield from _of_an_unknown_size(ratio)


def _of_an_unknown_size(ratio: float) -> Iterator[Relation]:
    """A variable has no arguments, but a ratio that is exactly that of a count gives it away."""

    def is_count(number: float) -> bool:
        return 2.5 < number < 100_000 and abs(number - round(number)) < 1e-6

    high = max(ratio, 1 / ratio)
    if ratio > 0 and is_count(high):
        size, advice = (
            ("large", "Is it a sum instead of a mean?") if ratio > 1 else ("small", _DIVISOR)
        )
        yield "factor", f"is too {size} by a whole-number factor. {advice}", lambda p: True
    elif ratio > 0 and is_count(high * high):
        sentence = (
            "is off by the square root of a whole number. Is a sum under the root, or a mean?"
        )
        yield "factor", sentence, lambda p: True
    elif high > 1 and any(is_count(r / (r - 1)) for r in (high, high * high)):
        yield "factor", _LESS_ONE.format("for m values"), lambda p: True


def _of_slips(pairs: Pairs, wrong: Pairs) -> Iterator[Relation]:
    """Faults that may spare some cases."""
    for name in wrong[0].arguments:
        sentence = f"is wrong only where it should stay as it is in `{name}`."
        if all(p.got.ndim == 2 for p in wrong):
            empty = f"{sentence} An empty group is not handled, so its row becomes"
            yield "empty_group", f"{empty} NaN.", partial(_loses_rows, name, np.nan)
            yield "empty_group", f"{empty} 0.", partial(_loses_rows, name, 0)
    advice = "Look for a logarithm of zero, a division by zero, or the mean of an empty array."
    if all(math.isnan(pair.largest_input) for pair in wrong):
        advice = "The input has NaN, which spreads through a sum or a mean, and equals nothing."
    elif not any(pair.largest_input for pair in wrong):  # The input has no plain numbers.
        advice = "Look for missing values that are not filled, or a division by zero."
    elif not all(pair.largest_input < _SAFE_EXPONENT for pair in wrong):
        advice = f"Does `exp` overflow? {advice.replace('Look', 'If not, look')}"
    yield (
        "overflow",
        f"is NaN or infinite in places, and right elsewhere. {advice}",
        lambda p: p.close(p.got[np.isfinite(p.got)], p.expected[np.isfinite(p.got)]),
    )
    if len(wrong) > 1 or wrong[0].got.size > 2:
        yield (
            "integer_storage",
            "has lost its fractions. Is it stored in an array of integers, or divided with `//`?",
            lambda p: any(np.array_equal(p.got, f(p.expected), True) for f in (np.trunc, np.floor)),
        )
    if sum(p.got.size for p in wrong) > 5 and any(np.any(p.expected % 1) for p in wrong):
        yield (
            "not_scores",
            "holds only 0 and 1, where probabilities are needed. Is it turned into labels?",
            lambda p: (
                bool(np.all((p.expected >= 0) & (p.expected <= 1))) and p.gets(p.expected.round())
            ),
        )
    # An accuracy of 0.8 is seldom 0.75 rounded.
    places = range(2 * (len(wrong) == 1 and _is_simple(wrong[0].expected)), 9)
    yield (
        "rounded",
        "is rounded. Give it with all its digits.",
        lambda p: any(np.array_equal(p.got, p.expected.round(digits)) for digits in places),
    )
    yield (
        "rounded",
        "has too few digits. Is it stored as float32?",
        lambda p: (
            np.array_equal(p.got, p.got.astype(np.float32))
            and np.allclose(p.got, p.expected, 1e-4, 1e-5)
        ),
    )
    is_labels = all(np.isin(pair.expected, (0, 1)).all() for pair in pairs)
    if is_labels and any(np.any(p.got % 1) for p in wrong) and sum(p.got.size for p in wrong) > 5:
        yield (
            "not_labels",
            "holds probabilities where class labels, 0 or 1, are needed. Apply the threshold.",
            lambda p: p.close(p.expected, np.where(abs(p.got - 0.5) > 0.5, np.nan, p.got >= 0.5)),
        )
    if len(wrong) > 1 and all(p.got.ndim for p in wrong):
        yield (
            "special_case",
            "has numbers where it should have NaN, and is right elsewhere. "
            "Which entries should be missing, or stay so?",
            lambda p: p.close(np.where(np.isnan(p.expected), np.nan, p.got), p.expected),
        )
        yield (
            "special_case",
            "is 1 where it should be 0, and right elsewhere. Is an empty group counted as one row?",
            lambda p: p.expected.max() > 1 and p.gets(np.where(p.expected, p.expected, 1)),
        )
    is_long = all(p.got.ndim for p in wrong) and any(max(p.got.shape) > 2 for p in wrong)
    # Among many right cases, where the wrong entries of a single one lie is chance.
    is_telling = len(wrong) > 1 or (len(pairs) == 1 and _is_varied(wrong[0].expected))
    is_telling = is_telling and not any(_is_passed_on(name, pairs) for name in wrong[0].arguments)
    ends = list(_of_ends(wrong)) if is_long and is_telling else []
    # A check may put its hard case at one end. In a short array, any entry is near one.
    if 2 * len(wrong) <= len(pairs) or sum(max(p.got.shape, default=0) - 1 for p in wrong) < 4:
        ends = [one for one in ends if one[0] != "one_entry"]
    for axis, line in ((-1, "row"), (0, "column")) if is_long and is_telling else ():
        sentence = "has the same number in every entry"
        sentence += f" of a {line}" if wrong[0].got.ndim > 1 else ""
        yield "all_equal", f"{sentence}.", partial(_is_level, axis)
    yield from sorted((*ends, *_of_entries(pairs)), key=lambda one: one[0] == "right_start")


def _loses_rows(name: str, value: float, p: Pair) -> bool:
    """The rows that should be passed on, and only they, hold this value."""
    if np.shape(given := p.arguments.get(name, 0)) != p.got.shape:
        return False
    kept = np.all(given == p.expected, axis=1)
    is_lost = np.array_equal(p.got[kept], np.full_like(p.got[kept], value), equal_nan=True)
    return is_lost and not kept.all() and p.close(p.got[~kept], p.expected[~kept])


def _is_passed_on(name: str, pairs: Pairs) -> bool:
    """Most of the right result is this argument, so it takes nothing to get most entries right."""
    given = [(p.arguments.get(name, np.empty(0)), p.expected) for p in pairs]
    return all(a.shape == b.shape and np.mean(a == b) > 0.5 for a, b in given)


def _is_level(axis: int, p: Pair) -> bool:
    return bool(
        np.any(p.got % 1) and not np.ptp(p.got, axis).any() and np.ptp(p.expected, axis).any()
    )


def _of_entries(pairs: Pairs) -> Iterator[Relation]:
    """Some entries are right, and the others all have the same value or two."""
    got = np.concatenate([pair.got.ravel() for pair in pairs])
    expected = np.concatenate([pair.expected.ravel() for pair in pairs])
    right = np.isclose(got, expected, 1e-6, 1e-9)
    # Labels and counts agree too often by chance.
    if not np.any(got[right] % 1 > 0):
        return
    if len(np.unique(expected[~right])) <= len(np.unique(got[~right])):
        return
    low, high = got.min(), got.max()
    yield (
        "unfilled",
        "is right except for entries that are 0. Which entries do you never fill, or set to 0?",
        lambda p: p.got.ndim > 0 and p.close(p.got[p.got != 0], p.expected[p.got != 0]),
    )
    yield (
        "capped",
        "is right only up to a limit, and stays there. Is a value clipped?",
        lambda p: p.gets(p.expected.clip(low, high)),
    )


def _of_ends(wrong: Pairs) -> Iterator[Relation]:
    """Along the first axis of a table, and then along the last."""

    def right_in(axis: int, part: slice, p: Pair) -> bool:
        return p.close(*(np.moveaxis(one, axis, 0)[part] for one in (p.got, p.expected)))

    def right_up_to(axis: int, count: int, p: Pair) -> bool:
        later = (slice(at, at + 1) for at in range(count, min(p.got.shape[axis], count + 8)))
        is_longer = p.got.shape[axis] > count
        return (
            is_longer
            and right_in(axis, slice(count), p)
            and not any(right_in(axis, one, p) for one in later)
        )

    def stops_at(axis: int, count: int, p: Pair) -> bool:
        """The later entries are not computed at all."""
        given = (one for one in p.arguments.values() if one.shape == p.got.shape)
        got, *others = (np.moveaxis(one, axis, 0)[count:] for one in (p.got, *given))
        return right_up_to(axis, count, p) and (
            got.min() == got.max() in (0, 1) or any(p.close(got, one) for one in others)
        )

    # Two or three values in another order are often one place off, too.
    is_long = any(len(pair.got) > 3 for pair in wrong)
    yield (
        "shifted",
        "holds the right values, one place off. Look at when and where you store each one.",
        lambda p: (
            is_long
            and len(p.got) > 1
            and (p.close(p.got[1:], p.expected[:-1]) or p.close(p.got[:-1], p.expected[1:]))
        ),
    )
    if any(_is_varied(pair.expected) for pair in wrong):
        yield (
            "reshaped",
            "is reshaped where its axes should be swapped. A reshape does not transpose.",
            lambda p: any(
                p.close(p.got.ravel(), p.expected.transpose(axes).ravel())
                for axes in permutations(range(p.got.ndim * (p.got.ndim < 6)))
                if axes
            ),
        )
        yield "reordered", "holds the right values in another order.", lambda p: p.is_reordered
    is_flat = all(pair.got.ndim == 1 for pair in wrong)
    nouns = (
        {0: ("entry", "entries")} if is_flat else {0: ("row", "rows"), -1: ("column", "columns")}
    )
    for axis, (one, _) in nouns.items():
        for end, advice, others in (
            ("first", "Does your loop skip it, or is it a special case?", slice(1, None)),
            ("last", "Look at where your loop or slice ends.", slice(-1)),
        ):
            sentence = f"is wrong only in its {end} {one}. {advice}"
            yield "one_entry", sentence, partial(right_in, axis, others)
    if not any(np.any(pair.expected % 1) for pair in wrong):
        return
    for axis, (one, many) in nouns.items():
        sentence = f"is right in its first {one} only. What should the later ones use, or add?"
        yield "right_start", sentence, partial(right_up_to, axis, 1)
        for count in (2, 3, 4):
            sentence = f"is right in its first {count} {many} only."
            advice = "Is that number written into your code? It must work for any size."
            yield "one_size", f"{sentence} {advice}", partial(stops_at, axis, count)


def _of_shapes() -> Iterator[Relation]:
    yield "transposed", "is transposed.", lambda p: p.got.ndim > 1 and p.close(p.got.T, p.expected)
    yield (
        "flattened",
        "has the right values in the wrong shape.",
        lambda p: p.close(p.got.ravel(), p.expected.ravel()),
    )
    yield (
        "broadcast",
        "is a square table, of which only the diagonal is needed. "
        "A matrix product gives one, and so does broadcasting shapes (m, 1) and (m,).",
        lambda p: (
            p.got.shape == p.expected.shape * 2 != () and p.close(p.got.diagonal(), p.expected)
        ),
    )
    for how, noun in ((np.sum, "sum"), (np.mean, "mean")):
        yield (
            "missing_reduction",
            f"still holds the separate terms. Their {noun} is missing.",
            partial(_reduces, how, False),
        )
        yield (
            "extra_reduction",
            f"is the {noun} of values that should stay separate. Is an `axis` missing?",
            partial(_reduces, how, True),
        )
    yield (
        "not_labels",
        "has a score for each class. Give the class with the highest score.",
        lambda p: p.got.ndim == 2 and len(p.got) > 2 and p.close(p.got.argmax(1), p.expected),
    )
    yield (
        "last_only",
        "holds only the last of its values. Does each iteration overwrite the one before?",
        lambda p: p.expected.ndim > 0 and p.gets(p.expected[-1]),
    )
    for axis, line in enumerate(("rows", "columns")):
        sentence = f"lacks the {line} that should be all 0: those for which the data has nothing."
        yield "empty_group", sentence, partial(_lacks_zeros, axis)
    for end, rest in (("start", slice(1, None)), ("end", slice(-1))):
        yield "length", f"has one entry too many, at the {end}.", partial(_longer, rest, False)
    for end, rest in (("first", slice(1, None)), ("last", slice(-1))):
        yield "length", f"lacks its {end} entry.", partial(_longer, rest, True)
    yield (
        "cut_short",
        "is right as far as it goes, but ends too soon. "
        "Does a loop stop early, or is an array too short?",
        lambda p: (
            p.got.size < p.expected.size
            and p.gets(p.expected[: p.got.size // p.expected[0].size].squeeze())
        ),
    )


def _reduces(how: Callable[..., Any], of_expected: bool, p: Pair) -> bool:
    terms, total = (p.expected, p.got) if of_expected else (p.got, p.expected)
    if terms.ndim <= total.ndim:
        return False
    axes = [None] if total.ndim == 0 else range(terms.ndim)
    return any(p.close(total, how(terms, axis=axis)) for axis in axes)


def _lacks_zeros(axis: int, p: Pair) -> bool:
    full = p.expected.any(axis=1 - axis) if p.expected.ndim == 2 else None
    return full is not None and p.gets(p.expected.compress(full, axis).squeeze())


def _longer(rest: slice, is_expected: bool, p: Pair) -> bool:
    long, short = (p.expected, p.got) if is_expected else (p.got, p.expected)
    return long.ndim > 0 and p.close(long[rest].squeeze(), short)
