"""Small edits of one expression. Each function here guesses at what might have been meant."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from grader.loader.names import name_of
from grader.repair.calls import Call, confused_with
from grader.repair.functions import NP
from grader.repair.sites import UNKNOWN, Draft, Guesses, Site, Value, is_written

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
_COLLECTIONS = ("dict", "set", "str", "Counter", "defaultdict")
_ENDINGS = {
    ".T": "extra_transpose",
    "::-1]": "extra_reversal",
    "None]": "extra_axis",
    "newaxis]": "extra_axis",
}
_FILLING = ("masked_fill", "where", "full", "pad", "fill_diagonal")
_ALIGNED = {"/": "div", "-": "sub", "*": "mul"}
_LOOKING_UP = (ast.Subscript, ast.Attribute, ast.Return, ast.Assign)
_ESSENTIAL = ("len", "unique", "Series", "DataFrame", "copy", "clone")
_LITERAL = re.compile(r"[-+\d.e* ]+")


def all_of(fault: str, *texts: str) -> Guesses:
    return ((fault, text) for text in texts)


def in_role(site: Site, fault: str, *texts: str) -> Guesses:
    """A wrong number is best told by what it is used for."""
    inner, quotes = site, [site.text, site.around]
    around = () if fault == "word" else (ast.BinOp, ast.UnaryOp, ast.Tuple)
    while inner.parent and isinstance(inner.outer, around):
        inner = inner.parent
    whole = inner.outer_text
    match inner.outer:
        case ast.Call(ast.Name("range") | ast.Attribute(_, "arange")):
            fault, quotes = "range", [whole]
        case ast.Call(_, _, options) if key := next(
            (one.arg for one in options if one.value is inner.node), None
        ):
            name = name_of(inner.outer)
            fault, quotes = ("axis", [whole]) if key in ("axis", "dim") else ("option", [name, key])
        case ast.Slice(step=step):
            is_flip = step is inner.node and inner.text == "-1" and fault == "extra_minus"
            fault, quotes = "extra_reversal" if is_flip else "slice", [site.subscript]
        case ast.Compare() if fault == "off_by_one":
            fault, quotes = "limit", [whole]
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
                # To round a small fraction down would only switch its term off.
                is_small = (
                    draft.value_of(left).kind == "f" and site.ndim == 0 and abs(site.sample) < 1
                )
                is_whole = site.ndim <= 0 and not is_small
                if (other != "@" or not is_summed) and (other != "//" or is_whole):
                    # `a / 2 / m` mends `a / 2 * m`, but `a / (2 * m)` is what was meant.
                    is_divisor = other == "/" and isinstance(getattr(left, "op", 0), ast.Div)
                    if fault == "sign" and site.is_inside("range"):
                        yield from in_role(site, fault, f"{a} {other} {b}")
                    else:
                        yield "brackets" if is_divisor else fault, f"{a} {other} {b}"
            if sign == "*" and site.ndim == 2 and " * " in a:
                yield "product", f"{a.replace(' * ', ' @ ')} @ {b}"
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
            if b == "None" and sign in ("is", "is not", "==", "!="):
                yield "none_for_nan", f"{a} {'!=' if sign in ('is', '==') else '=='} {a}"
            if b.endswith(".nan") and sign in ("==", "!="):
                yield "equals_nan", f"{a} {'!=' if sign == '==' else '=='} {a}"
        case ast.BoolOp(op, values):
            yield "logic", (" or " if isinstance(op, ast.And) else " and ").join(map(atom, values))
        case ast.UnaryOp(op, operand):
            fault = "extra_minus" if isinstance(op, ast.USub) else "reversed_test"
            yield from in_role(site, fault, site.source(operand))
        case ast.Name() if site.value.kind == "b" and site.ndim > 0 and site.is_read:
            if draft.origin(site) is site or not isinstance(draft.origin(site).node, ast.Compare):
                yield "reversed_test", f"~{site.text}", site.around


def habits(site: Site, draft: Draft) -> Guesses:
    """What would work on paper, or on another type, and does something else on this one."""
    atom, node = site.atom, site.node
    parts = [one for one in draft.all_sites if one.parent is site]
    is_product = isinstance(getattr(node, "op", 0), ast.Mult | ast.MatMult)
    if isinstance(node, ast.Call) and name_of(node) in ("dot", "matmul"):
        is_product, given = True, Call(site, draft).operands
        parts = [one for one in draft.all_sites if one.node in given]
    ndims = [one.ndim for one in parts]
    if is_product and ndims == [1, 1] and parts[0].value.type != "Series":
        idle = [one.text for one in parts if one.text.endswith((".T", ".transpose()"))]
        fault, quote = ("flat_transpose", idle[0]) if idle else ("not_outer", site.text)
        # Unlike `outer`, this refuses its own result, which would grow with each turn of a loop.
        yield fault, f"{NP}.einsum('i,j', {parts[0].text}, {parts[1].text})", quote
    match node:
        case ast.BinOp(left, ast.Add(), right) if ndims == [1, 1] and site.value is UNKNOWN:
            yield "not_joined", f"{NP}.r_[{atom(left)}, {atom(right)}]"
        case ast.Call(ast.Name("len"), [items]) if parts[-1].value.kind == "b":
            yield "mask_length", f"{atom(items)}.sum()"
        case ast.Call(ast.Name("len"), [items]) if "where(" in draft.origin(parts[-1]).text:
            yield "where_length", f"len({atom(items)}[0])"
        case ast.Call(ast.Name("range"), [_]):
            match draft.origin(parts[-1]).node:
                case ast.Call(ast.Name("len"), [items]):
                    yield "positions_for_items", ast.unparse(items)
        case ast.Call(ast.Attribute(_, "log" | "log2"), [value]):
            a = atom(value)
            yield "log_of_zero", within(site, node, value, f"{a} + ({a} == 0)")
        case ast.Subscript(table, key) if parts[0].value.kind == "dict" and site.is_read:
            yield "absent_key", f"{atom(table)}.get({atom(key)}, 0)"
        case ast.Attribute(flat, "T") if site.ndim == 1 and isinstance(site.outer, ast.BinOp):
            if site.index not in draft.fed_back:
                yield "flat_transpose", f"{atom(flat)}[:, None]"
        case ast.UnaryOp(ast.Not(), mask) if parts[0].value.kind == "b" and parts[0].ndim > 0:
            yield "not_of_a_mask", f"~{atom(mask)}"
        case ast.Name() if site.value.kind == "list" and _is_changed_in_its_loop(site, draft):
            yield "changed_in_loop", f"list({site.text})"
        case ast.Name() if site.ndim > 0 and site.value.kind != "b" and _is_tested(site):
            yield "array_as_test", f"len({site.text})"
        case ast.Name() if site.value.kind == "dict" and not isinstance(site.outer, _LOOKING_UP):
            yield from all_of("keys_only", f"{site.text}.values()", f"{site.text}.items()")
    if isinstance(getattr(site.outer, "op", 0), ast.Add) and site.ndim == 0 and site.parent:
        match site.parent.value.shape:
            case (rows, columns) if rows == columns:
                size = f"len({atom(site.outer.left)} + {atom(site.outer.right)})"
                yield "every_entry", f"{atom(node)} * {NP}.eye({size})"


def _is_changed_in_its_loop(site: Site, draft: Draft) -> bool:
    is_visited = isinstance(site.statement, ast.For) and site.is_read
    inside = draft.inside(site.statement) if is_visited else ()
    return any(one.text == site.text and is_written(one) for one in inside)


def _is_tested(site: Site) -> bool:
    is_negated = isinstance(getattr(site.outer, "op", 0), ast.Not)
    return is_negated or getattr(site.outer, "test", None) is site.node


def is_literal(site: Site) -> bool:
    """A number that is written out, with its sign."""
    return isinstance(getattr(site.node, "operand", site.node), ast.Constant)


def scales(site: Site, draft: Draft) -> Guesses:
    """A spread that the data is divided by and later multiplied by, and that is not wanted."""
    if isinstance(site.node, ast.Call) and name_of(site.node) in ("std", "var", "ptp"):
        yield "extra_scaling", f"{site.text} * 0 + 1"


def starts(site: Site, draft: Draft) -> Guesses:
    """Another first value for a total, for the best so far, or for an array to be filled."""
    if not isinstance(statement := site.statement, ast.Assign):
        return
    pair = statement.targets[0], statement.value
    sides = (getattr(one, "elts", []) if isinstance(pair[0], ast.Tuple) else [one] for one in pair)
    names = [site.source(name) for name, value in zip(*sides, strict=False) if value is site.node]
    later = [one for one in draft.all_sites if one.text in names and one.index > site.index]
    if not any(is_written(one) and draft.loops_around(one) for one in later):
        return
    if site.ndim == 0 and _LITERAL.fullmatch(site.text):
        yield from (("first_best", f"{sign}{NP}.inf", *names) for sign in "-+")
    if site.ndim >= 0 and not all(one.is_read for one in later):
        yield "first_total", f"0 * {site.atom(site.node)}" if site.ndim else "0", *names
    if isinstance(site.node, ast.Call) and name_of(site.node).startswith(("zeros", "empty")):
        yield "not_integers", f"{site.text}.astype(int)", *names
        for name in draft.parameters:
            if draft.variables.get(name, UNKNOWN).shape == site.value.shape:
                text = f"{NP}.array({name}, float)"
                is_unused = name in draft.unused
                yield (
                    ("unused", text, site.text, name) if is_unused else ("left_unset", text, *names)
                )


def constants(site: Site, draft: Draft) -> Guesses:
    if isinstance(site.outer, ast.Call) and name_of(site.outer) in _FILLING and site.ndim == 0:
        yield "fill_value", f"-{NP}.inf", site.text, name_of(site.outer)
    match site.node:
        case ast.Constant(bool(value)):
            yield from in_role(site, "word", str(not value))
        case ast.Constant(int(value)):
            others = dict.fromkeys((value + 1, value - 1, min(value, 0)))
            yield from in_role(site, "number", *map(str, others))
        case ast.Constant(str(word)) if " " not in word:  # A column, a key or an option.
            words = (*draft.words, word.lower(), *confused_with(word))
            yield from in_role(site, "word", *map(repr, words))
        case ast.Constant(float(value)):
            nearby = (0.0, 1.0, 0.5, value * 2, value / 2, value + 1)
            yield from in_role(site, "number", *map(str, nearby))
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
        if isinstance(left, ast.Call) and (operand := operand_of(left, draft)):
            text = within(site, left, operand, f"({atom(operand)} {outer} {atom(right)})")
            yield "applied_too_soon", text, site.text, name_of(left)
        if isinstance(right, ast.Call) and (operand := operand_of(right, draft)):
            text = within(site, right, operand, f"({atom(left)} {outer} {atom(operand)})")
            yield "applied_too_soon", text, site.text, name_of(right)
    elif isinstance(node, ast.Call) and (operand := operand_of(node, draft)):
        for part in dict.fromkeys((operand, *node.args[:2])):
            if isinstance(part, ast.BinOp) and (inner := SIGNS.get(type(part.op))):
                a, b = atom(part.left), atom(part.right)
                of_a, of_b = within(site, node, part, a), within(site, node, part, b)
                for first, second in ((of_a, b), (a, of_b), (of_a, of_b))[: 2 + (part is operand)]:
                    yield "applied_too_late", f"{first} {inner} {second}", site.text, name_of(node)
        if isinstance(operand, ast.Call) and (deep := operand_of(operand, draft)):
            text = within(site, operand, deep, within(site, node, operand, atom(deep)))
            yield "call_order", text, name_of(operand), name_of(node)


def operand_of(call: ast.Call, draft: Draft) -> Any:
    """What a function or a method is applied to."""
    if isinstance(call.func, ast.Attribute) and not draft.is_module(call.func):
        return call.func.value
    return call.args[0] if call.args else None


def within(site: Site, outer: Any, inner: Any, text: str) -> str:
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
        fault, quote = ("index_order", site.outer_text) if _is_index(site) else ("order", site.text)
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


def _is_index(site: Site) -> bool:
    """The brackets of `np.c_` and `np.r_` hold items."""
    return getattr(site.outer, "slice", None) is site.node and "_[" not in site.outer_text


def _exchanged(items: list[str]) -> Iterator[list[str]]:
    for i, j in combinations(range(min(len(items), 4)), 2):
        yield [items[{i: j, j: i}.get(at, at)] for at in range(len(items))]


def is_variable(site: Site, draft: Draft) -> bool:
    is_name = isinstance(site.node, ast.Name) and site.is_read and not site.is_called
    return is_name and (site.text in draft.variables or draft.is_foreign(site.text))


def names(site: Site, draft: Draft) -> Guesses:
    """Another variable with a value of the same kind. A name from outside may stand for any."""
    if is_variable(site, draft):
        is_foreign = draft.is_foreign(site.text)
        fault, around = "outside_name" if is_foreign else "variable", site.around
        yield from all_of(fault, *draft.sizes * is_foreign)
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
        scalars = (one for one in draft.parameters if draft.variables.get(one) == Value.of(0.0))
        yield from all_of("fixed_number", *scalars if site.ndim == 0 else ())


def unpacks_a_call(site: Site) -> bool:
    """The order of a library's results is easy to get wrong."""
    is_call = isinstance(site.statement, ast.Assign) and isinstance(site.statement.value, ast.Call)
    return is_call and not site.is_read and isinstance(site.whole.node, ast.Tuple)


