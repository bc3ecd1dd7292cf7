"""`grader.check(...)` in a notebook: the public checks, on the functions as they are now."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.course.key import Key, Trial
from grader.course.practice import Practice
from grader.grading.attempts import Live, Run
from grader.grading.scoring import blank_scorecard, grade_attempt
from grader.values.errors import GraderError, InputError
from grader.values.scorecard import UNRUN, Scorecard
from grader.values.work import Definition, Problem
from grader.views.terminal import plain_text
from grader.workflows.student.namespace import Namespace
from grader.workflows.student.offers import offers


def check(assignment: str, exercise: str | None = None) -> None:
    """Run the public checks of one exercise, or of all, and show the result."""
    caller = sys._getframe(1)
    try:
        card = _scorecard(_practice(assignment), exercise, {**caller.f_globals, **caller.f_locals})
    except GraderError as error:
        print(error, file=sys.stderr)
    else:
        _show(card)


def _practice(assignment: str) -> Practice:
    offered = offers(Path.cwd())
    if assignment not in offered:
        raise InputError(
            f"There is no assignment called {assignment!r} here, only {', '.join(offered)}. "
            "Open the notebook from the folder of its kit, or install that kit."
        )
    return offered[assignment].practice()


def _scorecard(practice: Practice, exercise: str | None, values: Mapping[str, object]) -> Scorecard:
    if exercise and exercise not in practice.worth:
        raise InputError(f"There is no exercise {exercise!r}, only {', '.join(practice.worth)}.")
    asked = [exercise] if exercise else list(practice.worth)
    shown = practice.key(asked)
    if not shown.exercises:
        raise InputError(" ".join(practice.remarks(asked)))
    namespace = Namespace(values, practice.worth)
    # The helpers are marked too, so that a failure can be put down to one of them.
    key = practice.key({*asked, *(one for name in asked for one in namespace.helpers(name))})
    blank = blank_scorecard(shown, "", "", UNRUN)
    card = grade_attempt(key, _InNotebook(key, namespace), blank).scorecard
    results = tuple(result for result in card.exercises if result.name in asked)
    score = round(sum(result.score for result in results), 6)
    return replace(card, exercises=results, score=score, notes=practice.remarks(asked), review=())


@dataclass(frozen=True)
class _InNotebook:
    key: Key
    namespace: Namespace

    def run(self, trials: Sequence[Trial], provided: Mapping[str, bytes]) -> Run:
        run = Live(self.namespace.values, self.key.limits, self.namespace).run(trials, provided)
        for wanted in (one.wanted for one in self.key.exercises if one.name in run.definitions):
            if run.definitions[wanted.name].problem:
                message = f"`{wanted.name}` is not defined. Run its cell first."
                run.definitions[wanted.name] = Definition(problem=Problem("missing", message))
            else:
                run.definitions[wanted.name] = self.namespace.definition(wanted)
        return run


def _show(card: Scorecard) -> None:
    ipython = sys.modules.get("IPython")
    if not (ipython and ipython.get_ipython()):
        print(plain_text(card), end="")
        return
    from IPython.display import display

    from grader.views.html import scorecard_fragment

    display({"text/html": scorecard_fragment(card), "text/plain": plain_text(card)}, raw=True)
