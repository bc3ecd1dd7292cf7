"""Plain data as bytes: a JSON outline, then the raw numbers of its arrays, in order.

JSON claims no lengths and each raw byte is used once, so a small message cannot ask for a large
allocation. A list in the outline starts with a tag that says what it stands for.
"""

import math
import numbers
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from grader.limits import MIB, Limits
from grader.protocol.recipes import Code, Imported, Seeded

MAX_OUTLINE = MIB
_DTYPES = {
    name: np.dtype(f"<{name}")
    for name in ("b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c16")
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
_RECIPES = {"Code": Code, "Imported": Imported, "Seeded": Seeded}
_MALFORMED = (msgspec.DecodeError, ValueError, TypeError, KeyError, OverflowError, RecursionError)
_FLOATS = {float, np.float64}


class WireError(ValueError):
    """The bytes are not a value."""


class TooLarge(WireError):
    """A result is past the limit on its size or depth."""


class Opaque(Struct, frozen=True):
    """Stands for an object that is not plain data. It equals no expected value."""

    kind: str

    def __repr__(self) -> str:
        return f"<{self.kind}>"


def encode(value: object, limits: Limits | None = None) -> bytes:
    """With `limits`, the value is a learner's result. Without, it is the course's own."""
    writer = _Writer(limits)
    outline = msgspec.json.encode(writer.outline(value, 0))
    if limits and len(outline) > MAX_OUTLINE:
        raise TooLarge
    return b"".join([len(outline).to_bytes(4, "little"), outline, *writer.raw])


def decode(data: bytes | memoryview, limits: Limits | None = None, revive: bool = True) -> Any:
    """With `limits`, the bytes are untrusted, and nothing in them is run or imported.

    Without `revive`, functions and generators stay recipes that can be encoded again.
    """
    end = 4 + outline_size(data)
    if limits and (end > 4 + MAX_OUTLINE or len(data) > max_size(limits)):
        raise TooLarge
    reader = _Reader(data, end, limits, revive)
    try:
        value = reader.value(msgspec.json.decode(data[4:end]), 0)
    except WireError:
        raise
    except _MALFORMED as error:
        raise WireError(error) from error
    if reader.offset != len(data):
        raise WireError("the raw bytes do not fit the outline")
    return value


def outline_size(data: bytes | memoryview) -> int:
    return int.from_bytes(data[:4], "little")


def max_size(limits: Limits) -> int:
    return 4 + MAX_OUTLINE + limits.result_mib * MIB


class _Writer:
    def __init__(self, limits: Limits | None) -> None:
        self.limits = limits
        self.raw: list[bytes] = []
        self.bytes_left = limits.result_mib * MIB if limits else math.inf
        self.nodes_left = MAX_OUTLINE // 4 if limits else math.inf

    def outline(self, value: Any, depth: int) -> Any:
        self.nodes_left -= 1
        if self.limits and (self.nodes_left < 0 or depth > self.limits.result_depth):
            raise TooLarge
        if type(value) is np.ndarray:
            return self._array(value, depth)
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else ["float", str(float(value))]
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int | np.integer):
            return int(value) if -(2**63) <= value < 2**63 else self.outline(_real(value), depth)
        if isinstance(value, str):
            return value.encode(errors="replace").decode()
        if isinstance(value, list) and value and _FLOATS.issuperset(map(type, value)):
            return ["floats", self._array(np.array(value), depth)[-1]]
        if isinstance(value, list | tuple):
            return self._items("list" if isinstance(value, list) else "tuple", value, depth)
        return self._other(value, depth)

    def _other(self, value: Any, depth: int) -> Any:
        if isinstance(value, Mapping):
            return self._items("dict", (part for item in value.items() for part in item), depth)
        if not self.limits and isinstance(value, Code | Imported | Seeded):
            return self._items(type(value).__name__, msgspec.structs.astuple(value), depth)
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, complex | np.complexfloating):
            return self._array(np.array(value), depth)
        if isinstance(value, numbers.Number):
            return self.outline(_real(value), depth)
        if isinstance(value, np.ndarray) and hasattr(value, "mask"):
            return self._array(np.where(value.mask, np.nan, np.asarray(value)), depth)
        if hasattr(type(value), "__array__"):
            return self._array(np.asarray(value), depth)
        if isinstance(value, Sequence | Set | Iterator | MappingView) and not isinstance(
            value, bytes
        ):
            return self._items("list", value, depth)
        return ["object", type(value).__name__]

    def _items(self, tag: str, items: Any, depth: int) -> list[Any]:
        return [tag, *[self.outline(item, depth + 1) for item in items]]

    def _array(self, array: np.ndarray[Any, Any], depth: int) -> Any:
        self.bytes_left -= array.nbytes
        if self.bytes_left < 0:
            raise TooLarge
        if array.dtype not in _DTYPE_NAMES:
            if array.dtype.kind not in "iufc":
                return self.outline(array.tolist(), depth + 1)
            array = array.astype("<c16" if array.dtype.kind == "c" else "<f8")
        self.raw.append(array.tobytes())
        return ["array", _DTYPE_NAMES[array.dtype], *array.shape]


def _real(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


class _Reader:
    def __init__(
        self, data: bytes | memoryview, offset: int, limits: Limits | None, revive: bool
    ) -> None:
        self.revive = revive
        self.data = data
        self.offset = offset
        self.limits = limits

    def value(self, node: Any, depth: int) -> Any:
        if self.limits and depth > self.limits.result_depth:
            raise TooLarge
        if type(node) is not list:
            if type(node) is dict or (type(node) is int and not -(2**63) <= node < 2**63):
                raise WireError("not plain data")
            return node
        tag, *fields = node
        if tag == "array":
            return self._array(*fields)
        if tag == "floats":
            return self._array("f8", *fields).ravel().tolist()
        values = [self.value(field, depth + 1) for field in fields]
        match tag, values:
            case "tuple", _:
                return tuple(values)
            case "list", _:
                return values
            case "float", [str("nan" | "inf" | "-inf") as spelling]:
                return float(spelling)
            case "dict", _:
                return dict(zip(values[::2], values[1::2], strict=True))
            case "object", [str(kind)]:
                return Opaque(kind)
        if self.limits:
            raise WireError("unknown tag")
        recipe = _RECIPES[tag](*values)
        return recipe.revive() if self.revive else recipe

    def _array(self, dtype: str, *shape: Any) -> np.ndarray[Any, Any]:
        if len(shape) > 32 or -1 in shape:  # NumPy refuses any other size that is not one.
            raise WireError("not a shape")
        # An empty array has no bytes to pay for its other axes, so they are bounded apart.
        if 0 in shape and math.prod(filter(None, shape)) > 10_000:
            raise TooLarge
        # This is a view, which NumPy refuses unless the bytes are there.
        view: np.ndarray[Any, Any] = np.ndarray(shape, _DTYPES[dtype], self.data, self.offset)
        self.offset += view.nbytes
        return view.copy()
