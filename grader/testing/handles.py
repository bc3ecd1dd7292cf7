"""A student's object as a test sees it.

A handle is *open* only where the reference solution gave an object too. Anywhere else the test
expects a value, and would be fooled by an object that agrees with whatever it is asked. Such a
handle stands for the object's plain value, and apart from that can only be passed back.
"""

import copy
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from inspect import Parameter, Signature
from types import GeneratorType
from typing import Any, Protocol

import numpy as np

from grader.protocol.kinds import Opaque
from grader.protocol.steps import Verb
from grader.testing.reference import Reference

_FORWARDED_DUNDERS = (
    *("__name__", "__doc__", "__dict__"),
    *("__sklearn_clone__", "__sklearn_tags__", "__sklearn_is_fitted__"),
)
# What a student's object may not pass itself off as, since tests compare these as values.
_VALUE_PACKAGES = ("builtins", "numpy", "pandas", "scipy", "datetime", "grader")
_WITH_MIXINS = ("sklearn.", "torch.nn.modules.", "torch.optim.", "torch.utils.data.dataset")
# The methods of a parameter that act on the parameter itself, beside those that end in `_`.
_OF_THE_PARAMETER = ("detach", "backward", "retain_grad", "register_hook", "data_ptr")


class Doubt(BaseException):
    """The test fails. It is no `Exception`, so that the test does not catch it."""


class Connection(Protocol):
    reference: Reference

    def ask(self, verb: Verb, origin: str, *arguments: Any) -> Any:
        """`origin` names the result, as in `Model().fit()`."""

    def vetted(self, value: Any, origin: str) -> Any: ...


class State:
    """Apart from the handle, all of whose own attributes are the student's object's."""

    def __init__(self, connection: Connection, number: int, lineage: Sequence[str]) -> None:
        self.connection, self.number, self.lineage = connection, number, lineage
        self.origin, self.is_open = "", False
        self.plain: list[Any] = []
        # Why the test may make no use of the plain value.
        self.flaw = ""

    def does(self, what: str, holds: Callable[[], object] = lambda: True) -> bool:
        """Whether the test did this with the solution's object."""
        return self.is_open and self.connection.reference.did(f"{what} {self.origin}", holds)

    def forwards(self, what: str) -> bool:
        """Whether the student's object gets to do this. Else its plain value does, here."""
        is_value = self.connection.reference.is_value
        return self.does(what) or (self.is_open and not is_value(self.origin))


def state(handle: "Handle") -> State:
    found: State = object.__getattribute__(handle, "_state")
    return found


def plain(value: Any) -> Any:
    """The value that a handle's object is nearest to: a dict for a `Counter`, else `Opaque`."""
    if type(value) is not Handle:
        return type(value)(map(plain, value)) if type(value) in (list, tuple) else value
    own = state(value)
    if own.flaw:
        raise Doubt(own.flaw)
    if own.is_open or not own.plain:  # An iterator can be read only once.
        own.plain = [own.connection.ask("as_plain", own.origin, value)]
    if type(own.plain[0]) is Handle:
        raise Doubt(state(own.plain[0]).flaw or f"`{own.origin}` has no value.")
    return own.plain[0]


def _apply(name: str, origin: str, handle: "Handle", *arguments: Any) -> Any:
    own = state(handle)
    return own.connection.ask("apply", own.origin + origin, name, handle, *arguments)


def _found_empty(handle: "Handle") -> None:
    own = state(handle)
    plain(own.connection.vetted([], own.origin))


def _forward(function: Callable[..., Any], origin: str = "") -> Callable[..., Any]:
    name = function.__name__

    def method(handle: "Handle", *arguments: Any) -> Any:
        if not state(handle).forwards(name):
            return function(plain(handle), *arguments)
        result = _apply(name, origin or f".{name}", handle, *arguments)
        if function is len and not result:
            _found_empty(handle)
        return result

    return method


