"""What students are given: the starters and the handout."""

import ast
import doctest
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.course.build import stale_starters, starter_files
from grader.course.packing import reached
from grader.course.starter import make_starter
from grader.loader.names import DEFINITIONS
from grader.sandbox.course_process import SET_UP_SECONDS
from grader.sandbox.sandbox import Stopped
from grader.verify.forbid import forbidden_rules, why_unmatchable


def starter_gaps(assignment: LoadedAssignment) -> Iterator[str]:
    for path in stale_starters(assignment):
        yield f"{path.relative_to(assignment.files.root)} is out of date. Run `grader build`."
    code = "\n".join(make_starter(assignment).texts.values())
    functions = [one.name for one in assignment.wanted.values() if one.kind == "function"]
    used = {one.__name__ for name in functions for one in reached(assignment.reference(name))}
    graded = {one.method or one.top for one in assignment.wanted.values()}
    given = {node.name for node in ast.walk(ast.parse(code)) if isinstance(node, DEFINITIONS)}
    hidden = [plan for exercise in assignment.exercises for plan in exercise.checks if plan.hidden]
    secrets = dict.fromkeys(used - given, "the solution's helper")
    secrets |= {plan.name: "the hidden check" for plan in hidden}
    committed = filter(Path.exists, starter_files(assignment))
    text = "\n".join([code, *(path.read_text("utf-8", "replace") for path in committed)])
    for name, kind in secrets.items():
        use = rf"\b{name}\(" if name.startswith("_") else rf"\bdef {name}\("
        if name not in graded and re.search(use, text):
            yield f"A starter holds {kind} {name}. Take it out, or list it in `given`."


def handout_gaps(assignment: LoadedAssignment) -> Iterator[str]:
    path = assignment.files.handout.relative_to(assignment.files.root)
    blocks = (one for module in make_starter(assignment).modules.values() for one in module.blocks)
    explained = {name for block in blocks if block.text.startswith("#") for name in block.names}
    explained |= {one.name for one in assignment.questions if one.prompt}
    for one in assignment.wanted.values():
        is_explained = one.kind != "function" and one.name in explained
        words = (one.name,) if one.kind == "file" else (one.top, one.method.strip("_"))
        if not (
            is_explained or all(word in assignment.handout for word in words if word != "init")
        ):
            yield f"{path} never mentions {one.name}."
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
    scope = {name: value for one in assignment.modules for name, value in vars(one).items()}
    scope["np"] = np
    examples = doctest.DocTestParser().get_doctest(text, scope, assignment.name, path, 0)
    report: list[str] = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    runner.run(examples, out=report.append)
    return [failure.strip("*\n") for failure in report]
