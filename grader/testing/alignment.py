"""Arithmetic on tables whose labels differ.

pandas puts NaN where only one side has a label, and `max`, `sum` and `mean` then skip it. So
`(got - expected).abs().max() < 1e-9` would hold of a table with almost any labels and values.
"""

import sys
import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from grader.testing.handles import Doubt
from grader.testing.reference import Reference

_OPERATIONS = ("__sub__", "__add__", "__mul__", "__truediv__", "sub", "subtract", "div", "truediv")
_thread = threading.local()


def watch_alignment(reference: Reference) -> None:
    """From now on in this thread, labels may differ only where they did for the solution."""
    if pandas := sys.modules.get("pandas"):
        _thread.reference = reference
        _guard(pandas)


@cache
def _guard(pandas: Any) -> None:
    tables = (pandas.Series, pandas.DataFrame)
    for table in tables:
        for name in _OPERATIONS:
            setattr(table, name, _guarded(getattr(table, name), tables))


def _guarded(operation: Callable[..., Any], tables: tuple[type, ...]) -> Callable[..., Any]:
    @wraps(operation)
    def method(left: Any, other: Any, *rest: Any, **options: Any) -> Any:
        result, reference = operation(left, other, *rest, **options), vars(_thread).get("reference")
        if reference and type(other) in tables and type(result) in tables:
            is_wider = any(
                type(one) is type(result) and one.size < result.size for one in (left, other)
            )
            if is_wider and result.isna().any(axis=None):
                _require_expected(reference, left, other)
        return result

    return method


def _require_expected(reference: Reference, left: Any, right: Any) -> None:
    if reference.did(f"misalign in {sys._getframe(2).f_code.co_name}"):
        return
    pairs = zip(left.axes[::-1], right.axes[::-1], strict=False)
    odd = [label for a, b in pairs for label in (*a[~a.isin(b)][:1], *b[~b.isin(a)][:1])]
    which = f" Only one of them has {odd[0]!r}." if odd else ""
    raise Doubt(f"The labels of the two tables differ.{which}")
