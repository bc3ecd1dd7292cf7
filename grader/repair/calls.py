"""Small edits of a call: another function, other options, or a call that is missing."""

import ast
import difflib
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations
from typing import Any

import numpy as np

from grader.loader.names import name_of
from grader.repair.functions import NP
from grader.repair.sites import UNKNOWN, Draft, Guesses, Site

# By kind of fault. A colon leads from what is written to what is meant, and names with no colon
# between them are taken for each other.
_CONFUSED = {
    "sum_or_mean": "sum mean, nansum nanmean",
    "mean_or_median": "mean median, nanmean nanmedian",
    "max_or_min": """max min, argmax argmin, maximum minimum, idxmax idxmin, nlargest nsmallest,
        cummax cummin, nanmax nanmin""",
    "value_or_index": "argmax max, argmin min, sort argsort, idxmax max, idxmin min",
    "label_or_position": "loc iloc, argmax idxmax, argmin idxmin",
    "elementwise_or_whole": "max maximum, min minimum, max cummax, cumsum sum",
    "reduction": "max: sum mean, sum mean: max, sum prod",
    "std_or_var": "std var, nanstd nanvar",
    "start_value": "zeros ones, ones: eye, empty: zeros, zeros_like ones_like, "
    "empty_like: zeros_like",
    "log_base": "log2 log10 log1p: log, log: log2",
    "rounding": "floor ceil round, int round, int: float",
    "product": "multiply outer: dot, multiply dot: outer, outer: multiply, multiply: matmul",
    "logic": "any all, logical_and logical_or",
    "counts_nan": """mean: nanmean, sum: nansum, std: nanstd, median: nanmedian, max: nanmax,
        min: nanmin, size count""",
    "percent": "percentile quantile",
    "refitted": "fit_transform: transform",
    "labels_or_scores": "predict predict_proba decision_function",
    "reshaped": "reshape view: transpose permute",
    "function": """pdf cdf logpdf, log exp, sin cos, abs square sqrt sign, inv pinv, eig: eigh,
        add subtract, multiply divide, hstack vstack column_stack, tile repeat, append extend,
        split array_split chunk, cov corrcoef, rand randn, triu tril, diag trace, float: int,
        keys values, isna notna, head tail, count nunique sum, first last, ffill bfill, cut qcut,
        agg transform, diff pct_change, cumsum cumprod, stack cat, stack concatenate, train eval,
        softmax log_softmax sigmoid, relu tanh sigmoid, lower upper, index columns,
        binary_cross_entropy binary_cross_entropy_with_logits, cross_entropy nll_loss,
        mse_loss l1_loss, precision_score recall_score, mean_squared_error mean_absolute_error""",
}
_MEANT_FOR: dict[str, list[tuple[str, str]]] = {}
for _fault, _groups in _CONFUSED.items():
    for _sides in (group.split(":") for group in _groups.split(",")):
        for _name in _sides[0].split():
            _others = (one for one in _sides[-1].split() if one != _name)
            _MEANT_FOR.setdefault(_name, []).extend((_fault, one) for one in _others)
