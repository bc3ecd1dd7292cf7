"""What is said of a notebook's failures. Nothing that followed a hidden test is quoted."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from grader.grading.marks import stop_message, tidy
from grader.grading.review import BUSY, Concern, departure_concern
from grader.hints.exceptions import as_diagnosis, explain, headline
from grader.hints.numeric import cause_of_pair
from grader.limits import Limits
from grader.master.script import Item, MasterTest, Script
from grader.notebook.align import Alignment
from grader.notebook.choose import BOUND
from grader.notebook.messages import TurnResult
from grader.notebook.run import NotebookRun
from grader.protocol import wire
from grader.protocol.messages import Raised
from grader.scorecard import Diagnosis, ExerciseResult, StaffNote, Stop
from grader.text import closest, one_line, printable

_MOST_LINES = 12
_UNDEFINED = re.compile(r"^NameError: name '(\w+)' is not defined", re.MULTILINE)


@dataclass(frozen=True)
class Feedback:
    """Marks come from `run`. Words come from `shown`, which may be a run without hidden tests."""

    script: Script
    limits: Limits
    work: Alignment
    run: NotebookRun
    shown: NotebookRun

    @cached_property
    def tests(self) -> dict[str, list[tuple[int, MasterTest]]]:
        """Each exercise's tests, with their turns."""
        tests, found = self.script.tests, defaultdict(list)
        for at, turn in enumerate(self.work.turns):
            if turn.test is not None and tests[turn.test].exercise:
                found[tests[turn.test].exercise].append((at, tests[turn.test]))
        return found

    def told(self, turn: int) -> TurnResult | None:
        """The only way to a verdict whose words a student may see."""
        verdict = self.shown.verdicts.get(turn)
        return None if not verdict or verdict.is_secret else verdict

    def message(self, turn: int, test: MasterTest, is_hidden: bool) -> str:
        told = None if is_hidden else self.told(turn)
        if turn not in self.run.verdicts:
            return "The notebook was stopped before this test."
        if stop := self.run.verdicts[turn].stop:
            return self._stopped(stop)
        if not told or told.passed:
            after = "Fails. The details are not shown, because a hidden test ran before it."
            hidden = "At least one fails." if test.style == "cell" else "Fails a hidden test."
            return hidden if test.hidden_lines else after
        error = [headline(told.error)] if told.error else []
        lines = (test.failure_message, *told.message.split("\n")[:_MOST_LINES], *error)
        return "\n".join(one_line(line, 300) for line in lines if line.strip())

    def _stopped(self, stop: Stop) -> str:
        return stop_message(stop, self.limits).replace("A call", "A cell")

    def _first_failure(self, item: Item) -> tuple[int, TurnResult | None]:
        """The turn of the first test that failed, and the first failure that may be quoted."""
        failing = [turn for turn, _ in self.tests[item.name] if not self.run.verdict(turn).passed]
        told = (one for one in map(self.told, failing) if one and not one.passed)
        return min(failing, default=0), next(told, None)

    def found_nothing(self, item: Item) -> bool:
        """With nothing written in its own cells, the answer may still stand elsewhere."""
        turn, told = self._first_failure(item)
        if not item.slots or self.run.verdict(turn).stop:
            return False
        if told and told.error:
            return told.error.kind == "NotImplementedError"
        cells = (self.work.answers.get(at, ()) for at in item.slots)
        is_as_given = all(own and all(cell.text.strip() for cell in own) for own in cells)
        return is_as_given or not told or _lacks_a_name(told)

    def explained(self, result: ExerciseResult, item: Item) -> ExerciseResult:
        turn, told = self._first_failure(item)
        if broken := self._broken_cell(item, turn, told):
            cause = explain(broken)
            place = broken.place or (broken.problem.place if broken.problem else None)
            cell = f"Cell {place.cell}" if place and place.cell else "A cell"
            reason = cause.message if broken.problem else headline(broken)
            state = "stops with an error, so the rest of it does not run"
            state = "does not run at all" if cause.id == "syntax_error" else state
            message = f"{cell} {state}. {reason}"
            return replace(result, diagnosis=Diagnosis(cause.id, message), place=tidy(place))
        if told and told.error:
            return replace(result, diagnosis=explain(told.error), place=tidy(told.error.place))
        if told and (undefined := _UNDEFINED.search(told.message)):
            return replace(result, diagnosis=self._missing(undefined[1], item))
        if told and told.compared:
            return replace(
                result, diagnosis=cause_of_pair(*wire.decode(told.compared, self.limits))
            )
        return result

    def _missing(self, name: str, item: Item) -> Diagnosis:
        code = (cell.text for at in item.slots for cell in self.work.answers.get(at, ()))
        defined = {one for text in code for one in BOUND.findall(text)}
        advice = "Define it above the test, outside any function."
        if alike := closest(name, defined - {name}):
            advice = f"You define `{one_line(alike, 60)}`. Check the spelling."
        return Diagnosis("missing", f"The test needs `{name}`, which is not defined. {advice}")

    def _broken_cell(self, item: Item, test: int, told: TurnResult | None) -> Raised | None:
        """An error in the exercise's own answer, or in any cell if the test then lacked a name."""
        own = {cell.number for at in item.slots for cell in self.work.answers.get(at, ())}
        broken = [
            (self.work.cells[turn.cell], verdict.error)
            for at, turn in enumerate(self.work.turns[:test])
            if turn.cell is not None and (verdict := self.told(at)) and verdict.error
        ]
        is_lacking = told and _lacks_a_name(told)
        errors = [error for cell, error in broken if cell.number in own]
        errors += [error for _, error in broken if is_lacking]
        # A name may be missing only because the cell that defines it broke first.
        if errors and (undefined := _UNDEFINED.match(headline(errors[0]))):
            errors[:0] = (one for cell, one in broken if undefined[1] in BOUND.findall(cell.text))
        return next(iter(errors), None)

    def concerns(self, lost: Sequence[str]) -> Iterator[Concern]:
        for turn, test in (pair for name in lost for pair in self.tests[name]):
            if test.fault and not self.run.verdict(turn).passed:
                message = f"The instructor's own solution fails a test of {test.exercise} here."
                yield Concern(message, provisional=True)
        for at, verdict in self.run.verdicts.items():
            cell = self.work.turns[at].cell
            number = None if cell is None else self.work.cells[cell].number
            subject = f"Cell {number}" if number else "The notebook"
            if verdict.error and (problem := verdict.error.problem) and problem.departure:
                said = (told := self.told(at)) and told.error and told.error.problem
                detail = as_diagnosis(said).message if said else ""
                yield departure_concern(subject, problem.departure, detail)
            elif verdict.stop and (cell is not None or verdict.stop != "timeout"):
                yield Concern(f"{subject} was stopped. {self._stopped(verdict.stop)}")
        if cells := ", ".join(map(str, self.work.edited[:5])):
            yield Concern(f"Changes to the instructor's own cells were not run: {cells}.")
        if self.run.is_out_of_time:
            yield Concern(f"The work used up its {self.limits.submission_seconds:g} s.")
        if self.run.by_wall_clock:
            yield BUSY

    def staff_notes(self) -> dict[str, StaffNote]:
        notes = {}
        for name, tests in self.tests.items():
            hidden = (self.run.verdict(turn) for turn, test in tests if test.hidden_lines)
            if first := next((one for one in hidden if not one.passed and one.message), None):
                detail = f"{first.message}\n{headline(first.error) if first.error else ''}".strip()
                notes[name] = StaffNote(
                    "", printable(detail[:2000]), printable(first.printed[:2000])
                )
        return notes


def _lacks_a_name(verdict: TurnResult) -> bool:
    return "NameError" in (verdict.error.kind if verdict.error else verdict.message)
