"""The kinds of pandas. Tables are compared by label: columns in any order, rows in theirs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from grader.protocol.cells import (
    Array,
    Compound,
    Kind,
    Mismatch,
    Tolerance,
    agreement,
    difference,
    is_numeric,
    label,
    objects,
    require,
    spelt,
)
from grader.text import plural

# pandas looks these names up, and some others would make it read a file or import a module.
_ZONE = r"UTC(?:[+-]\d\d:\d\d)?|[A-Z]\w*(?:/[\w+-]+){0,2}"
_DTYPES = re.compile(
    rf"|category|(?:U?Int|Float)\d+|boolean|str|string|datetime64\[\w+, (?:{_ZONE})\]"
    r"|period\[[\w-]+\]|interval\[\w+, \w+\]"
)
_MOST_LEVELS, _COLUMNS_SHOWN = 32, 6
_PLAIN = {str, int, float, bool, type(None)}
_TEXT = {str}
_ROUGHLY = Tolerance(rtol=1e-4, atol=1e-6)


class Column(Kind, frozen=True):
    """One column, or one level of an index. `dtype` is empty where it is NumPy's."""

    values: Array
    dtype: str = ""
    # For a categorical, whose `values` are then positions in this.
    categories: "Column | None" = None
    ordered: bool = False

    def __post_init__(self) -> None:
        values, categories = self.values, self.categories
        require(type(values) is np.ndarray and values.ndim == 1 and _DTYPES.fullmatch(self.dtype))
        require(
            (self.dtype == "category") == (categories is not None) and type(self.ordered) is bool
        )
        if categories is not None:
            require(type(categories) is Column and not categories.categories)
            require(values.dtype.kind == "i" and values.min(initial=0) >= -1)
            require(values.max(initial=-1) < len(categories.values))

    @classmethod
    def of(cls, value: Any) -> "Column":
        if isinstance(value.dtype, np.dtype):
            return cls(np.asarray(getattr(value, "values", value)))
        array, name = getattr(value, "array", value), str(value.dtype)
        if name == "category":
            return cls(array.codes, name, Column.of(array.categories), bool(array.ordered))
        known = name if _DTYPES.fullmatch(name) else ""
        if hasattr(value.dtype, "tz"):
            return cls(
                np.asarray(array.tz_convert(None)), known or f"datetime64[{array.unit}, UTC]"
            )
        if hasattr(value.dtype, "numpy_dtype") and not array.isna().any():
            return cls(array.to_numpy(value.dtype.numpy_dtype), known)
        entries = np.array(array, object)
        entries[np.asarray(array.isna())] = None
        return cls(entries, known)

    def revive(self) -> Any:
        import pandas as pd

        entries = self.entries()
        return pd.Series(entries, dtype=object if entries.dtype == object else None)

    def entries(self) -> Any:
        """An array of NumPy's or of pandas', which is far quicker to make than a Series."""
        import pandas as pd

        if self.categories:
            categories = pd.Index(self.categories.revive())
            return pd.Categorical.from_codes(self.values, categories, self.ordered)
        values = self.values
        if values.dtype == object and not _PLAIN.issuperset(map(type, values)):
            values = objects(map(revived, values))
        if self.dtype.startswith("datetime64"):
            return pd.Series(values).dt.tz_localize("UTC").astype(self.dtype).array
        return pd.array(values, _pandas_dtype(self.dtype)) if self.dtype else values

    def plain(self) -> Array:
        if not self.categories:
            return self.values
        entries = self.categories.values
        if self.values.min(initial=0) < 0:  # A missing entry has the position -1.
            entries = objects([*entries, None])
        return entries[self.values]

    def taken(self, rows: Array) -> "Column":
        return Column(self.values[rows], self.dtype, self.categories, self.ordered)


