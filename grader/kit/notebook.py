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
from grader.grading.files import WithFiles
from grader.grading.grade import blank_scorecard, grade_with
from grader.grading.run import Run
from grader.key.cases import call_in_process
from grader.key.make import Practice
from grader.key.records import Key, Trial
from grader.key.tests import in_this_process
from grader.kit.check import check as check_saved
from grader.kit.locate import locate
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
        source = check_sources(Path(), only=assignment)[assignment]
        practice = source.practice()
        if exercise and exercise not in practice.worth:
            raise InputError(
                f"There is no exercise {exercise!r}, only {', '.join(practice.worth)}."
            )
        asked = [exercise] if exercise else list(practice.worth)
        if source.is_package:  # The kernel would keep a module as it was when first imported.
            card = _only(asked, check_saved(locate(None, only=assignment)), practice)
        else:
            card = _scorecard(practice, asked, {**caller.f_globals, **caller.f_locals})
    except GraderError as error:
        print(error, file=sys.stderr)
    else:
        _show(card)


def _scorecard(practice: Practice, asked: list[str], values: Mapping[str, object]) -> Scorecard:
    in_text = [one for one in practice.public.asked.questions if one in asked and one not in values]
    asked = [name for name in asked if name not in in_text]
    unseen = [f"`{name}` is read from the saved notebook, by `grader check`." for name in in_text]
    shown = practice.key(asked)
    if not shown.exercises:
        raise InputError(" ".join(unseen or practice.remarks(asked)))
    if shown.notebook:
        from grader.kit.imported import check_here

        return check_here(shown, dict(values))
    namespace = Namespace(values, practice.public.wanted)
    # The helpers are marked too, so that a failure can be put down to one of them.
    key = practice.key({*asked, *(one for name in asked for one in namespace.helpers(name))})
    files = {
        name: (name, Path(name).read_bytes()) for name in key.asked.files if os.path.isfile(name)
    }
    runner = WithFiles(key, _InNotebook(key, namespace), files)
    card = grade_with(key, runner, blank_scorecard(shown, "", "", UNRUN)).scorecard
    notes = (*card.notes, *unseen, *practice.remarks(asked))
    return replace(_only(asked, card, practice), notes=notes)


def _only(asked: Sequence[str], card: Scorecard, practice: Practice) -> Scorecard:
    results, key = tuple(one for one in card.exercises if one.name in asked), practice.key(asked)
    return replace(
        card,
        exercises=results,
        score=round(sum(result.score for result in results), 6),
        max_score=key.points,
        hidden_points=key.hidden_points,
        review=(),
    )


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
