"""The table of value kinds: how each library's values are taken apart, rebuilt and compared."""

import datetime
import math
import re
from collections.abc import Callable, Hashable
from functools import cache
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
    require,
    spelt,
)
from grader.protocol.tables import Column, Frame, Index, Series, revived
from grader.text import one_line

_TORCH_DTYPES = re.compile(r"bool|u?int\d+|b?float\d+|complex\d+")
_MOST_DENSE = 20_000_000
# The other formats take memory by the matrix's shape, and not by its entries.
_COMPACT_FORMATS = ("csr", "csc", "coo")
_MOST_IN_OTHER_FORMATS = 1_000_000


class Opaque(Kind, frozen=True):
    """Stands for an object that is not plain data. It equals no expected value."""

    kind: str

    def __post_init__(self) -> None:
        require(type(self.kind) is str)

    def __repr__(self) -> str:
        return f"<{self.kind}>"

    def revive(self) -> Any:
        return self

    def describe(self) -> str:
        return f"an object of type {one_line(self.kind, 40)}"


class Tensor(Kind, frozen=True):
    values: Array
    dtype: str
    requires_grad: bool

    def __post_init__(self) -> None:
        require(type(self.values) is np.ndarray and is_numeric(self.values))
        require(_TORCH_DTYPES.fullmatch(self.dtype) and type(self.requires_grad) is bool)

    @classmethod
    def of(cls, value: Any) -> "Tensor":
        dtype, dense = str(value.dtype).removeprefix("torch."), value.detach().to_dense()
        values = (dense.float() if dtype == "bfloat16" else dense).numpy(force=True)
        return cls(values, dtype, value.requires_grad)

    def revive(self) -> Any:
        import torch

        tensor = torch.from_numpy(self.values).to(getattr(torch, self.dtype))
        return tensor.requires_grad_(self.requires_grad)

    def plain(self) -> Array:
        return self.values

    def describe(self) -> str:
        return f"a tensor of shape {self.values.shape}"

    def show(self, show_part: Callable[[Any], str]) -> str:
        return f"tensor({show_part(self.values)})"


class Sparse(Compound, frozen=True):
    """`places` are the flat positions of the stored entries, in rising order."""

    name: str
    shape: tuple[int, int]
    places: Array
    values: Array

    def __post_init__(self) -> None:
        require(re.fullmatch(r"(csr|csc|coo|bsr|dia|dok|lil)_(array|matrix)", self.name))
        require(len(self.shape) == 2 and all(type(size) is int for size in self.shape))
        require(all(0 <= size <= _MOST_DENSE for size in self.shape))
        require(self.name[:3] in _COMPACT_FORMATS or self._is_small(self.shape))
        places, values = self.places, self.values
        require(type(places) is type(values) is np.ndarray and is_numeric(values))
        require(places.dtype == np.int64 and places.ndim == 1 and places.shape == values.shape)
        require(places.min(initial=0) >= 0 and places.max(initial=-1) < math.prod(self.shape))
        require((np.diff(places) > 0).all())

    @staticmethod
    def _is_small(shape: tuple[int, int]) -> bool:
        return max(math.prod(shape), *shape) <= _MOST_IN_OTHER_FORMATS

    @classmethod
    def of(cls, value: Any) -> "Sparse":
        entries = value.tocoo(copy=True).reshape((1, *value.shape)[-2:])
        entries.sum_duplicates()
        shape = int(entries.shape[0]), int(entries.shape[1])
        places = entries.row.astype(np.int64) * shape[1] + entries.col
        order = np.argsort(places)
        layout = value.format if value.format in _COMPACT_FORMATS or cls._is_small(shape) else "csr"
        is_matrix = any(base.__name__ == "spmatrix" for base in type(value).__mro__)
        name = f"{layout}_{'matrix' if is_matrix else 'array'}"
        return cls(name, shape, places[order], entries.data[order])

    def revive(self) -> Any:
        import scipy.sparse

        where = np.divmod(self.places, self.shape[1] or 1)
        matrix = getattr(scipy.sparse, f"coo{self.name[3:]}")((self.values, where), self.shape)
        return matrix.asformat(self.name[:3])

    def plain(self) -> Any:
        if math.prod(self.shape) > _MOST_DENSE // 10:
            return self
        dense = np.zeros(self.shape, self.values.dtype)
        dense.flat[self.places] = self.values
        return dense

    def describe(self) -> str:
        return f"a sparse matrix of shape {self.shape}"

    def conform(self, got: Any, any_order: bool) -> "Sparse | None":
        if isinstance(got, np.ndarray) and got.shape == self.shape and is_numeric(got):
            return Sparse(
                self.name, self.shape, np.flatnonzero(got).astype(np.int64), got[got != 0]
            )
        return got if isinstance(got, Sparse) and got.shape == self.shape else None

    def require_close(self, got: "Sparse", tolerance: Tolerance) -> None:
        places = np.union1d(self.places, got.places)
        have, want = got._at(places), self._at(places)
        if not (close := agreement(have, want, tolerance)).all():
            first, wrong = int(close.argmin()), np.count_nonzero(~close)
            row, column = divmod(int(places[first]), self.shape[1])
            raise Mismatch(
                f"Wrong in {wrong} of {math.prod(self.shape)} entries. At [{row}, {column}], "
                f"expected {difference(have[first], want[first])}."
            )

    def _at(self, places: Array) -> Array:
        values = np.zeros(len(places), self.values.dtype)
        values[np.searchsorted(places, self.places)] = self.values
        return values

    def arrays(self) -> list[Array]:
        return [self.values]

    def size(self) -> int:
        return max(2 * self.values.size, min(math.prod(self.shape), 100_000))


