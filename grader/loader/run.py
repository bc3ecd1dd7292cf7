"""Running the chosen statements in file order, in real modules, and carrying on past failures."""

import __future__

import ast
import builtins
import copy
import linecache
import math
import posixpath
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import product
from types import FunctionType
from typing import Any

import numpy as np

from grader.loader.imports import Importer, Inert, libraries
from grader.loader.names import DEFINITIONS, FUNCTIONS, IMPORTS, dotted, leading_to
from grader.loader.parse import Broken, Statement, parse, statements
from grader.loader.select import Selector, is_mutable
from grader.protocol.work import Needs, Plan, Source, Wanted, Work
from grader.scorecard import Place

# Names that a notebook, or Python 2, has without an import.
_FREE_NAMES = {"display": Inert(), "get_ipython": Inert(), "xrange": range}
# What `from course_utils import *` is taken to have brought, when that module is absent.
_USUAL_NAMES = {"np": np, "math": math, "plt": Inert()}
_PANDAS_PLOTS = {"plot", "hist", "boxplot"}
_DEFAULT = "__default__"
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag

Announce = Callable[[int, Statement], None]


class StoppedEarlier(Exception):
    """An earlier process passed a limit in this statement, so it is not tried again."""


class File:
    """One script or notebook, and what became of its statements."""

    def __init__(self, source: Source) -> None:
        self.path, self.statements = source.path, parse(source)
        self.space: dict[str, Any] = {}
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        # The statement that gave each name its present value.
        self.bound_by: dict[str, Statement] = {}
        # The last function that each name held, apart from a library's namesake of an answer.
        self.functions: dict[str, tuple[Any, Statement]] = {}
        for statement in self.statements:
            for name in statement.names.binds | statement.names.binds_later:
                self.binders[name].append(statement)

    def runnable(self, variables: Collection[str]) -> list[Statement]:
        """The `__main__` block supplies only what is found nowhere else."""
        binders = (self.binders[name] for name in variables)
        if any(own and all(one.guarded for one in own) for own in binders):
            return self.statements
        return [one for one in self.statements if not one.guarded or self._is_only_source(one)]

    def _is_only_source(self, statement: Statement) -> bool:
        is_source = statement.is_definition or statement.is_import or statement.text.cell
        return bool(is_source and statement.names.binds) and all(
            name != "*"
            and not hasattr(builtins, name)
            and all(s.guarded for s in self.binders[name])
            for name in statement.names.binds
        )

    def leading_to(self, name: str, among: Collection[Statement]) -> list[Statement]:
        """The statements that compute a variable, apart from definitions and imports."""
        own = [one for one in self.statements if one in among]
        found = [own[at] for at in leading_to(name, [one.names for one in own])]
        return [one for one in found if not (one.is_definition or one.is_import)]

    def called(self, among: Collection[Statement]) -> set[str]:
        """The globals that these statements' functions call."""
        own = (s for s in self.statements if s in among and (s.is_definition or _is_lambda(s.node)))
        uses = (use for statement in own for use in statement.names.uses)
        return {use.name for use in uses if use.how == "call" and not use.attributes}


