"""Plain data as bytes: a JSON outline, then the raw bytes of its arrays, in order.

JSON claims no lengths and each raw byte is used once, so a small message cannot ask for a large
allocation. A list in the outline starts with a tag that says what it stands for. Python's and
NumPy's own types are written here, and those of other libraries as the records of `kinds`.
"""

import math
import numbers
import re
from collections import Counter
from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    Sequence,
    Set,
    ValuesView,
)
from itertools import accumulate, islice
from typing import Any

import msgspec
import numpy as np

from grader.limits import MIB, Limits
from grader.protocol.cells import Array, Kind, objects
from grader.protocol.kinds import RECORDS, Opaque, as_record, is_copied_exactly
from grader.protocol.recipes import Code, Imported, Seeded

_DTYPE = re.compile(r"b1|[iu][1248]|f[248]|c(8|16)|[mM]8\[(Y|M|W|D|h|m|s|ms|us|ns)\]")
_DTYPES: dict[str, np.dtype[Any]] = {}
_DTYPE_NAMES = {np.dtype(f"<{name}"): name for name in ("b1", "i8", "f4", "f8")}
_RECIPES = {"Code": Code, "Imported": Imported, "Seeded": Seeded}
_CONTAINERS = {list: "list", tuple: "tuple", set: "set", frozenset: "frozenset", slice: "slice"}
_BUILDERS: dict[str, type] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_EXACT = {type(None), bool, int, float, complex, str, bytes, dict, range, *_CONTAINERS}
_MALFORMED = (
    *(msgspec.DecodeError, ValueError, TypeError, LookupError),
    *(ArithmeticError, AttributeError, RecursionError),
)
_FLOATS = {float, np.float64}
_WHOLE = {int}
_MOST_BITS = 1000  # Such an integer still fits a float.
# In an array of text, these lengths stand for an entry that is missing.
_MISSING = {-1: None, -2: math.nan}

# Gives what to send in place of an object that cannot be copied, and the other way round.
Refer = Callable[[Any], Sequence[Any]]


class WireError(ValueError):
    """The bytes are not a value."""


class TooLarge(WireError):
    """A result is past the limit on its size or depth."""


def encode(value: object, limits: Limits | None = None, refer: Refer | None = None) -> bytes:
    """With `limits`, the value is a student's result. Without, it is the course's own.

    With `refer`, every value keeps its exact type or is referred to. Without, an object becomes
    the nearest plain value, such as a list for an iterator.
    """
    writer = _Writer(limits, refer)
    outline = msgspec.json.encode(writer.outline(value, 0))
    if limits and len(outline) > _max_outline(limits):
        raise TooLarge
    return b"".join([len(outline).to_bytes(4, "little"), outline, *writer.raw])


def decode(
    data: bytes | memoryview,
    limits: Limits | None = None,
    revive: bool = True,
    resolve: Callable[[Sequence[Any]], Any] | None = None,
    copy: bool = True,
) -> Any:
    """With `limits`, the bytes are untrusted, and nothing that they name is run or imported.

    Without `revive`, functions and libraries' values stay records that can be encoded again. So do
    untrusted values, unless there is a `resolve` to turn references into objects. Without
    `copy`, arrays are read-only views of the bytes.
    """
    end = 4 + outline_size(data)
    if limits and (end > 4 + _max_outline(limits) or len(data) > max_size(limits)):
        raise TooLarge
    reader = _Reader(data, end, limits, revive and (not limits or bool(resolve)), resolve, copy)
    try:
        value = reader.value(msgspec.json.decode(data[4:end]), 0, reader.revive)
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
    return 4 + _max_outline(limits) + limits.result_mib * MIB


def bounded(items: Iterable[Any], limits: Limits) -> list[Any]:
    """The items, which may never end."""
    most = _max_outline(limits) // 4
    if len(found := list(islice(items, most + 1))) > most:
        raise TooLarge
    return found


