"""A child's search of a notebook for faulty lines, by the public tests alone."""

import ast
import builtins
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

from grader.limits import Limits
from grader.notebook.messages import Found, SearchJob
from grader.notebook.replay import Code, Replay, TopLevel
from grader.notebook.steps import Step, Tested, tests_with_steps
from grader.repair.bench import Bench, Spent
from grader.repair.fit import Fit, Input
from grader.repair.functions import NP, Edit, Fuel, Function, OutOfFuel, Version, text_of
from grader.repair.search import Search
from grader.repair.session import Result, wrong_result
from grader.repair.sites import Draft
from grader.repair.wary import WarySearch

# Of earlier tests that an edit must not break, and of loop turns before the first edited line.
_MOST_GUARDS, _MOST_TURNS = 3, 1_000_000
_HUGE = 1 << 20_000
# Of a function's budget. A test's calls are mostly quick ones, so this still takes under a second.
_SHARE = 2


def search(job: SearchJob, space: dict[str, Any], limits: Limits) -> Iterator[Found]:
    """One for each target, in the notebook's order, so that a repair can be built on."""
    notebook = _Notebook(job, space, limits)
    for name in job.targets:
        result = Result(is_broken=True)
        with suppress(Exception, OutOfFuel):  # It costs this one line.
            result = notebook.examine(name)
        notebook.results[name] = result
        yield Found(result.finding(name), notebook.edited_cells())


class _Fooled(Exception):
    """The test is too weak to tell a repair from nonsense."""


class _Fuel(Fuel):
    """It notes which loops turn, and ends one that squares a whole number again and again."""

    def __init__(self) -> None:
        super().__init__()
        self.loops: set[tuple[str, int]] = set()

    def burn(self) -> bool:
        frame = sys._getframe(1)
        frame = sys._getframe(2) if frame.f_code is Fuel.over.__code__ else frame
        self.loops.add((frame.f_code.co_filename, frame.f_lineno))
        for value in frame.f_locals.values():
            if type(value) is int and (value > _HUGE or -value > _HUGE):
                raise OutOfFuel
        return super().burn()


class _Bench(Bench):
    fuel: _Fuel

    def __init__(self, limits: Limits) -> None:
        printing = print
        super().__init__(limits)
        vars(builtins)["print"] = printing  # A test may read what is printed.
        self.fuel = _Fuel()
        self.steps: dict[Function, Step] = {}
        # For a top-level statement, those that have a value by its end.
        self.variables: dict[Function, set[str]] = {}
        self._loops: dict[Input, Counter[str]] = {}

    def run(self, version: Version, one: Input) -> Fit:
        """A test that passes with a loop skipped does not check that loop's work."""
        self.fuel.loops.clear()
        fit = super().run(version, one)
        loops = Counter(filename for filename, _ in self.fuel.loops)
        if self._loops.setdefault(one, loops) - loops and fit.is_right:
            raise _Fooled
        return fit

    def watch(
        self, version: Version, one: Input, fit: Fit, edited: Sequence[Function]
    ) -> list[Draft]:
        """Only what the student wrote is edited."""
        drafts = super().watch(version, one, fit, edited)
        for draft in drafts:
            own = self.steps[draft.function].own_lines
            draft.sites = [site for site in draft.sites if draft.lines[site.index].number in own]
            draft.ahead = [site for site in draft.ahead if draft.lines[site.index].number in own]
            if known := self.variables.get(draft.function):
                draft.variables = {n: value for n, value in draft.variables.items() if n in known}
                draft.unused = []
        return drafts


