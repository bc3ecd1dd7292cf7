"""The notebook's variables as a test sees them: its own, and behind those the student's."""

import builtins
import dis
import sys
import types
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from decimal import Decimal
from fractions import Fraction
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.notebook import kernel
from grader.notebook.tests import Abandoned
from grader.protocol.messages import Raised
from grader.protocol.recipes import Imported
from grader.protocol.steps import Verb
from grader.testing.handles import Handle, plain, state
from grader.testing.sending import Sender
from grader.testing.session import Ended, Session

# These look at or change the process that they are in, so a test gets the student's.
_OF_THE_PROCESS = (
    "matplotlib.pyplot",
    "pylab",
    "seaborn",
    "inspect",
    "dis",
    "unittest.mock",
    "mock",
)
_ABOUT_AN_OBJECT = ("callable", "hasattr", "vars", "dir", "id", "issubclass")
_BUILTIN_TYPES = {one.__name__: one for one in vars(types).values() if isinstance(one, type)}
_EXACT = {"fractions:Fraction": Fraction, "decimal:Decimal": Decimal}
_SIMPLE = (int, float, complex, str, ModuleType, np.generic, np.ufunc, types.BuiltinFunctionType)


class _Sender(Sender):
    """`public` are the master's functions and classes of which the student has a copy."""

    def __init__(self) -> None:
        super().__init__()
        self.public: dict[int, tuple[str, Any]] = {}

    def _refer(self, is_result: bool, value: Any) -> Sequence[Any]:
        if id(value) in self.public:
            return "value", Imported("__main__", (self.public[id(value)][0],))
        # A solver may call it a million times, which is too many to come back here for.
        if _is_a_formula(value) or (type(value) is type and value.__module__ == "__main__"):
            import cloudpickle  # type: ignore[import-untyped]

            with suppress(Exception):
                return "twin", self._number(value, pickled := cloudpickle.dumps(value)), pickled, []
        if type(value) is FunctionType and value.__module__ == "__main__":
            self.functions[self._number(value)] = value
            return "function", self._number(value)
        return super()._refer(is_result, value)

    def _stays_out(self, part: Any) -> bool:
        is_own = type(part) in (type, FunctionType) and part.__module__ == "__main__"
        return is_own or super()._stays_out(part)


def _is_a_formula(function: Any) -> bool:
    """It only computes from its arguments and from numbers, so a copy tells and changes nothing."""
    if type(function) is not FunctionType or function.__module__ != "__main__" or vars(function):
        return False
    steps = list(dis.get_instructions(function))
    names = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    space = function.__globals__
    used = [dict.get(space, name, vars(builtins).get(name, ...)) for name in names]
    used += [*(function.__defaults__ or ()), *(c.cell_contents for c in function.__closure__ or ())]
    acts = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "RAISE_VARARGS", "MAKE_FUNCTION")
    is_quiet = "print" not in names and not any(step.opname in acts for step in steps)
    return is_quiet and all(issubclass(type(one), _SIMPLE) for one in used)


class Link(Session):
    """One session for a whole notebook. Verdicts are the tools' own, so it doubts no value."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.sender: _Sender = _Sender()
        self.around_calls: Callable[[], AbstractContextManager[None]] = nullcontext

    def ask(self, verb: Verb, origin: str, *arguments: Any) -> Any:
        if verb == "as_plain" and (exact := _EXACT.get(state(arguments[0]).lineage[0])):
            return exact(str(self.ask("apply", f"{origin}.str", "str", *arguments))[:1000])
        with self.around_calls() if verb == "call" else nullcontext():
            return self._ask(verb, origin, *arguments)

    def _ask(self, verb: Verb, origin: str, *arguments: Any) -> Any:
        try:
            result = super().ask(verb, origin, *arguments)
        except Ended as ended:
            raise Abandoned(*ended.args) from None
        except Exception as error:
            raised: Raised | None = getattr(type(error), "raised", None)
            if raised and "builtins:Exception" not in raised.lineage:  # No `except Exception` here.
                if raised.kind == kernel.OutOfTime.__name__:
                    raise Abandoned("timeout") from None
                base = SystemExit if "builtins:SystemExit" in raised.lineage else BaseException
                raise type("Exit", (base,), {"raised": raised})(raised.text) from None
            raise
        is_no_list = verb == "as_plain" and "builtins:list" not in state(arguments[0]).lineage
        return _Items(result) if is_no_list and type(result) is list else result

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run a function of `kernel` or of a library in the student's process."""
        return self.ask("beside", f"<{function.__name__}>", function, [], *arguments)

    def vetted(self, value: Any, origin: str, arguments: Sequence[Any] = ()) -> Any:
        return value


class _Items(Sequence[Any]):
    """What a student's iterator gave. Like the iterator, it is no list and equals none."""

    def __init__(self, items: list[Any]) -> None:
        self._items = items

    def __getitem__(self, at: Any) -> Any:
        return self._items[at]

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<an iterator over {self._items!r}>"