class Moment(Kind, frozen=True):
    """A date, a time or a duration, as one NumPy value. With a time zone, that value is in UTC."""

    name: str
    ticks: int
    unit: str
    utc_offset: int | None = None

    def __post_init__(self) -> None:
        require(self.name in ("date", "datetime", "timedelta", "Timestamp", "Timedelta"))
        require(self.unit in ("D", "s", "ms", "us", "ns") and type(self.ticks) is int)
        require(abs(self.ticks) < 2**63 and type(self.utc_offset) in (int, type(None)))

    @classmethod
    def of(cls, value: Any) -> "Moment":
        known = (base.__name__ for base in type(value).__mro__ if _key(base) in _KINDS)
        name, offset = next(known), value.utcoffset() if hasattr(value, "utcoffset") else None
        if hasattr(value, "asm8"):
            stamp = value.asm8
        elif name == "timedelta":
            stamp = np.timedelta64(value)
        else:
            stamp = np.datetime64(value if offset is None else value.replace(tzinfo=None) - offset)
        seconds = None if offset is None else int(offset.total_seconds())
        return cls(name, int(stamp.astype(np.int64)), np.datetime_data(stamp.dtype)[0], seconds)

    def plain(self) -> Any:
        kind = "m" if self.name.lower() == "timedelta" else "M"
        return np.array(self.ticks).astype(f"{kind}8[{self.unit}]")

    def revive(self) -> Any:
        if self.name.islower():
            value = self.plain().item()
        else:
            import pandas as pd

            value = getattr(pd, self.name)(self.plain()[()])
        if self.utc_offset is None:
            return value
        zone = datetime.timezone(datetime.timedelta(seconds=self.utc_offset))
        return value.replace(tzinfo=datetime.timezone.utc).astimezone(zone)

    def label(self) -> Hashable:
        return label(self.plain()[()])

    def describe(self) -> str:
        return str(self.plain())


