"""From an assignment's files to its answer key."""

import inspect
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import CheckPlan, Exercise
from grader.course.faults import course_faults, location
from grader.course.packing import pack
from grader.errors import CourseError
from grader.key import cases
from grader.key.judges import Judge
from grader.key.mistakes import mistakes
from grader.key.records import NO_PARAMETER, Check, ExerciseKey, Key, Probe, Trial, total
from grader.key.runner import SLACK, ExerciseRunner, expected_from
from grader.key.verdicts import assess, judged
from grader.key.wrong_arguments import another_value, with_arguments
from grader.protocol import wire
from grader.protocol.compare import conform
from grader.protocol.messages import Call, Outcome
from grader.protocol.work import Wanted
from grader.sandbox.course_process import SET_UP_SECONDS
from grader.sandbox.sandbox import Stopped

_PROBES_PER_PARAMETER = 2
_ARGUMENT_SHARE = 0.1


def make_key(
    assignment: LoadedAssignment, public_only: bool = False, seed: str | None = None
) -> Key:
    exercises = [_Maker(assignment, one, public_only, seed).key() for one in assignment.exercises]
    settings = assignment.settings
    left = total(
        [*(one.points for one in assignment.exercises), *(-one.points for one in exercises)]
    )
    return Key(
        assignment.name,
        assignment.title,
        assignment.digest,
        settings.limits,
        assignment.data,
        exercises,
        settings.examples,
        hidden_points=left if public_only else 0.0,
        python=sys.version_info[:2],
        close=assignment.process.close,
    )


