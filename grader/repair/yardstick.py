"""Measuring edits against the solution's intermediate values, to tell a repair from a makeshift."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from grader.repair.bench import Bench, Spent
from grader.repair.fit import Input, is_beyond_luck
from grader.repair.functions import Edit, Version
from grader.repair.sites import Draft, Site
from grader.repair.solution import Solution
from grader.repair.suspects import computes
from grader.repair.trace import Trace, traced


class Yardstick:
    """For edits of `version`, on an input that has the solution's values. `drafts` are its own."""

    def __init__(
        self, bench: Bench, version: Version, drafts: Sequence[Draft], probe: Input
    ) -> None:
        self._bench, self._version, self._drafts, self._probe = bench, version, drafts, probe

    def shared(self, edit: Edit) -> int:
        """How many of the solution's values the code has after it."""
        return len(self._solution.shared(self._traced(edit.on(self._version))))

    def follows_the_solution(self, edit: Edit) -> bool:
        """Its line then computes only what the solution does, and nothing right is lost."""
        trace = self._traced(edit.on(self._version))
        own = (site for site in trace if edit.lines[site.index : site.index + 1])
        edited = (site for site in own if edit.lines[site.index].number == edit.number)
        is_known = (self._solution.has(one, trace[one]) for one in edited if computes(one))
        return all(is_known) and self._right_values <= self._solution.shared(trace)

    def loses_values(self, repaired: Version) -> bool:
        """Whether the edits have spoilt a value that the solution has too."""
        shared = self._solution.shared(self._traced(repaired))
        return not self._right_values <= shared

    def is_makeshift(self, edit: Edit) -> bool:
        """It makes a right statement wrong. To sum or reshape its value is only a further step."""
        old = self._version[edit.function]
        if len(old) != len(edit.lines):
            return False
        draft = next(one for one in self._drafts if one.function is edit.function)
        index = next(at for at, line in enumerate(old) if line.text != edit.lines[at].text)
        is_moved = old[index].number != edit.lines[index].number
        with suppress(Spent):
            right = [] if is_moved else list(filter(self._is_right, _results(draft, index)))
            if sizes := {self._trace[one].size for one in right}:
                draft = Draft(edit.function, edit.lines, ())
                trace = self._traced(edit.on(self._version), [draft])
                own = (one for one in _results(draft, index) if one in trace)
                alike = (one for one in own if trace[one].size in sizes)
                return not all(self._solution.has(one, trace[one]) for one in alike)
        return False

    def _is_right(self, site: Site) -> bool:
        values = self._trace.get(site)
        is_telling = values and values.numbers is not None and is_beyond_luck(values.numbers)
        return bool(values and is_telling and self._solution.has(site, values))

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self._probe)

    @cached_property
    def _trace(self) -> Trace:
        return self._traced(self._version, self._drafts)

    @cached_property
    def _right_values(self) -> set[int]:
        return self._solution.shared(self._trace)

    def _traced(self, version: Version, drafts: Sequence[Draft] = ()) -> Trace:
        self._bench.focus(())
        self._bench.install(version)
        drafts = drafts or [Draft(one.function, version[one.function], ()) for one in self._drafts]
        try:
            return traced(self._bench, drafts, self._probe)
        finally:
            self._bench.focus(self._drafts)


def _results(draft: Draft, index: int) -> list[Site]:
    """What the statement on that line assigns."""
    own = (one for one in draft.all_sites if one.index == index and one.is_read and not one.parent)
    return [one for one in own if isinstance(one.statement, ast.Assign | ast.AugAssign)]
