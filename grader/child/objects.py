"""A student's objects during one test. Plain values leave as copies, and the rest stay here."""

import builtins
import inspect
import io
import operator
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence, ValuesView
from contextlib import ExitStack, nullcontext, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.child import plots
from grader.child.calls import Interrupted, Origin, Printout, attempt, lineage
from grader.limits import Limits
from grader.protocol import gradients, wire
from grader.protocol.changes import RandomStates, can_change, fingerprint, overwrite
from grader.protocol.folders import Change, Folder
from grader.protocol.messages import Raised
from grader.protocol.steps import END, MOST_WARNINGS, TOO_LARGE, Reply, Step

_STEP = msgspec.msgpack.Decoder(Step)
# For each stream and step. Both must fit into one reply, however they are escaped.
_CAPTURED_CHARS = 16_000


@dataclass
class _Large:
    """A cache may be of any size or depth, so long as the test only passes it back."""

    value: Any


class Objects:
    """`exchange` sends a reply to the test, and returns its next step."""

    def __init__(
        self,
        look_up: Callable[[str], Any],
        exchange: Callable[[Reply], bytes],
        limits: Limits,
        origin: Origin,
    ) -> None:
        self._look_up, self._exchange = look_up, exchange
        self._limits, self._origin = limits, origin
        self._kept: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._twins: dict[int, Any] = {}
        self._results: dict[int, Any] = {}
        self._graphs: dict[int, tuple[list[Any], list[Any]]] = {}
        self._shared, self._random = gradients.SharedTensors(), RandomStates()
        # The tensors that need gradients in the message that is being read or written.
        self._tensors: list[Any] = []
        self._folder: Folder | None = None
        self._steps = 0
        self._has_called = self._has_ended = False

    def serve(self, message: bytes) -> Any:
        """Until the test ends, or answers the call that the student's code is waiting for."""
        while message != END:
            step = _STEP.decode(message)
            if step.verb == "answer":
                return self._read(step)
            reply = self._take(step)
            message = END if self._has_ended else self._exchange(reply)
        self._has_ended = True
        raise Interrupted

    def serve_test(self, first: bytes) -> None:
        with suppress(Interrupted):
            self.serve(first)
        if self._folder:
            self._folder.close()

    def _take(self, step: Step) -> Reply:
        if step.is_first:
            plots.begin()
            if torch := sys.modules.get("torch"):  # The test sends only the states that it has.
                torch.manual_seed(0)
        printout = Printout(self._limits.output_chars)
        out, err = io.StringIO(), io.StringIO()
        warned: list[Raised] = []

        def note(message: Warning | str, category: type[Warning], *_: object) -> None:
            if len(warned) < MOST_WARNINGS:
                warned.append(
                    Raised(category.__name__, str(message)[:500], lineage=lineage(category))
                )

        def answer() -> bytes:
            with ExitStack() as stack:
                if step.captures:
                    stack.callback(lambda: printout.write(out.getvalue() + err.getvalue()))
                    stack.enter_context(redirect_stdout(out))
                    stack.enter_context(redirect_stderr(err))
                if step.listens:
                    stack.enter_context(warnings.catch_warnings())
                    warnings.simplefilter("always")
                    warnings.showwarning = note  # type: ignore[assignment]
                return self._answer(step)

        outcome, value = attempt(answer, self._origin, printout)
        reply = Reply(value, outcome.error, outcome.stop, outcome.printed, warned=tuple(warned))
        return replace(reply, captured=(_start_of(out), _start_of(err))) if step.captures else reply

    def _read(self, step: Step) -> tuple[Any, list[Any]]:
        if step.updates:
            states, tensors, copies = wire.decode(step.updates, resolve=self._resolve)
            for name, state in states.items():
                self._random.set(name, state)
            for number, contents in tensors.items():
                self._shared.set(number, contents)
            for number, copy in copies.items():
                overwrite(self._results.get(number), copy)
        for number in step.untied:
            self._results.pop(number, None)
        for number in step.unlinked:
            self._graphs.pop(number, None)
        self._tensors = []
        return wire.decode(step.value, resolve=self._resolve), self._tensors

    def _answer(self, step: Step) -> bytes:
        self._steps = number = self._steps + 1
        arguments, received = self._read(step)
        inputs = gradients.as_inputs(received)
        own = ((at, one) for at, one in enumerate(arguments) if id(one) not in self._numbers)
        before = {at: fingerprint(one) for at, one in own if can_change(one)}
        torch = sys.modules.get("torch")
        with torch.set_grad_enabled(step.with_gradients) if torch else nullcontext():
            result = getattr(self, f"_{step.verb}")(*arguments)
        changed = {at: arguments[at] for at in before if fingerprint(arguments[at]) != before[at]}
        rest = number, changed, self._changes()
        try:
            reply, outputs = self._write((result, *rest))
        except wire.TooLarge:
            if step.verb == "as_plain":
                raise
            reply, outputs = self._write((self._within_limits(result), *rest))
        if outputs:
            self._graphs[number] = inputs, outputs
        if can_change(result) and step.verb != "as_plain":
            self._results[number] = result
        return reply

    def _within_limits(self, result: Any) -> Any:
        if type(result) is not tuple:
            return _Large(result)
        kept: list[Any] = []
        for item in result:
            try:
                self._write(((*kept, item),))
            except wire.TooLarge:
                item = _Large(item)
            kept.append(item)
        return tuple(kept)

    def _changes(self) -> tuple[Any, Any]:
        return self._random.changes(), self._shared.changes()

    def _write(self, value: Any) -> tuple[bytes, list[Any]]:
        self._tensors = []
        return wire.encode(value, self._limits, self._refer), self._tensors

    def _call(self, function: Any, names: Sequence[str], *arguments: Any) -> Any:
        """The last arguments are given by keyword, one for each of `names`."""
        count, self._has_called = len(arguments) - len(names), True
        return function(*arguments[:count], **dict(zip(names, arguments[count:], strict=True)))

    _beside = _call

    def _apply(self, name: str, *arguments: Any) -> Any:
        return (getattr(builtins, name, None) or getattr(operator, name))(*arguments)

    def _as_plain(self, value: Any) -> Any:
        """The objects that a container holds stay objects."""
        if gradients.is_tensor(value):
            return value.as_subclass(sys.modules["torch"].Tensor).clone()
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, list | tuple | Iterator | ValuesView):
            items = wire.bounded(value, self._limits)
            return tuple(items) if isinstance(value, tuple) else items
        return wire.decode(wire.encode(value, self._limits), revive=False)

    def _signature(self, function: Any) -> list[tuple[Any, ...]]:
        return [
            (one.name, int(one.kind), *[one.default] * (one.default is not one.empty))
            for one in inspect.signature(function).parameters.values()
        ]

    def _backward(self, number: int, given: list[Any]) -> list[Any]:
        return gradients.run_backward(*self._graphs[number], given)

    def _plots(self, *sources: Any) -> Any:
        return plots.read(sources, self._has_called)

    def _files(self, changes: Sequence[Change]) -> tuple[str, Sequence[Change]]:
        self._folder = self._folder or Folder()
        self._folder.apply(changes)
        return str(self._folder.root), self._folder.changes()

    def _refer(self, value: Any) -> Sequence[Any]:
        if gradients.is_tensor(value) and not value.is_leaf:
            self._tensors.append(value)
            return "tensor", gradients.values_of(value)
        bases = lineage(type(value))
        if type(value) is _Large:
            value, bases = value.value, TOO_LARGE
        elif isinstance(value, type) and issubclass(value, Exception):
            bases = ("builtins:type", *lineage(value))
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._kept)
            self._kept.append(value)
        return self._numbers[id(value)], " ".join(bases)

    def _resolve(self, reference: Sequence[Any]) -> Any:
        """What comes from the test is trusted here."""
        match reference:
            case "handle", number:
                return self._kept[number]
            case "value", value:
                return value
            case "tensor", values:
                self._tensors.append(values)
                return values
            case "shared", number, is_input, *first:
                if first:
                    is_parameter, contents = first
                    tensor = gradients.fill(contents[0], contents)
                    if is_parameter:
                        parameter = sys.modules["torch"].nn.Parameter(tensor, False)
                        tensor = gradients.fill(parameter, contents)
                    self._shared.add(number, tensor)
                self._tensors += [self._shared.tensors[number]] * is_input
                return self._shared.tensors[number]
        kind, number, *rest = reference
        if number not in self._twins:
            self._twins[number] = _unpickled(*rest) if kind == "twin" else self._stub(number)
            if kind == "iterator":
                self._twins[number] = iter(self._twins[number], object())
        return self._twins[number]

    def _stub(self, number: int) -> Callable[..., Any]:
        def function(*arguments: Any, **options: Any) -> Any:
            value, inputs = self._write((number, arguments, options, self._changes()))
            if self._has_ended:
                raise Interrupted
            answer, outputs = self.serve(self._exchange(Reply(value, is_callback=True)))
            result, backward, error = answer
            if error:
                raise getattr(builtins, error[0])(error[1])
            if outputs:
                gradients.link(inputs, outputs, backward)
            return result

        return function


def _start_of(stream: io.StringIO) -> str:
    return stream.getvalue()[:_CAPTURED_CHARS].encode(errors="replace").decode()


def _unpickled(pickled: bytes, inside: Sequence[Any]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, at: int) -> Any:
            return inside[at]

    return Unpickler(io.BytesIO(pickled)).load()
