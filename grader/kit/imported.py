"""An imported notebook's public tests, as a kit holds them and as `grader.check` runs them."""

import linecache
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.child.calls import raised_by
from grader.errors import feedback_only
from grader.grading.grade import blank_scorecard
from grader.grading.lines import with_findings, wrong_answers
from grader.grading.notebook import NotebookMarker
from grader.grading.notebook_feedback import Feedback
from grader.grading.notebook_lines import search
from grader.key.records import Key
from grader.notebook.align import Alignment, of_the_solution
from grader.notebook.choose import Chosen
from grader.notebook.messages import Turn
from grader.notebook.run import Notebook, NotebookRun
from grader.notebook.tests import run_test
from grader.protocol.messages import Raised
from grader.protocol.work import Cell, Source, Work
from grader.sandbox.backends import strongest_rules
from grader.sandbox.sandbox import Sandbox
from grader.scorecard import UNRUN, ExerciseResult, Graded, Place, Scorecard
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


class _History:
    """The cells that the kernel has run, by the number that Jupyter shows beside each."""

    def __init__(self, values: dict[str, Any]) -> None:
        texts = values.get("In") if type(values.get("In")) is list else ()
        self.cells = [SavedCell(at, True, str(text)) for at, text in enumerate(texts or ())]

    def place(self, filename: str, line: int) -> Place | None:
        text = "".join(linecache.getlines(filename)).strip()
        number = max((one.number or 0 for one in self.cells if one.text.strip() == text), default=0)
        code = linecache.getline(filename, line).strip()
        return Place(f"cell [{number}]", line, code=code) if number and text else None

    def explain(self, error: BaseException) -> None:
        return None

    def blame(self, error: BaseException) -> Raised | None:
        return raised if (raised := raised_by(error, self)).place else None

    def with_lines(self, key: Key, card: Scorecard, secrets: Sequence[Path]) -> Scorecard:
        """Edited code could harm the kernel, so the search runs these cells again in a sandbox."""
        assert key.notebook
        tests = enumerate(key.notebook.script.tests)
        work = Alignment(
            [Cell(one.number, one.text) for one in self.cells], answers={-1: self.cells}
        )
        work.turns += [Turn(at, None) for at in range(len(self.cells))]
        work.turns += [Turn(None, None, at) for at, test in tests if test.exercise in key.names]
        with strongest_rules(secrets) as rules, Sandbox(rules, key.limits) as sandbox:
            found = search(key.notebook, sandbox, Chosen("", self.cells, work), {}, card)
        findings, code = (one.finding for one in found), Work(Source("", tuple(work.cells)))
        results = with_findings(Graded(card, {}), findings, code, key).scorecard.exercises
        return replace(card, exercises=tuple(map(_as_jupyter_numbers_it, results)))


def _as_jupyter_numbers_it(result: ExerciseResult) -> ExerciseResult:
    if (place := result.place) and place.cell:
        return replace(result, place=replace(place, file=f"cell [{place.cell}]", cell=None))
    return result


def check_here(key: Key, values: dict[str, Any], secrets: Sequence[Path]) -> Scorecard:
    """On the variables of the student's own kernel. The tests change none of them."""
    assert key.notebook
    script, run, history = key.notebook.script, NotebookRun(), _History(values)
    work, tests = of_the_solution(script), script.tests
    for slot in range(len(script.slots)):  # What the cells hold cannot be seen from here.
        work.answers[slot] = [SavedCell(None, True, "unknown")]
    for at, turn in enumerate(work.turns):
        if turn.test is not None and (test := tests[turn.test]).exercise in key.names:
            beside = replace(test, beside=".")
            run.verdicts[at] = run_test(beside, dict(values), script.answers, blame=history.blame)
    feedback = Feedback(script, key.limits, work, run, run)
    card = NotebookMarker(key, feedback).scorecard(blank_scorecard(key, "", "", UNRUN))
    with feedback_only():
        if history.cells and wrong_answers(card):
            card = history.with_lines(key, card, secrets)
    return replace(card, review=())