class Program:
    """A student's files. `provided` are right helpers, which replace the student's own."""

    def __init__(
        self, work: Work, wanted: Sequence[Wanted], plan: Plan, provided: Mapping[str, object]
    ) -> None:
        self.wanted, self.plan = wanted, plan
        self.graded = {one.top for one in wanted}
        self.variables = {one.top for one in wanted if one.kind != "function"}
        self._provided = {one: provided[one.name] for one in wanted if one.name in provided}
        self._provided_names = {one.top for one in self._provided if not one.method}
        self.files = {source.path: File(source) for source in (work.main, *work.siblings)}
        self.main, self._elsewhere = self.files[work.main.path], work.elsewhere
        runnable = [s for file in self.files.values() for s in file.runnable(self.variables)]
        self._numbers = {statement: number for number, statement in enumerate(runnable)}
        self.by_filename: dict[str, list[Statement]] = {}
        for statement in (one for file in self.files.values() for one in file.statements):
            self.by_filename.setdefault(statement.text.filename, []).append(statement)
        self.importer = Importer(self.main.path, self.files, self._run_file)
        self.importer.install()
        self.selector = Selector(runnable, self.importer)
        self.mutable = set(plan.needs.mutable)
        self._asked = self.graded.union(*(one.looks_up for one in wanted))
        # There the top level is the work itself, or else too slight for skipping to save time.
        is_script = any(one.kind == "variable" or one.module for one in wanted)
        runs_all = plan.whole or is_script or self.selector.must_run_all
        self.chosen = set(runnable) if runs_all else self.selector.select(self._asked, self.mutable)
        self.has_skipped = len(self.chosen) < len(runnable)
        self.importer.allow_stand_ins(self.chosen)
        self.failures: dict[Statement, BaseException] = {}
        self.announce: Announce | None = None
        self._running: list[Statement] = []
        self._retried: set[tuple[Statement, str]] = set()
        # Annotations often name libraries that nothing else needs, so they wait until it matters.
        is_lazy = not runs_all or any("annotations" in s.names.imports for s in runnable)
        self._flags = _LAZY_ANNOTATIONS if is_lazy else 0

    def run(self) -> None:
        if any("set_trace" in statement.names.attributes for statement in self.chosen):
            _silence_debugger()
        self._run_file(self.main.path)
        for path in self._elsewhere.values():
            self.importer.load(path)
        for module in dict.fromkeys(one.module for one in self.wanted):
            if module and self.importer.locate(module):
                import_module(module)
        # Work that is split over copies of the starter calls answers that other files hold.
        for name, file in product(self.graded, self.files.values() if self._elsewhere else ()):
            own, home = file.bound_by.get(name), self.home(name)
            if name in home.space and (own is None or own.is_blank):
                file.space[name] = home.space[name]

    def needs_first(self) -> Needs | None:
        """What the chosen statements need and this process was not given, if anything."""
        given = self.plan.needs
        used = libraries(self.chosen)
        if "pandas" in used and any(_PANDAS_PLOTS & one.names.attributes for one in self.chosen):
            used.add("matplotlib")
        # Subtracting `sys.modules.keys()` would write to, and so copy, every page with a name.
        absent = {n for n in used - given.imports - sys.stdlib_module_names if n not in sys.modules}
        imports = {name for name in absent if self.importer.is_installed(name)}
        files = not given.files and self.selector.reads_files(self.chosen)
        return Needs(frozenset(imports), files) if imports or files else None

    def needs_more(self) -> Needs | None:
        """After the run: a skipped statement may mention a value that turned out to be mutable."""
        is_news = self.has_skipped and len(self.mutable) > len(self.plan.needs.mutable)
        if is_news and not self.selector.select(self._asked, self.mutable) <= self.chosen:
            return Needs(mutable=frozenset(self.mutable))
        return None

    def home(self, name: str) -> File:
        """The file that holds an answer."""
        return self.files[self._elsewhere.get(name, self.main.path)]

    def file_of(self, wanted: Wanted) -> File | None:
        """None if the exercise names a module that was not handed in."""
        if not wanted.module:
            return self.home(wanted.top)
        return self.files.get(self.importer.locate(wanted.module) or "")

    def place(self, filename: str, line: int) -> Place | None:
        """The student's own line behind a frame of a traceback."""
        statements = self.by_filename.get(filename)
        return statements[0].text.place(line) if statements else None

    def _run_file(self, path: str) -> None:
        file = self.files[path]
        file.space = vars(self.importer.modules[path])
        location = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(self.main.path)}")
        file.space["__file__"] = location
        self._provide(file)
        for text in {statement.text for statement in file.statements}:
            linecache.cache[text.filename] = (0, None, text.text.splitlines(True), text.filename)
        chosen = [statement for statement in file.statements if statement in self.chosen]
        reads = {name for statement in chosen for name in statement.names.reads}
        for name in reads & _FREE_NAMES.keys():
            # A script may ask for `get_ipython` to learn whether it runs in a notebook.
            if name != "get_ipython" or chosen[0].text.cell:
                file.space[name] = _FREE_NAMES[name]
        functions = (self.graded | file.called(self.chosen)) - self.variables
        for statement, following in zip(chosen, [*chosen[1:], None], strict=False):
            self._run(statement, file, functions)
            if statement.text.cell and statement.text is not (following and following.text):
                _finish_figures()
        self._run_moved_cells(chosen, file, functions)
        self._restore(functions, file)
        for name in reads & file.space.keys():  # A function may have assigned it.
            self._note_if_mutable(name, file)
        if self._running:  # The rest of the time is the importing statement's again.
            self._announce(self._running[-1])

    def _provide(self, file: File) -> None:
        for wanted, value in self._provided.items():
            if wanted.module and self.file_of(wanted) is not file:
                continue
            if not wanted.method:
                file.space[wanted.top] = value
            elif isinstance(owner := file.space.get(wanted.top), type):
                with suppress(TypeError):  # The name may hold a built-in class.
                    setattr(owner, wanted.method, value)

    def _announce(self, statement: Statement) -> None:
        if self.announce and statement in self._numbers:
            self.announce(self._numbers[statement], statement)

    def _run(self, statement: Statement, file: File, functions: set[str]) -> None:
        space, binds = file.space, statement.names.binds
        before = {name: space.get(name, self) for name in (functions if "*" in binds else binds)}
        self.failures.pop(statement, None)
        self._running.append(statement)
        try:
            self._execute(statement, file)
        except BaseException as error:
            self.failures[statement] = error
            self._make_up_for(statement, file, functions)
        self._running.pop()
        self._provide(file)
        for name in before.keys() & space.keys():
            if space[name] is not before[name]:
                self._note_binding(name, statement, file)

    def _note_binding(self, name: str, statement: Statement, file: File) -> None:
        file.bound_by[name], imports = statement, statement.names.imports
        origin, earlier = imports.get(name) or imports.get("*"), file.functions.get(name)
        is_namesake = name in self.graded and origin and not self.importer.is_own(origin)
        if callable(file.space[name]) and not (is_namesake and earlier and not earlier[1].is_blank):
            file.functions[name] = file.space[name], statement
        self._note_if_mutable(name, file)

    def _note_if_mutable(self, name: str, file: File) -> None:
        if self.has_skipped and name not in self.mutable and name not in self._provided_names:
            value = file.space[name]
            has_attributes = isinstance(value, FunctionType) and self.selector.may_read_attributes(
                name
            )
            own = [module.__name__ for module in self.importer.modules.values()]
            if has_attributes or (not isinstance(value, Inert) and is_mutable(value, own)):
                self.mutable.add(name)

    def _execute(self, statement: Statement, file: File) -> None:
        node = statement.node
        if isinstance(node, Broken):
            raise SyntaxError(node.reason, (statement.text.filename, node.lineno, 0, ""))
        if (number := self._numbers.get(statement)) in self.plan.stopped:
            raise StoppedEarlier(self.plan.stopped[number])
        origins = statement.names.imports.values() if statement.is_import else ()
        if any(origin.partition(".")[0] == "grader" for origin in origins):
            if statement.names.binds & self.graded:
                raise ModuleNotFoundError("No module named 'grader'", name="grader")
            # A notebook's calls of `grader.check` do nothing here.
            file.space.update(dict.fromkeys(statement.names.binds, Inert()))
            return
        if _takes_time(node):
            self._announce(statement)
        try:
            _exec(node, statement, file, self._flags)
        except (Exception, SystemExit) as error:
            if not (
                isinstance(node, DEFINITIONS)
                or (isinstance(node, ast.AnnAssign) and not self._flags)
            ):
                raise
            file.space[_DEFAULT] = _default
            lenient = _lenient(node, lambda name: self._is_lacking(name, file))
            _exec(lenient, statement, file, _LAZY_ANNOTATIONS)
            self.failures[statement] = error

    def _is_lacking(self, name: str, file: File) -> bool:
        """Whether the name was to come from an import that failed."""
        is_absent = name not in file.space and not hasattr(builtins, name)
        binders = (*file.binders[name], *file.binders["*"])
        return is_absent and any(one.is_import and one in self.failures for one in binders)

    def _make_up_for(self, failed: Statement, file: File, functions: set[str]) -> None:
        if failed.is_definition:  # The starter's version is not the answer that was meant.
            for name in failed.names.binds:
                if name in file.bound_by and file.bound_by[name].is_blank:
                    for table in (file.space, file.bound_by, file.functions):
                        table.pop(name, None)
        elif "*" in failed.names.binds:
            file.space.update(_USUAL_NAMES | file.space)
        elif isinstance(self.failures[failed], StoppedEarlier):  # A block keeps what it declares.
            for node in ast.iter_child_nodes(failed.node):
                if isinstance(node, (*DEFINITIONS, *IMPORTS)):
                    for part in statements(node, failed.text):
                        self._run(part, file, functions)

    def _run_moved_cells(self, chosen: list[Statement], file: File, functions: set[str]) -> None:
        """Try again what failed for want of a name that a later statement supplies."""
        waiting: dict[str, list[Statement]] = defaultdict(list)
        pending = [statement for statement in reversed(chosen) if statement in self.failures]
        while pending:
            statement = pending.pop()
            error, binds = self.failures.get(statement), statement.names.binds
            # Whatever has a value from another statement keeps it, as it would in Python.
            is_open = all(file.bound_by.get(name, statement) is statement for name in binds)
            if not (isinstance(error, NameError) and error.name and binds and is_open):
                continue
            if error.name not in file.space:
                waiting[error.name].append(statement)
            elif (statement, error.name) not in self._retried:
                self._retried.add((statement, error.name))
                self._run(statement, file, functions)
                pending += [statement, *(one for name in binds for one in waiting.pop(name, ()))]

    def _restore(self, functions: set[str], file: File) -> None:
        """After `cost = cost(X, y)` or `sum = 0`, the work still means the function."""
        for name in (functions & file.bound_by.keys() & file.space.keys()) - self._provided_names:
            is_overwritten = not callable(file.space[name])
            if name in file.functions:
                last = file.bound_by[name]
                if is_overwritten or (last.names.imports and last is not file.functions[name][1]):
                    file.space[name], file.bound_by[name] = file.functions[name]
            elif is_overwritten and hasattr(builtins, name):
                del file.space[name]