def _comparison(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    name = function.__name__

    def method(handle: "Handle", other: Any) -> Any:
        # Never with a plain value: the object would learn it, and could agree with it.
        is_pair = type(other) is Handle and state(other).is_open
        if is_pair and state(handle).does(name, lambda: isinstance(plain(handle), Opaque)):
            return _apply(name, f".{name}", handle, other)
        mine, theirs = plain(handle), plain(other)
        if isinstance(mine, Opaque) and function in (operator.eq, operator.ne):
            return (handle is other) == (function is operator.eq)
        return function(mine, theirs)

    return method


def _arithmetic(function: Callable[[Any, Any], Any], is_reflected: bool) -> Callable[..., Any]:
    name, order = function.__name__, -1 if is_reflected else 1

    def method(handle: "Handle", other: Any) -> Any:
        own = state(handle)
        if own.does(name, lambda: isinstance(plain(handle), Opaque)):
            origin = f"{own.origin}.{name}"
            return own.connection.ask("apply", origin, name, *(handle, other)[::order])
        return function(*(plain(handle), plain(other))[::order])

    return method


def _in_place(name: str) -> Callable[..., Any]:
    def method(handle: "Handle", other: Any) -> Any:
        is_open = state(handle).does(name)
        return _apply(name, "", handle, other) if is_open else NotImplemented

    return method


class Handle:
    def __init__(self, own: State) -> None:
        object.__setattr__(self, "_state", own)

    def __getattribute__(self, name: str) -> Any:
        own = state(self)
        if name == "__class__":
            return _library_class(own.lineage) if own.is_open else type(plain(self))
        if name == "__signature__" and own.is_open:
            return _signature(self)
        if name.startswith("__") and name not in _FORWARDED_DUNDERS:
            return object.__getattribute__(self, name)
        if name == "score" and own.does("score", lambda: own.lineage[0].startswith("sklearn.")):
            return _scorer(self)
        if not own.does(f"compute {name}", partial(_is_arithmetic, own, name)) and own.forwards(
            name
        ):
            return _apply("getattr", f".{name}", self, name)
        if isinstance(value := plain(self), Opaque):
            raise AttributeError(f"`{own.origin}` is {value.describe()}, and not a plain value")
        return getattr(value, name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        own = state(self)
        if not own.forwards("call"):
            raise TypeError(f"`{own.origin}` is not a function or a class")
        values = (*arguments, *options.values())
        return own.connection.ask("call", f"{own.origin}()", self, list(options), *values)

    def __iter__(self) -> Iterator[Any]:
        own = state(self)
        if not own.forwards("iter"):
            return (item for item in plain(self))
        return _items(self, own.origin, _apply("iter", ".iter", self))

    def __contains__(self, item: Any) -> bool:
        value = plain(self)
        return item in (list(self) if isinstance(value, Opaque) else value)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        value = plain(self)
        if isinstance(value, Opaque):
            raise TypeError(f"`{state(self).origin}` is {value.describe()}, and not an array")
        return np.asarray(value.detach() if hasattr(value, "detach") else value, dtype)

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        options = options or {}
        target = arguments[0] if arguments else options.get("tensor")
        values, named = plain(arguments), {key: plain(one) for key, one in options.items()}
        result = function(*values, **named)
        if type(target) is Handle and function.__name__.rstrip("_") + "_" == function.__name__:
            # Such as `nn.init.zeros_(model.bias)`.
            _apply("setattr", ".setattr", target, "data", result.detach())
            return target
        return result

    def __deepcopy__(self, memo: Any) -> Any:
        own = state(self)
        if not own.forwards("copy"):
            return copy.deepcopy(plain(self))
        return own.connection.ask("beside", own.origin, copy.deepcopy, [], self)

    def __enter__(self) -> Any:
        return _apply("getattr", ".enter", self, "__enter__")()

    def __exit__(self, *_: Any) -> None:
        """It is not told of an exception, which it could then swallow."""
        _apply("getattr", ".exit", self, "__exit__")(None, None, None)

    def __instancecheck__(self, instance: Any) -> bool:
        is_handle = type(instance) is Handle
        return is_handle and _apply("isinstance", ".isinstance", instance, self) is True

    def __repr__(self) -> str:
        own = state(self)
        if own.lineage[0].endswith((":function", ":method", ":type", ":module")):
            return own.origin.rpartition(".")[2]
        if own.is_open:
            return str(_apply("repr", ".repr", self))
        return own.origin if own.flaw else repr(plain(self))

    def __bool__(self) -> bool:
        value = _apply("bool", ".bool", self) if state(self).forwards("bool") else plain(self)
        if value is False and state(self).is_open:
            _found_empty(self)
        return not isinstance(value, Opaque) and bool(value)

    def __format__(self, spec: str) -> str:
        return format(plain(self), spec) if spec else str(self)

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
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or"):
    _function = getattr(operator, f"__{_name}__")
    setattr(Handle, f"__{_name}__", _arithmetic(_function, False))
    setattr(Handle, f"__r{_name}__", _arithmetic(_function, True))
    setattr(Handle, f"__i{_name}__", _in_place(f"i{_name}"))


def _items(handle: Handle, origin: str, iterator: Any) -> Iterator[Any]:
    connection, is_empty = state(handle).connection, True
    while True:
        try:
            item = connection.ask("apply", f"{origin}[]", "next", iterator)
        except StopIteration:
            break
        is_empty = False
        yield item
    if is_empty:
        _found_empty(handle)


def _signature(function: Handle) -> Signature:
    own = state(function)
    found = own.connection.ask("signature", f"{own.origin}.signature", function)
    return Signature(
        [
            Parameter(name, kind, default=next(iter(default), Parameter.empty))
            for name, kind, *default in found
        ]
    )


def _is_arithmetic(own: State, name: str) -> bool:
    """Such as `weight.allclose(expected)`, which must not be left to the student's object."""
    if "torch:Tensor" not in own.lineage or name.endswith("_") or name in _OF_THE_PARAMETER:
        return False
    return callable(getattr(sys.modules["torch"].Tensor, name, None))


def _scorer(model: Handle) -> Callable[..., Any]:
    """An estimator's own `score` would be shown the labels, and could answer as it liked."""
    from sklearn.metrics import accuracy_score, r2_score

    def score(X: Any, y: Any = None, **options: Any) -> Any:
        def own_score() -> Any:
            return _apply("getattr", ".score", model, "score")(X, y, **options)

        def agrees(metric: Any) -> bool:
            with suppress(Exception):
                return bool(np.isclose(metric(y, model.predict(X), **options), own_score()))
            return False

        for metric in (accuracy_score, r2_score):
            if state(model).does(metric.__name__, partial(agrees, metric)):
                return metric(y, model.predict(X), **options)
        return own_score()

    return score


def _library_class(lineage: Sequence[str]) -> type:
    """For `isinstance(model, nn.Module)`. Only what the test has imported already is looked at."""
    bases: list[type] = []
    for module, _, name in (entry.partition(":") for entry in lineage):
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None
        is_foreign = module.partition(".")[0] not in _VALUE_PACKAGES and not module.startswith("_")
        is_known = isinstance(found, type) and is_foreign and found.__module__ == module
        if is_known and not any(found in base.__mro__ for base in bases):
            bases.append(found)  # type: ignore[arg-type]
    own = lineage[0].partition(":")[2]
    if lineage[0] == "builtins:generator" or (len(bases) == 1 and bases[0].__name__ == own):
        return bases[0] if bases else GeneratorType
    # Deriving from a class runs its code, so the student may not choose just any.
    if all(base.__module__.startswith(_WITH_MIXINS) for base in bases):
        with suppress(Exception):
            return type(own, tuple(bases), {})
    return bases[0] if bases else Handle
