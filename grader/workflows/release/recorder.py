"""Recording an assignment's public key, with each named mistake reduced to its results."""

import ast
import inspect
import re

import msgspec

from grader.course.blame import blame
from grader.course.key import Check, ExerciseKey, Trial
from grader.course.lesson import Lesson
from grader.course.packing import pack, reached
from grader.course.practice import Practice
from grader.course.recording import (
    RecordedCheck,
    RecordedExercise,
    RecordedLookalike,
    RecordedOutcome,
    RecordedTrial,
    Recording,
    draws_digest,
)
from grader.values import wire
from grader.values.messages import Outcome

_DRAWS = re.compile(rb'"Seeded"|\brandom\b|default_rng')


def record(lesson: Lesson) -> bytes:
    practice = Practice.of(lesson)
    key = practice.public
    with blame(lesson.files.root, str(lesson.files.folder / "public.py")):
        exercises = [_exercise(lesson, one, practice.worth[one.name]) for one in key.exercises]
    recording = Recording(
        name=key.name,
        title=key.title,
        digest=key.digest,
        limits=key.limits,
        data=key.data,
        show_examples=key.show_examples,
        draws_digest=draws_digest(),
        exercises=exercises,
    )
    return msgspec.msgpack.encode(recording)


def _exercise(lesson: Lesson, key: ExerciseKey, worth: float) -> RecordedExercise:
    # Most mistakes agree with one another on many trials, so each outcome is kept once.
    outcomes: dict[RecordedOutcome, int] = {}
    lookalikes = []
    for one in key.lookalikes():
        behaviour: dict[str, list[int]] = {}
        for trial in key.trials:
            index = outcomes.setdefault(_outcome(one.outcome(trial)), len(outcomes))
            behaviour.setdefault(trial.check.name, []).append(index)
        lookalikes.append(RecordedLookalike(one.id, one.hint, one.catalogued, behaviour))
    return RecordedExercise(
        wanted=key.wanted,
        worth=worth,
        argument_points=key.argument_points,
        checks=[_check(lesson, key, check) for check in key.checks],
        lookalikes=lookalikes,
        outcomes=list(outcomes),
    )


def _check(lesson: Lesson, key: ExerciseKey, check: Check) -> RecordedCheck:
    trials = [trial for trial in key.trials if trial.check is check]
    examples = key.examples(check) if lesson.settings.examples else ()
    probes = [probe for probe in key.probes() if probe.base.check is check]
    sent = [trial.call.request for trial in trials]
    return RecordedCheck(
        name=check.name,
        title=check.title,
        points=check.points,
        parameters=check.parameters,
        tolerance=check.tolerance,
        exact_shape=check.exact_shape,
        judge=wire.encode(pack(check.judge)),
        any_size=check.any_size,
        draws=any(map(_DRAWS.search, [*sent, _method(lesson, key.name)])),
        trials=list(map(_trial, trials)),
        examples=list(map(_trial, examples)),
        probes=[(one.parameter, _trial(one.base), _trial(one.changed)) for one in probes],
    )


def _method(lesson: Lesson, name: str) -> bytes:
    """The words in the code of the reference and its helpers, without their prose."""
    reference = lesson.reference(name)
    trees = [ast.parse(inspect.getsource(one)) for one in (reference, *reached(reference))]
    nodes = (node for tree in trees for node in ast.walk(tree))
    return " ".join(getattr(node, "attr", getattr(node, "id", "")) for node in nodes).encode()


def _trial(trial: Trial) -> RecordedTrial:
    return RecordedTrial(trial.call.request, wire.encode(pack((trial.expected, trial.truth))))


def _outcome(outcome: Outcome) -> RecordedOutcome:
    error = outcome.error.kind if outcome.error else None
    return RecordedOutcome(wire.encode(outcome.value), error, outcome.stop)
