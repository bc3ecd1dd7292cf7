"""Finding a small ungraded input that shows each failure, and the causes that only those reveal."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.errors import CourseError
from grader.grading.marks import Marked, tidy
from grader.grading.run import Runner
from grader.hints.diagnose import diagnose_further
from grader.hints.evidence import Evidence, numbers_of
from grader.hints.exceptions import headline
from grader.key.records import Key, Trial
from grader.key.verdicts import Verdict, assess
from grader.protocol.cells import Kind
from grader.protocol.messages import Outcome
from grader.scorecard import Example, StaffNote
from grader.text import one_line, printable

_CHECKS_TRIED = 2


def opening_examples(key: Key) -> list[Trial]:
    """What every submission is asked first, while its child is fresh.

    Most faults show on these, which saves starting a second child.
    """
    exercises = key.exercises if key.show_examples else ()
    return [trial for one in exercises for trial in one.examples(one.checks[0])[:1]]


def illustrate(
    failing: Sequence[Marked], key: Key, runner: Runner, opening: Mapping[Trial, Outcome]
) -> None:
    """What the opening examples leave open is asked of a child that has seen no graded input."""
    candidates = {one.result.name: _candidates(one, key) for one in failing}
    puzzles = [one for one in failing if not one.result.diagnosis and not one.result.follow_through]
    trials = []
    for one in failing:
        faults = _faults(one, candidates[one.result.name], opening)
        if one in puzzles or not any(_is_typical(one, verdict) for verdict in faults):
            trials += candidates[one.result.name]
    probes = (probe for one in puzzles for probe in one.evidence.key.probes())
    trials += [trial for probe in probes for trial in (probe.base, probe.changed)]
    outcomes = dict(opening)
    if trials:
        whole = any(one.whole for one in failing)
        outcomes |= runner.run(list(dict.fromkeys(trials)), {}, whole).outcomes
    for one in failing:
        faults = _faults(one, candidates[one.result.name], outcomes)
        if faults:
            _show(one, max(faults, key=lambda verdict: _is_typical(one, verdict)))
        if one in puzzles:
            diagnosis = diagnose_further(one.evidence, faults, outcomes)
            one.result = replace(one.result, diagnosis=diagnosis)


def _candidates(one: Marked, key: Key) -> list[Trial]:
    """Examples of the first checks that fail, the smallest first."""
    if not key.show_examples:
        return []
    evidence = one.evidence
    faulty = evidence.failures or [v for v in evidence.verdicts if v.outcome.changed]
    checks = list(dict.fromkeys(v.trial.check for v in faulty if not v.outcome.stop))
    trials = [trial for check in checks[:_CHECKS_TRIED] for trial in evidence.key.examples(check)]
    return sorted(trials, key=lambda trial: len(trial.call.request))


def _faults(
    one: Marked, trials: Sequence[Trial], outcomes: Mapping[Trial, Outcome]
) -> list[Verdict]:
    verdicts = []
    for trial in (trial for trial in trials if trial in outcomes):
        with suppress(CourseError):  # A judge's fault on an ungraded input costs only that example.
            verdicts.append(assess(trial, outcomes[trial]))
    if one.evidence.failures:
        return [verdict for verdict in verdicts if not verdict.passed and not verdict.outcome.stop]
    return [verdict for verdict in verdicts if verdict.outcome.changed]


def _is_typical(one: Marked, verdict: Verdict) -> bool:
    """Whether it goes wrong in the same way as the check that the scorecard explains."""
    return verdict.status == next((failure.status for failure in one.evidence.failures), "passed")


def _show(one: Marked, verdict: Verdict) -> None:
    error = None if one.result.follow_through else verdict.outcome.error
    place = tidy(error.place if error else None) or one.result.place
    example = example_of(verdict)
    if one.wrong_helpers:  # The hint may be about the function alone, and this is not.
        example = replace(example, got=f"{example.got} (with your {one.wrong_helpers[0]})")
    one.result = replace(one.result, example=example, place=place)


_ENTRIES = 24
_ITEMS = 6


def example_of(verdict: Verdict) -> Example:
    trial, outcome = verdict.trial, verdict.outcome
    inputs = ", ".join(f"{name}={show(value)}" for name, value in trial.named_args.items())
    expected, got = show(trial.expected), show(outcome.value)
    if expected == got and not verdict.passed:
        expected, got = show(trial.expected, 12), show(outcome.value, 12)
    if trial.check.judge:
        expected = f"for instance {expected}"
    if outcome.error:
        got = "an error" if outcome.error.problem else headline(outcome.error)
    elif verdict.passed:
        changed = [name for i, name in enumerate(trial.check.parameters) if i in outcome.changed]
        got = f"the same, but `{'` and `'.join(changed)}` changed"
    return Example(one_line(inputs, 600), one_line(expected, 400), one_line(got, 400))


def show(value: Any, digits: int = 5, depth: int = 0) -> str:
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"[] of shape {value.shape}"
        if value.size > _ENTRIES or value.ndim > 3:
            start = ", ".join(show(entry, digits) for entry in value.ravel()[:3].tolist())
            return f"[{start}, ...] of shape {value.shape}"
        return _nested(value.tolist(), digits)
    if isinstance(value, list | tuple | dict):
        if depth > 2:
            return "..."
        items = list(value.items())[:_ITEMS] if isinstance(value, dict) else value[:_ITEMS]
        more = ", ..." if len(value) > _ITEMS else ""
        inside = ", ".join(show(item, digits, depth + 1) for item in items) + more
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if isinstance(value, set | frozenset):
        return f"{{{show(sorted(value, key=repr), digits, depth)[1:-1]}}}"
    if isinstance(value, Kind):
        return value.show(lambda part: show(part, digits, depth + 1))
    if isinstance(value, np.random.Generator):
        return "<a random generator>"
    if callable(value):
        return _function(value, digits)
    return f"{value:.{digits}g}" if isinstance(value, float) else repr(value)[:200]


def _function(function: Any, digits: int) -> str:
    """Its docstring's first line, then the drawn numbers that the line names."""
    line = (function.__doc__ or "a function").splitlines()[0].rstrip(".")
    scope = getattr(function, "__globals__", {})
    named = {name: scope.get(name) for name in re.findall(r"\w+", line)}
    numbers = [
        f"{name}={show(value, digits)}"
        for name, value in named.items()
        if isinstance(value, int | float | np.ndarray)
    ]
    return f"<{line}, with {', '.join(numbers)}>" if numbers else f"<{line}>"


