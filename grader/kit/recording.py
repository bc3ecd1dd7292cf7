"""A public key as a file, for a kit: inputs and results, but none of the code that made them.

A recording can come inside a hand-in, so nothing in it is trusted. Its functions stay recipes here,
and only a confined process runs them.
"""

import dataclasses
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

# A kit's tests and judges may use these, and their process can import them only until confined.
from grader import draw  # noqa: F401
from grader.course import asserts  # noqa: F401
from grader.errors import InputError
from grader.key import judges
from grader.key.make import Practice
from grader.key.records import Check, ExerciseKey, Key, KnownMistake, Offer, Probe, Trial
from grader.limits import FOR_NOTEBOOKS, MIB, Limits
from grader.protocol import wire
from grader.protocol.compare import Mismatch, Tolerance, standard
from grader.protocol.messages import Call, Outcome, Raised, Ruling
from grader.protocol.steps import function_of
from grader.protocol.work import Wanted
from grader.sandbox.course_process import CourseProcess
from grader.sandbox.sandbox import is_plain_path
from grader.scorecard import Stop
from grader.text import one_line

if TYPE_CHECKING:
    from grader.key.tests import Test

# Inside the kit's copy of the package, so that `pip install .` takes the recordings along.
FOLDER = "grader/recorded"
SUFFIX = ".checks"
MAX_BYTES = 256 * MIB
# No kit may raise a limit beyond this many times its default.
_HIGHEST_LIMIT = 8
_MALFORMED = (ValueError, TypeError, LookupError, OverflowError, RecursionError, Mismatch)
# Text is shown on a terminal, so it holds no control codes.
Text = Annotated[str, Meta(pattern=r"^[^\x00-\x08\x0b-\x1f\x7f-\x9f]*$", max_length=10_000)]
Points = Annotated[float, Meta(ge=0, le=1e9)]
_NAME = re.compile(r"[\w.:-]{1,200}")
_LOWER_LIMITS = "This kit asks for very high limits, so the check ran with lower ones."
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
    error: Text | None
    stop: Stop | None
    credit: float = 0.0


class RecordedMistake(Struct, frozen=True, array_like=True):
    id: Text
    hint: Text
    catalogued: bool
    # For each check's name, an index into `outcomes` for each of its trials.
    behaviour: dict[str, list[int]]


class RecordedCheck(Struct, frozen=True, kw_only=True):
    name: Text
    title: Text
    points: Points
    parameters: Annotated[tuple[Text, ...], Meta(max_length=255)]
    tolerance: Tolerance
    exact_shape: bool
    # The judge, or None, in the wire format.
    judge: bytes
    any_size: bool
    # Its expected results may rest on the numbers that NumPy draws during the call.
    draws: bool
    trials: Annotated[list[RecordedTrial], Meta(min_length=1)]
    examples: list[RecordedTrial]
    probes: list[tuple[Text, RecordedTrial, RecordedTrial]]
    any_order: bool = False
    # A test's function, and a question's choices, in the wire format.
    test: bytes = b""
    choices: bytes = b""
    form: Text = ""


class RecordedExercise(Struct, frozen=True, kw_only=True):
    wanted: Wanted
    worth: Points
    argument_points: Points
    checks: list[RecordedCheck]
    # Kits in use hold them under this name.
    mistakes: list[RecordedMistake] = msgspec.field(name="lookalikes")
    outcomes: list[RecordedOutcome]
    # For a file: its ids and the kinds of its columns, in the wire format.
    table: bytes = b""
    hints: tuple[Text, ...] = ()


class Recording(Struct, frozen=True, kw_only=True):
    name: Text
    title: Text
    digest: str
    limits: Limits
    data: dict[str, bytes]
    show_examples: bool
    draws_digest: str
    exercises: Annotated[list[RecordedExercise], Meta(min_length=1, max_length=1000)]
    python: tuple[int, int] | None = None
    offers: dict[str, Offer] = {}
    libraries: frozenset[str] = frozenset()
    starter: dict[str, str] = {}
    student_id: Annotated[str, Meta(pattern=r"^\w*$")] = ""
    # An imported master's public tests, and the names that its answer cells bind.
    notebook: bytes = b""
    answers: tuple[Annotated[str, Meta(pattern=r"^\w+$")], ...] = ()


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
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is not a file of at most {MAX_BYTES // MIB} MiB")
        recording = msgspec.msgpack.decode(path.read_bytes(), type=Recording)
        _validate(recording)
    except (OSError, msgspec.DecodeError, *_MALFORMED) as error:
        raise _damaged(str(path), error) from error
    return recording


def _validate(recording: Recording) -> None:
    for name in (*recording.data, *recording.starter):
        if not is_plain_path(name):
            raise ValueError(f"the file {name!r} would lie outside the working folder")
    if not all(limit > 0 for limit in msgspec.structs.astuple(recording.limits)):
        raise ValueError("a limit is not a positive number")
    names = [exercise.wanted.name for exercise in recording.exercises]
    if len(set(names)) < len(names) or not (recording.notebook or all(map(_NAME.fullmatch, names))):
        raise ValueError("its exercises are not named as functions are")
    for exercise in recording.exercises:
        sizes = {check.name: len(check.trials) for check in exercise.checks}
        known = range(len(exercise.outcomes))
        for behaviour in (mistake.behaviour for mistake in exercise.mistakes):
            is_complete = {name: len(row) for name, row in behaviour.items()} == sizes
            if not is_complete or not all(n in known for row in behaviour.values() for n in row):
                raise ValueError("its known mistakes do not fit its checks")


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"Cannot read {name}: {one_line(str(error), 200)}. Download the kit again.")


