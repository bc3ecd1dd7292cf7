"""Recipes for what is not plain data, so that it can cross to a child or into a kit."""

import __future__

import linecache
from collections.abc import Callable
from functools import cache, reduce
from importlib import import_module
from types import CodeType
from typing import Any

import numpy as np
from msgspec import Struct

MODULE = "course"


class Code(Struct, frozen=True):
    """One `def` or `class` statement that binds `name`, with the values that it refers to."""

    name: str
    source: str
    scope: dict[str, Any]
    defaults: tuple[Any, ...]
    keyword_defaults: dict[str, Any]

    def revive(self) -> Any:
        namespace = {"__name__": MODULE, **self.scope}
        exec(compiled(self.source), namespace)
        defined = namespace[self.name]
        if self.defaults or self.keyword_defaults:
            defined.__defaults__, defined.__kwdefaults__ = self.defaults, self.keyword_defaults
        return defined


class Imported(Struct, frozen=True):
    """An installed module, or something in it."""

    module: str
    path: tuple[str, ...] = ()

    def revive(self) -> Any:
        return reduce(getattr, self.path, import_module(self.module))


class Seeded(Struct, frozen=True):
    """A random generator."""

    seed: int

    def revive(self) -> Any:
        return np.random.default_rng(self.seed)


# The last is used. A process that runs a kit's tests adds one that explains a failed `assert`.
compilers: list[Callable[[str, str, int], CodeType]] = [
    lambda source, filename, flags: compile(source, filename, "exec", flags, dont_inherit=True)
]


@cache
def compiled(source: str) -> CodeType:
    filename = f"<course {hash(source):x}>"
    # A function in it may be sent on, which takes its source.
    linecache.cache[filename] = (0, None, source.splitlines(True), filename)
    return compilers[-1](source, filename, __future__.annotations.compiler_flag)