class Span(Kind, frozen=True):
    """An `Interval` or a `Period` of pandas, or one of its two values for "missing"."""

    name: str
    arguments: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        sizes = {"Interval": 3, "Period": 2, "NA": 0, "NaT": 0}
        require(type(self.arguments) is tuple and len(self.arguments) == sizes[self.name])
        require(all(isinstance(one, int | float | str | Moment) for one in self.arguments))

    @classmethod
    def of(cls, value: Any) -> "Span":
        name = type(value).__name__.removesuffix("Type")
        if name == "Interval":
            ends = (
                as_record(end.item() if isinstance(end, np.number) else end)
                for end in (value.left, value.right)
            )
            return cls(name, (*ends, value.closed))
        return cls(name, (str(value), value.freqstr) if name == "Period" else ())

    def revive(self) -> Any:
        import pandas as pd

        found = getattr(pd, self.name)
        return found(*revived(self.arguments)) if self.arguments else found

    def plain(self) -> Any:
        return self if self.arguments else math.nan

    def label(self) -> Hashable:
        return (self.name, label(self.arguments)) if self.arguments else None

    def describe(self) -> str:
        return f"{self.name}({', '.join(map(spelt, self.arguments))})".removesuffix("()")


class ExtensionArray(Column, frozen=True):
    """Such as a `Categorical`, or what `unique` returns for a column of text."""

    def revive(self) -> Any:
        return super().revive().array


class Constant(Kind, frozen=True):
    """A dtype, or the device, layout or shape of a tensor."""

    name: str
    spelling: str | tuple[int, ...]

    def __post_init__(self) -> None:
        if self.name == "Size":
            require(type(self.spelling) is tuple and {int}.issuperset(map(type, self.spelling)))
        else:
            require(self.name in ("numpy", "dtype", "device", "layout"))
            require(
                type(self.spelling) is str
                and re.fullmatch(r"[<>|]?\w{1,12}(\[\w+\])?", self.spelling)
            )

    @classmethod
    def of(cls, value: Any) -> "Constant":
        if isinstance(value, np.dtype):
            return cls("numpy", value.str)
        name = type(value).__name__
        return cls(name, tuple(value) if name == "Size" else str(value).removeprefix("torch."))

    def revive(self) -> Any:
        if self.name == "numpy":
            return np.dtype(str(self.spelling))
        import torch

        if self.name in ("device", "Size"):
            return getattr(torch, self.name)(self.spelling)
        found = vars(torch)[self.spelling]
        require(type(found) is getattr(torch, self.name))
        return found

    def plain(self) -> Any:
        return np.array(self.spelling, int) if self.name == "Size" else self

    def describe(self) -> str:
        return str(self.spelling)


# By package and class. A class that derives from one of these is of the same kind.
_KINDS: dict[tuple[str, str], type[Kind]] = {
    ("pandas", "DataFrame"): Frame,
    ("pandas", "Series"): Series,
    ("pandas", "Index"): Index,
    ("pandas", "ExtensionArray"): ExtensionArray,
    **{("pandas", name): Moment for name in ("Timestamp", "Timedelta")},
    **{("pandas", name): Span for name in ("Interval", "Period", "NAType", "NaTType")},
    **{("datetime", name): Moment for name in ("date", "datetime", "timedelta")},
    **{("scipy", name): Sparse for name in ("sparray", "spmatrix")},
    ("torch", "Tensor"): Tensor,
    **{("torch", name): Constant for name in ("dtype", "device", "layout", "Size")},
    ("numpy", "dtype"): Constant,
}
RECORDS = {kind.__name__: kind for kind in _KINDS.values()} | {"Column": Column}


def _key(cls: type) -> tuple[str, str]:
    return str(cls.__module__).partition(".")[0], cls.__name__


@cache
def kind_of(cls: type) -> type[Kind] | None:
    return next((_KINDS[_key(base)] for base in cls.__mro__ if _key(base) in _KINDS), None)


def as_record(value: Any) -> Any:
    """The record for a library's value. A value of no kind in the table stays as it is."""
    kind = kind_of(type(value))  # type: ignore[arg-type]
    return kind.of(value) if kind else value


def is_copied_exactly(value: object) -> bool:
    """Whether a copy can stand in for it. None can for a subclass, or for part of a graph."""
    package, name = _key(type(value))
    if (package, name) == ("torch", "Tensor"):
        return not value.requires_grad  # type: ignore[attr-defined]
    is_known = package in ("pandas", "datetime", "scipy", "numpy") or (package, name) in _KINDS
    return is_known and kind_of(type(value)) is not None  # type: ignore[arg-type]
