"""The starter: the solution's signatures and docstrings, and nothing of how it works."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from grader.course.assignment import LoadedAssignment
from grader.course.files import read_text
from grader.course.leaks import find_leak, is_public
from grader.errors import CourseError

_NUMPY = "import numpy as np"


@dataclass(frozen=True)
class Starter:
    docstring: str
    # Imports, constants and given helpers.
    preamble: str
    stubs: dict[str, str]
    # What the preamble defines, its imports apart.
    helpers: frozenset[str]

    @property
    def script(self) -> str:
        head = f"{self.docstring}\n\n{self.preamble}".strip()
        return "\n\n\n".join([head, *self.stubs.values()]) + "\n"


def make_starter(assignment: LoadedAssignment) -> Starter:
    """Refuses to make one that holds a graded answer."""
    cutter = _Cutter(assignment)
    body = cutter.tree.body
    by_name = {name: node for node in body for name in _bound(node)}
    for name in assignment.settings.given:
        if name.split(".")[0] not in by_name:
            raise CourseError(
                f"{assignment.files.solution} has no {name}, which is named in `given`."
            )
    stubs = {one.name: cutter.stub(by_name[one.name]) for one in assignment.exercises}
    given = [by_name[name] for name in assignment.settings.given if name in by_name]
    used = _names_in(ast.parse("\n".join(stubs.values()))) | {"annotations"}
    kept = []
    for node in reversed(body):
        is_plain = isinstance(node, ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign)
        if node in given or (is_plain and used & _bound(node)):
            kept.append(node)
            used |= _names_in(node)
    docstring = cutter.text(body[0]) if ast.get_docstring(cutter.tree) else ""
    own = (node for node in kept if not isinstance(node, ast.Import | ast.ImportFrom))
    helpers = frozenset().union(*map(_bound, own))
    starter = Starter(docstring, cutter.preamble(kept[::-1], used), stubs, helpers)
    _require_no_answer(assignment, starter, [by_name[name] for name in stubs])
    return starter


def read_demo(assignment: LoadedAssignment) -> str:
    path = assignment.files.folder / "demo.py"
    return read_text(path) if path.exists() else ""


def _require_no_answer(
    assignment: LoadedAssignment, starter: Starter, exercises: list[ast.stmt]
) -> None:
    given, tree = {*assignment.settings.given, *starter.helpers}, ast.parse(starter.script)
    texts = {
        "a docstring, a comment or a helper": starter.script,
        "the handout": assignment.handout,
        "the demo": read_demo(assignment),
    }
    for exercise in exercises:
        if leak := find_leak(exercise, given, tree, texts):
            raise CourseError(f"The starter of {assignment.name} would give away an answer: {leak}")


class _Cutter:
    def __init__(self, assignment: LoadedAssignment) -> None:
        self.assignment = assignment
        source = read_text(assignment.files.solution)
        self.lines, self.tree = source.split("\n"), ast.parse(source)

    def text(self, node: ast.stmt, last: ast.stmt | None = None) -> str:
        first = (getattr(node, "decorator_list", None) or [node])[0]
        return "\n".join(self.lines[first.lineno - 1 : (last or node).end_lineno])

    def preamble(self, kept: list[ast.stmt], used: set[str]) -> str:
        text, end = "", 0
        for node in kept:
            gap = 2 if hasattr(node, "body") else min(node.lineno - end - 1, 1)
            text, end = text + "\n" * (gap + 1) + self._needed(node, used), node.end_lineno or 0
        if _NUMPY in text:
            return text.strip()
        _, future, rest = text.rpartition("from __future__ import annotations")
        return f"{future}\n\n{_NUMPY}\n\n{rest.strip()}".strip()

    def _needed(self, node: ast.stmt, used: set[str]) -> str:
        if not isinstance(node, ast.ImportFrom):
            return self.text(node)
        names = [alias for alias in node.names if (alias.asname or alias.name) in used]
        return ast.unparse(ast.ImportFrom(node.module, names, node.level))

    def stub(self, node: ast.stmt) -> str:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or not ast.get_docstring(node):
            raise CourseError(
                f"{self.assignment.files.solution}, line {node.lineno}: write this with `def` or "
                "`class` and give it a docstring, which tells the student what to write."
            )
        head = self.text(node, node.body[0])
        if isinstance(node, ast.ClassDef):
            return "\n\n".join([head, *self._members(node)])
        indent = self.lines[node.body[0].lineno - 1][: node.body[0].col_offset]
        return f"{head}\n{indent}raise NotImplementedError"

    def _members(self, owner: ast.ClassDef) -> Iterator[str]:
        for node in owner.body:
            name = getattr(node, "name", "_")
            if f"{owner.name}.{name}" in self.assignment.settings.given:
                yield self.text(node)
            elif is_public(name):
                yield self.stub(node)


def _bound(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).split(".")[0] for alias in node.names}
    names = (name for name in ast.walk(node) if isinstance(name, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _names_in(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