_FAMILIES = (
    "sum mean max min prod median std count size nunique first last",
    "exp log sqrt abs square tanh sigmoid relu sign",
)
_ESTIMATORS = (
    ("Classifier", "Regressor"),
    ("StandardScaler", "MinMaxScaler", "Normalizer"),
    ("KFold", "StratifiedKFold"),
    ("CountVectorizer", "TfidfVectorizer"),
)
# What neither a signature nor a docstring shows.
_FORGOTTEN: dict[str, list[tuple[str, Any]]] = {
    **{name: [("ddof", 1), ("ddof", 0), ("correction", 0)] for name in ("std", "var")},
    **{name: [("dtype", "float")] for name in ("array", "asarray", "full")},
    **{f"{name}_like": [("dtype", "float")] for name in ("zeros", "ones", "empty", "full")},
    **{name: [("fill_value", 0)] for name in ("unstack", "pivot_table", "reindex")},
    **{name: [("descending", True)] for name in ("sort", "argsort")},
    **{name: [("cv", 3), ("cv", 10)] for name in ("cross_val_score", "GridSearchCV")},
    **{name: [("padding", 1), ("padding", 0)] for name in ("Conv1d", "Conv2d", "conv2d")},
    "topk": [("largest", False)],
    "flatten": [("start_dim", 1)],
    "cov": [("ddof", 0), ("rowvar", False)],
    "corrcoef": [("rowvar", False)],
    "choice": [("replace", False)],
    "meshgrid": [("indexing", "'ij'")],
    "sorted": [("reverse", True)],
    "sort_values": [("ascending", False)],
    "vander": [("increasing", True)],
    "svd": [("full_matrices", False)],
    "rolling": [("min_periods", 1)],
    "norm": [("ord", 1)],
}
_NEVER_MEANT = re.compile(
    r"inplace|copy|overwrite|verbose|keepdim|subok|engine|order$|casting|backend|algorithm|solver"
)
_TAKE_A_VARIABLE = (
    *("random_state", "stratify", "minlength", "weights", "p", "labels", "subset", "groups"),
    *("sample_weight", "weight", "ignore_index", "padding_idx"),
)
_REDUCTIONS = {
    *("sum", "mean", "std", "var", "max", "min", "amax", "amin", "argmax", "argmin", "prod"),
    *("median", "norm", "any", "all", "count_nonzero", "average", "logsumexp", "ptp"),
    *("nanmean", "nansum", "nanstd", "nanmedian", "idxmax", "idxmin"),
}
_ALONG_AN_AXIS = {
    *("cumsum", "sort", "argsort", "concatenate", "stack", "append", "insert", "diff"),
    *("softmax", "log_softmax", "cat", "concat", "flip", "percentile", "quantile", "div"),
    *("split", "array_split", "chunk", "delete", "take", "repeat", "roll", "topk", "normalize"),
}
_AXIS_PAIRS = ((0, 1), (1, 2), (-2, -1), (0, 2, 3))
_NUMPY = frozenset(np.__all__)
# The steps that a table may lack, where it is such that they would do something.
_TABLE_STEPS: dict[str, Callable[[Any], Any]] = {
    "dropna() fillna(0) ffill()": lambda one: one.isna().to_numpy().any(),
    "reset_index(drop=True) reset_index()": lambda one: list(one.index) != list(range(len(one))),
    "sort_index()": lambda one: not one.index.is_monotonic_increasing,
    "drop_duplicates()": lambda one: one.duplicated().any(),
    "asfreq('D',fill_value=0)": lambda one: one.index.dtype.kind == "M",
    "str.lower() str.strip() astype(int) astype(float)": lambda one: one.dtype.kind == "O",
    "sort_values() sort_values(ascending=False) shift() to_numpy()": lambda one: one.ndim == 1,
}
# Those that another value may lack, by its type. Each is named after its last call.
_STEPS = {
    "Tensor": "item() detach() squeeze() float() clone() softmax(-1) sigmoid() relu()",
    "str": "lower() strip() split()",
}


class Call:
    """`name` is the last word of what is called, and `owner` all before it, with the dot."""

    def __init__(self, site: Site, draft: Draft) -> None:
        node = site.node
        self.function = site.source(node.func)
        self.name = name_of(node)
        self.owner = self.function.removesuffix(self.name)
        self.is_method = isinstance(node.func, ast.Attribute) and not draft.is_module(node.func)
        self.arguments = [site.source(one) for one in node.args]
        self.options = {one.arg: site.source(one.value) for one in node.keywords}
        self.operands = [node.func.value] * self.is_method if self.is_method else []
        self.operands += node.args

    def text(self, function: str = "", arguments: list[str] | None = None, **options: Any) -> str:
        """An option that is given as None is left out."""
        merged = {**self.options, **options}.items()
        named = (
            f"{key}={value}" if key else f"**{value}" for key, value in merged if value is not None
        )
        given = self.arguments if arguments is None else arguments
        return f"{function or self.function}({', '.join([*given, *named])})"


def confused_with(name: str) -> list[str]:
    return [other for _, other in _MEANT_FOR.get(name, ())]


