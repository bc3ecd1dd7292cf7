"""The solution, the starters, their helpers and the mutants, each graded as a submission."""

import ast
import inspect
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import get_origin

from msgspec.structs import replace

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Function
from grader.course.build import starter_files, starter_folder
from grader.course.solution import Solution
from grader.course.starter import make_starter
from grader.course.wanted import code_behind
from grader.grading.grade import Grader
from grader.grading.marks import weigh
from grader.grading.run import SandboxRunner
from grader.key.mutants import Mutant, mutants, statement_name
from grader.key.records import ExerciseKey, Key
from grader.loader.names import Names, leading_to
from grader.protocol import wire
from grader.protocol.work import Cell, Source, Work
from grader.sandbox.backends import best_effort_rules
from grader.sandbox.sandbox import Sandbox
from grader.scorecard import Scorecard, schema_errors, to_json
from grader.submission import Bundle
from grader.verify.answers import loses_marks

# Many mutants never end, and the reference needs a small part of a student's time.
_MUTANT_TIME_SHARE = 0.2
_STUDENTS = ("ada", "20261234", "grace.hopper@example.edu")


def submission_gaps(assignment: LoadedAssignment, key: Key) -> Iterator[str]:
    files, folder = assignment.files, starter_folder(assignment)
    saved = {path: path.read_bytes() for path in filter(Path.exists, starter_files(assignment))}
    starters = {path.relative_to(folder).as_posix(): data for path, data in saved.items()}
    scripts = {path: data for path, data in starters.items() if path.endswith(".py")}
    submissions = {files.solution: assignment.as_submission.files}
    if assignment.source.is_package:
        submissions[folder] = starters
    else:
        submissions[files.starter(".py")] = scripts
        submissions[files.starter(".ipynb")] = {p: starters[p] for p in starters.keys() - scripts}
    with Sandbox(best_effort_rules([files.root]), key.limits) as sandbox:
        for path, work in (pair for pair in submissions.items() if pair[1]):
            card = Grader(key, sandbox).grade("example", Bundle(work, "")).scorecard
            for error in schema_errors(to_json(card)):
                yield f"{path.relative_to(files.root)}: invalid scorecard. {error}"
            wanted = "passed" if path == files.solution else "not_attempted"
            yield from (f"{path.relative_to(files.root)}: {gap}" for gap in _unlike(card, wanted))


def _unlike(card: Scorecard, wanted: str) -> Iterator[str]:
    for result in card.exercises:
        is_unanswered = wanted == "passed" or not result.answer
        if result.status != wanted and not (result.status == "pending" and is_unanswered):
            reason = next((c.message for c in result.checks if c.message), card.message)
            hint = f" {result.diagnosis.message}" if result.diagnosis else ""
            hint *= hint.strip() not in reason
            yield f"{result.name} is {result.status} and should be {wanted}. {reason}{hint}"


def own_number_gaps(assignment: LoadedAssignment, key: Key) -> Iterator[str]:
    assert key.for_student
    keys = [key.for_student(student) for student in _STUDENTS]
    trials = ([trial for one in own.exercises for trial in one.trials] for own in keys)
    if len({wire.encode([trial.expected for trial in own]) for own in trials}) == 1:
        yield f"No graded variable depends on {key.student_id}. Draw the data from it."
    with Sandbox(best_effort_rules([assignment.files.root]), key.limits) as sandbox:
        for student in _STUDENTS:
            card = Grader(key, sandbox).grade(student, assignment.as_submission).scorecard
            for gap in _unlike(card, "passed"):
                yield f"With the id {student!r}, {gap} Only variables may depend on the id."


def helper_gaps(assignment: LoadedAssignment, key: Key) -> Iterator[str]:
    """A helper of the starter can be an answer without looking like the solution's."""
    starter, source = make_starter(assignment), assignment.source
    pairs = [
        (path, helper, exercise)
        for exercise in key.exercises
        if exercise.wanted.kind == "function" and not exercise.wanted.method
        for path in [source.path_of(exercise.wanted.module) or ""]
        for helper in sorted(starter.modules[path].helpers)
        for value in [getattr(assignment.owner(exercise.name)[0], helper, None)]
        if _could_replace(value, assignment.reference(exercise.name))
    ]
    if not pairs:
        return
    with _impatient_sandbox(assignment, key) as sandbox:
        for path, helper, exercise in pairs:
            edit = {path: f"{starter.texts[path]}\n{exercise.wanted.top} = {helper}"}
            if _passes_hidden_checks(_work(source, starter.texts | edit), [exercise], key, sandbox):
                yield (
                    f"The starter's {helper} passes the checks of {exercise.name}. "
                    "Take it out of the starter."
                )


