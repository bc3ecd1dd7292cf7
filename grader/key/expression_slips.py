"""Common slips within one expression of the solution. `slips` has the hint for each kind."""

import ast
import re
from collections.abc import Collection, Iterator
from itertools import combinations, product

from grader.key.formulas import MODULES, Formulas, is_size, subject
from grader.key.mutants import Edit, small_edits
from grader.loader.names import name_of

_FORMULAS = ("sqrt", "log", "log2", "exp", "tanh", "abs")
_ACTIVATIONS = ("relu", "tanh", "sigmoid")
_TRANSFORMERS = re.compile(r"\w+(Scaler|Imputer)|PCA")
_AS_A_STEP = "__import__('sklearn.preprocessing').preprocessing.FunctionTransformer"
_COUNTS = {"by length": "len({})", "by width": "{}.shape[1]", "by": "range({}).stop"}
# By the name of a function, or of one that is given as text.
_CONFUSED = {
    "max": [("combination", "mean"), ("combination", "sum"), ("position", "argmax")],
    "min": [("position", "argmin")],
    "argmax": [("value", "max")],
    "argmin": [("value", "min")],
    "argsort": [("value", "sort")],
    "prod": [("combination", "sum"), ("combination", "mean")],
    "log": [("base", "log2"), ("base", "log10")],
    "log2": [("base", "log"), ("base", "log10")],
    "mean": [("median", "median"), ("reduction", "sum")],
    "sum": [("reduction", "mean")],
    "median": [("median", "mean")],
    "std": [("spread", "var")],
    "var": [("spread", "std")],
    "nunique": [("step unique", "count")],
    "size": [("counted", "count")],
    "count": [("counted", "size")],
    "any": [("any", "all")],
    "all": [("any", "any")],
    "outer": [("outer", "multiply"), ("outer", "dot")],
    "predict_proba": [("labels", "predict")],
    "transform": [("refitted", "fit_transform")],
}


def expression_slips(graded: Collection[str], known: Formulas, node: ast.AST) -> Iterator[Edit]:
    # The minus in `[::-1]` or `axis=-1` is no part of a formula.
    if not (isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)):
        yield from small_edits(node)
    yield from _of_the_data(known, node)
    match node:
        case ast.BinOp():
            yield from _of_an_operation(known, node)
            yield from _of_a_formula(node)
        case ast.IfExp(test, one, other) | ast.Call(ast.Attribute(_, "where"), [test, one, other]):
            yield from ((known.guard(test), one), (known.guard(test), other))
        case ast.Call(ast.Name(name), [argument], []) if name in graded:
            yield f"call {name}", argument
        case ast.Call():
            yield from _of_any_call(node)
            yield from _of_a_known_call(known, node)
        case ast.Slice(None, None, ast.UnaryOp()):
            yield "order", ast.Slice()
        case ast.Slice(ast.Constant(int(start)), upper, None):
            yield "start", ast.Slice(ast.Constant(start + 1), upper)
            if not upper:
                yield "end", ast.Slice(ast.Constant(start), ast.Constant(-1))
        case ast.Subscript(whole, index, ast.Load()):
            meaning = known.meaning(index.operand if isinstance(index, ast.UnaryOp) else index)
            if isinstance(meaning, ast.Compare):
                yield "filter", whole
            elif {"argmax", "argmin", "argsort"} & set(map(name_of, ast.walk(meaning))):
                yield known.named("position", whole), index
        case ast.Constant(str(name)):
            yield from ((kind, ast.Constant(other)) for kind, other in _CONFUSED.get(name, ()))
        case ast.Name(_, ast.Load()) if (meaning := known.meaning(node)) is not node:
            given = subject(meaning)
            if name_of(given) in known.parameters and not is_size(meaning):
                lost = known.meaning(meaning.right) if isinstance(meaning, ast.BinOp) else None
                yield f"{'uncentred' if name_of(lost) == 'mean' else 'raw'}:{name_of(given)}", given
        case ast.Tuple(items, ast.Store()):
            for at in range(len(items) - 1):
                swapped = [*items[:at], items[at + 1], items[at], *items[at + 2 :]]
                yield from [("unpacking", ast.Tuple(swapped))] * (len(items) > 2)


def _code(template: str, *parts: ast.AST) -> ast.expr:
    return ast.parse(template.format(*(f"({ast.unparse(one)})" for one in parts)), mode="eval").body


