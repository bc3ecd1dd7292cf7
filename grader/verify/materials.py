"""What students are given: the starters and the handout."""

import doctest
import re
from collections.abc import Iterator

import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.course.build import stale_starters
from grader.course.packing import reached
from grader.course.starter import make_starter
from grader.sandbox.course_process import SET_UP_SECONDS
from grader.sandbox.sandbox import Stopped
from grader.verify.forbid import forbidden_rules, why_unmatchable


def starter_gaps(assignment: LoadedAssignment) -> Iterator[str]:
    for path in stale_starters(assignment):
        yield f"{path.relative_to(assignment.files.root)} is stale. Run `grader build`."
    graded = {exercise.name for exercise in assignment.exercises}
    used = {one.__name__ for name in graded for one in reached(assignment.reference(name))}
    hidden = [plan for exercise in assignment.exercises for plan in exercise.checks if plan.hidden]
    secrets = dict.fromkeys(used - graded - set(assignment.settings.given), "the solution's helper")
    secrets |= {plan.name: "the hidden check" for plan in hidden}
    committed = filter(lambda path: path.exists(), map(assignment.files.starter, (".py", ".ipynb")))
    texts = [path.read_text("utf-8", "replace") for path in committed]
    text = "\n".join([make_starter(assignment).script, *texts])
    for name, kind in secrets.items():
        use = rf"\b{name}\(" if name.startswith("_") else rf"\bdef {name}\("
        if name not in graded and re.search(use, text):
            yield f"A starter holds {kind} {name}. Take it out, or list it in `given`."


def handout_gaps(assignment: LoadedAssignment) -> Iterator[str]:
    path = assignment.files.handout.relative_to(assignment.files.root)
    for exercise in assignment.exercises:
        if exercise.name not in assignment.handout:
            yield f"{path} never mentions {exercise.name}."
    for rule in forbidden_rules(assignment):
        if rule.rpartition(".")[2] not in assignment.handout and not why_unmatchable(rule):
            yield f"{path} must say that {rule} is forbidden."
    try:
        yield from assignment.process.ask(_wrong_examples, str(path), seconds=SET_UP_SECONDS)
    except Stopped as stopped:
        yield f"{path}: a worked example had to be stopped ({stopped.stop})."


def _wrong_examples(assignment: LoadedAssignment, path: str) -> list[str]:
    # A blank line in place of each fence ends the expected output and keeps the line numbers.
    text = re.sub(r"^ *```.*$", "", assignment.handout, flags=re.MULTILINE)
    scope = {**vars(assignment.solution), "np": np}
    examples = doctest.DocTestParser().get_doctest(text, scope, assignment.name, path, 0)
    report: list[str] = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    runner.run(examples, out=report.append)
    return [failure.strip("*\n") for failure in report]
