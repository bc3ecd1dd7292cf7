"""The key of an imported notebook. Running its solution shows where each test can run."""

import sys
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from grader.course.notebook import NotebookAssignment
from grader.key.records import Check, ExerciseKey, Key
from grader.limits import Limits
from grader.master import autotest
from grader.master.script import Item, MasterTest, Materials, Script
from grader.notebook.align import of_the_solution
from grader.notebook.messages import TurnResult
from grader.notebook.run import Notebook, NotebookRun, run_notebook
from grader.protocol.compare import Tolerance
from grader.protocol.work import Wanted
from grader.sandbox.backends import best_effort_rules
from grader.sandbox.sandbox import Sandbox

# One test's failure may bring down the next, so the first few are moved one at a time.
_MOVED_SINGLY = 3


def notebook_key(assignment: NotebookAssignment, public_only: bool) -> Key:
    script = assignment.master.public_script if public_only else assignment.master.script
    limits, materials = assignment.settings.limits, assignment.materials(public_only)
    with Sandbox(best_effort_rules([assignment.files.root]), limits) as sandbox:
        script, _ = rehearse(script, materials, sandbox)
    if public_only:  # How the solution failed a test is not for a kit to tell.
        tests = (
            structs.replace(one, beside="." * bool(one.beside), fault="." * bool(one.fault))
            for one in script.tests
        )
        script = script.with_tests(list(tests))
    notebook = Notebook(script.without_solutions(), materials)
    return key_for(
        assignment.name, assignment.title, assignment.digest, limits, notebook, public_only
    )


def key_for(
    name: str, title: str, digest: str, limits: Limits, notebook: Notebook, public_only: bool
) -> Key:
    script = notebook.script
    exercises = [_exercise(item, script, public_only) for item in script.items]
    python = sys.version_info[:2]
    return Key(
        name,
        title,
        digest,
        limits,
        {},
        exercises,
        False,
        0,
        python,
        lambda: None,
        notebook=notebook,
    )


def _exercise(item: Item, script: Script, public_only: bool) -> ExerciseKey:
    checks = [one for test in script.tests if test.exercise == item.name for one in checks_of(test)]
    wanted = Wanted(item.name, kind="answer" if item.is_manual else "function")
    key = ExerciseKey(wanted, checks, [], 0, dict, list, lambda check: [], list)
    return (
        key if public_only else replace(key, pending_points=item.manual_points, prompt=item.prompt)
    )


def checks_of(test: MasterTest) -> Iterator[Check]:
    """The visible part of a cell with hidden tests is reported too, and earns nothing alone."""

    def check(title: str, hidden: bool, points: float) -> Check:
        return Check(title, title, hidden, points, (), Tolerance(), False, None, False)

    if test.has_public_part:
        yield check(test.title, False, 0 if test.hidden_lines else test.points)
    if test.hidden_lines:
        yield check("Hidden tests." if test.style == "cell" else test.title, True, test.points)


def rehearse(script: Script, materials: Materials, sandbox: Sandbox) -> tuple[Script, NotebookRun]:
    """A test that the solution fails from outside is tried beside it."""
    tests, rounds = _with_autotests_filled_in(script, materials, sandbox), 0
    while True:
        trial = script.with_tests(tests)
        work = of_the_solution(trial)
        run = run_notebook(sandbox, Notebook(trial, materials), work, "solution.ipynb", {})
        found = {turn.test: run.verdict(at) for at, turn in enumerate(work.turns)}
        verdicts = [found[at] for at in range(len(tests))]
        failed = [at for at, one in enumerate(verdicts) if not (one.passed or tests[at].beside)]
        if not failed:
            break
        moved, rounds = failed[:1] if rounds < _MOVED_SINGLY else failed, rounds + 1
        for at in moved:
            tests[at] = structs.replace(tests[at], beside=_reason(verdicts[at]))
    cells = (run.verdicts.get(at) for at, turn in enumerate(work.turns) if turn.test is None)
    facts = frozenset().union(*(one.facts for one in cells if one))
    learnt = [_learnt(test, verdict) for test, verdict in zip(tests, verdicts, strict=True)]
    return structs.replace(script.with_tests(learnt), facts=facts), run


def _with_autotests_filled_in(
    script: Script, materials: Materials, sandbox: Sandbox
) -> list[MasterTest]:
    tests = script.tests
    if not any(test.is_automatic for test in tests):
        return tests
    trial = script.with_tests(
        [structs.replace(t, source=autotest.as_prints(t.source)) for t in tests]
    )
    work = of_the_solution(trial)
    run = run_notebook(sandbox, Notebook(trial, materials), work, "solution.ipynb", {})
    printed = {turn.test: run.verdict(at).printed for at, turn in enumerate(work.turns)}
    return [
        structs.replace(test, source=autotest.filled_in(test.source, printed[at]))
        for at, test in enumerate(tests)
    ]


def _reason(verdict: TurnResult) -> str:
    error = f"{verdict.error.kind}: {verdict.error.text}" if verdict.error else ""
    return f"{verdict.message}\n{error}".strip() or f"It was stopped ({verdict.stop})."


def _learnt(test: MasterTest, verdict: TurnResult) -> MasterTest:
    gives_points = verdict.value is not None and abs(verdict.value - test.points) < 1e-9
    fault = "" if verdict.passed else _reason(verdict)
    if (
        verdict.value is not None
        and not verdict.is_numpy_value
        and 0 <= verdict.value < test.points
    ):
        fault = f"It ends with the value {verdict.value:g}, which nbgrader treats as its points."
    return structs.replace(
        test,
        facts=verdict.facts,
        expected=verdict.printed
        if test.expected is None and test.style == "doctest"
        else test.expected,
        gives_points=gives_points,
        fault=fault,
    )