def _of_the_data(known: Formulas, node: ast.AST) -> Iterator[Edit]:
    """The wrong part of it, or the right one in the wrong shape."""
    match node:
        case ast.Name(name, ast.Load()):
            for one, other in (("train", "test"), ("test", "train"), ("val", "train")):
                if one in name and name.replace(one, other) in known.names:
                    yield f"{other} data", ast.Name(name.replace(one, other))
        case ast.BinOp(ast.Constant()) | ast.Compare(ast.Constant()):
            pass
        case ast.BinOp(a, ast.Sub() as op, b) if {name_of(a), name_of(b)} & {*known.parameters}:
            yield "broadcast", ast.BinOp(_code("{}[..., None]", a), op, b)
        case ast.Compare(a, [ast.Eq() | ast.NotEq() as test], [b]):
            yield "broadcast", ast.Compare(_code("{}[..., None]", a), [test], [b])
        case ast.Call(ast.Attribute(rows, "groupby")):
            yield "step groupby", _code("{}.groupby(lambda row: 0)", rows)
        case ast.Call(ast.Attribute(ast.Subscript(whole) as rows, "mean"), args, keywords):
            total = ast.Call(ast.Attribute(rows, "sum"), args, keywords)
            yield known.named("by length", whole), _code("{} / len({})", total, whole)
        case ast.Call(_, [model, X, y]) if name_of(node) == "cross_val_score":
            score = "__import__('numpy').array([{0}.fit({1}, {2}).score({1}, {2})])"
            yield "not validated", _code(score, model, X, y)


def _of_an_operation(known: Formulas, node: ast.BinOp) -> Iterator[Edit]:
    left, op, right = node.left, node.op, node.right
    match op:
        case ast.Add() | ast.Mult():
            yield _lacking(known, op, right, left), left
            yield _lacking(known, op, left, right), right
        case ast.Sub():
            yield _lacking(known, op, right, left), left
            yield "subtraction", ast.BinOp(right, op, left)
            yield known.named("term", left), ast.UnaryOp(ast.USub(), right)
            if ast.unparse(left) == "1":
                yield "step complement", right
        case ast.MatMult():
            yield "product", ast.BinOp(right, op, left)
            yield "minus", ast.UnaryOp(ast.USub(), node)
        case ast.Div():
            yield "fraction", ast.BinOp(right, op, left)
            yield _lacking(known, op, right, left), left
            if is_size(known.meaning(left)) and is_size(known.meaning(right)):
                yield "unweighted", ast.Constant(0.5)
            count = known.meaning(right)
            if is_size(count) or name_of(count) == "sum" or isinstance(right, ast.Subscript):
                for (kind, size), name in product(_COUNTS.items(), known.parameters):
                    yield f"{kind}:{name}", _code(f"{{}} / {size.format(name)}", left)
        case ast.Pow() if isinstance(right, ast.Constant):
            yield "sqrt" if right.value == 0.5 else "power", left
            yield from [("abs for square", _code("abs({})", left))] * (right.value == 2)
        case ast.Pow():
            yield "exponent", left


def _lacking(known: Formulas, op: ast.operator, lost: ast.AST, kept: ast.AST) -> str:
    """The kind of slip that leaves out an operand, by what that stands for."""
    meaning = known.meaning(lost)
    if isinstance(meaning, ast.Constant) and isinstance(meaning.value, int | float):
        return "constant term" if isinstance(op, ast.Add | ast.Sub) else "constant factor"
    match op, name_of(meaning):
        case ast.Sub(), "mean":
            return "step centre"
        case ast.Add(), "mean":
            return "mean back"
        case ast.Add() | ast.Sub(), _:
            return known.named("term", lost)
        case ast.Mult(), "eye" | "identity":
            return "diagonal"
        case ast.Mult(), _ if isinstance(meaning, ast.Compare):
            return "step masked_fill"
        case ast.Mult(), name if is_size(meaning) or (name == "sum" and name_of(kept) == "var"):
            return "size"
        case ast.Mult(), _:
            return known.named("factor", lost)
        case _, "norm":
            return "norm"
        case _, "std":
            return "scale"
        case _, "sum" if ast.unparse(subject(meaning)) == ast.unparse(kept):
            return "total"
    if is_size(meaning):
        return "count"
    return "by a size" if is_size(_rooted(meaning)) else known.named("division", lost)


def _rooted(node: ast.AST) -> ast.AST:
    match node:
        case ast.BinOp(inner, ast.Pow()) | ast.Call(ast.Attribute(_, "sqrt"), [inner]):
            return inner
    return node


def _of_a_formula(node: ast.BinOp) -> Iterator[Edit]:
    match node:
        case ast.BinOp(
            ast.Constant(1),
            ast.Div(),
            ast.BinOp(ast.Constant(1), ast.Add(), ast.Call(_, [ast.UnaryOp(_, score)])),
        ):
            yield "step sigmoid", score
        case ast.BinOp(
            ast.BinOp(ahead, ast.Sub(), ast.Call(f, [ast.BinOp(x, ast.Sub())])), ast.Div(), width
        ):
            yield "one-sided", _code("2 * ({} - {}({})) / {}", ahead, f, x, width)
        case ast.BinOp(ast.Call(function, [inner], []), ast.Add() | ast.Sub() as op, right):
            if name_of(function) in _FORMULAS:
                yield "inside", ast.Call(function, [ast.BinOp(inner, op, right)], [])
        case ast.BinOp(ast.Call(_, [inner], []) as call, ast.Div() | ast.Mult() as op, right):
            if name_of(call) in _FORMULAS:
                yield "inside", ast.Call(call.func, [ast.BinOp(inner, op, right)], [])


