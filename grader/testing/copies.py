"""The mutable values that a test holds, while the student's process holds them too."""

import copy
import sys
from typing import Any

import numpy as np

from grader.protocol import gradients
from grader.protocol.changes import CONTAINERS, fingerprint, is_mutable, overwrite, parts

# Each is looked at before every step, so a test that keeps all its results must not pay for all.
_MOST_TIES = 32


def _most_references(values: list[Any]) -> int:
    return max(map(sys.getrefcount, values), default=0)


# What a value has when its only holder is a list.
_UNUSED = _most_references([[]])


class Ties:
    """Copies of results. A change to one, as in `model.params["W"][0] += h`, goes back."""

    def __init__(self) -> None:
        self._ties: dict[int, tuple[list[Any], object]] = {}

    def add(self, number: int, value: Any) -> None:
        self._ties[number] = [value], fingerprint(value)

    def changes(self) -> tuple[dict[int, Any], list[int]]:
        """The copies that have changed, and those that the test can no longer change."""
        changed, untied = {}, []
        for number, (holder, before) in list(self._ties.items()):
            # Each part is held by its container, by this list, and perhaps by the test.
            is_held = _most_references(list(filter(is_mutable, parts(holder[0])))) > _UNUSED + 1
            if (now := fingerprint(holder[0])) != before:
                changed[number] = holder[0]
                del self._ties[number]  # One that is in use is the last to be dropped.
                self._ties[number] = holder, now
            if not is_held:
                untied.append(number)
                del self._ties[number]
        while len(self._ties) > _MOST_TIES:
            untied.append(next(iter(self._ties)))
            del self._ties[untied[-1]]
        return changed, untied


class Originals:
    """What the test's own values were before a student changed them.

    They may be constants of the test's module, which the next student must find as they were.
    """

    def __init__(self) -> None:
        self._values: dict[int, tuple[list[Any], Any]] = {}

    def keep(self, value: Any) -> None:
        for key, (holder, _) in list(self._values.items()):
            if _most_references(holder) == _UNUSED and not _may_be_view(holder[0]):
                del self._values[key]
        for part in parts(value):
            if id(part) not in self._values and (is_mutable(part) or gradients.is_tensor(part)):
                self._values[id(part)] = [part], _replica(part)

    def restore(self) -> None:
        for (part,), original in reversed(self._values.values()):  # Views may overlap.
            if type(part) in (*CONTAINERS, set):
                part.clear()
                (part.extend if type(part) is list else part.update)(original)
            elif gradients.is_tensor(part) and part.is_leaf:
                gradients.fill(part, original)
            else:
                overwrite(part, original)


def _may_be_view(part: Any) -> bool:
    return gradients.is_tensor(part) or (type(part) is np.ndarray and part.base is not None)


def _replica(part: Any) -> Any:
    if not gradients.is_tensor(part):
        return part.copy()
    return copy.deepcopy(gradients.contents(part) if part.is_leaf else part.detach())
