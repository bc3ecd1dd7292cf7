"""Known answers against one key: the right ones, the wrong ones, and those that do no work."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, starmap
from typing import Any, NamedTuple

import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Exercise, Function
from grader.course.faults import location
from grader.errors import CourseError
from grader.grading.exercises import mark_exercises
from grader.grading.run import Run
from grader.hints.diagnose import EXACT_CAUSES, diagnose
from grader.hints.evidence import Evidence, alike
from grader.hints.exceptions import headline
from grader.key import cases
from grader.key.records import Check, ExerciseKey, Key, KnownMistake, Trial
from grader.key.runner import run_limited
from grader.key.verdicts import Verdict, assess
from grader.protocol import wire
from grader.protocol.compare import Mismatch, Tolerance, require_close, standard
from grader.protocol.messages import Outcome
from grader.protocol.work import Definition
from grader.sandbox.sandbox import Stopped

_MARGIN = 10
_TOGETHER_BYTES = 100_000
_ON_PURPOSE = (
    "It was given a wrong result on purpose ({}, with empty text for any label). A student may "
    "hand in one like it, so return False or a low Score for it."
)
Filler = Callable[[Any], Any]
_NONSENSE: dict[str, Filler] = {
    "zeros": np.zeros_like,
    "ones": np.ones_like,
    "huge numbers": lambda leaf: leaf * 1e300 + 1e200,
    "fractions below zero": lambda leaf: -abs(leaf) * 37 - 1000.5,
}


class Gap(NamedTuple):
    """Where a claim fails on one seed."""

    # The same on every seed.
    subject: str
    detail: str
    # What the seed decides, if this gap shows on some seeds only.
    verdict: str = ""


@dataclasses.dataclass(frozen=True)
class _KnownAnswer:
    """Runs a reference, a variant or a mistake within the course's limits."""

    assignment: LoadedAssignment
    function: Function

    def outcomes(self, trials: Iterable[Trial]) -> Iterator[tuple[Trial, Outcome]]:
        """Once it has been stopped, it is not asked again."""
        outcome = Outcome()
        for trial in trials:
            if not outcome.stop:
                outcome = run_limited(self.assignment, self.function, trial.call.request)
            yield trial, outcome

    def all_outcomes(self, trials: Sequence[Trial]) -> Iterable[tuple[Trial, Outcome]]:
        """One request is far quicker than many. If it is stopped, they show which call was."""
        assignment, number = self.assignment, self.assignment.functions.index(self.function)
        if sum(one.size for one in trials) < _TOGETHER_BYTES:
            arguments = number, [one.call.request for one in trials], assignment.settings.limits
            with suppress(Stopped):
                outcomes = assignment.process.ask(cases.run_on_each, *arguments)
                return zip(trials, outcomes, strict=True)
        return self.outcomes(trials)

    def run(
        self, trials: Sequence[Trial], provided: Mapping[str, bytes], whole: bool = False
    ) -> Run:
        return Run({one.call.name: Definition() for one in trials}, dict(self.all_outcomes(trials)))


