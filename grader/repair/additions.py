"""Small edits that add to one expression. Each function here guesses at what was left out."""

import ast
import re
from itertools import permutations

from grader.loader.names import name_of
from grader.repair.calls import Call
from grader.repair.expressions import (
    all_of,
    in_role,
    indices,
    is_count,
    is_literal,
    is_variable,
    operand_of,
)
from grader.repair.functions import NP
from grader.repair.sites import UNKNOWN, Draft, Guesses, Site, Value, is_written

_MISSING = {"*": "factor", "/": "division", "+": "term", "-": "term"}
_PRODUCTS = (ast.Mult, ast.Div, ast.MatMult)
_REDUCING = re.compile(
    r"@|\b(sum|mean|dot|matmul|norm|einsum|\w+_loss|\w*entropy\w*|count_nonzero)\("
)


def _is_number(site: Site) -> bool:
    return site.ndim >= 0 and site.is_read


def _is_real(site: Site) -> bool:
    """Not a count, an index or a constant."""
    is_result = isinstance(site.outer, ast.Return) or is_reducing(site)
    is_position = is_count(site) and not is_result
    return _is_number(site) and not is_position and not is_literal(site)


def _is_term(site: Site) -> bool:
    """A factor has the same effect anywhere in a product, so only whole products get one."""
    is_factor = isinstance(site.outer, ast.BinOp) and isinstance(site.outer.op, _PRODUCTS)
    return (
        _is_real(site)
        and not is_factor
        and not isinstance(site.outer, ast.Attribute | ast.UnaryOp | ast.Subscript)
    )


def is_reducing(site: Site) -> bool:
    return bool(_REDUCING.search(site.text))


def factors(site: Site, draft: Draft) -> Guesses:
    """A missing or needless sign, half or length."""
    if _is_term(site):
        term = site.atom(site.node)
        yield "missing_half", f"{term} / 2"
        fault = "added_each_turn" if _is_added_each_turn(site, draft) else "missing_mean"
        yield from all_of(fault, *(f"{term} / {size}" for size in draft.sizes))
        yield from (("missing_minus", f"-{term}"), ("missing_double", f"2 * {term}"))
        yield from all_of("extra_mean", *(f"{size} * {term}" for size in draft.sizes))
        yield from all_of("missing_mean", *(f"{term} / (2 * {size})" for size in draft.sizes[:1]))


def _is_added_each_turn(site: Site, draft: Draft) -> bool:
    """It stays the same during a loop, and is one of the terms added to a running total."""
    match site.statement:
        case ast.AugAssign(target, ast.Add()) | ast.Assign([target], ast.BinOp(_, ast.Add())):
            inside = [one for loop in draft.loops_around(site)[-1:] for one in draft.inside(loop)]
            changing = {one.text for one in inside if is_written(one)}
            own = [one for one in inside if one.index == site.index]
            uses = sum(one.text == site.source(target) for one in own)
            is_total = uses > isinstance(site.statement, ast.Assign)
            is_steady = not any(one.text in changing for one in own if one.overlaps(site))
            is_summand = site.parent and isinstance(getattr(site.outer, "op", 0), ast.Add)
            return bool(is_total and is_steady and is_summand)
    return False


def counts(site: Site, draft: Draft) -> Guesses:
    """A count that is off by one, or a length that is written as a number."""
    match site.node:
        case ast.Call(ast.Name("range"), [end]):
            yield "range", f"range(1, {site.source(end)})"
            yield "range", f"range(1, {site.atom(end)} + 1)"
        case ast.Call(ast.Name("enumerate"), [items]):
            yield "counts_from", f"enumerate({site.source(items)}, 1)"
        case ast.Constant(int(value)) if value > 1:
            names = (name for name, one in draft.variables.items() if one == site.value)
            yield from all_of("fixed_number", *draft.sizes, *names)
        case ast.Name() | ast.Call() | ast.Subscript() | ast.BinOp() if is_count(site):
            yield from in_role(site, "off_by_one", f"{site.text} + 1", f"{site.text} - 1")
    is_summand = isinstance(getattr(site.outer, "op", 0), ast.Add | ast.Sub)
    if is_summand and is_count(site) and site.text in draft.parameters:
        yield "counted_once", f"2 * {site.text}", site.text, site.around
    if isinstance(site.node, ast.BinOp) and isinstance(site.node.op, ast.FloorDiv):
        yield "remainder", f"-(-{site.atom(site.node.left)} // {site.atom(site.node.right)})"


