"""Edits for the usual mistakes with PyTorch."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from grader.repair.calls import Call
from grader.repair.functions import NP, Edit, Line, text_of
from grader.repair.sites import Draft, Guesses, Site

_NN = "__import__('torch').nn"
_FUNCTION_LIKE = re.compile(r"ReLU|GELU|Sigmoid|Tanh|(Log)?Softmax|Flatten|\w+Loss")


def _with_role(role: str, draft: Draft) -> list[str]:
    return [name for name, value in draft.variables.items() if value.role == role]


def _lines_with(word: str, draft: Draft) -> list[int]:
    live = {site.index for site in draft.sites}
    return [at for at in sorted(live) if word in draft.lines[at].text]


def zeroing(draft: Draft) -> Iterator[Edit]:
    """The gradients are never zeroed, or not in each iteration, or before they are used."""
    backs, zeros = _lines_with(".backward(", draft), _lines_with(".zero_grad()", draft)
    steps = _lines_with(".step()", draft)
    for name in _with_role("optimizer", draft) if len(backs) == 1 >= len(zeros) and steps else ():
        back, lines = draft.lines[backs[0]], list(draft.lines)
        lines[backs[0]] = Line(f"{back.indent}{name}.zero_grad(); {back.text.strip()}", back.number)
        if not zeros:
            fault = ("step", "", "zero_grad")
            yield Edit(draft.function, tuple(lines), back.number, fault, is_placed=False)
            continue
        zero, is_between = draft.lines[zeros[0]], backs[0] < zeros[0] < steps[0]
        if is_between or len(zero.indent) < len(back.indent):
            del lines[zeros[0]]
            kind = "zeroed_before_step" if is_between else "zeroed_once"
            yield Edit(draft.function, tuple(lines), zero.number, (kind, zero.text.strip()))


def modes(mode: str, draft: Draft) -> Iterator[Edit]:
    """A model that is given, and is used in whichever mode it comes."""
    text = text_of(draft.lines)
    is_training = ".step(" in text or ".backward(" in text
    is_needed = is_training == (mode == "train") and not re.search(r"\.(eval|train)\(", text)
    given = {*_with_role("module", draft)}.intersection(draft.parameters) - {"self"}
    for name in sorted(given) if is_needed else ():
        lines = (
            draft.lines[0],
            draft.line(draft.tree.body[0], f"{name}.{mode}()"),
            *draft.lines[1:],
        )
        yield Edit(draft.function, lines, lines[1].number, ("step", "", mode), is_placed=False)


def _batch_loops(draft: Draft) -> Iterator[tuple[str, str, list[Site]]]:
    """For each loop over an argument's batches: that argument, a batch's size, and the sites."""
    for loop in ast.walk(draft.tree):
        head: Any = loop.generators[0] if isinstance(loop, ast.ListComp) else loop
        if isinstance(head, ast.For | ast.comprehension):
            nodes = set(ast.walk(loop))
            inside = [one for one in draft.sites if one.node in nodes]
            given = [one for one in draft.parameters if one in _names(head.iter)]
            tensors = (one for one in inside if one.value.type == "Tensor" and one.ndim > 0)
            own = [one.text for one in tensors if one.text in _names(head.target)]
            size = f"len({own[0]})" if own else f"len({ast.unparse(head.target)}[0])"
            yield from ((name, size, inside) for name in given[:1])


def _names(node: ast.AST) -> set[str]:
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}


def batch_means(draft: Draft) -> Iterator[Edit]:
    """The mean of the batches' means gives a short batch too much weight."""
    for batches, size, inside in _batch_loops(draft):
        weight = f"{size} / {NP}.mean([len(one[0]) for one in {batches}])"
        means = [one for one in inside if _is_collected(one) and one.value[:2] == ((), "f")]
        if means and not any(re.search(r"\*|\bsum\(", one.text) for one in means):
            texts = {one: f"{one.atom(one.node)} * {weight}" for one in means}
            yield draft.replace(texts, ("batch_means",))._replace(is_placed=False)


def _is_collected(site: Site) -> bool:
    match site.outer:
        case ast.AugAssign(_, ast.Add(), value) | ast.ListComp(value):
            return value is site.node
        case ast.Call(ast.Attribute(_, "append"), [value]):
            return value is site.node
    return False


def batches_for_examples(site: Site, draft: Draft) -> Guesses:
    match site.node:
        case ast.Call(ast.Name("len"), [ast.Name(name)]) if name in draft.parameters:
            if any(name == one[0] for one in _batch_loops(draft)):
                yield "batches_for_examples", f"sum(len(one[0]) for one in {name})"


def summed_loss(site: Site, draft: Draft) -> Guesses:
    if getattr(site.outer, "attr", "") == "backward" and "'sum'" in text_of(draft.lines):
        for _, size, inside in _batch_loops(draft):
            yield from [("summed_loss", f"{site.atom(site.node)} / {size}")] * (site in inside)


def modules(site: Site, draft: Draft) -> Guesses:
    """A class that is taken for a function, or a layer that is shared or not registered."""
    if isinstance(site.node, ast.Call) and site.node.args:
        call = Call(site, draft)
        if _FUNCTION_LIKE.fullmatch(call.name) and not call.arguments[0].lstrip("-").isdigit():
            yield "module_class", f"{call.text('', [])}({', '.join(call.arguments)})", call.name
    match site.outer:
        case ast.Assign([ast.Attribute(ast.Name("self")) as target], value) if value is site.node:
            kept = site.source(target)
            earlier = (one for one in draft.sites if one.index < site.index)
            if site.value.role == "module" and any(_is_kept(one, site.sample) for one in earlier):
                yield "shared_layer", f"__import__('copy').deepcopy({site.text})", kept
            elif site.value.type == "Tensor" and type(site.sample).__name__ == "Tensor":
                yield "not_registered", f"{_NN}.Parameter({site.text})", kept
            elif site.value.kind == "list" and any(hasattr(one, "forward") for one in site.sample):
                yield "not_registered", f"{_NN}.ModuleList({site.text})", kept


def _is_kept(site: Site, layer: object) -> bool:
    return site.sample is layer and any(
        isinstance(one, ast.Attribute) for one in getattr(site.outer, "targets", ())
    )


def pairs(site: Site, draft: Draft) -> Guesses:
    """`max`, `sort` and `topk` give values and indices."""
    if type(site.sample).__module__ == "torch.return_types" and isinstance(site.node, ast.Call):
        name = Call(site, draft).name
        if isinstance(site.outer, ast.Assign | ast.Subscript | ast.Attribute):
            yield "value_or_index", f"(lambda pair: type(pair)(pair[::-1]))({site.text})", name


def columns(site: Site, draft: Draft) -> Guesses:
    """Shapes (m, 1) and (m,) broadcast to (m, m) in silence."""
    shape = site.value.shape or ()
    if site.value.type == "Tensor" and shape[1:] == (1,) and site.parent:
        partners = [one for one in draft.sites if one.parent is site.parent]
        whole = site.parent.value.shape
        for other in (one for one in partners if one.value.shape == shape[:1]):
            if whole in ((), shape[:1] * 2):
                yield "column_and_flat", f"{site.atom(site.node)}[:, 0]", site.text, other.text


def options(site: Site, draft: Draft) -> Guesses:
    """A default that is seldom what is wanted."""
    if isinstance(site.node, ast.Call):
        call = Call(site, draft)
        if call.name == "dropout" and "training" not in call.options:
            yield "option", call.text(training="self.training"), call.name, "training"
        if call.name == "argsort" and "descending" not in call.options:
            yield "option", call.text(descending=True), call.name, "descending"
