"""Choosing which edits to try, and in what order."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, groupby, islice, product
from typing import NamedTuple

import numpy as np

from grader.protocol.search import Fault
from grader.repair import additions, calls, expressions, old_values, pitfalls, statements
from grader.repair.bench import Bench, Spent
from grader.repair.fit import RETURNED, RIGHT, Fit, Input, is_beyond_luck
from grader.repair.functions import Edit, Function, Version, text_of
from grader.repair.sites import Draft, Guesses, Kind, Site
from grader.repair.suspects import fixed_sizes, lost_work, narrow
from grader.scorecard import Place

_TOKEN = re.compile(r"\w+|[^\w\s(),]")


def _each(
    texts: Callable[[Site, Draft], Guesses], rank: Callable[[Site], int] = lambda site: 0
) -> Kind:
    def kind(draft: Draft) -> Iterator[Edit]:
        for site in draft.sites:
            if found := list(texts(site, draft)):
                yield from draft.replacements(site, found, rank(site))

    return kind


def _repeated(*kinds: Callable[[Site, Draft], Guesses]) -> Kind:
    """One slip, made in several places: the edits that take out and put in the same tokens."""

    def kind(draft: Draft) -> Iterator[Edit]:
        alike = defaultdict[str, list[tuple[Site, str, Fault]]](list)
        for site, guesses in product((*draft.sites, *draft.ahead), kinds):
            old = Counter(_TOKEN.findall(site.text))
            for fault, text, *quotes in draft.usable(site, guesses(site, draft)):
                new = Counter(_TOKEN.findall(text))
                guess = site, text, (fault, *(quotes or [site.text]))
                # The likeliest guess of a kind may differ at each place, as with two swapped axes.
                if new != old and all(one[0] is not site for one in alike[fault]):
                    alike[fault].append(guess)
                alike[f"{fault} {old - new} {new - old}"].append(guess)
        for group in alike.values():
            lines = [list(same) for _, same in groupby(group, lambda one: one[0].index)]
            for some in (group, *lines, *combinations(group if len(group) <= 6 else (), 2)):
                is_apart = (not a[0].overlaps(b[0]) for a, b in combinations(some, 2))
                if 1 < len(some) <= 12 and all(is_apart):
                    yield draft.replace({site: text for site, text, _ in some}, some[0][2])

    return kind


def _rank_for_factor(site: Site) -> int:
    """A missing factor belongs with the others, or else with the last sum before the result."""
    is_exponent = site.outer_text.endswith(f"exp({site.text})")
    weight = 2 * ("/" in site.text) + 2 * is_exponent + additions.is_reducing(site)
    return 1000 * weight + site.index


def _rank_for_step(site: Site) -> int:
    """A missing step belongs where a value is worked on: the line that made it says what it is."""
    is_only_returned = isinstance(site.statement, ast.Return) and site.text.isidentifier()
    return 0 if is_only_returned else site.index


# All that can be wrong with a function that only passes its arguments on.
_MIX_UPS = [_each(expressions.order), _each(expressions.names)]
_FACTORS = _each(additions.factors, _rank_for_factor)
_OPERANDS = _each(additions.operands, _rank_for_step)
_STEPS = _each(additions.steps, _rank_for_step)
# The edits of one round are equally likely, and likelier than those of the next.
_ROUNDS: list[list[Kind]] = [
    [
        _each(expressions.habits),
        _each(calls.functions),
        _each(expressions.operators),
        statements.assignments,
    ],
    [
        statements.moves,
        statements.resets,
        statements.shadows,
        old_values.half_updates,
        _each(calls.options),
    ],
    [
        _each(additions.aliases),
        _repeated(additions.aliases, expressions.habits),
        _each(expressions.starts),
        _each(expressions.removals),
        _each(expressions.constants),
    ],
    [_each(expressions.grouping), *_MIX_UPS, _each(expressions.lengths)],
    [_FACTORS, _each(calls.table_steps, _rank_for_step)],
    [_repeated(expressions.operators, calls.functions, expressions.constants, expressions.order)],
    [_each(additions.guards), statements.insertions, _each(calls.relatives)],
    [
        statements.deletions,
        statements.entries,
        statements.unrolled_loops,
        statements.sorted_alone,
        statements.last_steps,
    ],
    [_each(additions.counts), _each(additions.unused_operands, _rank_for_step)],
    [
        _each(additions.offsets),
        _each(additions.multiples),
        _repeated(additions.offsets, additions.multiples),
    ],
    [old_values.overwritten, old_values.carried_over],
    [_each(additions.helpers, _rank_for_step)],
    [_each(calls.missing_calls, _rank_for_step)],
    [_each(additions.shapes), _each(additions.selections)],
    [_each(additions.thresholds), _each(additions.diagonals, _rank_for_step), _STEPS],
    [_repeated(expressions.removals, additions.counts, expressions.names, additions.shapes)],
]
_LAST_ROUND = [_OPERANDS, _repeated(additions.steps)]
# There are so many of these that one might hit a few labels or counts by chance.
_LONG_SHOTS = [_STEPS, *_LAST_ROUND]
# These change values only, so they cannot mend a shape.
_SAME_SHAPE = [_FACTORS, _STEPS]
_COPIES = [_each(additions.copies), statements.assignments, statements.copied_arguments]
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
}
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

    def repair(self, depth: int = 1, rounds: int | None = None) -> list[Edit]:
        """The first edit is the one to name."""
        if found := self._round([pitfalls.edits], any_will_do=True):
            return found
        for number, kinds in enumerate(_ROUNDS[:rounds]):
            if number == _BEFORE_NARROWING:
                self._suspects = narrow(self.bench, self.version, self.probe, self.fit, self.drafts)
            if found := self._round(kinds, any_will_do=depth > 1):
                return found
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
        rounds: list[list[Kind]] = [[pitfalls.edits], *_ROUNDS[:4]]
        return next(filter(None, map(self._round, rounds)), [])

    def _guess(self) -> list[Edit]:
        """Two slips in one value hide each other, so a first edit has to be taken on trust."""
        steps = [step for step in self._steps if step.edit not in self._gains]
        steps = [step for step in steps if not _NEVER_ON_TRUST.match(step.edit.fault[0])]
        if len(self.bench.inputs) > 2:  # With fewer, homing in on a result would hit it by chance.
            steps.sort(key=lambda step: sum(step.fit.distances))
        steps = _best_first(steps)
        promising = [step for step in steps[:3] if step.fit.levels > self.fit.levels]
        found = self._on_trust(promising, None) or self._round(_LAST_ROUND)
        return found or self._on_trust(steps[len(promising) :], _FEW_ROUNDS)

    def _on_trust(self, steps: Sequence[_Step], rounds: int | None) -> list[Edit]:
        for edit, _ in steps:
            found = self._after(edit, 1, rounds)
            if found and len({one.fault[0] for one in found} & _FREE) < 2:
                return found
        return []

    def _after(self, edit: Edit, depth: int, rounds: int | None = None) -> list[Edit]:
        version = edit.on(self.version)
        if not (failure := self.bench.failure(version)):
            return [edit]
        rest = Search(self.bench, self._edited, version, *failure).repair(depth + 1, rounds)
        return [edit, *rest] if rest else []

    def _edits(self, kinds: Sequence[Kind]) -> Iterator[Edit]:
        is_telling = any(map(is_beyond_luck, self.probe.parts))
        useless = _SAME_SHAPE * self._has_wrong_shape + _LONG_SHOTS * (not is_telling)
        for kind in (kind for kind in kinds if kind not in useless):
            for draft in self.drafts:
                if kind in _MIX_UPS or not draft.is_wrapper:
                    edits = kind(draft)
                    yield from (
                        one._replace(rank=1) if one.fault[0] in _EVIDENT else one for one in edits
                    )

    @cached_property
    def _has_wrong_shape(self) -> bool:
        """The result is returned, with an array that has another shape, on every input."""
        parts = zip(self.probe.parts, self.fit.levels, strict=False)
        if not any(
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
                repairs[line] = edit
                if any_will_do:
                    break
            elif fit.is_step_from(old):
                steps.append(_Step(edit, fit))
        self.repaired |= repairs.keys()
        if repairs:
            best = max(repairs.values(), key=self._likelihood)
            tied = [one for one in repairs.values() if one.rank == best.rank]
            # As when `y - h` meets `w - step`: either sign could be the one that was not meant.
            if len(tied) > 1 and kinds is _ROUNDS[0] and not self.fit.error:
                self.doubt = (_either(tied),)
            elif len(tied) == 2 and kinds in _ROUNDS[1:4] and not self.fit.error:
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
        for edit in self._edits(_COPIES):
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
        for number, kinds in enumerate(_ROUNDS):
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
        edits = super()._edits([kind for kinds in _ROUNDS[:3] for kind in kinds])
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