def selections(site: Site, draft: Draft) -> Guesses:
    """A whole array in place of some of its rows, or a position in place of what stands there."""
    if is_variable(site, draft) and site.ndim > 0:
        # `a[rows][i]` is `a[rows[i]]`, so there it is the index that is wrong.
        is_indexed = isinstance(site.outer, ast.Subscript) and site.outer.value is site.node
        fault = ("index", site.source(site.outer)) if is_indexed else ("missing_selection",)
        yield from ((fault[0], f"{site.text}[{one}]", *fault[1:]) for one in indices(draft))
    counters = [name for name, one in draft.variables.items() if one == Value.of(0)][:6]
    if is_variable(site, draft) and site.ndim > 0 and not isinstance(site.outer, ast.Subscript):
        yield from all_of("missing_index", *(f"{site.text}[{one}]" for one in counters))
    elif getattr(site.outer, "slice", None) is site.node and is_count(site):
        yield from (("missing_index", f"{site.text}, {one}", site.outer_text) for one in counters)
    is_position = site.ndim in (0, 1) and site.value.kind in "iu" and site.is_read
    if is_position and isinstance(site.node, ast.Call | ast.Name | ast.Subscript):
        yield from all_of("position", *(f"{name}[{site.text}]" for name in indices(draft)))
    if isinstance(site.node, ast.Call) and len(site.node.args) > 1:
        call = Call(site, draft)
        if all(draft.variables.get(one, UNKNOWN).shape for one in call.arguments):
            for name in indices(draft):
                yield "missing_selection", call.text("", [f"{a}[{name}]" for a in call.arguments])


def shapes(site: Site, draft: Draft) -> Guesses:
    """A missing slice, sum, transpose or axis."""
    if not site.is_read or site.is_called:
        return
    value = site.atom(site.node)
    is_list = site.value.kind in ("list", "tuple") and not isinstance(site.node, ast.List)
    if site.ndim == 1 or is_list:
        yield from (("first_included", f"{value}[1:]"), ("last_included", f"{value}[:-1]"))
        yield "direction", f"{value}[::-1]"
        # One column's spread in place of each one's would only switch a scaling off.
        if "axis=" not in site.text:
            yield from all_of("missing_index", f"{value}[0]", f"{value}[-1]")
    if site.ndim == 1:
        yield "first_included", f"{NP}.r_[0, {value}[1:]]"
        # A loop that feeds on its own result would gain an axis with every turn.
        has_raised = site.parent and site.parent.value is UNKNOWN and not site.parent.is_called
        if site.index not in draft.fed_back:
            yield "not_a_column", f"{value}[:, None]"
        elif has_raised and isinstance(site.outer, ast.BinOp):
            yield "not_a_column", f"{value}.reshape(len({value}), 1)"
    elif site.ndim > 1:
        yield from (("missing_transpose", f"{value}.T"), ("not_flat", f"{value}.ravel()"))
        yield from all_of("first_included", f"{value}[:, 1:]", f"{value}[1:]")
        yield from all_of("missing_index", f"{value}[:, 1]", f"{value}[:, 0]", f"{value}[-1]")
        yield "direction", f"{value}[:, ::-1]"
        if site.index not in draft.fed_back and isinstance(site.outer, ast.BinOp):
            yield from all_of("missing_axis", f"{value}[:, None]", f"{value}[..., None]")
        for name in ("sum", "mean"):
            yield from all_of("missing_reduction", *(f"{value}.{name}(axis={at})" for at in (0, 1)))
    elif is_list:
        yield "not_an_array", f"{NP}.array({value})"
    if site.ndim > 0:
        yield from all_of("missing_reduction", f"{value}.sum()", f"{value}.mean()")
        yield "missing_copy", f"{value}.copy()"
        yield from (("integers", f"{value}.astype(float)"),) * (site.value.kind != "f")


def diagonals(site: Site, draft: Draft) -> Guesses:
    if isinstance(site.outer, ast.For | ast.ListComp | ast.GeneratorExp):
        return
    if _is_real(site) and site.ndim == 1 and site.index not in draft.fed_back:
        yield "step", f"{NP}.diag({site.text})", site.text, "diag"
    elif _is_real(site) and _is_square(site):
        yield "whole_matrix", f"{NP}.diag({site.text})"


def _is_square(site: Site) -> bool:
    return site.ndim == 2 and len(set(site.value.shape or ())) == 1


def helpers(site: Site, draft: Draft) -> Guesses:
    """A missing call of one of the student's own functions."""
    for name in draft.helpers(1) if _is_real(site) else ():
        yield "missing_helper", f"{name}({site.text})", site.text, name


