"""Finding the first wrong value, where no small edit repairs the code.

Each expression in turn is given the values of one of the solution's. The first for which that makes
every result right is where the work leaves the right path.
"""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

from grader.loader.names import name_of
from grader.protocol.search import MOST_EVALUATIONS, Fault
from grader.repair.bench import Bench
from grader.repair.fit import Input
from grader.repair.functions import text_of
from grader.repair.sites import Draft, Site, is_written
from grader.repair.solution import Solution
from grader.repair.suspects import computes
from grader.repair.trace import Trace, Values, as_array, operation_on, snapshot, traced
from grader.scorecard import Place

# By the solution's next operation on a value at which the student stops.
_MISSING = {
    **dict.fromkeys("+-", "missing_term"),
    **dict.fromkeys(("sum", "mean"), "missing_reduction"),
    "*": "missing_factor",
    "/": "missing_division",
    "compare": "missing_comparison",
}
_FEWEST_INPUTS, _WITNESSES = 2, 3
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
        self._solution_on = cache(Solution)
        self._solution = self._solution_on(inputs[0])

    def departures(self) -> Iterator[Departure]:
        for site, own in self._own.items():
            if len(own.each) > MOST_EVALUATIONS or self._is_filled_later(site):
                continue
            # To replace a right value at its source could only make up for a later fault.
            user = operation_on(site)
            is_used_wrongly = user and user.ndim >= 0 and not self._is_known(user)
            is_suspect = is_used_wrongly or not self._is_known(site)
            same = self._solution.find(own)
            for at in (one for one in self._solution.places if one != same):
                right = self._solution.values[at]
                steps = () if same is None else self._missing_steps(site, same, at)
                missing = tuple(islice(steps, 1))
                cures = (self._cures(site, at, one) for one in _feeds(own, right))
                if (missing or is_suspect) and any(cures):
                    later = None if missing else self._idle_step(site, at)
                    found = self._departure(site, missing)
                    yield self._up_to(later, found) if later else found

    def _is_filled_later(self, site: Site) -> bool:
        """A new array that starts out as the finished one hides any fault in filling it."""
        whole, draft = site.whole, self._draft_of(site)
        if not isinstance(whole.node, ast.Call) or computes(whole):
            return False
        return any(name_of(one) in draft.filled for one in getattr(whole.outer, "targets", ()))

    def _idle_step(self, site: Site, at: int) -> Site | None:
        """A later step that changes the student's value, and leaves the right one as it is.

        A filter or a sort is such a step. The fault may as well be in it.
        """
        sites, right = list(self._own), self._solution.values[at]
        for one in sites[sites.index(site) + 1 :]:
            own = self._own[one]
            is_other = one.index != site.index and not own.is_like(self._own[site])
            is_step = is_other and not one.parent and len(own.each) <= MOST_EVALUATIONS
            if is_step and any(self._cures(one, at, feed) for feed in _feeds(own, right)):
                return one
        return None

    def _up_to(self, last: Site, first: Departure) -> Departure:
        if first.place and first.faults:
            return Departure(None, (("wrong_from", first.faults[0][1], last.text),))
        return Departure(None, () if self._is_returned(last) else (("wrong_value", last.text),))

    def _is_known(self, site: Site) -> bool:
        return site in self._own and self._solution.has(site, self._own[site])

    def _is_always_known(self, site: Site) -> bool:
        """A count, or a value that is wrong only now and then, may agree on a single input."""
        others = (right.has(site, own[site]) for right, own in self._witnesses if site in own)
        return self._is_known(site) and all(others)

    @cached_property
    def _witnesses(self) -> list[tuple[Solution, Trace]]:
        others = self._inputs[1:][-_WITNESSES:]
        traces = (
            (self._solution_on(one), traced(self._bench, self._drafts, one)) for one in others
        )
        return list(traces)

    def _cures(self, site: Site, at: int, feeding: Callable[[Values], Feed]) -> bool:
        def see(feed: Feed, seen: Site, value: Any) -> Any:
            return feed(value) if seen is site else value

        for one in self._inputs:
            right = self._solution_on(one).values[at]
            feed = feeding(right) if right.each else snapshot  # An input may not reach it.
            if not self._bench.run_watched(self._drafts, one, partial(see, feed)).is_right:
                return False
        return True

    def _missing_steps(self, site: Site, own: int, right: int) -> Iterator[Fault]:
        """The solution's operation that leads from the one value to the other."""
        solution = self._solution
        for one in (solution.expressions[at] for at in solution.places[right]):
            is_next = one.step and any(at in solution.places[own] for at in one.operands)
            if is_next and not self._skips_the_work(site, solution.values[right]):
                if kind := _MISSING.get(one.step):
                    yield kind, site.text
                elif not any(one.step in text_of(draft.lines) for draft in self._drafts):
                    yield "step", site.text, one.step

    def _skips_the_work(self, site: Site, right: Values) -> bool:
        """Code that fills the gaps in an array, say, does no harm to the finished result."""
        sites = list(self._own)
        later = (one for one in sites[sites.index(site) + 1 :] if not one.overlaps(site))
        is_result = any(right.is_like(Values([part])) for part in self._inputs[0].parts)
        return is_result and any(computes(one) and not self._is_known(one) for one in later)

    def _is_returned(self, site: Site) -> bool:
        results = (one for one in self._own if isinstance(one.whole.outer, ast.Return))
        whole = (one for one in results if not one.parent or isinstance(one.outer, ast.Tuple))
        own = (one for one in whole if self._draft_of(one).tree.name not in self._called)
        return any(self._own[one].is_like(self._own[site]) for one in own)

    def _draft_of(self, site: Site) -> Draft:
        return next(one for one in self._drafts if site in one.all_sites)

    def _departure(self, site: Site, missing: tuple[Fault, ...]) -> Departure:
        """It has a place only if a single line stands between the right values and this one."""
        draft = self._draft_of(site)

        def place(index: int) -> Place:
            return draft.function.place(draft.lines[index].number)

        # The right value did not do where the variable is assigned, so its other uses need the old.
        if (made := draft.origin(site)) is not site and made in self._own and not missing:
            uses = [one for one in self._own if one.text == site.text and one in draft.all_sites]
            if uses[1:] and not any(map(is_written, uses)):
                return Departure(place(site.index), (("first_wrong", site.around),))
        doubtful = self._unexplained(site, draft)
        lines = {one.index for one in doubtful if computes(one) or _stores(one)} or {site.index}
        is_given = site.text in (*draft.parameters, *draft.items)
        quote = site.around if is_given else site.text
        value = () if not doubtful or self._is_returned(site) else (("wrong_value", quote),)
        if len(lines) > 1 or any(self._is_decided_elsewhere(one, draft) for one in doubtful):
            return Departure(None, missing or value)
        # A value that the solution has too is right in itself, and is wrongly used.
        wrong = site if doubtful else operation_on(site) or site
        while isinstance(wrong.node, ast.Attribute) and wrong.parent:
            wrong = wrong.parent
        user = operation_on(site)
        if is_given and user and name_of(user.node) in self._helpers:
            return Departure(None, missing or value)
        first = value if isinstance(wrong.node, ast.Name) else (("first_wrong", wrong.text),)
        return Departure(place(min(lines)), missing or first)

    def _is_decided_elsewhere(self, site: Site, draft: Draft) -> bool:
        """In a helper, by a caller, or by what a loop visits."""
        if site.text in draft.items:
            return site.value.kind == "f"
        return site.text in self._helpers or (
            site.text in draft.parameters and draft.tree.name in self._called
        )

    @cached_property
    def _helpers(self) -> set[str]:
        owners = (block.owner for draft in self._drafts for block in draft.blocks)
        return {one.name for one in owners if isinstance(one, ast.FunctionDef)}

    @cached_property
    def _called(self) -> set[str]:
        return self._helpers & {site.text for draft in self._drafts for site in draft.all_sites}

    def _unexplained(self, last: Site, draft: Draft) -> set[Site]:
        """It, and what it is computed from, back to values that the solution has too."""
        found, pending = set(), [last]
        while pending:
            site = pending.pop()
            is_right = self._is_known(site) if site is last else self._is_always_known(site)
            if site not in found and not is_right:
                found.add(site)
                pending += (one for one in draft.all_sites if one.parent is site)
                is_variable = isinstance(site.node, ast.Name) and site in self._own
                pending += draft.sources(site.text) if is_variable else ()
        return found


def _stores(site: Site) -> bool:
    return isinstance(site.node, ast.Subscript) and not site.is_read


def _feeds(own: Values, right: Values) -> Iterator[Callable[[Values], Feed]]:
    """The ways in which the right values could stand in for the student's."""
    sizes = [one.size for one in (own, right) if one.numbers is not None]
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
