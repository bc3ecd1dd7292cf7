"""The solution, the starters, their helpers and the mutants, each graded as a submission."""

import inspect
from collections.abc import Iterator, Sequence
from typing import get_origin

from msgspec.structs import replace

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Function
from grader.course.files import read_text
from grader.course.packing import reached
from grader.course.starter import make_starter
from grader.grading.grade import Grader
from grader.grading.marks import weigh
from grader.grading.run import SandboxRunner
from grader.key.mutants import Mutant, mutants
from grader.key.records import ExerciseKey, Key
from grader.protocol.work import Work
from grader.sandbox.backends import best_effort_rules
from grader.sandbox.sandbox import Sandbox
from grader.scorecard import schema_errors, to_json
from grader.submission import fetch
from grader.submission.handin import Handin
from grader.verify.answers import loses_marks

# Many mutants never end, and the reference needs a small part of a learner's time.
_MUTANT_TIME_SHARE = 0.2


def submission_gaps(assignment: LoadedAssignment, key: Key) -> Iterator[str]:
    files = assignment.files
    with Sandbox(best_effort_rules([files.root]), key.limits) as sandbox:
        for path in (files.solution, files.starter(".py"), files.starter(".ipynb")):
            if not path.exists():
                continue
            card = Grader(key, sandbox).grade("", fetch(Handin(str(path.resolve())))).scorecard
            for error in schema_errors(to_json(card)):
                yield f"{path.relative_to(files.root)}: its scorecard breaks the schema. {error}"
            wanted = "passed" if path == files.solution else "not_attempted"
            for result in card.exercises:
                if result.status != wanted:
                    reason = next((c.message for c in result.checks if c.message), card.message)
                    yield (
                        f"{path.relative_to(files.root)}: {result.name} is {result.status} "
                        f"and should be {wanted}. {reason}"
                    )


def helper_gaps(assignment: LoadedAssignment, key: Key) -> Iterator[str]:
    """A helper of the starter can be an answer without looking like the solution's."""
    starter = make_starter(assignment)
    pairs = [
        (helper, exercise)
        for helper in sorted(starter.helpers)
        for exercise in key.exercises
        if _could_replace(assignment.look_up(helper), assignment.reference(exercise.name))
    ]
    if not pairs:
        return
    with _impatient_sandbox(assignment, key) as sandbox:
        for helper, exercise in pairs:
            others = (stub for name, stub in starter.stubs.items() if name != exercise.name)
            source = "\n".join([starter.preamble, *others, f"{exercise.name} = {helper}"])
            if _passes_hidden_checks(source, [exercise], key, sandbox):
                yield (
                    f"The starter's {helper} passes the checks of {exercise.name}. "
                    "Take it out of the starter."
                )


def _could_replace(helper: object, answer: Function) -> bool:
    if not callable(helper) or isinstance(helper, type) != isinstance(answer, type):
        return False
    try:
        inspect.signature(helper).bind(*inspect.signature(answer).parameters)
    except TypeError:
        return False
    except ValueError:  # A library's compiled function may not tell its parameters.
        pass
    return get_origin(helper) is None  # A type alias can be called too.


def mutation_gaps(assignment: LoadedAssignment, key: Key) -> tuple[int, list[str]]:
    """How many mutants were tried, and each survivor as a diff."""
    needs = {
        name: {name, *(one.__name__ for one in reached(assignment.reference(name)))}
        for name in key.names
    }
    owners = set[str]().union(*needs.values()) - set(assignment.settings.given)
    tried = list(mutants(read_text(assignment.files.solution), owners, assignment.settings.given))
    with _impatient_sandbox(assignment, key) as sandbox:
        survivors = [one for one in tried if _survives(one, needs, key, sandbox)]
    path = assignment.files.solution.relative_to(assignment.files.root)
    gaps = [
        f"{path}, line {one.line}: no hidden check notices this:\n- {one.before}\n+ {one.after}"
        for one in survivors
        if not assignment.equivalent.get(one.after)
    ]
    idle = assignment.equivalent.keys() - {one.after for one in survivors}
    gaps += [f"`equivalent` lists {line!r}, which is no survivor. Remove it." for line in idle]
    return len(tried), gaps


def _survives(mutant: Mutant, needs: dict[str, set[str]], key: Key, sandbox: Sandbox) -> bool:
    """A mutant of an exercise must be caught by that exercise's own checks."""
    affected = [one for one in key.exercises if one.name == mutant.owner]
    affected = affected or [one for one in key.exercises if mutant.owner in needs[one.name]]
    return _passes_hidden_checks(mutant.source, affected, key, sandbox)


def _impatient_sandbox(assignment: LoadedAssignment, key: Key) -> Sandbox:
    limits = replace(key.limits, cpu_seconds=key.limits.cpu_seconds * _MUTANT_TIME_SHARE)
    return Sandbox(best_effort_rules([assignment.files.root]), limits)


def _passes_hidden_checks(
    source: str, exercises: Sequence[ExerciseKey], key: Key, sandbox: Sandbox
) -> bool:
    trials = [trial for one in exercises for trial in one.trials if trial.check.hidden]
    with SandboxRunner(sandbox, key, Work.from_text("answer.py", source), {}) as attempt:
        run = attempt.run(trials, {})
    verdicts = [
        (one, verdict) for one in exercises if trials for verdict in weigh(one, run).verdicts
    ]
    return len(verdicts) == len(trials) and not any(loses_marks(v, one) for one, v in verdicts)
