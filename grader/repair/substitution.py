"""Finding the first wrong value, where no small edit repairs the code.

Each expression in turn is given the values of one of the solution's. The first for which that makes
every result right is where the work leaves the right path.
"""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from grader.protocol import wire
from grader.protocol.search import MOST_EVALUATIONS, Fault, Intermediate
from grader.repair.bench import Bench
from grader.repair.fit import Input
from grader.repair.functions import text_of
from grader.repair.sites import Draft, Site
from grader.repair.suspects import computes
from grader.repair.trace import Trace, Values, as_array, operation_on, snapshot
from grader.scorecard import Place

# By the solution's next operation on a value at which the student stops.
_MISSING = {
    **dict.fromkeys("+-", "missing_term"),
    **dict.fromkeys(("sum", "mean"), "missing_reduction"),
    "*": "missing_factor",
    "/": "missing_division",
    "compare": "missing_comparison",
}
_FEWEST_INPUTS = 2
# Takes the student's own value of an expression, and gives the one to use.
Feed = Callable[[Any], Any]


class Departure(NamedTuple):
    place: Place | None
    faults: tuple[Fault, ...]


def departure(
    bench: Bench, drafts: Sequence[Draft], probe: Input, trace: Trace
) -> Departure | None:
    """`trace` is of `probe`, on which the code fails."""
    inputs = [one for one in dict.fromkeys((probe, *bench.inputs)) if one.case.intermediates]
    if len(inputs) < _FEWEST_INPUTS or inputs[0] is not probe:
        return None
    return next(_Substitution(bench, drafts, inputs, trace).departures(), None)


class _Substitution:
    def __init__(
        self, bench: Bench, drafts: Sequence[Draft], inputs: Sequence[Input], trace: Trace
    ) -> None:
        self._bench, self._drafts, self._inputs, self._own = bench, drafts, inputs, trace
        self._solution = inputs[0].case.intermediates
        self._right = [_decoded(one) for one in self._solution]
        # The first of the solution's expressions that gives each value.
        self._known = {one.key: at for at, one in reversed([*enumerate(self._right)]) if one.each}

    def departures(self) -> Iterator[Departure]:
        in_order = sorted(self._known.values())
        for site, own in self._own.items():
            if len(own.each) > MOST_EVALUATIONS:
                continue
            # To replace a right value at its source could only make up for a later fault.
            user = operation_on(site)
            is_used_wrongly = user and user.ndim >= 0 and not self._is_known(user)
            is_suspect = is_used_wrongly or not self._is_known(site)
            for at in in_order:
                right = self._right[at]
                if own.key == right.key:
                    continue
                missing = tuple(self._missing_steps(site, right))[:1]
                cures = (self._cures(site, at, one) for one in _feeds(own, right))
                if (missing or is_suspect) and any(cures):
                    yield self._departure(site, missing)

    def _is_known(self, site: Site) -> bool:
        """The solution has this value too. With many axes, the shape must agree as well."""
        if site not in self._own or self._own[site].key not in self._known:
            return False
        shapes = (getattr(one.each[0], "shape", ()) for one in self._right if one.each)
        return site.ndim < 3 or site.value.shape in shapes

    def _cures(self, site: Site, at: int, feeding: Callable[[Values], Feed]) -> bool:
        def see(feed: Feed, seen: Site, value: Any) -> Any:
            return feed(value) if seen is site else value

        for one in self._inputs:
            is_first = one is self._inputs[0]
            right = self._right[at] if is_first else _decoded(one.case.intermediates[at])
            feed = feeding(right) if right.each else snapshot  # An input may not reach it.
            if not self._bench.run_watched(self._drafts, one, partial(see, feed)).is_right:
                return False
        return True

    def _missing_steps(self, site: Site, right: Values) -> Iterator[Fault]:
        own = self._own[site].key
        for one, values in zip(self._solution, self._right, strict=True):
            is_next = any(self._right[at].key == own for at in one.operands)
            if one.step and is_next and values.key == right.key:
                if kind := _MISSING.get(one.step):
                    yield kind, site.text
                elif not any(one.step in text_of(draft.lines) for draft in self._drafts):
                    yield "step", site.text, one.step
        is_computed = own in self._known and self._solution[self._known[own]].operands
        if is_computed and isinstance(site.outer, ast.Return):
            yield "unfinished", site.text

    def _departure(self, site: Site, missing: tuple[Fault, ...]) -> Departure:
        """It has a place only if a single line stands between the right values and this one."""
        draft = next(one for one in self._drafts if site in one.all_sites)
        doubtful = self._unexplained(site, draft)
        lines = {one.index for one in doubtful if computes(one) or _stores(one)} or {site.index}
        # What these hold was decided elsewhere: in a helper, by a caller, or by what a loop visits.
        is_helper = any(s.text == draft.tree.name for one in self._drafts for s in one.all_sites)
        elsewhere = {*(one.tree.name for one in self._drafts), *draft.parameters * is_helper}
        visited = (one for one in doubtful if one.text in draft.items and one.value.kind == "f")
        if len(lines) > 1 or any(visited) or any(one.text in elsewhere for one in doubtful):
            return Departure(None, missing)
        # A value that the solution has too is right in itself, and is wrongly used.
        wrong = site if doubtful else operation_on(site) or site
        while isinstance(wrong.node, ast.Attribute) and wrong.parent:
            wrong = wrong.parent
        first = () if isinstance(wrong.node, ast.Name) else (("first_wrong", wrong.text),)
        return Departure(draft.function.place(draft.lines[min(lines)].number), missing or first)

    def _unexplained(self, last: Site, draft: Draft) -> set[Site]:
        """It, and what it is computed from, back to values that the solution has too."""
        found, pending = set(), [last]
        while pending:
            site = pending.pop()
            if site not in found and not self._is_known(site):
                found.add(site)
                pending += (one for one in draft.all_sites if one.parent is site)
                is_variable = isinstance(site.node, ast.Name) and site in self._own
                pending += draft.sources(site.text) if is_variable else ()
        return found


