"""Pairs of calls that show whether a function listens to each argument, and to nothing else."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.key.cases import Unanswerable, answered
from grader.key.records import Probe, Trial
from grader.key.verdicts import assess
from grader.protocol import wire
from grader.protocol.messages import Call, Outcome

_PER_PARAMETER = 2
# The parameter of the probe that changes none, and so makes one call twice.
NOTHING = ""


def probes(assignment: LoadedAssignment, examples: Sequence[Trial]) -> list[Probe]:
    found: dict[str, list[Probe]] = {}
    for base in examples:
        for name, value in base.named_args.items():
            other = _another(value, [example.named_args.get(name) for example in examples])
            if other is None or base.check.judge or len(found.get(name, ())) == _PER_PARAMETER:
                continue
            call = Call(base.call.name, with_arguments(base, {name: other}))
            with suppress(Unanswerable):
                changed = answered(assignment, base.check, call, None, secret=False)
                if not assess(base, Outcome(changed.expected)).passed:
                    found.setdefault(name, []).append(Probe(name, base, changed))
    pairs = [pair for pair in found.values() if len(pair) == _PER_PARAMETER]
    twice = [Probe(NOTHING, base, replace(base)) for base in examples[:1] if not base.check.judge]
    return [probe for group in (*pairs, twice) for probe in group]


def with_arguments(trial: Trial, changes: dict[str, Any]) -> bytes:
    """The trial's request, with the named arguments replaced."""
    script, args = wire.decode(trial.call.request, revive=False)
    names = dict(enumerate(trial.check.parameters))
    changed = tuple(changes.get(names.get(index, ""), one) for index, one in enumerate(args))
    return wire.encode((script, changed))


def _another(value: Any, elsewhere: list[Any]) -> Any:
    """A different value that is very likely still valid, or None."""
    if isinstance(value, str):
        return next((other for other in elsewhere if other not in (None, value)), None)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value - 1 if value > 1 else value + 1
    if isinstance(value, float):
        return value * 0.6
    if isinstance(value, np.ndarray) and value.ndim:
        # More than a new order, which a wrong formula may happen not to notice.
        other = np.concatenate([value[:1], value[:-1]])
        return other * 0.8 if value.dtype.kind == "f" else other
    return None