def _max_outline(limits: Limits) -> int:
    return max(MIB, limits.result_mib * MIB // 8)


class _Writer:
    def __init__(self, limits: Limits | None, refer: Refer | None) -> None:
        self.limits, self.refer = limits, refer
        self.raw: list[Any] = []
        self.bytes_left = limits.result_mib * MIB if limits else math.inf
        self.nodes_left = _max_outline(limits) // 4 if limits else math.inf

    def outline(self, value: Any, depth: int) -> Any:
        self.nodes_left -= 1
        if self.limits and (self.nodes_left < 0 or depth > self.limits.result_depth):
            raise TooLarge
        if type(value) is np.ndarray:
            return self._array(value, depth)
        if self.refer and type(value) not in _EXACT:
            return self._exact(value, depth, self.refer)
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else ["float", str(float(value))]
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
            return self._integer(int(value))
        if isinstance(value, str):
            return value.encode(errors="replace").decode()
        if isinstance(value, list) and value and self._are_floats(value):
            return ["floats", self._array(np.array(value), depth)[-1]]
        if isinstance(value, list | tuple):
            return self._items("list" if isinstance(value, list) else "tuple", value, depth)
        return self._other(value, depth)

    def _are_floats(self, items: list[Any]) -> bool:
        return ({float} if self.refer else _FLOATS).issuperset(map(type, items))

    def _integer(self, value: int) -> Any:
        if value.bit_length() > _MOST_BITS:
            return ["float", "inf" if value > 0 else "-inf"]
        return value if -(2**63) <= value < 2**63 else ["int", hex(value)]

    def _exact(self, value: Any, depth: int, refer: Refer) -> Any:
        if issubclass(type(value), np.generic) and type(value).__module__ == "numpy":
            return ["scalar", self._array(np.asarray(value), depth)]
        if issubclass(type(value), Kind | Code | Imported | Seeded) or is_copied_exactly(value):
            return self._other(value, depth)
        return self._items("ref", refer(value), depth)

    def _other(self, value: Any, depth: int) -> Any:
        if isinstance(value, Opaque):
            return ["object", value.kind]
        is_recipe = not self.limits and isinstance(value, Code | Imported | Seeded)
        record = as_record(value)
        if is_recipe or isinstance(record, Kind):
            # The parts of a record are not the student's nesting.
            fields = msgspec.structs.astuple(record)
            return [type(record).__name__, *(self.outline(part, depth) for part in fields)]
        if isinstance(value, Mapping):
            return self._items("dict", (part for item in value.items() for part in item), depth)
        if isinstance(value, Set) and not isinstance(value, KeysView | ItemsView):
            return self._items(_CONTAINERS.get(type(value), "set"), _in_order(value), depth)
        if isinstance(value, bytes):
            return ["bytes", self._array(np.frombuffer(value, np.uint8), depth)[-1]]
        if isinstance(value, slice) or (self.refer and isinstance(value, range)):
            return self._items(type(value).__name__, (value.start, value.stop, value.step), depth)
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, complex | np.complexfloating):
            array = self._array(np.array(value), depth)
            return ["complex", array] if self.refer else array
        if isinstance(value, numbers.Number) and not isinstance(value, np.timedelta64):
            return self.outline(_real(value), depth)
        if isinstance(value, np.ndarray) and hasattr(value, "mask"):
            return self._array(np.where(value.mask, np.nan, np.asarray(value)), depth)
        if hasattr(type(value), "__array__"):
            return self._array(np.asarray(value), depth)
        if isinstance(value, Sequence | Iterator | KeysView | ValuesView | ItemsView):
            return self._items("list", value, depth)
        return ["object", type(value).__name__]

    def _items(self, tag: str, items: Iterable[Any], depth: int) -> list[Any]:
        return [tag, *[self.outline(item, depth + 1) for item in items]]

    def _array(self, array: Array, depth: int) -> Any:
        self.bytes_left -= array.nbytes
        if self.bytes_left < 0:
            raise TooLarge
        if not (name := _DTYPE_NAMES.get(array.dtype)):
            if array.dtype.kind not in "iufcmM":
                return self._entries(array, depth)
            if not _DTYPE.fullmatch(name := array.dtype.str[1:]):
                name = {"c": "c16", "m": "m8[ns]", "M": "M8[ns]"}.get(array.dtype.kind, "f8")
            array = array.astype(f"<{name}", copy=False)
        self.raw.append(array.ravel().view(np.uint8))  # Not copied until all is joined.
        return ["array", name, *array.shape]

    def _entries(self, array: Array, depth: int) -> Any:
        """Text goes as one piece with the length of each entry, and other objects one by one."""
        entries = texts = array.ravel().tolist()
        if set(map(type, entries)) <= {str}:
            sizes = list(map(len, entries))
        elif all(type(one) is str or one is None or _is_nan(one) for one in entries):
            sizes = [len(one) if type(one) is str else -1 if one is None else -2 for one in entries]
            texts = [one for one in entries if type(one) is str]
        else:
            return ["objects", list(array.shape), self._items("list", entries, depth)]
        text = "".join(texts).encode(errors="replace")
        lengths = self._array(np.array(sizes, np.int32).reshape(array.shape), depth)
        return ["text", array.dtype.kind != "O", lengths, self._other(text, depth)]


def _is_nan(value: object) -> bool:
    return type(value) is float and math.isnan(value)


def _in_order(items: Set[Any]) -> Iterable[Any]:
    """So that equal sets give equal bytes."""
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=repr)


