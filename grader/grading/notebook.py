"""Marks for a notebook, by an imported master's tests."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from grader.grading.notebook_feedback import Feedback
from grader.key.notebook import checks_of
from grader.key.records import Key, total
from grader.master.regions import as_markdown
from grader.master.script import Item, MasterTest, Script
from grader.notebook.align import Alignment
from grader.notebook.choose import choose
from grader.notebook.messages import TurnResult
from grader.notebook.run import NotebookRun, run_notebook
from grader.sandbox.sandbox import Sandbox
from grader.scorecard import (
    CheckResult,
    CheckStatus,
    ExerciseResult,
    ExerciseStatus,
    Graded,
    Listing,
    Scorecard,
)
from grader.submission import Bundle
from grader.text import one_line, printable

_LONGEST_ANSWER, _MOST_PICTURES = 100_000, 20


def grade_notebook(key: Key, sandbox: Sandbox, bundle: Bundle, blank: Scorecard) -> Graded:
    """May raise `Refused`."""
    assert key.notebook
    script = key.notebook.script
    path, cells, work = choose(bundle, key.name, script)
    files, drawn = files_beside(path, bundle), _undrawn(script, work)
    needed = [at for at, one in enumerate(work.turns) if one.test is not None or one.cell in drawn]
    run = shown = run_notebook(sandbox, key.notebook, work.up_to(needed), path, files, drawn)
    if untold := [at for at, verdict in run.verdicts.items() if _has_more_to_tell(verdict)]:
        shown = run_notebook(sandbox, key.notebook.public(), work.up_to(untold), path, files)
    feedback = Feedback(script, key.limits, work, run, shown)
    card = replace(NotebookMarker(key, feedback).scorecard(blank), file=one_line(path))
    code = tuple(Listing(path, cell.number, cell.text) for cell in cells if cell.is_code)
    return Graded(card, feedback.staff_notes(), code, _pictures(script, work, run))


def files_beside(path: str, bundle: Bundle) -> dict[str, bytes]:
    folder = path[: path.rfind("/") + 1]
    beside = (name for name in bundle.files if name.startswith(folder) and name != path)
    return {name.removeprefix(folder): bundle.files[name] for name in beside}


def _has_more_to_tell(verdict: TurnResult) -> bool:
    """Something public went wrong after a hidden test had run, and so cannot be quoted."""
    return verdict.is_secret and not (verdict.passed or verdict.is_hidden_failure or verdict.stop)


def _undrawn(script: Script, work: Alignment) -> set[int]:
    """Drawing is slow, so only a cell that a person marks and that saved no picture is drawn."""
    slots = (at for item in script.items if item.is_manual for at in item.slots)
    cells = (cell for at in slots for cell in work.answers.get(at, ()))
    numbers = {cell.number for cell in cells if cell.is_code and not cell.pictures}
    return {at for at, cell in enumerate(work.cells) if cell.number in numbers}


def _pictures(script: Script, work: Alignment, run: NotebookRun) -> dict[str, list[bytes]]:
    """For staff alone: one that was drawn here may come after a hidden test."""
    turns = ((at, turn.cell) for at, turn in enumerate(work.turns) if turn.cell is not None)
    drawn = {work.cells[cell].number: run.verdict(at).pictures for at, cell in turns}
    owners = {at: item.name for item in script.items if item.is_manual for at in item.slots}
    found: dict[str, list[bytes]] = {}
    for at, cells in work.answers.items():
        for cell in cells:
            if own := cell.pictures or drawn.get(cell.number):
                found.setdefault(owners.get(at, ""), []).extend(own)
    return {name: own[:_MOST_PICTURES] for name, own in found.items()}


@dataclass(frozen=True)
class NotebookMarker:
    key: Key
    feedback: Feedback

    def scorecard(self, blank: Scorecard) -> Scorecard:
        items = {item.name: item for item in self.feedback.script.items}
        results = [self._result(items[one.name], one.pending_points) for one in self.key.exercises]
        lost = [one for one in results if one.status not in ("passed", "pending", "not_attempted")]
        concerns = list(self.feedback.concerns([one.name for one in lost])) if lost else []
        return replace(
            blank,
            score=total([one.score for one in results]),
            exercises=tuple(results),
            review=(*blank.review, *dict.fromkeys(one.message for one in concerns)),
            provisional=any(one.provisional for one in concerns),
        )

    def _result(self, item: Item, pending: float) -> ExerciseResult:
        feedback = self.feedback
        checks = [
            one for turn, test in feedback.tests[item.name] for one in self._checks(turn, test)
        ]
        failed = [check.status for check in checks if check.status != "passed"]
        if failed and item.all_or_nothing:
            checks = [replace(check, score=0.0) for check in checks]
        score = total([check.score for check in checks])
        written = feedback.work.written(feedback.script, item.slots)
        status: ExerciseStatus = "passed" if not failed else "partial" if score else failed[0]
        is_blank = not (written or item.is_task or score)
        if is_blank and (not checks or (failed and feedback.found_nothing(item))):
            status = "not_attempted"
        elif pending:
            status = "pending"
        result = ExerciseResult(
            name=item.name,
            status=status,
            score=score,
            max_score=total([pending, *(check.max_score for check in checks)]),
            diagnosis=None,
            checks=tuple(checks),
        )
        if item.is_manual:
            parts = (as_markdown(one.text, "code" if one.is_code else "") for one in written)
            result = replace(result, answer=printable("\n\n".join(parts)[:_LONGEST_ANSWER]))
        return feedback.explained(result, item) if failed and status != "not_attempted" else result

    def _checks(self, turn: int, test: MasterTest) -> Iterator[CheckResult]:
        verdict, told = self.feedback.run.verdict(turn), self.feedback.told(turn)
        visible_passed = verdict.is_hidden_failure or bool(told and told.passed)
        for check in checks_of(test):
            status: CheckStatus = "passed"
            score, message = check.points, "" if check.hidden else one_line(test.success_message)
            if not (verdict.passed or (test.hidden_lines and not check.hidden and visible_passed)):
                status, score = verdict.stop or ("error" if verdict.error else "failed"), 0
                message = self.feedback.message(turn, test, check.hidden)
            elif (points := verdict.points_of(test)) < score:
                status, score = "partial" if points else "failed", points
                message = f"The test gives {score:g} of its {check.points:g} points."
            yield CheckResult(check.title, check.hidden, status, score, check.points, message)
