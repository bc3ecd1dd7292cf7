"""From verdicts to an exercise's marks, in words that give no hidden input away."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.grading.run import Run
from grader.hints.evidence import Evidence
from grader.hints.exceptions import as_diagnosis, headline
from grader.key.records import Check, ExerciseKey, total
from grader.key.verdicts import Verdict, assess
from grader.limits import Limits
from grader.scorecard import CheckResult, CheckStatus, ExerciseResult, ExerciseStatus, Place, Stop
from grader.text import one_line

ARGUMENTS_TITLE = "Leaves its arguments unchanged."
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
            check.title, check.hidden, check.points, *(unusable or _state(evidence, check, limits))
        )
        for check in key.checks
    ]
    if key.argument_points:
        state = unusable or _arguments_state(evidence.verdicts, checks)
        checks.append(_result(ARGUMENTS_TITLE, False, key.argument_points, *state))
    score = total([check.score for check in checks])
    failed = [check.status for check in checks if check.status != "passed"]
    status: ExerciseStatus = "passed" if not failed else "partial" if score else failed[0]
    return ExerciseResult(
        name=key.name,
        status=status,
        score=score,
        max_score=key.points,
        diagnosis=None,
        checks=tuple(checks),
        place=None if evidence.sealed else _place(evidence),
    )


def _result(
    title: str, hidden: bool, points: float, status: CheckStatus, message: str
) -> CheckResult:
    return CheckResult(
        title, hidden, status, points if status == "passed" else 0.0, points, message
    )


def _unusable(evidence: Evidence) -> tuple[CheckStatus, str] | None:
    definition = evidence.definition
    if problem := definition.problem:
        message = "Could not be run." if evidence.sealed else as_diagnosis(problem).message
        return _PROBLEM_STATUS.get(problem.id, "error"), message
    errors = [one.outcome.error for one in evidence.verdicts]
    unwritten = not definition.calls and all(e and e.kind == "NotImplementedError" for e in errors)
    return ("not_attempted", "Not attempted.") if definition.blank or unwritten else None


def _state(evidence: Evidence, check: Check, limits: Limits) -> tuple[CheckStatus, str]:
    for verdict in evidence.failures:
        if verdict.trial.check is not check:
            continue
        if verdict.outcome.out_of_time:
            return (
                "timeout",
                f"The whole submission had used up its {limits.submission_seconds:g} s.",
            )
        if verdict.outcome.stop:
            return verdict.status, stop_message(verdict.outcome.stop, limits)
        if evidence.is_shown(verdict):
            error = verdict.outcome.error
            if error and error.problem:  # Python's own words would be about the loader's doing.
                return verdict.status, as_diagnosis(error.problem).message
            return verdict.status, headline(error) if error else one_line(verdict.message, 500)
        fault = "Wrong result" if verdict.got is not None else "Wrong shape or type of result"
        fault = "An exception" if verdict.outcome.error else fault
        where = "with the right helpers" if evidence.sealed else "on a hidden input"
        return verdict.status, f"{fault} {where}."
    asked = any(verdict.trial.check is check for verdict in evidence.verdicts)
    return ("passed", "") if asked else ("error", "Could not be run.")


def _arguments_state(
    verdicts: Sequence[Verdict], checks: Sequence[CheckResult]
) -> tuple[CheckStatus, str]:
    if any(verdict.outcome.changed for verdict in verdicts):
        return "failed", "An argument is different after the call."
    if all(check.status != "passed" for check in checks):
        return "failed", "Counts only when another check passes."
    return "passed", ""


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
    errors = (one.outcome.error for one in evidence.failures if evidence.is_shown(one))
    definition = evidence.definition
    place = next((error.place for error in errors if error), None)
    return tidy(place or (definition.problem and definition.problem.place) or definition.place)


def tidy(place: Place | None) -> Place | None:
    return place and Place(one_line(place.file), place.line, place.cell, one_line(place.code, 200))


@dataclass(eq=False)
class Marked:
    """One exercise: the evidence of the learner's own code, and the result so far."""

    evidence: Evidence
    result: ExerciseResult
    wrong_helpers: tuple[str, ...] = ()
    # Its marks come from a run in which no top-level statement was skipped.
    whole: bool = False

    @property
    def failing(self) -> bool:
        return self.result.status != "passed"

    @property
    def ran(self) -> bool:
        return not self.evidence.definition.problem and self.result.status != "not_attempted"