def forgotten_names(site: Site, draft: Draft) -> Guesses:
    """A variable that is never read, in place of another or of a constant."""
    is_constant = isinstance(site.node, ast.Constant) and site.node.value is not None
    for name in (one for one in draft.unused if one[0] != "_" and one not in draft.items):
        if any(one.text == name and unpacks_a_call(one) for one in draft.all_sites):
            continue
        value = draft.variables[name]
        if is_constant and value.shape == site.value.shape:
            yield "hard_coded", name, site.text, name
        elif value == site.value and value.shape is not None and is_variable(site, draft):
            yield "variable", name, site.text, site.around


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
        if isinstance(node.op, ast.Div) and isinstance(node.left, ast.Name) and site.ndim == 0:
            yield "extra_factor", f"1 / {site.atom(node.right)}", site.around
        yield from in_role(site, fault, *texts) if is_count(site) else all_of(fault, *texts)
    elif isinstance(node, ast.BoolOp):
        yield from all_of("extra_condition", *map(site.source, node.values))
    elif isinstance(node, ast.IfExp):
        yield from all_of("extra_condition", site.source(node.body), site.source(node.orelse))
    elif isinstance(node, ast.Subscript | ast.Attribute) and not draft.is_module(node.value):
        faults = (fault for end, fault in _ENDINGS.items() if site.text.endswith(end))
        other = "extra_call" if site.text.endswith(".values") else "extra_index"
        yield next(faults, other), site.source(node.value), *["values"] * (other == "extra_call")
    elif isinstance(node, ast.Call):
        call = Call(site, draft)
        is_shaping = call.name in ("reshape", "view", "unsqueeze", "expand_dims")
        blamed = ("extra_axis", site.text) if is_shaping else ("extra_call", call.name)
        # Without one of these the code means something else, which can be right only by chance.
        operands = () if call.name in _ESSENTIAL else call.operands
        yield from ((blamed[0], site.source(one), blamed[1]) for one in operands[:2])
        for at in range(len(call.arguments)) if len(call.operands) > 1 else ():
            text = call.text("", call.arguments[:at] + call.arguments[at + 1 :])
            yield "range" if call.name in ("range", "arange") else "extra_argument", text
    elif isinstance(node, ast.Tuple | ast.List) and len(node.elts) <= 4:
        items = [site.source(one) for one in node.elts]
        for at in range(len(items)):
            rest = ", ".join(items[:at] + items[at + 1 :])
            fault = "index" if _is_index(site) else "extra_item"
            quote = site.outer_text if isinstance(site.outer, ast.Subscript) else site.text
            yield fault, f"[{rest}]" if isinstance(node, ast.List) else rest or "()", quote