def _operands(call: ast.Call) -> list[ast.expr]:
    """What a function or a method works on."""
    owner = getattr(call.func, "value", None)
    operands = [owner] if owner and name_of(owner) not in (*MODULES, "functional") else call.args
    return [one for one in operands[:2] if not isinstance(one, ast.Constant)]


def _of_any_call(call: ast.Call) -> Iterator[Edit]:
    """Without it or one of its options, or with another in its place."""
    function, args, keywords, name = call.func, call.args, call.keywords, name_of(call)
    for option in keywords:
        others = [kept for kept in keywords if kept is not option]
        yield f"option {option.arg}", ast.Call(function, args, others)
    has_limit = len(args) == 2 and name in ("min", "max")
    for operand in _operands(call):
        yield f"step {'clip' if has_limit else name}", operand
    if isinstance(function, ast.Attribute):
        for kind, other in _CONFUSED.get(name, ()):
            yield kind, ast.Call(ast.Attribute(function.value, other), args, keywords)


def _of_a_known_call(known: Formulas, call: ast.Call) -> Iterator[Edit]:
    name, operands = name_of(call), _operands(call)

    def on(value: ast.expr) -> ast.Call:
        args = [value if one is operands[0] else one for one in call.args]
        is_method = getattr(call.func, "value", None) is operands[0]
        return ast.Call(ast.Attribute(value, name) if is_method else call.func, args, call.keywords)

    def given(option: str, value: int) -> ast.Call:
        others = [one for one in call.keywords if one.arg != option]
        return ast.Call(call.func, call.args, [*others, ast.keyword(option, ast.Constant(value))])

    if _TRANSFORMERS.fullmatch(name):
        yield from _of_a_transformer(known, call)
    if not operands:
        return
    is_activation = name in _ACTIVATIONS or (name == "maximum" and len(operands) == 1)
    match operand := operands[0]:
        case ast.BinOp(a, ast.Add() | ast.Sub() as op, b) if is_activation or name in _FORMULAS:
            kind = "activation" if is_activation else "outside"
            yield from ((kind, ast.BinOp(on(a), op, b)), (kind, ast.BinOp(a, op, on(b))))
            if is_activation:
                yield "extra activation", on(ast.BinOp(a, op, on(b)))
        case ast.BinOp(a, ast.Div() | ast.Mult() as op, b) if name in _FORMULAS:
            yield "outside", ast.BinOp(on(a), op, b)
        case ast.BinOp(a, ast.Pow() as op, b) if name in ("sum", "mean"):
            yield "squared late", ast.BinOp(on(a), op, b)
        case ast.Call(_, [ast.GeneratorExp(item, loops)]) if name == "sqrt":
            yield "rooted early", ast.Call(operand.func, [ast.GeneratorExp(on(item), loops)], [])
    match name:
        case "argsort" | "sort":
            yield "order", on(ast.UnaryOp(ast.USub(), operand))
        case "topk":
            yield "order", given("largest", False)
        case "std" | "var":
            yield from (("ddof", given("ddof", ddof)) for ddof in (0, 1))
            if isinstance(operand, ast.Subscript) and name == "var":
                yield "overall", _code("(({} - {}.mean(0)) ** 2).mean(0)", operand, operand.value)
        case "mean" if isinstance(known.meaning(operand), ast.Compare):
            yield "unweighted", ast.Constant(0.5)
        case "nanmean":
            yield "as zero", on(_code("__import__('numpy').nan_to_num({})", operand))
        case "cat" | "concatenate":
            yield "mean of means", on(_code("[(one * 1.0).mean()[None] for one in {}]", operand))
        case "cross_entropy":
            yield "softmax twice", on(_code("{}.softmax(-1)", operand))
        case "transform":
            yield from [("untransformed", one) for one in call.args[:1]]
        case "average":
            for weights in (one.value for one in call.keywords if one.arg == "weights"):
                yield "weights total", _code("({} * {}).sum()", operand, weights)


def _of_a_transformer(known: Formulas, made: ast.Call) -> Iterator[Edit]:
    """These work in a pipeline too."""
    yield "refitted", _code(f"{_AS_A_STEP}({{}}.fit_transform)", made)
    first, *_ = *known.parameters, "None"
    tests = (pair for pair in combinations(known.parameters, 2) if "test" in pair[1])
    joined = [f"__import__('numpy').vstack([{a}, {b}])" for a, b in tests if "train" in a]
    for data in joined[:1] or [first]:
        yield "leak", _code(f"{_AS_A_STEP}({{}}.fit({data}).transform)", made)
    if name_of(made).endswith("Scaler"):
        yield "unscaled", _code(f"{_AS_A_STEP}()")
