"""The names that a piece of code binds and uses. Nothing here recurses, as a tree may be deep."""

import ast
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any, Literal, NamedTuple

# The module of the graded file. It also stands for the dots of a relative import.
MAIN = "submission"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CAPTURES = (ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping)
_BINDINGS = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Global, ast.NamedExpr, *_CAPTURES)
_PARTS = (ast.Attribute, ast.Subscript)
_MARKERS = (ast.operator, ast.expr_context, ast.cmpop, ast.unaryop, ast.boolop)
_LEAVES = {
    type(None),
    str,
    int,
    bool,
    ast.Constant,
    *(k for m in _MARKERS for k in m.__subclasses__()),
}
_LONGEST_ALIAS_CHAIN = 8

How = Literal["read", "call", "store"]


class Use(NamedTuple):
    """A variable and the attributes that follow it, as in `np.linalg.inv`."""

    name: str
    attributes: tuple[str, ...]
    line: int
    # A `store` assigns or deletes an item or an attribute of it.
    how: How


class _Scope:
    def __init__(self, outer: "_Scope | None", node: ast.AST) -> None:
        self.outer, self.node = outer, node
        self.locals: set[str] = set()
        self.globals: set[str] = set()
        self.aliases: dict[str, str] = {}
        self.imports: dict[str, str] = {}

    def owner(self, name: str) -> "_Scope | None":
        """The function whose variable `name` is. A class body may still mean the global one."""
        scope = self
        while scope.outer and name not in scope.globals:
            if name in scope.locals and not isinstance(scope.node, ast.ClassDef):
                return scope
            scope = scope.outer
        return None


class Names:
    """What one statement does with names, the functions inside it included."""

    def __init__(self, node: ast.AST) -> None:
        # Globals that it assigns, defines, imports or deletes when it runs.
        self.binds: set[str] = set()
        # Globals that its functions assign when they are called.
        self.binds_later: set[str] = set()
        self.uses: list[Use] = []
        # What it imports as globals, by name. For `from x import *` the name is `*`.
        self.imports: dict[str, str] = {}
        # Uses of what its functions import for themselves. Each `name` is a package.
        self.library_uses: list[Use] = []
        self.unused_imports: set[str] = set()
        self.attributes: set[str] = set()
        self._found: list[tuple[_Scope, Use]] = []
        self._scopes = [_Scope(None, node)]
        self._pending: list[tuple[Any, _Scope]] = [(node, self._scopes[0])]
        for part, scope in self._pending:  # It grows as it is read.
            if type(part) not in _LEAVES:
                _VISITORS.get(type(part), Names._other)(self, part, scope)
        self._resolve()
        del self._pending, self._found, self._scopes
        self.reads = {use.name for use in self.uses}

    def _other(self, node: Any, scope: _Scope) -> None:
        for field in node._fields:
            value = getattr(node, field, None)
            if type(value) is list:
                self._add(scope, *value)
            else:
                self._pending.append((value, scope))

    def _name(self, node: ast.Name, scope: _Scope) -> None:
        if type(node.ctx) is ast.Load:
            self._found.append((scope, Use(node.id, (), node.lineno, "read")))
        else:
            scope.locals.add(node.id)

    def _part(self, node: ast.Attribute | ast.Subscript, scope: _Scope) -> None:
        self._use(node, scope, "read" if type(node.ctx) is ast.Load else "store")

    def _call(self, node: ast.Call, scope: _Scope) -> None:
        self._use(node.func, scope, "call")
        self._add(scope, *node.args, *node.keywords)

    def _comprehension(self, node: ast.ListComp, scope: _Scope) -> None:
        first, *others = node.generators
        parts = (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))
        self._add(scope, first.iter)
        self._add(self._open(scope, node), first.target, *first.ifs, *others, *parts)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: _Scope) -> None:
        scope.imports.update(imported(node))
        scope.locals.update(scope.imports)

    def _binding(self, node: ast.AST, scope: _Scope) -> None:
        match node:
            case ast.Assign([ast.Name(name)], ast.Name() | ast.Attribute() as value):
                scope.aliases[name] = dotted(value)
            case ast.Assign():
                pass
            case ast.AugAssign(ast.Name(name)):
                self._found.append((scope, Use(name, (), node.lineno, "store")))
            case ast.AnnAssign(target, _, value) if not isinstance(scope.node, ast.ClassDef):
                return self._add(scope, value and target, value)  # The annotation is not evaluated.
            case ast.Global(names):
                scope.globals.update(names)
            case ast.NamedExpr(ast.Name(name)):
                owner = scope
                while owner.outer and isinstance(owner.node, _COMPREHENSIONS):
                    owner = owner.outer
                owner.locals.add(name)
                return self._add(scope, node.value)
            case _ if isinstance(node, _CAPTURES):
                scope.locals.add(getattr(node, "name", None) or getattr(node, "rest", None) or "")
        return self._other(node, scope)

    def _use(self, node: ast.AST, scope: _Scope, how: How) -> None:
        attributes: list[str] = []
        while isinstance(node, _PARTS):
            if isinstance(node, ast.Attribute):
                attributes.append(node.attr)
                self.attributes.add(node.attr)
            else:
                attributes, how = [], "store" if how == "store" else "read"
                self._add(scope, node.slice)
            node = node.value
        if isinstance(node, ast.Name):
            self._found.append((scope, Use(node.id, tuple(attributes[::-1]), node.lineno, how)))
        else:
            self._add(scope, node)

    def _definition(
        self,
        node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda,
        scope: _Scope,
    ) -> None:
        inner = self._open(scope, node)
        if isinstance(node, ast.Lambda):
            self._add(inner, node.body)
        else:
            scope.locals.add(node.name)
            self._add(scope, *node.decorator_list)
            self._add(inner, *node.body)
        if isinstance(node, ast.ClassDef):
            self._add(scope, *node.bases, *node.keywords)
            return
        self._add(scope, *node.args.defaults, *node.args.kw_defaults)
        inner.locals.update(argument.arg for argument in arguments(node))
        if getattr(node, "decorator_list", None):  # Such as `singledispatch`, which reads them.
            self._add(scope, *(argument.annotation for argument in arguments(node)))

    def _open(self, outer: _Scope, node: ast.AST) -> _Scope:
        self._scopes.append(_Scope(outer, node))
        return self._scopes[-1]

    def _add(self, scope: _Scope, *nodes: ast.AST | None) -> None:
        self._pending += zip(nodes, repeat(scope))

    def _resolve(self) -> None:
        top, *inner = self._scopes
        self.binds, self.imports = top.locals - {""}, top.imports
        for scope in inner:
            self.binds_later |= scope.globals & scope.locals
            local = (path for name, path in scope.imports.items() if name not in scope.globals)
            self.unused_imports.update(path.partition(".")[0] for path in local)
        for scope, use in self._found:
            self._follow(scope, use)
        self.unused_imports -= {use.name for use in self.library_uses}

    def _follow(self, scope: _Scope, use: Use) -> None:
        """After `la = np.linalg` in a function, `la.inv` is a use of `np.linalg.inv`."""
        for _ in range(_LONGEST_ALIAS_CHAIN):
            owner = scope.owner(use.name)
            if owner is None:
                self.uses.append(use)
                return
            origin = owner.imports.get(use.name)
            if not (path := origin or owner.aliases.get(use.name)):
                return
            name, *attributes = path.split(".")
            scope, use = owner, Use(name, (*attributes, *use.attributes), use.line, use.how)
            if origin:
                self.library_uses.append(use)
                return