class Index(Kind, frozen=True):
    levels: tuple[Column, ...]
    names: tuple[Any, ...]
    # `range` for a RangeIndex, or the frequency of dates.
    spacing: str = ""

    def __post_init__(self) -> None:
        require(0 < len(self.levels) == len(self.names) <= _MOST_LEVELS)
        require(all(type(level) is Column for level in self.levels))
        require(len({len(level.values) for level in self.levels}) == 1)
        require(re.fullmatch(r"[\w-]{0,20}", self.spacing))

    @classmethod
    def of(cls, value: Any) -> "Index":
        levels = map(Column.of, map(value.get_level_values, range(value.nlevels)))
        spacing = "range" if type(value).__name__ == "RangeIndex" else getattr(value, "freqstr", "")
        return cls(tuple(levels), tuple(value.names), spacing or "")

    @classmethod
    def counting(cls, size: int) -> "Index":
        return cls((Column(np.arange(size)),), (None,), "range")

    def revive(self) -> Any:
        import pandas as pd

        names, first = revived(self.names), self.levels[0]
        if len(self.levels) > 1:
            return pd.MultiIndex.from_arrays([one.revive() for one in self.levels], names=names)
        if self.spacing == "range" and (numbers := _as_range(first.values)) is not None:
            return pd.RangeIndex(numbers, name=names[0])
        entries = first.entries()
        dtype = object if entries.dtype == object else None
        index = pd.Index(entries, dtype, name=names[0], tupleize_cols=False)
        if self.spacing and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
            index.freq = self.spacing
        return index

    def __len__(self) -> int:
        return len(self.levels[0].values)

    def plain(self) -> Array:
        columns = [level.plain() for level in self.levels]
        return columns[0] if len(columns) == 1 else objects(zip(*columns, strict=True))

    def labels(self) -> list[Hashable]:
        entries = self.plain()
        if entries.dtype.kind in "iuU" or _TEXT.issuperset(map(type, entries)):
            return list(entries.tolist())
        return list(map(label, entries))

    def name_at(self, position: int) -> str:
        names = [spelt(level.plain()[position]) for level in self.levels]
        return names[0] if len(names) == 1 else f"({', '.join(names)})"

    def as_argument(self, show_part: Callable[[Any], str]) -> str:
        return "" if self.is_counting() else f", index={show_part(self.plain())}"

    def is_counting(self) -> bool:
        """Its labels are those that pandas gives where none are asked for."""
        return self.labels() == list(range(len(self)))

    def is_row_numbers(self) -> bool:
        """Such as a merge, a filter or a sort leaves behind."""
        return self.names[0] is None and self.plain().dtype.kind in "iu"

    def describe(self) -> str:
        return f"an Index of {plural(len(self), 'label')}"


class Series(Compound, frozen=True):
    index: Index
    column: Column
    name: Any = None

    def __post_init__(self) -> None:
        require(type(self.index) is Index and type(self.column) is Column)
        require(len(self.index) == len(self.column.values) and not isinstance(self.name, Compound))

    @classmethod
    def of(cls, value: Any) -> "Series":
        return cls(Index.of(value.index), Column.of(value), value.name)

    def revive(self) -> Any:
        series = self.column.revive()
        series.index, series.name = self.index.revive(), revived(self.name)
        return series

    def plain(self) -> Array:
        return self.column.plain()

    def describe(self) -> str:
        return f"a Series of {plural(len(self.index), 'row')}"

    def show(self, show_part: Callable[[Any], str]) -> str:
        return f"Series({show_part(self.plain())}{self.index.as_argument(show_part)})"

    def conform(self, got: Any, any_order: bool) -> "Series | None":
        if isinstance(got, Frame) and len(got.data) == 1:
            got = Series(got.index, got.data[0])
        elif isinstance(got, dict):
            got = Series(Index((Column(objects(got)),), (None,)), Column(objects(got.values())))
            any_order = True
        elif isinstance(got, np.ndarray) and got.squeeze().ndim <= 1 and self.index.is_counting():
            got = Series(Index.counting(got.size), Column(got.ravel()))
        if not isinstance(got, Series):
            return None
        rows = _rows(got.index, [got.column], self.index, [self.column], any_order)
        return Series(self.index, got.column.taken(rows), got.name)

    def require_close(self, got: "Series", tolerance: Tolerance) -> None:
        _require_column(got.column, self.column, self.index, tolerance, "Wrong in")

    def arrays(self) -> list[Array]:
        return [self.plain()]

    def size(self) -> int:
        return len(self.index) * (1 + len(self.index.levels))


