"""Finding the first wrong value, where no small edit repairs the code.

Each expression in turn is given the values of one of the solution's. The first for which that makes
every result right is the place at which the work leaves the right path.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, product
from typing import Any, NamedTuple

import numpy as np

from grader.protocol import wire
from grader.protocol.cells import Array
from grader.protocol.search import MOST_EVALUATIONS, Fault, Intermediate
from grader.repair.bench import Bench, Spent
from grader.repair.fit import Input
from grader.repair.search import Search
from grader.repair.sites import Draft, Site
from grader.repair.suspects import computes
from grader.scorecard import Place

_MISSING = {"+": "missing_term", "-": "missing_term", "*": "missing_factor"}
_MISSING |= {"/": "missing_division", "compare": "missing_comparison"}
_MISSING |= dict.fromkeys(("sum", "mean"), "missing_reduction")
_FEWEST_INPUTS = 2
# Takes the student's own value of an expression, and gives the one to use.
Feed = Callable[[Any], Any]


class Values:
    """All that one expression gave during a run."""

    def __init__(self, each: Sequence[Any]) -> None:
        self.each = each

    @cached_property
    def numbers(self) -> Array | None:
        with suppress(Exception):
            return np.concatenate([_as_array(one).ravel() for one in self.each])
        return None

    @cached_property
    def key(self) -> object:
        """Equal for the same numbers, however they are split up or shaped."""
        if self.numbers is not None:
            return (np.round(self.numbers, 5) + 0.0).tobytes()
        with suppress(Exception):
            return wire.encode(self.each[:1])
        return object()


def _as_array(value: Any) -> Array:
    if isinstance(value, str):
        raise TypeError
    return np.asarray(value.detach() if hasattr(value, "detach") else value, float)


def _unchanged(own: Any) -> Any:
    return own


def _as_they_are(right: Values) -> Feed:
    turns = count()
    return lambda own: right.each[next(turns) % len(right.each)]


def _in_pieces(right: Values, order: Any = "C") -> Feed:
    """A loop takes in pieces what the solution computes at once, or the reverse."""
    assert right.numbers is not None
    numbers = right.numbers if order == "C" else _as_array(right.each[0]).ravel(order)
    used = 0

    def feed(own: Any) -> Any:
        nonlocal used
        array = _as_array(own)
        piece = numbers.take(range(used, used + array.size), mode="wrap").reshape(array.shape)
        used += array.size
        if type(own).__name__ == "Tensor":
            return sys.modules["torch"].as_tensor(piece).to(own.dtype)
        if type(own).__name__ in ("Series", "DataFrame"):
            return type(own)(piece, *own.axes)
        is_whole = np.asarray(own).dtype.kind in "biu" and not np.any(piece % 1)
        return piece.astype(int if is_whole else float)[()]

    return feed


def _by_columns(right: Values) -> Feed:
    return _in_pieces(right, "F")


def _feeds(own: Values, right: Values) -> Iterator[Callable[[Values], Feed]]:
    """The ways in which the right values could stand in for the student's."""
    sizes = [one.numbers.size for one in (own, right) if one.numbers is not None]
    is_alike = len(sizes) == 2 or type(own.each[0]) is type(right.each[0])
    if len(sizes) == 2 and sizes[0] == sizes[1]:
        yield _in_pieces
        yield from [_by_columns] * (len(right.each) == 1 and np.ndim(right.each[0]) == 2)
    elif is_alike and len(right.each) in (1, len(own.each)):
        yield _as_they_are


class Departure(NamedTuple):
    place: Place | None
    faults: tuple[Fault, ...]


