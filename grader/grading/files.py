"""Exercises whose answer is a file. It is read here, and no student's code has a part in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.errors import InputError
from grader.grading.run import Run, Runner
from grader.key import cases
from grader.key.records import ExerciseKey, Key, Trial
from grader.limits import MIB
from grader.protocol.messages import Outcome
from grader.protocol.work import Definition, Problem
from grader.sandbox.sandbox import Stopped
from grader.submission.limits import DATA_FILE_BYTES


@dataclass(frozen=True)
class WithFiles:
    """A runner that leaves every other exercise to `code`. `files` have their paths and bytes."""

    key: Key
    code: Runner
    files: Mapping[str, tuple[str, bytes]]

    def run(
        self, trials: Sequence[Trial], provided: Mapping[str, bytes], whole: bool = False
    ) -> Run:
        own = {one.name: one for one in self.key.exercises if one.wanted.kind == "file"}
        run = self.code.run([one for one in trials if one.call.name not in own], provided, whole)
        for name, exercise in own.items():
            if asked := [trial for trial in trials if trial.call.name == name]:
                run.definitions[name] = self._read(exercise, asked, run)
        return run

    def _read(self, exercise: ExerciseKey, trials: Sequence[Trial], run: Run) -> Definition:
        from grader.course.predictions import read_predictions

        if exercise.name not in self.files:
            size = DATA_FILE_BYTES // MIB
            run.notes += (f"There is no {exercise.name} (of at most {size} MiB) in the work.",)
            return Definition(blank=True)
        path, data = self.files[exercise.name]
        try:
            table = read_predictions(data, path, exercise.table)
        except InputError as error:
            return Definition(problem=Problem("bad_table", str(error)))
        for trial in trials:
            run.outcomes[trial] = self._tested(trial, table) if trial.check.test else Outcome(table)
        return Definition()

    def _tested(self, trial: Trial, table: object) -> Outcome:
        assert trial.check.test
        arguments = (trial.call.name, table, trial.call.request, self.key.limits)
        try:
            return trial.check.test.process.ask(cases.test_table, *arguments)
        except Stopped as stopped:
            return Outcome(stop=stopped.stop)