class Frame(Compound, frozen=True):
    index: Index
    columns: Index
    data: tuple[Column, ...]

    def __post_init__(self) -> None:
        require(type(self.index) is type(self.columns) is Index)
        require(type(self.data) is tuple and len(self.data) == len(self.columns))
        require(
            all(type(one) is Column and len(one.values) == len(self.index) for one in self.data)
        )

    @classmethod
    def of(cls, value: Any) -> "Frame":
        data = tuple(Column.of(column) for _, column in value.items())
        return cls(Index.of(value.index), Index.of(value.columns), data)

    def revive(self) -> Any:
        import pandas as pd

        # In a bare array of objects, pandas would look for text and dates.
        columns = (
            one.entries() if one.dtype or one.values.dtype != object else one.revive()
            for one in self.data
        )
        frame = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(len(self.index)))
        frame.index, frame.columns = self.index.revive(), self.columns.revive()
        return frame

    def plain(self) -> Array:
        arrays = self.arrays()
        if not all(map(is_numeric, arrays)):
            arrays = [objects(array) for array in arrays]
        return np.column_stack(arrays) if arrays else np.empty((len(self.index), 0))

    def describe(self) -> str:
        rows, columns = plural(len(self.index), "row"), plural(len(self.data), "column")
        return f"a DataFrame of {rows} and {columns}"

    def show(self, show_part: Callable[[Any], str]) -> str:
        shown = enumerate(self.data[:_COLUMNS_SHOWN])
        columns = [f"{self.columns.name_at(at)}: {show_part(one.plain())}" for at, one in shown]
        more = ", ..." * (len(self.data) > _COLUMNS_SHOWN)
        return f"DataFrame({{{', '.join(columns)}{more}}}{self.index.as_argument(show_part)})"

    def conform(self, got: Any, any_order: bool) -> "Frame | None":
        if isinstance(got, Series) and len(self.data) == 1:
            is_named = got.name is None or [label(got.name)] == self.columns.labels()
            got = Frame(got.index, self.columns, (got.column,)) if is_named else got
        elif isinstance(got, np.ndarray) and got.shape == (len(self.index), len(self.data)):
            is_bare = self.index.is_counting() and self.columns.is_counting()
            got = Frame(self.index, self.columns, tuple(map(Column, got.T))) if is_bare else got
        if not isinstance(got, Frame):
            return None
        data = [got.data[at] for at in _positions(got.columns, self.columns, "column")]
        is_unlabelled = any_order and self.index.is_row_numbers() and got.index.is_row_numbers()
        if is_unlabelled and len(got.index) == len(self.index):
            rows = self._rows_by_content(got.index, data)
        else:
            rows = _rows(got.index, data, self.index, self.data, any_order)
        return Frame(self.index, self.columns, tuple(column.taken(rows) for column in data))

    def require_column_order(self, got: "Frame") -> None:
        if got.columns.labels() != self.columns.labels():
            words = "The columns are in another order."
            raise Mismatch(words).outlined(words)

    def _rows_by_content(self, index: Index, data: Sequence[Column]) -> Array:
        """Rounding can change how rows sort, so their numbers decide if those pair them well."""

        def matches(rows: Array) -> int:
            pairs = zip(data, self.data, strict=True)
            close = [agreement(a.plain()[rows], b.plain(), _ROUGHLY) for a, b in pairs]
            return int(np.all(close, axis=0).sum())

        size = len(index)
        exact_first = sorted(
            range(len(data)), key=lambda at: self.data[at].values.dtype.kind == "f"
        )
        keys = [_row_keys([one[at] for at in exact_first], size) for one in (data, self.data)]
        have, want = (sorted(range(size), key=one.__getitem__) for one in keys)
        by_content, by_number = np.empty((2, size), int)
        by_content[want] = have
        by_number[np.argsort(self.index.plain())] = np.argsort(index.plain())
        return max(by_content, by_number, key=matches)

    def require_close(self, got: "Frame", tolerance: Tolerance) -> None:
        for at, (have, want) in enumerate(zip(got.data, self.data, strict=True)):
            if not agreement(have.plain(), want.plain(), tolerance).all():
                opening = f"The column {self.columns.name_at(at)} is wrong in"
                _require_column(have, want, self.index, tolerance, opening)

    def arrays(self) -> list[Array]:
        return [column.plain() for column in self.data]

    def size(self) -> int:
        return (len(self.index) + 3) * (len(self.data) + len(self.index.levels))


