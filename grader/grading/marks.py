"""From verdicts to an exercise's marks, in words that give no hidden input away."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.grading.run import Run
from grader.hints.evidence import Evidence
from grader.hints.exceptions import as_diagnosis, headline
from grader.key.records import Check, ExerciseKey, total
from grader.key.verdicts import Verdict, assess
from grader.limits import Limits
from grader.protocol.messages import Raised
from grader.scorecard import (
    CheckResult,
    CheckStatus,
    ExerciseResult,
    ExerciseStatus,
    Metric,
    Place,
    Stop,
)
from grader.text import one_line, printable

ARGUMENTS_TITLE = "Leaves its arguments unchanged."
_MOST_LINES, _LONGEST_ANSWER = 12, 100_000
_PROBLEM_STATUS: dict[str, CheckStatus] = {
    "missing": "missing",
    "misspelt": "missing",
    "forbidden": "forbidden",
}


def weigh(key: ExerciseKey, run: Run, sealed: bool = False) -> Evidence:
    answered = (trial for trial in key.trials if trial in run.outcomes)
    verdicts = [assess(trial, run.outcomes[trial]) for trial in answered]
    return Evidence(key, run.definitions[key.name], verdicts, sealed)


def mark(evidence: Evidence, limits: Limits) -> ExerciseResult:
    """The marks alone. A diagnosis and an example are added later, and cannot change them."""
    key = evidence.key
    unusable = _unusable(evidence)
    checks = [
        _result(
            check.title, check.hidden, check.points, unusable or _state(evidence, check, limits)
        )
        for check in key.checks
    ]
    if key.argument_points:
        state = unusable or _arguments_state(evidence.verdicts, checks)
        checks.append(_result(ARGUMENTS_TITLE, False, key.argument_points, state))
    score = total([check.score for check in checks])
    failed = [check.status for check in checks if check.status != "passed"]
    status: ExerciseStatus = "passed" if not failed else "partial" if score else failed[0]
    return ExerciseResult(
        name=key.name,
        status="pending" if key.pending_points else status,
        score=score,
        max_score=key.points,
        diagnosis=None,
        checks=tuple(checks),
        place=_place(evidence),
        metric=None if unusable else _metric(evidence.verdicts),
        answer=_answer(evidence) if key.wanted.kind == "answer" else None,
    )


class _State(NamedTuple):
    status: CheckStatus
    message: str = ""
    share: float = 0.0


_PASSED = _State("passed", share=1)


def _result(title: str, hidden: bool, points: float, state: _State) -> CheckResult:
    score = points if state.share == 1 else math.floor(100 * points * state.share + 1e-9) / 100
    return CheckResult(title, hidden, state.status, score, points, state.message)


def _unusable(evidence: Evidence) -> _State | None:
    definition = evidence.definition
    if problem := definition.problem:
        return _State(_PROBLEM_STATUS.get(problem.id, "error"), as_diagnosis(problem).message)
    errors = [one.outcome.error for one in evidence.verdicts]
    unwritten = not definition.calls and all(e and e.kind == "NotImplementedError" for e in errors)
    return _State("not_attempted", "Not attempted.") if definition.blank or unwritten else None


def _state(evidence: Evidence, check: Check, limits: Limits) -> _State:
    """A check's share is the mean over its trials, unless one of them earns nothing."""
    verdicts = [one for one in evidence.verdicts if one.trial.check is check]
    if not verdicts:
        return _State("error", "Could not be run.")
    if not (failures := [one for one in verdicts if not one.passed]):
        return _PASSED
    worst = min(failures, key=lambda one: one.credit)
    share = worst.credit and _mean([one.passed or one.credit for one in verdicts])
    return _State(worst.status, failure_message(worst, evidence, limits), share)


def failure_message(verdict: Verdict, evidence: Evidence, limits: Limits) -> str:
    outcome = verdict.outcome
    if outcome.out_of_time:
        return f"The whole submission had used up its {limits.submission_seconds:g} s."
    if outcome.stop:
        return stop_message(outcome.stop, limits)
    if (error := outcome.error) and evidence.is_shown(verdict):
        # Where the loader knows the cause, Python's own words would be about the loader's doing.
        return as_diagnosis(error.problem).message if error.problem else headline(error)
    if verdict.trial.check.test:
        return "\n".join(one_line(line, 200) for line in verdict.message.split("\n")[:_MOST_LINES])
    return one_line(verdict.message, 500)


def _metric(verdicts: Sequence[Verdict]) -> Metric | None:
    """The mean over the trials of the last check that records one, which is hidden if any is."""
    measured = [one for one in verdicts if one.metric]
    if not measured or not (last := measured[-1].metric):
        return None
    own = [one.metric for one in verdicts if one.trial.check is measured[-1].trial.check]
    values = [metric.value for metric in own if metric]
    if len(values) < len(own):
        return None
    return Metric(one_line(last.name, 60), _mean(values), last.higher_is_better)


def _mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def _answer(evidence: Evidence) -> str:
    texts = (one.outcome.value for one in evidence.verdicts if one.passed)
    return printable(inspect.cleandoc(next(texts, "")[:_LONGEST_ANSWER]))


def _arguments_state(verdicts: Sequence[Verdict], checks: Sequence[CheckResult]) -> _State:
    if any(verdict.outcome.changed for verdict in verdicts):
        return _State("failed", "An argument is different after the call.")
    if all(check.status not in ("passed", "partial") for check in checks):
        return _State("failed", "These points count only if another check passes.")
    return _PASSED


def stop_message(stop: Stop, limits: Limits) -> str:
    return {
        "timeout": f"Did not finish in time. A call may take {limits.cpu_seconds:g} s.",
        "memory_limit": f"Needed more than {limits.memory_mib} MiB of memory.",
        "output_limit": f"Printed more than {limits.output_chars:,} characters.",
        "result_limit": "The result is far larger than expected, "
        f"over {limits.result_mib} MiB, or nested more than {limits.result_depth} deep.",
        "scratch_limit": f"Wrote more than {limits.scratch_mib} MiB of files.",
        "crashed": "Python crashed or was shut down before the function returned.",
    }[stop]


def _place(evidence: Evidence) -> Place | None:
    """The line that raised in a shown case, else the line of the definition."""
    errors = (one.outcome.error for one in evidence.failures)
    definition = evidence.definition
    place = place_of(next(filter(None, errors), None))
    return tidy(place or (definition.problem and definition.problem.place) or definition.place)


def place_of(error: Raised | None) -> Place | None:
    """A helper that did not compile is at fault, and not the line that calls it."""
    return ((error.problem and error.problem.place) or error.place) if error else None


def tidy(place: Place | None) -> Place | None:
    return place and Place(one_line(place.file), place.line, place.cell, one_line(place.code, 200))


@dataclass(eq=False)
class Marked:
    """One exercise: the evidence of the student's own code, and the result so far."""

    evidence: Evidence
    result: ExerciseResult
    wrong_helpers: tuple[str, ...] = ()
    # Its marks come from a run in which no top-level statement was skipped.
    whole: bool = False
    # The call that its example shows.
    shown: Verdict | None = None

    @property
    def failing(self) -> bool:
        return self.result.status not in ("passed", "pending")

    @property
    def ran(self) -> bool:
        return not self.evidence.definition.problem and self.result.status != "not_attempted"
