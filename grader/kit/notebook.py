"""`grader.check(...)` in a notebook: the public checks, on the functions as they are now."""

import inspect
import os
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

from msgspec.structs import replace

from grader.child.calls import entry
from grader.errors import GraderError, InputError
from grader.grading.exercises import mark_exercises
from grader.grading.files import WithFiles
from grader.grading.grade import blank_scorecard, grade_with
from grader.grading.run import Run, Runner
from grader.key.cases import call_in_process
from grader.key.make import Practice
from grader.key.records import Key, Trial
from grader.key.tests import in_this_process
from grader.kit.check import check as check_saved
from grader.kit.check import chosen, further_hints, narrowed
from grader.kit.example import Example
from grader.kit.live_lines import with_lines
from grader.kit.locate import locate
from grader.kit.namespace import Namespace
from grader.kit.sources import CheckSource, check_sources
from grader.kit.submit import submit as submit_saved
from grader.kit.versions import too_new
from grader.protocol.messages import Outcome
from grader.protocol.work import Cell, Source
from grader.sandbox.sandbox import Stopped
from grader.scorecard import UNRUN, Scorecard
from grader.text import one_line, printable
from grader.views.terminal import plain_text


def check(assignment: str, exercise: str | None = None) -> None:
    """Run the public checks of one exercise, or of all, and show the result."""
    with _told():
        source = _source(assignment)
        if source.is_package:  # The kernel would keep a module as it was when first imported.
            card = check_saved(locate(None, only=assignment), exercise=exercise)
        else:
            practice, values = source.practice(), _values(sys._getframe(1))
            card = _scorecard(source, practice, exercise, values)
            card = replace(card, notes=(*card.notes, *_version_notes(practice, values)))
        _show(replace(card, notes=(*card.notes, *_ways_on(card, source)), review=()))


def hint(assignment: str, exercise: str, count: int = 1) -> None:
    """Show the first `count` hints that the author wrote for an exercise."""
    with _told():
        source = _source(assignment)
        print(*further_hints(source, exercise, count), sep="\n")
        if count < len(source.hints.get(exercise, ())):
            print(f'For one more, run grader.hint("{assignment}", "{exercise}", {count + 1})')


def example(assignment: str, exercise: str) -> Example:
    """The example that `check` shows for an exercise. If none fails, it is one that passes."""
    practice = _source(assignment).practice()
    if practice.public.notebook:
        raise InputError(f"`{exercise}` has no example to give you. Its tests are in the notebook.")
    namespace = Namespace(_values(sys._getframe(1)), practice.public.wanted)
    key, runner = _runner(practice, chosen(practice, exercise), namespace)
    marked = next(one for one in mark_exercises(key, runner)[0] if one.result.name == exercise)
    own = marked.evidence.key
    trials = [*own.examples(own.checks[0]), *own.trials] if key.show_examples else []
    calls = [marked.shown.trial] if marked.shown else [one for one in trials if not one.check.test]
    if not calls or own.wanted.kind != "function":
        raise InputError(f"`{exercise}` has no example to give you.")
    return Example(calls[0])


def submit(assignment: str) -> None:
    """As `grader submit`, which a notebook's terminal often cannot find."""
    with _told():
        packed = submit_saved(None, None, None, only=assignment)
        _show(packed.version.card)
        print(packed)
        for warning in packed.warnings:
            print(f"Warning: {printable(warning)}", file=sys.stderr)


@contextmanager
def _told() -> Iterator[None]:
    try:
        yield
    except GraderError as error:
        print(error, file=sys.stderr)


def _source(assignment: str) -> CheckSource:
    return check_sources(Path(), only=assignment)[assignment]


def _values(caller: FrameType) -> dict[str, object]:
    return {**caller.f_globals, **caller.f_locals}


def _scorecard(
    source: CheckSource, practice: Practice, exercise: str | None, values: Mapping[str, object]
) -> Scorecard:
    asked = chosen(practice, exercise)
    in_text = [one for one in practice.public.asked.questions if one in asked and one not in values]
    unseen = [f"`{name}` is read from the saved notebook, by `grader check`." for name in in_text]
    if not (asked := [name for name in asked if name not in in_text]):
        raise InputError(" ".join(unseen))
    if practice.public.notebook:
        from grader.kit.imported import check_here

        return check_here(practice.key(asked), dict(values), source.secrets)
    namespace = Namespace(values, practice.public.wanted)
    key, runner = _runner(practice, asked, namespace)
    card = grade_with(key, runner, blank_scorecard(key, "", "", UNRUN)).scorecard
    card = narrowed(replace(card, notes=(*card.notes, *unseen)), practice, asked)
    return with_lines(card, key, namespace, values, source.secrets)


def _version_notes(practice: Practice, values: Mapping[str, object]) -> list[str]:
    """A kernel keeps the text of each function, and knows what each name was imported as."""
    imports = [f"import {v.__name__} as {n}" for n, v in values.items() if inspect.ismodule(v)]
    sources = []
    for name, value in values.items():
        if inspect.isfunction(value) and value.__module__ == values.get("__name__"):
            with suppress(OSError, SyntaxError):
                cells = Cell(None, "\n".join(imports)), Cell(None, inspect.getsource(value))
                sources.append(Source(f"`{name}`", cells))
    return too_new(sources, practice)


def _runner(practice: Practice, asked: list[str], namespace: Namespace) -> tuple[Key, Runner]:
    key = practice.key({*asked, *(one for name in asked for one in namespace.helpers(name))})
    files = {
        name: (name, Path(name).read_bytes()) for name in key.asked.files if os.path.isfile(name)
    }
    return key, WithFiles(key, _InNotebook(key, namespace), files)


def _ways_on(card: Scorecard, source: CheckSource) -> Iterator[str]:
    if [one.status for one in card.exercises] == ["not_attempted"]:
        yield (
            "Replace the placeholder (`raise NotImplementedError` or `...`) with your code. "
            "Then run that cell, see that it shows no error, and run this one again."
        )
    if result := card.next_failure:
        names = f'"{card.assignment}", "{result.name}"'
        if result.example:
            yield f"To try this input yourself, run `example = grader.example({names})`."
        if source.hints.get(result.name):
            yield f"For a further hint, run `grader.hint({names})`."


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
                student_side = in_this_process(namespace.look_up, limits, namespace)
                try:
                    run.outcomes[trial] = test.run(request, limits, student_side)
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
    """Turn a failure into a sentence, so that "Run all" goes on to the checks below a demo."""
    earlier = _figures()
    try:
        yield
    except Exception as error:
        for number in _figures() - earlier:
            sys.modules["matplotlib.pyplot"].close(number)
        print(_sentence(error))


def _figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _sentence(error: Exception) -> str:
    if isinstance(error, NotImplementedError):
        name = traceback.extract_tb(error.__traceback__)[-1].name
        return f"This needs `{name}`. Write it and run its cell, then run this one again."
    if isinstance(error, FileNotFoundError):
        # NumPy's readers name the file only in their message.
        name = os.path.basename(str(error.filename or error).removesuffix(" not found."))
        return f"This needs the file {name}, from your kit. Put it beside the notebook."
    if isinstance(error, ImportError) and (error.name or "").startswith("matplotlib"):
        return "This draws a figure, so it needs matplotlib. Run `%pip install matplotlib` first."
    stop = one_line(f"{type(error).__name__}: {error}")
    return f"This stopped with {stop}\nIt needs your functions, so make their checks pass first."
