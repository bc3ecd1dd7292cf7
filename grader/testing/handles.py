"""A learner's object as a test sees it.

A handle is *open* only where the reference solution gave an object too. Anywhere else the test
expects a value, and would be fooled by an object that agrees with whatever it is asked. Such a
handle stands for the object's plain value, and apart from that can only be passed back.
"""

import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from grader.protocol.kinds import Opaque
from grader.protocol.steps import Verb

_FORWARDED_DUNDERS = ("__name__", "__doc__", "__dict__")
# What a learner's object may not pass itself off as, since tests compare these as values.
_VALUE_PACKAGES = ("builtins", "numpy", "pandas", "scipy", "datetime", "grader", "_pytest")


class Connection(Protocol):
    def ask(self, verb: Verb, origin: str, *arguments: Any) -> Any:
        """`origin` names the result, as in `Model().fit()`."""


class State:
    """Apart from the handle, all of whose own attributes are the learner's object's."""

    def __init__(self, connection: Connection, number: int, lineage: Sequence[str]) -> None:
        self.connection, self.number, self.lineage = connection, number, lineage
        self.origin, self.is_open = "", False
        self.plain: list[Any] = []


def state(handle: "Handle") -> State:
    found: State = object.__getattribute__(handle, "_state")
    return found


def plain(value: Any) -> Any:
    """The value that a handle's object is nearest to: a dict for a `Counter`, else `Opaque`."""
    if type(value) is not Handle:
        return type(value)(map(plain, value)) if type(value) in (list, tuple) else value
    own = state(value)
    if own.is_open or not own.plain:  # An iterator can be read only once.
        own.plain = [own.connection.ask("as_plain", own.origin, value)]
    return own.plain[0]


def _apply(name: str, origin: str, handle: "Handle", *arguments: Any) -> Any:
    own = state(handle)
    return own.connection.ask("apply", own.origin + origin, name, handle, *arguments)


def _forward(function: Callable[..., Any], origin: str = "") -> Callable[..., Any]:
    def method(handle: "Handle", *arguments: Any) -> Any:
        if state(handle).is_open:
            return _apply(function.__name__, origin or f".{function.__name__}", handle, *arguments)
        return function(plain(handle), *arguments)

    return method


def _comparison(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def method(handle: "Handle", other: Any) -> Any:
        if type(other) is Handle and state(handle).is_open and state(other).is_open:
            return _apply(function.__name__, f".{function.__name__}", handle, other)
        mine, theirs = plain(handle), plain(other)
        if isinstance(mine, Opaque) and function in (operator.eq, operator.ne):
            return function is operator.ne
        return function(mine, theirs)

    return method


def _arithmetic(function: Callable[[Any, Any], Any], is_reflected: bool) -> Callable[..., Any]:
    def method(handle: "Handle", other: Any) -> Any:
        own, order = state(handle), -1 if is_reflected else 1
        value = plain(handle)
        if own.is_open and (isinstance(value, Opaque) or type(other) is Handle):
            origin = f"{own.origin}.{function.__name__}"
            return own.connection.ask("apply", origin, function.__name__, *(handle, other)[::order])
        return function(*(value, plain(other))[::order])

    return method


class Handle:
    def __init__(self, own: State) -> None:
        object.__setattr__(self, "_state", own)

    def __getattribute__(self, name: str) -> Any:
        own = state(self)
        if name == "__class__":
            return _library_class(own.lineage) if own.is_open else type(plain(self))
        if name.startswith("__") and name not in _FORWARDED_DUNDERS:
            return object.__getattribute__(self, name)
        if own.is_open:
            return _apply("getattr", f".{name}", self, name)
        if isinstance(value := plain(self), Opaque):
            raise AttributeError(f"{value.describe()} stands where a plain value is expected")
        return getattr(value, name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        own = state(self)
        if not own.is_open:
            raise TypeError(f"{own.origin} is not a function or a class")
        values = (*arguments, *options.values())
        return own.connection.ask("call", f"{own.origin}()", self, list(options), *values)

    def __iter__(self) -> Iterator[Any]:
        if not state(self).is_open:
            yield from plain(self)
            return
        iterator = _apply("iter", ".iter", self)
        while type(iterator) is Handle:
            try:
                yield next(iterator)
            except StopIteration:
                return

    def __contains__(self, item: Any) -> bool:
        value = plain(self)
        return item in (list(self) if isinstance(value, Opaque) else value)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        value = plain(self)
        if isinstance(value, Opaque):
            raise TypeError(f"{value.describe()} stands where an array is expected")
        return np.asarray(value.detach() if hasattr(value, "detach") else value, dtype)

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        if function.__name__.endswith("_") and not function.__name__.endswith("__"):
            raise TypeError(f"call {function.__name__} as a method, or through `beside`")
        return function(*plain(arguments), **{k: plain(v) for k, v in (options or {}).items()})

    def __instancecheck__(self, instance: Any) -> bool:
        is_handle = type(instance) is Handle
        return is_handle and _apply("isinstance", ".isinstance", instance, self) is True

    def __repr__(self) -> str:
        own = state(self)
        if own.lineage[0].endswith((":function", ":method", ":type", ":module")):
            return own.origin.rpartition(".")[2]
        return str(_apply("repr", ".repr", self) if own.is_open else repr(plain(self)))

    def __bool__(self) -> bool:
        value = _apply("bool", ".bool", self) if state(self).is_open else plain(self)
        return not isinstance(value, Opaque) and bool(value)

    def __hash__(self) -> int:
        return state(self).number

    __setattr__, __delattr__ = _forward(setattr), _forward(delattr)
    __getitem__, __setitem__ = _forward(operator.getitem, "[]"), _forward(operator.setitem)
    __delitem__, __next__ = _forward(operator.delitem), _forward(next, "[]")
    __len__, __str__, __abs__ = _forward(len), _forward(str), _forward(abs)
    __float__, __int__, __round__ = _forward(float), _forward(int), _forward(round)
    __neg__, __index__ = _forward(operator.neg), _forward(operator.index)


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Handle, f"__{_name}__", _comparison(getattr(operator, _name)))
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"):
    setattr(Handle, f"__{_name}__", _arithmetic(getattr(operator, _name), False))
    setattr(Handle, f"__r{_name}__", _arithmetic(getattr(operator, _name), True))


def _library_class(lineage: Sequence[str]) -> type:
    """For `isinstance(model, nn.Module)`. Only what the test has imported already is looked at."""
    for module, _, name in (entry.partition(":") for entry in lineage):
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None
        is_foreign = module.partition(".")[0] not in _VALUE_PACKAGES and not module.startswith("_")
        if isinstance(found, type) and is_foreign and found.__module__ == module:
            return found
    return Handle
