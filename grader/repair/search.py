"""Trying edits round by round, and choosing among those that pass."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from grader.protocol.search import Fault
from grader.repair import pitfalls
from grader.repair.bench import Bench, Spent
from grader.repair.fit import RETURNED, RIGHT, Fit, Input, is_beyond_luck
from grader.repair.functions import Edit, Function, Version, text_of
from grader.repair.rounds import (
    COPIES,
    FEW_ROUNDS,
    LAST_ROUND,
    LONG_SHOTS,
    MIX_UPS,
    REMOVALS,
    RIVALS,
    ROUNDS,
    SAME_SHAPE,
)
from grader.repair.sites import Kind
from grader.repair.suspects import fixed_sizes, lost_work, narrow
from grader.repair.yardstick import Yardstick
from grader.scorecard import Place

# Lines are ruled out after this many rounds. Most searches are over sooner.
_BEFORE_NARROWING = 3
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
        has_values = bool(probe.case.intermediates)
        self._yardstick = Yardstick(bench, version, self.drafts, probe) if has_values else None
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
        return found or self._on_trust(steps[len(promising) :], FEW_ROUNDS)

    def _on_trust(self, steps: Sequence[_Step], rounds: int | None) -> list[Edit]:
        for edit, _ in steps:
            found = self._after(edit, 1, rounds)
            if found and len({one.fault[0] for one in found} & _FREE) < 2:
                return found
        return []

    def _most_natural(self, repair: Edit) -> Edit:
        """The repair, or a less likely one that tells the same fault more plainly."""
        with suppress(Spent):
            if removal := self._as_removal(repair):
                return removal
            yardstick = self._yardstick if repair.fault[0] in _ARITHMETIC else None
            if not yardstick or yardstick.follows_the_solution(repair):
                return repair
            most = yardstick.shared(repair) + _CLEAR_LEAD - 1
            for edit in self._edits(RIVALS):
                version = edit.on(self.version)
                if self.bench.run(version, self.probe).is_right and not self.bench.failure(version):
                    shared = yardstick.shared(edit)
                    if (shared, edit.rank) > (most, repair.rank):
                        repair, most, self.doubt = edit, shared, ()
        return repair

    def _as_removal(self, repair: Edit) -> Edit | None:
        """A moved statement, or another condition or option, may only switch a step off."""
        old = (one.text for one in self.version[repair.function] if one.number == repair.number)
        is_test = next(old, "").lstrip().startswith("if ") and repair.fault[0] in _FREE
        is_option = repair.fault[0] == "option" and "dtype" not in repair.fault
        if not (is_test or is_option or repair.fault[0] == "swapped"):
            return None
        line = repair.function, repair.number
        own = (one for one in self._edits(REMOVALS) if (one.function, one.number) == line)
        steps = (one for one in own if one.fault[0] in ("extra_statement", "extra_call"))
        return next((one for one in steps if not self.bench.failure(one.on(self.version))), None)

    def _likeliest(self, repairs: Sequence[Edit]) -> list[Edit]:
        """Of edits that pass, those that are the likeliest and as likely as each other."""
        best = max(repairs, key=self._likelihood)
        tied = [one for one in repairs if one.rank == best.rank]
        with suppress(Spent):
            if self._yardstick and tied[1:]:
                counts = {one: self._yardstick.shared(one) for one in tied}
                return [one for one in tied if counts[one] == max(counts.values())]
        return tied

    def _after(self, edit: Edit, depth: int, rounds: int | None = None) -> list[Edit]:
        version = edit.on(self.version)
        if not (failure := self.bench.failure(version)):
            return [edit]
        rest = Search(self.bench, self._edited, version, *failure).repair(depth + 1, rounds)
        if depth == 1 and any(one.fault[0] != edit.fault[0] for one in rest):
            # Unlike edits may add up to another program, which gives up what was right.
            for one in rest:
                version = one.on(version)
            if self._yardstick and self._yardstick.loses_values(version):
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
                if self._yardstick and self._yardstick.is_makeshift(edit):
                    self.makeshift = self.makeshift or edit
                    continue
                repairs[line] = edit
                if any_will_do:
                    break
            elif fit.is_step_from(old):
                steps.append(_Step(edit, fit))
        self.repaired |= repairs.keys()
        if repairs:
            best = max(tied := self._likeliest(list(repairs.values())), key=self._likelihood)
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


def _either(edits: Sequence[Edit]) -> Fault:
    """One fault that quotes two places, if it is of the same kind at both."""
    kinds = {one.fault[0] for one in edits}
    kinds = {"sign"} if len(kinds) > 1 and kinds <= _SIGNS else kinds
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
