"""A learner's objects during one test. Plain values leave as copies, and the rest stay here."""

import builtins
import operator
import pickle
import random
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from typing import Any

import msgspec
import numpy as np

from grader.child import plots
from grader.child.calls import Interrupted, Origin, Printout, attempt, lineage
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.steps import (
    END,
    TIED_COPIES,
    Reply,
    Step,
    can_change,
    needing_gradients,
    overwrite,
)

_STEP = msgspec.msgpack.Decoder(Step)


class Objects:
    """`exchange` sends a reply to the test, and returns its next step."""

    def __init__(
        self,
        look_up: Callable[[str], Any],
        exchange: Callable[[Reply], bytes],
        limits: Limits,
        origin: Origin,
    ) -> None:
        self._look_up, self._exchange, self._limits, self._origin = (
            look_up,
            exchange,
            limits,
            origin,
        )
        self._kept: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._twins: dict[int, Any] = {}
        self._results: dict[int, Any] = {}
        self._graphs: dict[int, tuple[list[Any], list[Any]]] = {}
        self._steps = 0
        self._has_ended = False

    def serve(self, message: bytes) -> Any:
        """Until the test ends, or answers the call that the learner's code is waiting for."""
        while message != END:
            step = _STEP.decode(message)
            if step.verb == "answer":
                return self._decode(step.value)
            reply = self._take(step)
            message = END if self._has_ended else self._exchange(reply)
        self._has_ended = True
        raise Interrupted

    def serve_test(self, first: bytes) -> None:
        with suppress(Interrupted):
            self.serve(first)

    def _take(self, step: Step) -> Reply:
        if step.is_first:
            plots.begin()
            _seed_everything()
        printout = Printout(self._limits.output_chars)
        outcome, value = attempt(lambda: self._answer(step), self._origin, printout)
        return Reply(value, outcome.error, outcome.stop, outcome.printed)

    def _answer(self, step: Step) -> bytes:
        self._steps = number = self._steps + 1
        if step.updates:
            self._update(*self._decode(step.updates))
        arguments = self._decode(step.value)
        if step.verb == "as_plain":
            return wire.encode((arguments[0], number, {}), self._limits)
        before = {at: self._encode(one) for at, one in enumerate(arguments) if can_change(one)}
        torch = sys.modules.get("torch")
        with torch.set_grad_enabled(step.with_gradients) if torch else nullcontext():
            result = getattr(self, f"_{step.verb}")(*arguments)
        if outputs := needing_gradients(result):
            self._graphs[number] = needing_gradients(arguments), outputs
        if can_change(result):
            self._results[number] = result
            if len(self._results) > TIED_COPIES:
                del self._results[min(self._results)]
        changed = {at: arguments[at] for at in before if self._encode(arguments[at]) != before[at]}
        return wire.encode((result, number, changed), self._limits, self._refer)

    def _update(self, states: dict[str, Any], copies: dict[int, Any]) -> None:
        for number, copy in copies.items():
            overwrite(self._results.get(number), copy)
        setters = {"random": random.setstate, "numpy": np.random.set_state}
        for name, state in states.items():
            if name in setters:
                setters[name](state)
            elif torch := sys.modules.get(name):
                torch.set_rng_state(torch.from_numpy(state))

    def _call(self, function: Any, names: Sequence[str], *arguments: Any) -> Any:
        """The last arguments are given by keyword, one for each of `names`."""
        count = len(arguments) - len(names)
        return function(*arguments[:count], **dict(zip(names, arguments[count:], strict=True)))

    _beside = _call

    def _apply(self, name: str, *arguments: Any) -> Any:
        return (getattr(builtins, name, None) or getattr(operator, name))(*arguments)

    def _backward(self, number: int, gradients: list[Any]) -> list[Any]:
        inputs, outputs = self._graphs[number]
        sys.modules["torch"].autograd.backward(outputs, gradients, retain_graph=True)
        found = [tensor.grad for tensor in inputs]
        for tensor in inputs:
            tensor.grad = None
        return found

    _plots = staticmethod(plots.read)

    def _encode(self, value: Any) -> bytes:
        return wire.encode(value, None, self._refer)

    def _decode(self, data: bytes) -> Any:
        return wire.decode(data, resolve=self._resolve)

    def _refer(self, value: Any) -> Sequence[Any]:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._kept)
            self._kept.append(value)
        return self._numbers[id(value)], lineage(value)

    def _resolve(self, reference: Sequence[Any]) -> Any:
        match reference:
            case "handle", number:
                return self._kept[number]
            case "value", value:
                return value
            case "twin", number, pickled:  # It comes from the test, which is trusted here.
                if number not in self._twins:
                    self._twins[number] = pickle.loads(pickled)
                return self._twins[number]
        return self._twins.setdefault(reference[1], self._stub(reference[1]))

    def _stub(self, number: int) -> Callable[..., Any]:
        def function(*arguments: Any, **options: Any) -> Any:
            value = wire.encode((number, arguments, options), self._limits, self._refer)
            if self._has_ended:
                raise Interrupted
            return self.serve(self._exchange(Reply(value, is_callback=True)))

        return function


def _seed_everything() -> None:
    """So that no test's verdict depends on which tests ran before it."""
    random.seed(0)
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
