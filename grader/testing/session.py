"""One run of one test: its side of the conversation with the student's process."""

import builtins
import random
import sys
import warnings
import weakref
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import msgspec
import numpy as np

from grader.limits import Limits
from grader.protocol import gradients, wire
from grader.protocol.cells import objects, require
from grader.protocol.changes import CONTAINERS, RandomStates, can_change, digest, overwrite, parts
from grader.protocol.compare import numbers_in
from grader.protocol.kinds import Opaque
from grader.protocol.messages import MOST_BASES, Raised
from grader.protocol.steps import MOST_WARNINGS, TOO_LARGE, Reply, Step, Verb
from grader.testing.alignment import watch_alignment
from grader.testing.copies import Originals, Ties
from grader.testing.files import Mirror
from grader.testing.handles import Doubt, Handle, State, state
from grader.testing.reference import Reference
from grader.testing.sending import Sender

_MOST_OBSERVED, _LARGEST_OBSERVED = 8, 2000
_MOST_PRINTED = 2000
# In a strict run, it stands for an entry that the solution's dict had and the student's lacks.
_ABSENT = object()


class Ended(BaseException):
    """The test cannot go on. It is no `Exception`, so that the test does not catch it."""


class Session:
    """`objects` is what the reference's run `found`. Without it, this is that run.

    A student's run is *surprised* by what could fool the test: see `Reference`. Without
    `copies_back` it is strict, and lets the test make no use of such a thing.
    """

    def __init__(
        self,
        exchange: Callable[[bytes], Reply],
        limits: Limits,
        objects: Collection[str] | None,
        copies_back: bool,
    ) -> None:
        self._exchange, self._limits, self._is_strict = exchange, limits, not copies_back
        self.reference, self.sender, self.originals = Reference(objects), Sender(), Originals()
        self.is_surprised = False
        # The first numbers that calls returned, by which a known mistake is recognised.
        self.observed: list[Any] = []
        self._handles: dict[int, Handle] = {}
        self._exceptions: dict[str, type[Exception]] = {}
        self._ties, self._random = Ties(), RandomStates()
        self._unlinked: list[int] = []
        # The tensors that need gradients in the reply that is being read.
        self._tensors: list[Any] = []
        self._has_handles, self._is_first = False, True
        self._has_absent = False
        # For `capsys` and `tmp_path`.
        self.captures = False
        self.mirror: Mirror | None = None

    @property
    def found(self) -> set[str]:
        return self.reference.found

    def ask(self, verb: Verb, origin: str, *arguments: Any) -> Any:
        if not self.mirror or verb not in ("call", "beside"):
            return self._step(verb, origin, *arguments)
        swap = partial(self._step, "files", "tmp_path")
        self.mirror.keep_in_step(swap, has_run=False)
        try:
            result = self._step(verb, origin, *map(self.mirror.translated, arguments))
            return self.mirror.returned(result)
        finally:
            self.mirror.keep_in_step(swap, has_run=True)

    def _step(self, verb: Verb, origin: str, *arguments: Any) -> Any:
        reply, inputs = self._send(verb, arguments)
        while reply.is_callback:
            reply, _ = self._send("answer", self._call_back(reply, origin))
        self._repeat(reply)
        if reply.error:
            raise self._exception(reply.error, verb, origin)
        match self._decode(reply.value):
            case (result, int(number), dict(changed), (dict(states), dict(tensors))), outputs:
                if outputs:
                    backward = partial(self.ask, "backward", "<gradients>", number)
                    weakref.finalize(backward, self._unlinked.append, number)
                    gradients.link(inputs, outputs, backward)
                if verb == "call" and len(self.observed) < _MOST_OBSERVED:
                    self._observe(result)
                is_tied = can_change(result) and verb != "as_plain"
                result = self._placed(result, origin)
                if verb not in ("plots", "backward", "files"):
                    result = self.vetted(result, origin, arguments * (verb == "call"))
                if is_tied:
                    self._ties.add(number, result)
                with _or_crashed():
                    self._follow(states, tensors, origin)
                    self._copy_back(changed, arguments, origin)
                return result
        raise Ended("crashed")

    def _repeat(self, reply: Reply) -> None:
        """What the student's code printed and warned of happens again here, for the test to see."""
        out, err = reply.captured or (reply.printed[:_MOST_PRINTED], "")
        sys.stdout.write(out)
        sys.stderr.write(err * self.captures)
        for one in reply.warned[:MOST_WARNINGS]:
            category = self._exception_class(one.lineage or ["builtins:UserWarning"])
            known = _derived(one.kind, [category], {"__init__": Exception.__init__})(one.text)
            if isinstance(known, Warning):
                warnings.warn_explicit(known, type(known), "work", 0)

    def _send(self, verb: Verb, value: Any) -> tuple[Reply, list[Any]]:
        sendable = _without_absent if self._has_absent else lambda same: same
        data, inputs = self.sender.encode(sendable(value), is_result=verb == "answer")
        copies, untied = self._ties.changes()
        changes = self._random.changes(), self.sender.shared.changes(), sendable(copies)
        updates = self.sender.encode(changes)[0] if any(changes) else b""
        torch = sys.modules.get("torch")
        with_gradients = not torch or torch.is_grad_enabled()
        unlinked = [self._unlinked.pop() for _ in range(len(self._unlinked))]
        listens = verb in ("call", "beside") and _heeds_warnings()
        rest = self._is_first, updates, with_gradients, untied, unlinked, self.captures, listens
        data, self._is_first = msgspec.msgpack.encode(Step(verb, memoryview(data), *rest)), False
        return self._exchange(data), inputs

    def _observe(self, result: Any) -> None:
        first = result[0] if type(result) is tuple and result else result
        is_small = np.prod(first.shape) <= _LARGEST_OBSERVED if type(first) is np.ndarray else True
        if is_small:
            numbers = numbers_in(
                wire.decode(
                    wire.encode(first, None, _as_object),
                    revive=False,
                    resolve=lambda found: found[0],
                )
            )
            if numbers is not None and 0 < numbers.size <= _LARGEST_OBSERVED:
                self.observed.append(numbers)

    def _placed(self, value: Any, origin: str) -> Any:
        """The value with each of its handles open or not, by where in the value it stands."""
        if type(value) is not Handle:
            self.reference.is_value(origin, value is not None)
            if type(value) is np.ndarray and value.dtype == object and self._has_handles:
                items = (self._placed(item, f"{origin}[]") for item in value.flat)
                return objects(items).reshape(value.shape)
            if type(value) not in CONTAINERS:
                return value
            if _is_flat(value):
                self.reference.is_value(f"{origin}[]", bool(value))
                return value
            return _mapped(value, lambda item: self._placed(item, f"{origin}[]"))
        own = state(value)
        own.origin = origin
        own.is_open = tuple(own.lineage) != TOO_LARGE and self.reference.is_object(origin)
        self.reference.is_value(origin, not own.is_open or "torch:Tensor" in own.lineage)
        if (
            own.is_open
            and own.lineage[0] == "builtins:type"
            and "builtins:Exception" in own.lineage
        ):
            return self._exception_class(own.lineage[1:])
        # So that `model.fit(X, y) is model` can hold.
        known = self._handles.setdefault(own.number, value) if own.is_open else value
        state(known).origin = origin
        return known

    def vetted(self, value: Any, origin: str, arguments: Sequence[Any] = ()) -> Any:
        """In a strict run, a part that could fool the test can only be passed back."""
        watch_alignment(self.reference)  # This value may be the first that needed pandas.
        flaws = self.reference.flaws(value, origin, partial(_call_key, arguments))
        absent = self.reference.absent(value, origin)
        self.is_surprised |= bool(flaws or absent)
        self._has_absent |= bool(absent) and self._is_strict

        def unusable(part: Any, plain: Any, flaw: str) -> Handle:
            own = State(self, -1, TOO_LARGE)
            subject = f"`{origin}`" if part is value else f"A part of `{origin}`"
            own.origin, own.plain, own.flaw = origin, [plain], f"{subject} {flaw}."
            return Handle(own)

        def guarded(part: Any) -> Any:
            if id(part) in flaws:
                return unusable(part, part, flaws[id(part)])
            names = sorted(absent.get(id(part), ()))
            added = {name: unusable(part, _ABSENT, f"has no key {name!r}") for name in names}
            kept = _mapped(part, guarded) if type(part) in CONTAINERS else part
            return kept | added if added else kept

        return guarded(value) if (flaws or absent) and self._is_strict else value

    def _accepts(self, change: Any, where: str) -> bool:
        is_expected = self.reference.did(f"change {where}")
        is_sound = not self.reference.flaws(change, where, str)
        self.is_surprised |= not (is_expected and is_sound)
        return (is_expected and is_sound) or not self._is_strict

    def _copy_back(self, changed: dict[Any, Any], arguments: Sequence[Any], origin: str) -> None:
        for at, argument in enumerate(arguments):
            if at in changed and self._accepts(changed[at], where := f"{origin}!{at}"):
                self.originals.keep(argument)
                overwrite(argument, self._placed(changed[at], where))

    def _follow(self, states: dict[Any, Any], tensors: dict[Any, Any], origin: str) -> None:
        for name, new in states.items():
            # A student who could choose the state could choose the test's next inputs.
            if self.reference.did(f"draw {digest(new)}"):
                self._random.set(name, new)
            else:
                _draw_from(name)  # So that it shows if the test sets the same seed again.
                self._random.changes()
        for number, (values, gradient, needs_gradient) in tensors.items():
            tensor = self.sender.shared.tensors[number]
            require(
                gradients.is_tensor(values)
                and not any(type(one) is Handle for one in (gradient, needs_gradient))
            )
            if not (values.equal(tensor.detach()) or self._accepts(values, f"{origin}!t{number}")):
                values = tensor.detach()
            if gradient is not None and not self._accepts(gradient, f"{origin}!g{number}"):
                gradient = None
            self.originals.keep(tensor)
            self.sender.shared.set(number, (values, gradient, needs_gradient))

    def _call_back(self, reply: Reply, origin: str) -> tuple[Any, Any, Any]:
        """The function's result, how to differentiate that, and the exception that it raised."""
        match self._decode(reply.value):
            case (
                int(number),
                tuple(arguments),
                dict(options),
                (dict(states), dict(tensors)),
            ), received if number in self.sender.functions:
                with _or_crashed():
                    self._follow(states, tensors, origin)
                    inputs = gradients.as_inputs(received)
            case _:
                raise Ended("crashed")
        function = self.sender.functions[number]
        where = f"<{getattr(function, '__name__', 'function').strip('<>')}'s argument>"
        try:
            result = function(
                *(self.vetted(self._placed(one, where), where) for one in arguments),
                **{
                    key: self.vetted(self._placed(one, where), where)
                    for key, one in options.items()
                },
            )
        except AssertionError:
            raise  # It is the test's verdict, which the student's code may neither read nor catch.
        except Exception as error:
            base = next(one for one in type(error).__mro__ if one.__module__ == "builtins")
            return None, None, (base.__name__, str(error))
        outputs = [one for one in parts(result) if gradients.is_tensor(one) and not one.is_leaf]
        return result, partial(gradients.run_backward, inputs, outputs) if outputs else None, None

    def _decode(self, data: bytes) -> tuple[Any, list[Any]]:
        self._tensors, self._has_handles = [], False
        try:
            return wire.decode(data, self._limits, resolve=self._resolve), self._tensors
        except wire.WireError as error:
            raise Ended("result_limit" if isinstance(error, wire.TooLarge) else "crashed") from None

    def _resolve(self, reference: Sequence[Any]) -> Any:
        number, content = reference
        if type(number) is str:
            require(gradients.is_tensor(content) and not content.requires_grad)
            require(content.is_floating_point() or content.is_complex())
            self._tensors.append(content)
            return content
        require(type(number) is int and type(content) is str)
        self._has_handles = True
        return Handle(State(self, number, content.split(" ", MOST_BASES + 1)))

    def _exception(self, raised: Raised, verb: Verb, origin: str) -> Exception:
        lineage = raised.lineage
        # It would quietly end a `map` or a `zip` in the test, with all the assertions to come.
        ends_loops = verb != "apply" and "builtins:StopIteration" in lineage
        if ends_loops and not self.reference.did(f"stop {origin}"):
            lineage = ()
        base = self._exception_class(lineage or ["work:Error"])
        members = {
            "raised": raised,
            "__init__": Exception.__init__,
            "__str__": lambda _: raised.text,
        }
        return _derived(raised.kind, [base], members)(raised.text)

    def _exception_class(self, lineage: Sequence[str]) -> type[Exception]:
        """A library's own class where the test has imported it, and else one of the same name."""
        bases: list[type[Exception]] = []
        for entry in reversed(lineage[:MOST_BASES]):
            module, _, name = entry.partition(":")
            found = vars(sys.modules.get(module, builtins)).get(name)
            if not isinstance(found, type) or module.startswith("_"):
                key = " ".join([name, *(base.__name__ for base in bases)])
                found = self._exceptions.setdefault(key, _derived(name, bases, {}))
            if issubclass(found, Exception):
                bases = [found, *(base for base in bases if not issubclass(found, base))]
        return bases[0] if len(bases) == 1 else _derived("Error", bases, {})


