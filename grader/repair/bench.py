"""Running versions of the code on one exercise's cases, within a budget that is a count."""

import builtins
import math
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.search import MOST_ASKS, Case
from grader.repair.fit import PLAIN, RAISED, RIGHT, SHAPED, Fit, Input
from grader.repair.functions import Fuel, Function, Lines, Version, text_of
from grader.repair.holes import Holes
from grader.repair.sites import UNKNOWN, Draft, Site, Value
from grader.scorecard import Place

# Work is counted in units of under a microsecond: so much for each run, each character compiled,
# each byte of input, each turn of a loop, each call or return, and each question to the judge.
_BUDGET = 1_500_000
_RUN, _CHARACTER, _BYTE, _TURN, _CALL, _ASK = 80, 0.6, 0.01, 5, 1, _BUDGET / MOST_ASKS
# So many calls in one turn are those of a library written in Python, and they are quicker.
_MANY_CALLS, _LIBRARY_CALL = 1000, 0.25
# Where one run takes this share of the budget, an edit is tried on only a few inputs.
_SLOW, _FEW_INPUTS = 1 / 500, 3
# The turns that one run may take, and the same where the student's own code does not return.
_MOST_TURNS, _FEW_TURNS = 20_000, 1500
_HOLDS_ITSELF = re.compile(r"\b(\w+)\)*\.append\(+\1\)+$")


class Spent(Exception):
    """The budget is used up."""


