"""One exercise's checks and tests, drawn and run on the reference."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, pairwise, product
from typing import Any

import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import CheckPlan, Exercise, title_of
from grader.course.faults import location
from grader.course.packing import pack, reached, references
from grader.errors import CourseError
from grader.key import cases
from grader.key.hard_cases import hard_cases, usual_trials
from grader.key.judges import Judge
from grader.key.mistakes import mistakes
from grader.key.records import (
    NO_ARGUMENTS,
    NO_PARAMETER,
    Check,
    ExerciseKey,
    Probe,
    Trial,
)
from grader.key.runner import SLACK, ExerciseRunner, expected_from
from grader.key.verdicts import assess, judged
from grader.key.wrong_arguments import another_value, with_arguments
from grader.protocol import wire
from grader.protocol.cells import Compound
from grader.protocol.compare import Tolerance, conform, default_tolerance
from grader.protocol.kinds import Tensor
from grader.protocol.messages import LARGE_REQUEST, Call, Outcome
from grader.protocol.search import Intermediate
from grader.protocol.steps import request_for
from grader.protocol.stored import StoredCall
from grader.sandbox.course_process import SET_UP_SECONDS
from grader.sandbox.sandbox import Stopped

_PROBES_PER_PARAMETER = 2
_ARGUMENT_SHARE = 0.1


class Maker:
    def __init__(
        self, assignment: LoadedAssignment, exercise: Exercise, public_only: bool, seed: str | None
    ) -> None:
        self.assignment, self.exercise, self.public_only = assignment, exercise, public_only
        self.seed = assignment.seed if seed is None else seed
        self.is_for_grading = seed is None
        self.runner = ExerciseRunner(assignment, exercise.name)
        self.drawing_seconds: dict[str, float] = defaultdict(float)
        self.plans = {plan.name: plan for plan in exercise.checks}
        self.wanted = assignment.wanted[exercise.name]
        self.trials: list[Trial] = []
        self.hidden_prints, self.shown_prints = set[bytes](), set[bytes]()
        self.samples: dict[str, Any] = {}

    def key(self) -> ExerciseKey:
        assignment, exercise = self.assignment, self.exercise
        argument_points = round(exercise.points * _ARGUMENT_SHARE, 2) * self._guards_arguments()
        shares = self._shares(exercise.points - argument_points)
        checks = [
            self._check(plan, share, () if plan.is_test else self._sample(plan.name))
            for plan, share in zip(exercise.checks, shares, strict=True)
            if not (self.public_only and plan.hidden)
        ]
        self.samples.clear()
        self.trials = [trial for check in checks for trial in self._trials(check)]
        examples = cache(lambda check: list(self._examples(check)))
        if checks and assignment.settings.examples and self.is_for_grading:
            # Every submission is asked one of these, and right work should need no course process.
            examples(checks[0])
        return ExerciseKey(
            self.wanted,
            checks,
            self.trials,
            argument_points,
            helpers=cache(self._helpers),
            mistakes=cache(lambda: mistakes(self.runner, exercise, self.trials)),
            examples=examples,
            intermediates=self._intermediates,
            probes=cache(
                lambda: [
                    *self._probes(
                        [one for c in checks for one in examples(c)[-1 - (len(checks) == 1) :]]
                    ),
                    *self._without_hard_cases([one for c in checks for one in examples(c)]),
                ]
            ),
        )

    def of_a_value(self, outcome: Outcome) -> ExerciseKey:
        """For a variable or a file that has no test. `outcome` has the reference's value."""
        exercise, judge = self.exercise, self.exercise.default_judge
        title = title_of(judge.function, required=False) if judge else "Has the right value."
        plan = CheckPlan(self.of_a_value, title, 1, 1, exercise.rtol, exercise.atol)
        check = replace(self._check(plan, exercise.points, outcome.value), name="value")
        trials = [self._trial(check, NO_ARGUMENTS, b"", outcome, True)]
        known = cache(lambda: mistakes(self.runner, exercise, trials))
        helpers = cache(self._helpers)
        return ExerciseKey(self.wanted, [check], trials, 0, helpers, known, lambda _: [], list)

    def _guards_arguments(self) -> bool:
        """Decided by the first check alone, so that a kit and the full key agree on the points."""
        plan = next((plan for plan in self.exercise.checks if not plan.is_test), None)
        if not plan or self.exercise.in_place:
            return False
        changeable = (np.ndarray, list, dict, set, Compound, Tensor)
        return any(isinstance(argument, changeable) for argument in self._sample(plan.name))

    def _sample(self, name: str) -> Any:
        """One draw of a check's arguments, which is the same for a kit and for the full key."""
        if name not in self.samples:
            ((request, _),) = self._drawn(name, ["shape"], [0])
            self.samples[name] = wire.decode(request, revive=False, copy=False)[1]
        return self.samples[name]

    def _shares(self, points: float) -> list[float]:
        """In hundredths that add up exactly."""
        weights = list(accumulate((plan.weight for plan in self.exercise.checks), initial=0))
        marks = [*(round(points * weight / weights[-1], 2) for weight in weights[:-1]), points]
        shares = [round(high - low, 6) for low, high in pairwise(marks)]
        if min(shares) <= 0:
            raise CourseError(f"A check of {self.exercise.name} is worth nothing. Add points.")
        return shares

    def _check(self, plan: CheckPlan, points: float, inputs: Any) -> Check:
        assignment, exercise = self.assignment, self.exercise
        own_judge, judge, test = plan.judge or exercise.default_judge, None, None
        if plan.is_test:
            from grader.key.tests import Test

            test = Test(assignment.process, assignment.functions.index(plan.function))
        elif own_judge:
            number = assignment.functions.index(own_judge.function)
            judge = Judge(assignment.process, number, location(own_judge.function))
        usual = default_tolerance(inputs)
        parameters = _parameters(plan.script)[1:] if plan.script else self.wanted.parameters
        return Check(
            plan.name,
            plan.title,
            plan.hidden,
            points,
            () if test else parameters,
            Tolerance(
                usual.rtol if plan.rtol is None else plan.rtol,
                usual.atol if plan.atol is None else plan.atol,
            ),
            exercise.exact_shape,
            judge,
            bool(judge and own_judge and own_judge.any_size),
            exercise.any_order or bool(exercise.choices),
            test,
            tuple(exercise.choices),
        )

    def _trials(self, check: Check) -> Sequence[Trial]:
        plan = self.plans[check.name]
        make = self._tested if plan.is_test else self._graded
        trials = make(check, [check.name], range(plan.count), check.hidden)
        if plan.is_random and not (check.hidden or self.public_only):
            # A kit shows the answers to the other trials, so they alone would reward a table.
            trials += make(check, [check.name, "unseen"], [plan.count], True)
        distinct: dict[object, Trial] = {}
        for trial in trials:
            distinct.setdefault(trial if trial.size > LARGE_REQUEST else trial.call.request, trial)
        return list(distinct.values())

    def _tested(
        self, check: Check, stream: list[object], numbers: Sequence[int], secret: bool
    ) -> list[Trial]:
        """The reference's run of a test shows which results are objects, and which are values."""
        assert check.test
        name, function, trials = self.exercise.name, int(check.test.function), []
        for case, number in product(range(len(self.plans[check.name].arguments.cases)), numbers):
            own = [*stream, number, *filter(None, [case])]
            seed = cases.seed_for([self.seed, self.assignment.name, name, *own])
            outcome = self.runner.graded(request_for(function, case, seed, None))
            call = Call(name, request_for(function, case, seed, outcome.objects))
            trials.append(Trial(check, call, None, b"", secret))
            try:
                expected_from(outcome, name)
                if not (verdict := assess(trials[-1], outcome)).passed:
                    reason = verdict.message or f"It earns only {verdict.credit:.0%} of the points."
                    raise CourseError(f"the solution fails. {reason}")
            except CourseError as error:
                raise CourseError(f"{self._where(check.name)}, {error}") from None
        return trials

    def _graded(
        self, check: Check, stream: list[object], numbers: Sequence[int], secret: bool
    ) -> list[Trial]:
        trials = []
        for request, truth in self._drawn(check.name, stream, numbers):
            try:
                outcome = self.runner.graded(request)
                trials.append(self._trial(check, request, truth, outcome, secret))
            except CourseError as error:
                raise CourseError(f"{self._where(check.name)}, {error}") from None
            (self.hidden_prints if secret else self.shown_prints).update(_fingerprints(request))
        return trials

    def _where(self, check: str) -> str:
        plan = self.plans[check]
        return f"{location(plan.function)}: for the {'test' if plan.is_test else 'check'} {check}"

    def _drawn(
        self, check: str, stream: list[object], numbers: Sequence[int]
    ) -> Iterator[tuple[bytes, bytes]]:
        """Large ones come one at a time, so that each can be put away before the next."""
        done, process = 0, self.assignment.process
        while rest := numbers[done:]:
            before = process.spent
            try:
                drawn = self._draw(check, stream, rest, None, SET_UP_SECONDS, is_first=not done)
            except Stopped as stopped:
                fault = f"drawing the inputs was stopped ({stopped.stop})."
                raise CourseError(f"{self._where(check)}, {fault}") from None
            self.drawing_seconds[check] += process.spent - before
            done += len(drawn)
            yield from drawn

    def _draw(
        self,
        check: str,
        stream: list[object],
        numbers: Sequence[int],
        spread: int | None,
        seconds: float,
        is_first: bool = True,
    ) -> list[tuple[bytes, bytes]]:
        names = [self.seed, self.assignment.name, self.exercise.name, *stream]
        arguments = (self.exercise.name, check, names, numbers, spread, is_first)
        return self.assignment.process.ask(cases.draw, *arguments, seconds=seconds)

    def _trial(
        self, check: Check, request: bytes, truth: bytes, outcome: Outcome, secret: bool
    ) -> Trial:
        expected = expected_from(outcome, self.exercise.name)
        call = (StoredCall if len(request) > LARGE_REQUEST else Call)(self.exercise.name, request)
        trial = Trial(check, call, expected, truth, secret)
        if check.judge:
            got = conform(expected, expected, check.exact_shape, check.any_size, check.any_order)
            if not (verdict := judged(trial, outcome, got)).passed:
                raise CourseError(f"the judge rejects the solution's own result. {verdict.message}")
        return trial

    def _examples(self, check: Check) -> Iterator[Trial]:
        """Small draws, and an ordinary one for the faults that need size to show."""
        sizes = (trial.size for trial in self.trials if trial.check is check)
        # Nobody could read an example of a large check, and each would take as long as a trial.
        is_skipped = check.test or min(sizes) > LARGE_REQUEST
        secrets = self.hidden_prints - self.shown_prints
        for number, spread in enumerate(() if is_skipped else (1, 2, 2, None)):
            # A check need not make sense, or even end, at every size that its ranges allow.
            example = self.runner.optional(
                "examples", partial(self._example, check, number, spread)
            )
            if (
                example
                and example.size <= LARGE_REQUEST
                and secrets.isdisjoint(_fingerprints(example.call.request))
            ):
                yield example

    def _example(self, check: Check, number: int, spread: int | None) -> Trial:
        seconds = min(1 + SLACK * self.drawing_seconds[check.name], self.assignment.process.seconds)
        stream: list[object] = [check.name, "example", spread]
        ((request, truth),) = self._draw(check.name, stream, [number], spread, seconds)
        # Hints and lines rest on the examples, so a pause in the course process must not cost one.
        outcome = self.runner.altered(request, stop_at_nan=False, least=1)
        return self._trial(check, request, truth, outcome, False)

    def _probes(self, examples: Sequence[Trial]) -> list[Probe]:
        """Pairs of calls that show whether a function uses each argument, and nothing else."""
        found: dict[str, list[Probe]] = {}
        for base in (one for one in examples if not one.check.judge):
            for name, value in base.named_args.items():
                other = another_value(value, [one.named_args.get(name) for one in examples])
                if other is None or len(found.get(name, ())) == _PROBES_PER_PARAMETER:
                    continue
                changed = self.runner.optional(
                    "probes", partial(self._changed, base, {name: other})
                )
                if changed and not assess(base, Outcome(changed.expected)).passed:
                    found.setdefault(name, []).append(Probe(name, base, changed))
        pairs = [pair for pair in found.values() if len(pair) == _PROBES_PER_PARAMETER]
        twice = [
            Probe(NO_PARAMETER, one, replace(one)) for one in examples[:1] if not one.check.judge
        ]
        return [probe for group in (*pairs, twice) for probe in group]

    def _without_hard_cases(self, examples: Sequence[Trial]) -> Iterator[Probe]:
        """What every input of the first check has is no hard case."""
        usual = usual_trials(self.trials)
        hints = [{case.hint for case in hard_cases(one, usual)} for one in usual]
        for base in (one for one in examples if not one.check.judge):
            for case in hard_cases(base, usual):
                if not all(case.hint in one for one in hints):
                    work = partial(self._changed, base, case.plainer)
                    if changed := self.runner.optional("probes", work):
                        yield Probe(case.hint, base, changed)

    def _changed(self, base: Trial, changes: dict[str, Any]) -> Trial:
        request = with_arguments(base, changes)
        return self._trial(
            base.check, request, b"", self.runner.altered(request, stop_at_nan=False), False
        )

    def _intermediates(self, trial: Trial) -> Sequence[Intermediate]:
        """They go to a sandbox process only where the solution's helpers may.

        A function may read a graded variable, whose value is a secret.
        """
        assignment, source = self.assignment, not self.wanted.method and self.runner.source
        if self.public_only or not (assignment.settings.follow_through and source):
            return ()
        reference = assignment.reference(self.exercise.name)
        read = {name for one in (reference, *reached(reference)) for name in references(one)}
        if any(one.kind != "function" and one.top in read for one in assignment.wanted.values()):
            return ()
        work = partial(self.runner.intermediates, trial.call.request)
        return self.runner.optional("intermediates", work) or ()

    def _helpers(self) -> dict[str, bytes]:
        if self.public_only or not self.assignment.settings.follow_through:
            return {}
        helpers: dict[str, bytes] = {}
        for name in self.assignment.helpers[self.exercise.name]:
            value = getattr(*self.assignment.owner(name))
            # Code that holds this exercise's own answer, or that cannot be sent, gives no credit.
            is_safe = self.assignment.owner(self.exercise.name)[0] not in reached(value)
            with suppress(CourseError, TypeError, ValueError):
                helpers |= {name: wire.encode(pack(value, from_solution=True))} if is_safe else {}
        return helpers


def _parameters(function: Any) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def _fingerprints(request: bytes) -> set[bytes]:
    """What would give a hidden input away: all of it, or any one array of varied numbers."""
    arguments = wire.decode(request, revive=False, copy=False)[1]
    arrays = (one for one in arguments if isinstance(one, np.ndarray) and one.dtype.kind == "f")
    starts = (one.flat[:1000] for one in arrays)
    varied = {one.tobytes() for one in starts if len(set(one.tolist())) > 2}
    return varied if len(request) > LARGE_REQUEST else {request, *varied}
