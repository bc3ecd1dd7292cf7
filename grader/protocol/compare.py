"""The comparer: structure, then shape, then values. It sees only plain data."""

import math
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from grader.protocol.wire import Opaque
from grader.text import one_line, plural

Floats = NDArray[np.float64]


class Tolerance(Struct, frozen=True):
    """A value passes within `atol + rtol * abs(expected)`."""

    rtol: float = 1e-6
    atol: float = 1e-9

    def accepts(self, got: Floats, expected: Floats) -> NDArray[np.bool_]:
        """Entry by entry. NaN is close to nothing, and an infinity only to itself."""
        with np.errstate(all="ignore"):
            gap = abs(got - expected)
            close = gap - self.rtol * abs(expected) <= self.atol
        return np.asarray(close | (got == expected))


class Mismatch(Exception):
    """The result is not the expected one. The message may quote both."""

    def within(self, key: object) -> "Mismatch":
        inner = str(self)
        rest = inner.removeprefix("In result") if inner.startswith("In result") else f": {inner}"
        return Mismatch(f"In result[{key!r}]{rest}")


def standard(value: Any) -> Any:
    """An expected value in the form that results are brought to: float arrays in containers."""
    if isinstance(value, dict):
        return {key: standard(item) for key, item in value.items()}
    if isinstance(value, str):
        return value
    if isinstance(value, tuple) or (
        isinstance(value, list) and not all(isinstance(item, int | float) for item in value)
    ):
        return type(value)(map(standard, value))
    array = numbers_in(value)
    if array is None:
        raise Mismatch(f"Expected numbers, got {describe(value)}.")
    return array


def numbers_in(value: Any) -> Floats | None:
    """The value as an array of real numbers, whatever its containers; None if it is not one."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "c":
            return None if value.imag.any() else value.real
        return value.astype(float, copy=False)
    if isinstance(value, int | float):
        return np.array(value, float)
    if not isinstance(value, list | tuple):
        return None
    if {int, float, bool}.issuperset(map(type, value)):
        return np.array(value, float)
    rows = [row for row in map(numbers_in, value) if row is not None]
    if len({row.shape for row in rows}) > 1:
        rows = [row.squeeze() for row in rows]
    if len(rows) < len(value) or len({row.shape for row in rows}) > 1 or rows[0].ndim > 30:
        return None
    return np.array(rows)


def conform(got: Any, expected: Any, exact_shape: bool = False, any_size: bool = False) -> Any:
    """`got` in the structure and shapes of a standard `expected`, or a `Mismatch`."""
    if isinstance(expected, np.ndarray):
        return _conform_array(got, expected, exact_shape, any_size)
    if isinstance(expected, str):
        if not isinstance(got, str):
            raise Mismatch(f"Expected text, got {describe(got)}.")
        return got
    parts = {}
    for key, item in _parts(got, expected).items():
        try:
            parts[key] = conform(item, expected[key], exact_shape, any_size)
        except Mismatch as mismatch:
            raise mismatch.within(key) from None
    return parts if isinstance(expected, dict) else type(expected)(parts.values())


def _parts(got: Any, expected: Any) -> dict[Any, Any]:
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            keys = ", ".join(map(repr, expected))
            raise Mismatch(f"Expected a dict with the keys {keys}, got {describe(got)}.")
        return {key: got[key] for key in expected}
    is_sequence = isinstance(got, list | tuple) or (isinstance(got, np.ndarray) and got.ndim > 0)
    if not is_sequence or len(got) != len(expected):
        raise Mismatch(f"Expected {describe(expected)}, got {describe(got)}.")
    return {
        index: item.item() if isinstance(item, np.generic) else item
        for index, item in enumerate(got)
    }


def _conform_array(got: Any, expected: Floats, exact_shape: bool, any_size: bool) -> Floats:
    array = numbers_in(got)
    if array is None or array.size == 0:
        raise Mismatch(f"Expected {describe(expected)}, got {describe(got)}.")
    if any_size and array.squeeze().ndim <= 1:
        return array.ravel()
    if array.shape == expected.shape:
        return array
    if not exact_shape and array.squeeze().shape == expected.squeeze().shape:
        return array.reshape(expected.shape)
    raise Mismatch(f"Expected {describe(expected)}, got {describe(array)}.")


def leaves(value: Any) -> list[Any]:
    """The arrays and strings of a standard value."""
    if isinstance(value, np.ndarray | str):
        return [value]
    items = value.values() if isinstance(value, dict) else value
    return [leaf for item in items for leaf in leaves(item)]


def require_close(got: Any, expected: Any, tolerance: Tolerance) -> None:
    """Compare the values of a conformed result."""
    if isinstance(expected, np.ndarray):
        # Equal bytes settle many right answers at a fraction of the cost of arithmetic.
        if got.tobytes() != expected.tobytes():
            close = tolerance.accepts(got, expected)
            if np.count_nonzero(close) < close.size:
                raise Mismatch(_difference(got, expected, close))
    elif isinstance(expected, str):
        if got != expected:
            raise Mismatch(f"Expected {expected!r}, got {one_line(got, 40)!r}.")
    else:
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            try:
                require_close(got[key], expected[key], tolerance)
            except Mismatch as mismatch:
                raise mismatch.within(key) from None


def _difference(got: Floats, expected: Floats, close: NDArray[np.bool_]) -> str:
    first = int(close.argmin())
    have, want = float(got.flat[first]), float(expected.flat[first])
    digits = 10 if math.isclose(have, want, rel_tol=1e-4) else 6
    values = f"{want:.{digits}g}, got {have:.{digits}g}"
    if expected.size == 1:
        return f"Expected {values}."
    index = ", ".join(map(str, np.unravel_index(first, expected.shape)))
    wrong = close.size - np.count_nonzero(close)
    return f"Wrong in {wrong} of {close.size} entries. At [{index}], expected {values}."


def describe(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.dtype.kind == "c":
        return "complex numbers"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"{'an array' if value.size else 'an empty array'} of shape {value.shape}"
    if isinstance(value, np.ndarray | int | float):
        return "a single number"
    if isinstance(value, list | tuple | dict):
        return f"a {type(value).__name__} of {plural(len(value), 'item')}"
    if isinstance(value, Opaque):
        return f"an object of type {one_line(value.kind, 40)}"
    return "None" if value is None else "text"