def _real(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


class _Reader:
    def __init__(
        self,
        data: bytes | memoryview,
        offset: int,
        limits: Limits | None,
        revive: bool,
        resolve: Callable[[Sequence[Any]], Any] | None,
        copy: bool,
    ) -> None:
        self.data, self.offset, self.limits = data, offset, limits
        self.revive, self.resolve, self.copy = revive, resolve, copy
        # For what takes more memory than it took bytes.
        self.room = 4 * limits.result_mib * MIB if limits else math.inf

    def value(self, node: Any, depth: int, revive: bool) -> Any:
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
        if tag == "bytes":
            return self._array("u1", *fields).tobytes()
        if tag == "objects":
            shape, items = fields
            entries = self.value(items, depth, revive)
            return objects(entries if type(entries) is list else None).reshape(_checked(shape))
        if tag in RECORDS:
            parts = [self.value(one, depth, False) for one in fields]
            return self._record(RECORDS[tag](*parts), revive)
        is_flat = tag in ("text", "scalar", "complex", "float", "int", "object")
        values = [self.value(field, depth + (not is_flat), revive) for field in fields]
        if self.limits and tag in ("set", "frozenset", "dict"):
            _require_distinct_hashes(values[:: 1 + (tag == "dict")])
        return _BUILDERS[tag](values) if tag in _BUILDERS else self._other(tag, values, revive)

    def _other(self, tag: str, values: list[Any], revive: bool) -> Any:
        match tag, values:
            case "dict", _:
                return dict(zip(values[::2], values[1::2], strict=True))
            case "float", [str("nan" | "inf" | "-inf") as spelling]:
                return float(spelling)
            case "int", [str(digits)] if len(digits) <= _MOST_BITS // 4 + 3:
                return int(digits, 16)
            case "text", [bool(is_fixed), np.ndarray() as lengths, bytes(text)]:
                return self._text(is_fixed, lengths, text.decode())
            case "object", [str(kind)]:
                return Opaque(kind)
            case "slice", [start, stop, step]:
                return slice(start, stop, step) if self.resolve else Opaque("slice")
            case "range", [int(start), int(stop), int(step)] if self.resolve:
                return self._range(range(start, stop, step))
            case "scalar" | "complex", [np.ndarray(shape=()) as array] if self.resolve:
                return array[()] if tag == "scalar" else complex(array)
            case "ref", _ if self.resolve:
                return self.resolve(values)
        if self.limits:
            raise WireError("unknown tag")
        recipe = _RECIPES[tag](*values)
        return recipe.revive() if revive else recipe

    def _record(self, record: Kind, revive: bool) -> Any:
        if not revive:
            return record
        self._take(8 * sum(getattr(record, "shape", ())))  # A sparse matrix indexes each row.
        try:
            return record.revive()
        except Exception as error:
            if not self.limits:
                raise
            raise WireError(error) from error

    def _range(self, numbers: range) -> range:
        self._take(len(numbers))
        return numbers

    def _take(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise TooLarge

    def _text(self, is_fixed: bool, lengths: Array, text: str) -> Array:
        if lengths.dtype != np.int32:
            raise WireError("not lengths")
        sizes = lengths.ravel().tolist()
        if (least := min(sizes, default=0)) < (0 if is_fixed else min(_MISSING)):
            raise WireError("not lengths")
        ends = list(accumulate(sizes if least >= 0 else (max(size, 0) for size in sizes)))
        if (ends[-1] if ends else 0) != len(text):
            raise WireError("the text does not fit its lengths")
        self._take(4 * len(sizes) * max(sizes, default=0) if is_fixed else 0)
        pairs = zip(sizes, ends, strict=True)
        entries = [text[end - size : end] if size >= 0 else _MISSING[size] for size, end in pairs]
        return (np.array(entries, str) if is_fixed else objects(entries)).reshape(lengths.shape)

    def _array(self, dtype: str, *shape: Any) -> Array:
        if dtype not in _DTYPES and _DTYPE.fullmatch(dtype):
            _DTYPES[dtype] = np.dtype(f"<{dtype}")
        # This is a view, which NumPy refuses unless the bytes are there.
        view: Array = np.ndarray(_checked(shape), _DTYPES[dtype], self.data, self.offset)
        self.offset += view.nbytes
        return view.copy() if self.copy else view


def _require_distinct_hashes(keys: Sequence[Any]) -> None:
    """Keys that were chosen to collide take quadratic time to store."""
    if len(keys) > 1000 and Counter(map(hash, keys)).most_common(1)[0][1] > 1000:
        raise TooLarge


def _checked(shape: Sequence[Any]) -> Sequence[int]:
    # NumPy refuses any other size that is not one.
    if len(shape) > 32 or not _WHOLE.issuperset(map(type, shape)) or min(shape, default=0) < 0:
        raise WireError("not a shape")
    # An empty array has no bytes to pay for its other axes, so they are bounded apart.
    if 0 in shape and math.prod(filter(None, shape)) > 10_000:
        raise TooLarge
    return shape
