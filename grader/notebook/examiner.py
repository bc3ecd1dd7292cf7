"""The tests' process: it takes the turns in order, and tells the judge how each one ended."""

import ast
import io
import os
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from types import ModuleType
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from grader.limits import Limits
from grader.loader.names import DEFINITIONS, IMPORTS, Names
from grader.master.plan import statements
from grader.master.script import MasterTest, Slot
from grader.notebook import kernel
from grader.notebook.folder import USES_FILES, Folder
from grader.notebook.messages import Began, TestJob, Turn, TurnResult
from grader.notebook.namespace import Link, TestGlobals
from grader.notebook.tests import Abandoned, run_test
from grader.protocol.steps import Reply
from grader.testing.handles import Handle
from grader.testing.reference import Reference

# After this many turns have run out of time, the rest get this share of it.
_PATIENCE, _IMPATIENT_SHARE = 2, 1 / 6
_LARGEST_REFETCHED = 10_000


class Examiner:
    def __init__(
        self,
        job: TestJob,
        limits: Limits,
        exchange: Callable[[bytes], Reply],
        tell: Callable[[Began | TurnResult], None],
    ) -> None:
        self._job, self._script, self._limits, self._tell = job, job.script, limits, tell
        self._link = Link(exchange, limits, None, True)
        self._space = self._scope = TestGlobals(self._link, job.script.bound, job.script.imports)
        self._link.around_calls = self._around_a_call
        self._folder, self._uses_files = Folder(), False
        self._tests = job.script.tests
        self._timeouts = 0
        self._is_secret = self._is_hidden_now = False
        # Names that the student's process is yet to get, and all that this test has given it.
        self._unsent: dict[str, None] = {}
        self._sent: dict[str, None] = {}
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main)["__getattr__"] = self._attribute_of_main
        sys.path.insert(0, os.getcwd())
        random.seed(job.seed)
        np.random.seed(job.seed)

    def _attribute_of_main(self, name: str) -> Any:
        if (found := self._scope.get(name, self)) is self:
            raise AttributeError(name)
        return found

    def run(self) -> None:
        for number, turn in enumerate(self._job.turns):
            slot = None if turn.slot is None else self._script.slots[turn.slot]
            test = None if turn.test is None else self._tests[turn.test]
            is_patient = self._timeouts < _PATIENCE
            seconds = self._limits.cpu_seconds * (1 if is_patient else _IMPATIENT_SHARE)
            self._tell(Began(number, seconds))
            facts = self._script.facts if test is None else test.facts
            self._link.reference = Reference(facts)
            try:
                if number in self._job.stopped:
                    raise Abandoned(self._job.stopped[number])
                verdict = self._test(test, seconds) if test else self._cell(turn, seconds)
            except Abandoned as abandoned:
                verdict = TurnResult(stop=abandoned.args[0])
            self._timeouts += verdict.stop == "timeout"
            if slot and not test:
                self._follow(slot)
            found = frozenset(self._link.found if facts is None else ())
            self._tell(replace(verdict, is_secret=self._is_secret, facts=found))

    def _cell(self, turn: Turn, seconds: float) -> TurnResult:
        if turn.cell is None:
            return TurnResult(True)
        try:
            with redirect_stdout(io.StringIO()):
                self._link.call(kernel.run_cell, turn.cell, seconds, self._script.prelude)
                drawn = self._link.call(kernel.pictures) if turn.cell in self._job.drawn else []
        except Abandoned:
            raise
        except BaseException as error:
            return TurnResult(error=getattr(type(error), "raised", None))
        finally:
            self._space.fetched.clear()
        pictures = drawn if type(drawn) is list else []
        return TurnResult(True, pictures=tuple(one for one in pictures if type(one) is bytes))

    def _follow(self, slot: Slot) -> None:
        """Do for this process what the master's cell does for the tests."""
        self._space.release(slot.released)
        self._scope = self._space
        for source in slot.shared:
            # A name that this leaves unbound is asked of the student.
            with suppress(Exception, Abandoned), redirect_stdout(io.StringIO()):
                exec(source, self._space)
                self._note_public(statements(source)[0])
            self._space.changed.clear()

    def _note_public(self, node: ast.stmt) -> None:
        if isinstance(node, DEFINITIONS) and not node.decorator_list:
            value = self._space[node.name]
            self._link.sender.public[id(value)] = node.name, value

    def _test(self, test: MasterTest, seconds: float) -> TurnResult:
        if not test.source.strip():
            return TurnResult(True)
        self._scope = self._space if test.style == "cell" else self._space.scope()
        try:
            self._link.call(kernel.begin, seconds, self._script.prelude)
            verdict = self._beside(test) if test.beside else self._outside(test)
        except Abandoned:
            raise
        except BaseException:  # The student's process failed at what only serves the test.
            raise Abandoned("crashed") from None
        return verdict

    def _outside(self, test: MasterTest) -> TurnResult:
        done: list[ast.stmt] = []

        def before(node: ast.stmt | None) -> None:
            self._note_changes()
            for earlier in done if test.style == "cell" and not self._is_hidden_now else ():
                self._repeat(earlier)
            lines = range(node.lineno, (node.end_lineno or 0) + 1) if node else ()
            self._is_hidden_now = not test.hidden_lines.isdisjoint(lines)
            self._is_secret |= self._is_hidden_now
            is_repeated = isinstance(node, (*DEFINITIONS, *IMPORTS))
            done[:] = statements(ast.unparse(node)) if node and is_repeated else []

        self._sent.clear()
        self._uses_files = self._job.shares_files and bool(USES_FILES.search(test.source))
        try:
            self._exchange_files()
            verdict = run_test(test, self._scope, self._script.answers, before, patch=self._patch)
            before(None)
            self._exchange_files()
        finally:
            self._note_changes()
            self._is_hidden_now = False
        # Again, as the test may have changed them in place since.
        self._unsent |= self._sent | dict.fromkeys(sorted(test.leaves & dict.keys(self._space)))
        self._send()
        return verdict

    def _patch(self, owner: Any, name: str, value: Any) -> None:
        """`np.linalg.solve = None` is meant for the student's code, which is to do without it."""
        if type(owner) is not ModuleType or owner.__name__ in ("sys", "__main__"):
            setattr(owner, name, value)
        else:
            is_original = getattr(owner, name, ...) is value
            self._link.call(kernel.patch, owner, name, *[value] * (not is_original))

    def _repeat(self, node: ast.stmt) -> None:
        """A public import or definition is the student's too, as it is in their own notebook."""
        binds = Names(node).binds
        for name in binds:
            self._unsent.pop(name, None)
        if not self._job.words.isdisjoint(binds) or "*" in binds or isinstance(node, ast.ClassDef):
            with suppress(Exception):
                self._link.call(kernel.run_source, ast.unparse(node))
                if isinstance(node, ast.ClassDef):
                    self._note_public(node)

    def _note_changes(self) -> None:
        """What a hidden region binds stays here, unless the student's code may rightly use it."""
        changed = self._space.changed
        for name in changed:
            may_see = not self._is_hidden_now or name in self._script.globals
            if may_see and name in self._job.words:
                self._unsent[name] = None
        changed.clear()

    @contextmanager
    def _around_a_call(self) -> Iterator[None]:
        self._note_changes()
        self._send()
        # The call may change any of them, but a large table is too slow to fetch each time.
        for name, value in list(self._space.fetched.items()):
            if type(value) is not Handle and _size(value) < _LARGEST_REFETCHED:
                del self._space.fetched[name]
        self._exchange_files()
        yield
        self._exchange_files()

    def _exchange_files(self) -> None:
        if self._uses_files:
            theirs = self._link.call(kernel.exchange_files, self._folder.changes())
            self._folder.write(theirs if type(theirs) is dict else {}, self._job.given_files)

    def _send(self) -> None:
        names, self._unsent = self._unsent, {}
        self._sent |= names
        values = {name: self._space[name] for name in names if name in dict.keys(self._space)}
        if not names:
            return
        try:
            self._link.call(kernel.bind, values, [name for name in names if name not in values])
        except Exception:  # One of them cannot cross, which need not stop the others.
            for name in values:
                with suppress(Exception):
                    self._link.call(kernel.bind, {name: values[name]}, [])

    def _beside(self, test: MasterTest) -> TurnResult:
        names = list(map(Names, statements(test.source)))
        reads = set[str]().union(*(one.reads for one in names))
        self._is_secret |= bool(test.hidden_lines)
        self._unsent |= dict.fromkeys(sorted(reads & dict.keys(self._space) - self._script.bound))
        self._send()
        answers = sorted(self._script.answers & reads)
        reply = self._link.call(kernel.run_beside, msgspec.msgpack.encode(test), answers)
        self._space.fetched.clear()
        if test.style == "cell":
            self._space.release(set[str]().union(*(one.binds for one in names)))
        return replace(msgspec.json.decode(reply, type=TurnResult), pictures=())


def _size(value: Any) -> int:
    size = getattr(value, "size", None)
    return size if type(size) is int else len(value) if hasattr(value, "__len__") else 1