class Bench:
    def __init__(self, limits: Limits) -> None:
        self._limits, self.fuel = limits, Fuel()
        self._installed: dict[Function, Lines | None] = {}
        self._holes: dict[Function, Holes] = {}
        self._left: float = 0
        # Formatting arrays would take longer than all the rest.
        vars(builtins)["print"] = lambda *values, **options: None
        np.seterr(all="ignore")

    def begin(
        self, function: Any, subject: Any, cases: Sequence[Case], ask: Callable[[int], bool]
    ) -> None:
        """Turn to another exercise.

        `subject` is what a check's script is given, and `ask` has the judge decide a case.
        """
        self._function, self._subject, self._ask = function, subject, ask
        self.inputs = [Input(*one) for one in enumerate(cases)]
        self._verdicts: dict[tuple[Input, bytes], bool] = {}
        # The turns allowed on each input that has been watched, and what a turn or a run costs.
        self._turns: dict[Input, int] = {}
        self._has_returned: set[Input] = set()
        self._each_turn: float = 8 * _TURN
        # Some of LAPACK never returns from an infinity, so an edit that makes a new one is dropped.
        self._float_errors: dict[Input, dict[str, Any]] = {}
        self._left = _BUDGET

    def extend(self, share: float = 1 / 20) -> None:
        """Start on another budget: by default a last few runs, to settle on a line."""
        self._left = _BUDGET * share

    @property
    def is_nearly_spent(self) -> bool:
        return self._left < _BUDGET / 4

    def install(self, version: Version) -> None:
        for function, lines in version.items():
            if self._installed.get(function) is lines:
                continue
            self._installed[function], holes = None, self._holes.get(function)
            if any(".append(" in one.text and _HOLDS_ITSELF.search(one.text) for one in lines):
                raise ValueError("NumPy takes seconds to refuse a list that holds itself")
            if holes and (expression := holes.fill(lines)):
                self._left -= _CHARACTER * len(expression)
                self._compile(function, holes.text)
            else:
                self._compile(function, text_of(lines))
            self._installed[function] = lines

    def focus(self, drafts: Sequence[Draft]) -> None:
        """The edits to come are of these versions."""
        self._holes = {draft.function: draft.holes for draft in drafts}

    def _compile(self, function: Function, text: str) -> None:
        self._left -= _CHARACTER * len(text) * function.install(text)

    def finish(self, version: Version) -> None:
        """Install a repair just as it is written, and with no limit on its loops."""
        self._holes.clear()
        self._installed.clear()
        self.install(version)
        self.fuel.left = math.inf

    def failure(self, version: Version) -> tuple[Input, Fit] | None:
        fits = ((one, self.run(version, one)) for one in self.inputs)
        return next(((one, fit) for one, fit in fits if not fit.is_right), None)

    def run(self, version: Version, one: Input) -> Fit:
        try:
            self.install(version)
        except (SyntaxError, ValueError):
            return Fit((RAISED,) * len(one.parts), error=SyntaxError)
        return self._run(one)

    def _run(self, one: Input, arguments: Sequence[Any] | None = None) -> Fit:
        if self._left <= 0:
            raise Spent
        self._left -= _RUN + _BYTE * one.size
        self.fuel.left = turns = self._turns.get(one, _MOST_TURNS)
        if not one.case.request:
            return Fit((RIGHT if self._asked(one) else SHAPED,))
        script, fresh = one.request()
        given = fresh if arguments is None else arguments
        try:
            with np.errstate(**self._float_errors.get(one, {})):
                value = self._call(script, given)
            if not _is_plain(value):
                value = wire.decode(wire.encode(value, self._limits), self._limits)
            fit = one.fit(value)
            result = wire.encode(value, self._limits) if one.case.is_judged else b""
        except BaseException as error:
            return Fit((RAISED,) * len(one.parts), (), self._lines_of(error), type(error))
        finally:
            self._left -= self._each_turn * (1 + turns - self.fuel.left)
        if result and SHAPED <= fit.levels[0] < RIGHT:
            if (one, result) not in self._verdicts:
                self.fuel.left = turns
                self._verdicts[one, result] = self._asked(one)
            return Fit((RIGHT,)) if self._verdicts[one, result] else fit
        return fit

    def _call(self, script: Any, arguments: Sequence[Any]) -> Any:
        return script(self._subject, *arguments) if script else self._function(*arguments)

    def _asked(self, one: Input) -> bool:
        self._left -= _ASK
        return self._ask(one.number)

    def _lines_of(self, error: BaseException) -> tuple[tuple[Function, int], ...]:
        own = {function.filename: function for function in self._installed}
        frames = traceback.walk_tb(error.__traceback__)
        lines = ((own.get(frame.f_code.co_filename), line - 1) for frame, line in frames)
        return tuple((function, index) for function, index in lines if function)

    def watch(
        self, version: Version, one: Input, fit: Fit, edited: Sequence[Function]
    ) -> list[Draft]:
        """The functions that run on this input, with the kind of each of their values."""
        names = [function.name for function in edited]
        drafts = [Draft(function, version[function], names) for function in edited]
        frames: list[dict[FrameType, None]] = [{} for _ in drafts]

        numbers = {site: at for at, draft in enumerate(drafts) for site in draft.all_sites}

        def see(site: Site, value: Any) -> Any:
            if site.value is UNKNOWN:
                site.value = Value.of(value)
                site.sample = value
                drafts[numbers[site]].reached.add(site.index)
                frames[numbers[site]][sys._getframe(2)] = None
            return value

        self.install(version)
        if one.case.request and one not in self._has_returned:
            self._measure(one)
        self.run_watched(drafts, one, see)
        for draft, own in zip(drafts, frames, strict=True):
            draft.reached |= {index for function, index in fit.raised if function is draft.function}
            for name, value in (item for frame in own for item in frame.f_locals.items()):
                if name.isidentifier():
                    draft.variables.setdefault(name, Value.of(value))
        return [draft for draft in drafts if draft.reached]

    def run_watched(
        self, drafts: Sequence[Draft], one: Input, see: Callable[[Site, Any], Any]
    ) -> Fit:
        """`see` is given the value of each expression, and returns the one to go on with."""
        sites = [draft.all_sites for draft in drafts]
        vars(builtins)["__see__"] = lambda number, at, value: see(sites[number][at], value)
        for number, draft in enumerate(drafts):
            self._installed[draft.function] = None
            with suppress(SyntaxError, ValueError):
                self._compile(draft.function, draft.watched(number))
        return self._run(one)

    def _measure(self, one: Input) -> None:
        """Counting calls shows how much work a turn hides in helpers and libraries."""
        calls, met = list[None](), set[str]()
        script, arguments = one.request()
        self.fuel.left = _MOST_TURNS
        sys.setprofile(lambda *event: calls.append(None))
        with suppress(BaseException), np.errstate(all="call", call=lambda kind, _: met.add(kind)):
            self._call(script, arguments)
            self._has_returned.add(one)
        sys.setprofile(None)
        kinds = {"divide": "divide by zero", "over": "overflow"}
        self._float_errors[one] = {word: "raise" for word in kinds if kinds[word] not in met}
        turns = _MOST_TURNS - int(self.fuel.left)
        each = len(calls) / (1 + turns)
        self._each_turn = _TURN + min(_CALL * each, _CALL * _MANY_CALLS + _LIBRARY_CALL * each)
        if each > _MANY_CALLS and self._each_turn * (1 + turns) > _SLOW * _BUDGET:
            self.inputs = list(dict.fromkeys((one, *self.inputs[:_FEW_INPUTS], self.inputs[-1])))
        most = min(300 + 8 * turns, _MOST_TURNS) if one in self._has_returned else _FEW_TURNS
        # An edit that makes a loop of slow turns endless must not outlast the whole budget.
        self._turns[one] = min(most, max(2 * turns, int(_BUDGET / 8 / self._each_turn)))

    def changing_input(self, version: Version) -> Input | None:
        return next((one for one in self.inputs if self.changes(version, one)), None)

    def changes(self, version: Version, one: Input) -> bool:
        """Whether the code changes an argument."""
        if not one.case.request:
            return False
        self.install(version)
        before = _state(arguments := one.request()[1])
        self._run(one, arguments)
        return _state(arguments) != before

    def changing_line(self, version: Version, one: Input) -> Place | None:
        """The line during which an argument first changes."""
        self.install(version)
        own = {function.filename: function for function in version}
        before = _state(arguments := one.request()[1])
        running: dict[FrameType, int] = {}
        found: list[Place] = []

        def trace(frame: FrameType, event: str, _: object) -> Any:
            if found or not (function := own.get(frame.f_code.co_filename)):
                return None
            if frame in running and _state(arguments) != before:
                found.append(function.place(version[function][running[frame] - 1].number))
            if event == "line":
                running[frame] = frame.f_lineno
            return trace

        sys.settrace(trace)
        try:
            self._run(one, arguments)
        finally:
            sys.settrace(None)
        return found[0] if found else None


def _is_plain(value: Any) -> bool:
    """Comparing it runs none of the student's code, and needs no conversion."""
    if type(value) in (tuple, list):
        return all(map(_is_plain, value))
    return type(value) in PLAIN


def _state(arguments: Sequence[Any]) -> list[object]:
    states: list[object] = []
    for one in arguments:
        if type(one) is np.ndarray and one.dtype != object:
            states.append((one.shape, one.tobytes()))
        elif not (callable(one) or isinstance(one, np.random.Generator)):
            with suppress(Exception):  # It holds something that is not data.
                states.append(wire.encode(one))
    return states
