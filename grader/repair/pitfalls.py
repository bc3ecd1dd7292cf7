"""The usual mistakes with each library, as edits that are tried first.

A run of pandas, scikit-learn or PyTorch is slow, and the budget lasts for few. So each of these
edits is offered only where the code and its values show the signs of its mistake.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import ModuleType

from grader.repair import estimators, statements, tables, training
from grader.repair.functions import Edit, Line, text_of
from grader.repair.kinds import each_then_all
from grader.repair.sites import Draft, Guesses, Kind, Site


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


def _integer_masks(site: Site, draft: Draft) -> Guesses:
    if site.ndim > 0 and site.value.kind == "i" and {*site.sample.flat} <= {0, 1}:
        text = f"{site.atom(site.node)}.astype(bool)"
        if isinstance(getattr(site.outer, "op", 0), ast.Invert):
            yield "inverted_bits", text
        elif site.node is getattr(site.outer, "slice", None):
            yield "not_a_mask", text


_LOSSES = "cross_entropy|CrossEntropy|nll_loss|NLLLoss"
# By the library of any of the function's values, the likeliest first.
_PITFALLS: dict[str, list[Kind]] = {
    "torch": [
        training.zeroing,
        partial(training.modes, "eval"),
        _in_text("wrong_mode", r"(?<=\.)train\(\)", "eval()", r"(?s)\A(?!.*\.(step|backward)\()"),
        each_then_all(training.summed_loss),
        training.batch_means,
        each_then_all(training.batches_for_examples),
        each_then_all(training.modules),
        each_then_all(training.pairs),
        each_then_all(training.columns),
        _in_text("softmax_twice", r"(?<=\.)softmax\b", "log_softmax", _LOSSES),
        _in_text("softmax_twice", r"(?<=\.)Softmax\b", "LogSoftmax", _LOSSES),
        _in_text("no_new_axis", r"(?<=torch\.)cat\b", "stack"),
        each_then_all(training.options),
        partial(training.modes, "train"),
    ],
    "sklearn": [
        _in_text("refitted", r"\bfit_transform\b", "transform", r"(?s)\.fit.*\.fit_transform"),
        each_then_all(estimators.fitting),
        estimators.leaks,
        each_then_all(estimators.results),
        each_then_all(estimators.choices),
        statements.resets,
    ],
    "pandas": [
        each_then_all(tables.alignment),
        each_then_all(tables.lost_labels),
        each_then_all(tables.groups),
        each_then_all(tables.methods),
        _in_text("whole_values", r"(?<!\.str)(?<=\.)replace(?=\(')", "str.replace"),
        tables.chained,
        tables.unsorted,
    ],
    "numpy": [each_then_all(_integer_masks)],
    "builtins": [each_then_all(_exhausted)],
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
