"""A learner's functions, as something that trials can be run against."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from grader.child.calls import Origin
from grader.course.here import call_here
from grader.course.key import Trial
from grader.values.limits import Limits
from grader.values.messages import Outcome
from grader.values.work import Definition, Problem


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