def _derived(name: str, bases: Sequence[type], members: dict[str, Any]) -> type[Exception]:
    try:
        found: type[Exception] = type(name, tuple(bases) or (Exception,), members)
        found.__new__(found, "")
        return found
    except Exception:  # Such as an exception group, which takes other arguments.
        return type("Error", (Exception,), members)


@contextmanager
def _or_crashed() -> Iterator[None]:
    """For what fails only if a reply was forged."""
    try:
        yield
    except (Exception, Doubt):
        raise Ended("crashed") from None


def _is_flat(container: Any) -> bool:
    items = container.values() if type(container) is dict else container
    return {Handle, *CONTAINERS}.isdisjoint(map(type, items))


def _mapped(container: Any, function: Callable[[Any], Any]) -> Any:
    if type(container) is dict:
        return {key: function(item) for key, item in container.items()}
    return type(container)(map(function, container))


def _without_absent(value: Any) -> Any:
    """A cache goes back as it came."""

    def is_absent(item: Any) -> bool:
        return type(item) is Handle and any(one is _ABSENT for one in state(item).plain)

    if type(value) is dict:
        value = {key: item for key, item in value.items() if not is_absent(item)}
    return _mapped(value, _without_absent) if type(value) in CONTAINERS else value


def _heeds_warnings() -> bool:
    for action, text, category, module, _ in warnings.filters:
        if action != "ignore" or (category is Warning and not (text or module)):
            return action != "ignore"
    return True


def _as_object(value: Any) -> Sequence[Any]:
    return [gradients.values_of(value) if gradients.is_tensor(value) else Opaque("object")]


def _call_key(arguments: Sequence[Any]) -> str:
    large = (one for one in arguments if type(one) is np.ndarray and one.size > _LARGEST_OBSERVED)
    if sizes := [one.shape for one in large]:
        return str(sizes)
    return str(zlib.crc32(wire.encode(arguments, None, lambda _: ())))


def _draw_from(name: str) -> None:
    if name in ("random", "numpy"):
        (random if name == "random" else np.random).random()
    elif torch := sys.modules.get("torch"):
        torch.rand(1)
