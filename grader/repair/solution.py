"""The solution's intermediate values on one input, and which of the student's are among them."""

from collections import defaultdict
from typing import Any

from grader.protocol import wire
from grader.repair.fit import Input
from grader.repair.sites import Site
from grader.repair.trace import Trace, Values


class Solution:
    """A value goes by the number of the first expression that gives it."""

    def __init__(self, given: Input) -> None:
        self.expressions = given.case.intermediates
        self.values = [
            Values([wire.decode(one, resolve=list) for one in expression.values])
            for expression in self.expressions
        ]
        # For each different value, all the expressions that give it.
        self.places: dict[int, list[int]] = {}
        self._by_size = defaultdict[int, list[int]](list)
        for at, one in ((at, one) for at, one in enumerate(self.values) if one.each):
            if (first := self.find(one)) is None:
                self._by_size[one.size].append(first := at)
            self.places.setdefault(first, []).append(at)

    def find(self, own: Values) -> int | None:
        return next((at for at in self._by_size[own.size] if own.is_like(self.values[at])), None)

    def has(self, site: Site, own: Values) -> bool:
        first = self.find(own)
        same = (self.values[at].each[0] for at in (() if first is None else self.places[first]))
        return any(_is_laid_out_alike(site, own.each[0], one) for one in same)

    def shared(self, trace: Trace) -> set[int]:
        """Of two repairs, the one that leads through more of these is the more natural."""
        return {at for at in map(self.find, trace.values()) if at is not None}


def _is_laid_out_alike(site: Site, own: Any, right: Any) -> bool:
    """Where the same numbers could mean something else: with many axes, or in named columns."""
    if site.value.type == "DataFrame" and hasattr(right, "columns"):
        return list(own.columns) == list(right.columns)
    mine, theirs = ([n for n in getattr(one, "shape", ()) if n != 1] for one in (own, right))
    return site.ndim < 3 or mine == theirs
