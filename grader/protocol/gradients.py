"""Autograd between two processes.

A tensor that needs a gradient crosses as its values alone. The side that made a call then links the
results to the arguments, so that `backward()` there runs on in the graph of the side that answered.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from grader.protocol.changes import fingerprint
from grader.protocol.kinds import Tensor, kind_of

Backward = Callable[[list[Any]], Any]


def is_tensor(value: object) -> bool:
    return kind_of(type(value)) is Tensor  # type: ignore[arg-type]


def values_of(tensor: Any) -> Any:
    return None if tensor is None else tensor.detach().as_subclass(sys.modules["torch"].Tensor)


def link(inputs: Sequence[Any], outputs: Sequence[Any], backward: Backward) -> None:
    """Make `outputs` depend on `inputs`, in place."""
    torch = sys.modules["torch"]
    with torch.enable_grad():
        # The first input stands for the other side's parameters, which need gradients too.
        anchor = torch.zeros((), requires_grad=True)
        linked = _function().apply(backward, outputs, anchor, *inputs)
        for output, one in zip(outputs, linked, strict=True):
            output.copy_(one)


@cache
def _function() -> Any:
    def forward(context: Any, backward: Backward, outputs: Sequence[Any], *_: Any) -> Any:
        context.there = backward
        context.set_materialize_grads(False)
        return tuple(one.clone() for one in outputs)

    def backward(context: Any, *gradients: Any) -> tuple[Any, ...]:
        return None, None, None, *context.there(list(map(values_of, gradients)))

    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("Work", (sys.modules["torch"].autograd.Function,), members)


def as_inputs(received: Sequence[Any]) -> list[Any]:
    """Make a call's arguments need gradients. Returns the tensors in which those will gather."""
    leaves = []
    for tensor in received:
        leaves.append(tensor if tensor.requires_grad else tensor.clone().requires_grad_())
        if not tensor.requires_grad:
            with sys.modules["torch"].enable_grad():
                tensor.copy_(leaves[-1])
    return leaves


def run_backward(inputs: Sequence[Any], outputs: Sequence[Any], gradients: Any) -> list[Any]:
    """The gradients of `inputs`. Those of any other parameter stay with that parameter."""
    earlier = [tensor.grad for tensor in inputs]
    pairs = [pair for pair in zip(outputs, gradients, strict=True) if pair[1] is not None]
    for tensor in inputs:
        tensor.grad = None
    if pairs:
        sys.modules["torch"].autograd.backward(*zip(*pairs, strict=True), retain_graph=True)
    found = []
    for tensor in inputs:  # One that was passed twice counts once.
        found.append(values_of(tensor.grad))
        tensor.grad = None
    for tensor, gradient in zip(inputs, earlier, strict=True):
        tensor.grad = gradient
    return found


class SharedTensors:
    """A test's parameters, which exist on both sides. Each side tells the other what it changed."""

    def __init__(self) -> None:
        self.tensors: dict[int, Any] = {}
        self._seen: dict[int, object] = {}

    def add(self, number: int, tensor: Any) -> None:
        self.tensors[number], self._seen[number] = tensor, _fingerprint(tensor)

    def changes(self) -> dict[int, tuple[Any, Any, bool]]:
        before, self._seen = self._seen, {n: _fingerprint(t) for n, t in self.tensors.items()}
        return {n: contents(t) for n, t in self.tensors.items() if before[n] != self._seen[n]}

    def set(self, number: int, new: tuple[Any, Any, bool]) -> None:
        fill(self.tensors[number], new)
        self.add(number, self.tensors[number])


def contents(tensor: Any) -> tuple[Any, Any, bool]:
    return values_of(tensor), values_of(tensor.grad), tensor.requires_grad


def fill(tensor: Any, new: tuple[Any, Any, bool]) -> Any:
    values, gradient, needs_gradient = new
    if (tensor.shape, tensor.dtype) == (values.shape, values.dtype):
        tensor.data.copy_(values)
    else:
        tensor.data = values
    tensor.grad = gradient
    return tensor.requires_grad_(needs_gradient)


def _fingerprint(tensor: Any) -> object:
    return fingerprint((tensor, tensor.grad, tensor.requires_grad))
