"""Properties of an input that wrong code often trips on, and how to take each away alone.

A hidden check differs from a public one in many ways. Only two inputs that differ in one property
can show that this one is to blame.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from grader.key.records import Trial
from grader.protocol.tables import Column, Frame, Index, Series

_LARGE = 30


class HardCase(NamedTuple):
    id: str
    hint: str
    # The arguments that differ in an input without the property.
    plainer: dict[str, Any]


def usual_trials(trials: Sequence[Trial]) -> list[Trial]:
    """Those of the first check that a student may see, so that a hint may tell their sizes."""
    shown = [one for one in trials if not (one.secret or one.check.test)]
    return [one for one in shown if one.check is shown[0].check]


def hard_cases(trial: Trial, usual: Sequence[Trial]) -> Iterator[HardCase]:
    """Those that take the least change come first."""
    args = trial.named_args
    for cause, (words, plain) in _PROPERTIES.items():
        for name, value in args.items():
            if (other := plain(value)) is not None:
                yield HardCase(cause, f"Wrong only when `{name}` {words}", {name: other})
    arrays = {name: one for name, one in args.items() if _is_array(one, "f")}
    if (largest := max((np.nanmax(abs(one)) for one in arrays.values()), default=0)) > _LARGE:
        hint = "Wrong only when the numbers are large. Look for an overflow, or a fixed limit."
        yield HardCase("large_input", hint, {name: one / largest for name, one in arrays.items()})
    for name, value in args.items():
        size, *others = {_width(one.named_args.get(name)) for one in usual} or [0]
        if not others and 1 < size < (now := _width(value)):
            noun = "items" if isinstance(value, list) else "columns"
            hint = (
                f"Wrong only when `{name}` has more than {size} {noun}. "
                "Is a size or an index written into your code? It must work for any size."
            )
            cut = {n: _cut(v, now, size) for n, v in args.items() if type(v) is type(value)}
            yield HardCase("one_size", hint, cut)


def _is_array(value: Any, kinds: str) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in kinds and value.size > 1


def _width(value: Any) -> int:
    """The number of features, or of layers."""
    if isinstance(value, list):
        return len(value) * all(isinstance(one, np.ndarray) for one in value)
    return int(value.shape[1]) if isinstance(value, np.ndarray) and value.ndim == 2 else 0


def _cut(value: Any, now: int, size: int) -> Any:
    if isinstance(value, list):
        return value[:size] if len(value) == now else value
    return value[..., :size] if value.shape[-1:] == (now,) else value


def _as_floats(value: Any) -> Any:
    return value.astype(float) if _is_array(value, "iu") else None


def _renumbered(value: Any) -> Any:
    if isinstance(value, Frame | Series) and not value.index.is_counting():
        return replace(value, index=Index.counting(len(value.index)))
    return None


def _relabelled(value: Any) -> Any:
    if not (_is_array(value, "iu") and value.ndim == 1):
        return None
    labels, numbers = np.unique(value, return_inverse=True)
    return numbers if len(labels) < len(value) and (numbers != value).any() else None


def _filled(value: Any) -> Any:
    if isinstance(value, Series):
        column = _filled(value.column)
        return column and replace(value, column=column)
    if isinstance(value, Frame):
        data = list(map(_filled, value.data))
        columns = tuple(new or old for new, old in zip(data, value.data, strict=True))
        return replace(value, data=columns) if any(data) else None
    if isinstance(value, Column):
        return None if (entries := _filled(value.values)) is None else Column(entries)
    has_gaps = _is_array(value, "f") and np.isnan(value).any()
    return np.nan_to_num(value, nan=1.0) if has_gaps else None


def _untied(value: Any) -> Any:
    if not (_is_array(value, "iuf") and value.ndim == 1):
        return None
    # Two values are a flag or a class, and are meant to repeat.
    has_ties = 2 < len(np.unique(value)) < len(value)
    return value + np.linspace(0, 0.01, len(value)) if has_ties else None


def _positive(value: Any) -> Any:
    return abs(value) if _is_array(value, "f") and (value < 0).any() else None


_PROPERTIES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "integer_storage": (
        "holds integers. A copy of it has an integer dtype, and drops fractions.",
        _as_floats,
    ),
    "index_labels": (
        "has an index other than 0, 1, 2... Its labels are lost, or are taken for positions.",
        _renumbered,
    ),
    "missing_values": ("has missing values (NaN).", _filled),
    "label_input": (
        "has labels that do not run 0, 1, 2... Is a label used as a position or a count?",
        _relabelled,
    ),
    "tied_input": ("has repeated values. Look at how equal values (ties) are treated.", _untied),
    "negative_input": ("has negative values.", _positive),
}
