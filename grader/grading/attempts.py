"""Running trials against a learner's functions: in confined children, or in this process."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from grader.child.calls import Origin
from grader.course.here import call_here
from grader.course.key import Key, Trial
from grader.sandbox.sandbox import Child, Sandbox, Stopped
from grader.values.limits import Limits
from grader.values.messages import Job, Outcome
from grader.values.scorecard import Stop
from grader.values.work import Definition, Problem, Work

# After its first stop an exercise gets a fifth of the time, and a run gives up on it at the third.
# One more is left for follow-through or an example, so that a hang costs under twice the limit.
_IMPATIENCE = 5
_STOPS_PER_RUN = 3
_STOPS_IN_ALL = 4


@dataclass
class Run:
    """A function that cannot be called has a `problem` in its definition, and no outcomes."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    outcomes: dict[Trial, Outcome] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


class Attempt(Protocol):
    def run(self, trials: Sequence[Trial], provided: Mapping[str, bytes]) -> Run: ...


def missing(name: str) -> Definition:
    return Definition(problem=Problem("missing", f"`{name}` is not defined."))


@dataclass(frozen=True)
class Live:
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
                run.outcomes[trial] = call_here(function, request, self.limits, self.origin)
        return run


class Confined:
    """A submission. Each run starts in a fresh child, and so does what follows a stop."""

    def __init__(self, sandbox: Sandbox, key: Key, work: Work, files: Mapping[str, bytes]) -> None:
        self._sandbox, self._work = sandbox, work
        self._files = {**files, **key.data}
        self._wanted = tuple(exercise.wanted for exercise in key.exercises)
        self._stops: Counter[str] = Counter()
        self._last_stop: dict[str, Stop] = {}
        self._load_apart = False

    def run(self, trials: Sequence[Trial], provided: Mapping[str, bytes]) -> Run:
        run, stops_before = Run(), self._stops.copy()
        while pending := self._pending(trials, run, stops_before):
            if self._load_apart:
                pending = [trial for trial in pending if trial.call.name == pending[0].call.name]
            with self._sandbox.child(self._files) as child:
                if self._load(child, pending, provided, run):
                    self._ask(child, pending, run)
        return run

    def _pending(self, trials: Sequence[Trial], run: Run, before: Counter[str]) -> list[Trial]:
        """The trials still to ask. Those of an exercise that has had its chances are settled."""
        pending = []
        for trial in trials:
            name = trial.call.name
            if trial in run.outcomes or run.definitions.get(name, Definition()).problem:
                continue
            if self._stops[name] >= min(_STOPS_IN_ALL, before[name] + _STOPS_PER_RUN):
                run.definitions.setdefault(name, Definition())
                run.outcomes[trial] = Outcome(stop=self._last_stop[name])
            else:
                pending.append(trial)
        return pending

    def _load(
        self, child: Child, trials: Sequence[Trial], provided: Mapping[str, bytes], run: Run
    ) -> bool:
        names = tuple(dict.fromkeys(trial.call.name for trial in trials))
        job = Job(self._work, self._wanted, names, dict(provided))
        try:
            loading = child.load(job, self._sandbox.limits.cpu_seconds)
        except Stopped as stopped:
            # What one function needs at the top of the file should not cost the others.
            if len(names) == 1:
                self._stops[names[0]], self._last_stop[names[0]] = _STOPS_IN_ALL, stopped.stop
            self._load_apart = True
            return False
        for name in names:
            run.definitions.setdefault(name, loading.definitions.get(name) or missing(name))
        run.notes = run.notes or loading.notes
        return True

    def _ask(self, child: Child, trials: Sequence[Trial], run: Run) -> None:
        trials = [trial for trial in trials if not run.definitions[trial.call.name].problem]
        # Every reply that may be shown is read before the first secret input is sent.
        for secret in (False, True):
            asked = [trial for trial in trials if trial.secret == secret]
            if asked:
                child.send([trial.call for trial in asked])
            for trial in asked:
                name = trial.call.name
                seconds = self._sandbox.limits.cpu_seconds / (
                    _IMPATIENCE if self._stops[name] else 1
                )
                try:
                    run.outcomes[trial] = child.outcome(seconds)
                except Stopped as stopped:
                    self._stops[name] += 1
                    self._last_stop[name] = stopped.stop
                    for same_check in (other for other in trials if other.check is trial.check):
                        run.outcomes.setdefault(same_check, Outcome(stop=stopped.stop))
                    return
