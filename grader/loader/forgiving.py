"""A second try at a definition whose default argument or decorator cannot be had here."""

import ast
import copy
from collections.abc import Callable
from typing import Any

from grader.loader import syntax

HELPER = "__default__"


class Unavailable:
    """A default argument that could not be worked out. Using it raises the reason."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def _fail(self, *_arguments: Any, **_options: Any) -> Any:
        raise self._error

    __getattr__ = __call__ = __getitem__ = __iter__ = __len__ = __bool__ = __array__ = _fail
    __float__ = __index__ = __neg__ = __lt__ = __le__ = __gt__ = __ge__ = __pow__ = _fail
    __add__ = __sub__ = __mul__ = __truediv__ = __matmul__ = _fail
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rmatmul__ = _fail


def default(evaluate: Callable[[], Any]) -> Any:
    try:
        return evaluate()
    except (Exception, SystemExit) as error:
        return Unavailable(error)


def rewritten(node: ast.stmt, is_lacking: Callable[[str], bool]) -> ast.stmt:
    """Drop the decorators of lacking libraries, and pass each default through `default`."""
    node = copy.deepcopy(node)
    for part in [node, *(node.body if isinstance(node, ast.ClassDef) else ())]:
        if isinstance(part, syntax.DEFINITIONS):
            part.decorator_list = [
                decorator
                for decorator in part.decorator_list
                if not is_lacking(syntax.root(getattr(decorator, "func", decorator)))
            ]
        if isinstance(part, syntax.FUNCTIONS):
            signature = part.args
            signature.defaults = [_deferred(value) for value in signature.defaults]
            signature.kw_defaults = [value and _deferred(value) for value in signature.kw_defaults]
    return ast.fix_missing_locations(node)


def _deferred(value: ast.expr) -> ast.expr:
    evaluate = ast.Lambda(ast.arguments([], [], None, [], [], None, []), value)
    return ast.copy_location(ast.Call(ast.Name(HELPER, ast.Load()), [evaluate], []), value)
