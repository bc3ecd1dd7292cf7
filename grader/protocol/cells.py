"""Comparing arrays entry by entry, whether they hold numbers, text, dates or missing values."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from grader.text import one_line

Array = NDArray[Any]
Floats = NDArray[np.float64]
# The most that floating-point arithmetic is taken to add to a whole number.
_ROUNDING = 1e-3


class Tolerance(Struct, frozen=True):
    """A value passes within `atol + rtol * abs(expected)`. An integer has only `atol`."""

    rtol: float = 1e-6
    atol: float = 1e-9

    def accepts(self, got: Array, expected: Array) -> NDArray[np.bool_]:
        """Entry by entry. NaN and the infinities are close only to themselves."""
        with np.errstate(all="ignore"):
            if expected.dtype.kind in "iO":
                if got.dtype.kind in "iO" and self.atol < 1:
                    return np.asarray(got == expected, bool)  # Floats would drop the last digits.
                whole = expected.astype(float)
                allowed = self.atol + np.minimum(self.rtol * abs(whole), _ROUNDING)
                return np.asarray(abs(got.astype(complex) - whole) <= allowed)
            got = got.astype(float) if got.dtype.kind in "iO" else got
            close = np.asarray(abs(got - expected) - self.rtol * abs(expected) <= self.atol)
        if np.count_nonzero(close) == close.size:
            return close
        return np.asarray(close | (got == expected) | (np.isnan(got) & np.isnan(expected)))


class Mismatch(Exception):
    """The result is not the expected one. The message may quote both."""

    # What can be said of it without giving an expected value away.
    outline = ""

    def outlined(self, outline: str) -> "Mismatch":
        self.outline = outline
        return self

    def within(self, key: object) -> "Mismatch":
        inner = str(self)
        rest = inner.removeprefix("In result") if inner.startswith("In result") else f": {inner}"
        return Mismatch(f"In result[{key!r}]{rest}")


class Kind(Struct, frozen=True):
    """A library's value as plain fields, so that comparing it needs no import of the library.

    A record may come from a student. Its `__post_init__` must refuse whatever `revive` or a
    comparison could not safely take.
    """

    @classmethod
    def of(cls, value: Any) -> "Kind":
        raise NotImplementedError

    def revive(self) -> Any:
        """The library's own object again."""
        raise NotImplementedError

    def plain(self) -> Any:
        """What it counts as where an array or a number is expected."""
        return self

    def label(self) -> Hashable:
        """Equal for two spellings of one label or entry."""
        return repr(self)

    def describe(self) -> str:
        return repr(self)

    def show(self, show_part: Callable[[Any], str]) -> str:
        """For a worked example. `show_part` writes an array or a list briefly."""
        plain = self.plain()
        return show_part(plain) if isinstance(plain, np.ndarray) and plain.ndim else self.describe()


class Compound(Kind, frozen=True):
    """A kind that has a comparison of its own, as it is more than an array."""

    def conform(self, got: Any, any_order: bool) -> "Compound | None":
        """`got` laid out as this expected value is. None if it is of another kind altogether."""
        raise NotImplementedError

    def require_close(self, got: Any, tolerance: Tolerance) -> None:
        raise NotImplementedError

    def arrays(self) -> list[Array]:
        raise NotImplementedError

    def size(self) -> int:
        """How many entries and labels it holds."""
        return sum(array.size for array in self.arrays())


def require(condition: object) -> None:
    if not condition:
        raise ValueError("a malformed value")


def label(value: Any) -> Hashable:
    """Equal for 1 and 1.0, for every spelling of one date, and for all that means "missing"."""
    if isinstance(value, str):
        return value
    if isinstance(value, Kind):
        return value.label()
    if isinstance(value, np.datetime64 | np.timedelta64):
        unit = np.datetime_data(value.dtype)[0]
        ticks = value if unit == "ns" else value.astype(f"{value.dtype.kind}8[us]")
        nanoseconds = int(ticks.astype(np.int64)) * (1 if unit == "ns" else 1000)
        return None if np.isnat(value) else (value.dtype.kind, nanoseconds)
    if isinstance(value, tuple | list | np.ndarray):
        return tuple(map(label, np.atleast_1d(value) if isinstance(value, np.ndarray) else value))
    if isinstance(value, dict):
        return frozenset((label(key), label(item)) for key, item in value.items())
    if isinstance(value, set | frozenset):
        return frozenset(map(label, value))
    value = value.item() if isinstance(value, np.generic) else value
    return None if value != value else value


def spelt(value: Any, digits: int = 6) -> str:
    if isinstance(value, float | complex | np.inexact):
        return f"{value:.{digits}g}"
    if isinstance(value, Kind | np.datetime64 | np.timedelta64):
        return value.describe() if isinstance(value, Kind) else str(value)
    return one_line(repr(value.item() if isinstance(value, np.generic) else value), 40)


def is_numeric(array: Array) -> bool:
    return array.dtype.kind in "biufc"


def widened(array: Array) -> Array:
    """Numbers as int64, float64 or complex128. Booleans count as 0 and 1."""
    kind = array.dtype.kind
    if kind == "c":
        return array.astype(complex, copy=False) if array.imag.any() else widened(array.real)
    if kind == "i" or (kind == "u" and array.max(initial=0) < 2**63):
        return array.astype(np.int64, copy=False)
    return array.astype(float, copy=False) if kind in "buf" else array


def agreement(got: Array, expected: Array, tolerance: Tolerance) -> NDArray[np.bool_]:
    """For two arrays of one shape."""
    if is_numeric(got) and is_numeric(expected):
        return tolerance.accepts(widened(got), widened(expected))
    if got.dtype == expected.dtype and got.dtype.kind in "mM":
        return np.asarray((got == expected) | (np.isnat(got) & np.isnat(expected)))
    pairs = zip(map(label, got.flat), map(label, expected.flat), strict=True)
    agree = [have == want or _is_near(have, want, tolerance) for have, want in pairs]
    return np.array(agree, bool).reshape(expected.shape)


def _is_near(got: Any, expected: Any, tolerance: Tolerance) -> bool:
    if not (isinstance(got, int | float) and isinstance(expected, int | float)):
        return False
    pair = (np.array(one, object if type(one) is int else float) for one in (got, expected))
    return bool(tolerance.accepts(*pair))


def difference(got: Any, expected: Any) -> str:
    """As in "expected ...", with enough digits to tell the two apart."""
    are_floats = isinstance(got, float) and isinstance(expected, float)
    digits = 10 if are_floats and math.isclose(got, expected, rel_tol=1e-4) else 6
    if isinstance(expected, int | np.integer) and isinstance(got, float):
        digits = 15
    return f"{spelt(expected, digits)}, got {spelt(got, digits)}"


def objects(items: Any) -> Array:
    """A flat array of the items as they are, even if each is a list."""
    return np.fromiter(items, object)