@dataclasses.dataclass(frozen=True)
class Prover:
    """Each method yields the gaps that it finds in one exercise."""

    assignment: LoadedAssignment
    key: Key
    plan: Exercise
    exercise: ExerciseKey

    @property
    def _is_code(self) -> bool:
        return self.exercise.wanted.kind == "function"

    def rejected(self) -> Iterator[Gap]:
        # A value is compared with itself. That its file gives it is proved by submitting that.
        own = [self.assignment.reference(self.plan.name)] * self._is_code
        for function in (*own, *self.plan.variants):
            name, verdicts = function.__name__, self._verdicts(function)
            subject = f"{location(function)}: {name}"
            if lost := next((one for one in verdicts if loses_marks(one, self.exercise)), None):
                detail = f"fails {lost.trial.check.name}. {_reason(lost)}"
                yield Gap(subject, detail, f"whether the right answer {name} earns its marks")
            elif miss := next(filter(None, map(_near_miss, verdicts)), None):
                yield Gap(f"{subject} uses over a tenth of the tolerance", miss)

    def unsteady(self) -> Iterator[Gap]:
        reference = self.assignment.reference(self.plan.name)
        for verdict in (one for one in self._verdicts(reference) if not one.trial.check.test):
            again = verdict.outcome.returned and standard(verdict.outcome.value)
            if wire.encode(again) != wire.encode(verdict.trial.expected):
                yield Gap(
                    f"{location(reference)}: two runs differ.", "Take a generator as an argument."
                )
                return

    def uncaught(self) -> Iterator[Gap]:
        for hidden, kind in ((False, "public"), (True, "hidden"))[not self._is_code :]:
            if all(check.hidden != hidden for check in self.exercise.checks):
                yield Gap(f"{self.plan.name} has no {kind} check.", f"Add one to {kind}.py.")
        trials = [one for one in self.exercise.trials if one.check.hidden]
        for mistake in self.plan.mistakes:
            outcomes = _KnownAnswer(self.assignment, mistake.function).outcomes(trials)
            verdicts = starmap(assess, outcomes)
            if not any(loses_marks(verdict, self.exercise) for verdict in verdicts):
                where, name = location(mistake.function), mistake.function.__name__
                yield Gap(
                    f"{where}: no hidden check of {self.plan.name} catches {name}.",
                    "Draw inputs on which it always differs.",
                    f"whether the mistake {name} is caught",
                )

    def misnamed(self) -> Iterator[Gap]:
        key = dataclasses.replace(self.key, exercises=[self.exercise], show_examples=True)
        for mistake in self.plan.mistakes:
            (marked,), _ = mark_exercises(key, _KnownAnswer(self.assignment, mistake.function))
            found = marked.result.diagnosis
            if marked.failing and (found and found.id) != mistake.diagnosis_id:
                given = f"is diagnosed as {found.id} ({found.message})" if found else "gets no hint"
                yield Gap(f"{location(mistake.function)}: {mistake.function.__name__}", given)

    def redundant(self) -> Iterator[str]:
        """Catalogued hints without which a student would be told as much."""
        known = self.exercise.mistakes()
        general = [one for one in known if not one.catalogued and one.id in EXACT_CAUSES]
        bare = dataclasses.replace(self.exercise, mistakes=lambda: general)
        earlier: list[KnownMistake] = []
        names = [one.function for one in self.plan.mistakes if one.hint]
        for function, mistake in zip(names, known, strict=False):
            subject = f"{location(function)}: {function.__name__} is redundant."
            if found := _exact_cause(bare, mistake):
                yield f"{subject} Without it, a student reads: {found}"
            for other, theirs in zip(names, earlier, strict=False):
                same = (alike(mistake.outcome(one), theirs.outcome(one)) for one in bare.trials)
                if theirs.hint == mistake.hint and all(same):
                    yield f"{subject} It behaves like {other.__name__} on every case."
                    break
            earlier.append(mistake)

    def rewarded(self) -> Iterator[Gap]:
        """This also shows that no judge raises on a result that it did not foresee."""
        for check in self.exercise.checks:
            trials = [trial for trial in self.exercise.trials if trial.check is check]
            for words, answer in self._lazy_answers(check, trials).items():
                verdicts = (assess(trial, answer(trial)).passed for trial in trials)
                try:
                    passed = all(list(verdicts) if check.judge or check.test else verdicts)
                except CourseError as error:
                    raise CourseError(f"{error}\n{_ON_PURPOSE.format(words)}") from None
                if passed:
                    yield Gap(
                        f"{self.plan.name}: returning {words} passes the check {check.name}.",
                        f"Add {'an assertion' if check.test else 'a trial'} that needs real work.",
                        "whether it earns marks",
                    )
                    break

    def _idle(self, trial: Trial) -> Outcome:
        arguments = (self.plan.name, trial.call.request, self.key.limits)
        try:
            return self.assignment.process.ask(cases.run_idle, *arguments)
        except Stopped as stopped:
            return Outcome(stop=stopped.stop)

    def _lazy_answers(
        self, check: Check, trials: Sequence[Trial]
    ) -> dict[str, Callable[[Trial], Outcome]]:
        if check.test:
            return {"nothing": self._idle}
        # A fixed answer may well be 1 or False, and that to an edge case may be empty.
        if not (check.judge or any(trial.args and trial.entries for trial in trials)):
            return {}
        ids = dict(list(self.exercise.table.items())[:1])

        def filled(filler: Filler) -> Callable[[Trial], Outcome]:
            def answer(trial: Trial) -> Outcome:
                value = _fill(trial.expected, filler)
                return Outcome(value | ids if ids else value)

            return answer

        def handed_back(name: str) -> Callable[[Trial], Outcome]:
            def answer(trial: Trial) -> Outcome:
                given: Any = trial.named_args.get(name)
                fits = isinstance(given, np.ndarray | int | float)
                return filled(lambda x: given if fits and np.shape(given) == x.shape else 0 * x)(
                    trial
                )

            return answer

        def delegated(name: str) -> Callable[[Trial], Outcome]:
            helper = self.assignment.reference(name)
            return lambda trial: run_limited(self.assignment, helper, trial.call.request)

        return {
            **{words: filled(filler) for words, filler in _NONSENSE.items()},
            **{f"{name} unchanged": handed_back(name) for name in check.parameters},
            **{
                f"what {name} returns": delegated(name)
                for name in self.assignment.helpers[self.plan.name]
                if self._is_code and self.assignment.wanted[name].kind == "function"
            },
        }

    def _verdicts(self, function: Function) -> list[Verdict]:
        outcomes = _KnownAnswer(self.assignment, function).all_outcomes(self.exercise.trials)
        return list(starmap(assess, outcomes))


