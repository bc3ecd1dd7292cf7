"""Which names a test gets from the student, and which it must not.

A test that took `assert_allclose` or `np` from the student's process could be handed anything. So
the tests' process runs the master's own imports and helpers, and asks only for the work.
"""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from grader.loader.dialects import parse_cell
from grader.loader.names import DEFINITIONS, FUNCTIONS, IMPORTS, Names
from grader.master.script import MasterTest, Script, Slot

# These change how a value is printed, or what can be imported.
_SETTING = re.compile(r"[\w.]*(set_printoptions|set_option|\.options\.|sys\.path\.)")
_FOR_TESTING = re.compile(r"test|assert")


@dataclass(eq=False)
class _Statement:
    node: ast.stmt
    slot: Slot
    # Students get it, whether in a cell that is given or around their answer.
    is_given: bool

    @cached_property
    def names(self) -> Names:
        return Names(self.node)

    @cached_property
    def source(self) -> str:
        return ast.unparse(self.node)


def statements(text: str) -> list[ast.stmt]:
    """A cell with a syntax error runs none."""
    try:
        return parse_cell(text).body
    except SyntaxError:
        return []


def plan(script: Script) -> Script:
    work = [one for slot in script.slots for one in _of(slot)]
    tested = [Names(node) for test in script.tests for node in statements(test.source)]
    needed = set[str]().union(*(names.reads for names in tested))
    shared = _shared(work, needed)
    answers = [one for one in work if one.slot.kind == "answer" and not one.names.imports]
    definitions = [one.names for one in work if isinstance(one.node, (*DEFINITIONS, *IMPORTS))]
    slots, by_tests = [], set[str]()
    for slot in script.slots:
        own = [one for one in work if one.slot is slot]
        others = [one.names for one in own if one not in shared]
        released = set[str]().union(*(names.binds | names.binds_later for names in others))
        # What a test has made, the student's cell may now change in place.
        released |= by_tests & set[str]().union(*(names.reads for names in others))
        later = [one for one in work if one.slot.number > slot.number]
        tests = tuple(replace(test, leaves=_leaves(test, later)) for test in slot.tests)
        made = (node for test in tests for node in statements(test.source))
        by_tests.update(
            *(Names(n).binds for n in made if not isinstance(n, (*FUNCTIONS, *IMPORTS)))
        )
        sources = tuple(one.source for one in own if one in shared)
        slots.append(
            replace(slot, shared=sources, released=frozenset(released & needed), tests=tests)
        )
    return replace(
        script,
        slots=tuple(slots),
        answers=frozenset(needed & set[str]().union(*(one.names.binds for one in answers))),
        bound=frozenset(needed & set[str]().union(*(one.names.binds for one in work))),
        globals=frozenset(vars(builtins)).union(*(one.reads | one.binds for one in definitions)),
        imports={
            name: one.source
            for one in work
            if isinstance(one.node, IMPORTS) and one not in shared
            for name, origin in one.names.imports.items()
            if name in needed and (isinstance(one.node, ast.Import) or _FOR_TESTING.search(origin))
        },
    )


def _of(slot: Slot) -> Iterator[_Statement]:
    given = {line.strip() for line in slot.starter.split("\n")}
    lines = slot.solution.split("\n")
    for node in statements(slot.solution) if slot.is_code and slot.kind != "test" else ():
        own = {line.strip() for line in lines[node.lineno - 1 : node.end_lineno]}
        yield _Statement(node, slot, own <= given)


def _shared(work: list[_Statement], needed: set[str]) -> set[_Statement]:
    """The statements for the tests' own process. What those read is added to `needed`."""
    candidates, known = [], set(vars(builtins))
    for one in work:
        if one.is_given and _can_be_shared(one, work, known):
            candidates.append(one)
            known |= one.names.binds
        else:
            known -= one.names.binds
    shared: set[_Statement] = set()
    while more := [
        one
        for one in candidates
        if one not in shared and (one.names.binds & (needed | {"*"}) or not one.names.binds)
    ]:
        shared.update(more)
        needed.update(*(one.names.reads for one in more))
    return shared


def _can_be_shared(one: _Statement, work: list[_Statement], known: set[str]) -> bool:
    if isinstance(one.node, IMPORTS):
        return True
    if one.slot.kind == "answer":
        return False
    if isinstance(one.node, FUNCTIONS):
        return not one.names.binds_later
    if not one.names.reads <= known:
        return False
    if not one.names.binds:
        return bool(_SETTING.match(one.source))
    # Data that only tests read, such as expected values. Any other may rightly be changed.
    is_fixed = isinstance(one.node, ast.Assign) and not re.search("rand|sample", one.source)
    return (
        is_fixed
        and one.slot.kind == "locked"
        and not any(other.names.reads & one.names.binds for other in work)
    )


def _leaves(test: MasterTest, later: list[_Statement]) -> frozenset[str]:
    unread = set[str]().union(*(Names(node).binds for node in statements(test.source)))
    found: set[str] = set()
    for names in (one.names for one in later if test.hidden_lines):
        found |= unread & names.reads
        unread -= names.binds
    return frozenset(found)
