"""A mistake that is declared as one edit to the solution, made into a function or a class."""

import ast
import inspect
import re
import sys
import textwrap
from functools import lru_cache
from typing import Any

from grader.course.authoring import Function, MistakeEdit
from grader.errors import CourseError

_DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)


def edited(reference: Any, edit: MistakeEdit) -> Function:
    """It is said to be defined where the edit is declared, so that messages point there."""
    where, source = f"{edit.file}, line {edit.line}", _source(reference)
    if (count := source.count(edit.old)) != 1:
        raise CourseError(
            f"{where}: {edit.old!r} occurs {count} times in the solution's {reference.__name__}. "
            "Quote a piece of its code that occurs once."
        )
    try:
        tree = ast.parse(source.replace(edit.old, edit.new))
    except SyntaxError as error:
        raise CourseError(f"{where}: the edited solution is not Python: {error.msg}.") from None
    for node in ast.walk(tree):
        vars(node).update(lineno=edit.line, end_lineno=edit.line, col_offset=0, end_col_offset=0)
    scope: dict[str, Any] = {**vars(sys.modules[reference.__module__]), "__name__": edit.module}
    exec(compile(tree, edit.file, "exec"), scope)
    function: Function = scope[reference.__name__]
    function.__name__ = f"the edit of {edit.old.strip()!r}"
    return function


@lru_cache(maxsize=1)
def _source(reference: Any) -> str:
    return _DOCSTRING.sub('""', textwrap.dedent(inspect.getsource(reference)))
