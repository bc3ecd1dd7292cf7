"""Spots a notebook variable that has a value, yet stands where an argument should."""

import ast
import re

from grader.loader import syntax
from grader.loader.causes import closest
from grader.loader.reach import Reach
from grader.loader.statement import Statement
from grader.protocol.work import Problem, Wanted

_DATA_NAMES = ("m", "n", "N", "X", "x", "Y", "y")


def suspicion(reach: Reach, wanted: Wanted) -> Problem | None:
    """A variable from outside that the function seems to read in place of an argument."""
    for link in reach.data:
        for user in reach.code:
            if user.statement.is_definition and link.name in user.statement.reads:
                problem = _stands_in(link.name, link.statement, user.statement, wanted)
                if problem and user.module is link.module:
                    return problem
    return None


def _stands_in(name: str, binder: Statement, user: Statement, wanted: Wanted) -> Problem | None:
    for function in ast.walk(user.node):
        if not isinstance(function, syntax.FUNCTIONS) or name in syntax.parameters(function):
            continue
        nodes = [n for part in function.body for n in ast.walk(part) if isinstance(n, ast.Name)]
        lines = [node.lineno for node in nodes if node.id == name]
        if not lines or "lambda" in binder.text:
            continue
        arguments = syntax.parameters(function)
        used = {"self", *(node.id for node in nodes)}
        unused = [argument for argument in arguments if argument not in used]
        is_size = re.search(r"\blen\(|\.shape|\.size|loadtxt|read_csv", binder.text)
        is_constant = name.lstrip("_").isupper() and len(name) > 1
        looks_like_data = name in _DATA_NAMES or is_size or name in wanted.parameters
        if (unused and not is_constant) or looks_like_data or closest(name, arguments):
            meant = closest(name, unused, 0) or closest(name, arguments)
            mend = f"Use the argument `{meant}`." if meant else "Work it out from the arguments."
            message = f"`{name}` is read from outside the function ({binder.place}). {mend}"
            return Problem("notebook_variable", message, user.passage.place(min(lines)))
    return None
