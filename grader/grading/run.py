"""A student's functions, as something that trials can be run against."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import msgspec
from msgspec.structs import replace

from grader.key.records import Key, Trial
from grader.protocol.messages import LARGE_REQUEST, Job, Outcome
from grader.protocol.search import Target
from grader.protocol.work import Definition, Loading, Needs, Plan, Problem, Running, Work
from grader.sandbox.sandbox import Child, Sandbox, Stopped
from grader.scorecard import Place, Stop

# An ungraded call gets a sixth of the time, as does every call of an exercise that has been
# stopped. A run gives up on an exercise at its third stop, and one more is left for follow-through.
# So a hang costs under twice the limit.
_IMPATIENCE = 6
_STOPS_PER_RUN = 3
_STOPS_IN_ALL = 4
# A large library is slow to import through no fault of the student's.
_IMPORT_SECONDS = 20
_MOST_RELOADS = 24
_MOST_STOPPED = 50
_WHILE_LOADING = msgspec.json.Decoder(Running | Needs | Loading)


@dataclass
class Run:
    """A function that cannot be called has a `problem` in its definition, and no outcomes."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    outcomes: dict[Trial, Outcome] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # Top-level statements that passed a limit, and were left out.
    stopped: list[tuple[Place, Stop]] = field(default_factory=list)
    # Something was stopped that a machine with less load might have let finish.
    by_wall_clock: bool = False


class Runner(Protocol):
    def run(
        self, trials: Sequence[Trial], provided: Mapping[str, bytes], whole: bool = False
    ) -> Run:
        """`provided` are right helpers. With `whole`, no top-level statement is skipped."""


def missing(name: str) -> Definition:
    return Definition(problem=Problem("missing", f"`{name}` is not defined."))