def functions(site: Site, draft: Draft) -> Guesses:
    """Another function or attribute, another axis, or an option that is often forgotten."""
    if isinstance(site.node, ast.Attribute) and not site.is_called:
        for fault, other in _MEANT_FOR.get(site.node.attr, ()):
            yield fault, f"{site.atom(site.node.value)}.{other}", site.node.attr
        if site.value.kind.endswith("method"):
            yield "not_called", f"{site.text}()"
        if site.node.attr == "T" and site.ndim > 2:
            yield "all_axes_reversed", f"{site.atom(site.node.value)}.swapaxes(-1, -2)"
    if not isinstance(site.node, ast.Call):
        return
    call = Call(site, draft)
    name, is_numpys = call.name, not call.owner and call.name in _NUMPY
    if call.function in (own := draft.helpers(len(call.arguments))):
        yield from (("function", call.text(other), name) for other in own)
        return
    if name in _REDUCTIONS or name in _ALONG_AN_AXIS:
        yield from _axes(call, site, draft)
    if is_numpys or call.owner == "math.":
        yield "not_numpy", call.text(f"{NP}.{name}"), call.function
    elif site.value is UNKNOWN and call.owner and name not in _NUMPY:
        known = sorted(one for one in _NUMPY if one[0] == name[:1])
        for one in difflib.get_close_matches(name, known):
            yield "function", call.text(call.owner + one), name
    # A run of a library's code is dear, so none is spent on a method that does not exist.
    owner = draft.sample(call.operands[0]) if call.is_method else None
    for fault, other in _MEANT_FOR.get(name, ()):
        is_pythons = {name, other} == {"max", "min"} or other not in _NUMPY
        if owner is None or hasattr(type(owner), other) or not hasattr(type(owner), name):
            text = call.text((call.owner or f"{NP}." * (not is_pythons)) + other)
            yield ("step", text, site.text, "diag") if other == "eye" else (fault, text, name)
    if name in ("dot", "matmul", "mm") and len(call.operands) == 2:
        yield "product", " * ".join(map(site.atom, call.operands)), name
    if call.function in ("max", "min", "sorted") and len(call.arguments) == 1 and not call.options:
        yield "by_key", call.text(key=f"{site.atom(site.node.args[0])}.get")
    if name in ("rand", "randn") and len(call.arguments) == 1:
        yield "tuple_of_sizes", call.text("", [f"*{call.arguments[0]}"]), name
    if name == "rename" and call.arguments and not call.options.keys() & {"axis", "columns"}:
        yield "rows_by_default", call.text(axis=1), name
    if name == "abs" and call.arguments:
        yield "function", f"{NP}.maximum({call.arguments[0]}, 0)", name
    if name in ("reshape", "view") and call.is_method and site.ndim > 1:
        yield "reshaped", f"{call.owner}swapaxes(-1, -2)", name
    # One spread for all the columns would only switch a scaling off.
    given = (key for key in call.options if key and not (key == "axis" and name in ("std", "var")))
    for key, value in (*((key, None) for key in given), *_FORGOTTEN.get(name, ())):
        yield _option(call, key, value)


def relatives(site: Site, draft: Draft) -> Guesses:
    """Any other function of the same family."""
    if isinstance(site.node, ast.Call) and (call := Call(site, draft)).owner:
        for family in (one.split() for one in _FAMILIES):
            for other in family if call.name in family else ():
                yield "function", call.text(call.owner + other), call.name
        if call.name in ("ones", "zeros") and site.ndim == 2:
            yield "start_value", f"{NP}.eye(*{site.text}.shape)", call.name


def _option(call: Call, key: str, value: Any) -> tuple[str, ...]:
    text = call.text(**{key: value})
    if key == "inplace":
        return "in_place_option", text, call.name
    # Of dates, it means midnight, and the hint on this option speaks of proportions.
    if key == "normalize" and "date" in call.name:
        return "time_of_day", text, call.name
    return "option", text, call.name, key


