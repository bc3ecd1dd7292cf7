"""A public key as a file, for a kit: inputs and results, but none of the code that made them."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from grader.errors import InputError
from grader.key.make import Practice
from grader.key.records import Check, ExerciseKey, Key, KnownMistake, Probe, Trial
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.compare import Tolerance
from grader.protocol.messages import Call, Outcome, Raised
from grader.protocol.work import Wanted
from grader.scorecard import Stop

# Inside the kit's copy of the package, so that `pip install .` takes the recordings along.
FOLDER = "grader/recorded"
SUFFIX = ".checks"
_OTHER_DRAWS = (
    "Your NumPy draws other random numbers than your instructor's, so the public checks that "
    "rest on them were left out. This does not affect your grade."
)


class RecordedTrial(Struct, frozen=True, array_like=True):
    request: bytes
    # `(expected, truth)` in the wire format.
    answer: bytes


class RecordedOutcome(Struct, frozen=True, array_like=True):
    """An exception keeps only its kind, since its text and line could quote the source."""

    value: bytes
    error: str | None
    stop: Stop | None


class RecordedMistake(Struct, frozen=True, array_like=True):
    id: str
    hint: str
    catalogued: bool
    # For each check's name, an index into `outcomes` for each of its trials.
    behaviour: dict[str, list[int]]


class RecordedCheck(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    points: float
    parameters: tuple[str, ...]
    tolerance: Tolerance
    exact_shape: bool
    # The judge, or None, in the wire format.
    judge: bytes
    any_size: bool
    # Its expected results may rest on the numbers that NumPy draws during the call.
    draws: bool
    trials: list[RecordedTrial]
    examples: list[RecordedTrial]
    probes: list[tuple[str, RecordedTrial, RecordedTrial]]


class RecordedExercise(Struct, frozen=True, kw_only=True):
    wanted: Wanted
    worth: float
    argument_points: float
    checks: list[RecordedCheck]
    mistakes: list[RecordedMistake] = msgspec.field(name="lookalikes")
    outcomes: list[RecordedOutcome]


class Recording(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    digest: str
    limits: Limits
    data: dict[str, bytes]
    show_examples: bool
    draws_digest: str
    exercises: list[RecordedExercise]


def draws_digest() -> str:
    """NumPy does not promise that a seed gives the same numbers in each version."""
    rng = np.random.default_rng(0)
    sized = ("random", "uniform", "normal", "standard_normal", "exponential")
    parts = [
        *(getattr(rng, name)(size=8) for name in sized),
        rng.integers(1000, size=8),
        rng.binomial(1, 0.5, size=32),
        rng.permutation(20),
        rng.permuted(np.arange(20)),
        rng.choice(20, 8),
        rng.choice(20, 8, replace=False),
        *(rng.choice(4, 3, replace=again, p=[0.1, 0.2, 0.3, 0.4]) for again in (True, False)),
    ]
    return hashlib.sha256(np.concatenate(parts).astype("<f4").tobytes()).hexdigest()


def read_recording(path: Path) -> Recording:
    """Runs nothing. The judges in it come to life only in `play`."""
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=Recording)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"Cannot read {path}: {error}. Download the kit again.") from error


def play(recording: Recording) -> Practice:
    checks = [check for exercise in recording.exercises for check in exercise.checks]
    unsure = any(check.draws for check in checks) and recording.draws_digest != draws_digest()
    exercises = [
        _exercise(one, [check for check in one.checks if not (unsure and check.draws)])
        for one in recording.exercises
    ]
    key = Key(
        recording.name,
        recording.title,
        recording.digest,
        recording.limits,
        recording.data,
        exercises,
        recording.show_examples,
        hidden_points=0.0,
    )
    worth = {one.wanted.name: one.worth for one in recording.exercises}
    return Practice(key, worth, (_OTHER_DRAWS,) if unsure else ())


def _exercise(recorded: RecordedExercise, kept: Sequence[RecordedCheck]) -> ExerciseKey:
    checks = {_check(one): one for one in kept}

    def trial(check: Check, one: RecordedTrial) -> Trial:
        expected, truth = wire.decode(one.answer)
        return Trial(check, Call(recorded.wanted.name, one.request), expected, truth, secret=False)

    numbers = {
        trial(check, one): number
        for check in checks
        for number, one in enumerate(checks[check].trials)
    }

    def mistake(one: RecordedMistake) -> KnownMistake:
        def outcome(asked: Trial) -> Outcome:
            return _outcome(recorded.outcomes[one.behaviour[asked.check.name][numbers[asked]]])

        return KnownMistake(one.id, one.hint, one.catalogued, outcome)

    def probes() -> list[Probe]:
        return [
            Probe(parameter, trial(check, base), trial(check, changed))
            for check in checks
            for parameter, base, changed in checks[check].probes
        ]

    return ExerciseKey(
        recorded.wanted,
        list(checks),
        list(numbers),
        recorded.argument_points,
        helpers=dict,
        mistakes=lambda: list(map(mistake, recorded.mistakes)),
        examples=cache(lambda check: [trial(check, one) for one in checks[check].examples]),
        probes=cache(probes),
    )


def _check(one: RecordedCheck) -> Check:
    return Check(
        one.name,
        one.title,
        False,
        one.points,
        one.parameters,
        one.tolerance,
        one.exact_shape,
        wire.decode(one.judge),
        one.any_size,
    )


def _outcome(one: RecordedOutcome) -> Outcome:
    return Outcome(wire.decode(one.value), Raised(one.error, "") if one.error else None, one.stop)
