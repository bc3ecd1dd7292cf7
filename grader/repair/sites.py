"""The places in a function that can be edited, and what kind of value each held on one input."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, cast

import numpy as np

from grader.loader.names import name_of
from grader.protocol.search import WATCHED, Fault
from grader.repair.functions import NP, Edit, Function, Line, Lines, text_of
from grader.repair.holes import Holes

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp)
_BLUNT = ("function", "operator", "missing_half", "missing_double", "missing_term", "extra_mean")
_NAME = re.compile(r"(?<![\w.'])[^\W\d]\w*\b(?!=[^=]|')")
_UNEDITED = (ast.JoinedStr, ast.pattern, ast.arguments, ast.expr_context, ast.operator, ast.cmpop)


class Value(NamedTuple):
    """`shape` is None for anything but numbers. `kind` is NumPy's letter, or else a type's name."""

    shape: tuple[int, ...] | None
    kind: str
    type: str = ""
    # What it is to torch.
    role: str = ""

    @classmethod
    def of(cls, value: Any) -> "Value":
        if isinstance(value, np.ndarray | np.generic):
            return cls(value.shape, value.dtype.kind)
        if isinstance(value, int | float):
            return cls((), type(value).__name__[0])
        name = type(value).__name__.replace("Parameter", "Tensor")
        if name in ("Tensor", "Series", "DataFrame"):
            is_parameter = name == "Tensor" and value.requires_grad and value.is_leaf
            return cls(tuple(value.shape), "f", name, "parameter" * is_parameter)
        bases = (one.__name__.lower() for one in type(value).__mro__ if "torch" in one.__module__)
        return cls(None, name, name, ["", *bases][-1])


# Of an expression that never had a value, as when it raised.
UNKNOWN = Value(None, "")
# Each has the kind of fault that it would mend, the new text, and any quotes for the hint.
# The first quote is by default the old text.
Guesses = Iterator[tuple[str, ...]]
Kind = Callable[["Draft"], Iterator[Edit]]


class Site:
    """One expression. `index` is that of its line, and `start` and `end` are columns."""

    def __init__(self, node: Any, parent: "Site | None", statement: Any, line: str) -> None:
        self.node, self.parent, self.statement = node, parent, statement
        self.index: int = node.lineno - 1
        self._line = line
        self.start, self.end = _column(line, node.col_offset), _column(line, node.end_col_offset)
        self.text = line[self.start : self.end]
        self.value = Value.of(node.value) if isinstance(node, ast.Constant) else UNKNOWN
        # The first value itself.
        self.sample: Any = None
        self.outer: Any = parent.node if parent else statement
        self.outer_text = parent.text if parent else ""
        self.is_called = getattr(self.outer, "func", None) is node
        self.is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)

    def source(self, node: Any) -> str:
        """The text of another expression on this line."""
        line = self._line
        return line[_column(line, node.col_offset) : _column(line, node.end_col_offset)]

    def atom(self, node: Any) -> str:
        """The same, in brackets if it needs them as an operand."""
        return self.source(node) if isinstance(node, _ATOMS) else f"({self.source(node)})"

    @property
    def around(self) -> str:
        """Enough of the code around it to find it by."""
        if self.parent and isinstance(self.outer, ast.Attribute):
            return self.parent.around
        return self.outer_text or self._line.strip()

    @property
    def whole(self) -> "Site":
        """The largest expression that it is part of."""
        return self.parent.whole if self.parent else self

    @property
    def subscript(self) -> str:
        """The indexing that it is part of."""
        is_whole = isinstance(self.outer, ast.Subscript)
        return self.parent.subscript if self.parent and not is_whole else self.around

    def is_inside(self, function: str) -> bool:
        """Whether a call of that function or method is applied to what it is part of."""
        is_call = isinstance(self.outer, ast.Call) and name_of(self.outer) == function
        return is_call or bool(self.parent and self.parent.is_inside(function))

    def overlaps(self, other: "Site") -> bool:
        return self.index == other.index and self.start < other.end and other.start < self.end

    @property
    def ndim(self) -> int:
        """-1 for anything but numbers."""
        return -1 if self.value.shape is None else len(self.value.shape)


def is_written(site: Site) -> bool:
    """It is assigned to, or a part of it is, or a statement only calls a method of it."""
    if site.parent and getattr(site.outer, "value", None) is site.node:
        is_alone = site.parent.is_called and isinstance(site.statement, ast.Expr)
        return is_alone or is_written(site.parent)
    return not site.is_read


def _column(line: str, offset: int) -> int:
    return offset if line.isascii() else len(line.encode()[:offset].decode())


class Block(NamedTuple):
    """Statements that follow each other, and the statement that holds them."""

    owner: Any
    body: list[Any]


class Draft:
    """One version of a function, taken apart."""

    def __init__(self, function: Function, lines: Lines, others: Collection[str]) -> None:
        """`others` are the names of the functions that are edited with it."""
        self.function, self.lines = function, lines
        self.tree = cast(ast.FunctionDef, ast.parse(text_of(lines)).body[0])
        self.parameters = [one.arg for one in self.tree.args.posonlyargs + self.tree.args.args]
        self.all_sites: list[Site] = []
        self.blocks: list[Block] = []
        self._take_apart(self.tree, None, self.tree)
        self.is_wrapper = _only_calls(self.tree, others)
        # Both are filled in by a run of `watched`.
        self.variables: dict[str, Value] = {}
        self.reached: set[int] = set()

    def _take_apart(self, node: Any, parent: Site | None, statement: Any) -> None:
        if isinstance(node, ast.stmt):
            statement = node
        elif isinstance(node, ast.expr) and node.lineno == node.end_lineno:
            parent = Site(node, parent, statement, self.lines[node.lineno - 1].text)
            self.all_sites.append(parent)
        for field in node._fields:
            value = getattr(node, field, None)
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                self.blocks.append(Block(node, value))
            for inner in value if isinstance(value, list) else (value,):
                if isinstance(inner, ast.AST) and not isinstance(inner, _UNEDITED):
                    self._take_apart(inner, parent, statement)

    def watched(self, number: int) -> str:
        """Its text with each expression passed through `__see__(number, site, value)`."""
        return self._watched.replace("__see__(#", f"__see__({number}")

    @cached_property
    def _watched(self) -> str:
        marks: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
        for at, site in enumerate(self.all_sites):
            if isinstance(site.node, WATCHED) and site.is_read and not site.is_called:
                marks[site.index] += [
                    (site.start, at, f"__see__(#,{at},("),
                    (site.end, -1, "))"),
                ]
        texts = [line.text for line in self.lines]
        for index, own in marks.items():
            for column, _, mark in sorted(own, reverse=True):
                texts[index] = texts[index][:column] + mark + texts[index][column:]
        return "\n".join(texts)

    @cached_property
    def sites(self) -> list[Site]:
        """An edit can change the result only on a line that ran."""
        watched = {site.index for site in self.all_sites if site.is_read and _has_name(site)}
        return [
            one for one in self.all_sites if one.index in self.reached or one.index not in watched
        ]

    @cached_property
    def ahead(self) -> list[Site]:
        """Those after the last line that ran, which an exception may have kept from running."""
        return [
            one for one in self.all_sites if one.index > max(self.reached) and one not in self.sites
        ]

    @cached_property
    def holes(self) -> Holes:
        return Holes(self.function, self.lines)

    @cached_property
    def unused(self) -> list[str]:
        read = {site.text for site in self.all_sites if site.is_read}
        return [name for name in self.variables if name not in read]

    @cached_property
    def items(self) -> set[str]:
        """The variables of its `for` loops."""
        loops = (one for one in ast.walk(self.tree) if isinstance(one, ast.For | ast.comprehension))
        targets = (one.target for one in loops)
        return {getattr(node, "id", "") for target in targets for node in ast.walk(target)}

    @cached_property
    def filled(self) -> set[str]:
        """The variables that have a part assigned to."""
        return {one.text for one in self.all_sites if one.is_read and is_written(one)}

    def loops_around(self, site: Site) -> list[Any]:
        """The innermost comes last."""
        loops = (one for one, _ in self.blocks if isinstance(one, ast.For | ast.While))
        return [one for one in loops if one.lineno <= site.index < (one.end_lineno or 0)]

    def inside(self, statement: Any) -> list[Site]:
        lines = range(statement.lineno - 1, statement.end_lineno)
        return [one for one in self.all_sites if one.index in lines]

    @cached_property
    def _outer(self) -> set[str]:
        """The names that may have a value from elsewhere, as in a notebook's cell."""
        declared = (
            one for one in ast.walk(self.tree) if isinstance(one, ast.Global | ast.Nonlocal)
        )
        return {name for one in declared for name in one.names}

    @cached_property
    def _stores(self) -> dict[str, list[Site]]:
        stores = defaultdict(list)
        for site in self.all_sites:
            if isinstance(site.node, ast.Name) and not site.is_read:
                stores[site.text].append(site)
        given = {*self.parameters, *self._outer}
        return {name: stores[name] for name in stores if name not in given}

    def is_unset(self, name: str, index: int) -> bool:
        """On that line it has no value yet, or only what a finished loop has left in it."""
        stores = self._stores.get(name, ())
        return bool(stores) and not any(_reaches(one, index) for one in stores)

    def origin(self, site: Site) -> Site:
        """For a variable that is assigned once, the expression that it is given."""
        match self._stores.get(site.text):
            case [Site(parent=None, statement=ast.Assign([ast.Name()], value))]:
                return next((one for one in self.all_sites if one.node is value), site)
        return site

    @cached_property
    def fed_back(self) -> set[int]:
        """The lines of each loop in which a variable is computed from itself."""
        reads = {(site.index, site.text) for site in self.all_sites if site.is_read}
        written = [site for site in self.all_sites if not (site.is_read or site.parent)]
        own = {site.index for site in written if (site.index, site.text) in reads}
        loops = (one for one, _ in self.blocks if isinstance(one, ast.For | ast.While))
        spans = (range(loop.lineno - 1, loop.end_lineno or 0) for loop in loops)
        return {index for span in spans if not own.isdisjoint(span) for index in span}

    @cached_property
    def sizes(self) -> list[str]:
        """An expression for each different length among the arguments."""
        found: dict[int, str] = {}
        for name in self.parameters:
            for axis, size in enumerate(self.variables.get(name, UNKNOWN).shape or ()):
                found.setdefault(size, f"{name}.shape[{axis}]" if axis else f"len({name})")
        lists = (one for one in self.parameters if self.variables.get(one) == Value.of([]))
        return [*found.values(), *(f"len({name})" for name in lists)][:3]

    def sources(self, name: str) -> Iterator[Site]:
        """The expressions of the statements that give it a value, and of the tests around those."""
        written = {one.statement for one in self.all_sites if one.text == name and is_written(one)}
        for owner, body in reversed(self.blocks):
            if isinstance(owner, ast.If | ast.While) and not written.isdisjoint(body):
                written.add(owner)
        return (one for one in self.all_sites if one.statement in written and not one.parent)

    def helpers(self, arguments: int) -> list[str]:
        """Some of the student's functions that take so many."""
        return [
            name
            for name, value in self.function.space.items()
            if isinstance(value, FunctionType)
            and value.__globals__ is self.function.space
            and value.__code__.co_argcount == arguments
            and name != self.tree.name
        ][:4]

    @cached_property
    def attributes(self) -> list[str]:
        """Those of `self`."""
        samples = (one.sample for one in self.all_sites if one.text == "self")
        return list(getattr(next(samples, None), "__dict__", ()))[:12]

    @cached_property
    def words(self) -> list[str]:
        """The keys, columns and options that are written in the function, or that a table has."""
        written = [one.node.value for one in self.all_sites if isinstance(one.node, ast.Constant)]
        tables = (one.sample for one in self.all_sites if one.value.type == "DataFrame")
        words = (
            *written,
            *getattr(next((one for one in tables if one is not None), ()), "columns", ()),
        )
        return list(dict.fromkeys(one for one in words if type(one) is str and " " not in one))[:10]

    def callee(self, call: Site) -> Any:
        """What is called, or None."""
        function = call.node.func
        if not isinstance(function, ast.Attribute):
            return self.function.space.get(getattr(function, "id", ""))
        owner = self.sample(function.value)
        return getattr(owner if isinstance(owner, ModuleType) else type(owner), function.attr, None)

    def sample(self, node: ast.AST) -> Any:
        return next((one.sample for one in self.all_sites if one.node is node), None)

    def value_of(self, node: ast.AST) -> Value:
        return next((one.value for one in self.all_sites if one.node is node), UNKNOWN)

    def is_flat(self, nodes: list[Any]) -> bool:
        return any(one.node in nodes and one.ndim in (0, 1) for one in self.all_sites)

    def has_many_axes(self, nodes: list[Any]) -> bool:
        return any(one.node in nodes and one.ndim > 2 for one in self.all_sites)

    def is_module(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        name = getattr(node, "id", "")
        is_module = name == NP or isinstance(self.function.space.get(name), ModuleType)
        return is_module and name not in self.variables

    def is_foreign(self, name: str) -> bool:
        """It is neither an argument, nor a variable of this function, nor anything to call."""
        value = self.function.space.get(name, vars(builtins).get(name))
        return name not in self.variables and not (callable(value) or isinstance(value, ModuleType))

    @cached_property
    def _twins(self) -> dict[str, list[Site]]:
        twins: dict[str, list[Site]] = defaultdict(list)
        for site in self.all_sites:
            twins[site.text] += [site] * site.is_read
        return twins

    def replacements(
        self, site: Site, guesses: Iterable[tuple[str, ...]], rank: int = 0
    ) -> Iterator[Edit]:
        """A slip is often made twice, as in `dot(w, w)`, so its twins are also edited together."""
        twins = self._twins[site.text]
        groups = [[site]]
        near = [one for one in twins if one.index == site.index]
        alike = [one for one in near if one.outer_text == site.outer_text]
        for group in (alike, near, twins):
            if len(group) > len(groups[-1]) and group[0] is site:
                groups.append(group)
        if isinstance(site.node, ast.Name) and not self.is_foreign(site.text):
            groups = [group for group in groups if group[-1].index == site.index]
        origin = self.origin(site) if len(twins) == 1 else site
        for kind, text, *quotes in self.usable(site, guesses):
            fault = (kind, *(quotes or [site.text]))
            # Such an edit of a test may only switch its branch off.
            if kind in _BLUNT and isinstance(site.statement, ast.If | ast.While):
                fault = ("condition", site.source(site.statement.test))
            for edit in (self.replace(dict.fromkeys(one, text), fault, rank) for one in groups):
                # In a variable that counts the wrong thing, it is the assignment that is wrong.
                if kind == "length" and origin is not site and origin in self.sites:
                    fault = kind, origin.text, origin.around
                    yield edit._replace(number=self.lines[origin.index].number, fault=fault)
                else:
                    yield edit

    def usable(self, site: Site, guesses: Iterable[tuple[str, ...]]) -> Guesses:
        unset = {name for name in self._stores if self.is_unset(name, site.index)}
        unset -= set(_NAME.findall(site.text))
        for guess in guesses:
            if guess[1] != site.text and unset.isdisjoint(_NAME.findall(guess[1])):
                yield guess

    def replace(self, texts: Mapping[Site, str], fault: Fault = (), rank: int = 0) -> Edit:
        lines, sites = list(self.lines), list(texts)
        for site in sorted(sites, key=lambda site: site.start, reverse=True):
            old, number, _ = lines[site.index]
            is_index = isinstance(site.node, ast.Slice) or site.node is getattr(
                site.outer, "slice", 0
            )
            new = texts[site] if is_index else f"({texts[site]})"
            lines[site.index] = Line(old[: site.start] + new + old[site.end :], number)
        first = sites[0]
        line, text = self.lines[first.index], texts[first]
        column = first.start + _first_difference(first.text, text) if line.breaks else 0
        is_single = sites[-1].index == first.index
        return Edit(self.function, tuple(lines), line.number_at(column), fault, rank, is_single)

    def span(self, statement: Any) -> Lines:
        return self.lines[statement.lineno - 1 : statement.end_lineno]

    def rewrite(self, first: Any, last: Any, new: Iterable[Line], blamed: Any, *fault: str) -> Edit:
        """With `new` in place of the statements from `first` to `last`."""
        line = self.lines[blamed.lineno - 1]
        lines = (*self.lines[: first.lineno - 1], *new, *self.lines[last.end_lineno :])
        return Edit(self.function, lines, line.number, (fault[0], line.text.strip(), *fault[1:]))

    def line(self, beside: Any, text: str) -> Line:
        """A new statement, indented like another."""
        line = self.lines[beside.lineno - 1]
        return Line(line.indent + text, line.number)


def _reaches(store: Site, index: int) -> bool:
    """Whether the value that it stores is meant for use on that line."""
    statement = store.statement
    if store.whole.is_read:  # In a comprehension.
        return store.index == index or isinstance(store.outer, ast.NamedExpr)
    is_over = isinstance(statement, ast.For) and index >= (statement.end_lineno or 0)
    ends_early = is_over and any(isinstance(one, ast.Break) for one in ast.walk(statement))
    return store.index < index and (ends_early or not is_over)


def _first_difference(old: str, new: str) -> int:
    """Its column in `old`. Brackets do not count, since edits add them freely."""
    ours = [(at, one) for at, one in enumerate(old) if one not in "()"]
    pairs = zip(ours, (one for one in new if one not in "()"), strict=False)
    return next((at for (at, a), b in pairs if a != b), len(old) - 1)


def _only_calls(function: ast.FunctionDef, names: Collection[str]) -> bool:
    """Whether all that it does is to pass its arguments on to one of these."""
    match function.body:
        case [ast.Return(ast.Call() as call) | ast.Return(ast.Subscript(ast.Call() as call))]:
            are_plain = all(isinstance(one, ast.Name) for one in call.args)
            return are_plain and getattr(call.func, "id", "") in names
    return False


def _has_name(site: Site) -> bool:
    return isinstance(site.node, ast.Name)