class _Maker:
    def __init__(
        self, assignment: LoadedAssignment, exercise: Exercise, public_only: bool, seed: str | None
    ) -> None:
        self.assignment, self.exercise, self.public_only = assignment, exercise, public_only
        self.seed = assignment.seed if seed is None else seed
        self.is_for_grading = seed is None
        self.runner = ExerciseRunner(assignment, exercise.name)
        self.drawing_seconds: dict[str, float] = {}
        self.plans = {plan.draw.__name__: plan for plan in exercise.checks}
        self.parameters = _parameters(assignment.reference(exercise.name))
        self.trials: list[Trial] = []

    def key(self) -> ExerciseKey:
        assignment, exercise = self.assignment, self.exercise
        argument_points = round(exercise.points * _ARGUMENT_SHARE, 2) * self._guards_arguments()
        shares = self._shares(exercise.points - argument_points)
        checks = [
            self._check(plan, share) for plan, share in zip(exercise.checks, shares, strict=True)
        ]
        checks = [check for check in checks if not (self.public_only and check.hidden)]
        self.trials = [trial for check in checks for trial in self._trials(check)]
        forbid = (*assignment.settings.forbid, *exercise.forbid)
        examples = cache(lambda check: list(self._examples(check)))
        if checks and assignment.settings.examples and self.is_for_grading:
            # Every submission is asked one of these, and right work should need no course process.
            examples(checks[0])
        return ExerciseKey(
            Wanted(exercise.name, self.parameters, forbid),
            checks,
            self.trials,
            argument_points,
            helpers=cache(self._helpers),
            mistakes=cache(lambda: mistakes(self.runner, exercise, self.trials)),
            examples=examples,
            probes=cache(lambda: self._probes([one for c in checks for one in examples(c)[-1:]])),
        )

    def _guards_arguments(self) -> bool:
        """Decided by the first check alone, so that a kit and the full key agree on the points."""
        (first,) = self._graded(self._check(self.exercise.checks[0], 0), ["shape"], [0], False)
        mutable = any(isinstance(argument, np.ndarray | list | dict) for argument in first.args)
        return mutable and not self.exercise.in_place

    def _shares(self, points: float) -> list[float]:
        """In hundredths that add up exactly."""
        weights = list(accumulate((plan.weight for plan in self.exercise.checks), initial=0))
        marks = [*(round(points * weight / weights[-1], 2) for weight in weights[:-1]), points]
        shares = [round(high - low, 6) for low, high in pairwise(marks)]
        if min(shares) <= 0:
            raise CourseError(f"A check of {self.exercise.name} is worth nothing. Add points.")
        return shares

    def _check(self, plan: CheckPlan, points: float) -> Check:
        own_judge, judge = plan.judge or self.exercise.default_judge, None
        if own_judge:
            number = self.assignment.functions.index(own_judge.function)
            judge = Judge(self.assignment.process, number, location(own_judge.function))
        return Check(
            plan.draw.__name__,
            plan.title,
            plan.hidden,
            points,
            _parameters(plan.script)[1:] if plan.script else self.parameters,
            plan.tolerance,
            self.exercise.exact_shape,
            judge,
            bool(own_judge and own_judge.any_size),
        )

    def _trials(self, check: Check) -> Sequence[Trial]:
        count = self.plans[check.name].trials
        trials = self._graded(check, [check.name], range(count), check.hidden)
        if not check.hidden and not self.public_only:
            # A kit shows the answers to the other trials, so they alone would reward a table.
            trials += self._graded(check, [check.name, "unseen"], [count], True)
        distinct = {trial.call.request: trial for trial in reversed(trials)}
        return [trial for trial in trials if distinct[trial.call.request] is trial]

    def _graded(
        self, check: Check, stream: list[object], numbers: Sequence[int], secret: bool
    ) -> list[Trial]:
        where = f"{location(self.plans[check.name].draw)}: for the check {check.name}"
        before = self.assignment.process.spent
        try:
            drawn = self._draw(check, stream, numbers, None, SET_UP_SECONDS)
        except Stopped as stopped:
            raise CourseError(
                f"{where}, drawing the inputs was stopped ({stopped.stop})."
            ) from None
        seconds = self.assignment.process.spent - before
        self.drawing_seconds[check.name] = self.drawing_seconds.get(check.name, 0) + seconds
        try:
            return [self._trial(check, *one, self.runner.graded(one[0]), secret) for one in drawn]
        except CourseError as error:
            raise CourseError(f"{where}, {error}") from None

    def _draw(
        self,
        check: Check,
        stream: list[object],
        numbers: Sequence[int],
        spread: int | None,
        seconds: float,
    ) -> list[tuple[bytes, bytes]]:
        names = [self.seed, self.assignment.name, self.exercise.name, *stream]
        arguments = (self.exercise.name, check.name, names, numbers, spread)
        return self.assignment.process.ask(cases.draw, *arguments, seconds=seconds)

    def _trial(
        self, check: Check, request: bytes, truth: bytes, outcome: Outcome, secret: bool
    ) -> Trial:
        expected = expected_from(outcome, self.exercise.name)
        trial = Trial(check, Call(self.exercise.name, request), expected, truth, secret)
        if check.judge:
            got = conform(expected, expected, check.exact_shape, check.any_size)
            if not (verdict := judged(trial, outcome, got)).passed:
                raise CourseError(f"the judge rejects the solution's own result. {verdict.message}")
        return trial

    def _examples(self, check: Check) -> Iterator[Trial]:
        """Small draws, and an ordinary one for the faults that need size to show."""
        for number, spread in enumerate((1, 2, 2, None)):
            # A check need not make sense, or even end, at every size that its ranges allow.
            example = self.runner.optional(
                "examples", partial(self._example, check, number, spread)
            )
            if example and self._secrets.isdisjoint(_fingerprints(example)):
                yield example

    def _example(self, check: Check, number: int, spread: int | None) -> Trial:
        seconds = min(1 + SLACK * self.drawing_seconds[check.name], self.assignment.process.seconds)
        stream: list[object] = [check.name, "example", spread]
        ((request, truth),) = self._draw(check, stream, [number], spread, seconds)
        return self._trial(
            check, request, truth, self.runner.altered(request, stop_at_nan=False), False
        )

    @cached_property
    def _secrets(self) -> set[bytes]:
        hidden = (_fingerprints(trial) for trial in self.trials if trial.secret)
        shown = (_fingerprints(trial) for trial in self.trials if not trial.secret)
        return set[bytes]().union(*hidden).difference(*shown)

    def _probes(self, examples: Sequence[Trial]) -> list[Probe]:
        """Pairs of calls that show whether a function uses each argument, and nothing else."""
        found: dict[str, list[Probe]] = {}
        for base in (one for one in examples if not one.check.judge):
            for name, value in base.named_args.items():
                other = another_value(value, [one.named_args.get(name) for one in examples])
                if other is None or len(found.get(name, ())) == _PROBES_PER_PARAMETER:
                    continue
                changed = self.runner.optional("probes", partial(self._changed, base, name, other))
                if changed and not assess(base, Outcome(changed.expected)).passed:
                    found.setdefault(name, []).append(Probe(name, base, changed))
        pairs = [pair for pair in found.values() if len(pair) == _PROBES_PER_PARAMETER]
        twice = [
            Probe(NO_PARAMETER, one, replace(one)) for one in examples[:1] if not one.check.judge
        ]
        return [probe for group in (*pairs, twice) for probe in group]

    def _changed(self, base: Trial, name: str, value: Any) -> Trial:
        request = with_arguments(base, {name: value})
        return self._trial(
            base.check, request, b"", self.runner.altered(request, stop_at_nan=False), False
        )

    def _helpers(self) -> dict[str, bytes]:
        if self.public_only or not self.assignment.settings.follow_through:
            return {}
        with course_faults(self.assignment.files.root, str(self.assignment.files.solution)):
            return {
                name: wire.encode(pack(self.assignment.reference(name), from_solution=True))
                for name in self.assignment.helpers[self.exercise.name]
            }


def _parameters(function: Any) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def _fingerprints(trial: Trial) -> set[bytes]:
    """What would give a hidden input away: all of it, or any one array of varied numbers."""
    arrays = [one for one in trial.args if isinstance(one, np.ndarray) and one.dtype.kind == "f"]
    return {trial.call.request, *(one.tobytes() for one in arrays if len(np.unique(one)) > 2)}


@dataclass(frozen=True)
class Practice:
    public: Key
    # Each exercise's full points, those of its hidden checks included.
    worth: Mapping[str, float]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, assignment: LoadedAssignment) -> "Practice":
        worth = {exercise.name: exercise.points for exercise in assignment.exercises}
        return cls(make_key(assignment, public_only=True), worth)

    def key(self, names: Collection[str] | None = None) -> Key:
        """For these exercises or for all, less those that have no public check."""
        names = self.worth if names is None else names
        kept = [one for one in self.public.exercises if one.name in names and one.trials]
        left = total([*(self.worth[name] for name in names), *(-one.points for one in kept)])
        return replace(self.public, exercises=kept, hidden_points=left)

    def remarks(self, names: Collection[str] | None = None) -> tuple[str, ...]:
        checked = self.key().names
        unchecked = (name for name in names or self.worth if name not in checked)
        return (*self.notes, *(f"`{name}` has no public check here." for name in unchecked))
