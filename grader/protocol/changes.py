"""Noticing that a value has changed, and repeating the change on its copy in another process."""

import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from grader.protocol import wire
from grader.protocol.cells import require
from grader.protocol.kinds import Tensor, kind_of

CONTAINERS = (list, tuple, dict)
_MOST_ITEMS_APART = 64
# Up to this size, a copy is quicker than a checksum.
_SMALL_BYTES = 16_000
_SCALARS = {int, float, complex, str, bool, type(None), np.float64, np.int64, np.bool_}


def parts(value: Any, depth: int = 0) -> Iterator[Any]:
    """The value and all that its containers hold."""
    yield value
    if type(value) in CONTAINERS and depth < 16:
        for item in value.values() if type(value) is dict else value:
            yield from parts(item, depth + 1)


def is_mutable(value: Any) -> bool:
    kind: Any = type(value)
    return kind in (list, dict, set, np.ndarray) or (
        kind.__name__ in ("DataFrame", "Series", "Tensor") and kind_of(kind) is not None
    )


def can_change(value: Any) -> bool:
    return any(map(can_change, value)) if type(value) is tuple else is_mutable(value)


def fingerprint(value: Any, depth: int = 0) -> object:
    """It differs once the value has changed. Objects that are not data count by their identity."""
    kind: Any = type(value)
    if kind is np.ndarray and not value.dtype.hasobject:
        is_small = value.nbytes < _SMALL_BYTES
        content = value.tobytes() if is_small else zlib.crc32(value.ravel().view(np.uint8))
        return value.shape, value.dtype, content
    if kind in _SCALARS:
        return value if value == value else "nan"
    if kind is list and _SCALARS.issuperset(map(type, value)):
        return value.copy()
    if kind in CONTAINERS and len(value) <= _MOST_ITEMS_APART and depth < 4:
        return [fingerprint(item, depth + 1) for item in (value.items() if kind is dict else value)]
    if kind.__name__ in ("DataFrame", "Series") and kind_of(kind):
        with suppress(Exception):  # An entry may be any object, and pandas may drop its shortcut.
            return _of_table(value)
    try:
        if kind_of(kind) is Tensor:
            return fingerprint(Tensor.of(value).values)
        is_data = kind in (*CONTAINERS, set, np.ndarray) or kind_of(kind)
        return zlib.crc32(wire.encode(value, None, lambda one: [id(one)])) if is_data else id(value)
    except Exception:  # It has been changed into something that cannot be sent.
        return None


def _of_table(table: Any) -> object:
    """Encoding a table would take longer than most functions of it do."""
    columns = table._iter_column_arrays() if table.ndim == 2 else [table.array]
    names = [tuple(axis.names) for axis in table.axes], table.ndim == 1 and table.name
    return repr(names), list(map(_of_column, (*table.axes, *columns)))


def _of_column(column: Any) -> object:
    plain = np.asarray(column)
    if plain.dtype.hasobject:
        entries = plain.tolist()
        require(_SCALARS.issuperset(map(type, entries)))
        return type(column.dtype), column.dtype, zlib.crc32(ascii(entries).encode())
    return type(column.dtype), column.dtype, fingerprint(plain)


def overwrite(target: Any, new: Any) -> bool:
    """Make `target` equal to `new` in place, and its parts too. False if that cannot be done."""
    kind = type(target)
    if kind is not type(new) or not can_change(target):
        return False
    if kind is tuple:
        return len(target) == len(new) and all(
            overwrite(old, item) or fingerprint(old) == fingerprint(item)
            for old, item in zip(target, new, strict=True)
        )
    if kind is list:
        pairs = zip(target, new, strict=False)
        kept = [old if overwrite(old, item) else item for old, item in pairs]
        target[:] = kept + new[len(kept) :]
    elif kind in (dict, set):
        if kind is dict:
            new = {k: target[k] if overwrite(target.get(k), v) else v for k, v in new.items()}
        target.clear()
        target.update(new)
    elif kind.__name__ in ("DataFrame", "Series"):
        target._update_inplace(new)  # What pandas itself calls for `inplace=True`.
    elif (target.shape, target.dtype) != (new.shape, new.dtype):
        return False
    elif kind is not np.ndarray:
        target.data.copy_(new.data)
    elif target.flags.writeable:
        target[...] = new
    return True


class RandomStates:
    """The global generators of `random`, NumPy and torch, which both sides keep in step."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def changes(self) -> dict[str, Any]:
        states: dict[str, Any] = {"random": random.getstate(), "numpy": np.random.get_state()}
        if torch := sys.modules.get("torch"):
            states["torch"] = (torch.get_rng_state().numpy(),)
        before, self._seen = self._seen, {name: digest(one) for name, one in states.items()}
        changed = {
            name: one for name, one in states.items() if before.get(name) != self._seen[name]
        }
        if own := changed.get("random"):  # Its 625 numbers would be sent one by one.
            changed["random"] = own[0], np.array(own[1]), own[2]
        return changed

    def set(self, name: str, state: Any) -> None:
        if name == "random":
            random.setstate(state := (state[0], tuple(state[1].tolist()), state[2]))
        elif name == "numpy":
            require(0 <= state[2] <= len(state[1]) == 624)  # NumPy does not check this position.
            np.random.set_state(state)
        elif torch := sys.modules.get("torch"):
            torch.set_rng_state(torch.from_numpy(state[0]))
        self._seen[name] = digest(state)


def digest(state: Any) -> int:
    """Of a generator's state. It is the same in every process."""
    numbers = (one for one in state if one is not None and type(one) is not str)
    return hash(tuple(zlib.crc32(one.data) if type(one) is np.ndarray else one for one in numbers))
