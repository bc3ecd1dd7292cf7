"""A child's search of one submission: a finding for each exercise, and then their repairs."""

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from grader.limits import Limits
from grader.loader.load import Loaded
from grader.protocol.search import ENOUGH, Ask, Fault, Finding, Target
from grader.repair.bench import Bench, Spent
from grader.repair.fit import NOT_FINITE, RIGHT, Fit, Input
from grader.repair.functions import Edit, Function, Version, text_of
from grader.repair.search import Search
from grader.repair.substitution import Departure, departure
from grader.repair.suspects import stored_none
from grader.repair.trace import traced, undefined_value
from grader.scorecard import Place


class Result(NamedTuple):
    place: Place | None = None
    # What it takes to pass every case, in the order in which it is done.
    edits: Sequence[Edit] = ()
    rests_on_repair: bool = False
    # Some value is wrong, and no repair was found.
    is_broken: bool = False
    faults: tuple[Fault, ...] = ()

    def finding(self, name: str) -> Finding:
        is_single = len(self.edits) == 1 and self.edits[0].is_single
        edit = self.edits[0].described() if is_single else None
        return Finding(name, self.place, self.rests_on_repair, edit, self.faults)


def serve_search(
    targets: Sequence[Target],
    loaded: Loaded,
    entries: Mapping[str, Callable[..., Any]],
    limits: Limits,
    send: Callable[[Ask | Finding], None],
    listen: Callable[[], Any],
) -> None:
    """`listen` answers the judge's calls and tests, and returns the number that follows them."""

    def ask(case: int) -> bool:
        send(Ask(name, case))
        if (verdict := listen()) == ENOUGH:
            raise Spent
        return bool(verdict)

    functions: dict[Any, Function] = {}
    edited: dict[str, list[Function]] = {target.name: [] for target in targets}
    for name in edited:
        others = loaded.answers_but(name)
        for code in (one for one in loaded.code_of(name) if one.function):
            is_own = not any(code.function is other for other in others)
            # Another exercise's answer is left as it is, but its loops must be counted too.
            if is_own or any(isinstance(node, ast.For | ast.While) for node in ast.walk(code.node)):
                function = Function(code.function, code.node, code.text)
                edited[name] += [functions.setdefault(code.function, function)] * is_own
    original = {function: function.lines for function in functions.values()}
    bench, results = Bench(limits), dict[str, Result]()
    # An exercise calls all that its helpers call, so this puts them first.
    for target in sorted(targets, key=lambda one: len(loaded.report.definitions[one.name].calls)):
        name, own = target.name, list(dict.fromkeys(edited[target.name]))
        results[name] = Result()
        # Of all that runs too long, only a `while` loop can be cut short by counting its turns.
        can_end = not target.timed_out or any("while " in text_of(one.lines) for one in own)
        if name in entries and can_end:
            calls = loaded.report.definitions[name].calls
            helpers = [results[one] for one in calls if one in results]
            bench.begin(entries[name], loaded.values[name], target.cases, ask)
            # It looks into the student's values, and a surprise must not cost the other exercises.
            with suppress(Exception):
                results[name] = _examine(target, bench, original, own, helpers)
        send(results[name].finding(name))
    while True:
        edits = results[targets[listen()].name].edits
        bench.finish(original | {edit.function: edit.lines for edit in edits})


def _examine(
    target: Target,
    bench: Bench,
    version: Version,
    own: Sequence[Function],
    helpers: Sequence[Result],
) -> Result:
    """The repairs of the graded helpers come first, so that no edit here makes up for them."""
    inherited = list(dict.fromkeys(edit for helper in helpers for edit in helper.edits))
    for edit in inherited:
        version = edit.on(version)
    if target.explains_arguments and (probe := bench.changing_input(version)):
        result = _changed_argument(bench, version, own, probe)
    elif (failure := bench.failure(version)) and target.seems_unwritten:
        edits = Search(bench, own, version, *failure).plain_repair()
        result = (
            Result(edits[0].place, edits, True, faults=(edits[0].fault,)) if edits else Result()
        )
    elif failure:
        result = wrong_result(Search(bench, own, version, *failure), failure[1])
        if not result.edits:
            return Result(is_broken=True) if any(one.is_broken for one in helpers) else result
    elif not inherited and (edits := _unseen_repair(target, bench, version, own)):
        place = edits[0].place if edits[0].is_placed else None
        result = Result(place, edits, True, faults=(edits[0].fault,))
    else:
        place = next((helper.place for helper in helpers if helper.edits), None)
        return Result(place, inherited, rests_on_repair=bool(inherited))
    return result._replace(edits=[*inherited, *result.edits] if result.edits else ())


def _unseen_repair(
    target: Target, bench: Bench, version: Version, own: Sequence[Function]
) -> list[Edit]:
    if target.timed_out or target.explains_arguments:
        return []
    return Search(bench, own, version, bench.inputs[0], Fit((RIGHT,))).likeliest_pitfall()


def wrong_result(search: Search, fit: Fit) -> Result:
    with suppress(Spent):
        if edits := search.repair():
            # The scorecard has the line of an unknown name already, and none could be better.
            is_silent = fit.error is NameError or search.doubt or not edits[0].is_placed
            faults = search.doubt or tuple(edit.fault for edit in edits)
            return Result(None if is_silent else edits[0].place, edits, True, faults=faults)
    place, faults = (None, ()) if fit.error else _without_repair(search)
    if edit := search.makeshift:
        if not (place and faults) or place == edit.place:
            place, faults = edit.place, (edit.fault,)
        return Result(place, [edit], True, faults=faults)
    for line, fault in stored_none(search.drafts, fit):
        return Result(line, is_broken=True, faults=(fault,))
    if fit.error:
        return Result(is_broken=True)
    return Result(place or search.likeliest_line(), is_broken=True, faults=faults)


def _without_repair(search: Search) -> Departure:
    found = Departure(None, ())
    with suppress(Spent):
        found = _from_values(search)
    return Departure(found.place, search.evident_faults() or found.faults)


def _from_values(search: Search) -> Departure:
    """With no repair, the values on the way to the result may still show where it goes wrong."""
    bench, drafts, probe = search.bench, search.drafts, search.probe
    if not probe.case.request:
        return Departure(None, ())
    bench.extend(1 / 2)
    bench.install(search.version)
    trace = traced(bench, drafts, probe)
    undefined = undefined_value(trace) if NOT_FINITE in search.fit.levels else None
    found = Departure(None, ())
    with suppress(Spent):
        found = departure(bench, drafts, probe, trace) or found
    # A value that is wrong already is the likelier cause, unless it is that NaN itself.
    kind, quote, *_ = found.faults[0] if found.faults else ("", "")
    if undefined and (kind in ("", "wrong_value") or undefined[0].text in quote):
        return Departure(found.place, (undefined[1],))
    return found


def _changed_argument(
    bench: Bench, version: Version, own: Sequence[Function], probe: Input
) -> Result:
    edits: Sequence[Edit] = ()
    place = bench.changing_line(version, probe)
    with suppress(Spent):
        edits = Search(bench, own, version, probe, Fit((RIGHT,))).copy()
    return Result(place, edits)
