"""What the solution's run of a test showed, and so what a student's run is held to.

An ordinary test is easy to fool. An object can agree with whatever it is asked, an empty array is
close to everything, and one number broadcasts to any shape. So each of these counts only where the
solution gave one too. Results are known by their *origin*, such as `Model().fit().coef_`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from grader.protocol.changes import CONTAINERS, parts
from grader.protocol.compare import numbers_in
from grader.protocol.gradients import is_tensor
from grader.protocol.kinds import Sparse, Tensor, as_record, kind_of

_LAST_STEP = re.compile(r"(\.\w+|\(\)|\[\])$")
_STEPS = re.compile(r"\[[^]]*\]|\(\)|[^[(.]+")
_NUMBERS = {int, float, bool, np.float64}
_ITEMS_WITH_SHAPES = 8


class Reference:
    """`facts` are those that the solution's run found. Without them, this is that run."""

    def __init__(self, facts: Collection[str] | None) -> None:
        self._facts = facts
        self._found: set[str] = set()
        self._calls: dict[str, set[str]] = defaultdict(set)
        self._shapes: dict[str, list[tuple[int, ...]]] = defaultdict(list)
        self._blanks: list[tuple[str, str, list[str]]] = []
        # The names that a dict of arrays, such as a model's gradients, had on every call.
        self._keys: dict[str, set[str]] = {}
        for kind, *fields in (fact.split("\t") for fact in facts or ()):
            if kind == "shape":
                self._shapes[fields[0]].append(tuple(map(int, fields[1:])))
            elif kind == "keys":
                self._keys[fields[0]] = set(fields[1:])
            elif kind in ("empty", "NaN"):
                self._blanks.append((kind, fields[1], _STEPS.findall(fields[0])))

    @property
    def found(self) -> set[str]:
        """Calls need telling apart only where some of them gave a blank."""
        blanks = [fact.split("\t")[1] for fact in self._found if fact.startswith(("empty", "NaN"))]
        origins = (one for one in self._calls if any(blank.startswith(one) for blank in blanks))
        calls = {f"call\t{one}\t{call}" for one in origins for call in self._calls[one]}
        keys = {
            "\t".join(("keys", at, *sorted(names))) for at, names in self._keys.items() if names
        }
        return self._found | calls | keys

    def did(self, what: str, holds: Callable[[], object] = lambda: True) -> bool:
        """Whether the solution's run did this too. That run does it if it `holds`."""
        if self._facts is not None:
            return f"did\t{what}" in self._facts
        if answer := bool(holds()):
            self._found.add(f"did\t{what}")
        return answer

    def is_object(self, origin: str) -> bool:
        """A test may take a turn for a student's object that it did not take for the solution's."""
        if self.did(f"get {origin}"):
            return True
        parent = _LAST_STEP.sub("", origin)
        is_new = parent != origin and not self.is_value(origin) and not self.is_value(parent)
        return is_new and self.is_object(parent)

    def is_value(self, origin: str, holds: bool = False) -> bool:
        return self.did(f"copy {origin}", lambda: holds)

    def flaws(self, value: Any, origin: str, call: Callable[[], str]) -> dict[int, str]:
        """What is wrong with each part, by its `id`. `call` tells this call from others."""
        found, key = {}, None
        if self._facts is None:
            self._calls[origin].add(key := call())
        for path, part in _paths(value, origin):
            blank = _blank(part)
            if self._facts is None:
                self._record(path, part, blank, key or "")
            elif blank and not self._allows(blank, path, origin, key := key or call()):
                found[id(part)] = "is empty" if blank == "empty" else "holds NaN or is infinite"
            elif not blank and (flaw := self._broadcast(path, part)):
                found[id(part)] = flaw
        return found

    def absent(self, value: Any, origin: str) -> dict[int, set[str]]:
        """The names that each dict lacks, by its `id`. A loop over it would pass them by."""
        if self._facts is None or not self._keys:
            return {}
        dicts = ((path, part) for path, part in _paths(value, origin) if type(part) is dict)
        known = ((self._keys.get(path, set()), part) for path, part in dicts)
        return {id(part): names - part.keys() for names, part in known if part.keys() < names}

    def _record(self, path: str, part: Any, blank: str, call: str) -> None:
        if type(part) is dict and "__dict__" not in path:
            names = {key for key in part if type(key) is str and key.isidentifier()}
            arrays = {key for key in names if _is_floating(part[key]) and np.ndim(part[key])}
            self._keys[path] = self._keys.get(path, arrays) & arrays
        for kind in ("empty", "NaN") if part is None else filter(None, [blank]):
            self._found.add(f"{kind}\t{re.sub(r'[*][0-9]+', '', path)}\t{call}")
        if "[]" not in path and _is_floating(part):
            shape = getattr(part, "shape", ())
            self._found.add("\t".join(("shape", path.replace("*", ""), *map(str, shape))))

    def _allows(self, blank: str, path: str, origin: str, call: str) -> bool:
        steps = _STEPS.findall(re.sub(r"[*][0-9]+", "", path))
        is_known = f"call\t{origin}\t{call}" in (self._facts or ())
        return any(
            kind == blank
            and (other == call or not is_known)
            # NaN in a list of lists is NaN in an array, but a list of empty lists is not empty.
            and (len(known) <= len(steps) or blank == "NaN")
            and all(
                a == b or ("[]" in (a, b) and a[0] == b[0])
                for a, b in zip(known, steps, strict=False)
            )
            for kind, other, known in self._blanks
        )

    def _broadcast(self, path: str, part: Any) -> str:
        shapes = self._shapes.get(path.replace("*", ""))
        if not shapes or (got := _shape(part)) is None or _squeezed(got) in map(_squeezed, shapes):
            return ""
        for shape in (one for one in shapes if one != (1,)):
            if all(
                1 in pair or len(set(pair)) == 1
                for pair in zip(got[::-1], shape[::-1], strict=False)
            ):
                return f"has shape {got}, and should have shape {shape}"
        return ""


