"""The comparer: structure, then shape, then values. It sees only plain data and records."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.protocol.cells import (
    Array,
    Compound,
    Floats,
    Kind,
    Mismatch,
    Tolerance,
    agreement,
    difference,
    is_numeric,
    label,
    objects,
    spelt,
    widened,
)
from grader.protocol.kinds import Opaque, Tensor, as_record
from grader.protocol.tables import Frame, Series
from grader.text import one_line, plural

__all__ = ["Floats", "Mismatch", "Tolerance"]

# By the bytes of the coarsest floats among the inputs.
_TOLERANCES = {2: Tolerance(1e-2, 1e-2), 4: Tolerance(1e-4, 1e-5)}
_NUMBERS = {int, float, bool}
_FLOAT = np.dtype(float)


def standard(value: Any) -> Any:
    """An expected value in the form that results are brought to.

    That is containers of text, None, sets, tables, sparse matrices and arrays. An array of numbers
    is int64, float64 or complex128.
    """
    value = as_record(value)
    if isinstance(value, dict):
        return {key: standard(item) for key, item in value.items()}
    if value is None or isinstance(value, str | set | frozenset | Compound):
        return value
    if isinstance(value, tuple) or (
        isinstance(value, list) and not all(isinstance(item, int | float) for item in value)
    ):
        return type(value)(map(standard, value))
    array = _array_of(value)
    if array is None or (array.dtype == object and any(isinstance(x, Opaque) for x in array.flat)):
        found = value if array is None else next(x for x in array.flat if isinstance(x, Opaque))
        raise Mismatch(
            f"It is or holds {describe(found)}, which cannot be compared as a value. Use it "
            "through `@exercise.test`, or turn it into numbers with `script=`."
        )
    return array


def _array_of(value: Any) -> Array | None:
    """The value as an array, whatever its containers; None if it is not one."""
    if type(value) is float or (type(value) is np.ndarray and value.dtype == _FLOAT):
        return np.asarray(value)
    if isinstance(value, Kind):
        if isinstance(plain := value.plain(), Kind):
            return None if isinstance(plain, Compound | Opaque) else objects([plain]).reshape(())
        value = plain
    if isinstance(value, np.ndarray | np.generic):
        is_mixed = value.dtype == object and value.ndim > 0 and not _holds_text(value)
        narrower = _array_of(value.tolist()) if is_mixed else None
        return widened(np.asarray(value)) if narrower is None else narrower
    if isinstance(value, int | float | complex):
        return _of_numbers(value, {type(value)})
    if isinstance(value, str | bytes):
        return objects([value]).reshape(())
    if isinstance(value, set | frozenset):
        value = sorted(value) if _NUMBERS.issuperset(map(type, value)) else None
    if not isinstance(value, list | tuple):
        return None
    if _NUMBERS.issuperset(types := set(map(type, value))):
        return _of_numbers(value, types)
    if types <= {str, type(None)}:
        return objects(value)
    rows = [objects([None]).reshape(()) if item is None else _array_of(item) for item in value]
    return _stacked([row for row in rows if row is not None], len(value))


def _holds_text(array: Any) -> bool:
    """And nothing else but numbers and None, so that it has no narrower form."""
    types = set(map(type, array.flat))
    return str in types and types <= {str, type(None), int, float, np.int64, np.float64}


def _of_numbers(value: Any, types: set[type]) -> Array:
    if types != {int}:
        return widened(np.array(value, complex if complex in types else float))
    array = np.array(value)
    return array if array.dtype == np.int64 else np.array(value, object)


def _stacked(rows: list[Array], count: int) -> Array | None:
    if len({row.shape for row in rows}) > 1:
        rows = [row.squeeze() for row in rows]
    if len(rows) < count or len({row.shape for row in rows}) > 1 or rows[0].ndim > 30:
        return None
    if all(map(is_numeric, rows)):
        return np.array(rows)
    return objects(entry for row in rows for entry in row.flat).reshape(count, *rows[0].shape)


def numbers_in(value: Any) -> Floats | None:
    """The value as an array of real numbers, whatever its containers; None if it is not one."""
    array = _array_of(value)
    if array is None or not (array.dtype.kind in "if" or _holds_integers(array)):
        return None
    return array.astype(float, copy=False)


def _holds_integers(array: Array) -> bool:
    return array.dtype == object and all(type(entry) is int for entry in array.flat)


def conform(
    got: Any,
    expected: Any,
    exact_shape: bool = False,
    any_size: bool = False,
    any_order: bool = False,
) -> Any:
    """`got` in the structure and shapes of a standard `expected`, or a `Mismatch`."""
    if isinstance(expected, np.ndarray):
        return _conform_array(got, expected, exact_shape, any_size, any_order)
    if isinstance(expected, dict | list | tuple):
        parts = {}
        for key, item in _parts(got, expected, any_order).items():
            try:
                inner_order = any_order and not isinstance(expected, list)
                parts[key] = conform(item, expected[key], exact_shape, any_size, inner_order)
            except Mismatch as mismatch:
                raise mismatch.within(key) from None
        return parts if isinstance(expected, dict) else type(expected)(parts.values())
    if isinstance(expected, Compound):
        if any_size and type(got) is type(expected):
            return got
        plain = got if isinstance(got, Compound | dict) else _array_of(got)
        # A table of one column is to a Series what shape (m, 1) is to (m,).
        is_other = exact_shape and {type(plain), type(expected)} == {Frame, Series}
        if not is_other and (found := expected.conform(plain, any_order)) is not None:
            if exact_shape and isinstance(plain, Frame) and isinstance(expected, Frame):
                expected.require_column_order(plain)
            return found
    elif isinstance(expected, set | frozenset):
        items = got.plain() if isinstance(got, Kind) else got
        if isinstance(items, set | frozenset | list | tuple) or getattr(items, "ndim", 0) > 0:
            return _as_set(items)
    elif type(got) is type(expected):
        return got
    elif isinstance(expected, str) and isinstance(got, np.ndarray) and got.size == 1:
        return conform(got.item(), expected)
    raise Mismatch(f"Expected {describe(expected)}, got {describe(got)}.")


def _as_set(items: Any) -> set[Any]:
    counts = Counter(map(label, items))
    if repeated := [entry for entry, count in counts.items() if count > 1]:
        raise Mismatch(f"Expected a set, and {spelt(repeated[0])} appears more than once.")
    return set(items) if isinstance(items, set | frozenset) else set(counts)


def _parts(got: Any, expected: Any, any_order: bool) -> dict[Any, Any]:
    if isinstance(expected, dict):
        return _entries(got, expected)
    items = got.plain() if isinstance(got, Kind) else got
    if any_order and isinstance(items, set | frozenset):
        items = list(items)
    is_sequence = isinstance(items, list | tuple) or getattr(items, "ndim", 0) > 0
    if not is_sequence or len(items) != len(expected):
        raise Mismatch(f"Expected {describe(expected)}, got {describe(got)}.")
    items = [
        item.item() if isinstance(item, np.number | np.str_ | np.bool_) else item for item in items
    ]
    if any_order and isinstance(expected, list):
        items = [items[at] for at in _paired(items, expected)]
    return dict(enumerate(items))


def _entries(got: Any, expected: dict[Any, Any]) -> dict[Any, Any]:
    if isinstance(got, Series) and len(set(got.index.labels())) == len(got.index):
        got = dict(zip(got.index.plain(), got.plain(), strict=True))
    if not isinstance(got, dict):
        raise Mismatch(f"Expected {describe(expected)}, got {describe(got)}.")
    have, want = ({label(key): key for key in keys} for keys in (got, expected))
    if have.keys() != want.keys() or len(have) != len(got):
        faults = [f"The key {spelt(want[key])} is missing." for key in want if key not in have][:1]
        faults += [
            f"The key {spelt(have[key])} is not expected." for key in have if key not in want
        ][:1]
        keys = ", ".join(map(spelt, list(expected)[:8])) + ", ..." * (len(expected) > 8)
        raise Mismatch(" ".join([*faults, f"Expected the keys {keys}." if keys else ""]).strip())
    return {key: got[have[name]] for name, key in want.items()}


def _paired(got: Any, expected: Any) -> list[int]:
    """For each expected item, the position of the item that sorts to the same place."""

    def key(entry: Any) -> Any:
        if isinstance(entry, tuple):
            return key(entry[0]) if len(entry) == 1 else (2, 0, "", tuple(map(key, entry)))
        is_number = isinstance(entry, int | float)
        return (0, float(f"{entry:.6g}"), "", ()) if is_number else (1, 0, repr(entry), ())

    have, want = ([key(label(item)) for item in items] for items in (got, expected))
    orders = (sorted(range(len(keys)), key=keys.__getitem__) for keys in (want, have))
    return [at for _, at in sorted(zip(*orders, strict=True))]


def _conform_array(
    got: Any, expected: Array, exact_shape: bool, any_size: bool, any_order: bool
) -> Array:
    array = _array_of(got)
    if array is not None and array.size == expected.size == 0 and not exact_shape:
        return expected
    is_number = array is not None and (is_numeric(array) or _holds_integers(array))
    if (
        array is None
        or (is_numeric(expected) and not is_number)
        or (expected.size and not array.size)
    ):
        raise Mismatch(f"Expected {describe(expected)}, got {describe(got)}.")
    if array.dtype.kind == "c" and expected.dtype.kind != "c":
        raise Mismatch(f"Expected {describe(expected)}, got complex numbers.")
    if any_size and array.squeeze().ndim <= 1:
        return array.ravel()
    if array.shape != expected.shape:
        if exact_shape or array.squeeze().shape != expected.squeeze().shape:
            raise Mismatch(f"Expected {describe(expected)}, got {describe(array)}.")
        array = array.reshape(expected.shape)
    return array[_paired(array, expected)] if any_order and array.ndim else array


def require_close(got: Any, expected: Any, tolerance: Tolerance) -> None:
    """Compare the values of a conformed result."""
    if isinstance(expected, np.ndarray):
        # Equal bytes settle many right answers at a fraction of the cost of arithmetic.
        if got.dtype != expected.dtype or got.tobytes() != expected.tobytes():
            close = agreement(got, expected, tolerance)
            if np.count_nonzero(close) < close.size:
                raise Mismatch(_difference(got, expected, close))
    elif isinstance(expected, dict | list | tuple):
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            try:
                require_close(got[key], expected[key], tolerance)
            except Mismatch as mismatch:
                raise mismatch.within(key) from None
    elif isinstance(expected, Compound):
        expected.require_close(got, tolerance)
    elif isinstance(expected, set | frozenset):
        have, want = ({label(item): item for item in items} for items in (got, expected))
        for these, others, words in ((want, have, "is missing"), (have, want, "is not expected")):
            if odd := sorted(spelt(these[key]) for key in these.keys() - others.keys()):
                raise Mismatch(f"The item {odd[0]} {words}.")
    elif got != expected:
        raise Mismatch(f"Expected {expected!r}, got {one_line(got, 40)!r}.")


def _difference(got: Array, expected: Array, close: Array) -> str:
    first = int(close.argmin())
    values = difference(got.flat[first], expected.flat[first])
    if expected.size == 1:
        return f"Expected {values}."
    index = ", ".join(map(str, np.unravel_index(first, expected.shape)))
    wrong = close.size - np.count_nonzero(close)
    return f"Wrong in {wrong} of {close.size} entries. At [{index}], expected {values}."


def _walk(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _walk(item)
    else:
        yield value


def leaves(value: Any) -> list[Any]:
    """What a standard value holds, as arrays of floats and, for all else, as text."""
    parts = (part.arrays() if isinstance(part, Compound) else [part] for part in _walk(value))
    return [_leaf(one) for part in parts for one in part if one is not None]


def _leaf(value: Any) -> Floats | str:
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind == "c":
        return np.stack([value.real, value.imag], -1)
    if (numbers := numbers_in(value)) is not None:
        return numbers
    return " ".join(
        map(str, value.flat) if isinstance(value, np.ndarray) else sorted(map(str, value))
    )


def size_of(value: Any) -> int:
    """How many entries, labels and characters a standard value holds."""
    labels = sum(part.size() if isinstance(part, Compound) else 1 for part in _walk(value))
    return labels + sum(len(leaf) if isinstance(leaf, str) else leaf.size for leaf in leaves(value))


def for_judge(value: Any) -> Any:
    """A standard value as an author's judge gets it: floats, and the libraries' own objects."""
    if isinstance(value, dict):
        return {key: for_judge(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(for_judge, value))
    if isinstance(value, np.ndarray) and value.dtype.kind == "i":
        return value.astype(float)
    return value.revive() if isinstance(value, Kind) else value


def default_tolerance(inputs: Any) -> Tolerance:
    """Looser where the inputs are single or half precision, as the results then are too."""
    sizes = [8]
    for part in map(as_record, _walk(inputs)):
        if isinstance(part, Tensor) and part.dtype == "bfloat16":
            sizes.append(2)
        arrays = part.arrays() if isinstance(part, Compound) else [getattr(part, "values", part)]
        dtypes = (array.dtype for array in arrays if isinstance(array, np.ndarray | np.generic))
        sizes += [
            dtype.itemsize // (1 + (dtype.kind == "c")) for dtype in dtypes if dtype.kind in "fc"
        ]
    return _TOLERANCES.get(min(sizes), Tolerance())


def describe(value: Any) -> str:
    if isinstance(value, Kind):
        return value.describe()
    if isinstance(value, np.ndarray) and value.ndim:
        content = {"U": " text", "O": " text or objects", "M": " dates", "m": " durations"}
        holding = f", holding{content[value.dtype.kind]}" if value.dtype.kind in content else ""
        return f"{'an array' if value.size else 'an empty array'} of shape {value.shape}{holding}"
    if isinstance(value, np.ndarray) and not is_numeric(value) and not _holds_integers(value):
        return "a date or time" if value.dtype.kind in "mM" else describe(value.item())
    if isinstance(value, np.ndarray | int | float):
        return "a single number"
    if isinstance(value, list | tuple | dict | set | frozenset):
        return f"a {type(value).__name__} of {plural(len(value), 'item')}"
    return "None" if value is None else "bytes" if isinstance(value, bytes) else "text"