class _Notebook:
    def __init__(self, job: SearchJob, space: dict[str, Any], limits: Limits) -> None:
        self._job, self._code, self._bench = job, Code(space), _Bench(limits)
        self._tests = list(tests_with_steps(job))
        self.results: dict[str, Result] = {}

    def examine(self, name: str) -> Result:
        if not (own := [one for one in self._tests if one.test.exercise == name]):
            return Result()
        written = dict.fromkeys(step for one in own for step in one.steps if step.own_lines)
        earlier = self._tests[: self._tests.index(own[0])]
        earlier = [one for one in earlier if written.keys() & one.steps]
        failing = [one.test.exercise for one in earlier if one.test.exercise in self._job.failing]
        helpers = [self.results.get(one, Result(is_broken=True)) for one in dict.fromkeys(failing)]
        inherited = list(dict.fromkeys(edit for helper in helpers for edit in helper.edits))
        # Of an earlier exercise's statements, only functions are cheap enough to edit.
        others = self._of_others(name, earlier)
        edited = [step for step in written if step.is_definition or step not in others]
        guards = [one for one in earlier if set(edited).intersection(one.steps)][-_MOST_GUARDS:]
        cases = [Replay(one, self._code) for one in (*own, *guards)]
        version, bench = self._prepare(cases, edited, inherited), self._bench
        bench.inputs = [*cases[: len(own)]]
        if not (failure := bench.failure(version)):
            place = next((helper.place for helper in helpers if helper.edits), None)
            return Result(place, inherited, rests_on_repair=bool(inherited))
        probe, fit = cast("tuple[Replay, Fit]", failure)
        proofs = [one for one in earlier if one.is_exact and one.test.exercise not in failing]
        proved = self._of_others(name, proofs)
        suspects = [step for step in probe.suspects() if step not in proved]
        lines = [step.text.place(line) for step in suspects for line in step.own_lines]
        bench.inputs += [one for one in cases[len(own) :] if bench.run(version, one).is_right]
        result = Result(is_broken=True)
        if probe.tested.is_exact or not any(helper.is_broken for helper in helpers):
            result = self._repair(version, edited, probe, fit)
        if len(lines) == 1 and not fit.error and result.place in (None, lines[0]):
            result = result._replace(place=lines[0], rests_on_repair=False)
        return result._replace(edits=[*inherited, *result.edits] if result.edits else ())

    def _of_others(self, name: str, tests: Sequence[Tested]) -> set[Step]:
        """What these tests depend on, outside the cells in which this exercise is answered."""
        slots = next(item.slots for item in self._job.script.items if item.name == name)
        return {step for one in tests for step in one.steps if step.slot not in slots}

    def _repair(self, version: Version, edited: Sequence[Step], probe: Replay, fit: Fit) -> Result:
        functions = [function for step in edited for function in self._code.functions(step)]
        self._bench.extend(_SHARE)
        with suppress(Spent, _Fooled):
            kind = Search if probe.tested.is_exact else WarySearch
            search = kind(self._bench, functions, version, probe, fit)
            if (result := wrong_result(search, fit)).edits and len(search.repaired) < 2:
                is_vague = isinstance(search, WarySearch) and search.is_vague
                return result._replace(faults=()) if is_vague else result
        return Result(is_broken=True)

    def _prepare(
        self, cases: Sequence[Replay], edited: Sequence[Step], inherited: Sequence[Edit]
    ) -> Version:
        bench, code = self._bench, self._code
        bench.begin(None, None, (), bool)
        bench.extend(_SHARE)
        repaired = {edit.function: edit.lines for edit in inherited}
        for case in cases:
            known: set[str] = set()
            for step in (step for step in case.steps if not step.is_definition):
                known = known | step.changes
                bench.variables[code.functions(step)[0]] = known
            bench.steps |= {one: step for step in case.steps for one in code.functions(step)}
            bench.finish({function: function.lines for function in bench.steps} | repaired)
            bench.fuel.left = _MOST_TURNS
            case.prepare(edited)
            bench.steps |= {one: step for step in case.steps for one in code.functions(step)}
        needed = {step for case in cases for step in case.steps}
        return {one: one.lines for one, step in bench.steps.items() if step in needed} | repaired

    def edited_cells(self) -> dict[int, str]:
        """The cells that the repairs so far have changed, by position."""
        edits = {edit.function: edit for one in self.results.values() for edit in one.edits}
        steps = [self._bench.steps[function] for function in edits]
        texts = {}
        for step, edit in zip(steps, edits.values(), strict=True):
            body = text_of(edit.lines[1:]).replace(NP, "__import__('numpy')")
            if isinstance(edit.function, TopLevel):
                texts[step.node] = f"if True:\n{body}"
            else:
                edit.function.node.body = ast.parse(f"if True:\n{body}").body
        return {
            step.cell: "\n".join(texts.get(node) or ast.unparse(node) for node in step.block)
            for step in steps
        }
