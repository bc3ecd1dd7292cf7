"""What a diagnosis may draw on, and what it may repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grader.key.records import ExerciseKey
from grader.key.verdicts import Verdict
from grader.protocol.compare import Floats, Mismatch, Tolerance, leaves, standard
from grader.protocol.messages import Outcome
from grader.protocol.work import Definition


@dataclass(frozen=True)
class Evidence:
    """Every verdict may choose among our own sentences. Only a shown one may be quoted."""

    key: ExerciseKey
    definition: Definition
    verdicts: Sequence[Verdict]
    # The run had right helpers in it, so none of it may be quoted.
    sealed: bool = False

    @cached_property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if not verdict.passed]

    @cached_property
    def options(self) -> set[str]:
        """The strings of public inputs, which may be quoted."""
        public = [one.trial.args for one in self.verdicts if not one.trial.secret]
        return {value for args in public for value in args if isinstance(value, str)}

    def is_shown(self, verdict: Verdict) -> bool:
        return not (self.sealed or verdict.trial.secret)


def close(got: Floats, expected: Any) -> bool:
    """Looser than grading, as two ways to write one mistake round differently."""
    if got.shape != np.shape(expected):
        return False
    return bool((abs(got - expected) - 1e-6 * abs(expected) <= 1e-9).all())


def numbers_of(outcome: Outcome) -> list[Floats] | None:
    """The arrays in a result, in order and without their axes of length one."""
    try:
        parts = leaves(standard(outcome.value))
    except Mismatch:
        return None
    return [np.array(list(p.encode()), float) if isinstance(p, str) else p.squeeze() for p in parts]


def says_something(outcome: Outcome) -> bool:
    """NaNs and zeros come from too many causes to point at one."""
    return any((np.isfinite(part) & (part != 0)).any() for part in numbers_of(outcome) or ())


def alike(one: Outcome, other: Outcome, tolerance: Tolerance | None = None) -> bool:
    """Where a check accepts a rough answer, its `tolerance` accepts a rough mistake too."""
    if one.error and other.error:
        return one.error.kind == other.error.kind
    if not (one.returned and other.returned):
        return False
    ours, theirs = numbers_of(one), numbers_of(other)
    if not ours or not theirs:
        return one.value is None and other.value is None
    if len(ours) == len(theirs) and [a.shape for a in ours] != [b.shape for b in theirs]:
        return False
    # A list of rows and a matrix are the same answer.
    a, b = (np.concatenate([part.ravel() for part in parts]) for parts in (ours, theirs))
    # Lists of indices that are cut in other places are not.
    if 1 < len(ours) != len(theirs) > 1 and not np.any(a % 1):
        return False
    finite = np.isfinite(b)
    if not np.array_equal(np.isfinite(a), finite):
        return False
    a, b = a[finite], b[finite]
    return close(a, b) or bool(tolerance and tolerance.accepts(a, b).all())