def guards(site: Site, draft: Draft) -> Guesses:
    """A denominator or a logarithm's argument that can be zero."""
    small = [one for one in draft.unused if draft.variables[one] == Value.of(0.0)]
    match site.node:
        case ast.BinOp(left, ast.Div(), right) if not isinstance(right, ast.Constant):
            a, b = site.atom(left), site.atom(right)
            texts = [f"{a} / ({b} + ({b} == 0))", *(f"{a} / ({b} + {one})" for one in small)]
            yield from (("zero_division", text, site.source(right)) for text in texts)
        case ast.Call(ast.Attribute(_, "eye" | "identity")):
            for at in ("[1:]", "[:-1]"):
                kept = f"{NP}.eye(len({site.text})){at}"
                yield "whole_diagonal", f"{kept}.T @ {kept}"
    for one in small if _is_real(site) else ():
        for high in (f"1 - {one}", "None"):
            yield "step", f"{NP}.clip({site.text}, {one}, {high})", site.text, "clip"


def steps(site: Site, draft: Draft) -> Guesses:
    """A missing step of a formula."""
    if not _is_real(site):
        return
    value, is_tensor = site.atom(site.node), site.value.type == "Tensor"
    texts = {"abs": f"abs({value})", "square": f"{value} ** 2.0", "complement": f"1 - {value}"}
    texts["sigmoid"] = f"{value}.sigmoid()" if is_tensor else f"1 / (1 + {NP}.exp(-{value}))"
    if _is_square(site):
        texts["inv"] = f"{NP}.linalg.inv({value})"
    for name in ("sqrt", "log", "exp", "tanh"):
        texts[name] = f"{value}.{name}()" if is_tensor else f"{NP}.{name}({value})"
    if site.ndim > 0 and _is_term(site):
        texts["shift_by_max"] = f"{value} - {value}.max(axis=-1, keepdims=True)"
        texts["normalise"] = f"{value} / {value}.sum(axis=-1, keepdims=True)"
    is_data = isinstance(site.node, ast.Name | ast.Subscript) or " - " in site.text
    if site.ndim > 0 and is_data and not isinstance(site.outer, ast.Subscript):
        texts["centre"] = f"{value} - {value}.mean(axis=0)"
    if _is_term(site):
        yield from all_of("missing_term", f"{value} + 1", f"{value} - 1")
        texts |= {"relu": f"{value} * ({value} > 0)", "reciprocal": f"1 / {value}"}
    for name, text in texts.items():
        # A step that undoes its neighbour shows that the neighbour is one too many.
        undone = {"log": "exp", "exp": "log"}.get(name, "")
        is_undoing = any(
            isinstance(one, ast.Call) and name_of(one) == undone for one in (site.node, site.outer)
        )
        if undone and is_undoing:
            yield "extra_call", text, undone
        elif _is_attempted(name, site, draft):
            yield f"wrong_{name}", text
        else:
            yield "step", text, site.text, name


def _is_attempted(step: str, site: Site, draft: Draft) -> bool:
    """The step is there with a wrong operand, and doing it once more makes up for that."""
    made = draft.origin(site)
    if step == "normalise" and isinstance(getattr(made.node, "op", 0), ast.Div):
        divisor = next(one for one in draft.all_sites if one.node is made.node.right)
        return "sum" in draft.origin(divisor).text
    if step == "shift_by_max":
        return any("max(" in one.text for one in draft.all_sites if one.index <= site.index)
    return step == "centre" and " - " in made.text


def thresholds(site: Site, draft: Draft) -> Guesses:
    """A score that is not turned into a label, or a tie that goes the other way."""
    if _is_real(site) and not site.parent:
        yield "missing_threshold", f"{site.atom(site.node)} >= 0.5"
    if isinstance(site.node, ast.Call) and (operand := operand_of(site.node, draft)):
        name, score = name_of(site.node), site.atom(operand)
        if name in ("round", "rint", "around"):
            yield "tie", f"{NP}.floor({score} + 0.5)"
        if name == "sign":
            yield from all_of("tie", *(f"{NP}.where({score} {op} 0, 1, -1)" for op in (">", ">=")))