_VISITORS: dict[type, Callable[[Names, Any, _Scope], None]] = {
    ast.Name: Names._name,
    ast.Call: Names._call,
    **dict.fromkeys(_PARTS, Names._part),
    **dict.fromkeys((*DEFINITIONS, ast.Lambda), Names._definition),
    **dict.fromkeys(_COMPREHENSIONS, Names._comprehension),
    **dict.fromkeys(IMPORTS, Names._import),
    **dict.fromkeys(_BINDINGS, Names._binding),
}


def leading_to(name: str, statements: Sequence[Names]) -> list[int]:
    """The positions of the statements that a variable's last value is computed from."""
    needed, found = {name}, []
    for at, names in reversed(list(enumerate(statements))):
        changed = {use.name for use in names.uses if use.how == "store"}
        if needed & (names.binds | changed):
            # What it overwrites unread, such as the `x` of an earlier question, is needed no more.
            needed = (needed - names.binds) | names.reads
            found.append(at)
    return found[::-1]


def dotted(node: ast.AST) -> str:
    """`a.b.c` for such an expression, and nothing for any other."""
    words = []
    while isinstance(node, ast.Attribute):
        words.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(words)]) if isinstance(node, ast.Name) else ""


def name_of(node: ast.AST | None) -> str:
    """Of a variable or an attribute, or of what is called."""
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "attr", None) or getattr(node, "id", "")


def imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the dotted name of its value."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            words = (MAIN if node.level else None, node.module, alias.name)
            yield alias.asname or alias.name, ".".join(filter(None, words))
        else:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)


def arguments(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[ast.arg]:
    own = node.args
    return [
        one for one in (*own.posonlyargs, *own.args, own.vararg, *own.kwonlyargs, own.kwarg) if one
    ]
