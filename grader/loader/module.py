"""A learner's file as a namespace that fills itself on demand.

Python looks for a missing global among the builtins, and ours answer by running the last statement
that binds the name, then those that fill its object in. While a statement runs, the namespace is
emptied and lookups are answered as of that statement's place in the file. So each value is the one
that an import would give, and a statement that nothing reads from never runs.
"""

import ast
import builtins
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from grader.loader import forgiving, standins, syntax
from grader.loader.clock import TooSlow
from grader.loader.effects import Effects
from grader.loader.outline import END, Outline
from grader.loader.statement import Statement
from grader.protocol.work import Source

if TYPE_CHECKING:
    from grader.loader.program import Program

ABSENT: Any = object()
_FRAMES_PER_LOOKUP = 12
_UNCHANGING = (int, float, str, bytes, type(None), ModuleType, BuiltinFunctionType, standins.Inert)


class OnDemand(dict[str, Any]):
    """The builtins of a learner's code."""

    module: "Module"

    def __missing__(self, name: str) -> Any:
        value = self.module.get(name)
        if value is ABSENT:
            value = self.module.builtin(name)
        if value is ABSENT:
            raise KeyError(name)
        return value


class Module:
    def __init__(self, source: Source, name: str, program: "Program") -> None:
        self.path = source.path
        self.program = program
        self.outline = Outline(source, program.graded)
        self.effects = Effects(self.outline)
        self.failures: dict[Statement, BaseException] = {}
        # The statements that the graded functions may come to need.
        self.reached: set[Statement] = set()
        self._bound: dict[Statement, dict[str, Any]] = {}
        self._position = END
        self._asking: set[str] = set()

        self._builtins = OnDemand(__import__=self._import, __build_class__=builtins.__build_class__)
        self._builtins.module = self
        self.object = sys.modules[name] = ModuleType(name)
        self._space = vars(self.object)
        self._space.update(
            __file__=source.path, __builtins__=self._builtins, __getattr__=self._attribute
        )
        self._fixtures = dict(self._space)

    def get(self, name: str) -> Any:
        """The value of a global name, or `ABSENT`."""
        with self.program.lock:
            if name not in self._space:
                value = self._evaluate(name, self._position)
                if value is ABSENT:
                    return ABSENT
                self._space[name] = value
            return self._space[name]

    def builtin(self, name: str) -> Any:
        if name == "globals":
            return self._globals
        value = self.program.builtins.get(name, vars(builtins).get(name, ABSENT))
        if value is ABSENT and self.lacks_star_import():
            value = standins.USUAL_IMPORTS.get(name, ABSENT)
        # A statement further down may yet bind the name.
        if value is not ABSENT and self._position == END and name not in self.outline.binders:
            self._space[name] = value
        return value

    def lacks_star_import(self) -> Statement | None:
        return next((s for s in self.outline.binders.get("*", ()) if s in self.failures), None)

    def _evaluate(self, name: str, before: int) -> Any:
        if name in self.program.provided:
            return self.program.provided[name]
        home = self.program.home(name, self)
        if home is not self:
            return home.get(name)
        for statement in self._candidates(name, before):
            if isinstance(statement.node, ast.Delete):
                break
            value = self._value_from(statement, name)
            if value is ABSENT and statement.is_definition and statement in self.failures:
                break
            is_result = before == END and not callable(value)
            if value is ABSENT or (is_result and self.outline.is_function(name, statement.index)):
                continue
            self._fill_in(name, value, statement.index, before)
            return value
        return ABSENT

    def _candidates(self, name: str, before: int) -> Iterator[Statement]:
        found = self.outline.candidates(name, before)
        stars = self.outline.candidates("*", before)
        is_builtin = hasattr(builtins, name)
        # A large library is imported for its star only if nothing else has the name.
        slow = [star for star in stars if not self.program.is_at_hand(star.imports["*"], self)]
        others = [star for star in stars if star not in slow]
        others += [] if is_builtin else self.effects.hidden_binders(name)
        if others:
            found = [s for s in {*found, *others} if s.index < before]
            found.sort(key=lambda statement: -statement.index)
        yield from found
        if not is_builtin:
            yield from slow
            yield from self.outline.spares(name, before)

    def _value_from(self, statement: Statement, name: str) -> Any:
        node = statement.node
        if not (isinstance(node, ast.ImportFrom) and "*" in statement.binds):
            return self.run(statement).get(name, ABSENT)
        # Two files may import everything from each other.
        if statement in self.failures or name in self._asking:
            return ABSENT
        self._asking.add(name)
        try:
            library = self._import(node.module or "", None, None, ["*"], node.level)
            exported = getattr(library, "__all__", None)
            if name in exported if exported is not None else not name.startswith("_"):
                return getattr(library, name, ABSENT)
        except Exception as error:
            self.failures[statement] = error
        finally:
            self._asking.remove(name)
        return ABSENT

    def _fill_in(self, name: str, value: object, after: int, before: int) -> None:
        changers = set(self.outline.alterers.get(name, ()))
        is_bare_function = isinstance(value, FunctionType) and not vars(value)
        if not (is_bare_function or isinstance(value, _UNCHANGING)):
            changers.update(self.effects.changers(name))
        # A random generator or an iterator changes whenever it is read.
        if before != END and (isinstance(value, Iterator) or "random" in type(value).__module__):
            changers.update(s for s in self.reached if name in s.reads)
        # An attribute set on a module outlasts a second import of it.
        after = -1 if isinstance(value, ModuleType) else after
        last = max((s.index for s in changers if s.index < before), default=-1)
        for statement in self.outline.statements[after + 1 : last + 1]:
            if statement in self._bound:
                continue
            # What reads the object midway must do so before it changes any further.
            if statement in changers or (statement in self.reached and name in statement.reads):
                self.run(statement)

    def run(self, statement: Statement) -> dict[str, Any]:
        """Run a statement once, and return the names that it left bound."""
        if statement not in self._bound:
            bound = self._bound[statement] = {}
            try:
                if statement.is_plain_function or statement.is_import:
                    exec(statement.code, self._space, bound)
                else:
                    self._run_in_its_place(statement, bound)
            except BaseException as error:
                self.failures[statement] = error
        return self._bound[statement]

    def _run_in_its_place(self, statement: Statement, bound: dict[str, Any]) -> None:
        code = statement.code
        with self._as_of(statement.index):
            try:
                with self.program.clock.limit(), self.program.tripwire.lifted():
                    if isinstance(statement.node, ast.ClassDef):
                        self._show_annotation_markers()
                    self._execute(statement, code)
            except TooSlow:
                # How far it got depends on the machine, so only its functions are kept.
                bound.update((k, v) for k, v in self._space.items() if callable(v))
                raise
            except BaseException:
                bound.update(self._space)
                raise
            bound.update(self._space)

    def _execute(self, statement: Statement, code: CodeType) -> None:
        try:
            exec(code, self._space)
        except (Exception, SystemExit):
            if not isinstance(statement.node, syntax.DEFINITIONS):
                raise
            self._space[forgiving.HELPER] = forgiving.default
            lenient = forgiving.rewritten(statement.node, self._is_lacking_import)
            exec(statement.compile(lenient), self._space)

    def _is_lacking_import(self, name: str) -> bool:
        if not name or hasattr(builtins, name) or self.get(name) is not ABSENT:
            return False
        return bool(self.outline.origin(name) or self.lacks_star_import())

    @contextmanager
    def _as_of(self, position: int) -> Iterator[None]:
        outer, self._position = self._position, position
        saved = dict(self._space)
        self._space.clear()
        self._space.update(self._fixtures)
        # A long chain of constants must not use up the learner's depth of recursion.
        frames = 0 if outer == END else _FRAMES_PER_LOOKUP
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)
        try:
            yield
        finally:
            sys.setrecursionlimit(sys.getrecursionlimit() - frames)
            self._position = outer
            self._space.clear()
            self._space.update(saved)

    def _show_annotation_markers(self) -> None:
        """`dataclasses` looks for `ClassVar` and its kin straight in the namespace."""
        for name in self.outline.binders:
            if self.outline.origin(name).startswith(("typing", "dataclasses")):
                self.get(name)

    def _globals(self) -> dict[str, Any]:
        """The namespace with every function and plain constant in it, and what strings name."""
        strings = sys._getframe(1).f_code.co_consts
        for name, binders in self.outline.binders.items():
            earlier = [s for s in binders if s.index < self._position]
            if earlier and (name in strings or self._is_cheap(earlier[-1], name)):
                self.get(name)
        return self._space

    def _is_cheap(self, statement: Statement, name: str) -> bool:
        if statement.is_import:
            return name != "*" and self.program.is_at_hand(statement.imports[name], self)
        return statement.is_definition or not syntax.computes(statement.node)

    def _attribute(self, name: str) -> Any:
        is_internal = name.startswith("__") and name not in self.outline.binders
        value = ABSENT if is_internal else self.get(name)
        if value is ABSENT:
            raise AttributeError(f"{self.path} has no {name}", name=name, obj=self.object)
        return value

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        return self.program.import_for(self, name, fromlist or (), level)