def _axes(call: Call, site: Site, draft: Draft) -> Guesses:
    if draft.is_flat(call.operands[:1]):
        return
    is_reduction = call.name in _REDUCTIONS
    function = f"{NP}.{call.name}" if not call.owner and call.name in _NUMPY else ""
    given = call.arguments[: not call.is_method] if is_reduction else call.arguments
    word = "dim" if "dim" in call.options or "softmax" in call.name else "axis"
    keep = "keepdim" if word == "dim" else "keepdims"
    has_axis = word in call.options or given != call.arguments
    fault = "axis" if has_axis else "no_axis"
    is_kept = keep in call.options
    # On a symmetric matrix, another axis would do as well as the one that is written.
    if has_axis and is_reduction:
        yield "option", call.text(function, None, **{keep: not is_kept or None}), call.name, keep
    for kept in (is_kept or None, not is_kept or None)[: 1 + is_reduction]:
        for axis in (0, 1, -1, *_AXIS_PAIRS * draft.has_many_axes(call.operands[:1])):
            if str(axis) not in (call.options.get(word), *call.arguments[len(given) :]):
                yield fault, call.text(function, given, **{word: axis, keep: kept})


def options(site: Site, draft: Draft) -> Guesses:
    """Those that a library's function declares: each switch, and each choice in its docstring."""
    if not isinstance(site.node, ast.Call):
        return
    call, callee = Call(site, draft), draft.callee(site)
    home = str(getattr(callee, "__module__", ""))
    # Such as `sklearn.tree` for `sklearn.tree._classes`.
    public = home.partition("._")[0]
    for written, meant in (pair for one in _ESTIMATORS for pair in permutations(one, 2)):
        other = call.name.replace(written, meant)
        if other != call.name and hasattr(sys.modules.get(public), other):
            function = f"__import__('sys').modules[{public!r}].{other}"
            yield "estimator", call.text(function), call.name
    with suppress(TypeError, ValueError):  # It has no signature.
        for key, parameter in inspect.signature(callee).parameters.items():
            if not _NEVER_MEANT.search(key):
                values = _choices(key, parameter.default, callee.__doc__ or "", draft)
                now = call.options.get(key, repr(parameter.default))
                yield from (_option(call, key, value) for value in values if str(value) != now)
            for name in draft.parameters if not isinstance(parameter.default, bool) else ():
                if name in draft.unused:
                    yield "unused", call.text("", None, **{key: name}), site.text, name


def _choices(key: str, default: Any, docstring: str, draft: Draft) -> Iterator[Any]:
    entry = re.search(rf"^( *){key} *([:(].*)((\n+\1 .*)*)", docstring, re.MULTILINE)
    kind, text = entry.group(2, 3) if entry else ("", "")
    if isinstance(default, bool):
        yield not default
    elif key in _TAKE_A_VARIABLE and not isinstance(default, str):
        yield from draft.parameters
    elif kind.startswith(": bool"):
        yield from (True, False)
    elif isinstance(default, str) or re.match(r": {['\"]", kind):
        listed = (kind + text).partition("}")[0] if "{" in kind else kind + text
        words = re.findall(r"""['"](\w+)['"]""", listed) or confused_with(str(default))
        yield from map(repr, list(dict.fromkeys(words))[:6])
        yield from ["None"] * (" None" in kind)


def table_steps(site: Site, draft: Draft) -> Guesses:
    for steps, is_needed in _TABLE_STEPS.items() if is_table(site) and site.is_read else ():
        with suppress(Exception):  # The test is of a Series, or the entries have no order.
            yield from _stepped(site, steps if is_needed(site.sample) else "")


def is_table(site: Site) -> bool:
    return site.value.type in ("Series", "DataFrame")


def _stepped(site: Site, steps: str) -> Guesses:
    for step in steps.split():
        name = step.partition("(")[0].removeprefix("str.")
        yield "step", f"{site.atom(site.node)}.{step}", site.text, name


def missing_calls(site: Site, draft: Draft) -> Guesses:
    if not site.is_read or site.is_called or isinstance(site.node, ast.Constant):
        return
    yield from _stepped(site, _STEPS.get(site.value.type, ""))
    if site.value.type in ("list", "set", "dict_keys"):
        yield from (("step", f"{f}({site.text})", site.text, f) for f in ("set", "sorted"))
