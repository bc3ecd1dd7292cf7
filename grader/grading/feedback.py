"""Choosing one failure of each exercise to tell of: its check, its cause, its line and an input."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from grader.errors import CourseError, feedback_only
from grader.grading.examples import example_of
from grader.grading.marks import Marked, failure_message, place_of, tidy
from grader.grading.run import Runner
from grader.hints.diagnose import (
    Explanation,
    argument_changed,
    diagnose,
    diagnose_further,
    from_cases,
)
from grader.hints.evidence import Evidence, alike, is_finite, known_kind, numbers_of
from grader.hints.exceptions import as_diagnosis, headline
from grader.key.records import Key, Trial
from grader.key.verdicts import Verdict, assess
from grader.protocol.messages import Outcome
from grader.scorecard import Diagnosis, StaffNote
from grader.text import one_line, printable

_CHECKS_TRIED = 2
_PRINTED_LINES, _PRINTED_CHARS = 15, 1000
_NOT_ATTEMPTED = Diagnosis("not_attempted", "This has not been written yet.")


@dataclass(eq=False)
class Failure:
    marked: Marked
    # The run with right helpers, where they make a difference. Otherwise the student's own.
    evidence: Evidence
    # A wrong helper that may be the cause, since no right one could be tried.
    suspect: str | None = None
    found: Explanation | None = None

    @property
    def case(self) -> Verdict | None:
        return self.found.case if self.found else next(iter(self.evidence.failures), None)


def explain_failures(
    followed: Mapping[Marked, Evidence | None],
    badly_wrong: set[str],
    key: Key,
    runner: Runner,
    outcomes: Mapping[Trial, Outcome],
) -> None:
    """`followed` has each exercise that failed, with its run with right helpers if it had one."""
    failures = []
    for one in (one for one in followed if one.failing):
        with feedback_only():
            is_far_off = not badly_wrong.isdisjoint(one.wrong_helpers)
            failures.append(_explain(one, followed[one], is_far_off))
    with feedback_only():
        outcomes = _run_examples(failures, key, runner, outcomes)
    for failure in failures:
        with feedback_only():
            _tell(failure, key, outcomes)


def _explain(one: Marked, with_right_helpers: Evidence | None, is_helper_far_off: bool) -> Failure:
    """What the graded runs say. `_tell` completes it, and writes it into the result."""
    own = one.evidence
    if not one.ran and not one.result.follow_through:
        problem = own.definition.problem
        diagnosis = as_diagnosis(problem) if problem else _NOT_ATTEMPTED
        one.result = replace(one.result, diagnosis=diagnosis)
        return Failure(one, own)
    if not with_right_helpers:
        failure = Failure(one, own, next(iter(one.wrong_helpers), None))
    elif one.result.follow_through or not _behave_alike(own, with_right_helpers):
        failure = Failure(one, with_right_helpers)
    else:
        failure = Failure(one, own)
    if failure.suspect and is_helper_far_off:
        # Any account of the numbers might describe the helper's fault as this function's.
        crashes = [v for v in own.failures if v.outcome.error and own.is_shown(v)]
        crashes = [v for v in crashes if not _is_unwritten(v)]
        blamed = (Explanation(_helper_first(one), v) for v in own.failures)
        failure.found = from_cases(crashes) or next(blamed, None) or argument_changed(own)
    else:
        failure.found = diagnose(failure.evidence)
    return failure


def _behave_alike(own: Evidence, other: Evidence) -> bool:
    pairs = zip(own.verdicts, other.verdicts, strict=False)
    return len(own.verdicts) == len(other.verdicts) and all(
        (a.passed and b.passed) or alike(a.outcome, b.outcome) for a, b in pairs
    )


def _is_unwritten(case: Verdict) -> bool:
    return bool(case.outcome.error and case.outcome.error.kind == "NotImplementedError")


def _helper_first(one: Marked) -> Diagnosis:
    state = "fails its own checks. Fix that first, then check again"
    if all(map(_is_unwritten, one.evidence.failures)):
        state = "is not written yet. Write that first"
    message = f"It calls `{one.wrong_helpers[0]}`, which {state}."
    return Diagnosis("helper_fails", message)


def _run_examples(
    failures: Sequence[Failure], key: Key, runner: Runner, opening: Mapping[Trial, Outcome]
) -> Mapping[Trial, Outcome]:
    """What the opening examples leave open is asked of a child that has seen no graded input."""
    trials = []
    for one in (one for one in failures if one.marked.ran):
        candidates = _candidates(one, key)
        if not one.found or not _like(one.found.case, _assessed(candidates, opening)):
            trials += candidates
        if not one.found and not one.evidence.sealed:
            failed = {verdict.trial.check for verdict in one.evidence.failures}
            for probe in one.evidence.key.probes():
                if probe.base.check in failed or not probe.is_of_a_hard_case:
                    trials += probe.base, probe.changed
    if not trials:
        return opening
    whole = any(one.marked.whole for one in failures)
    return {**opening, **runner.run(list(dict.fromkeys(trials)), {}, whole).outcomes}


def _tell(one: Failure, key: Key, outcomes: Mapping[Trial, Outcome]) -> None:
    """Write the hint, the line and the example into the exercise's result."""
    if one.marked.ran or one.marked.result.follow_through:
        examples = _assessed(_candidates(one, key), outcomes)
        _complete(one, examples, outcomes)
        _write(one, examples, key)


