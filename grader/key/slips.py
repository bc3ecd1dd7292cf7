"""The solution with one common slip in it, and a hint for a student whose results are the same.

A hint names the kind of slip and never the solution's code.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from grader.key.expression_slips import expression_slips
from grader.key.formulas import Formulas
from grader.key.mutants import Change, changes, spliced
from grader.key.omissions import OPTIONS, STEPS
from grader.key.statement_slips import statement_slips

_MOST = 250
_OPTIONS = [(key, hint) for key, hint in OPTIONS.items() if hint and "keepdim" not in key]
_CALLS = ("log", "exp", "sign", "tanh", "sigmoid", "relu")
# Whoever makes one of these usually does so wherever it can be made.
_HABITS = re.compile("boundary|ddof|base|reduction|extreme|refitted|leak|unweighted|\\w+ data")
_MISCOUNTED = ", which is not the right count here."
_GAPS = "A step that fills or drops missing values (NaN) is missing, or has no effect."
# By the kind of edit that gives the behaviour, the more telling kinds first. A kind that ends in a
# colon is followed by a parameter.
_HINTS = {
    "axis": (
        "wrong_axis",
        "Something is computed along the wrong `axis`, or over the whole array.",
    ),
    "reduction": ("sum_or_mean", "A sum and a mean are mixed up somewhere."),
    "extreme": ("max_or_min", "A maximum and a minimum are mixed up somewhere."),
    "order": ("wrong_order", "An order is reversed. Sorting puts the smallest value first."),
    "median": ("mean_or_median", "A mean and a median are mixed up somewhere."),
    "boundary": (
        "boundary",
        "Wrong only when the two sides of a comparison are equal. Look at `>` and `>=`, "
        "or `<` and `<=`, and at any rounding.",
    ),
    "comparison": ("reversed_test", "A comparison is the opposite of what it should be."),
    "ddof": (
        "ddof",
        "A variance is divided by m − 1 instead of m, or the reverse. Look at `ddof`: "
        "NumPy's default is 0, and pandas and PyTorch use 1.",
    ),
    "spread": ("std_or_var", "A standard deviation and a variance are mixed up somewhere."),
    "base": ("log_base", "A logarithm has the wrong base. `np.log` is the natural one."),
    "stale": (
        "stale_value",
        "Steps are computed from old values, without the updates that come before them. "
        "Is an old variable read, or is something computed only once for several steps?",
    ),
    "restarted": (
        "stale_value",
        "A value that should carry over from one iteration to the next starts afresh in each.",
    ),
    "in turn": (
        "not_simultaneous",
        "Entries are changed one at a time, and the later ones are computed from those already "
        "changed. Compute all of them from the old values.",
    ),
    "mean of means": (
        "unweighted_mean",
        "The means of the batches are averaged, so a short batch counts as much as a long one.",
    ),
    "batch count": (
        "unweighted_mean",
        "A total over the examples is divided by the number of batches.",
    ),
    "batch means": ("sum_or_mean", "The means of the batches are added up as if they were totals."),
    "unweighted": ("unweighted_mean", "Groups count equally, and are not weighted by their sizes."),
    "option weights": ("unweighted_mean", "The weights are ignored: every entry counts equally."),
    "weights total": ("missing_division", "A weighted sum is not divided by the total weight."),
    "refitted": (
        "refitted",
        "A preprocessing step is fitted again on the test data. "
        "It should reuse what it learnt from the training data.",
    ),
    "leak": (
        "data_leakage",
        "A preprocessing step is fitted on all the data, held-out rows included (data leakage).",
    ),
    "test data": ("wrong_data", "The test data is used where the training data is needed."),
    "train data": ("wrong_data", "The training data is used where held-out data is needed."),
    "not validated": (
        "wrong_data",
        "The model is scored on its training data, not cross-validated.",
    ),
    "unscaled": ("not_scaled", "The model is given features that are not scaled."),
    "untransformed": (
        "not_scaled",
        "Some of the data reaches the model without being transformed (scaled) like the rest.",
    ),
    "labels": ("not_scores", "Predicted labels are used where probabilities are needed."),
    "softmax twice": (
        "extra_step",
        "A softmax is applied before a loss that expects raw scores (logits).",
    ),
    "position:": ("position", "A position (index) in `{}` is used instead of the value there."),
    "position": ("position", "A position (index) is used instead of the value there."),
    "value": ("position", "A value is used instead of its position (index)."),
    "counted": ("missing_values", "Missing values are counted, or left out of a count, wrongly."),
    "as zero": ("missing_values", "Missing values count as 0 in a mean. Leave them out of it."),
    "overall": ("wrong_group", "The mean of all rows is used where a group's own is needed."),
    "filter": ("missing_filter", "All rows are used where only some should be selected."),
    "one-sided": ("one_sided", "The difference is one-sided (forward), and should be central."),
    "first item": (
        "first_entry",
        "The first item needs its own treatment, but goes through the same steps as the others.",
    ),
    "sign": ("sign", "A plus and a minus are mixed up somewhere."),
    "subtraction": ("sign", "Two values are subtracted in the wrong order."),
    "minus": ("sign", "A product has the wrong sign. Look for a minus too many, or too few."),
    "transpose": ("wrong_transpose", "A transpose is missing, or there is one too many."),
    "product": ("wrong_transpose", "A matrix product has its factors swapped, or one transposed."),
    **{f"option {key}": ("missing_option", hint) for key, hint in _OPTIONS},
    "abs": ("missing_abs", STEPS["abs"]),
    "sqrt": ("missing_root", STEPS["sqrt"]),
    "power": ("missing_power", STEPS["square"]),
    "exponent": ("missing_power", "A value is not raised to its power: an exponent is missing."),
    "abs for square": ("missing_power", "Absolute values are used where squares are needed."),
    "squared late": ("brackets", "Values are added up before they are squared, and not after."),
    "rooted early": ("brackets", "Square roots (norms) are added up, instead of their squares."),
    "activation": ("brackets", "A term is added after the activation, and belongs before it."),
    "extra activation": ("extra_step", "An activation is applied too soon, before an addition."),
    "slice": (
        "missing_slice",
        "All of an array is used where only a part should be. Should an entry be left out?",
    ),
    "start": ("wrong_slice", "A slice or a loop starts one too late. Python counts from 0."),
    "end": ("wrong_slice", "A slice or a loop ends one too soon. It already stops before its end."),
    **{f"step {name}": ("missing_call", STEPS[name]) for name in _CALLS},
    **{f"step {name}": ("missing_step", STEPS[name]) for name in STEPS if name not in _CALLS},
    **{f"step {name}": ("missing_step", _GAPS) for name in ("fillna", "dropna", "ffill")},
    "mean back": ("not_restored", "The mean is subtracted, and never added back."),
    "scale": ("not_scaled", "Values are not divided by their standard deviation."),
    "total": ("not_normalised", "Values are not normalised: not divided by their own total."),
    "count": (
        "sum_or_mean",
        "A division by a size is missing: a total is used for a mean or share.",
    ),
    "by a size": ("not_scaled", "Values are not scaled: a division that uses a size is missing."),
    "norm": ("not_normalised", "Vectors are not normalised: not divided by their norm (length)."),
    "size": ("unweighted_mean", "A value is not multiplied (weighted) by its number of examples."),
    "diagonal": (
        "not_diagonal",
        "A number is added to every entry of a matrix, and belongs only on its diagonal.",
    ),
    "outer": ("wrong_product", "An outer product is needed, and another kind of product is used."),
    "any": ("any_or_all", '"Any" and "all" are mixed up somewhere.'),
    "combination": (
        "wrong_reduction",
        "Values are combined in the wrong way: a sum, a mean, a product and a maximum differ.",
    ),
    "unpacking": ("unpacking", "Parts are split off or unpacked in the wrong order."),
    "intercept": (
        "first_entry",
        "The first entry, such as an intercept, needs its own treatment, and gets none.",
    ),
    "entries": ("special_case", "A step is missing that changes only some entries of an array."),
    "flag:": ("ignored_flag", "A flag (True or False) in `{}` is ignored: a condition is missing."),
    "empty": ("special_case", "The special case of an empty group or list is not handled."),
    "zero": ("special_case", "The special case of a zero, as in a denominator, is not handled."),
    "guard": ("special_case", "A special case is not handled: a condition is missing."),
    "outside": (
        "brackets",
        "Something is outside a function, such as a root or a logarithm, and belongs inside it.",
    ),
    "inside": (
        "brackets",
        "Something is inside a function, such as a root or a logarithm, and belongs outside it.",
    ),
    "brackets": ("brackets", "A pair of parentheses is missing from your formula."),
    "fraction": ("upside_down", "A numerator and a denominator are swapped."),
    "not updated:": ("not_updated", "`{}` is never updated, or its new value is lost."),
    "overwritten": ("overwritten", "A total is overwritten in each iteration, not added to."),
    "repeats lost": (
        "overwritten",
        "Repeated updates of one entry do not add up. `=` overwrites, and `+=` with an array of "
        "indices counts each index once.",
    ),
    "not reset": ("not_reset", "A value is not reset in each iteration, so it carries over."),
    "constant factor": ("missing_factor", "A constant factor is missing from your formula."),
    "constant term": (
        "missing_term",
        "The result is as if a count or another value were off by a constant, such as 1.",
    ),
    "division:": ("missing_division", "A division by something that uses `{}` is missing."),
    "division": ("missing_division", "A division is missing from your formula."),
    "factor:": ("missing_factor", "A factor that uses `{}` is missing from your formula."),
    "factor": ("missing_factor", "A factor is missing from a product in your formula."),
    "term:": ("missing_term", "A term that uses `{}` is missing from your formula."),
    "term": ("missing_term", "A term that should be added or subtracted is missing."),
    "operator": ("wrong_operator", "One operator is wrong. Look at each `*`, `/`, `**` and `@`."),
    "by length:": ("wrong_count", f"Something is divided by the length of `{{}}`{_MISCOUNTED}"),
    "by width:": (
        "wrong_count",
        f"Something is divided by the size of axis 1 of `{{}}`{_MISCOUNTED}",
    ),
    "by:": ("wrong_count", f"Something is divided by `{{}}`{_MISCOUNTED}"),
    "broadcast": (
        "broadcast",
        "Every entry is paired with every other: shapes (m, 1) and (m,) broadcast to (m, m).",
    ),
    "apart:": ("item_by_item", "Each item of `{}` is treated alone. They should count together."),
    "too new": ("step_order", "A value is used after it is updated, where the old one is needed."),
    "too old": ("step_order", "A value is used before it is updated, where the new one is needed."),
    "after loop": ("step_order", "A step that belongs in a loop runs only once, after it."),
    "in loop": ("step_order", "A step that belongs after a loop runs in every iteration."),
    "uncentred:": ("not_centred", "`{}` is used in one place without being centred on its mean."),
    "raw:": (
        "raw_argument",
        "`{}` is used as it was passed in, where a value computed from it is needed.",
    ),
    "early": ("stops_early", "The result is an intermediate value: the last steps are missing."),
}

CAUSES = frozenset(cause for cause, _ in _HINTS.values())


def slips(
    source: str, owners: set[str], graded: Collection[str], parameters: Collection[str]
) -> list[tuple[str, str, str]]:
    """The cause, the hint and the edited source of each.

    Only `graded` functions and `parameters` may be named.
    """
    found: list[tuple[str, str]] = []
    lines = source.encode().splitlines(keepends=True)
    for owner in (one for one in ast.parse(source).body if getattr(one, "name", "") in owners):
        known = Formulas(owner, parameters)
        for group in _grouped(list(changes(owner, partial(expression_slips, graded, known)))):
            edited = lines
            for change in sorted(group, key=_position, reverse=True):
                edited = spliced(edited, change.node, change.text)
            found.append((group[0].kind, b"".join(edited).decode()))
        # A second definition replaces the first.
        found += [(kind, f"{source}\n{text}") for kind, text in statement_slips(owner, known)]
    found += [("brackets", text) for text in _without_brackets(source, owners)]
    found += [("axis", text) for text in _with_axes_swapped(source, owners)]
    hints = {
        f"call {name}": ("missing_call", f"A value is used without applying `{name}` to it first.")
        for name in graded
    }
    for kind, (cause, hint) in _HINTS.items():
        for name in parameters if kind.endswith(":") else [""]:
            hints[kind + name] = cause, hint.replace("{}", name)
    rank = {kind: at for at, kind in enumerate(hints)}
    distinct: dict[str, str] = {}
    for kind, text in sorted((one for one in found if one[0] in rank), key=lambda o: rank[o[0]]):
        distinct.setdefault(text, kind)
    return [(*hints[kind], text) for text, kind in distinct.items()][:_MOST]


def _grouped(single: Sequence[Change]) -> Iterator[list[Change]]:
    """Each alone, and then together those that make the same slip in like places."""
    groups: dict[object, list[Change]] = defaultdict(list)
    counts: Counter[object] = Counter()
    for change in single:
        yield [change]
        counts[change.node, change.kind] += 1
        is_habit = _HABITS.fullmatch(change.kind)
        shape = "" if is_habit else re.sub(r"id='\w+'", "", ast.dump(change.node))
        group = groups[change.kind, counts[change.node, change.kind], shape]
        if not any(change.node in ast.walk(other.node) for other in group):
            group.append(change)
    yield from (group for group in groups.values() if len(group) > 1)


def _position(change: Change) -> tuple[int, int]:
    return change.node.lineno, change.node.col_offset


def _without_brackets(source: str, owners: set[str]) -> Iterator[str]:
    """The source, each time less one pair of the brackets in a formula."""
    lines = source.encode().splitlines(keepends=True)
    bodies = (node for node in ast.parse(source).body if getattr(node, "name", "") in owners)
    for parent in (n for body in bodies for n in ast.walk(body) if isinstance(n, ast.BinOp)):
        for node in (side for side in (parent.left, parent.right) if isinstance(side, ast.BinOp)):
            row, start, end = node.lineno - 1, node.col_offset, node.end_col_offset or 0
            head, inside, tail = lines[row][:start], lines[row][start:end], lines[row][end:]
            if node.lineno == node.end_lineno and head.endswith(b"(") and tail.startswith(b")"):
                edited = head[:-1] + inside + tail[1:]
                yield b"".join([*lines[:row], edited, *lines[row + 1 :]]).decode()


def _with_axes_swapped(source: str, owners: set[str]) -> Iterator[str]:
    """Whoever gets an axis wrong usually does so in every call."""
    for how in ("swapped", "kept", "dropped"):
        tree = ast.parse(source)
        bodies = (node for node in tree.body if getattr(node, "name", "") in owners)
        calls = (n for body in bodies for n in ast.walk(body) if isinstance(n, ast.Call))
        axes = [
            (call, one) for call in calls for one in call.keywords if one.arg in ("axis", "dim")
        ]
        for call, axis in axes:
            axis.value = ast.Constant(int(ast.unparse(axis.value) == "0"))
            if how == "dropped":
                call.keywords.remove(axis)
            elif how == "kept" and "keepdim" not in ast.unparse(call):
                call.keywords.append(ast.keyword("keepdims", ast.Constant(True)))
        yield from [ast.unparse(tree)] if axes else ()
