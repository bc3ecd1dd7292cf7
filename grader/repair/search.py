"""Trying edits round by round, and choosing among those that pass."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from grader.protocol.search import Fault
from grader.repair import pitfalls, statements
from grader.repair.bench import Bench, Spent
from grader.repair.fit import RETURNED, RIGHT, Fit, Input, is_beyond_luck
from grader.repair.functions import Edit, Function, Version, text_of
from grader.repair.rounds import (
    COPIES,
    LAST_ROUND,
    LONG_SHOTS,
    MIX_UPS,
    RIVALS,
    ROUNDS,
    SAME_SHAPE,
)
from grader.repair.sites import Draft, Kind, Site
from grader.repair.solution import Solution
from grader.repair.suspects import computes, fixed_sizes, lost_work, narrow
from grader.repair.trace import Trace, traced
from grader.scorecard import Place

# Lines are ruled out after this many rounds. Most searches are over sooner.
_BEFORE_NARROWING = 3
# A second edit is looked for in only this many rounds, unless the first was a clear gain.
_FEW_ROUNDS = 5
_MOST_EDITS = 4
# After one of these, a second edit can build a right result out of nonsense.
_NEVER_ON_TRUST = re.compile(
    "extra_|step|wrong_|operator|value$|counts_nan|missing_(reduction|threshold)|accumulates"
)
# Two of these, of different kinds, can write another program.
_FREE = {"variable", "length", "number", "fixed_number", "set_to", "index", "position", "offset"}
# Such code does nothing, or never what it seems to, so no other repair is as likely.
_EVIDENT = {
    *("only_compares", "no_increment", "dropped_result", "returns_none", "loop_variable"),
    *("two_names", "flat_transpose", "log_of_zero", "mask_length", "half_updated"),
    *("where_length", "shared_rows", "changed_in_loop", "not_returned", "none_for_nan"),
}
# One of these can make up for a fault elsewhere in a formula.
_ARITHMETIC = {
    *("sign", "subtraction", "times_or_divide", "number", "sum_or_mean", "length"),
    *("applied_too_soon", "applied_too_late", "reversed_test", "comparison", "power"),
}
# A rival must lead through so many more of the solution's values.
_CLEAR_LEAD = 2
_STOPS = re.compile(r"\b(while|break)\b")
_SIGNS = {"sign", "subtraction", "extra_minus"}


class _Step(NamedTuple):
    """An edit that changes the result on a failing input, and does not make it worse."""

    edit: Edit
    fit: Fit


class Search:
    """For edits that make one version of the code pass every case, starting from one that fails.

    `edited` are the functions that may hold the fault.
    """

    def __init__(
        self, bench: Bench, edited: Sequence[Function], version: Version, probe: Input, fit: Fit
    ) -> None:
        self.bench, self._edited, self.version = bench, edited, version
        self.probe, self.fit = probe, fit
        self.drafts = bench.watch(version, probe, fit, edited)
        self._tried = {(function, text_of(lines)) for function, lines in version.items()}
        self._steps: list[_Step] = []
        self._gains: list[Edit] = []
        # The lines on which one edit has passed every case.
        self.repaired: set[tuple[Function, int]] = set()
        # Where the repair is as likely as one of another line: what they have in common.
        self.doubt: tuple[Fault, ...] = ()
        self._suspects: list[tuple[Function, int]] = []
        # An edit that passes by making a right statement wrong, so the fault is elsewhere.
        self.makeshift: Edit | None = None

    def repair(self, depth: int = 1, rounds: int | None = None) -> list[Edit]:
        """The first edit is the one to name."""
        if found := self._round([pitfalls.edits], any_will_do=True):
            return found
        for number, kinds in enumerate(ROUNDS[:rounds]):
            if number == _BEFORE_NARROWING:
                self._suspects = narrow(self.bench, self.version, self.probe, self.fit, self.drafts)
            if found := self._round(kinds, any_will_do=depth > 1):
                return [self._most_natural(found[0])] if depth == 1 else found
        if self.makeshift:
            return []
        for edit in self._gains[:2] if depth < _MOST_EDITS else ():
            if found := self._after(edit, depth):
                return found
        return self._guess() if depth == 1 else []

    def likeliest_pitfall(self) -> list[Edit]:
        """For code that fails only a hidden test. That test then confirms the edit, or does not."""
        edits = self._edits([pitfalls.edits])
        return list(islice((e for e in edits if not self.bench.failure(e.on(self.version))), 1))

    def plain_repair(self) -> list[Edit]:
        """One of the likeliest edits, which change code and add none."""
        rounds: list[list[Kind]] = [[pitfalls.edits], *ROUNDS[:4]]
        return next(filter(None, map(self._round, rounds)), [])

    def _guess(self) -> list[Edit]:
        """Two slips in one value hide each other, so a first edit has to be taken on trust."""
        steps = [step for step in self._steps if step.edit not in self._gains]
        steps = [step for step in steps if not _NEVER_ON_TRUST.match(step.edit.fault[0])]
        if len(self.bench.inputs) > 2:  # With fewer, homing in on a result would hit it by chance.
            steps.sort(key=lambda step: sum(step.fit.distances))
        steps = _best_first(steps)
        promising = [step for step in steps[:3] if step.fit.levels > self.fit.levels]
        found = self._on_trust(promising, None) or self._round(LAST_ROUND)
        return found or self._on_trust(steps[len(promising) :], _FEW_ROUNDS)

    def _on_trust(self, steps: Sequence[_Step], rounds: int | None) -> list[Edit]:
        for edit, _ in steps:
            found = self._after(edit, 1, rounds)
            if found and len({one.fault[0] for one in found} & _FREE) < 2:
                return found
        return []

    def _most_natural(self, repair: Edit) -> Edit:
        """The repair, or a less likely one that agrees far better with the solution's values."""
        if repair.fault[0] == "swapped":
            return self._as_deletion(repair)
        if not (self.probe.case.intermediates and repair.fault[0] in _ARITHMETIC):
            return repair
        with suppress(Spent):
            trace = self._traced(repair.on(self.version))
            own = (site for site in trace if repair.lines[site.index : site.index + 1])
            edited = (site for site in own if repair.lines[site.index].number == repair.number)
            is_known = (self._solution.has(one, trace[one]) for one in edited if computes(one))
            if all(is_known) and not self._loses_values(trace):
                return repair
            most = len(self._solution.shared(trace)) + _CLEAR_LEAD - 1
            for edit in self._edits(RIVALS):
                self.bench.focus(self.drafts)
                version = edit.on(self.version)
                if self.bench.run(version, self.probe).is_right and not self.bench.failure(version):
                    shared = len(self._solution.shared(self._traced(version)))
                    if (shared, edit.rank) > (most, repair.rank):
                        repair, most, self.doubt = edit, shared, ()
        return repair

    def _as_deletion(self, swap: Edit) -> Edit:
        """To move a statement past the one that reads its result may only undo it."""
        edits = self._edits([statements.deletions])
        with suppress(Spent):
            for edit in (one for one in edits if one.fault[1] == swap.fault[1]):
                if not self.bench.failure(edit.on(self.version)):
                    return edit
        return swap

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self.probe)

    def _traced(self, version: Version) -> Trace:
        self.bench.focus(())
        self.bench.install(version)
        drafts = [Draft(one, version[one], ()) for one in self._edited]
        return traced(self.bench, drafts, self.probe)

    def _loses_values(self, repaired: Trace) -> bool:
        """Whether the edits have spoilt a value that the solution has too."""
        return bool(self._right_values - self._solution.shared(repaired))

    @cached_property
    def _right_values(self) -> set[int]:
        return self._solution.shared(self._trace)

    @cached_property
    def _trace(self) -> Trace:
        self.bench.install(self.version)
        return traced(self.bench, self.drafts, self.probe)

    def _is_makeshift(self, edit: Edit) -> bool:
        old = self.version[edit.function]
        if not self.probe.case.intermediates or len(old) != len(edit.lines):
            return False
        draft = next(one for one in self.drafts if one.function is edit.function)
        index = next(at for at, line in enumerate(old) if line.text != edit.lines[at].text)
        is_moved = old[index].number != edit.lines[index].number
        with suppress(Spent):
            if not is_moved and any(map(self._is_right, _results(draft, index))):
                self.bench.focus(())
                self.bench.install(edit.on(self.version))
                draft = Draft(edit.function, edit.lines, ())
                trace = traced(self.bench, [draft], self.probe)
                self.bench.focus(self.drafts)
                own = [one for one in _results(draft, index) if one in trace]
                return not all(self._solution.has(one, trace[one]) for one in own)
        return False

    def _is_right(self, site: Site) -> bool:
        values = self._trace.get(site)
        is_telling = values and values.numbers is not None and is_beyond_luck(values.numbers)
        return bool(values and is_telling and self._solution.has(site, values))

    def _nearest(self, tied: Sequence[Edit]) -> list[Edit]:
        """Those that lead through the most of the solution's values."""
        if len(tied) == 1 or not self.probe.case.intermediates:
            return list(tied)
        counts = [len(self._solution.shared(self._traced(one.on(self.version)))) for one in tied]
        return [one for one, count in zip(tied, counts, strict=True) if count == max(counts)]

    def _after(self, edit: Edit, depth: int, rounds: int | None = None) -> list[Edit]:
        version = edit.on(self.version)
        if not (failure := self.bench.failure(version)):
            return [edit]
        rest = Search(self.bench, self._edited, version, *failure).repair(depth + 1, rounds)
        if depth == 1 and any(one.fault[0] != edit.fault[0] for one in rest):
            # Unlike edits may add up to another program, which gives up what was right.
            for one in rest:
                version = one.on(version)
            if self.probe.case.intermediates and self._loses_values(self._traced(version)):
                return []
        return [edit, *rest] if rest else []

    def _edits(self, kinds: Sequence[Kind]) -> Iterator[Edit]:
        is_telling = any(map(is_beyond_luck, self.probe.parts))
        useless = SAME_SHAPE * self._has_wrong_shape + LONG_SHOTS * (not is_telling)
        for kind in (kind for kind in kinds if kind not in useless):
            for draft in self.drafts:
                if kind in MIX_UPS or not draft.is_wrapper:
                    edits = kind(draft)
                    yield from (
                        one._replace(rank=1) if one.fault[0] in _EVIDENT else one for one in edits
                    )

    @cached_property
    def _has_wrong_shape(self) -> bool:
        """The result is returned, with an array that has another shape, on every input."""
        parts = zip(self.probe.parts, self.fit.levels, strict=False)
        # There, values decide how long a result is.
        can_stop = any(_STOPS.search(text_of(draft.lines)) for draft in self.drafts)
        if can_stop or not any(
            level == RETURNED and is_beyond_luck(part) and type(part) is np.ndarray
            for part, level in parts
        ):
            return False
        return all(min(fit.levels) <= RETURNED for fit in self._fits)

    def _round(self, kinds: Sequence[Kind], any_will_do: bool = False) -> list[Edit]:
        repairs: dict[tuple[Function, int], Edit] = {}
        bench, old, steps = self.bench, self.fit, []
        bench.focus(self.drafts)
        for edit in self._edits(kinds):
            line, text = (edit.function, edit.number), (edit.function, text_of(edit.lines))
            if text in self._tried or (line in repairs and repairs[line].rank >= edit.rank):
                continue
            if repairs and bench.is_nearly_spent:
                break
            self._tried.add(text)
            fit = bench.run(version := edit.on(self.version), self.probe)
            if fit.is_right and not bench.failure(version) and not self._starts_changing(version):
                if self._is_makeshift(edit):
                    self.makeshift = self.makeshift or edit
                    continue
                repairs[line] = edit
                if any_will_do:
                    break
            elif fit.is_step_from(old):
                steps.append(_Step(edit, fit))
        self.repaired |= repairs.keys()
        if repairs:
            best = max(repairs.values(), key=self._likelihood)
            tied = [one for one in repairs.values() if one.rank == best.rank]
            with suppress(Spent):
                best = max(tied := self._nearest(tied), key=self._likelihood)
            # As when `y - h` meets `w - step`: either sign could be the one that was not meant.
            if len(tied) > 1 and kinds is ROUNDS[0] and not self.fit.error:
                self.doubt = (_either(tied),)
            elif len(tied) == 2 and kinds in ROUNDS[1:4] and not self.fit.error:
                best = best._replace(fault=_either(tied) or best.fault)
            return [best]
        self._steps += steps
        better = [step for step in steps if step.fit.levels.count(RIGHT) > old.levels.count(RIGHT)]
        for step in _best_first(better)[:3] if len(self._gains) < 2 else ():
            self._gains += [step.edit] * self._is_a_gain(step.edit)
        return []

    def _starts_changing(self, version: Version) -> bool:
        changes = self.bench.changes
        return changes(version, self.probe) and not changes(self.version, self.probe)

    def _likelihood(self, edit: Edit) -> tuple[bool, int, int]:
        """A value that can be put right where it is made, or where it is used, is made wrongly."""
        raised = [(one, self.version[one][index].number) for one, index in self.fit.raised[-1:]]
        return (edit.function, edit.number) in raised, edit.rank, -edit.number

    @cached_property
    def _fits(self) -> list[Fit]:
        return [self.bench.run(self.version, one) for one in self.bench.inputs]

    def _is_a_gain(self, edit: Edit) -> bool:
        """It puts several results right, and none wrong."""
        bench, before = self.bench, self._fits
        after = [bench.run(edit.on(self.version), one) for one in bench.inputs]
        changes = [
            ((new == RIGHT) - (old == RIGHT), part)
            for one, was, now in zip(bench.inputs, before, after, strict=True)
            for part, old, new in zip(one.parts, was.levels, now.levels, strict=True)
        ]
        gained = sum(change for change, part in changes if is_beyond_luck(part))
        wrong = sum(level < RIGHT for fit in before for level in fit.levels)
        return gained > max(1, wrong / 4) and all(change >= 0 for change, _ in changes)

    def likeliest_line(self) -> Place | None:
        """For when no whole repair was found."""
        if self._gains:
            return self._gains[0].place
        lines = self._suspects if len(self._suspects) == 1 else []
        if not lines and (fixed := fixed_sizes(self.drafts)):
            self.bench.extend()
            lines = fixed if any(fit.error is IndexError for fit in self._fits) else []
        return lines[0][0].place(lines[0][1]) if lines else None

    def evident_faults(self) -> tuple[Fault, ...]:
        """The same. An edit that mends only some results says too little about the fault."""
        return tuple(islice(lost_work(self.drafts), 1))

    def copy(self) -> list[Edit]:
        """For code whose results are right: an edit that leaves the arguments alone too."""
        bench, probe = self.bench, self.probe
        for edit in self._edits(COPIES):
            version = edit.on(self.version)
            is_cured = bench.run(version, probe).is_right and not bench.changes(version, probe)
            if is_cured and not bench.failure(version):
                return [edit]
        return []