def unused_operands(site: Site, draft: Draft) -> Guesses:
    """An argument or a variable that is never read belongs somewhere."""
    loops = (one for one in draft.loops_around(site) if isinstance(one, ast.For))
    counters = [one.target.id for one in loops if isinstance(one.target, ast.Name)]
    for name in draft.unused:
        texts = [text for _, text in _with(name, site, draft)]
        shape, kind, *_ = draft.variables[name]
        # It may be a mask, or flag the end of an episode.
        if _is_real(site) and kind in ("b", "i", "list") and name not in counters:
            indices = map(", ".join, permutations(counters, 1 if shape is None else len(shape)))
            for one in [f"{name}[{one}]" for one in indices if one] or [name]:
                texts += [f"{site.atom(site.node)} * {flag}" for flag in (f"(1 - {one})", one)]
        for text in texts:
            yield ("missing_factor", text) if name == "_" else ("unused", text, site.text, name)


def operands(site: Site, draft: Draft) -> Guesses:
    """Any other variable, as one more operand or in place of this value."""
    for name in (one for one in draft.variables if one not in draft.unused):
        yield from _with(name, site, draft)
    is_name = isinstance(site.node, ast.Name)
    is_increment = is_literal(site) and isinstance(getattr(site.outer, "op", 0), ast.Add | ast.Sub)
    if (is_name and _is_real(site)) or is_increment:
        made = (one for one in draft.sites if isinstance(one.node, ast.Call | ast.Subscript))
        for text in dict.fromkeys(one.text for one in made if _is_alike(one, site)):
            yield "value", text, site.text, site.around
    for name, one in draft.variables.items() if _is_number(site) else ():
        if (one.shape == site.value.shape) != is_name and one.shape is not None:
            yield "variable" if is_name else "value", name, site.text, site.around
    match site.node:
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right):
            for sign in "+-*/":
                yield "operator", f"{site.atom(left)} {sign} {site.atom(right)}"


def _is_alike(one: Site, other: Site) -> bool:
    return one.value == other.value or (is_literal(other) and one.ndim == 0)


def multiples(site: Site, draft: Draft) -> Guesses:
    """A loop's counter that is not multiplied by a step, such as a stride."""
    if site.text in draft.items and is_count(site) and site.whole.is_read:
        for name in draft.parameters:
            if draft.variables.get(name) == site.value:
                yield "not_scaled", f"{site.text} * {name}", site.text, name


def offsets(site: Site, draft: Draft) -> Guesses:
    """A position that does not move with a loop's counter, or that should be counted from it."""
    is_position = isinstance(site.outer, ast.Slice | ast.Tuple | ast.Subscript)
    is_exponent = isinstance(getattr(site.outer, "op", 0), ast.Pow)
    if isinstance(site.node, ast.Name) and is_count(site) and (is_position or is_exponent):
        for name in (one for one in draft.variables if one in draft.items and one != site.text):
            for sign in "+-" if draft.variables[name].shape == () else ():
                where = site.around if is_exponent else site.subscript
                yield "offset", f"{site.text} {sign} {name}", site.text, where


def _with(name: str, site: Site, draft: Draft) -> Guesses:
    shape, own = draft.variables[name].shape, site.value.shape or ()
    sizes = zip(reversed(shape or ()), reversed(own), strict=False)
    # Only a variable's last shape is known, and in a loop it may have had others.
    may_fit = site.index in draft.fed_back or all(a == b or 1 in (a, b) for a, b in sizes)
    if shape is None or not may_fit or not _is_real(site):
        return
    if site.value.kind == "b":
        signs = "*" * isinstance(site.node, ast.Compare | ast.BinOp | ast.Name)
    elif _is_term(site):
        signs = "*+" if name == site.text else "*/+-"
    else:
        is_divisor = (
            isinstance(getattr(site.outer, "op", 0), ast.Div) and site.outer.right is site.node
        )
        signs = "+-" * (is_divisor and name != site.text)
    for sign in signs:
        fault = "condition" if site.value.kind == "b" else _MISSING[sign]
        yield f"missing_{fault}", f"{site.atom(site.node)} {sign} {name}"


def aliases(site: Site, draft: Draft) -> Guesses:
    if isinstance(site.outer, ast.Assign) and isinstance(site.node, ast.Name):
        yield from copies(site, draft)


def copies(site: Site, draft: Draft) -> Guesses:
    """A copy in place of a second name for the same array."""
    is_assigned = isinstance(site.statement, ast.Assign) and site.statement.value is site.node
    is_mutable = site.ndim > 0 or site.value.kind in ("list", "dict", "set")
    if is_mutable and (is_assigned or isinstance(site.outer, ast.Call)):
        yield "missing_copy", f"{site.atom(site.node)}.copy()"
