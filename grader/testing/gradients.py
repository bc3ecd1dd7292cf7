"""Autograd across the boundary: `backward()` on a copy runs on in the learner's own graph."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from grader.protocol.steps import needing_gradients


def connected(result: Any, arguments: Sequence[Any], backward: Callable[[list[Any]], Any]) -> Any:
    """`result`, with its tensors made to depend on those among the arguments."""
    inputs, outputs = needing_gradients(arguments), needing_gradients(result)

    def there(_: Any, *gradients: Any) -> tuple[Any, ...]:
        return None, *backward([gradient.detach() for gradient in gradients])

    members = {"forward": lambda *_: tuple(one.detach() for one in outputs), "backward": there}
    function: Any = type(
        "Learner", (torch.autograd.Function,), {k: staticmethod(v) for k, v in members.items()}
    )
    # The first input stands for the learner's parameters, which need gradients of their own.
    with torch.enable_grad():
        linked = function.apply(torch.zeros((), requires_grad=True), *inputs)
    return _replaced(result, iter(linked))


def _replaced(value: Any, tensors: Iterator[Any]) -> Any:
    if type(value) is dict:
        return {key: _replaced(item, tensors) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_replaced(item, tensors) for item in value)
    return next(tensors) if type(value) is torch.Tensor and value.requires_grad else value
