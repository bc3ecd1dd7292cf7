"""A file's top-level statements, and which of them give each name its value."""

import ast
import builtins
import copy
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from grader.loader import syntax
from grader.loader.parsing import parse
from grader.loader.passage import Passage
from grader.loader.statement import Statement
from grader.protocol.work import Source

END = 1 << 60
# Calls that bind no name, yet change how the graded functions behave.
_SETTINGS = {"seterr", "seterrcall", "seed", "setrecursionlimit", "simplefilter", "filterwarnings"}
_REFERENCES = ("numpy", "scipy", "sklearn", "statsmodels", "statistics", "torch")
_MAY_BE_CALLABLE = (ast.Name, ast.Attribute, ast.Subscript, ast.Lambda, ast.IfExp, ast.BoolOp)


class Outline:
    def __init__(self, source: Source, graded: Collection[str]) -> None:
        self.graded = graded
        self.text = "\n".join(cell.text for cell in source.cells)
        self.statements: list[Statement] = []
        # What stands under `if __name__ == "__main__"`, which an import does not run.
        self.guarded: list[Statement] = []
        self.binders: dict[str, list[Statement]] = {}
        self.alterers: dict[str, list[Statement]] = {}
        self.settings: list[Statement] = []
        self.passages: dict[str, Passage] = {}
        self._function_since: dict[str, int] = {}
        for cell in source.cells:
            for node, passage in parse(Passage(source.path, cell.number, cell.text)):
                self.passages[passage.filename] = passage
                self._add(node, passage)

    def _add(self, node: ast.stmt, passage: Passage) -> None:
        if isinstance(node, ast.If) and syntax.is_main_guard(node):
            self.guarded += (Statement(len(self.statements), part, passage) for part in node.body)
            parts = node.orelse
        elif isinstance(node, ast.With) and not any(item.optional_vars for item in node.items):
            parts = node.body
        elif isinstance(node, syntax.IMPORTS) and len(node.names) > 1:
            parts = [copy.copy(node) for _ in node.names]
            for part, alias in zip(parts, node.names, strict=True):
                vars(part)["names"] = [alias]
        else:
            parts = []
            if not syntax.is_idle(node):
                self._index(Statement(len(self.statements), node, passage))
        for part in parts:
            self._add(part, passage)

    def _index(self, statement: Statement) -> None:
        self.statements.append(statement)
        for name in statement.binds:
            if statement.is_definition or statement.is_import or _assigns_lambda(statement.node):
                self._function_since.setdefault(name, statement.index)
            earlier = self.binders.setdefault(name, [])
            origin = statement.imports.get(name)
            # A block that imports NumPy once more need not be run for that.
            again = earlier and origin and earlier[-1].imports.get(name) == origin
            if not (again and statement.is_compound):
                earlier.append(statement)
        for name in statement.alters:
            self.alterers.setdefault(name, []).append(statement)
        match statement.node:
            case (
                ast.Expr(ast.Call(ast.Attribute(owner, word)))
                | ast.Assign(value=ast.Call(ast.Attribute(owner, word)))
            ) if word in _SETTINGS:
                origin = self.origin(syntax.root(owner)).partition(".")[0]
                if origin in ("numpy", "random", "sys", "warnings"):
                    self.settings.append(statement)

    def origin(self, name: str) -> str:
        """The dotted name of what `name` was last imported as, if it was."""
        binders = self.binders.get(name)
        return binders[-1].imports.get(name, "") if binders else ""

    def candidates(self, name: str, before: int = END) -> list[Statement]:
        """The statements that may have bound `name` by then, from the latest back."""
        found = [s for s in self.binders.get(name, ()) if s.index < before]
        if before == END and found and self.is_function(name, found[-1].index):
            found = [s for s in found if not self._merely_overwrites(s, name)]
        return found[::-1]

    def spares(self, name: str, before: int) -> Iterator[Statement]:
        """Where else to look: in a cell that was moved down, or under the `__main__` guard."""
        # A `try` or an `if` may be asking whether the name exists yet.
        if before < len(self.statements) and not self.statements[before].is_compound:
            yield from (s for s in self.binders.get(name, ()) if s.index > before)
        for statement in reversed(self.guarded):
            if name in statement.binds and (statement.is_definition or statement.is_import):
                yield statement

    def is_function(self, name: str, before: int) -> bool:
        """Whether `name` was a function by then, and the work goes on using it as one."""
        was = hasattr(builtins, name) or self._function_since.get(name, END) < before
        return was and (name in self.graded or name in self._called_in_functions)

    def _merely_overwrites(self, statement: Statement, name: str) -> bool:
        """As `cost = cost(X, y)` does. Where the syntax leaves doubt, the value settles it."""
        if name in statement.imports:
            return statement.is_import and self._is_comparison(statement, name)
        if statement.is_definition:
            return False
        values = []
        for part in syntax.within(statement.node):
            if isinstance(part, (*syntax.DEFINITIONS, ast.Delete)):
                return False
            if any(syntax.dotted(target) == name for target in syntax.targets(part)):
                values.append(getattr(part, "value", None))
        if not values or any(self._may_be_callable(value, name) for value in values):
            return False
        return self.is_function(name, statement.index)

    def _is_comparison(self, statement: Statement, name: str) -> bool:
        """A library's function of the same name, fetched to compare with the learner's own."""
        return (
            name in self.graded
            and statement.imports[name].partition(".")[0] in _REFERENCES
            and any(s.is_definition and s.index < statement.index for s in self.binders[name])
        )

    def _may_be_callable(self, value: ast.AST | None, name: str) -> bool:
        if isinstance(value, ast.Call):
            return not value.args or syntax.dotted(value.func) not in (name, *self.graded)
        if isinstance(value, ast.Tuple):
            return any(self._may_be_callable(item, name) for item in value.elts)
        return isinstance(value, _MAY_BE_CALLABLE)

    @cached_property
    def _called_in_functions(self) -> set[str]:
        bodies = (s.text for s in self.statements if s.is_definition or _assigns_lambda(s.node))
        return set(re.findall(r"(?<![\w.])(?<!def )(?<!class )(\w+) *\(", "\n".join(bodies)))


def _assigns_lambda(node: ast.AST) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
