"""Disguise code as a student who copies it would. This was written before `grader similar` was.

It is the yardstick, so it is not to be fitted to what the comparison can or cannot see.
"""

import ast
import copy
import random

WORDS = [
    "total",
    "value",
    "result",
    "temp",
    "out",
    "acc",
    "current",
    "res",
    "answer",
    "data",
    "vals",
    "item",
    "part",
    "term",
    "amount",
    "quantity",
    "piece",
    "thing",
    "entry",
    "holder",
    "store",
    "buffer",
    "work",
    "first",
    "second",
    "other",
    "inner",
    "outer",
]
METHODS = ("sum", "mean", "max", "min", "std", "argmax", "argmin", "dot", "reshape", "copy")
FLIPPED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
FLIPPED |= {ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}
DEAD = [
    "{new} = {number}",
    "{new} = []",
    "{new} = np.zeros({number})",
    "{new} = np.shape({known})",
    "{new} = {number} * 2 + 1\n{new} += 1",
    "if False:\n    print('debug', {known})",
    "assert {known} is not None",
    "{new} = 0\nfor {other} in range({number}):\n    {new} = {new} + {other}",
]
UNUSED = [
    "def {new}(a, b):\n    return np.allclose(a, b, atol=1e-{number})",
    "def {new}(v):\n    print(type(v), np.shape(v), {number})\n    return v",
    "def {new}(v):\n    return (v - np.min(v)) / (np.max(v) - np.min(v) + {number})",
]
SIMPLE = (ast.Assign, ast.AugAssign, ast.Return)
SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.IfExp)


def expression(text, **parts):
    class Fill(ast.NodeTransformer):
        def visit_Name(self, node):
            return copy.deepcopy(parts.get(node.id, node))

    return Fill().visit(ast.parse(text, mode="eval").body)


def names(node, context=ast.expr_context):
    found = (one for one in ast.walk(node) if isinstance(one, ast.Name))
    return [one.id for one in found if isinstance(one.ctx, context)]


def swap(root, old, new):
    class Swap(ast.NodeTransformer):
        def visit(self, node):
            return new if node is old else self.generic_visit(node)

    Swap().visit(root)