def _paths(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """A position in a list has a star, as the student's list may be in another order."""
    yield path, value
    if type(value) is dict:
        for key, item in value.items():
            is_name = type(key) is str and key.isidentifier()
            yield from _paths(item, f"{path}[{key if is_name else ''}]")
    elif type(value) is tuple or (type(value) is list and not _are_numbers(value)):
        for at, item in enumerate(value):
            step = f"{'*' * (type(value) is list)}{at}" if at < _ITEMS_WITH_SHAPES else ""
            yield from _paths(item, f"{path}[{step}]")


def _are_numbers(items: Any) -> bool:
    return _NUMBERS.issuperset(map(type, items))


def _blank(value: Any) -> str:
    """`empty`, `NaN` or neither."""
    kind: Any = type(value)
    if kind in (*CONTAINERS, set, frozenset, range, str, bytes):
        if not value or kind is not list or not _are_numbers(value):
            return "" if value else "empty"
        value = np.array(value, float)
    elif is_tensor(value):
        value = Tensor.of(value).values
    elif not (kind_of(kind) or issubclass(kind, float | complex | np.ndarray | np.generic)):
        return ""
    if 0 in getattr(value, "shape", ()):
        return "empty"
    return "NaN" * _has_nan(value.tocoo().data if kind_of(kind) is Sparse else value)


def _has_nan(value: Any) -> bool:
    """Infinities throughout count too, as their relative error is NaN."""
    name = type(value).__name__
    if hasattr(type(value), "isna"):
        return bool(np.any((value.to_frame() if name == "MultiIndex" else value).isna()))
    if kind_of(type(value)):  # type: ignore[arg-type]
        return name in ("NAType", "NaTType")
    if (array := np.asarray(value)).dtype == object:
        return any(_blank(one) for one in array.flat if type(one) is not str)
    is_infinite = array.dtype.kind in "fc" and array.size and np.isinf(array).all()
    return bool(is_infinite or np.any(array != array))


def _is_floating(value: Any) -> bool:
    if is_tensor(value):
        return bool(value.is_floating_point())
    is_array = issubclass(type(value), np.ndarray | np.generic) or type(value).__name__ == "Series"
    return type(value) is float or (is_array and value.dtype.kind == "f")


def _shape(value: Any) -> tuple[int, ...] | None:
    if type(value) is np.ndarray or is_tensor(value):
        return tuple(value.shape)
    if any(type(part).__name__ == "Handle" for part in parts(value)):
        return None
    numbers = numbers_in(as_record(value))
    return None if numbers is None else numbers.shape


def _squeezed(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]
