"""One run of one test: its side of the conversation with the learner's process."""

import builtins
import pickle
import random
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from types import FunctionType, MethodType, ModuleType
from typing import Any

import msgspec
import numpy as np

from grader.course.packing import is_authors, pack
from grader.limits import MIB, Limits
from grader.protocol import wire
from grader.protocol.compare import numbers_in
from grader.protocol.messages import Raised
from grader.protocol.steps import (
    TIED_COPIES,
    Reply,
    Step,
    Verb,
    can_change,
    needing_gradients,
    overwrite,
    parts,
)
from grader.testing.handles import Handle, State, state

# These are copied once and then live on in the learner's process, so they keep their place there.
_TWINS = (np.random.Generator, np.random.RandomState, random.Random, PurePath, type(...))
_MOST_OBSERVED, _LARGEST_OBSERVED = 8, 2000


class Ended(BaseException):
    """The test cannot go on. It is no `Exception`, so that the test does not catch it."""


class Session:
    """`objects` are the results that the reference gave as objects, and the arguments that it
    changed, each by its origin. Without them this is the reference's own run, which finds them.
    """

    def __init__(
        self,
        exchange: Callable[[bytes], Reply],
        limits: Limits,
        objects: Collection[str] | None,
        copies_back: bool,
    ) -> None:
        self._exchange, self._limits, self._objects = exchange, limits, objects
        self._copies_back = copies_back
        self.found: set[str] = set()
        # The learner changed an argument that the reference leaves alone.
        self.is_surprised = False
        # The first numbers that calls returned, by which a known mistake is recognised.
        self.observed: list[Any] = []
        self.rng: np.random.Generator | None = None
        self._handles: dict[int, Handle] = {}
        self._fresh: list[Handle] = []
        self._sent: dict[int, tuple[int, Any]] = {}
        self._functions: dict[int, Callable[..., Any]] = {}
        self._tied: dict[int, tuple[Any, bytes]] = {}
        self._states: dict[str, bytes] = {}
        self._is_first = True

    def ask(self, verb: Verb, origin: str, *arguments: Any) -> Any:
        torch = sys.modules.get("torch")
        with_gradients = not torch or torch.is_grad_enabled()
        step = Step(verb, self._encode(arguments), self._is_first, self._updates(), with_gradients)
        self._is_first = False
        reply = self._exchange(msgspec.msgpack.encode(step))
        while reply.is_callback:
            answer = Step("answer", self._encode(self._call_back(reply)))
            reply = self._exchange(msgspec.msgpack.encode(answer))
        sys.stdout.write(reply.printed)
        if reply.error:
            raise _exception(reply.error)
        match self._decode(reply.value):
            case (result, int(number), dict(changed)):
                self._copy_back(changed, arguments, origin)
                return self._received(result, number, arguments, origin, verb)
        raise Ended("crashed")

    def _received(
        self, result: Any, number: int, arguments: Sequence[Any], origin: str, verb: Verb
    ) -> Any:
        result = self._placed(result, origin)
        if verb == "call" and len(self.observed) < _MOST_OBSERVED:
            self._observe(result)
        if verb != "as_plain" and needing_gradients(result):
            from grader.testing.gradients import connected

            result = connected(
                result, arguments, lambda given: self.ask("backward", "", number, given)
            )
        if verb != "as_plain" and can_change(result) and len(sent := self._encode(result)) < MIB:
            self._tied[number] = result, sent
            if len(self._tied) > TIED_COPIES:
                del self._tied[next(iter(self._tied))]
        return result

    def _observe(self, result: Any) -> None:
        first = result[0] if type(result) is tuple and result else result
        if not any(type(part) is Handle for part in parts(first)):
            numbers = numbers_in(wire.decode(wire.encode(first), revive=False))
            if numbers is not None and 0 < numbers.size <= _LARGEST_OBSERVED:
                self.observed.append(numbers)

    def _placed(self, value: Any, origin: str) -> Any:
        """The value with each of its handles open or not, by where in the value it stands."""
        if type(value) is Handle:
            own = state(value)
            own.origin, own.is_open = origin, self._is_expected(origin)
            # So that `model.fit(X, y) is model` can hold.
            return self._handles.setdefault(own.number, value) if own.is_open else value
        if not self._fresh:
            return value
        if type(value) is tuple:
            return tuple(self._placed(item, f"{origin}[{at}]") for at, item in enumerate(value))
        if type(value) is list:
            return [self._placed(item, f"{origin}[]") for item in value]
        if type(value) is dict:
            return {key: self._placed(item, f"{origin}[]") for key, item in value.items()}
        return value

    def _is_expected(self, origin: str) -> bool:
        self.found.add(origin)
        return self._objects is None or origin in self._objects

    def _copy_back(self, changed: dict[Any, Any], arguments: Sequence[Any], origin: str) -> None:
        for at, argument in enumerate(arguments):
            if at in changed:
                is_expected = self._is_expected(where := f"{origin}!{at}")
                self.is_surprised |= not is_expected
                if is_expected or self._copies_back:
                    overwrite(argument, self._placed(changed[at], where))

    def _call_back(self, reply: Reply) -> Any:
        match self._decode(reply.value):
            case (int(number), tuple(arguments), dict(options)) if number in self._functions:
                arguments, options = self._placed((arguments, options), f"<function {number}>")
                return self._functions[number](*arguments, **options)
        raise Ended("crashed")

    def _updates(self) -> bytes:
        """What the test has done since its last step that the learner's code should see."""
        copies = {}
        for number, (copy, before) in self._tied.items():
            if (now := self._encode(copy)) != before:
                copies[number], self._tied[number] = copy, (copy, now)
        states = {name: now for name, now in _random_states().items() if self._is_new(name, now)}
        if states:
            # One draw from each, so that it shows if the test sets the same seed again.
            for draw in (random.random, np.random.random):
                draw()
            if torch := sys.modules.get("torch"):
                torch.rand(1)
            self._states = {name: pickle.dumps(now) for name, now in _random_states().items()}
        return self._encode((states, copies)) if states or copies else b""

    def _is_new(self, name: str, random_state: Any) -> bool:
        return self._states.get(name) != pickle.dumps(random_state)

    def _encode(self, value: Any) -> bytes:
        return wire.encode(value, None, self._refer)

    def _decode(self, data: bytes) -> Any:
        self._fresh.clear()
        try:
            return wire.decode(data, self._limits, resolve=self._resolve)
        except wire.WireError as error:
            raise Ended("result_limit" if isinstance(error, wire.TooLarge) else "crashed") from None

    def _resolve(self, reference: Sequence[Any]) -> Handle:
        number, lineage = reference
        if type(number) is not int or not lineage or not all(type(one) is str for one in lineage):
            raise wire.WireError("not a handle")
        self._fresh.append(Handle(State(self, number, lineage)))
        return self._fresh[-1]

    def _refer(self, value: Any) -> Sequence[Any]:
        if type(value) is Handle:
            return "handle", state(value).number
        number = self._sent.setdefault(id(value), (len(self._sent), value))[0]
        if isinstance(value, _TWINS) or type(value).__name__ == "Generator":
            # From the test's own generator, a learner could work out its other draws.
            rng = self.rng if value is self.rng else None
            twin = np.random.default_rng(rng.integers(2**63)) if rng else value
            return "twin", number, pickle.dumps(twin)
        if not is_authors(value) and (callable(value) or isinstance(value, ModuleType)):
            with suppress(TypeError):  # A library's module, class or function goes by its name.
                return "value", pack(value)
        if isinstance(value, FunctionType | MethodType | partial):
            self._functions[number] = value
            return "function", number
        raise TypeError(
            f"a {type(value).__name__} cannot be sent to the learner's code. Make it in their "
            "process with `beside(function, *arguments)`, and pass the handle that this returns."
        )


def _random_states() -> dict[str, Any]:
    states = {"random": random.getstate(), "numpy": np.random.get_state()}
    if torch := sys.modules.get("torch"):
        states["torch"] = torch.get_rng_state().numpy()
    return states


def _exception(raised: Raised) -> Exception:
    """The learner's exception as the nearest class that the test can know, under its own name."""
    base: type[Exception] = Exception
    for module, _, name in (entry.partition(":") for entry in reversed(raised.lineage[:12])):
        found = vars(sys.modules.get(module, builtins)).get(name)
        if isinstance(found, type) and issubclass(found, Exception) and not module.startswith("_"):
            base = found
    members = {"raised": raised, "__init__": Exception.__init__, "__str__": lambda _: raised.text}
    try:
        error: Exception = type(raised.kind.replace("\0", ""), (base,), members)(raised.text)
    except Exception:  # Such as an exception group, which takes other arguments.
        error = type("Error", (Exception,), members)(raised.text)
    return error