def _exec(node: ast.stmt, statement: Statement, file: File, flags: int) -> None:
    module = ast.Module([node], [])
    exec(compile(module, statement.text.filename, "exec", flags, dont_inherit=True), file.space)


def _finish_figures() -> None:
    """In Jupyter the next cell draws on a new figure."""
    with suppress(Exception):  # It may be a stand-in, or half imported.
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")


def _is_lambda(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)


def _takes_time(node: ast.stmt) -> bool:
    if isinstance(node, FUNCTIONS):
        return bool(node.decorator_list or node.args.defaults or node.args.kw_defaults)
    return not (isinstance(node, ast.Import) and node.names[0].name in sys.modules)


def _silence_debugger() -> None:
    """A forgotten `pdb.set_trace()` costs no marks, as a forgotten `breakpoint()` does not."""
    import pdb

    vars(pdb)["set_trace"] = Inert()
    type.__setattr__(pdb.Pdb, "set_trace", Inert())


class _Unavailable:
    """A default argument that could not be worked out. Using it raises the reason."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def _fail(self, *_arguments: Any, **_options: Any) -> Any:
        raise self._error

    __getattr__ = __call__ = __getitem__ = __iter__ = __len__ = __bool__ = __array__ = _fail
    __float__ = __index__ = __neg__ = __lt__ = __le__ = __gt__ = __ge__ = __pow__ = _fail
    __add__ = __sub__ = __mul__ = __truediv__ = __matmul__ = _fail
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rmatmul__ = _fail


def _default(evaluate: Callable[[], Any]) -> Any:
    try:
        return evaluate()
    except (Exception, SystemExit) as error:
        return _Unavailable(error)


def _lenient(node: ast.stmt, is_lacking: Callable[[str], bool]) -> ast.stmt:
    """Drop the decorators of lacking libraries, and pass each default through `_default`."""

    def deferred(value: ast.expr) -> ast.expr:
        evaluate = ast.Lambda(ast.arguments([], [], None, [], [], None, []), value)
        return ast.copy_location(ast.Call(ast.Name(_DEFAULT, ast.Load()), [evaluate], []), value)

    node = copy.deepcopy(node)
    for part in [node, *(node.body if isinstance(node, ast.ClassDef) else ())]:
        if isinstance(part, DEFINITIONS):
            part.decorator_list = [
                one
                for one in part.decorator_list
                if not is_lacking(dotted(getattr(one, "func", one)).partition(".")[0])
            ]
        if isinstance(part, FUNCTIONS):
            part.args.defaults = [deferred(value) for value in part.args.defaults]
            part.args.kw_defaults = [value and deferred(value) for value in part.args.kw_defaults]
    return ast.fix_missing_locations(node)