class Substitution:
    def __init__(self, bench: Bench, drafts: Sequence[Draft], inputs: Sequence[Input]) -> None:
        """The code fails on the first of `inputs`."""
        self._bench, self._drafts, self._inputs = bench, drafts, inputs
        self._solution = inputs[0].case.intermediates
        self._right = [_decoded(one) for one in self._solution]
        seen: dict[Site, list[Any]] = defaultdict(list)

        def keep(site: Site, value: Any) -> Any:
            if len(seen[site]) <= MOST_EVALUATIONS:
                seen[site].append(_copy(value))
            return value

        bench.run_watched(drafts, inputs[0], keep)
        # In the order of their first evaluation, so an operand comes before what uses it.
        self._own = {site: Values(each) for site, each in seen.items()}
        self._known = {one.key for one in self._right if one.each}

    def departure(self) -> Departure | None:
        distinct = {one.key: at for at, one in reversed([*enumerate(self._right)]) if one.each}
        for (site, own), at in product(self._own.items(), sorted(distinct.values())):
            if own.key == self._right[at].key or len(own.each) > MOST_EVALUATIONS:
                continue
            if any(self._cures(site, at, feed) for feed in _feeds(own, self._right[at])):
                return Departure(self._place(site), tuple(self._faults(site, at))[:1])
        return None

    def _cures(self, site: Site, at: int, feeding: Callable[[Values], Feed]) -> bool:
        for one in self._inputs:
            right = (
                self._right[at] if one is self._inputs[0] else _decoded(one.case.intermediates[at])
            )
            feed = feeding(right) if right.each else _unchanged  # An input may not reach it.

            def see(seen: Site, value: Any, feed: Feed = feed) -> Any:
                return _copy(feed(value)) if seen is site else value

            if not self._bench.run_watched(self._drafts, one, see).is_right:
                return False
        return True

    def _draft_of(self, site: Site) -> Draft:
        return next(one for one in self._drafts if site in one.all_sites)

    def _place(self, site: Site) -> Place | None:
        """Only if a single line stands between the values that are right and this one."""
        draft = self._draft_of(site)
        lines = {one.index for one in self._unexplained(site, draft) if computes(one)}
        lines = lines or {site.index}
        return draft.function.place(draft.lines[min(lines)].number) if len(lines) == 1 else None

    def _unexplained(self, last: Site, draft: Draft) -> set[Site]:
        """It, and what it is computed from, back to values that the solution has too."""
        found, pending = set(), [last]
        while pending:
            site = pending.pop()
            if site in found or (site in self._own and self._own[site].key in self._known):
                continue
            found.add(site)
            pending += (one for one in draft.all_sites if one.parent is site)
            if isinstance(site.node, ast.Name) and site in self._own:
                pending += draft.sources(site.text)
            if isinstance(site.node, ast.Call):
                name = getattr(site.node.func, "id", None)
                if any(one.tree.name == name for one in self._drafts):
                    return {one for one in self._own if computes(one)}
        return found

    def _faults(self, site: Site, at: int) -> Iterator[Fault]:
        own, right = self._own[site].key, self._right[at].key
        for one, values in zip(self._solution, self._right, strict=True):
            if values.key == right and any(self._right[i].key == own for i in one.operands):
                if one.step in _MISSING:
                    yield _MISSING[one.step], site.text
                elif one.step:
                    yield "step", site.text, one.step
        if own in self._known and isinstance(site.outer, ast.Return):
            yield "unfinished", site.text
        # A value that the solution has too is right in itself, and wrongly used.
        wrong = site.parent if own in self._known and site.parent else site
        wrong = wrong.parent if wrong.is_called and wrong.parent else wrong
        if not isinstance(wrong.node, ast.Name) and self._place(site):
            yield "first_wrong", wrong.text


def _decoded(intermediate: Intermediate) -> Values:
    return Values([wire.decode(one, resolve=list) for one in intermediate.values])


def _copy(value: Any) -> Any:
    return value.copy() if type(value) in (np.ndarray, list, dict) else value


def departure(search: Search) -> Departure | None:
    bench, probe = search.bench, search.probe
    inputs = [one for one in dict.fromkeys((probe, *bench.inputs)) if one.case.intermediates]
    if len(inputs) < _FEWEST_INPUTS or inputs[0] is not probe:
        return None
    bench.extend(1 / 2)
    bench.install(search.version)
    with suppress(Spent):
        return Substitution(bench, search.drafts, inputs).departure()
    return None
