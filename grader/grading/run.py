"""A learner's functions, as something that trials can be run against."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Protocol

from grader.child.calls import Origin
from grader.key.cases import call_in_process
from grader.key.records import Key, Trial
from grader.limits import Limits
from grader.protocol.messages import Job, Outcome
from grader.protocol.work import Definition, Problem, Work
from grader.sandbox.sandbox import Child, Sandbox, Stopped
from grader.scorecard import Stop


@dataclass
class Run:
    """A function that cannot be called has a `problem` in its definition, and no outcomes."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    outcomes: dict[Trial, Outcome] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


class Runner(Protocol):
    def run(self, trials: Sequence[Trial], provided: Mapping[str, bytes]) -> Run: ...


def missing(name: str) -> Definition:
    return Definition(problem=Problem("missing", f"`{name}` is not defined."))


@dataclass(frozen=True)
class InProcessRunner:
    """Functions that are trusted: the course's own, or a student's in their own notebook."""

    functions: Mapping[str, Callable[..., Any]]
    limits: Limits
    origin: Origin | None = None

    def run(self, trials: Sequence[Trial], provided: Mapping[str, bytes]) -> Run:
        run = Run()
        for trial in trials:
            name = trial.call.name
            function = self.functions.get(name)
            run.definitions[name] = Definition() if callable(function) else missing(name)
            if callable(function):
                request = trial.call.request
                run.outcomes[trial] = call_in_process(function, request, self.limits, self.origin)
        return run


# An ungraded call gets a sixth of the time, as does every call of an exercise that has been
# stopped. A run gives up on an exercise at its third stop, and one more is left for follow-through.
# So a hang costs under twice the limit.
_IMPATIENCE = 6
_STOPS_PER_RUN = 3
_STOPS_IN_ALL = 4


class SandboxRunner:
    """A run that may be shown starts in a fresh child, and so does whatever follows a stop.

    A run with right helpers is never shown, so it may go on in a child that has held none before.
    """

    def __init__(self, sandbox: Sandbox, key: Key, work: Work, files: Mapping[str, bytes]) -> None:
        self._sandbox, self._work = sandbox, work
        self._files = {**files, **key.data}
        # The source travels in the job. It is laid out as a file only for code that may open it.
        if "__file__" in (text := "\n".join(cell.text for cell in work.main.cells)):
            self._files.setdefault(work.main.path, text.encode())
        self._wanted = tuple(exercise.wanted for exercise in key.exercises)
        self._graded = {trial for exercise in key.exercises for trial in exercise.trials}
        # Exercises that were stopped on an ungraded call. That costs them examples, and no mark.
        self._no_examples: set[str] = set()
        self._stops: Counter[str] = Counter()
        self._last_stop: dict[str, Stop] = {}
        self._load_apart = False
        self._lease = ExitStack()
        self._spare: Child | None = None

    def __enter__(self) -> "SandboxRunner":
        return self

    def __exit__(self, *_: object) -> None:
        self._lease.close()

    def run(self, trials: Sequence[Trial], provided: Mapping[str, bytes]) -> Run:
        run, stops_before = Run(), self._stops.copy()
        while pending := self._pending(trials, run, stops_before):
            if self._load_apart:
                pending = [trial for trial in pending if trial.call.name == pending[0].call.name]
            names = tuple(dict.fromkeys(trial.call.name for trial in pending))
            child = self._loaded(Job(self._work, self._wanted, names, dict(provided)), run)
            if child and self._ask(child, pending, run) and not provided:
                child.rest()
                self._spare = child
        return run

    def _pending(self, trials: Sequence[Trial], run: Run, before: Counter[str]) -> list[Trial]:
        """The trials still to ask. Those of an exercise that has had its chances are settled."""
        pending = []
        for trial in trials:
            name = trial.call.name
            if trial in run.outcomes or (name in run.definitions and run.definitions[name].problem):
                continue
            if name in self._no_examples and trial not in self._graded:
                continue
            if self._stops[name] >= min(_STOPS_IN_ALL, before[name] + _STOPS_PER_RUN):
                run.definitions.setdefault(name, Definition())
                run.outcomes[trial] = Outcome(stop=self._last_stop[name])
            else:
                pending.append(trial)
        return pending

    def _loaded(self, job: Job, run: Run) -> Child | None:
        spare = self._spare if job.provided else None
        self._spare = None
        child = spare or self._fresh_child()
        try:
            loading = child.load(job, self._sandbox.limits.cpu_seconds)
        except Stopped as stopped:
            if spare:  # Its earlier run may be to blame.
                return None
            # What one function needs at the top of the file should not cost the others.
            if len(job.only) == 1:
                self._stops[job.only[0]], self._last_stop[job.only[0]] = _STOPS_IN_ALL, stopped.stop
            self._load_apart = True
            return None
        for name in job.only:
            run.definitions.setdefault(name, loading.definitions.get(name) or missing(name))
        run.notes = run.notes or loading.notes
        return child

    def _fresh_child(self) -> Child:
        self._lease.close()
        return self._lease.enter_context(self._sandbox.child(self._files))

    def _ask(self, child: Child, trials: Sequence[Trial], run: Run) -> bool:
        """False if the child was stopped."""
        trials = [trial for trial in trials if not run.definitions[trial.call.name].problem]
        # Every reply that may be shown is read before the first secret input is sent.
        for secret in (False, True):
            asked = [trial for trial in trials if trial.secret == secret]
            if asked:
                child.send([trial.call for trial in asked])
            for trial in asked:
                is_patient = trial in self._graded and not self._stops[trial.call.name]
                seconds = self._sandbox.limits.cpu_seconds / (1 if is_patient else _IMPATIENCE)
                try:
                    run.outcomes[trial] = child.outcome(seconds, trial.entries)
                except Stopped as stopped:
                    self._note(stopped.stop, trial, trials, run)
                    return False
        return True

    def _note(self, stop: Stop, trial: Trial, trials: Sequence[Trial], run: Run) -> None:
        name = trial.call.name
        if trial not in self._graded:
            self._no_examples.add(name)
            return
        self._stops[name] += 1
        self._last_stop[name] = stop
        for same_check in (other for other in trials if other.check is trial.check):
            run.outcomes.setdefault(same_check, Outcome(stop=stop))