def plain_parts(node):
    """The calls and operations of a statement that are always evaluated, and once."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*SCOPES, ast.BoolOp, ast.JoinedStr)):
            if isinstance(child, ast.BinOp | ast.Call):
                yield child
            yield from plain_parts(child)


class Disguise:
    """Each trick is used at about `effort` of the places where it can be."""

    def __init__(self, rng: random.Random, effort: float):
        self.rng, self.effort, self.count = rng, effort, 0

    def now(self, share=1.0):
        return self.rng.random() < self.effort * share

    def fresh(self):
        self.count += 1
        return f"{self.rng.choice(WORDS)}_{self.count}"

    def respell(self, node):
        match node:
            case ast.BinOp(a, ast.MatMult(), b):
                form = self.rng.choice(["np.dot(a, b)", "a.dot(b)", "np.matmul(a, b)"])
                return expression(form, a=a, b=b)
            case ast.Call(ast.Attribute(ast.Name("np"), "dot" | "matmul"), [a, b], []):
                return expression("a @ b", a=a, b=b)
            case ast.Call(ast.Attribute(ast.Name("np"), "square"), [a], []):
                return expression("a ** 2", a=a)
            case ast.Call(ast.Attribute(ast.Name("np"), name), [a, *rest]) if name in METHODS:
                return ast.Call(ast.Attribute(a, name, ast.Load()), rest, node.keywords)
            case ast.Call(ast.Attribute(a, name), rest) if name in METHODS and len(rest) < 2:
                return ast.Call(expression(f"np.{name}"), [a, *rest], node.keywords)
            case ast.BinOp(a, ast.Pow(), ast.Constant(2)):
                form = self.rng.choice(["np.square(a)", "np.power(a, 2)", "a * a"])
                return expression(form, a=a)
            case ast.BinOp(a, ast.Div(), ast.Constant(2)):
                return expression("0.5 * a", a=a)
            case ast.BinOp(a, ast.Div(), b) if self.now(0.4):
                return expression("1 / b * a", a=a, b=b)
            case ast.BinOp(a, ast.Sub(), b) if self.now(0.2):
                return expression("-b + a", a=a, b=b)
            case ast.BinOp(a, ast.Add() | ast.Mult() as op, b):
                return ast.BinOp(b, op, a)
            case ast.Attribute(a, "T", ast.Load()):
                return expression(self.rng.choice(["np.transpose(a)", "a.transpose()"]), a=a)
            case ast.Call(ast.Name("len"), [a]):
                return expression("a.shape[0]", a=a)
            case ast.Subscript(ast.Attribute(a, "shape"), ast.Constant(0)):
                return expression("len(a)", a=a)
            case ast.Call(ast.Name("range"), [a]):
                return expression("range(0, a)", a=a)
            case ast.Compare(a, [op], [b]) if type(op) in FLIPPED:
                return ast.Compare(b, [FLIPPED[type(op)]()], [a])
            case ast.AugAssign(ast.Name(name) as target, op, value):
                return ast.Assign([target], ast.BinOp(expression(name), op, value))
            case ast.If(test, body, [_, *_] as otherwise):
                return ast.If(ast.UnaryOp(ast.Not(), test), otherwise, body)
        return node

    def restructure(self, statement):
        """A comprehension becomes a loop, and a counted loop a `while`."""
        inside = {type(one) for one in ast.walk(statement)}
        match statement:
            case ast.For(ast.Name(i), ast.Call(ast.Name("range"), [stop]), body, []) if (
                ast.Continue not in inside
            ):
                test = expression(f"{i} < stop", stop=stop)
                loop = ast.While(test, body + ast.parse(f"{i} += 1").body, [])
                return [*ast.parse(f"{i} = 0").body, loop]
            case ast.Assign([ast.Name(name)], ast.ListComp(item, [each])) if (
                name not in names(statement.value) and not each.ifs
            ):
                add = ast.Expr(expression(f"{name}.append(item)", item=item))
                return [*ast.parse(f"{name} = []").body, ast.For(each.target, each.iter, [add], [])]
        return [statement]

    def with_temporaries(self, statement):
        before = []
        while isinstance(statement, SIMPLE) and self.now(0.6):
            if not (parts := list(plain_parts(statement))):
                break
            part, name = self.rng.choice(parts), self.fresh()
            swap(statement, part, expression(name))
            before.append(ast.Assign([ast.Name(name, ast.Store())], part))
        return [*before, statement]

    def without_temporaries(self, block, function):
        used = names(function)
        for first, second in zip(list(block), block[1:], strict=False):
            match first:
                case ast.Assign([ast.Name(name)], value) if used.count(name) == 2 and self.now():
                    uses = [one for one in ast.walk(second) if getattr(one, "id", "") == name]
                    if isinstance(second, SIMPLE) and uses and isinstance(uses[0].ctx, ast.Load):
                        swap(second, uses[0], value)
                        block.remove(first)

    def reorder(self, block):
        for at in range(len(block) - 1):
            a, b = block[at : at + 2]
            if all(isinstance(one, ast.Assign) for one in (a, b)) and self.now():
                set_a, set_b = ({n for t in one.targets for n in names(t)} for one in (a, b))
                if not (set_a & set(names(b)) or set_b & set(names(a))):
                    block[at : at + 2] = b, a

    def filler(self, forms, known="None"):
        values = {"new": self.fresh(), "other": self.fresh(), "number": self.rng.randrange(2, 9)}
        return ast.parse(self.rng.choice(forms).format(known=known, **values)).body

    def helper(self, function):
        """Move part of a statement into a function of its own."""
        statements = [one for one in ast.walk(function) if isinstance(one, SIMPLE)]
        parts = [part for one in statements for part in plain_parts(one)]
        if not parts or not self.now(0.3):
            return []
        part, name = self.rng.choice(parts), self.fresh()
        own = {*names(function, ast.Store), *(one.arg for one in function.args.args)}
        signature = f"{name}({', '.join(sorted(own.intersection(names(part))))})"
        swap(function, part, expression(signature))
        return ast.parse(f"def {signature}:\n    return {ast.unparse(part)}").body

    def function(self, function):
        if ast.get_docstring(function) and function.body[1:] and self.now():
            del function.body[0]
        known = function.args.args[0].arg if function.args.args else "None"
        for node in list(ast.walk(function)):
            for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
                if isinstance(block, list) and block:
                    self.without_temporaries(block, function)
                    steps = [self.restructure(one) if self.now(0.4) else [one] for one in block]
                    block[:] = [
                        new for s in steps for one in s for new in self.with_temporaries(one)
                    ]
                    self.reorder(block)
                    if self.now(0.6):
                        at = self.rng.randrange(len(block))
                        block[at:at] = self.filler(DEAD, known)

    def rename(self, trees, parameters=True):
        nodes = [node for tree in trees for node in ast.walk(tree)]
        own = {name for tree in trees for name in names(tree, ast.Store)}
        arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
        own = own | arguments if parameters else own - arguments
        own -= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        new = {name: self.fresh() for name in sorted(own - {"self", "np"})}
        for node in nodes:
            if isinstance(node, ast.Name):
                node.id = new.get(node.id, node.id)
            elif isinstance(node, ast.arg):
                node.arg = new.get(node.arg, node.arg)

    def cells(self, texts):
        """A script is one cell. One that is not Python is left as it is."""
        outer, trees = self, {}

        class Respell(ast.NodeTransformer):
            def visit(self, node):
                node = self.generic_visit(node)
                return outer.respell(node) if outer.now() else node

        for at, text in enumerate(texts):
            try:
                trees[at] = tree = Respell().visit(ast.parse(text))
            except SyntaxError:
                continue
            places = [n for n, one in enumerate(tree.body) if isinstance(one, ast.FunctionDef)]
            functions = [tree.body[place] for place in places]
            for place, one in zip(places, self.rng.sample(functions, len(places)), strict=True):
                tree.body[place] = one
            added = [new for one in functions for new in self.helper(one)]
            for one in functions:
                self.function(one)
            if places:
                added += self.filler(UNUSED) if self.now(0.5) else []
                tree.body[places[0] : places[0]] = added
        self.rename(list(trees.values()), parameters=self.now())
        done = {at: ast.unparse(ast.fix_missing_locations(tree)) for at, tree in trees.items()}
        return [done.get(at, text) for at, text in enumerate(texts)]
