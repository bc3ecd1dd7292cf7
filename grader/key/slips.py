"""The solution with one common slip in it, and a hint for a student whose results are the same.

A hint names the kind of slip and never the solution's code.
"""

import ast
from collections.abc import Collection, Iterator
from functools import partial

from grader.key.mutants import Edit, mutants, small_edits
from grader.key.omissions import OPTIONS, STEPS

_MOST = 150
_OPTIONS = [(key, hint) for key, hint in OPTIONS.items() if hint and "keepdim" not in key]
_CALLS = ("log", "exp", "sign", "tanh", "sigmoid", "relu")
_FORMULAS = ("sqrt", "log", "log2", "exp", "tanh", "abs")
# By the kind of edit that gives the behaviour, the more telling kinds first.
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
        "Every iteration computes its step from the starting values. "
        "Is something computed before the loop that belongs inside it?",
    ),
    "sign": ("sign", "A plus and a minus are mixed up somewhere."),
    "subtraction": ("sign", "Two values are subtracted in the wrong order."),
    "minus": ("sign", "A product has the wrong sign. Look for a minus too many, or too few."),
    "transpose": ("transposed", "A transpose is missing, or there is one too many."),
    "product": ("transposed", "A matrix product has its factors swapped, or one transposed."),
    **{f"option {key}": ("missing_option", hint) for key, hint in _OPTIONS},
    "abs": ("missing_abs", STEPS["abs"]),
    "sqrt": ("missing_root", STEPS["sqrt"]),
    "power": ("missing_power", STEPS["square"]),
    "slice": (
        "missing_slice",
        "All of an array is used where only a part should be. Should an entry be left out?",
    ),
    "start": ("wrong_slice", "A slice or a loop starts one too late. Python counts from 0."),
    "end": ("wrong_slice", "A slice or a loop ends one too soon. It already stops before its end."),
    **{f"step {name}": ("missing_call", STEPS[name]) for name in _CALLS},
    **{f"step {name}": ("missing_step", STEPS[name]) for name in STEPS if name not in _CALLS},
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
    "guard": ("special_case", "A special case is not handled: a condition is missing."),
    "outside": (
        "brackets",
        "A term is outside a function, such as a root or a logarithm, and belongs inside it.",
    ),
    "inside": (
        "brackets",
        "A term is inside a function, such as a root or a logarithm, and belongs outside it.",
    ),
    "brackets": ("brackets", "A pair of parentheses is missing from your formula."),
    "fraction": ("upside_down", "A numerator and a denominator are swapped."),
    "division": ("missing_division", "A division is missing from your formula."),
    "factor": ("missing_factor", "A factor is missing from a product in your formula."),
    "term": ("missing_term", "A term that should be added or subtracted is missing."),
    "operator": ("operator", "One operator is wrong. Look at each `*`, `/`, `**` and `@`."),
}


def slips(
    source: str, owners: set[str], graded: Collection[str], parameters: Collection[str]
) -> list[tuple[str, str, str]]:
    """The cause, the hint and the edited source of each.

    Only `graded` functions and `parameters` may be named.
    """
    edited = mutants(source, owners, edits=partial(_edits, graded, parameters))
    found = [(one.kind, one.source) for one in edited]
    found += [("brackets", text) for text in _without_brackets(source, owners)]
    found += [("stale", text) for text in _with_stale_values(source, owners)]
    found += [("axis", text) for text in _with_axes_swapped(source, owners)]
    found += _without_statements(source, owners)
    hints = {
        f"call {name}": ("missing_call", f"A value is used without applying `{name}` to it first.")
        for name in graded
    }
    for kind, (cause, hint) in _HINTS.items():
        for name in parameters if kind in ("factor", "term") else ():
            hints[f"{kind} {name}"] = (
                cause,
                f"A {kind} that uses `{name}` is missing from your formula.",
            )
        hints[kind] = cause, hint
    ordered = ((kind, text) for kind in hints for its, text in found if its == kind)
    distinct: dict[str, str] = {}
    for kind, text in ordered:
        distinct.setdefault(text, kind)
    return [(*hints[kind], text) for text, kind in distinct.items()][:_MOST]


def _edits(graded: Collection[str], parameters: Collection[str], node: ast.AST) -> Iterator[Edit]:
    # The minus in `[::-1]` or `axis=-1` is no part of a formula.
    if not (isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)):
        yield from small_edits(node)
    yield from _omissions(node)
    match node:
        case ast.Slice(None, None, ast.UnaryOp()):
            yield "order", ast.Slice()
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as op, right):
            kind = "factor" if isinstance(op, ast.Mult) else "term"
            yield _lacking(kind, right, parameters), left
            if isinstance(op, ast.Sub):
                yield "subtraction", ast.BinOp(right, op, left)
                yield _lacking(kind, left, parameters), ast.UnaryOp(ast.USub(), right)
            else:
                yield _lacking(kind, left, parameters), right
        case ast.BinOp(left, ast.MatMult() as op, right):
            yield "product", ast.BinOp(right, op, left)
            yield "minus", ast.UnaryOp(ast.USub(), node)
        case ast.BinOp(left, ast.Div() as op, right):
            yield "fraction", ast.BinOp(right, op, left)
            yield "division", left
        case ast.BinOp(left, ast.Pow(), right):
            yield "sqrt" if ast.unparse(right) == "0.5" else "power", left
        case ast.Slice(ast.Constant(int(start)), upper, None):
            yield "start", ast.Slice(ast.Constant(start + 1), upper)
            if not upper:
                yield "end", ast.Slice(ast.Constant(start), ast.Constant(-1))
        case ast.Call(ast.Name(name), [argument], []) if name in graded:
            yield f"call {name}", argument
        case ast.Call(ast.Attribute(owner, name), args, keywords):
            if name in ("argsort", "sort") and args:
                negated = ast.UnaryOp(ast.USub(), args[0])
                yield "order", ast.Call(node.func, [negated, *args[1:]], keywords)
            for kind, other in _CONFUSED.get(name, ()):
                yield kind, ast.Call(ast.Attribute(owner, other), args, keywords)
            others = [one for one in keywords if one.arg != "ddof"]
            for ddof in (0, 1) if name in ("std", "var") else ():
                option = ast.keyword("ddof", ast.Constant(ddof))
                yield "ddof", ast.Call(node.func, args, [*others, option])


