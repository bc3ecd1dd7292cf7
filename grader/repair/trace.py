"""What each expression of the student's gave on one input, and what that alone shows."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from grader.protocol import wire
from grader.protocol.cells import Array
from grader.protocol.search import MOST_EVALUATIONS, Fault
from grader.repair.bench import Bench
from grader.repair.fit import Input
from grader.repair.sites import UNKNOWN, Draft, Site, Value

_MOST_ITEMS = 10_000
_AVERAGES = ("mean", "average", "median", "std", "var")
_UNDEFINED = {"log": "log_undefined", "log2": "log_undefined", "sqrt": "root_undefined"}


class Values:
    """All that one expression gave during a run."""

    def __init__(self, each: Sequence[Any]) -> None:
        self.each = each

    @cached_property
    def numbers(self) -> Array | None:
        with suppress(Exception):
            return np.concatenate([as_array(one).ravel() for one in self.each])
        return None

    @property
    def size(self) -> int:
        return -1 if self.numbers is None else self.numbers.size

    def is_like(self, other: "Values") -> bool:
        """The same numbers, however they are split up or shaped, or else the same first value."""
        if self.size != other.size:
            return False
        if self.numbers is None or other.numbers is None:
            return self._encoded == other._encoded
        a, b = self.numbers, other.numbers
        # Single precision rounds differently with each way to write a formula.
        return bool(np.all((abs(a - b) <= 1e-6 + 1e-5 * abs(b)) | (a == b) | ((a != a) & (b != b))))

    @cached_property
    def _encoded(self) -> object:
        with suppress(Exception):
            return wire.encode(self.each[:1])
        return object()


# In the order of their first evaluation, so an operand comes before what uses it.
Trace = dict[Site, Values]


def as_array(value: Any) -> Array:
    if not _is_numeric(value):
        raise TypeError
    return np.asarray(value.detach() if hasattr(value, "detach") else value, float)


def _is_numeric(value: Any) -> bool:
    """NumPy would index another object, such as `np.c_`, without end."""
    if isinstance(value, list | tuple | range):
        return len(value) <= _MOST_ITEMS and all(map(_is_numeric, value))
    return isinstance(value, int | float) or hasattr(value, "__array__")


def snapshot(value: Any) -> Any:
    is_table = type(value).__name__ in ("Series", "DataFrame")
    return value.copy() if is_table or type(value) in (np.ndarray, list, dict) else value


def traced(bench: Bench, drafts: Sequence[Draft], one: Input) -> Trace:
    seen: dict[Site, list[Any]] = defaultdict(list)

    def keep(site: Site, value: Any) -> Any:
        if site.value is UNKNOWN:
            site.value = Value.of(value)
        if len(seen[site]) <= MOST_EVALUATIONS:
            seen[site].append(snapshot(value))
        return value

    bench.run_watched(drafts, one, keep)
    return {site: Values(each) for site, each in seen.items()}


def undefined_value(trace: Trace) -> tuple[Site, Fault] | None:
    """The one operation that makes NaN or infinity out of ordinary numbers."""
    found = [(site, fault) for site in trace for fault in _why_undefined(site, trace)]
    return found[0] if len({site.index for site, _ in found}) == 1 else None


def _why_undefined(site: Site, trace: Trace) -> Iterator[Fault]:
    with suppress(TypeError, ValueError, IndexError):
        results = enumerate(trace[site].each)
        turn = next((at for at, one in results if not np.isfinite(as_array(one)).all()), None)
        if turn is None:
            return
        numeric = (one for one in trace if trace[one].numbers is not None)
        operands = [one for one in numeric if operation_on(one) is site]
        if not operands:
            return
        given = {one: as_array(trace[one].each[turn]) for one in operands}
        if not all(np.isfinite(one).all() for one in given.values()):
            return
        first, last = operands[0], operands[-1]
        match site.node:
            case ast.BinOp(_, ast.Div(), right) if last.node is right and not given[last].all():
                yield "divides_by_zero", last.text, site.text
            case ast.Call(ast.Attribute(_, name) | ast.Name(name)):
                if name in _AVERAGES and not given[first].size:
                    yield "empty_average", first.text, name
                elif name in _UNDEFINED or name == "exp":
                    yield _UNDEFINED.get(name, "overflows"), site.text


def operation_on(site: Site) -> Site | None:
    """What it is an operand of. The owner of a method is one of the call."""
    return site.parent.parent if site.parent and site.parent.is_called else site.parent
