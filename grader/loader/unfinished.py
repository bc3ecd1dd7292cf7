"""Given code whose blanks have not been filled in. It is not attempted, rather than wrong."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress

from grader.loader.names import FUNCTIONS
from grader.loader.parse import Statement, does_nothing
from grader.loader.run import File


def is_unfinished(node: ast.AST) -> bool:
    """A function that still has a `raise NotImplementedError`, and no way to return."""
    if isinstance(node, FUNCTIONS) and not node.decorator_list:
        raises = (part for part in ast.walk(node) if isinstance(part, ast.Raise) and part.exc)
        with suppress(RecursionError):
            return any(does_nothing([part]) for part in raises) and _always_raises(node.body)
    return False


def _always_raises(body: Sequence[ast.stmt]) -> bool:
    for part in body:
        match part:
            case ast.Raise():
                return True
            case ast.If(_, one, other) if _always_raises(one) and _always_raises(other):
                return True
            case ast.For(body=inner) | ast.While(body=inner) if _always_raises(inner):
                return True
        leaves = ast.Return | ast.Yield | ast.Break | ast.Continue
        if any(isinstance(inner, leaves) for inner in ast.walk(part)):
            return False
    return False


def waits_for_a_blank(
    name: str, file: File, steps: Sequence[Statement], failures: Mapping[Statement, BaseException]
) -> bool:
    """Whether a variable lacks its value because of a blank on the way to it."""
    unwritten = [one for one in failures if isinstance(failures[one], NotImplementedError)]
    if binder := file.bound_by.get(name):
        # Such as `losses = []`, and then the loop that should fill it.
        later = set(file.statements[file.statements.index(binder) :])
        return any(one in later and f"for `{name}`" in one.source for one in unwritten)
    reads = set[str]().union(*(one.names.reads for one in steps))
    return any(one in steps for one in unwritten) or any(file.space.get(n) is ... for n in reads)