def _candidates(one: Failure, key: Key) -> list[Trial]:
    """Examples of the checks that fail, the smallest of each first."""
    if not (key.show_examples and one.marked.ran):
        return []
    cases = filter(None, [one.case, *one.evidence.failures])
    checks = list(dict.fromkeys(v.trial.check for v in cases if not v.outcome.stop))
    return [
        trial
        for check in checks[:_CHECKS_TRIED]
        for trial in sorted(one.evidence.key.examples(check), key=lambda t: t.size)
    ]


def _assessed(trials: Sequence[Trial], outcomes: Mapping[Trial, Outcome]) -> list[Verdict]:
    verdicts = []
    for trial in (trial for trial in trials if trial in outcomes and not outcomes[trial].stop):
        with suppress(CourseError):  # A judge's fault on an ungraded input costs only that example.
            verdicts.append(assess(trial, outcomes[trial]))
    return verdicts


def _like(case: Verdict, examples: Sequence[Verdict]) -> Verdict | None:
    """The first example of the same check that goes wrong in the same way."""

    def manner(one: Verdict) -> object:
        if error := one.outcome.error:
            # A secret case has no place.
            return known_kind(
                error
            ), case.outcome.error and case.outcome.error.place and error.place
        return one.passed, one.got is None, is_finite(one.outcome), case.names_rule and one.message

    own = (one for one in examples if one.trial.check is case.trial.check)
    changed = (one for one in own if one.outcome.changed or not case.passed)
    return next((one for one in changed if manner(one) == manner(case)), None)


def _complete(one: Failure, examples: Sequence[Verdict], outcomes: Mapping[Trial, Outcome]) -> None:
    evidence, changed = one.evidence, argument_changed(one.evidence)
    if not one.found:
        if evidence.sealed:  # The examples and probes ran with the student's own helpers.
            crashes = (verdict for verdict in evidence.failures if verdict.outcome.error)
            examples, outcomes = list(filter(None, (_like(v, examples) for v in crashes))), {}
        one.found = diagnose_further(evidence, examples, outcomes)
    if not one.found and one.suspect and one.case:
        one.found = Explanation(_helper_first(one.marked), one.case)
    # Of a changed argument and a crash, the one that happens more often is told.
    is_crash = one.found and one.found.case.outcome.error
    errors = (verdict.outcome.error for verdict in evidence.failures)
    changes = sum(bool(verdict.outcome.changed) for verdict in evidence.verdicts)
    if changed and (not one.found or (is_crash and changes > sum(map(bool, errors)))):
        one.found = changed._replace(case=replace(changed.case, status="passed"))


def _write(one: Failure, examples: Sequence[Verdict], key: Key) -> None:
    marked, evidence, case = one.marked, one.evidence, one.case
    if not case:
        return
    changed = (verdict for verdict in examples if verdict.outcome.changed)
    shown = next(changed, None) if case.passed else _like(case, examples)
    shown = shown or (case if evidence.is_shown(case) else None)
    diagnosis = one.found and one.found.diagnosis
    # An exception's sizes, and a judge's sentence, are those of the input that is shown.
    if shown and one.found and evidence.is_shown(case) and from_cases([case]) == one.found:
        diagnosis = (from_cases([shown]) or one.found).diagnosis
    checks = list(marked.result.checks)
    index = len(checks) - 1 if case.passed else evidence.key.checks.index(case.trial.check)
    told = case if evidence.sealed or not shown or case.trial.secret else shown
    if not case.passed and checks[index].status not in ("passed", "partial"):
        checks[index] = replace(checks[index], message=failure_message(told, evidence, key.limits))
    error = shown.outcome.error if shown and not case.passed else None
    is_call = evidence.key.wanted.kind == "function" and not case.trial.check.test
    marked.shown = (
        shown if is_call and key.show_examples and shown and not shown.outcome.stop else None
    )
    example = marked.shown and example_of(marked.shown)
    if example and error and example.got == checks[index].message:
        example = replace(example, got=one_line(error.kind, 60))
    if example and evidence.sealed and marked.wrong_helpers:
        example = replace(example, got=f"{example.got} (with your {marked.wrong_helpers[0]})")
    definition = marked.evidence.definition
    doubt = definition.likely_cause
    is_doubt = doubt and diagnosis == as_diagnosis(doubt)
    marked.result = replace(
        marked.result,
        diagnosis=diagnosis and _with_remarks(diagnosis, one),
        checks=tuple(checks),
        place=tidy((is_doubt and doubt and doubt.place) or place_of(error) or definition.place),
        explained=index if checks[index].status != "passed" else None,
        example=example,
        printed=_start_of(shown.outcome.printed) if shown else "",
    )


def _with_remarks(diagnosis: Diagnosis, one: Failure) -> Diagnosis:
    message, marked = diagnosis.message, one.marked
    if one.evidence.sealed and marked.wrong_helpers:
        message = f"Even with a right `{marked.wrong_helpers[0]}`, this fails. {message}"
    if one.suspect and diagnosis.id != "helper_fails" and f"`{one.suspect}`" not in message:
        message += f" It calls `{one.suspect}`, which fails its own checks, so fix that first."
    if diagnosis.id not in ("argument_changed", "not_attempted") and argument_changed(one.evidence):
        message += " Also, it changes an argument in place."
    return Diagnosis(diagnosis.id, message)


def _start_of(printed: str) -> str:
    whole = printable(printed).rstrip()
    start = "\n".join(whole[:_PRINTED_CHARS].split("\n")[:_PRINTED_LINES])
    return start if start == whole else f"{start}\n... (and more)"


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