def _nested(value: Any, digits: int) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_nested(item, digits) for item in value)}]"
    return show(value, digits)


def staff_note(evidence: Evidence, unexplained: bool) -> StaffNote | None:
    hidden = next((one for one in evidence.for_staff if one.trial.secret and not one.passed), None)
    printed = printable(hidden.outcome.printed[:2000]) if hidden else ""
    if not unexplained and not printed:
        return None
    behaviour = hashlib.sha256(b"\0".join(map(_behaviour, evidence.for_staff))).hexdigest()[:16]
    if not hidden or hidden.outcome.stop:
        return StaffNote(behaviour)
    if hidden.trial.check.test:
        error = hidden.outcome.error
        detail = headline(error) if error else printable(hidden.message)
        return StaffNote(behaviour, f"{hidden.trial.check.name}: {detail}", printed)
    example = example_of(hidden)
    detail = f"{example.input}\nexpected {example.expected}\ngot {example.got}"
    return StaffNote(behaviour, detail.lstrip(), printed)


def _behaviour(verdict: Verdict) -> bytes:
    """Coarse enough that two ways of writing one formula give the same bytes."""
    if verdict.outcome.error:
        return verdict.outcome.error.kind.encode()
    if verdict.passed or verdict.outcome.stop or verdict.trial.check.judge:
        return verdict.status.encode()
    with np.errstate(all="ignore"):
        parts = numbers_of(verdict.outcome) or ()
        sums = [(part.size, part.ravel() @ np.sqrt(np.arange(1, part.size + 1))) for part in parts]
    return " ".join(f"{size}:{round(float(value), 8) + 0:.4g}" for size, value in sums).encode()
