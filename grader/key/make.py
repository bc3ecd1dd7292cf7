"""From an assignment's files to its answer key."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import CheckPlan, Exercise
from grader.course.faults import course_faults
from grader.course.packing import pack
from grader.errors import CourseError
from grader.key.cases import SmallGenerator, Unanswerable, draw_trial, parameters, stream
from grader.key.mistakes import mistakes
from grader.key.probes import probes
from grader.key.records import Check, ExerciseKey, Key, Trial, total
from grader.key.verdicts import assess
from grader.protocol import wire
from grader.protocol.messages import Outcome
from grader.protocol.work import Wanted

_ARGUMENT_SHARE = 0.1


def make_key(
    assignment: LoadedAssignment, public_only: bool = False, seed: str | None = None
) -> Key:
    seed = assignment.seed if seed is None else seed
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
    )


class _Maker:
    def __init__(
        self, assignment: LoadedAssignment, exercise: Exercise, public_only: bool, seed: str
    ) -> None:
        self.assignment, self.exercise, self.public_only = assignment, exercise, public_only
        self.seed = seed
        self.plans = {plan.draw.__name__: plan for plan in exercise.checks}
        self.parameters = parameters(assignment.reference(exercise.name))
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
        return ExerciseKey(
            Wanted(exercise.name, self.parameters, forbid),
            checks,
            self.trials,
            argument_points,
            helpers=cache(self._helpers),
            mistakes=cache(lambda: mistakes(assignment, exercise, self.trials)),
            examples=examples,
            probes=cache(
                lambda: probes(assignment, [one for c in checks for one in examples(c)[-1:]])
            ),
        )

    def _guards_arguments(self) -> bool:
        """Decided by the first check alone, so that a kit and the full key agree on the points."""
        first = self._draw(self._check(self.exercise.checks[0], 0), self._rng("shape"), 0, False)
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
        own_judge = plan.judge or self.exercise.default_judge
        return Check(
            plan.draw.__name__,
            plan.title,
            plan.hidden,
            points,
            parameters(plan.script)[1:] if plan.script else self.parameters,
            plan.tolerance,
            self.exercise.exact_shape,
            own_judge.function if own_judge else None,
            bool(own_judge and own_judge.any_size),
        )

    def _trials(self, check: Check) -> Sequence[Trial]:
        rng, count = self._rng(check.name), self.plans[check.name].trials
        trials = [self._draw(check, rng, number, check.hidden) for number in range(count)]
        if not check.hidden and not self.public_only:
            # A kit shows the answers to the other trials, so they alone would reward a table.
            trials.append(self._draw(check, self._rng(check.name, "unseen"), count, True))
        distinct = {trial.call.request: trial for trial in reversed(trials)}
        return [trial for trial in trials if distinct[trial.call.request] is trial]

    def _examples(self, check: Check) -> Iterator[Trial]:
        """Small draws, and an ordinary one for the faults that need size to show."""
        graded = {mark for trial in self.trials if trial.secret for mark in _marks(trial)}
        graded -= {mark for trial in self.trials if not trial.secret for mark in _marks(trial)}
        for number, spread in enumerate((1, 2, 2, None)):
            rng = self._rng(check.name, "example", spread)
            if spread:
                rng = SmallGenerator(rng.bit_generator)
                rng.spread = spread
            # A check need not make sense at every size that its ranges allow.
            with suppress(CourseError):
                example = self._draw(check, rng, number, False)
                if graded.isdisjoint(_marks(example)):
                    yield example

    def _helpers(self) -> dict[str, bytes]:
        if self.public_only or not self.assignment.settings.follow_through:
            return {}
        with course_faults(self.assignment.files.root, str(self.assignment.files.solution)):
            return {
                name: wire.encode(pack(self.assignment.reference(name), from_solution=True))
                for name in self.assignment.helpers[self.exercise.name]
            }

    def _draw(self, check: Check, rng: np.random.Generator, number: int, secret: bool) -> Trial:
        plan = self.plans[check.name]
        trial = draw_trial(self.assignment, self.exercise.name, plan, check, rng, number, secret)
        if check.judge and not (verdict := assess(trial, Outcome(trial.expected))).passed:
            raise Unanswerable(
                f"{self.assignment.files.folder}: the judge of the check {check.name} rejects the "
                f"solution's own result. {verdict.message}"
            )
        return trial

    def _rng(self, *names: object) -> np.random.Generator:
        return np.random.Generator(
            stream(self.seed, self.assignment.name, self.exercise.name, *names)
        )


def _marks(trial: Trial) -> set[bytes]:
    """What would give a hidden input away: all of it, or any one array of varied numbers."""
    arrays = [one for one in trial.args if isinstance(one, np.ndarray) and one.dtype.kind == "f"]
    return {trial.call.request, *(one.tobytes() for one in arrays if len(set(one.flat)) > 2)}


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
