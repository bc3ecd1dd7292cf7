"""What an assignment asks a student for, and how its exercises build on each other."""

import ast
import inspect
import re
import sys
from collections.abc import Collection, Iterable
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from grader.course.authoring import Exercise, Question
from grader.course.files import Files, read_text
from grader.course.packing import reached
from grader.loader.names import Names, leading_to
from grader.protocol.work import Wanted

if TYPE_CHECKING:
    from grader.course.assignment import LoadedAssignment


def wanted_for(assignment: "LoadedAssignment", item: Exercise | Question) -> Wanted:
    if isinstance(item, Question) or item.is_file:
        return Wanted(item.name, kind="answer" if isinstance(item, Question) else "file")
    value, plain = getattr(*assignment.owner(item.name)), Wanted(item.name)
    parameters = tuple(inspect.signature(value).parameters) if is_code(value) else ()
    plans = [plan for plan in item.checks if plan.is_test]
    tests = [one for plan in plans for one in (plan.function, *plan.arguments.fixtures.values())]
    used = (one for test in tests for one in (test, *reached(test)))
    words = {plain.top}.union(*(_words(getattr(one, "__code__", None)) for one in used))
    values = (one for plan in plans for case in plan.arguments.cases for one in case.values())
    words |= {one for one in values if isinstance(one, str)}  # As in `getattr(work, name)`.
    known = {name for module in assignment.modules for name in vars(module)}
    return Wanted(
        item.name,
        parameters[parameters[:1] == ("self",) :],
        (*assignment.settings.forbid, *item.forbid),
        "function" if is_code(value) else "variable",
        looks_up=tuple(sorted(words & known)) if tests else (),
        builds_on=tuple(item.builds_on) if tests or plain.method else (),
    )


def used_by(assignment: "LoadedAssignment", name: str) -> set[str]:
    """The other exercises that the solution's own answer to this one uses."""
    wanted, source = assignment.wanted[name], assignment.source
    others = [assignment.wanted[one.name] for one in assignment.exercises if one.name != name]
    if wanted.kind == "file":
        return set()
    if wanted.kind == "variable":
        text = source.texts[source.path_of(wanted.module) or ""]
        body = list(map(Names, ast.parse(text).body))
        reads = set[str]().union(*(body[at].reads for at in leading_to(wanted.top, body)))
        return {one.name for one in others if one.top in reads and one.kind != "file"}
    used = code_behind(assignment, name)
    return {
        one.name
        for one in others
        if assignment.reference(one.name) in used
        or (one.method and not wanted.method and assignment.owner(one.name)[0] in used)
    }


def code_behind(assignment: "LoadedAssignment", name: str) -> set[Any]:
    """The solution's functions and classes that an answer uses, and the methods of its class."""
    owner, found = assignment.owner(name)[0], [assignment.reference(name)]
    for method in found if isinstance(owner, type) else ():  # It grows as it is read.
        members = (getattr(owner, word, None) for word in _words(getattr(method, "__code__", None)))
        found += {one for one in members if inspect.isfunction(one)} - set(found)
    return set(found).union(*map(reached, found))


def libraries_of(modules: Iterable[ModuleType], files: Files) -> frozenset[str]:
    values: Collection[object] = [value for module in modules for value in vars(module).values()]
    names = (one.__name__ if isinstance(one, ModuleType) else _home(one) for one in values)
    found = {name.partition(".")[0] for name in names} - {"", "grader", "numpy"}
    found |= {"matplotlib"} if reads_plots(files) else set()
    return frozenset(n for n in found - sys.stdlib_module_names if not n.startswith("_"))


def reads_plots(files: Files) -> bool:
    paths = (path for path in files.folder.glob("*.py") if path.stem != "demo")
    return any(re.search(r"\bplots\(", read_text(path)) for path in paths)


def is_code(value: object) -> bool:
    """A fitted model may be callable too, but it is a value."""
    is_routine = inspect.isroutine(value) or inspect.isclass(value) or hasattr(value, "__wrapped__")
    return is_routine or (callable(value) and _home(value).startswith(("functools", "numpy")))


def _home(value: object) -> str:
    is_defined = inspect.isroutine(value) or inspect.isclass(value)
    return str(getattr(value if is_defined else type(value), "__module__", ""))


def _words(code: CodeType | None) -> set[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType)) if code else ()
    return set(code.co_names if code else ()).union(*map(_words, inner))