def _lacking(kind: str, operand: ast.AST, parameters: Collection[str]) -> str:
    """With the name of the parameter that the lost operand is taken from, if there is just one."""
    indices = {
        n
        for one in ast.walk(operand)
        if isinstance(one, ast.Subscript)
        for n in ast.walk(one.slice)
    }
    names = {
        one.id for one in ast.walk(operand) if isinstance(one, ast.Name) and one not in indices
    }
    names -= set(_MODULES)
    return f"{kind} {min(names)}" if len(names) == 1 and names <= set(parameters) else kind


def _omissions(node: ast.AST) -> Iterator[Edit]:
    """Without a call, an option or a branch, or with a term on the wrong side of a call."""
    match node:
        case ast.BinOp(
            ast.Constant(1),
            ast.Div(),
            ast.BinOp(ast.Constant(1), ast.Add(), ast.Call(_, [ast.UnaryOp(_, score)])),
        ):
            yield "step sigmoid", score
        case ast.BinOp(ast.Call(function, [inner], []), ast.Add() | ast.Sub() as op, right):
            if _name(function) in _FORMULAS:
                yield "inside", ast.Call(function, [ast.BinOp(inner, op, right)], [])
        case ast.IfExp(_, one, other) | ast.Call(ast.Attribute(_, "where"), [_, one, other]):
            yield from (("guard", one), ("guard", other))
        case ast.Call(function, args, keywords):
            name = _name(function)
            for option in keywords:
                others = [kept for kept in keywords if kept is not option]
                yield f"option {option.arg}", ast.Call(function, args, others)
            owner = getattr(function, "value", None)
            operands = [owner] if owner and _name(owner) not in _MODULES else args[:2]
            has_limit = len(args) == 2 and name in ("min", "max")
            for operand in (one for one in operands if not isinstance(one, ast.Constant)):
                yield f"step {'clip' if has_limit else name}", operand
            match args:
                case [ast.BinOp(a, ast.Add() | ast.Sub() as op, b)] if name in _FORMULAS:
                    yield "outside", ast.BinOp(ast.Call(function, [a], []), op, b)
                    yield "outside", ast.BinOp(a, op, ast.Call(function, [b], []))
        case ast.Tuple(items, ast.Store()):
            for at in range(len(items) - 1):
                swapped = [*items[:at], items[at + 1], items[at], *items[at + 2 :]]
                yield from [("unpacking", ast.Tuple(swapped))] * (len(items) > 2)


def _name(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _without_statements(source: str, owners: set[str]) -> Iterator[tuple[str, str]]:
    """Those whose loss leaves every name with a value."""
    tree = ast.parse(source)
    bodies = (node for node in tree.body if getattr(node, "name", "") in owners)
    holders = [node for one in bodies for node in ast.walk(one) if isinstance(node, ast.stmt)]
    for block in (getattr(one, field, []) for one in holders for field in ("body", "orelse")):
        for at, old in enumerate(block):
            new: ast.stmt = ast.Pass()
            match old:
                case ast.Expr(ast.Call(function)):
                    kind = f"step {_name(function)}"
                case ast.Assign([ast.Subscript(_, index)], ast.Constant()):
                    kind = "intercept" if ast.unparse(index) in ("0", "(0, 0)") else "entries"
                case ast.If(_, [*_, last] as body, []):
                    kind = "guard"
                    if not isinstance(last, ast.Return | ast.Continue | ast.Break | ast.Raise):
                        new = ast.If(ast.Constant(True), body, [])
                case _:
                    continue
            block[at] = new
            yield kind, ast.unparse(tree)
            block[at] = old


_MODULES = ("np", "torch", "pd", "F", "linalg", "math")
_CONFUSED = {
    "max": [("combination", "mean"), ("combination", "sum")],
    "prod": [("combination", "sum"), ("combination", "mean")],
    "log": [("base", "log2"), ("base", "log10")],
    "log2": [("base", "log"), ("base", "log10")],
    "mean": [("median", "median")],
    "median": [("median", "mean")],
    "std": [("spread", "var")],
    "var": [("spread", "std")],
}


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


def _with_stale_values(source: str, owners: set[str]) -> Iterator[str]:
    """In a loop with `w = w - step`, all that leads to the step reads the `w` from before it."""
    tree = ast.parse(source)
    for owner in (n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name in owners):
        for at, loop in [(at, n) for at, n in enumerate(owner.body) if isinstance(n, ast.For)]:
            for count, update in enumerate(loop.body):
                match update:
                    case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(same), _, step)):
                        if name != same:
                            continue
                    case ast.AugAssign(ast.Name(name), _, step):
                        pass
                    case _:
                        continue
                nodes = (node for part in (*loop.body[:count], step) for node in ast.walk(part))
                reads = [n for n in nodes if isinstance(n, ast.Name) and n.id == name]
                for node in reads:
                    node.id = "_start"
                owner.body[at:at] = ast.parse(f"_start = {name} * 1").body
                yield from [ast.unparse(tree)] if reads else ()
                del owner.body[at]
                for node in reads:
                    node.id = name
