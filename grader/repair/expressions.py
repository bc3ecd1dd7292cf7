"""Small edits of one expression. Each function here guesses at what might have been meant."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from grader.repair.calls import Call, confused_with
from grader.repair.functions import NP
from grader.repair.sites import UNKNOWN, Draft, Guesses, Site, Value

SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.MatMult: "@",
    ast.Pow: "**",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
# By kind of fault: an operator, and one that it is written for by mistake.
_MISTAKEN = {
    "sign": "+:-,-:+",
    "times_or_divide": "*:/,/:*",
    "product": "*:@,@:*",
    "integer_division": "/://,//:/,%://",
    "power": "**:*,^:**",
    "logic": "&:|,|:&",
    "boundary": "<:<=,<=:<,>:>=,>=:>",
    "reversed_test": "<:>,<:>=,<=:>=,<=:>,>:<,>:<=,>=:<=,>=:<,==:!=,!=:==,in:not in,not in:in",
    "comparison": "==:>=,==:<=,is:==,is not:!=",
}
MEANT: dict[str, list[tuple[str, str]]] = {sign: [] for sign in SIGNS.values()}
for _fault, _pairs in _MISTAKEN.items():
    for _written, _meant in (pair.split(":") for pair in _pairs.split(",")):
        MEANT[_written].append((_fault, _meant))
_SWAPPED = {"-": "subtraction", "/": "upside_down", "@": "factor_order"}
_EXTRA = {"+": "term", "-": "term", "/": "division", "//": "division", "**": "power"}
_MISSING = {"*": "factor", "/": "division", "+": "term", "-": "term"}
_COLLECTIONS = ("dict", "set", "str", "Counter", "defaultdict")
_ENDINGS = {
    ".T": "extra_transpose",
    "::-1]": "extra_reversal",
    "None]": "extra_axis",
    "newaxis]": "extra_axis",
}
_FILLING = ("masked_fill", "where", "full", "pad", "fill_diagonal")
_ALIGNED = {"/": "div", "-": "sub", "*": "mul"}
_PRODUCTS = (ast.Mult, ast.Div, ast.MatMult)
_REDUCING = re.compile(r"@|\b(sum|mean|dot|matmul|norm|einsum|\w+_loss|count_nonzero)\(")


def _all(fault: str, *texts: str) -> Guesses:
    return ((fault, text) for text in texts)


def _in_role(site: Site, fault: str, *texts: str) -> Guesses:
    """A wrong number is best told by what it is used for."""
    inner, quotes = site, [site.text, site.around]
    while inner.parent and isinstance(inner.outer, ast.BinOp | ast.UnaryOp | ast.Tuple):
        inner = inner.parent
    whole = inner.outer_text
    match inner.outer:
        case ast.Call(ast.Name("range") | ast.Attribute(_, "arange")):
            fault, quotes = "range", [whole]
        case ast.Call(function, _, options) if key := next(
            (one.arg for one in options if one.value is inner.node), None
        ):
            name = getattr(function, "attr", None) or getattr(function, "id", "")
            fault, quotes = ("axis", [whole]) if key in ("axis", "dim") else ("option", [name, key])
        case ast.Slice():
            fault, quotes = "slice", [site.subscript]
        case ast.Subscript(array, index) if index is inner.node and fault != "word":
            fault, quotes = "length" if getattr(array, "attr", "") == "shape" else "index", [whole]
        case ast.Assign([target]) if inner is site and isinstance(site.node, ast.Constant):
            fault, quotes = "set_to", [site.source(target)]
    return ((fault, text, *quotes) for text in texts)


def operators(site: Site, draft: Draft) -> Guesses:
    """Another operator, or the operands the other way round."""
    atom = site.atom
    match site.node:
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in SIGNS:
            sign, a, b = SIGNS[type(op)], atom(left), atom(right)
            for fault, other in MEANT[sign]:
                is_summed = site.ndim == 0 or (site.ndim == 1 and site.is_inside("sum"))
                if not ((other == "@" and is_summed) or (other == "//" and site.ndim > 0)):
                    # `a / 2 / m` mends `a / 2 * m`, but `a / (2 * m)` is what was meant.
                    is_divisor = other == "/" and isinstance(getattr(left, "op", 0), ast.Div)
                    yield "brackets" if is_divisor else fault, f"{a} {other} {b}"
            if sign == "+" and site.value.kind in ("list", "str"):
                yield "order", f"{b} + {a}"
            if sign in _SWAPPED:
                yield _SWAPPED[sign], f"{b} {sign} {a}"
            # Whole numbers that are raised to a power in a loop grow without limit.
            if sign == "*" and (b == "2" or (site.ndim == 0 and site.value.kind == "f")):
                yield "power", f"{a} ** {b}"
            if sign == "*" and isinstance(left, ast.List) and len(left.elts) == 1:
                yield "shared_rows", f"[{site.source(left.elts[0])} for _ in range({b})]"
            if (sign, b) == ("**", "(-1)") or (a, sign) == ("1", "/"):
                yield "not_inverse", f"{NP}.linalg.inv({a if sign == '**' else b})"
            if sign in _ALIGNED and site.value.type == "DataFrame":
                yield "aligned", f"{a}.{_ALIGNED[sign]}({b}, axis=0)"
            if b.endswith(".nan") and sign in ("==", "!="):
                yield "equals_nan", f"{a} {'!=' if sign == '==' else '=='} {a}"
        case ast.BoolOp(op, values):
            yield "logic", (" or " if isinstance(op, ast.And) else " and ").join(map(atom, values))
        case ast.UnaryOp(op, operand):
            fault = "extra_minus" if isinstance(op, ast.USub) else "reversed_test"
            yield from _in_role(site, fault, site.source(operand))


def constants(site: Site, draft: Draft) -> Guesses:
    match site.statement:
        case ast.Assign([ast.Name() | ast.Tuple()], given) if site.text in ("0", "0.0"):
            if site.node in getattr(given, "elts", [given]):
                yield from _in_role(site, "number", f"-{NP}.inf", f"{NP}.inf")  # The best so far.
        case ast.Assign([ast.Name(name)], given) if given is site.node and site.ndim == 0:
            if any(one.text == name and one.index in draft.fed_back for one in draft.all_sites):
                yield "set_to", "0", name
    if isinstance(site.outer, ast.Call) and _name(site.outer) in _FILLING and site.ndim == 0:
        yield "fill_value", f"-{NP}.inf", site.text, _name(site.outer)
    match site.node:
        case ast.Constant(bool(value)):
            yield from _in_role(site, "word", str(not value))
        case ast.Constant(int(value)):
            others = dict.fromkeys((value + 1, value - 1, min(value, 0)))
            yield from _in_role(site, "number", *map(str, others))
        case ast.Constant(str(word)) if " " not in word:  # A column, a key or an option.
            words = (*draft.words, word.lower(), *confused_with(word))
            yield from _in_role(site, "word", *map(repr, words))
        case ast.Constant(float(value)):
            yield from _in_role(site, "number", *map(str, (0.0, 1.0, 0.5, value * 2, value / 2)))
    match site.node:
        case ast.Constant(int(number) | float(number)) if 0 < number < 1 or 4 < number < 100:
            yield "percent", str(number * 100 if number < 1 else number / 100)


def grouping(site: Site, draft: Draft) -> Guesses:
    """Brackets in another place: `1 / 2 * m`, or `sum(x) ** 2` for `sum(x ** 2)`."""
    atom, node = site.atom, site.node
    if isinstance(node, ast.BinOp) and (outer := SIGNS.get(type(node.op))):
        left, right = node.left, node.right
        if isinstance(left, ast.BinOp) and (inner := SIGNS.get(type(left.op))):
            yield (
                "brackets",
                f"{atom(left.left)} {inner} ({atom(left.right)} {outer} {atom(right)})",
            )
            yield (
                "brackets",
                f"({atom(left.left)} {outer} {atom(right)}) {inner} {atom(left.right)}",
            )
        if isinstance(right, ast.BinOp) and (inner := SIGNS.get(type(right.op))):
            yield (
                "brackets",
                f"({atom(left)} {outer} {atom(right.left)}) {inner} {atom(right.right)}",
            )
            yield (
                "brackets",
                f"{atom(right.left)} {inner} ({atom(left)} {outer} {atom(right.right)})",
            )
        if isinstance(left, ast.UnaryOp):
            yield "brackets", f"-({atom(left.operand)} {outer} {atom(right)})"
        if isinstance(left, ast.Call) and (operand := _operand(left, draft)):
            text = _within(site, left, operand, f"({atom(operand)} {outer} {atom(right)})")
            yield "applied_too_soon", text, site.text, _name(left)
        if isinstance(right, ast.Call) and (operand := _operand(right, draft)):
            text = _within(site, right, operand, f"({atom(left)} {outer} {atom(operand)})")
            yield "applied_too_soon", text, site.text, _name(right)
    elif isinstance(node, ast.Call) and (operand := _operand(node, draft)):
        for part in dict.fromkeys((operand, *node.args[:2])):
            if isinstance(part, ast.BinOp) and (inner := SIGNS.get(type(part.op))):
                a, b = atom(part.left), atom(part.right)
                of_a, of_b = _within(site, node, part, a), _within(site, node, part, b)
                for first, second in ((of_a, b), (a, of_b), (of_a, of_b)):
                    yield "applied_too_late", f"{first} {inner} {second}", site.text, _name(node)
        if isinstance(operand, ast.Call) and (deep := _operand(operand, draft)):
            text = _within(site, operand, deep, _within(site, node, operand, atom(deep)))
            yield "call_order", text, _name(operand), _name(node)


def _name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _operand(call: ast.Call, draft: Draft) -> Any:
    """What a function or a method is applied to."""
    if isinstance(call.func, ast.Attribute) and not draft.is_module(call.func):
        return call.func.value
    return call.args[0] if call.args else None


def _within(site: Site, outer: Any, inner: Any, text: str) -> str:
    """The text of `outer`, with `text` in place of `inner`."""
    whole, at = site.source(outer).encode(), outer.col_offset
    head, tail = whole[: inner.col_offset - at], whole[inner.end_col_offset - at :]
    return f"{head.decode()}{text}{tail.decode()}"


def order(site: Site, draft: Draft) -> Guesses:
    """Two arguments, items or indices exchanged, or an index along the other axis."""
    node = site.node
    if isinstance(node, ast.Call):
        call = Call(site, draft)
        yield from (("argument_order", call.text("", one)) for one in _exchanged(call.arguments))
        for (one, a), (other, b) in combinations(list(call.options.items())[:4], 2):
            yield "argument_order", call.text("", None, **{str(one): b, str(other): a})
        if call.is_method and call.name == "dot" and node.args:
            yield "factor_order", f"{site.atom(node.args[0])}.dot({site.source(call.operands[0])})"
        if call.name == "dict":
            yield "keys_and_values", f"{{value: key for key, value in {site.text}.items()}}"
        if call.name in ("range", "enumerate", "zip") or call.name.startswith("sort"):
            yield "direction", f"list({site.text})[::-1]"
    elif isinstance(node, ast.Tuple | ast.List):
        is_index = getattr(site.outer, "slice", None) is node and "_[" not in site.outer_text
        fault, quote = ("index_order", site.outer_text) if is_index else ("order", site.text)
        for items in map(", ".join, _exchanged([site.source(one) for one in node.elts])):
            yield fault, f"[{items}]" if isinstance(node, ast.List) else items, quote
    elif isinstance(node, ast.DictComp):
        key, value = site.source(node.key), site.source(node.value)
        rest = site.text.partition(f"{key}: {value}")[2]
        yield "keys_and_values", f"{{{value}: {key}{rest}"
    elif isinstance(node, ast.IfExp):
        text = f"{site.atom(node.orelse)} if {site.atom(node.test)} else {site.atom(node.body)}"
        yield "reversed_test", text, site.source(node.test)
    elif isinstance(node, ast.Subscript):
        array, index = site.atom(node.value), site.source(node.slice)
        if not isinstance(node.slice, ast.Tuple) and not draft.is_flat([node.value]):
            yield "rows_for_columns", f"{array}[:, {index}]"
            if not site.is_read:
                yield "one_per_row", f"{array}[{NP}.arange(len({array})), {index}]"
        elif index.startswith(":, "):
            yield "one_per_row", f"{array}[{NP}.arange(len({array})), {index[3:]}]"
            yield "rows_for_columns", f"{array}[{index[3:]}]"
    elif isinstance(node, ast.Slice):
        low, high = (site.source(one) if one else "" for one in (node.lower, node.upper))
        texts = [f"{high}:{low}", f"{low}:", f":{high}"]
        texts += [f"-{site.atom(node.upper)}:"] if node.upper else [f":{low.removeprefix('-')}"]
        yield from (("slice", text, site.subscript) for text in texts)


def _exchanged(items: list[str]) -> Iterator[list[str]]:
    for i, j in combinations(range(min(len(items), 4)), 2):
        yield [items[{i: j, j: i}.get(at, at)] for at in range(len(items))]


def _is_variable(site: Site, draft: Draft) -> bool:
    is_name = isinstance(site.node, ast.Name) and site.is_read and not site.is_called
    return is_name and (site.text in draft.variables or draft.is_foreign(site.text))


def names(site: Site, draft: Draft) -> Guesses:
    """Another variable with a value of the same kind. A name from outside may stand for any."""
    if _is_variable(site, draft):
        is_foreign = draft.is_foreign(site.text)
        fault, around = "outside_name" if is_foreign else "variable", site.around
        yield from _all(fault, *draft.sizes * is_foreign)
        for name, value in draft.variables.items():
            is_array = value.shape is not None and value.type != "DataFrame"
            is_alike = value.shape == site.value.shape if is_array else value[1:] == site.value[1:]
            if is_alike or is_foreign or site.value is UNKNOWN or name in draft.unused:
                yield fault, name, site.text, around
    elif isinstance(site.node, ast.Attribute) and not site.is_called:
        owner = site.source(site.node.value)
        for name in draft.attributes if owner == "self" else ():
            yield "variable", f"self.{name}", site.text, site.around
    elif isinstance(site.node, ast.Constant) and site.node.value is not None:
        for name in (one for one in draft.unused if draft.variables[one].shape == site.value.shape):
            yield "hard_coded", name, site.text, name
        scalars = (one for one in draft.parameters if draft.variables.get(one) == Value.of(0.0))
        yield from _all("fixed_number", *scalars if site.ndim == 0 else ())


def removals(site: Site, draft: Draft) -> Guesses:
    """Without an operand, an argument, or what is wrapped around a value."""
    node = site.node
    if not site.is_read or site.is_called:
        return
    if isinstance(node, ast.BinOp):
        fault = "extra_" + _EXTRA.get(SIGNS.get(type(node.op), ""), "factor")
        texts = [site.source(node.left), site.source(node.right)]
        if isinstance(node.left, ast.BinOp) and type(node.left.op) is type(node.op):
            texts.append(site.source(node.left.left))
        yield from _in_role(site, fault, *texts) if _is_count(site) else _all(fault, *texts)
    elif isinstance(node, ast.BoolOp):
        yield from _all("extra_condition", *map(site.source, node.values))
    elif isinstance(node, ast.IfExp):
        yield from _all("extra_condition", site.source(node.body), site.source(node.orelse))
    elif isinstance(node, ast.Subscript | ast.Attribute) and not draft.is_module(node.value):
        faults = (fault for end, fault in _ENDINGS.items() if site.text.endswith(end))
        yield next(faults, "extra_index"), site.source(node.value)
    elif isinstance(node, ast.Call):
        call = Call(site, draft)
        is_shaping = call.name in ("reshape", "view", "unsqueeze", "expand_dims")
        blamed = ("extra_axis", site.text) if is_shaping else ("extra_call", call.name)
        yield from ((blamed[0], site.source(one), blamed[1]) for one in call.operands[:2])
        for at in range(len(call.arguments)) if len(call.operands) > 1 else ():
            text = call.text("", call.arguments[:at] + call.arguments[at + 1 :])
            yield "range" if call.name in ("range", "arange") else "extra_argument", text
    elif isinstance(node, ast.Tuple | ast.List) and len(node.elts) <= 4:
        items = [site.source(one) for one in node.elts]
        for at in range(len(items)):
            rest = ", ".join(items[:at] + items[at + 1 :])
            fault = "index" if isinstance(site.outer, ast.Subscript) else "extra_item"
            yield fault, f"[{rest}]" if isinstance(node, ast.List) else rest or "()"


def _is_number(site: Site) -> bool:
    return site.ndim >= 0 and site.is_read


def _is_real(site: Site) -> bool:
    """Not a count, an index or a constant."""
    is_result = isinstance(site.outer, ast.Return) or is_reducing(site)
    is_count = _is_count(site) and not is_result
    return _is_number(site) and not is_count and not isinstance(site.node, ast.Constant)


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
        yield from _all("missing_mean", *(f"{term} / {size}" for size in draft.sizes))
        yield from (("missing_minus", f"-{term}"), ("missing_double", f"2 * {term}"))
        yield from _all("extra_mean", *(f"{size} * {term}" for size in draft.sizes))
        yield from _all("missing_mean", *(f"{term} / (2 * {size})" for size in draft.sizes[:1]))


def _is_count(site: Site) -> bool:
    return site.ndim == 0 and site.value.kind in "iu" and site.is_read


def lengths(site: Site, draft: Draft) -> Guesses:
    """The length of something else."""
    if _is_count(site) and not isinstance(site.node, ast.Constant) and site.text not in draft.items:
        sized = (name for name, one in draft.variables.items() if one.kind in _COLLECTIONS)
        others = (f"len({name})" for name in dict.fromkeys((*_indices(draft), *sized)))
        yield from _all("length", *draft.sizes, *others)


def counts(site: Site, draft: Draft) -> Guesses:
    """A count that is off by one, or a length that is written as a number."""
    match site.node:
        case ast.Call(ast.Name("range"), [end]):
            yield "range", f"range(1, {site.source(end)})"
            yield "range", f"range(1, {site.atom(end)} + 1)"
        case ast.Call(ast.Name("enumerate"), [items]):
            yield "off_by_one", f"enumerate({site.source(items)}, 1)"
        case ast.Constant(int(value)) if value > 1:
            names = (name for name, one in draft.variables.items() if one == site.value)
            yield from _all("fixed_number", *draft.sizes, *names)
        case ast.Name() | ast.Call() | ast.Subscript() | ast.BinOp() if _is_count(site):
            yield from _in_role(site, "off_by_one", f"{site.text} + 1", f"{site.text} - 1")
    if isinstance(site.node, ast.BinOp) and isinstance(site.node.op, ast.FloorDiv):
        yield "remainder", f"-(-{site.atom(site.node.left)} // {site.atom(site.node.right)})"


def _indices(draft: Draft) -> list[str]:
    """The variables that could pick rows."""
    return [
        name
        for name, (shape, kind, *_) in draft.variables.items()
        if kind == "list" or (kind in "iub" and len(shape or ()) == 1)
    ]


def selections(site: Site, draft: Draft) -> Guesses:
    """A whole array in place of some of its rows, or a position in place of what stands there."""
    if _is_variable(site, draft) and site.ndim > 0:
        # `a[rows][i]` is `a[rows[i]]`, so there it is the index that is wrong.
        is_indexed = isinstance(site.outer, ast.Subscript) and site.outer.value is site.node
        fault = ("index", site.source(site.outer)) if is_indexed else ("missing_selection",)
        yield from ((fault[0], f"{site.text}[{one}]", *fault[1:]) for one in _indices(draft))
    counters = [name for name, one in draft.variables.items() if one == Value.of(0)][:6]
    if _is_variable(site, draft) and site.ndim > 0 and not isinstance(site.outer, ast.Subscript):
        yield from _all("missing_index", *(f"{site.text}[{one}]" for one in counters))
    elif getattr(site.outer, "slice", None) is site.node and _is_count(site):
        yield from (("missing_index", f"{site.text}, {one}", site.outer_text) for one in counters)
    is_position = site.ndim in (0, 1) and site.value.kind in "iu" and site.is_read
    if is_position and isinstance(site.node, ast.Call | ast.Name | ast.Subscript):
        yield from _all("position", *(f"{name}[{site.text}]" for name in _indices(draft)))
    if isinstance(site.node, ast.Call) and len(site.node.args) > 1:
        call = Call(site, draft)
        if all(draft.variables.get(one, UNKNOWN).shape for one in call.arguments):
            for name in _indices(draft):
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
        yield from _all("missing_index", f"{value}[0]", f"{value}[-1]")
    if site.ndim == 1:
        yield "first_included", f"{NP}.r_[0, {value}[1:]]"
        # A loop that feeds on its own result would gain an axis with every turn.
        yield from (("not_a_column", f"{value}[:, None]"),) * (site.index not in draft.fed_back)
    elif site.ndim > 1:
        yield from (("missing_transpose", f"{value}.T"), ("not_flat", f"{value}.ravel()"))
        yield from _all("first_included", f"{value}[:, 1:]", f"{value}[1:]")
        yield from _all("missing_index", f"{value}[:, 1]", f"{value}[:, 0]", f"{value}[-1]")
        yield "direction", f"{value}[:, ::-1]"
        if site.index not in draft.fed_back and isinstance(site.outer, ast.BinOp):
            yield from _all("missing_axis", f"{value}[:, None]", f"{value}[..., None]")
        for name in ("sum", "mean"):
            yield from _all("missing_reduction", *(f"{value}.{name}(axis={at})" for at in (0, 1)))
    elif is_list:
        yield "not_an_array", f"{NP}.array({value})"
    if site.ndim > 0:
        yield from _all("missing_reduction", f"{value}.sum()", f"{value}.mean()")
        yield "missing_copy", f"{value}.copy()"
        if site.value.kind == "i" and isinstance(site.outer, ast.Subscript | ast.UnaryOp):
            yield "not_a_mask", f"{value}.astype(bool)"
        yield from (("integers", f"{value}.astype(float)"),) * (site.value.kind != "f")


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
        case ast.Call(ast.Attribute(_, "log" | "log2"), [value]):
            a = site.atom(value)
            yield "log_of_zero", _within(site, site.node, value, f"{a} + ({a} == 0)")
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
    if site.ndim == 2 and len(set(site.value.shape or ())) == 1:
        texts["inv"] = f"{NP}.linalg.inv({value})"
    if site.ndim == 1 and site.index not in draft.fed_back:
        texts["diag"] = f"{NP}.diag({value})"
    for name in ("sqrt", "log", "exp", "tanh"):
        texts[name] = f"{value}.{name}()" if is_tensor else f"{NP}.{name}({value})"
    if site.ndim > 0 and _is_term(site):
        texts["shift_by_max"] = f"{value} - {value}.max(axis=-1, keepdims=True)"
        texts["centre"] = f"{value} - {value}.mean(axis=0)"
        texts["normalise"] = f"{value} / {value}.sum(axis=-1, keepdims=True)"
    if _is_term(site):
        yield from _all("missing_term", f"{value} + 1", f"{value} - 1")
        texts |= {"relu": f"{value} * ({value} > 0)", "reciprocal": f"1 / {value}"}
    for name, text in texts.items():
        # A step that undoes its neighbour shows that the neighbour is one too many.
        undone = {"log": "exp", "exp": "log"}.get(name, "")
        is_undoing = any(
            isinstance(one, ast.Call) and _name(one) == undone for one in (site.node, site.outer)
        )
        yield (
            ("extra_call", text, undone)
            if undone and is_undoing
            else ("step", text, site.text, name)
        )


def thresholds(site: Site, draft: Draft) -> Guesses:
    """A score that is not turned into a label, or a tie that goes the other way."""
    if _is_real(site) and not site.parent:
        yield "missing_threshold", f"{site.atom(site.node)} >= 0.5"
    if isinstance(site.node, ast.Call) and (operand := _operand(site.node, draft)):
        name, score = _name(site.node), site.atom(operand)
        if name in ("round", "rint", "around"):
            yield "tie", f"{NP}.floor({score} + 0.5)"
        if name == "sign":
            yield from _all("tie", *(f"{NP}.where({score} {op} 0, 1, -1)" for op in (">", ">=")))


def unused_operands(site: Site, draft: Draft) -> Guesses:
    """An argument or a variable that is never read belongs somewhere."""
    for name in draft.unused:
        yield from (("unused", text, site.text, name) for _, text in _with(name, site, draft))


def operands(site: Site, draft: Draft) -> Guesses:
    """Any other variable, as one more operand or in place of this value."""
    for name in (one for one in draft.variables if one not in draft.unused):
        yield from _with(name, site, draft)
    is_name = isinstance(site.node, ast.Name)
    for name, one in draft.variables.items() if _is_number(site) else ():
        if (one.shape == site.value.shape) != is_name and one.shape is not None:
            yield "variable" if is_name else "value", name, site.text, site.around
    match site.node:
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right):
            for sign in "+-*/":
                yield "operator", f"{site.atom(left)} {sign} {site.atom(right)}"


def multiples(site: Site, draft: Draft) -> Guesses:
    """A counter that is not multiplied by a step, such as a stride."""
    if isinstance(site.node, ast.Name) and _is_count(site) and site.text not in draft.parameters:
        for name in draft.parameters:
            if draft.variables.get(name) == site.value:
                yield "missing_factor", f"{site.text} * {name}"


def _with(name: str, site: Site, draft: Draft) -> Guesses:
    if _is_term(site) and draft.variables[name].shape is not None:
        for sign, what in _MISSING.items():
            yield f"missing_{what}", f"{site.atom(site.node)} {sign} {name}"


def aliases(site: Site, draft: Draft) -> Guesses:
    if isinstance(site.outer, ast.Assign) and isinstance(site.node, ast.Name):
        yield from copies(site, draft)


def copies(site: Site, draft: Draft) -> Guesses:
    """A copy in place of a second name for the same array."""
    is_assigned = isinstance(site.statement, ast.Assign) and site.statement.value is site.node
    is_mutable = site.ndim > 0 or site.value.kind in ("list", "dict", "set")
    if is_mutable and (is_assigned or isinstance(site.outer, ast.Call)):
        yield "missing_copy", f"{site.atom(site.node)}.copy()"
