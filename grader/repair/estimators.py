"""Edits for the usual mistakes with scikit-learn."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations

from grader.repair.calls import Call
from grader.repair.functions import Edit, text_of
from grader.repair.sites import Draft, Guesses, Site

_PIPELINE = "__import__('sklearn.pipeline').pipeline.make_pipeline"
_SELECTION = "__import__('sklearn.model_selection').model_selection"
_SPLITTING = re.compile(r"train_test_split|cross_val|SearchCV|\.split\(")


def _calls(draft: Draft, *names: str) -> list[Site]:
    return [one for one in draft.sites if getattr(getattr(one.node, "func", 0), "attr", 0) in names]


def _able_to(method: str, draft: Draft) -> list[Site]:
    own = (one for one in draft.sites if type(one.sample).__module__.startswith("sklearn"))
    return [one for one in own if hasattr(one.sample, method)]


def _data(call: Site) -> list[str]:
    return [call.source(one) for one in call.node.args]


def fitting(site: Site, draft: Draft) -> Guesses:
    """A transformer that is fitted to the test data, or is not applied to it."""
    if not (isinstance(site.node, ast.Call) and site.node.args):
        return
    call = Call(site, draft)
    data, *rest = call.arguments
    for fit in _calls(draft, "fit", "fit_transform") if call.name.startswith("fit") else ():
        if fit.index < site.index and len(fit.node.args) == 1 and not rest:
            applied = f".transform({data})" * (call.name == "fit_transform")
            yield "fitted_to_test", f"{call.owner}fit({_data(fit)[0]}){applied}"
    if call.name == "fit" and isinstance(site.outer, ast.Assign | ast.Return | ast.Tuple):
        yield "only_fitted", call.text(f"{call.owner}fit_transform")
    if call.name == "fit" and set(call.arguments) <= set(draft.parameters):
        for some in combinations(draft.unused, len(call.arguments)):
            yield "fitted_to_all", call.text("", list(some))
    if call.name in ("predict", "predict_proba", "score", "decision_function", "fit"):
        steps = (one.text for one in _able_to("transform", draft) if one.text.isidentifier())
        for step in dict.fromkeys(one for one in steps if f"{one}." != call.owner):
            text = call.text("", [f"{step}.transform({data})", *rest])
            yield "not_transformed", text, data, step


def leaks(draft: Draft) -> Iterator[Edit]:
    """To scale again inside the model undoes a scaling that was fitted to all the rows."""
    for fit in _calls(draft, "fit", "fit_transform"):
        step = draft.sample(fit.node.func.value)
        is_before = _SPLITTING.search(text_of(draft.lines[fit.index :]))
        is_used = not any(draft.variables[one].shape for one in draft.unused if "test" not in one)
        if type(step).__name__.endswith("Scaler") and is_before and is_used:
            scaler = f"__import__('sklearn').clone({fit.source(fit.node.func.value)})"
            models = (one for one in _able_to("predict", draft) if one.node.__class__ is ast.Call)
            for model in (one for one in models if isinstance(draft.callee(one), type)):
                edit = draft.replace({model: f"{_PIPELINE}({scaler}, {model.text})"})
                number = draft.lines[fit.index].number
                yield edit._replace(fault=("leak", fit.text), number=number, is_single=False)


def results(site: Site, draft: Draft) -> Guesses:
    """A score or a prediction that is taken for something else."""
    call = Call(site, draft) if isinstance(site.node, ast.Call) else None
    name = call.name if call else getattr(site.node, "attr", "")
    if name in ("best_score_", "cross_val_score") and "'neg_" in text_of(draft.lines):
        yield "negated_score", f"-{site.text}", name
    if (
        call
        and name == "cross_val_score"
        and not re.search(r"mean|\.m(ax|in)\(", text_of(draft.lines))
    ):
        yield "missing_reduction", f"{site.text}.mean()"
    if call and name == "predict":
        yield "labels_or_scores", call.text(f"{call.owner}predict_proba") + "[:, 1]", name
    if (
        call
        and name == "score"
        and any(call.arguments == _data(one) for one in _calls(draft, "fit"))
    ):
        for folds in (3, 5):
            text = call.text(
                f"{_SELECTION}.cross_val_score", [call.owner[:-1], *call.arguments], cv=folds
            )
            yield "scored_on_training", f"{text}.mean()"
    match site.node:
        case ast.Call(ast.Name("max" | "min"), [ast.Name(scores)], []):
            yield "by_key", f"{name}({scores}, key={scores}.get)"
    if call and name in ("argmax", "argmin", "index"):
        lists = (one for one in draft.parameters if one in draft.variables)
        for one in (one for one in lists if draft.variables[one].kind in ("list", "tuple")):
            yield "position", f"{one}[{site.text}]"


def choices(site: Site, draft: Draft) -> Guesses:
    """A setting that is seldom what is wanted."""
    if site.text in (averages := ("'macro'", "'micro'", "'weighted'", "None"))[:-1]:
        yield from (("option", one, "", "average") for one in averages if one != site.text)
    if not isinstance(site.node, ast.Call):
        return
    call = Call(site, draft)
    if call.name == "OneHotEncoder" and "handle_unknown" not in call.options:
        yield "option", call.text(handle_unknown="'ignore'"), call.name, "handle_unknown"
    if call.name.endswith("KFold") and call.options.get("shuffle") == "True":
        yield "option", call.text(shuffle=None, random_state=None), call.name, "shuffle"
    if call.options.get("cv", "").isdigit() and "groups" in text_of(draft.lines):
        text = call.text(cv=f"{_SELECTION}.GroupKFold({call.options['cv']})")
        yield "groups_ignored", text, f"cv={call.options['cv']}"