def _exact_cause(key: ExerciseKey, mistake: KnownMistake) -> str | None:
    """Two failures rule out most entries, at a fraction of the cost of them all."""

    def hint(verdicts: Iterable[Verdict]) -> str | None:
        found = diagnose(Evidence(key, Definition(), list(verdicts)))
        return found.diagnosis.message if found and found.diagnosis.id in EXACT_CAUSES else None

    def verdicts() -> Iterator[Verdict]:
        return (assess(trial, mistake.outcome(trial)) for trial in key.trials)

    return hint(islice((one for one in verdicts() if not one.passed), 2)) and hint(verdicts())


def loses_marks(verdict: Verdict, exercise: ExerciseKey) -> bool:
    return not verdict.passed or bool(verdict.outcome.changed and exercise.argument_points)


def _reason(verdict: Verdict) -> str:
    outcome = verdict.outcome
    if verdict.passed:
        return "It changes an argument."
    if outcome.stop:
        return f"It had to be stopped ({outcome.stop})."
    return headline(outcome.error) if outcome.error else verdict.message


def _near_miss(verdict: Verdict) -> str | None:
    """An answer that only just passes would fail on some seed that was not tried."""
    check = verdict.trial.check
    strict = Tolerance(check.tolerance.rtol / _MARGIN, check.tolerance.atol / _MARGIN)
    try:
        if not (check.judge or check.test):
            require_close(verdict.got, verdict.trial.expected, strict)
    except Mismatch as mismatch:
        return f"of {check.name}, so another seed may fail it. {mismatch}"
    return None


def _fill(expected: Any, filler: Filler) -> Any:
    if isinstance(expected, dict):
        return {key: _fill(item, filler) for key, item in expected.items()}
    if isinstance(expected, list | tuple):
        return [_fill(item, filler) for item in expected]
    if not isinstance(expected, np.ndarray | np.generic) or expected.dtype.kind not in "biufc":
        is_text = isinstance(expected, np.ndarray) and expected.dtype.kind == "U"
        return np.full(expected.shape, "") if is_text else ""
    with np.errstate(all="ignore"):
        return np.asarray(filler(expected))
