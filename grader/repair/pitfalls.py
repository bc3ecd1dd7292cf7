"""The usual mistakes with pandas, scikit-learn and PyTorch, as edits that are tried first.

A run of such code is slow, and the budget lasts for few. So each of these edits is offered only
where the code and its values show the signs of its mistake.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from types import ModuleType

from grader.protocol.search import Fault
from grader.repair import estimators, statements, tables, training
from grader.repair.functions import Edit, Line, text_of
from grader.repair.sites import Draft, Guesses, Kind, Site


def _at_sites(guesses: Callable[[Site, Draft], Guesses]) -> Kind:
    """At each place, and then at all of them."""

    def kind(draft: Draft) -> Iterator[Edit]:
        alike = defaultdict[object, dict[Site, tuple[str, Fault]]](dict)
        for site in (one for one in (*draft.sites, *draft.ahead) if one.is_read):
            for at, (name, text, *quotes) in enumerate(guesses(site, draft)):
                fault = (name, *(quotes or [site.text]))
                alike[name, at][site] = text, fault
                yield draft.replace({site: text}, fault)
        for group in (one for one in alike.values() if len(one) > 1):
            if not any(a.overlaps(b) for a, b in combinations(group, 2)):
                texts = {site: text for site, (text, _) in group.items()}
                yield draft.replace(texts, next(iter(group.values()))[1])

    return kind


def _in_text(fault: str, pattern: str, new: str, sign: str = "") -> Kind:
    """On each line, and then on all. `sign` must be somewhere in the function."""

    def kind(draft: Draft) -> Iterator[Edit]:
        live = {site.index for site in (*draft.sites, *draft.ahead)}
        matches = ((at, re.search(pattern, draft.lines[at].text)) for at in sorted(live))
        found = {at: match for at, match in matches if match}
        if not (found and re.search(sign, text_of(draft.lines))):
            return
        for some in (*([at] for at in found), list(found)):
            lines = tuple(
                Line(re.sub(pattern, new, line.text), line.number) if at in some else line
                for at, line in enumerate(draft.lines)
            )
            match = found[some[0]]
            number = draft.lines[some[0]].number_at(match.start())
            yield Edit(draft.function, lines, number, (fault, match[0]), is_single=len(some) == 1)

    return kind


def _exhausted(site: Site, draft: Draft) -> Guesses:
    is_kept = isinstance(site.outer, ast.Assign) and site.outer.value is site.node
    if is_kept and site.value.kind in ("generator", "zip", "map", "filter", "enumerate"):
        yield "exhausted", f"list({site.text})"


_LOSSES = "cross_entropy|CrossEntropy|nll_loss|NLLLoss"
# By the library of any of the function's values, the likeliest first.
_PITFALLS: dict[str, list[Kind]] = {
    "torch": [
        training.zeroing,
        partial(training.modes, "eval"),
        _in_text("wrong_mode", r"(?<=\.)train\(\)", "eval()", r"(?s)\A(?!.*\.(step|backward)\()"),
        _at_sites(training.summed_loss),
        training.batch_means,
        _at_sites(training.batches_for_examples),
        _at_sites(training.modules),
        _at_sites(training.pairs),
        _at_sites(training.columns),
        _in_text("softmax_twice", r"(?<=\.)softmax\b", "log_softmax", _LOSSES),
        _in_text("softmax_twice", r"(?<=\.)Softmax\b", "LogSoftmax", _LOSSES),
        _in_text("no_new_axis", r"(?<=torch\.)cat\b", "stack"),
        _at_sites(training.options),
        partial(training.modes, "train"),
    ],
    "sklearn": [
        _in_text("refitted", r"\bfit_transform\b", "transform", r"(?s)\.fit.*\.fit_transform"),
        _at_sites(estimators.fitting),
        estimators.leaks,
        _at_sites(estimators.results),
        _at_sites(estimators.choices),
        statements.resets,
    ],
    "pandas": [
        _at_sites(tables.alignment),
        _at_sites(tables.lost_labels),
        _at_sites(tables.groups),
        _at_sites(tables.methods),
        _in_text("whole_values", r"(?<!\.str)(?<=\.)replace(?=\(')", "str.replace"),
        tables.chained,
        tables.unsorted,
    ],
    "builtins": [_at_sites(_exhausted)],
}


def edits(draft: Draft) -> Iterator[Edit]:
    samples = (site.sample for site in draft.all_sites)
    used = {library for one in samples for library in _libraries(one)}
    for library, kinds in _PITFALLS.items():
        for kind in kinds if library in used else ():
            with suppress(Exception):  # It looks into the student's values, which may be anything.
                yield from kind(draft)


def _libraries(value: object) -> Iterator[str]:
    for one in type(value).__mro__:
        yield one.__module__.partition(".")[0]
    if isinstance(value, ModuleType):
        yield value.__name__.partition(".")[0]