class SandboxRunner:
    """A run that may be shown starts in a fresh child, and so does whatever follows a stop.

    A run with right helpers is never shown, so it may go on in a child that has held none before.
    `files` are always in the working folder, and `other_files` when the work opens any file.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        key: Key,
        work: Work,
        files: Mapping[str, bytes],
        other_files: Mapping[str, bytes] | None = None,
    ) -> None:
        self._sandbox, self._work, self._limits = sandbox, work, sandbox.limits
        self._files, self._other_files = {**files, **key.data}, other_files or {}
        self._wanted = tuple(exercise.wanted for exercise in key.exercises)
        self._variables = {one.name for one in self._wanted if one.kind != "function"}
        self._graded = {trial for exercise in key.exercises for trial in exercise.trials}
        self._plan = Plan(Needs(key.libraries, files=not other_files))
        # Exercises that were stopped on an ungraded call. That costs them examples, and no mark.
        self._no_examples: set[str] = set()
        self._stops: Counter[str] = Counter()
        self._last_stop: dict[str, Stop] = {}
        self._seconds: dict[str, float] = defaultdict(float)
        self._spent_before = 0.0
        self._reloads = 0
        self._lease = ExitStack()
        self._child: Child | None = None
        self._is_reusable = False

    def __enter__(self) -> "SandboxRunner":
        return self

    def __exit__(self, *_: object) -> None:
        self._lease.close()

    def run(
        self, trials: Sequence[Trial], provided: Mapping[str, bytes], whole: bool = False
    ) -> Run:
        run, stops_before = Run(), self._stops.copy()
        plan = replace(self._plan, whole=True) if whole else self._plan
        while pending := self._quick_first(self._pending(trials, run, stops_before)):
            names = tuple(dict.fromkeys(trial.call.name for trial in pending))
            job = Job(self._work, self._wanted, names, dict(provided), plan)
            loading = self._load(job, plan, run)
            if isinstance(loading, Plan):
                plan = loading
            else:
                is_alive = self._ask(pending, run)
                self._is_reusable = is_alive and loading.repeatable and not provided
        # What a child said while it held right helpers must reach no other child.
        if not (provided or whole):
            self._plan = plan
        return run

    def searching(self, targets: tuple[Target, ...]) -> Child | None:
        """A fresh child that has loaded the work, and is now looking for faulty lines."""
        names = tuple(target.name for target in targets)
        plan: Loading | Plan = self._plan
        while isinstance(plan, Plan):
            if self._time_left() <= 0 or self._last_stop:
                return None
            plan = self._load(Job(self._work, self._wanted, names, {}, plan, targets), plan, Run())
        return self._child

    def _time_left(self) -> float:
        spent = self._spent_before + (self._child.spent if self._child else 0)
        return self._limits.submission_seconds - spent

    def _is_slow(self, name: str) -> bool:
        return self._seconds[name] > self._limits.submission_seconds / (4 * len(self._wanted))

    def _pending(self, trials: Sequence[Trial], run: Run, before: Counter[str]) -> list[Trial]:
        """The trials still to ask. Those of an exercise that has had its chances are settled."""
        pending, out_of_time = [], self._time_left() <= 0
        for trial in trials:
            name = trial.call.name
            if trial in run.outcomes or (name in run.definitions and run.definitions[name].problem):
                continue
            if trial not in self._graded and (out_of_time or name in self._no_examples):
                continue
            if self._stops[name] >= min(_STOPS_IN_ALL, before[name] + _STOPS_PER_RUN):
                run.outcomes[trial] = Outcome(stop=self._last_stop[name])
            elif out_of_time:
                run.outcomes[trial] = Outcome(stop="timeout", out_of_time=True)
            else:
                pending.append(trial)
                continue
            run.definitions.setdefault(name, Definition())
        return pending

    def _quick_first(self, trials: list[Trial]) -> list[Trial]:
        """Slow exercises wait and then go one by one, so that the time finishes whole checks."""
        quick = [trial for trial in trials if not self._is_slow(trial.call.name)]
        return quick or [trial for trial in trials if trial.call.name == trials[0].call.name]

    def _load(self, job: Job, plan: Plan, run: Run) -> Loading | Plan:
        """The loader's report, or a better plan with which to try again."""
        is_reused = bool(job.provided) and self._is_reusable
        child = self._child if is_reused and self._child else self._fresh_child(plan.needs)
        self._is_reusable, running = False, None
        child.send(job)
        try:
            while isinstance(reply := self._next(child, running, plan), Running):
                running = reply
        except Stopped as stopped:
            run.by_wall_clock |= stopped.by_wall_clock
            # A reused child's earlier run may be to blame.
            return plan if is_reused else self._without(running, stopped.stop, job, plan, run)
        if isinstance(reply, Needs):
            return self._with(reply, job, plan)
        for name in job.only:
            run.definitions.setdefault(name, reply.definitions.get(name) or missing(name))
        run.notes = run.notes or reply.notes
        return reply

    def _next(self, child: Child, running: Running | None, plan: Plan) -> Running | Needs | Loading:
        seconds = self._limits.cpu_seconds
        if running is None or running.imports:
            seconds = max(seconds, _IMPORT_SECONDS)
        elif len(plan.stopped) > 1 and running.number > max(plan.stopped):
            seconds /= _IMPATIENCE
        if (left := self._time_left()) <= 0:
            raise Stopped("timeout")
        reply: Running | Needs | Loading = child.read(_WHILE_LOADING, min(seconds, left))
        return reply

    def _with(self, needs: Needs, job: Job, plan: Plan) -> Plan:
        self._reloads += 1
        if self._reloads > _MOST_RELOADS:
            self._give_up(job, "crashed")
        had = plan.needs
        more = Needs(
            had.imports | needs.imports, had.files or needs.files, had.mutable | needs.mutable
        )
        # One list may lead to the next, and by then little would be saved.
        return Plan(more, plan.whole or self._reloads > _MOST_RELOADS // 4, plan.stopped)

    def _without(self, running: Running | None, stop: Stop, job: Job, plan: Plan, run: Run) -> Plan:
        """A statement that passes a limit costs only what depends on it."""
        if self._time_left() <= 0:
            return plan
        if not running or running.number in plan.stopped or len(plan.stopped) == _MOST_STOPPED:
            self._give_up(job, stop)
            return plan
        run.stopped.append((running.place, stop))
        return replace(plan, stopped={**plan.stopped, running.number: stop})

    def _give_up(self, job: Job, stop: Stop) -> None:
        for name in job.only:
            self._stops[name], self._last_stop[name] = _STOPS_IN_ALL, stop

    def _fresh_child(self, needs: Needs) -> Child:
        self._lease.close()
        self._spent_before += self._child.spent if self._child else 0
        files = {**self._other_files, **self._files} if needs.files else self._files
        self._child = None
        self._child = self._lease.enter_context(self._sandbox.child(files, needs.imports))
        return self._child

    def _ask(self, trials: Sequence[Trial], run: Run) -> bool:
        """False if the child cannot be used again."""
        assert self._child
        child = self._child
        trials = [trial for trial in trials if not run.definitions[trial.call.name].problem]
        was_quick = bool(trials) and not self._is_slow(trials[0].call.name)
        for asked in self._groups(trials):
            if not asked[0].check.test:
                child.ask([trial.call for trial in asked])
            before = child.spent
            for trial in asked:
                name, left = trial.call.name, self._limits.submission_seconds - self._spent_before
                is_patient = trial in self._graded and not self._stops[name]
                seconds = self._limits.cpu_seconds / (1 if is_patient else _IMPATIENCE)
                try:
                    run.outcomes[trial] = self._outcome(child, trial, min(seconds, left - before))
                except Stopped as stopped:
                    self._note(stopped, trial, trials, run)
                    return False
                finally:
                    spent = child.spent
                    self._seconds[name], before = self._seconds[name] + spent - before, spent
                if before >= left or (was_quick and len(self._wanted) > 1 and self._is_slow(name)):
                    return False
        return True

    def _groups(self, trials: Sequence[Trial]) -> Iterator[list[Trial]]:
        """Those that are sent together."""
        stages = defaultdict(list)
        for trial in trials:
            stages[self._stage(trial)].append(trial)
        for _, stage in sorted(stages.items()):
            group, size = list[Trial](), 0
            for trial in stage:
                if group and size + trial.size > LARGE_REQUEST:
                    yield group
                    group, size = [], 0
                group.append(trial)
                size += trial.size
            yield group

    def _stage(self, trial: Trial) -> tuple[bool, bool, bool]:
        """Variables are read before a call can change them.

        Every reply that may be shown is read before the first secret input is sent.
        """
        is_test = bool(trial.check.test)
        return is_test or trial.call.name not in self._variables, trial.secret, is_test

    def _outcome(self, child: Child, trial: Trial, seconds: float) -> Outcome:
        if not trial.check.test:
            return child.outcome(seconds, trial.entries)
        student_side = partial(child.play, trial.call.name, seconds)
        outcome = trial.check.test.run(trial.call.request, self._limits, student_side)
        if outcome.stop:
            raise Stopped(outcome.stop)
        return outcome

    def _note(self, stopped: Stopped, trial: Trial, trials: Sequence[Trial], run: Run) -> None:
        name = trial.call.name
        if trial not in self._graded:
            self._no_examples.add(name)
        elif stopped.stop != "timeout" or self._time_left() > 0:
            run.by_wall_clock |= stopped.by_wall_clock
            self._stops[name] += 1
            self._last_stop[name] = stopped.stop
            for same_check in (other for other in trials if other.check is trial.check):
                run.outcomes.setdefault(same_check, Outcome(stop=stopped.stop))
