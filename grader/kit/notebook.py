"""`grader.check(...)` in a notebook: the public checks, on the functions as they are now."""

import os
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.child.calls import entry
from grader.errors import GraderError, InputError
from grader.grading.grade import blank_scorecard, grade_with
from grader.grading.run import Run
from grader.key.cases import call_in_process
from grader.key.make import Practice
from grader.key.records import Key, Trial
from grader.key.tests import in_this_process
from grader.kit.namespace import Namespace
from grader.kit.sources import check_sources
from grader.protocol.messages import Outcome
from grader.sandbox.sandbox import Stopped
from grader.scorecard import UNRUN, Scorecard
from grader.views.terminal import plain_text


def check(assignment: str, exercise: str | None = None) -> None:
    """Run the public checks of one exercise, or of all, and show the result."""
    caller = sys._getframe(1)
    try:
        practice = check_sources(Path(), only=assignment)[assignment].practice()
        card = _scorecard(practice, exercise, {**caller.f_globals, **caller.f_locals})
    except GraderError as error:
        print(error, file=sys.stderr)
    else:
        _show(card)


def _scorecard(practice: Practice, exercise: str | None, values: Mapping[str, object]) -> Scorecard:
    if exercise and exercise not in practice.worth:
        raise InputError(f"There is no exercise {exercise!r}, only {', '.join(practice.worth)}.")
    asked = [exercise] if exercise else list(practice.worth)
    shown = practice.key(asked)
    if not shown.exercises:
        raise InputError(" ".join(practice.remarks(asked)))
    namespace = Namespace(values, [one.wanted for one in practice.public.exercises])
    # The helpers are marked too, so that a failure can be put down to one of them.
    key = practice.key({*asked, *(one for name in asked for one in namespace.helpers(name))})
    blank = blank_scorecard(shown, "", "", UNRUN)
    card = grade_with(key, _InNotebook(key, namespace), blank).scorecard
    results = tuple(result for result in card.exercises if result.name in asked)
    score = round(sum(result.score for result in results), 6)
    return replace(card, exercises=results, score=score, notes=practice.remarks(asked), review=())


@dataclass(frozen=True)
class _InNotebook:
    key: Key
    namespace: Namespace

    def run(
        self, trials: Sequence[Trial], provided: Mapping[str, bytes], whole: bool = False
    ) -> Run:
        run, namespace, limits = Run(), self.namespace, self.key.limits
        wanted = {one.name: one.wanted for one in self.key.exercises}
        for trial in trials:
            name, request = trial.call.name, trial.call.request
            if name not in run.definitions:
                run.definitions[name] = namespace.definition(wanted[name])
            if run.definitions[name].problem:
                continue
            if test := trial.check.test:
                learner = in_this_process(namespace.look_up, limits, namespace)
                try:
                    run.outcomes[trial] = test.run(request, limits, learner)
                except Stopped as stopped:
                    run.outcomes[trial] = Outcome(stop=stopped.stop)
            else:
                function = entry(wanted[name], namespace.top(wanted[name]))
                run.outcomes[trial] = call_in_process(function, request, limits, namespace)
        return run


def _show(card: Scorecard) -> None:
    ipython = sys.modules.get("IPython")
    if not (ipython and ipython.get_ipython()):
        print(plain_text(card), end="")
        return
    from IPython.display import display

    from grader.views.html import scorecard_fragment

    display({"text/html": scorecard_fragment(card), "text/plain": plain_text(card)}, raw=True)


@contextmanager
def see_it_work() -> Iterator[None]:
    """Turn an unwritten function, a missing data file or a missing matplotlib into a sentence."""
    earlier = _figures()
    try:
        yield
    except BaseException as error:
        for number in _figures() - earlier:
            sys.modules["matplotlib.pyplot"].close(number)
        if not (sentence := _sentence(error)):
            raise
        print(sentence)


def _figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _sentence(error: BaseException) -> str | None:
    if isinstance(error, NotImplementedError):
        name = traceback.extract_tb(error.__traceback__)[-1].name
        return f"This needs `{name}`. Write it and run its cell, then run this one again."
    if isinstance(error, FileNotFoundError):
        # NumPy's readers name the file only in their message.
        name = os.path.basename(str(error.filename or error).removesuffix(" not found."))
        return f"This needs the file {name}, from your kit. Put it beside the notebook."
    if isinstance(error, ImportError) and (error.name or "").startswith("matplotlib"):
        return "This draws a figure, so it needs matplotlib. Run `%pip install matplotlib` first."
    return None