def _work(solution: Solution, texts: Mapping[str, str]) -> Work:
    sources = {path: Source(path, (Cell(None, text),)) for path, text in texts.items()}
    main = sources.pop(solution.main_path, Source(solution.main_path, ()))
    return Work(main, tuple(sources.values()))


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
    source, given = assignment.source, make_starter(assignment).texts
    functions = [one for one in key.exercises if one.wanted.kind == "function"]
    needs = {
        one.name: {one.wanted.top, *(f.__name__ for f in code_behind(assignment, one.name))}
        for one in functions
    }
    variables = [one for one in key.exercises if one.wanted.kind == "variable"]
    working = {one.name: _working(source, one) for one in variables}
    tried = [
        (path, mutant)
        for path, text in source.texts.items()
        for kept in [{line.strip() for line in given.get(path, "").splitlines()}]
        for steps in [{name for own in working.values() for at, name in own if at == path}]
        for mutant in mutants(text, steps.union(*needs.values()))
        if not kept.issuperset(line.strip() for line in mutant.before.splitlines())
    ]
    survivors, gaps = [], []
    with _impatient_sandbox(assignment, key) as sandbox:
        for path, one in tried:
            # A mutant of an exercise must be caught by that exercise's own checks.
            names = _names_at(source.texts[path], one)
            affected = [e for e in functions if e.name.rpartition(":")[2] in names]
            affected = affected or [e for e in functions if one.owner in needs[e.name]]
            affected = affected or [e for e in variables if (path, one.owner) in working[e.name]]
            work = _work(source, source.texts | {path: one.source})
            if _passes_hidden_checks(work, affected, key, sandbox):
                survivors.append(one)
                where = (
                    f"{(source.folder / path).relative_to(assignment.files.root)}, line {one.line}"
                )
                gap = f"{where}: no hidden check notices this:\n- {one.before}\n+ {one.after}"
                gaps += [] if assignment.equivalent.get(one.after) else [gap]
    idle = assignment.equivalent.keys() - {one.after for one in survivors}
    gaps += [
        f"`equivalent` lists {line!r}, but no such edit passes the checks. Remove it."
        for line in idle
    ]
    return len(tried), gaps


def _working(source: Solution, variable: ExerciseKey) -> set[tuple[str, str]]:
    """The top-level statements that a variable is computed by, each as its file and its name."""
    path = source.path_of(variable.wanted.module) or ""
    body = ast.parse(source.texts[path]).body
    steps = leading_to(variable.wanted.top, list(map(Names, body)))
    # Such as `ax.hist(...)` and `model.fit(...)`, which assign nothing.
    calls = (n for n in body if ast.unparse(n).startswith(f"{variable.wanted.top}."))
    return {(path, statement_name(node)) for node in (*(body[at] for at in steps), *calls)}


def _names_at(text: str, mutant: Mutant) -> set[str]:
    """The function or class that was edited, and the method if it was one."""
    owners = (node for node in ast.parse(text).body if getattr(node, "name", "") == mutant.owner)
    members = (one for node in owners if isinstance(node, ast.ClassDef) for one in node.body)
    own = (one for one in members if one.lineno <= mutant.line <= (one.end_lineno or 0))
    return {mutant.owner, *(f"{mutant.owner}.{getattr(one, 'name', '')}" for one in own)}


def _impatient_sandbox(assignment: LoadedAssignment, key: Key) -> Sandbox:
    limits = replace(key.limits, cpu_seconds=key.limits.cpu_seconds * _MUTANT_TIME_SHARE)
    return Sandbox(best_effort_rules([assignment.files.root]), limits)


def _passes_hidden_checks(
    work: Work, exercises: Sequence[ExerciseKey], key: Key, sandbox: Sandbox
) -> bool:
    trials = [trial for one in exercises for trial in one.trials if trial.check.hidden]
    with SandboxRunner(sandbox, key, work, {}) as attempt:
        run = attempt.run(trials, {})
    verdicts = [
        (one, verdict) for one in exercises if trials for verdict in weigh(one, run).verdicts
    ]
    return len(verdicts) == len(trials) and not any(loses_marks(v, one) for one, v in verdicts)
