"""One case, and how near a result comes to its right one."""

import copy
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from grader.protocol import wire
from grader.protocol.cells import Array, agreement, is_numeric
from grader.protocol.compare import Mismatch, conform, require_close, standard
from grader.protocol.search import Case
from grader.protocol.tables import Frame, Series
from grader.repair.functions import Function

# Between `SHAPED` and `SCALED`, more and more entries are right.
RAISED, RETURNED, SHAPED, SCALED, RIGHT = 0, 1, 2, 3, 4
NOT_FINITE = SHAPED - 0.5
PLAIN = (np.ndarray, np.float64, np.int64, float, int, bool, str, type(None))


class Fit(NamedTuple):
    """It has a level for each item of a tuple or a dict, or each column, or else just one."""

    levels: tuple[float, ...]
    # Relative errors, which tell one wrong result from another. Zero for what is not numbers.
    distances: tuple[float, ...] = ()
    # The functions and the indices of the lines that raised, the deepest last.
    raised: tuple[tuple[Function, int], ...] = ()
    error: type | None = None

    @property
    def is_right(self) -> bool:
        return min(self.levels) == RIGHT

    def is_step_from(self, old: "Fit") -> bool:
        """Another result that is no worse, or else an exception on a later line."""
        if self.error:
            return bool(self.raised and old.raised) and self.raised[0][1] > old.raised[0][1]
        pairs = zip(self.levels, old.levels, strict=True)
        return self != old and all(int(a) >= int(b) for a, b in pairs)


class Input:
    """A case, decoded when it is first needed."""

    def __init__(self, number: int, case: Case) -> None:
        self.number, self.case, self.size = number, case, len(case.request)

    @cached_property
    def _request(self) -> Any:
        return wire.decode(self.case.request)

    def request(self) -> tuple[Any, Sequence[Any]]:
        """The check's script, and arguments that no run has touched."""
        script, arguments = self._request
        return script, [one.copy() if type(one) is np.ndarray else _fresh(one) for one in arguments]

    @cached_property
    def _expected(self) -> Any:
        return self.case.expected and standard(wire.decode(self.case.expected, revive=False))

    @cached_property
    def parts(self) -> list[Any]:
        expected = self._expected
        if self._is_table:
            return list(expected.arrays())
        if self.case.is_judged or not (isinstance(expected, tuple | dict) and expected):
            return [expected]
        return list(expected.values() if isinstance(expected, dict) else expected)

    @cached_property
    def _is_table(self) -> bool:
        is_table = isinstance(self._expected, Frame | Series) and self._expected.arrays()
        return bool(is_table) and not (self.case.is_judged or self.case.options[1])

    def fit(self, value: Any) -> Fit:
        expected, count = self._expected, len(self.parts)
        if self._is_table:
            return self._fit_table(value)
        if self.parts[0] is expected:
            items = [value]
        elif isinstance(expected, dict):
            items = [value.get(key) for key in expected] if isinstance(value, dict) else []
        else:
            items = list(value) if isinstance(value, tuple | list) or np.ndim(value) else []
        if len(items) != count:
            return Fit((RETURNED / 2,) * count)
        levels, distances = zip(*map(self._fit_part, items, self.parts), strict=True)
        return Fit(levels, distances)

    def _fit_table(self, value: Any) -> Fit:
        try:
            columns = conform(value, self._expected, *self.case.options).arrays()
        except (Mismatch, ValueError):
            return Fit((RETURNED,) * len(self.parts), (0,) * len(self.parts))
        levels, distances = zip(*map(self._fit_column, columns, self.parts), strict=True)
        return Fit(levels, distances)

    def _fit_column(self, got: Array, expected: Array) -> tuple[float, float]:
        if (close := agreement(got, expected, self.case.tolerance)).all():
            return RIGHT, 0
        if is_numeric(got) and is_numeric(expected) and (np.isnan(got) == np.isnan(expected)).all():
            return self._fit_numbers(*(np.nan_to_num(one.real * 1.0) for one in (got, expected)))
        has_new_gaps = is_numeric(got) and is_numeric(expected) and np.isnan(got[~close]).any()
        return NOT_FINITE if has_new_gaps else SHAPED + float(close.mean()), 0

    def _fit_part(self, value: Any, expected: Any) -> tuple[float, float]:
        level = RETURNED
        try:
            got, level = conform(value, expected, *self.case.options), SHAPED
            if _are_numbers(got) and _are_numbers(expected) and got.shape == expected.shape:
                return self._fit_numbers(got, expected)
            require_close(got, expected, self.case.tolerance)
        except (Mismatch, ValueError):
            return level, 0
        return RIGHT, 0

    def _fit_numbers(self, got: Array, expected: Array) -> tuple[float, float]:
        close = int(np.count_nonzero(self.case.tolerance.accepts(got, expected)))
        if close == expected.size:
            return RIGHT, 0
        a, b = got.ravel(), expected.ravel()
        aa, ab, bb = float(a.dot(a)), float(a.dot(b)), float(b.dot(b))
        if not math.isfinite(aa + bb):
            return NOT_FINITE, 0
        distance = round((aa - 2 * ab + bb) / (aa + bb or 1), 12)
        is_scaled = ab * ab > (1 - 1e-12) * aa * bb
        if is_scaled and (b.size > 1 or round(abs(ab / bb), 5) in self._usual_factors):
            return SCALED, distance
        return SHAPED + close / b.size, distance

    @cached_property
    def _usual_factors(self) -> set[float]:
        """Any two numbers are in proportion, so for a single one only these factors count."""
        sizes = {1, *(size for one in self._request[1] for size in getattr(one, "shape", ()))}
        factors = [size * half for size in sizes - {0} for half in (0.5, 1, 2)]
        return {round(factor**power, 5) for factor in factors for power in (1, -1)}


def _fresh(value: Any) -> Any:
    return value if type(value) in PLAIN else copy.deepcopy(value)


def is_beyond_luck(expected: Any) -> bool:
    """A count or a label can come out right by chance."""
    return not _are_numbers(expected) or bool(np.any(expected % 1))


def _are_numbers(value: Any) -> bool:
    return type(value) is np.ndarray and value.dtype.kind in "if"
