"""Proving an imported notebook. What its own tool let pass is only a warning here."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from grader.course.notebook import NotebookAssignment
from grader.grading.grade import Grader
from grader.key.mutants import Mutant, mutants
from grader.key.records import Key
from grader.master.script import MasterTest, Script, Slot
from grader.notebook.align import essence, of_the_solution
from grader.notebook.run import run_notebook
from grader.sandbox.backends import best_effort_rules
from grader.sandbox.sandbox import Sandbox
from grader.scorecard import Scorecard, schema_errors, to_json
from grader.submission.bundle import Bundle
from grader.text import one_line, plural

_MARKER = re.compile(r"^\s*#+\s*BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|#\s*SOLUTION\s*$", re.M)
_MOST_MUTANTS, _SHORTEST_LEAK = 150, 40


def claims(
    assignment: NotebookAssignment, key: Key, mutate: bool
) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    """Each one's title, its gaps and its warnings."""
    yield (
        "The starter is up to date and gives no answer away",
        tuple(starter_gaps(assignment)),
        tuple(starter_warnings(assignment, key)),
    )
    notes = (*assignment.master.reading.notes, *tests_run_beside(key))
    yield "The solution earns full marks", tuple(solution_gaps(assignment, key)), notes
    if mutate:
        count, found = survivors(assignment, key)
        yield (
            f"The tests catch {count - len(found)} of {plural(count, 'small deliberate error')}",
            (),
            tuple(found),
        )


def _mutants(text: str) -> Iterator[Mutant]:
    """A cell's top level is edited too, so it is read as the body of a function."""
    with suppress(SyntaxError):  # It has a magic.
        for one in mutants("def cell():\n" + re.sub("(?m)^", " ", text), {"cell"}):
            source = re.sub("(?m)^ ", "", one.source.partition("\n")[2])
            yield replace(one, line=one.line - 1, source=source)


def _slots(key: Key) -> Iterator[tuple[Slot, MasterTest]]:
    assert key.notebook
    return ((slot, test) for slot in key.notebook.script.slots for test in slot.tests)


def _subject(slot: Slot, test: MasterTest) -> str:
    which = "" if test.style == "cell" else f", {test.title.lower().rstrip('.')}"
    return f"Cell {slot.number} ({test.exercise or 'no points'}{which})"


def failing_tests(key: Key) -> Iterator[str]:
    for slot, test in _slots(key):
        if test.fault and test.exercise:
            yield f"{_subject(slot, test)}: the solution fails this test here.\n{test.fault}"


def tests_run_beside(key: Key) -> Iterator[str]:
    for slot, test in _slots(key):
        if test.beside and not test.fault:
            yield (
                f"{_subject(slot, test)}: this test can run only in the student's process, "
                f"where they could read it or fool it. From outside: {one_line(test.beside, 160)}"
            )


def solution_gaps(assignment: NotebookAssignment, key: Key) -> Iterator[str]:
    """The master is also handed in as it is, so that its cells have to be recognised."""
    if gaps := list(failing_tests(key)):
        yield from gaps
        return
    card = _graded(assignment, key, assignment.as_submission)
    yield from (
        f"Its scorecard does not match the schema. {error}"
        for error in schema_errors(to_json(card))
    )
    for result in card.exercises:
        if check := result.first_failure:
            yield f"As a submission, the master loses marks for {result.name}. {check.message}"


def starter_gaps(assignment: NotebookAssignment) -> Iterator[str]:
    path, master = assignment.files.starter(".ipynb"), assignment.master
    if not path.exists() or path.read_text("utf-8", "replace") != master.starter():
        yield f"{path.relative_to(assignment.files.root)} is out of date. Run `grader build`."
    for slot in master.script.slots:
        if slot.is_code and (marker := _MARKER.search(slot.starter)):
            yield f"Cell {slot.number}: the starter keeps `{marker[0].strip()}` and what it marks."


def starter_warnings(assignment: NotebookAssignment, key: Key) -> Iterator[str]:
    slots = assignment.master.script.slots
    given = {slot.number: essence(slot.starter) for slot in slots}
    for slot in slots:
        kept = set(slot.starter.split("\n"))
        texts = [slot.solution] * (slot.kind == "answer") + [test.source for test in slot.tests]
        own = (line for text in texts for line in text.split("\n") if line not in kept)
        removed = essence("\n".join(line for line in own if not line.lstrip().startswith("#")))
        for number in (n for n in given if len(removed) > _SHORTEST_LEAK and removed in given[n]):
            yield f"Cell {number} shows what is taken out of cell {slot.number}."
    for result in _graded(assignment, key, Bundle(assignment.student_files, "")).exercises:
        if result.score:
            yield (
                f"The untouched starter earns {result.score:g} of {result.max_score:g} for "
                f"{result.name}."
            )


def _graded(assignment: NotebookAssignment, key: Key, work: Bundle) -> Scorecard:
    with Sandbox(best_effort_rules([assignment.files.root]), key.limits) as sandbox:
        return Grader(key, sandbox).grade("", work).scorecard


def survivors(assignment: NotebookAssignment, key: Key) -> tuple[int, list[str]]:
    """How many small edits to the solution were tried, and those that pass every test."""
    assert key.notebook
    script = key.notebook.script
    solved = assignment.master.script.slots
    tested = {at for item in script.items if not item.is_manual for at in item.slots}
    edits = [
        (at, mutant)
        for at in sorted(tested)
        for mutant in _mutants(solved[at].solution)
        if mutant.before not in solved[at].starter
    ]
    edits = edits[:: -(-len(edits) // _MOST_MUTANTS) or 1]

    def with_solution(at: int, text: str) -> Script:
        own = [text if index == at else one.solution for index, one in enumerate(solved)]
        slots = (
            structs.replace(one, solution=new) for one, new in zip(script.slots, own, strict=True)
        )
        return structs.replace(script, slots=tuple(slots))

    rules, found = best_effort_rules([assignment.files.root]), []
    with Sandbox(rules, key.limits) as sandbox:
        usual = run_notebook(sandbox, key.notebook, of_the_solution(with_solution(-1, "")), "", {})
    # Many mutants never end.
    limits = structs.replace(
        key.limits, cpu_seconds=min(key.limits.cpu_seconds, 0.5 + 3 * usual.longest)
    )
    with Sandbox(rules, limits) as sandbox:
        for at, mutant in edits:
            work = of_the_solution(with_solution(at, mutant.source))
            run = run_notebook(sandbox, key.notebook, work, "", {})
            turns = (n for n, turn in enumerate(work.turns) if turn.test is not None)
            if all(
                n in run.verdicts and run.verdicts[n].outcome == usual.verdicts[n].outcome
                for n in turns
            ):
                where = f"Cell {solved[at].number}, line {mutant.line}"
                found.append(f"{where}: no test notices this:\n- {mutant.before}\n+ {mutant.after}")
    return len(edits), found