def revived(value: Any) -> Any:
    """A label or an entry, with its records as the libraries' objects."""
    if isinstance(value, tuple | list):
        return type(value)(map(revived, value))
    return value.revive() if isinstance(value, Kind) else value


@lru_cache(64)
def _pandas_dtype(name: str) -> Any:
    """pandas would try each of its types in turn, for every column."""
    import pandas as pd

    return pd.api.types.pandas_dtype(name)


def _as_range(values: Array) -> range | None:
    start, second = values[:2].tolist() if len(values) > 1 else (0, 1)
    if values.dtype.kind != "i" or not (step := second - start):
        return None
    is_even = (values == start + step * np.arange(len(values))).all()
    return range(start, start + step * len(values), step) if is_even else None


def _positions(got: Index, expected: Index, noun: str) -> list[int]:
    """Where each expected label is in `got`. Equal labels are taken in their order."""
    have, want = got.labels(), expected.labels()
    if have == want:
        return list(range(len(want)))
    missing, extra = Counter(want) - Counter(have), Counter(have) - Counter(want)
    faults = []
    if missing:
        faults.append(f"The {noun} {expected.name_at(want.index(next(iter(missing))))} is missing.")
    if extra:
        first = next(iter(extra))
        words = "appears too often" if first in want else "is not expected"
        faults.append(f"The {noun} {got.name_at(have.index(first))} {words}.")
    if faults:
        sizes = f" Expected {plural(len(want), noun)}, got {len(have)}." * (len(have) != len(want))
        outline = " ".join(faults) if noun == "column" else "It has other rows than it should."
        raise Mismatch(" ".join(faults) + sizes).outlined(outline)
    places = defaultdict(list)
    for position in reversed(range(len(have))):
        places[have[position]].append(position)
    return [places[one].pop() for one in want]


def _rows(
    got: Index, data: Sequence[Column], expected: Index, wanted: Sequence[Column], any_order: bool
) -> Array:
    if not any_order and got.labels() == expected.labels():
        return np.arange(len(got))
    rows = np.array(_positions(got, expected, "row"), int)
    if not any_order:
        first = int(np.argmax(rows != np.arange(len(rows))))
        raise Mismatch(
            f"The rows are in another order. Expected {expected.name_at(first)} at position "
            f"{first}, got {got.name_at(first)}."
        ).outlined("The rows are in another order.")
    groups = defaultdict(list)
    for position, name in enumerate(expected.labels()):
        groups[name].append(position)
    if len(groups) < len(rows):  # Rows that share a label are paired by what they hold.
        have, want = _row_keys(data, len(rows)), _row_keys(wanted, len(rows))
        for group in groups.values():
            rows[sorted(group, key=want.__getitem__)] = sorted(rows[group], key=have.__getitem__)
    return rows


def _row_keys(data: Sequence[Column], size: int) -> list[list[tuple[str, float]]]:
    def key(entry: Any, digits: int) -> tuple[str, float]:
        is_number = isinstance(entry, int | float)
        return ("", float(f"{entry:.{digits}g}")) if is_number else (repr(entry), 0)

    # The last digits may be rounding, so they decide only between rows that are otherwise alike.
    entries = [list(map(label, column.plain())) for column in data]
    columns = [[key(entry, digits) for entry in one] for digits in (5, 17) for one in entries]
    return [[column[row] for column in columns] for row in range(size)]


def _require_column(
    got: Column, expected: Column, index: Index, tolerance: Tolerance, opening: str
) -> None:
    have, want = got.plain(), expected.plain()
    close = agreement(have, want, tolerance)
    if np.count_nonzero(close) < close.size:
        first = int(close.argmin())
        raise Mismatch(
            f"{opening} {np.count_nonzero(~close)} of {plural(close.size, 'row')}. In the row "
            f"{index.name_at(first)}, expected {difference(have[first], want[first])}."
        ).outlined(f"{opening} at least one row.")
