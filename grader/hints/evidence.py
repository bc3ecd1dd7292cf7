"""What a diagnosis may draw on, and what it may repeat."""

import builtins
import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from grader.key.records import ExerciseKey
from grader.key.verdicts import Verdict
from grader.protocol.compare import Floats, Mismatch, Tolerance, leaves, standard
from grader.protocol.messages import Outcome, Raised
from grader.protocol.work import Definition, Problem


@dataclasses.dataclass(frozen=True)
class Evidence:
    """The only way from a run to a scorecard, and so the one place that keeps secrets.

    Code that has seen a hidden input or a right helper could put it in any text that it returns.
    All such text is dropped here, so that nothing further on can quote it. Its numbers stay, to
    choose among sentences of our own.
    """

    key: ExerciseKey
    definition: Definition
    verdicts: Sequence[Verdict]
    # The run had right helpers in it, so all of it is secret.
    sealed: bool = False
    # The verdicts as they came.
    for_staff: Sequence[Verdict] = ()

    def __post_init__(self) -> None:
        fields = vars(self)
        fields["for_staff"] = self.for_staff or self.verdicts
        fields["verdicts"] = [self._censored(one) for one in self.verdicts]
        if self.sealed:
            problem = self.definition.problem and Problem("not_loaded", "Could not be run.")
            fields["definition"] = Definition(problem=problem, blank=self.definition.blank)

    def _censored(self, verdict: Verdict) -> Verdict:
        outcome = verdict.outcome
        if self.is_shown(verdict) or (verdict.passed and not outcome.printed):
            return verdict
        error = outcome.error
        if error:
            problem = error.problem and Problem("", "", None, error.problem.departure)
            error = Raised(known_kind(error), "", problem=problem)
        quiet = replace(outcome, error=error, printed="." * bool(outcome.printed), ruling=None)
        message = "" if verdict.passed else self._summary(verdict)
        return replace(verdict, outcome=quiet, message=message, names_rule=False)

    def _summary(self, verdict: Verdict) -> str:
        where = "with the right helpers" if self.sealed else "on a hidden input"
        if verdict.outcome.error:
            return f"An exception {where}."
        if verdict.credit:
            return f"Earns {verdict.credit:.0%} of these points."
        if verdict.trial.check.test:
            return f"Fails {where if self.sealed else 'a hidden test'}."
        fault = "Wrong result" if verdict.got is not None else "Wrong shape or type of result"
        if self.key.wanted.kind == "function" or self.sealed:
            return f"{fault} {where}."
        # A variable has no hidden input, so only its right value is a secret.
        return verdict.outline or f"{fault}."

    @cached_property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if not verdict.passed]

    @cached_property
    def options(self) -> set[str]:
        """The strings of public inputs, which may be quoted."""
        public = [one.trial.args for one in self.verdicts if not one.trial.secret]
        return {value for args in public for value in args if isinstance(value, str)}

    def only(self, keep: Callable[[Verdict], bool]) -> "Evidence":
        return dataclasses.replace(self, verdicts=list(filter(keep, self.verdicts)))

    def is_shown(self, verdict: Verdict) -> bool:
        return not (self.sealed or verdict.trial.secret)


def known_kind(error: Raised) -> str:
    """The name of an exception's class is the student's text too."""
    is_known = error.kind in vars(builtins) or error.kind in ("LinAlgError", "AxisError")
    return error.kind if is_known else "Exception"


def close(got: Floats, expected: Any) -> bool:
    """Looser than grading, as two ways to write one mistake round differently."""
    if got.shape != np.shape(expected):
        return False
    return bool((abs(got - expected) - 1e-6 * abs(expected) <= 1e-9).all())


def numbers_of(outcome: Outcome) -> list[Floats] | None:
    """The arrays in a result, in order and without their axes of length one."""
    # They are kept, as each result is held against many mistakes.
    kept = vars(outcome)
    if "numbers" not in kept:
        kept["numbers"] = _numbers(outcome.value)
    return cast("list[Floats] | None", kept["numbers"])


def _numbers(value: Any) -> list[Floats] | None:
    try:
        parts = leaves(standard(value))
    except Mismatch:
        return None
    return [np.array(list(p.encode()), float) if isinstance(p, str) else p.squeeze() for p in parts]


def says_something(outcome: Outcome) -> bool:
    """NaNs and zeros come from too many causes to point at one."""
    return any((np.isfinite(part) & (part != 0)).any() for part in numbers_of(outcome) or ())


def is_finite(outcome: Outcome) -> bool:
    return outcome.returned and all(np.isfinite(part).all() for part in numbers_of(outcome) or ())


def has_fractions(outcome: Outcome) -> bool:
    """Different mistakes often share a label or a count, and all that follows from it."""
    parts = numbers_of(outcome)
    return bool(parts and all(np.any(part % 1 > 0) for part in parts))


def is_sensitive(outcome: Outcome) -> bool:
    """A label, a count or an accuracy often stays as it is when an input changes a little."""
    for part in numbers_of(outcome) or ():
        some = part.ravel()[:100]
        multiples = np.outer(some, np.arange(1, 50))
        if (
            len(set(some[some % 1 > 0])) > 4
            or (abs(multiples - multiples.round()) > 1e-5).all(axis=1).any()
        ):
            return True
    return False


def alike(one: Outcome, other: Outcome, tolerance: Tolerance | None = None) -> bool:
    """Where a check accepts a rough answer, its `tolerance` accepts a rough mistake too."""
    if one.error and other.error:
        return known_kind(one.error) == known_kind(other.error)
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
