"""Faulty lines in an imported notebook. `grader.notebook.search` is the child's side.

That child never holds a hidden test. The repaired notebook is then graded, which can withdraw a
line and never move it.
"""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from grader.errors import CourseError
from grader.grading.lines import SECONDS, seems_unwritten, with_findings, wrong_answers
from grader.grading.notebook import NotebookMarker, files_beside
from grader.grading.notebook_feedback import Feedback
from grader.key.records import Key
from grader.master.script import Item, Script, Slot
from grader.notebook.align import Alignment
from grader.notebook.choose import Chosen, choose
from grader.notebook.messages import Found, SearchJob, StudentJob
from grader.notebook.run import Notebook, preloaded, run_notebook
from grader.protocol.search import Finding
from grader.protocol.work import Source, Work
from grader.sandbox.sandbox import Sandbox, Stopped
from grader.scorecard import Diagnosis, ExerciseResult, Graded, Scorecard
from grader.submission import Bundle

_FOUND = msgspec.json.Decoder(Found)
_CONFIRMING_SECONDS = 2 * SECONDS


def find_notebook_lines(key: Key, sandbox: Sandbox, bundle: Bundle, graded: Graded) -> Graded:
    assert key.notebook
    card, chosen = graded.scorecard, choose(bundle, key.name, key.notebook.script)
    files = files_beside(chosen.path, bundle)
    found = search(key.notebook, sandbox, chosen, files, card)
    findings = [one.finding for one in found]
    # The line of an error stands, unless a repair shows a better one.
    placed = {one.name for one in card.exercises if one.place}
    direct = (one for one in findings if not one.rests_on_repair and one.name not in placed)
    sure = [Finding(one.name, one.place) for one in direct]
    if repaired := [one for one in findings if one.rests_on_repair or one.edit]:
        work = _with_cells(chosen.work, found[-1].cells)
        with suppress(CourseError):
            again = _graded_again(key, sandbox, work, chosen.path, files, card)
            sure += (confirmed := list(_confirmed(repaired, card, again)))
            graded = replace(graded, scorecard=_with_earlier_faults(card, again, confirmed))
    return with_findings(graded, sure, Work(Source(chosen.path, tuple(chosen.work.cells))), key)


def search(
    notebook: Notebook, sandbox: Sandbox, chosen: Chosen, files: dict[str, bytes], card: Scorecard
) -> list[Found]:
    """What a child says of each exercise that fails a public test. None of it is confirmed."""
    materials, found = notebook.materials, list[Found]()
    job = search_job(notebook.script, materials.folder, chosen, card)
    if job.targets:
        student_sandbox = sandbox.sibling("cells", "notebook", preloaded(materials))
        with (
            suppress(Stopped),
            student_sandbox.child(materials.placed(files | materials.files)) as child,
        ):
            child.write(msgspec.msgpack.encode(job))
            while len(found) < len(job.targets):
                found.append(child.read(_FOUND, SECONDS))
    return [one for one in found if one.finding.name in job.targets]


def _with_cells(work: Alignment, texts: Mapping[int, str]) -> Alignment:
    cells = [replace(cell, text=texts.get(at, cell.text)) for at, cell in enumerate(work.cells)]
    return dataclasses.replace(work, cells=cells)


def _graded_again(
    key: Key,
    sandbox: Sandbox,
    work: Alignment,
    path: str,
    files: Mapping[str, bytes],
    card: Scorecard,
) -> Scorecard:
    """One run of the repaired notebook, as far as its last wrong answer, decides on all repairs."""
    assert key.notebook
    script, names = key.notebook.script, {one.name for one in wrong_answers(card)}
    tests = [at for at, test in enumerate(script.tests) if test.exercise in names]
    work = work.up_to(at for at, turn in enumerate(work.turns) if turn.test in tests)
    limits = replace(key.limits, submission_seconds=_CONFIRMING_SECONDS)
    run = run_notebook(sandbox, key.notebook, work, path, files, limits=limits)
    return NotebookMarker(key, Feedback(script, limits, work, run, run)).scorecard(card)


def _confirmed(findings: Sequence[Finding], card: Scorecard, again: Scorecard) -> Iterator[Finding]:
    before, after = ({one.name: _failed(one) for one in own.exercises} for own in (card, again))
    for finding in findings:
        # Another slip may show only in a hidden test, so a repair need not mend every check.
        if (failed := after[finding.name]) < before[finding.name]:
            yield replace(finding, edit=None) if failed else finding


def _with_earlier_faults(
    card: Scorecard, again: Scorecard, repairs: Sequence[Finding]
) -> Scorecard:
    """An exercise that passes after the repair of earlier ones has no fault of its own."""
    # A caller's finding repeats the place of its helper's, which comes first.
    first = {one.place or one.name: one.name for one in reversed(repairs)}
    results, causes = [], []
    for old, new in zip(card.exercises, again.exercises, strict=True):
        is_cured = bool(_failed(old) and not _failed(new))
        if old.name in first.values():
            causes.append(f"`{old.name}`")
        elif is_cured and causes and not (old.diagnosis and old.place):
            hint = f"This passes once you fix {' and '.join(causes)}."
            results.append(replace(old, diagnosis=Diagnosis("helper_fails", hint)))
            continue
        results.append(old)
    return replace(card, exercises=tuple(results))


def search_job(script: Script, folder: str, chosen: Chosen, card: Scorecard) -> SearchJob:
    work, failing = chosen.work, [one.name for one in card.exercises if _failed(one, hidden=False)]
    slots = {(cell.number, cell.text): at for at, own in work.answers.items() for cell in own}
    cells = ((at, (cell.number, cell.text)) for at, cell in enumerate(work.cells))
    # Of all that runs too long, only a `while` loop can be cut short by counting its turns.
    can_end = any("while " in cell.text for cell in work.cells)
    targets = [
        one.name
        for one in wrong_answers(card)
        if one.name in failing
        and not seems_unwritten(one)
        and (can_end or all(c.status != "timeout" or c.hidden for c in one.checks))
    ]
    return SearchJob(
        StudentJob(chosen.path, work.cells, folder),
        _for_students(script),
        work.turns,
        {at: slots[cell] for at, cell in cells if cell in slots},
        frozenset(failing),
        targets,
    )


def _for_students(script: Script) -> Script:
    """A prompt holds the solution, and so may the story of how the solution failed a test."""
    public = script.public()
    tests = [replace(test, beside="", fault="." * bool(test.fault)) for test in public.tests]
    slots = tuple(Slot(0, one.kind, one.starter, tests=one.tests) for one in public.slots)
    items = tuple(Item(item.name, item.slots) for item in script.items)
    return Script(slots, items, script.prelude).with_tests(tests)


def _failed(result: ExerciseResult, hidden: bool = True) -> set[int]:
    checks = enumerate(result.checks)
    return {at for at, one in checks if one.status != "passed" and (hidden or not one.hidden)}