class WarySearch(Search):
    """For tests that check so little that a nonsense edit may pass them.

    It trusts one edit, and only if no edit of another line passes too.
    """

    # The line is sure, but the edit may be nonsense, and so is no ground for a hint.
    is_vague = True

    def repair(self, depth: int = 1, rounds: int | None = None) -> list[Edit]:
        found: list[Edit] = []
        for number, kinds in enumerate(ROUNDS):
            try:
                edits = self._round(kinds)
            except Spent:
                return found if number >= _FEW_ROUNDS else []
            if len(self.repaired) > 1 or any(map(self._reworks_the_result, edits)):
                return []
            if edits and not found:
                found, self.is_vague = edits, number > 1 or self._has_another_cause(edits[0])
        return found

    def _has_another_cause(self, repair: Edit) -> bool:
        """Whether a likely edit of the same line passes too, and would give another hint."""
        edits = super()._edits([kind for kinds in ROUNDS[:3] for kind in kinds])
        own = (one for one in edits if (one.function, one.number) in self.repaired)
        others = (one for one in own if one.fault[:1] != repair.fault[:1])
        return any(not self.bench.failure(one.on(self.version)) for one in others)

    def _reworks_the_result(self, edit: Edit) -> bool:
        """What is added to `return y` may as well be missing from the line that made `y`."""
        old, new = (
            [line.text.strip() for line in lines if line.number == edit.number]
            for lines in (self.version[edit.function], edit.lines)
        )
        result = re.fullmatch(r"return (\w+)", "".join(old))
        return bool(result and new != old and result[1] in re.findall(r"\w+", "".join(new)))

    def _edits(self, kinds: Sequence[Kind]) -> Iterator[Edit]:
        edits = super()._edits(kinds)
        return (edit for edit in edits if (edit.function, edit.number) not in self.repaired)


def _results(draft: Draft, index: int) -> list[Site]:
    """What the statement on that line assigns."""
    own = (one for one in draft.all_sites if one.index == index and one.is_read and not one.parent)
    return [one for one in own if isinstance(one.statement, ast.Assign | ast.AugAssign)]


def _either(edits: Sequence[Edit]) -> Fault:
    """One fault that quotes two places, if it is of the same kind at both."""
    kinds = {"sign" if one.fault[0] in _SIGNS else one.fault[0] for one in edits}
    (_, first, second), (_, other, others) = ((*one.fault, "", "")[:3] for one in edits[:2])
    if len(kinds) > 1 or (second != others and kinds & {"variable", "number", "option", "swapped"}):
        return ()
    return *kinds, first, second, other * (other != first)


def _best_first(steps: Sequence[_Step]) -> list[_Step]:
    """One step for each different result."""
    distinct: dict[Fit, _Step] = {}
    for step in steps:
        if step.edit.rank > distinct.setdefault(step.fit, step).edit.rank:
            distinct[step.fit] = step
    return sorted(distinct.values(), key=lambda step: -sum(step.fit.levels))
