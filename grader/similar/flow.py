"""What code computes, as terms, by following each value from where it is made to where it is used.

A variable stands for its value, a parameter for its position and a student's helper for its body.
So names, temporaries and the order of statements leave no trace, and nor does a value never used.
"""

import ast
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from grader.similar.terms import Line, Term, apply, number

Function = ast.FunctionDef | ast.AsyncFunctionDef
_MODULE, _UNKNOWN, _NOTHING = Term("a module"), Term("unknown"), Term("None")
_MUTATORS = {"append", "extend", "insert", "add", "update", "sort", "reverse", "pop", "fill"}
# Helpers that each call the next twice would take exponential time.
_MOST_INLINED_NODES, _DEEPEST_CALL = 10_000, 5


@dataclass
class _Frame:
    """The top level, or one call of a function."""

    listing: int
    variables: MutableMapping[str, Term]
    calls: tuple[Function, ...] = ()
    # Whatever is stored into these is seen by the caller.
    parameters: Collection[str] = ()
    returned: list[Term] = field(default_factory=list)


class Flow:
    """`given` are the names that the assignment fixes. All others are the student's to change."""

    def __init__(self, given: Collection[str]) -> None:
        self._given = given
        self._top = self._frame = _Frame(0, {})
        self._defined: list[tuple[Function, int]] = []
        self._functions: dict[str, tuple[Function, int]] = {}
        self._own_names: set[str] = set()
        self._inlined: set[Function] = set()
        self._room = _MOST_INLINED_NODES
        self._conditions: list[Term] = []
        self._loops = 0
        self._named: dict[str, list[Term]] = defaultdict(list)
        self._results = self._named[""]

    def results(self, statements: Iterable[tuple[int, ast.stmt]]) -> dict[str, list[Term]]:
        """What each function and top-level variable comes to. Other effects are under no name.

        Each statement comes with the position of its listing.
        """
        for self._top.listing, statement in statements:
            with suppress(RecursionError):
                self._run([statement])
        by_function: dict[Function, list[Term]] = {}
        for function, listing in self._defined:  # It grows, as inner functions are met.
            if function not in self._inlined and function not in by_function:
                self._results = by_function[function] = []
                places = [Term(f"parameter {at}") for at, _ in enumerate(_parameters(function))]
                with suppress(RecursionError):
                    self._results.append(self._enter(function, listing, places, {}))
        for function, terms in by_function.items():
            self._named[function.name] += () if function in self._inlined else terms
        return self._named

    def _enter(
        self, function: Function, listing: int, arguments: list[Term], named: dict[str, Term]
    ) -> Term:
        caller, names = self._frame, _parameters(function)
        values = dict(zip(names, arguments, strict=False)) | named
        self._frame = _Frame(listing, values, (*caller.calls, function), names)
        try:
            defaults = zip(function.args.args[::-1], function.args.defaults[::-1], strict=False)
            for parameter, default in defaults:
                values.setdefault(parameter.arg, self._value(default))
            self._run(function.body)
            returned = self._frame.returned or [_NOTHING]
        finally:
            self._frame = caller
        self._results += returned[:-1]
        return returned[-1]

    def _run(self, block: Sequence[ast.stmt]) -> None:
        for statement in block:
            self._room -= len(self._frame.calls) > 1
            self._statement(statement)
            if isinstance(statement, ast.Return | ast.Raise | ast.Break | ast.Continue):
                self._results += self._conditions[-2:]
                break

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                term = self._value(value)
                for target in targets:
                    self._store(target, term)
            case ast.Return(value):
                self._frame.returned.append(self._value(value))
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._store(target, self._value(value))
            case ast.AugAssign(target, op, value):
                self._store(target, self._apply(type(op).__name__, node, target, value))
            case ast.Expr(ast.Call(ast.Attribute(owner, name)) as call) if name in _MUTATORS:
                self._store(owner, self._value(call))
            case ast.Expr(ast.Call(ast.Name("print")) | ast.Constant()) if self._frame.calls:
                pass
            case ast.Expr(value):
                term = self._value(value)
                if not self._frame.calls or isinstance(value, ast.Call | ast.Yield):
                    self._results += [term, *self._conditions[-2:]]
            case ast.If(ast.Constant(truth), body, otherwise):
                self._run(body if truth else otherwise)
            case ast.If():
                self._branch(node)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._functions[node.name] = node, self._frame.listing
                self._defined.append(self._functions[node.name])
                self._own_names.add(node.name)
            case ast.Import(names) | ast.ImportFrom(_, names):
                for alias in names:
                    term = Term(_MODULE.label, [Term(alias.name.rpartition(".")[2])])
                    self._frame.variables[alias.asname or alias.name.partition(".")[0]] = term
            case _:
                for item in getattr(node, "items", ()):
                    self._store(item.optional_vars, self._value(item.context_expr))
                self._own_names.add(getattr(node, "name", ""))
                for block in _blocks(node):
                    self._run(block)

    def _store(self, target: ast.expr | None, term: Term) -> None:
        frame = self._frame
        match target:
            case ast.Name(name):
                frame.variables[name] = term
                if frame is self._top:
                    self._named[name].append(term)
            case ast.Tuple(targets) | ast.List(targets):
                is_plain = term.label == "Tuple" and len(term.parts) == len(targets)
                for at, one in enumerate(targets):
                    item = apply("Subscript", [term, number(at)], self._line(one))
                    self._store(one, term.parts[at] if is_plain else item)
            case ast.Subscript(owner, index):
                changed = Term(
                    "store", [*map(self._value, (owner, index)), term], self._line(owner)
                )
                self._store(owner, changed)
                self._results += [changed] if _root(owner) in frame.parameters else []
            case ast.Attribute(_, name):
                frame.variables[_key(target)] = term
                self._results += [Term("store", [term], self._line(target)), *self._conditions[-2:]]

    def _branch(self, node: ast.If) -> None:
        test, variables = self._value(node.test), self._frame.variables
        before = {name: variables.get(name, _UNKNOWN) for name in _assigned(node)}
        outcomes = []
        for block in (node.body, node.orelse):
            variables.update(before)
            with self._under(test.parts[0] if test.label == "Not" and test.parts else test):
                self._run(block)
            outcomes.append([variables[name] for name in before])
        for name, yes, no in zip(before, *outcomes, strict=True):
            variables[name] = yes if yes is no else apply("if", [test, yes, no], self._line(node))

    def _loop(self, node: ast.For | ast.While) -> None:
        variables, names = self._frame.variables, _assigned(node)
        for name in filter(variables.__contains__, names):
            variables[name] = self._carried(variables[name])
        test = self._iterate(node) if isinstance(node, ast.For) else self._value(node.test)
        with self._under(test, loops=1):
            self._run(node.body)
        for name in filter(variables.__contains__, names):
            variables[name] = Term("loop", [variables[name], test], self._line(node))
        self._run(node.orelse)

    def _carried(self, first: Term) -> Term:
        return Term(f"carried {self._loops}", [first])

    def _iterate(self, node: ast.For | ast.comprehension) -> Term:
        """Bind the loop's variable, and give its test. Over a range they are those of a `while`."""
        items, line = self._value(node.iter), self._line(node.iter)
        if items.label != "range" or not items.parts:
            self._store(node.target, Term("each", [items], line))
            return items
        start, *rest = items.parts if items.parts[1:] else (number(0), *items.parts)
        self._store(node.target, counter := self._carried(start))
        return Term("Lt", [counter, *rest], line)

    @contextmanager
    def _under(self, condition: Term, loops: int = 0) -> Iterator[None]:
        self._conditions.append(condition)
        self._loops += loops
        try:
            yield
        finally:
            self._conditions.pop()
            self._loops -= loops

    def _value(self, node: ast.AST | None) -> Term:
        self._room -= len(self._frame.calls) > 1
        match node:
            case ast.Name(name):
                return self._frame.variables.get(name) or self._global(name)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, op, right):
                return self._apply(type(op).__name__, node, left, right)
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                return number(min(value, 1e300))
            case ast.Constant(other):
                return Term(repr(other))
            case ast.Attribute(owner, name):
                if stored := self._frame.variables.get(_key(node)):
                    return stored
                term = self._value(owner)
                if term.label == _MODULE.label:
                    return Term(_MODULE.label, [Term(name)])
                is_own = _root(node) == "self" == getattr(owner, "id", "")
                return apply(self._label(name, is_own), [term], self._line(node))
            case ast.UnaryOp(op, operand):
                return self._apply(type(op).__name__, node, operand)
            case ast.BoolOp(op, operands):
                return self._apply(type(op).__name__, node, *operands)
            case ast.Compare(left, [op, *_], rest):
                return self._apply(type(op).__name__, node, left, *rest)
            case ast.IfExp(test, yes, no):
                return self._apply("if", node, test, yes, no)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                with self._scope():
                    return self._comprehension(node, node.generators, Term("Tuple"))
            case ast.Lambda(parameters, body):
                with self._scope():
                    for at, one in enumerate(parameters.args):
                        self._frame.variables[one.arg] = Term(f"argument {at}")
                    return self._apply("lambda", node, body)
            case ast.NamedExpr(target, value):
                self._store(target, term := self._value(value))
                return term
            case ast.Slice(lower, upper, step):
                return self._apply("Slice", node, lower, upper, step)
            case ast.expr():
                parts = (one for one in ast.iter_child_nodes(node) if isinstance(one, ast.expr))
                return self._apply(type(node).__name__, node, *parts)
        return _NOTHING

    def _global(self, name: str) -> Term:
        if term := self._top.variables.get(name):
            return term if term.label == _MODULE.label or not term.parts else _UNKNOWN
        # `np` is often used where the cell that imports it is missing.
        return _MODULE if name in ("np", "pd", "plt", "math", "torch") else _UNKNOWN

    def _call(self, node: ast.Call) -> Term:
        arguments = [self._value(one) for one in node.args]
        keywords = sorted(node.keywords, key=lambda one: one.arg or "")
        named = {one.arg or "": self._value(one.value) for one in keywords}
        match node.func:
            case ast.Name(name) if name in self._functions:
                function, listing = self._functions[name]
                if self._can_inline(function):
                    self._inlined.add(function)
                    return self._enter(function, listing, arguments, named)
            case ast.Name(name) if (callee := self._value(node.func)) is not _UNKNOWN:
                if callee.label == _MODULE.label and callee.parts:
                    name = callee.parts[0].label
                else:
                    name, arguments = "call", [callee, *arguments]
            case ast.Name(name):
                pass
            case ast.Attribute(owner, name):
                if (term := self._value(owner)).label != _MODULE.label:
                    arguments.insert(0, term)
            case other:
                name, arguments = "call", [self._value(other), *arguments]
        label = self._label(name, name in self._own_names)
        return apply(label, [*arguments, *named.values()], self._line(node))

    def _can_inline(self, function: Function) -> bool:
        calls = self._frame.calls
        is_helper = function.name not in self._given and function not in calls
        return is_helper and 0 < len(calls) < _DEEPEST_CALL and self._room > 0

    def _label(self, name: str, is_own: bool) -> str:
        return "own" if is_own and name not in self._given else name

    def _comprehension(self, node: ast.expr, loops: list[ast.comprehension], items: Term) -> Term:
        """The same term as for the loop that appends each item."""
        line = self._line(node)
        if not loops:
            parts = [getattr(node, name) for name in ("key", "value", "elt") if hasattr(node, name)]
            return Term("append", [items, *map(self._value, parts)], line)
        items, test = self._carried(items), self._iterate(loops[0])
        with self._under(test, loops=1):
            longer = self._comprehension(node, loops[1:], items)
        for condition in loops[0].ifs:
            longer = apply("if", [self._value(condition), longer, items], line)
        return Term("loop", [longer, test], line)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        outer = self._frame
        self._frame = _Frame(outer.listing, ChainMap({}, outer.variables), outer.calls)
        try:
            yield
        finally:
            self._frame = outer

    def _apply(self, name: str, node: ast.expr | ast.stmt, *parts: ast.AST | None) -> Term:
        return apply(name, [self._value(part) for part in parts], self._line(node))

    def _line(self, node: ast.expr | ast.stmt) -> Line:
        return self._frame.listing, node.lineno


def _parameters(function: Function) -> list[str]:
    own = function.args
    return [one.arg for one in (*own.posonlyargs, *own.args, *own.kwonlyargs)]


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield from (getattr(part, name, []) for name in ("body", "orelse", "finalbody"))


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")


def _key(node: ast.expr) -> str:
    """`self.w` is followed as a variable is."""
    match node:
        case ast.Subscript(owner):
            return _key(owner)
        case ast.Attribute(owner, name):
            return f"{_key(owner)}.{name}"
    return getattr(node, "id", "")


def _assigned(statement: ast.stmt) -> list[str]:
    names: list[str] = []
    nodes: list[ast.AST] = [one for block in _blocks(statement) for one in block]
    for node in nodes:
        match node:
            case ast.Assign(inner) | ast.Tuple(inner) | ast.List(inner):
                nodes += inner
            case ast.AugAssign(target) | ast.AnnAssign(target):
                nodes.append(target)
            case ast.Expr(ast.Call(ast.Attribute(target, name))) if name in _MUTATORS:
                nodes.append(target)
            case ast.expr():
                names.append(_key(node))
            case _:
                nodes += (one for block in _blocks(node) for one in block)
    return list(dict.fromkeys(names))