def is_count(site: Site) -> bool:
    return site.ndim == 0 and site.value.kind in "iu" and site.is_read


def lengths(site: Site, draft: Draft) -> Guesses:
    """The length of something else."""
    if is_count(site) and not isinstance(site.node, ast.Constant) and site.text not in draft.items:
        sized = (name for name, one in draft.variables.items() if one.kind in _COLLECTIONS)
        others = (f"len({name})" for name in dict.fromkeys((*indices(draft), *sized)))
        yield from all_of("length", *draft.sizes, *others)
        if site.around.endswith((f"/ {site.text}", f"/= {site.text}", f"/ ({site.text})")):
            arrays = {one.shape[0]: name for name, one in draft.variables.items() if one.shape}
            masks = (name for name, one in draft.variables.items() if one.shape and one.kind == "b")
            yield from all_of("length", *(f"len({name})" for name in arrays.values()))
            yield from all_of("length", *(f"{name}.sum()" for name in masks))
    match site.node:
        case ast.Call(ast.Name("len"), [items]) if not site.around.startswith("range("):
            yield "not_distinct", f"len(set({site.source(items)}))"


def indices(draft: Draft) -> list[str]:
    """The variables that could pick rows."""
    return [
        name
        for name, (shape, kind, *_) in draft.variables.items()
        if kind == "list" or (kind in "iub" and len(shape or ()) == 1)
    ]
