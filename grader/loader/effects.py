"""Statements that change a name without assigning to it: `TABLE.append(1)`, `setup()`."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from grader.loader import syntax
from grader.loader.outline import Outline
from grader.loader.statement import Statement

# Any method that is called for its effect alone counts too; these also return a value.
_CHANGING_METHODS = {"pop", "popitem", "popleft", "setdefault", "append", "add", "update", "fit"}
_CHANGING_FUNCTIONS = {
    *("setattr", "next", "shuffle", "heappush", "heapify", "insort", "update_wrapper"),
    *("fill_diagonal", "copyto", "put", "place", "putmask", "put_along_axis", "at"),
}
_WATCHES_SUBCLASSES = re.compile(r"__init_subclass__|__subclasses__|metaclass")


class Effects:
    """Errs towards finding too many. Running a graded function never counts: that is training."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._changed: dict[Statement, set[str]] = {}
        self._changers: dict[str, list[Statement]] = {}

    def hidden_binders(self, name: str) -> list[Statement]:
        """Those that may bind `name` through `global`, `globals()` or `exec`."""
        found = self.changers(name) if name in self._declared_global else []
        if name not in self._outline.binders:
            found = found + self._reflective
        return found

    def changers(self, name: str) -> list[Statement]:
        if name not in self._changers:
            self._changers[name] = sorted(self._find_changers(name), key=lambda s: s.index)
        return self._changers[name]

    def _find_changers(self, name: str) -> set[Statement]:
        aliases = self._aliases(name)
        found: set[Statement] = set()
        carriers: set[str] = set()
        for statement in self._outline.statements:
            if not any(alias in statement.text for alias in aliases):
                continue
            if aliases & self._changed_by(statement) and (
                aliases & statement.reads or name in self._declared_global
            ):
                found.add(statement)
                carriers |= statement.binds if _holds_code(statement) else set()
            elif aliases & set(self._lent_by(statement)):
                found.add(statement)
        found |= self._users(carriers)
        return {statement for statement in found if not statement.is_plain_function}

    def _users(self, carriers: set[str]) -> set[Statement]:
        """The statements that use one of these helpers, directly or through others."""
        users: set[Statement] = set()
        fresh = carriers.difference(self._outline.graded)
        while fresh:
            more = {s for s in self._outline.statements if s not in users and fresh & s.reads}
            users |= more
            fresh = {name for s in more for name in s.binds}.difference(self._outline.graded)
        return users

    def _aliases(self, name: str) -> set[str]:
        aliases = {name}
        for statement in self._outline.statements:
            if isinstance(statement.node, ast.Assign) and not statement.binds.isdisjoint(aliases):
                aliases |= statement.binds if len(statement.node.targets) > 1 else set()
            if isinstance(statement.node, ast.Assign) and _parts_named(statement.node) & aliases:
                aliases |= statement.binds
        return aliases

    def _changed_by(self, statement: Statement) -> set[str]:
        if statement not in self._changed:
            self._changed[statement] = _changed_in(statement.node)
        return self._changed[statement]

    def _lent_by(self, statement: Statement) -> Iterator[str]:
        """The names that it hands to a helper which changes its arguments, or that it extends."""
        node = statement.node
        if isinstance(node, ast.ClassDef) and _WATCHES_SUBCLASSES.search(self._outline.text):
            yield from map(syntax.root, (*node.bases, *(word.value for word in node.keywords)))
        for decorator in getattr(node, "decorator_list", ()):
            yield syntax.root(getattr(decorator, "func", decorator))
        for part in () if statement.is_definition else ast.walk(node):
            if isinstance(part, ast.Call) and self._changes_arguments(syntax.root(part.func)):
                yield from map(syntax.root, (*part.args, *(word.value for word in part.keywords)))

    def _changes_arguments(self, helper: str) -> bool:
        return helper not in self._outline.graded and any(
            isinstance(s.node, syntax.FUNCTIONS)
            and not self._changed_by(s).isdisjoint(syntax.parameters(s.node))
            for s in self._outline.binders.get(helper, ())
        )

    @cached_property
    def _declared_global(self) -> set[str]:
        if "global " not in self._outline.text:
            return set()
        return set(re.findall(r"\w+", " ".join(re.findall(r"global +(.+)", self._outline.text))))

    @cached_property
    def _reflective(self) -> list[Statement]:
        words = ("exec(", "globals()", "sys.modules[")
        if not any(word in self._outline.text for word in words):
            return []
        found = {s for s in self._outline.statements if any(word in s.text for word in words)}
        found |= self._users({name for s in found if s.is_definition for name in s.binds})
        return [s for s in self._outline.statements if s in found and not s.is_plain_function]


def _holds_code(statement: Statement) -> bool:
    return any(isinstance(n, (*syntax.DEFINITIONS, ast.Lambda)) for n in ast.walk(statement.node))


def _parts_named(node: ast.Assign | ast.For) -> set[str]:
    """The names whose objects, or parts of them, the statement's targets then refer to."""
    value = node.value if isinstance(node, ast.Assign) else node.iter
    if isinstance(node, ast.For):
        return syntax.names_in(value)
    return set(map(syntax.root, getattr(value, "elts", [value]))) - {""}


def _changed_in(tree: ast.AST) -> set[str]:
    changed: set[str] = set()
    links = []
    for node in ast.walk(tree):
        targets = list(syntax.targets(node))
        in_place = isinstance(node, ast.AugAssign)
        changed.update(syntax.root(t) for t in targets if in_place or not isinstance(t, ast.Name))
        if isinstance(node, (ast.Assign, ast.For)):
            links.append((set(map(syntax.dotted, targets)), _parts_named(node)))
        elif isinstance(node, ast.Global):
            changed.update(node.names)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            changed.add(syntax.root(getattr(node.value.func, "value", node)))
        elif isinstance(node, ast.Call):
            if syntax.last_word(node.func) in _CHANGING_METHODS:
                changed.add(syntax.root(node.func))
            if syntax.last_word(node.func) in _CHANGING_FUNCTIONS:
                changed.update(map(syntax.root, node.args[:1]))
            changed.update(syntax.root(word.value) for word in node.keywords if word.arg == "out")
    changed.discard("")
    for aliases, originals in reversed(links):
        if aliases & changed:
            changed |= originals
    return changed