class TestGlobals(dict[str, Any]):
    """It holds the tests' own names. Any other is fetched when it is read."""

    def __init__(self, link: Link, bound: Collection[str], imports: dict[str, str]) -> None:
        super().__init__(__name__="__main__")
        self._link, self._bound, self._imports = link, bound, imports
        self.fetched: dict[str, Any] = {}
        # Once the student has made one of the master's imports, they need not be asked again.
        self._imported: dict[str, Any] = {}
        # What a test has bound or deleted, which the student's code may have to see.
        self.changed: dict[str, None] = {}
        self._deleted: set[str] = set()
        super().__setitem__("__builtins__", _Builtins(self, link))

    def scope(self) -> "TestGlobals":
        """For a doctest, whose names end with it."""
        inner = TestGlobals(self._link, self._bound, self._imports)
        inner.update(dict.items(self))
        inner.fetched, inner._imported = self.fetched, self._imported
        return inner

    def release(self, names: Collection[str]) -> None:
        self._deleted.difference_update(names)
        for name in names:
            self.pop(name, None)

    def __missing__(self, name: str) -> Any:
        is_builtin = name in vars(builtins) and name not in self._bound
        if is_builtin or name in self._deleted or name.startswith("__"):
            raise KeyError(name)
        known = self._imported if name in self._imports else self.fetched
        if name not in known:
            try:
                value = self._link.ask("look_up", name, name)
            except NameError:
                raise KeyError(name) from None
            if name in self._imports:
                exec(self._imports[name], own := {"__builtins__": self["__builtins__"]})
                value = own[name]
            known[name] = value
        return known[name]

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._deleted.discard(name)
        self.changed[name] = None

    def __delitem__(self, name: str) -> None:
        self[name]
        self.pop(name, None)
        self.fetched.pop(name, None)
        self._deleted.add(name)
        self.changed[name] = None

    def keys(self) -> Any:
        theirs = (name for name in self._link.call(kernel.names) if type(name) is str)
        names = (name for name in theirs if not name.startswith("__") and name not in self._deleted)
        return dict.fromkeys([*super().keys(), *names]).keys()

    def __contains__(self, name: Any) -> bool:
        may_be_theirs = type(name) is str and not name.startswith("__")
        return super().__contains__(name) or (may_be_theirs and name in self.keys())

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


class _Builtins(dict[str, Any]):
    """Those that ask about an object get their answer from the student's object."""

    def __init__(self, space: TestGlobals, link: Link) -> None:
        super().__init__(vars(builtins))
        self._space, self._link = space, link
        self.update({name: self._forwarded(name) for name in _ABOUT_AN_OBJECT})
        self.update(type=_Type, isinstance=_isinstance, __import__=self._import, display=print)

    def __missing__(self, name: str) -> Any:
        return self._space[
            name
        ]  # A class's body looks here, and not in its globals' `__missing__`.

    def _forwarded(self, name: str) -> Callable[..., Any]:
        def function(*arguments: Any) -> Any:
            if not arguments:
                caller = sys._getframe(1).f_locals
                return caller if name == "vars" else sorted(caller.keys())
            if type(first := arguments[0]) is not Handle:
                return getattr(builtins, name)(*arguments)
            if not (own := state(first)).is_open:
                return getattr(builtins, name)(plain(first), *arguments[1:])
            return self._link.ask("apply", f"{own.origin}.{name}", name, *arguments)

        return function

    def _import(self, name: str, *arguments: Any) -> Any:
        listed = tuple(arguments[2] or ()) if len(arguments) > 2 else ()
        if {name, *(f"{name}.{one}" for one in listed)}.isdisjoint(_OF_THE_PROCESS):
            return __import__(name, *arguments)
        return self._link.ask("beside", f"<{name}>", __import__, [], name, None, None, listed)


def _isinstance(value: Any, classes: Any) -> bool:
    """A handle never passes for a NumPy or pandas object in their own code. Here it may."""
    if type(value) is Handle and (own := state(value)).is_open:
        each = classes if type(classes) is tuple else (classes,)
        named = (
            f"{one.__module__}:{one.__name__}"
            for one in each
            if type(one) is not Handle and isinstance(one, type)
        )
        if any(name in own.lineage for name in named):
            return True
    return isinstance(value, classes)


class _TypeOfType(type):
    def __call__(cls, *arguments: Any) -> Any:
        if len(arguments) != 1 or type(arguments[0]) is not Handle:
            return type(*arguments)
        own = state(arguments[0])
        module, _, name = own.lineage[0].partition(":")
        known = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        known = known or (module == "builtins" and _BUILTIN_TYPES.get(name))
        if isinstance(known, type) and module != "__main__":
            return known
        if own.is_open:
            return own.connection.ask("apply", f"{own.origin}.type", "type", arguments[0])
        return type(name.replace("\0", ""), (), {"__module__": module})

    def __instancecheck__(cls, value: Any) -> bool:
        if type(value) is Handle:
            return "builtins:type" in state(value).lineage
        return isinstance(value, type)

    def __eq__(cls, other: object) -> bool:
        return other is type or other is cls

    __hash__ = type.__hash__


class _Type(metaclass=_TypeOfType):
    """Python's `type`, which for a handle gives the class of the object behind it."""
