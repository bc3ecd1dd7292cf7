"""Stand-ins for libraries that only draw, show progress or add speed. None affects a result."""

import math
import sys
from collections.abc import Iterable, Iterator
from opcode import opmap
from types import ModuleType
from typing import Any

import numpy as np


class Inert:
    """Accepts whatever is done with a figure, and does nothing."""

    def _itself(self, *_arguments: Any, **_options: Any) -> Any:
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __add__ = __sub__ = __mul__ = _itself

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __exit__(self, *_error: object) -> None:
        return None

    def __iter__(self) -> Iterator[Any]:
        # `fig, (left, right) = plt.subplots(1, 2)` must get as many as it asks for.
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * count if operation == opmap["UNPACK_SEQUENCE"] else [])


class Progress(Inert):
    """A progress bar that shows nothing."""

    def __init__(self, iterable: Iterable[Any] = (), *_arguments: Any, **_options: Any) -> None:
        self.iterable = iterable
        self.n = 0

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)

    @staticmethod
    def write(*_arguments: Any, **_options: Any) -> None:
        return None


class Library(Inert):
    """A module of which only `members` do anything. Its submodules are itself."""

    def __init__(self, members: dict[str, Any]) -> None:
        vars(self).update(members, __all__=list(members))


def _uncompiled(function: Any = None, *_arguments: Any, **_options: Any) -> Any:
    return function if callable(function) and not isinstance(function, Inert) else _uncompiled


def _counted(*bounds: int, **_options: Any) -> Progress:
    return Progress(range(*bounds))


class _Bars(Library):
    """`tqdm` names the package, its bar, and the bar of each submodule."""

    def __call__(self, *arguments: Any, **options: Any) -> Progress:
        return Progress(*arguments, **options)


_DRAWING = (
    "axhline axis axvline bar clf close colorbar contour contourf figure grid hist imshow legend "
    "plot savefig scatter semilogy show subplot subplots title xlabel xlim ylabel ylim "
    "display clear_output"
)
_DRAWERS = {
    *("matplotlib", "mpl_toolkits", "seaborn", "plotly", "bokeh", "altair", "livelossplot"),
    *("IPython", "ipywidgets", "google", "wandb"),
}


def library(package: str) -> Library | None:
    if package in _DRAWERS:
        return Library(dict.fromkeys(_DRAWING.split(), Inert()))
    if package == "pylab":
        members = {**dict.fromkeys(_DRAWING.split(), Inert()), "np": np, "plt": Inert()}
        for module in (np, np.random, np.linalg):
            members |= {name: getattr(module, name) for name in _pylab_names(module)}
        return Library(members)
    if package == "tqdm":
        return _Bars({"tqdm": Progress, "trange": _counted, "tnrange": _counted})
    if package == "numba":
        return Library({"jit": _uncompiled, "njit": _uncompiled, "prange": range})
    return None


def _pylab_names(module: ModuleType) -> set[str]:
    return set(module.__all__) & set(vars(module)) - {"abs", "bool", "max", "min", "pow", "round"}


# Names that a notebook has without an import.
NOTEBOOK_NAMES: dict[str, Any] = {"display": Inert(), "get_ipython": Inert(), "xrange": range}
# What `from course_utils import *` is taken to have brought, when that module is absent.
USUAL_IMPORTS: dict[str, Any] = {"np": np, "math": math, "plt": Inert()}