def _stores(site: Site) -> bool:
    return isinstance(site.node, ast.Subscript) and not site.is_read


def _decoded(intermediate: Intermediate) -> Values:
    return Values([wire.decode(one, resolve=list) for one in intermediate.values])


def _feeds(own: Values, right: Values) -> Iterator[Callable[[Values], Feed]]:
    """The ways in which the right values could stand in for the student's."""
    sizes = [one.numbers.size for one in (own, right) if one.numbers is not None]
    is_alike = len(sizes) == 2 or type(own.each[0]) is type(right.each[0])
    if len(sizes) == 2 and sizes[0] == sizes[1]:
        yield _in_pieces
        if len(right.each) == 1 and np.ndim(right.each[0]) == 2:
            yield lambda rows: _in_pieces(Values([as_array(rows.each[0]).T]))
    elif is_alike and len(right.each) in (1, len(own.each)):
        yield _as_they_are


def _as_they_are(right: Values) -> Feed:
    values = cycle(right.each)
    return lambda own: snapshot(next(values))


def _in_pieces(right: Values) -> Feed:
    """A loop takes in pieces what the solution computes at once, or the reverse."""
    numbers = cycle(() if right.numbers is None else right.numbers.tolist())

    def feed(own: Any) -> Any:
        like = as_array(own)
        piece = np.fromiter(numbers, float, like.size).reshape(like.shape)
        if type(own).__name__ == "Tensor":
            return sys.modules["torch"].as_tensor(piece).to(own.dtype)
        if type(own).__name__ in ("Series", "DataFrame"):
            return type(own)(piece, *own.axes)
        is_whole = np.asarray(own).dtype.kind in "biu" and not np.any(piece % 1)
        return piece.astype(int if is_whole else float)[()]

    return feed
