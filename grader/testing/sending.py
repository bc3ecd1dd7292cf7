"""How a test's own objects reach the student's process, where they are not plain data."""

import io
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from grader.course.packing import is_authors, pack
from grader.protocol import gradients, wire
from grader.protocol.changes import fingerprint
from grader.testing.handles import Handle, state


@dataclass
class _Inside:
    """A tensor within an object, such as a module's weight."""

    tensor: Any


class Sender:
    """A function stays here, and is called back. Any other object gets a twin, which lives on."""

    def __init__(self) -> None:
        self.functions: dict[int, Callable[..., Any]] = {}
        self.shared = gradients.SharedTensors()
        # The test's own generator. From it, a student could work out the test's other draws.
        self.rng: np.random.Generator | None = None
        # The classes of the objects that have twins.
        self.copied: dict[str, None] = {}
        self._sent: dict[object, tuple[int, Any]] = {}
        self._stand_ins: dict[int, tuple[Any, np.random.Generator]] = {}
        self._tensors: list[Any] = []

    def encode(self, value: Any, is_result: bool = False) -> tuple[bytes, list[Any]]:
        """Also returns the tensors in it that need gradients."""
        self._tensors, known = [], set(self.shared.tensors)
        try:
            return wire.encode(value, None, partial(self._refer, is_result)), self._tensors
        except RecursionError:
            raise _cannot_cross(value[-1], "it contains itself") from None
        except TypeError:
            for number in self.shared.tensors.keys() - known:
                del self.shared.tensors[number]
            raise

    def _number(self, value: Any, key: object = None) -> int:
        return self._sent.setdefault((id(value), key), (len(self._sent), value))[0]

    def _refer(self, is_result: bool, value: Any) -> Sequence[Any]:
        if type(value) is Handle:
            own = state(value)
            return ("value", own.plain[0]) if own.flaw else ("handle", own.number)
        if type(value) is _Inside:
            return self._share(value.tensor, False)
        if gradients.is_tensor(value):
            is_linked = value.requires_grad and not (is_result and value.is_leaf)
            self._tensors += [value] * is_linked
            if value.is_leaf:
                return self._share(value, is_linked)
            return "tensor", gradients.values_of(value)
        if isinstance(value, type) or (
            not is_authors(value) and (callable(value) or isinstance(value, ModuleType))
        ):
            with suppress(TypeError):  # A class goes as its source, and what a library has by name.
                return "value", pack(value)
        is_file = isinstance(value, io.IOBase)
        if isinstance(value, FunctionType | MethodType | partial | Iterator) and not is_file:
            number = self._number(value)
            self.functions[number] = value if callable(value) else partial(next, value)
            return "function" if callable(value) else "iterator", number
        return self._twin(self._stand_in(value))

    def _share(self, tensor: Any, is_input: bool) -> Sequence[Any]:
        number = self._number(tensor)
        if number in self.shared.tensors:
            return "shared", number, is_input
        self.shared.add(number, tensor)
        is_parameter = type(tensor).__name__ == "Parameter"
        return "shared", number, is_input, is_parameter, gradients.contents(tensor)

    def _stand_in(self, value: Any) -> Any:
        if not self._is_secret(value):
            return value
        if id(value) not in self._stand_ins:
            assert self.rng
            self._stand_ins[id(value)] = value, np.random.default_rng(self.rng.integers(2**63))
        other = self._stand_ins[id(value)][1]
        if isinstance(value, np.random.SeedSequence):
            return other.bit_generator.seed_seq
        return other if isinstance(value, np.random.Generator) else other.bit_generator

    def _is_secret(self, value: Any) -> bool:
        """Whether it holds the test's seed, as all that `rng` spawns does."""
        if issubclass(type(value), np.random.Generator):
            value = value.bit_generator
        if issubclass(type(value), np.random.BitGenerator):
            value = value.seed_seq
        if not self.rng or type(value) is not np.random.SeedSequence:
            return False
        own: Any = self.rng.bit_generator.seed_seq
        return bool(np.array_equal(own.entropy, np.asarray(value.entropy)))

    def _twin(self, value: Any) -> Sequence[Any]:
        inside: list[Any] = []
        stays_out = self._stays_out

        class Pickler(pickle.Pickler):
            def persistent_id(self, part: Any) -> int | None:
                if part is value or not stays_out(part):
                    return None
                inside.append(part)
                return len(inside) - 1

        try:
            Pickler(pickled := io.BytesIO()).dump(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise _cannot_cross(value, str(error)) from None
        # An object that the test has changed since it was last sent gets a new twin.
        content = np.frombuffer(pickled.getbuffer(), np.uint8)
        number = self._number(value, (fingerprint(content), *map(id, inside)))
        if not isinstance(value, np.random.Generator):
            self.copied[type(value).__name__] = None
        wrapped = [_Inside(one) if gradients.is_tensor(one) else one for one in inside]
        return "twin", number, pickled.getvalue(), wrapped

    def _stays_out(self, part: Any) -> bool:
        """Whether a part of an object crosses as it would on its own, and not in the pickle."""
        if type(part) is Handle or self._is_secret(part) or is_authors(part):
            return True
        if gradients.is_tensor(part):
            return bool(part.is_leaf)
        return type(part) is FunctionType and "<" in part.__qualname__


def _cannot_cross(value: object, reason: str) -> TypeError:
    return TypeError(
        f"a {type(value).__name__} cannot be sent to the student's code ({reason}). Make it in "
        "their process with `beside(function, *arguments)`, and pass the handle that this returns."
    )