def play(recording: Recording) -> Practice:
    worth = {one.wanted.name: one.worth for one in recording.exercises}
    if recording.notebook:
        key = dataclasses.replace(_of_a_notebook(recording), python=recording.python)
        return Practice(key, worth, offers=recording.offers)
    checks = [check for exercise in recording.exercises for check in exercise.checks]
    unsure = any(check.draws for check in checks) and recording.draws_digest != draws_digest()
    limits = _capped(recording.limits, Limits())
    libraries = recording.libraries if any(check.test for check in checks) else ()
    modules = __name__, "grader.key.tests"
    process = CourseProcess(dict, limits, modules, False, recording.data, libraries)
    try:
        exercises = [
            _exercise(one, [check for check in one.checks if not (unsure and check.draws)], process)
            for one in recording.exercises
        ]
    except _MALFORMED as error:
        raise _damaged(f"{FOLDER}/{recording.name}{SUFFIX}", error) from error
    key = Key(
        recording.name,
        recording.title,
        recording.digest,
        limits,
        recording.data,
        exercises,
        recording.show_examples,
        hidden_points=0.0,
        python=recording.python,
        close=process.close,
        libraries=recording.libraries,
        starter=recording.starter,
        student_id=recording.student_id,
    )
    notes = {_OTHER_DRAWS: unsure, _LOWER_LIMITS: limits != recording.limits}
    return Practice(key, worth, tuple(note for note in notes if notes[note]), recording.offers)


def _capped(limits: Limits, defaults: Limits) -> Limits:
    asked, usual = map(msgspec.structs.asdict, (limits, defaults))
    return Limits(**{name: min(asked[name], _HIGHEST_LIMIT * usual[name]) for name in asked})


def _of_a_notebook(recording: Recording) -> Key:
    from grader.key.notebook import key_for
    from grader.kit.imported import read_notebook

    try:
        notebook = read_notebook(
            recording.notebook, [one.wanted.name for one in recording.exercises]
        )
    except (msgspec.DecodeError, *_MALFORMED) as error:
        raise _damaged(f"{FOLDER}/{recording.name}{SUFFIX}", error) from error
    limits = _capped(recording.limits, Limits(**FOR_NOTEBOOKS))
    return key_for(recording.name, recording.title, recording.digest, limits, notebook, True)


def _exercise(
    recorded: RecordedExercise, kept: Sequence[RecordedCheck], process: CourseProcess
) -> ExerciseKey:
    checks = {_check(one, process): one for one in kept}

    def trial(check: Check, one: RecordedTrial) -> Trial:
        expected = standard(wire.decode(one.answer, revive=False)[0])
        call = Call(recorded.wanted.name, one.request)
        made = Trial(check, call, expected, one.answer, secret=False)
        if check.test and function_of(one.request) is None:
            raise ValueError("a test has no seed")
        made.args  # noqa: B018 - A damaged request is found now, and not halfway through a check.
        return made

    numbers = {
        trial(check, one): number
        for check in checks
        for number, one in enumerate(checks[check].trials)
    }
    examples = {check: [trial(check, one) for one in checks[check].examples] for check in checks}
    probes = [
        Probe(parameter, trial(check, base), trial(check, changed))
        for check in checks
        for parameter, base, changed in checks[check].probes
    ]
    outcomes = list(map(_outcome, recorded.outcomes))

    def mistake(one: RecordedMistake) -> KnownMistake:
        def outcome(asked: Trial) -> Outcome:
            return outcomes[one.behaviour[asked.check.name][numbers[asked]]]

        return KnownMistake(one.id, one.hint, one.catalogued, outcome)

    return ExerciseKey(
        recorded.wanted,
        list(checks),
        list(numbers),
        recorded.argument_points,
        helpers=dict,
        mistakes=lambda: list(map(mistake, recorded.mistakes)),
        examples=examples.__getitem__,
        probes=lambda: probes,
        table=_table(recorded),
    )


def _table(recorded: RecordedExercise) -> dict[str, np.ndarray]:
    if recorded.wanted.kind != "file":
        return {}
    table = dict(wire.decode(recorded.table, revive=False))
    is_sound = all(
        type(k) is str and type(v) is np.ndarray and v.ndim == 1 for k, v in table.items()
    )
    if not (table and is_sound) or any(check.test for check in recorded.checks):
        raise ValueError("a file's table is damaged")
    return table


def _check(one: RecordedCheck, process: CourseProcess) -> Check:
    has_judge = one.judge != wire.encode(None)
    return Check(
        one.name,
        one.title,
        False,
        one.points,
        one.parameters,
        one.tolerance,
        one.exact_shape,
        judges.Judge(process, one.judge, f"The kit's check {one.name}") if has_judge else None,
        one.any_size,
        one.any_order,
        _test(process, one.test) if one.test else None,
        tuple(wire.decode(one.choices, revive=False)) if one.choices else (),
        one.form,
    )


def _test(process: CourseProcess, recipe: bytes) -> "Test":
    from grader.key.tests import Test

    return Test(process, recipe)


def _outcome(one: RecordedOutcome) -> Outcome:
    error = Raised(one.error, "") if one.error else None
    return Outcome(wire.decode(one.value, revive=False), error, one.stop, ruling=Ruling(one.credit))
