"""An imported notebook's public tests, as a kit holds them and as `grader.check` runs them."""

from collections.abc import Collection
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.grading.grade import blank_scorecard
from grader.grading.notebook import NotebookMarker
from grader.grading.notebook_feedback import Feedback
from grader.key.records import Key
from grader.notebook.align import of_the_solution
from grader.notebook.run import Notebook, NotebookRun
from grader.notebook.tests import run_test
from grader.scorecard import UNRUN, Scorecard
from grader.submission.notebook import SavedCell
from grader.text import printable


def read_notebook(data: bytes, names: Collection[str]) -> Notebook:
    """Raises `ValueError` unless it fits the exercises with these names."""
    notebook = msgspec.msgpack.decode(data, type=Notebook)
    script = notebook.script
    tested = {test.exercise for test in script.tests} - {""}
    if not tested <= set(names) == {item.name for item in script.items}:
        raise ValueError("its tests do not fit its exercises")
    texts = (text for test in script.tests for text in (test.title, test.exercise))
    if any(text != printable(text) for text in texts):
        raise ValueError("a title holds control codes")
    if any(not 0 <= at < len(script.slots) for item in script.items for at in item.slots):
        raise ValueError("an exercise has no cell")
    return notebook


def check_here(key: Key, values: dict[str, Any]) -> Scorecard:
    """On the variables of the student's own kernel. The tests change none of them."""
    assert key.notebook
    script, run = key.notebook.script, NotebookRun()
    work, tests = of_the_solution(script), script.tests
    for slot in range(len(script.slots)):  # What the cells hold cannot be seen from here.
        work.answers[slot] = [SavedCell(None, True, "unknown")]
    for at, turn in enumerate(work.turns):
        if turn.test is not None and (test := tests[turn.test]).exercise in key.names:
            run.verdicts[at] = run_test(replace(test, beside="."), dict(values), script.answers)
    feedback = Feedback(script, key.limits, work, run, run)
    card = NotebookMarker(key, feedback).scorecard(blank_scorecard(key, "", "", UNRUN))
    return replace(card, review=())
