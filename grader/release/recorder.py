"""Recording an assignment's public key, with each named mistake reduced to its results."""

import ast
import hashlib
import re
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from grader.course.assignment import LoadedAssignment
from grader.course.faults import course_faults, location
from grader.course.fixtures import arguments_of
from grader.course.packing import is_authors, pack, reached, source_of
from grader.errors import CourseError
from grader.key.cases import pack_answer
from grader.key.make import Practice
from grader.key.records import Check, ExerciseKey, Key, Trial
from grader.kit.recording import (
    MAX_BYTES,
    RecordedCheck,
    RecordedExercise,
    RecordedMistake,
    RecordedOutcome,
    RecordedTrial,
    Recording,
    draws_digest,
)
from grader.kit.versions import offers
from grader.protocol import wire
from grader.protocol.messages import Outcome
from grader.protocol.work import Wanted

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment

_DRAWS = re.compile(rb'"Seeded"|\brandom\b|default_rng')


def record(assignment: "AnyAssignment") -> bytes:
    practice = Practice.of(assignment)
    key = practice.public
    if isinstance(assignment, LoadedAssignment):
        with course_faults(assignment.files.root, str(assignment.files.folder / "public.py")):
            exercises = [
                _exercise(assignment, one, practice.worth[one.name]) for one in key.exercises
            ]
    else:
        exercises = [
            RecordedExercise(
                wanted=Wanted(name),
                worth=worth,
                argument_points=0,
                checks=[],
                mistakes=[],
                outcomes=[],
            )
            for name, worth in practice.worth.items()
        ]
    recording = Recording(
        name=key.name,
        title=key.title,
        digest="",
        limits=key.limits,
        data=key.data,
        show_examples=key.show_examples,
        draws_digest=draws_digest(),
        exercises=exercises,
        python=key.python,
        offers=offers(_libraries(key)),
        libraries=key.libraries,
        starter=dict(key.starter),
        student_id=key.student_id,
        notebook=msgspec.msgpack.encode(key.notebook, order="deterministic")
        if key.notebook
        else b"",
        answers=tuple(sorted(key.notebook.script.answers)) if key.notebook else (),
    )
    # Not the assignment's digest, against which each choice of an answer could be tried.
    digest = hashlib.sha256(msgspec.msgpack.encode(recording, order="deterministic")).hexdigest()
    recording = msgspec.structs.replace(recording, digest=digest)
    data = msgspec.msgpack.encode(recording)
    if len(data) > MAX_BYTES:
        raise CourseError(
            f"The public checks of {key.name} take {len(data) >> 20} MiB, and a kit may hold "
            f"{MAX_BYTES >> 20} MiB. Draw smaller inputs, or hide the large checks."
        )
    return data


def _libraries(key: Key) -> set[str]:
    imports = key.notebook.materials.imports if key.notebook else key.libraries
    return {name.partition(".")[0] for name in imports}


def _exercise(assignment: LoadedAssignment, key: ExerciseKey, worth: float) -> RecordedExercise:
    # Most mistakes agree with one another on many trials, so each outcome is kept once.
    outcomes: dict[RecordedOutcome, int] = {}
    mistakes = []
    for one in key.mistakes():
        behaviour: dict[str, list[int]] = {}
        for trial in key.trials:
            index = outcomes.setdefault(_outcome(one.outcome(trial)), len(outcomes))
            behaviour.setdefault(trial.check.name, []).append(index)
        mistakes.append(RecordedMistake(one.id, one.hint, one.catalogued, behaviour))
    return RecordedExercise(
        wanted=key.wanted,
        worth=worth,
        argument_points=key.argument_points,
        checks=[_check(assignment, key, check) for check in key.checks],
        mistakes=mistakes,
        outcomes=list(outcomes),
        hints=tuple(h for one in assignment.exercises if one.name == key.name for h in one.hints),
        table=wire.encode(key.table) if key.table else b"",
    )


def _check(assignment: LoadedAssignment, key: ExerciseKey, check: Check) -> RecordedCheck:
    trials = [trial for trial in key.trials if trial.check is check]
    examples = key.examples(check) if assignment.settings.examples else ()
    probes = [probe for probe in key.probes() if probe.base.check is check]
    judge = assignment.functions[int(check.judge.function)] if check.judge else None
    recorded = partial(_trial, assignment)
    sent = [trial.call.request for trial in trials]
    return RecordedCheck(
        name=check.name,
        title=check.title,
        points=check.points,
        parameters=check.parameters,
        tolerance=check.tolerance,
        exact_shape=check.exact_shape,
        judge=wire.encode(pack(judge)),
        any_size=check.any_size,
        any_order=check.any_order,
        test=_test(assignment, check),
        choices=wire.encode(check.choices),
        form=check.form,
        draws=not (check.test or check.form)
        and any(map(_DRAWS.search, [*sent, _method(assignment, key.name)])),
        trials=list(map(recorded, trials)),
        examples=list(map(recorded, examples)),
        probes=[(one.parameter, recorded(one.base), recorded(one.changed)) for one in probes],
    )


def _test(assignment: LoadedAssignment, check: Check) -> bytes:
    if not check.test:
        return b""
    test = assignment.functions[int(check.test.function)]
    try:
        return wire.encode(pack((test, *arguments_of(test))))
    except TypeError as error:
        raise CourseError(
            f"{location(test)}: a public test goes into the kit with its cases and constants, but "
            f"{str(error).partition(' cannot')[0]} cannot. Make it in the test or in a fixture."
        ) from None
    except CourseError as error:
        raise CourseError(
            f"{error} A public test goes into the kit, so one that uses the solution "
            "belongs in hidden.py."
        ) from None


def _method(assignment: LoadedAssignment, name: str) -> bytes:
    """The words in the code of the reference and its helpers, without their prose."""
    reference = assignment.reference(name)
    trees = [
        ast.parse(source_of(one)) for one in (reference, *reached(reference)) if is_authors(one)
    ]
    nodes = (node for tree in trees for node in ast.walk(tree))
    return " ".join(getattr(node, "attr", getattr(node, "id", "")) for node in nodes).encode()


def _trial(assignment: LoadedAssignment, trial: Trial) -> RecordedTrial:
    answer = assignment.process.ask(pack_answer, trial.expected, trial.truth)
    return RecordedTrial(trial.call.request, answer)


def _outcome(outcome: Outcome) -> RecordedOutcome:
    error = outcome.error.kind if outcome.error else None
    credit = outcome.ruling.credit if outcome.ruling else 0.0
    return RecordedOutcome(wire.encode(outcome.value), error, outcome.stop, credit)
