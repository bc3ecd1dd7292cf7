"""Causes that show in how one array of results relates to the expected one, on every case."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from grader.hints.evidence import close
from grader.protocol.compare import Floats
from grader.scorecard import Diagnosis


@dataclass(frozen=True)
class Pair:
    """One case: both arrays without their axes of length one, and the sizes of the input."""

    got: Floats
    expected: Floats
    right: bool
    shown: bool
    m: int
    n: int


Pairs = Sequence[Pair]
Relation = Callable[[Pair], bool]
_M, _N = "m (the number of rows)", "n (the number of columns)"
_DIVISOR = "Look at what you divide by."
_FACTORS: dict[str, Callable[[int, int], float]] = {
    "has the wrong sign. Look at the order of a subtraction, or for a lost minus.": lambda m, n: -1,
    "is twice too large. Look at the constant factors.": lambda m, n: 2,
    "is half of what it should be. Look at the constant factors.": lambda m, n: 1 / 2,
    "is ln 2 times too large: is the logarithm's base right?": lambda m, n: math.log(2),
    "is divided by ln 2: is the logarithm's base right?": lambda m, n: 1 / math.log(2),
    "is divided by ln 10: is the logarithm's base right?": lambda m, n: 1 / math.log(10),
    f"is {_M} times too large. Did you sum where a mean is asked for?": lambda m, n: m,
    f"is {_M} times too small. Did you divide by it once too often?": lambda m, n: 1 / m,
    f"is m² times too large, for {_M}. Look at the brackets in a division.": lambda m, n: m * m,
    f"is 2m times too large, for {_M}. {_DIVISOR}": lambda m, n: 2 * m,
    f"is m/2 times too large, for {_M}. {_DIVISOR}": lambda m, n: m / 2,
    f"is 2/m of what it should be, for {_M}. {_DIVISOR}": lambda m, n: 2 / m,
    f"is 1/(2m) of what it should be, for {_M}. {_DIVISOR}": lambda m, n: 1 / (2 * m),
    f"is m/(m − 1) times too large, for {_M}. {_DIVISOR}": lambda m, n: m / (m - 1),
    f"is (m − 1)/m of what it should be, for {_M}. {_DIVISOR}": lambda m, n: (m - 1) / m,
    f"is m/(m + 1) of what it should be, for {_M}. {_DIVISOR}": lambda m, n: m / (m + 1),
    f"is √(m/(m − 1)) times too large, for {_M}. {_DIVISOR}": lambda m, n: (m / (m - 1)) ** 0.5,
    f"is {_N} times too large. {_DIVISOR}": lambda m, n: n,
    f"is {_N} times too small. {_DIVISOR}": lambda m, n: 1 / n,
    f"is divided by {_N} in place of {_M}.": lambda m, n: m / n,
}
_FUNCTIONS: dict[str, Callable[[Floats], Any]] = {
    "is one minus the right value. Are the two outcomes swapped?": lambda x: 1 - x,
    "is the square of the right value. Is a square root missing?": np.square,
    "is the square root of the right value.": np.sqrt,
    "is the logarithm of the right value.": np.log,
    "is the exponential of the right value. Is a logarithm missing?": np.exp,
    "is one over the right value.": np.reciprocal,
    "has lost its signs.": np.abs,
    "is in reverse order.": np.flip,
    "is a running total. Is something never reset between rounds?": np.cumsum,
    "is a running mean. Is something never reset between rounds?": (
        lambda x: np.cumsum(x) / np.arange(1, x.size + 1)
    ),
}


def numeric_cause(pairs: Pairs, subject: str) -> Diagnosis | None:
    """`subject` starts the sentence: "The result", or the name of one part of it."""
    if not any(np.isfinite(pair.got).any() and pair.got.any() for pair in pairs):
        return None
    wrong = [pair for pair in pairs if not pair.right]
    same_shapes = all(pair.got.shape == pair.expected.shape for pair in pairs)
    for cause, sentence, holds in _of_values(pairs) if same_shapes else ():
        if len(pairs) > 1 and all(map(holds, pairs)):
            return Diagnosis(cause, f"{subject} {sentence}")
    for cause, sentence, holds in (*_of_shapes(), *(_of_slips(pairs) if same_shapes else ())):
        if all(map(holds, wrong)):
            return Diagnosis(cause, f"{subject} {sentence}")
    return None


def _of_values(pairs: Pairs) -> Iterator[tuple[str, str, Relation]]:
    def scaled(factor: Callable[[int, int], float]) -> Relation:
        return lambda p: p.m < 2 or close(p.got, p.expected * factor(p.m, p.n))

    def mapped(function: Callable[[Floats], Any]) -> Relation:
        return lambda p: close(p.got, function(p.expected))

    if sum(not pair.right and pair.m > 1 for pair in pairs) > 1:
        for sentence, factor in _FACTORS.items():
            yield "factor", sentence, scaled(factor)
    for sentence, function in _FUNCTIONS.items():
        yield "transformed", sentence, mapped(function)
    # A number is quoted only from a shown case, or it could carry a hidden input out.
    first = min(pairs, key=lambda pair: (pair.right, not pair.shown))
    index = int(abs(first.expected).argmax())
    have, want = first.got.flat[index], first.expected.flat[index]
    if have and want and len({float(pair.expected.flat[0]) for pair in pairs}) > 2:
        times = f"{have / want:.4g}" if first.shown else "the same number of"
        yield "factor", f"is always {times} times the right one.", mapped(lambda x: x * have / want)
        by = f"{have - want:+.4g}" if first.shown else "the same amount"
        yield "offset", f"is always off by {by}.", mapped(lambda x: x + (have - want))


def _of_slips(pairs: Pairs) -> Iterator[tuple[str, str, Relation]]:
    """Faults that may spare some cases."""
    wrong = [pair for pair in pairs if not pair.right]
    yield (
        "overflow",
        "is NaN or infinite for some inputs and right for the rest. Look for an overflow, "
        "a logarithm of or a division by zero, or a mean of nothing.",
        lambda p: close(p.got[np.isfinite(p.got)], p.expected[np.isfinite(p.got)]),
    )
    yield (
        "integer_storage",
        "has lost its fractions. Is it stored in an array of integers, or divided with `//`?",
        lambda p: close(p.got, np.trunc(p.expected)) or close(p.got, np.floor(p.expected)),
    )
    yield (
        "rounded",
        "is rounded. Return it with all its digits.",
        lambda p: any(np.array_equal(p.got, p.expected.round(digits)) for digits in range(9)),
    )
    yield (
        "rounded",
        "has too few digits. Is it stored as float32?",
        lambda p: (
            np.array_equal(p.got, p.got.astype(np.float32))
            and np.allclose(p.got, p.expected, 1e-4, 1e-5)
        ),
    )
    if len(wrong) > 1 and all(p.got.ndim for p in wrong) and any(len(p.got) > 2 for p in wrong):
        yield from _of_ends()
    yield from _of_entries(pairs)


def _of_entries(pairs: Pairs) -> Iterator[tuple[str, str, Relation]]:
    """Some entries are right, and the others all have the same value or two."""
    got = np.concatenate([pair.got.ravel() for pair in pairs])
    expected = np.concatenate([pair.expected.ravel() for pair in pairs])
    right = np.isclose(got, expected, 1e-6, 1e-9)
    # Labels and counts agree too often by chance.
    if not np.any(got[right] % 1 > 0) or len(set(expected[~right])) <= len(set(got[~right])):
        return
    low, high = got.min(), got.max()
    yield (
        "capped",
        "is right only up to a limit, and stays there. Is a value clipped?",
        lambda p: close(p.got, p.expected.clip(low, high)),
    )
    yield (
        "unfilled",
        "is right except for entries that are left at zero. Which entries do you never fill?",
        lambda p: close(p.got[p.got != 0], p.expected[p.got != 0]),
    )


def _of_ends() -> Iterator[tuple[str, str, Relation]]:
    yield (
        "one_entry",
        "is wrong only in its first entry. Look at how you treat the intercept or the start.",
        lambda p: close(p.got[1:], p.expected[1:]),
    )
    yield (
        "one_entry",
        "is wrong only in its last entry. Look at where your loop or slice ends.",
        lambda p: close(p.got[:-1], p.expected[:-1]),
    )
    for end, others in (("first", slice(1, None)), ("last", slice(-1))):
        yield (
            "one_entry",
            f"is wrong only in its {end} column. Look at the bounds of your loop or slice.",
            partial(_right_in_columns, others),
        )
    yield (
        "shifted",
        "holds the right values, one place off. Look at when and where you store each.",
        lambda p: close(p.got[1:], p.expected[:-1]) or close(p.got[:-1], p.expected[1:]),
    )


def _of_shapes() -> Iterator[tuple[str, str, Relation]]:
    yield "transposed", "is transposed.", lambda p: close(p.got.T, p.expected)
    yield (
        "flattened",
        "has the right values in the wrong shape.",
        lambda p: close(p.got.ravel(), p.expected.ravel()),
    )
    yield (
        "broadcast",
        "is a square table. A column and a flat array were combined, which pairs all with all.",
        lambda p: p.got.shape == p.expected.shape * 2 != () and close(p.got.diagonal(), p.expected),
    )
    yield (
        "missing_reduction",
        "still holds the separate terms. They need a sum or a mean.",
        lambda p: _reduces(p.got, p.expected),
    )
    yield (
        "extra_reduction",
        "is summed or averaged where separate values are asked for.",
        lambda p: _reduces(p.expected, p.got),
    )
    yield (
        "extra_axis",
        "has an extra axis, with an entry for each row. Either a sum over the rows is missing, "
        "or a column and a flat array were combined, which pairs all with all.",
        lambda p: p.m > 1 and sorted(p.got.shape) == sorted((*p.expected.shape, p.m)),
    )
    yield "length", "has one entry too many.", lambda p: _one_longer(p.got, p.expected)
    yield "length", "has one entry too few.", lambda p: _one_longer(p.expected, p.got)
    yield (
        "cut_short",
        "is right as far as it goes, but ends too soon. Does a loop stop early?",
        lambda p: 0 < p.got.size < p.expected.size and _starts(p.expected, p.got),
    )


def _starts(whole: Floats, start: Floats) -> bool:
    return close(start, whole[: start.size // whole[0].size].squeeze())


def _right_in_columns(columns: slice, pair: Pair) -> bool:
    return close(pair.got[..., columns], pair.expected[..., columns])


def _reduces(terms: Floats, total: Floats) -> bool:
    if terms.ndim <= total.ndim or not terms.size:
        return False
    axes = [None] if total.ndim == 0 else range(terms.ndim)
    return any(close(total, how(terms, axis=axis)) for how in (np.sum, np.mean) for axis in axes)


def _one_longer(long: Floats, short: Floats) -> bool:
    return long.ndim > 0 and any(close(part.squeeze(), short) for part in (long[1:], long[:-1]))
