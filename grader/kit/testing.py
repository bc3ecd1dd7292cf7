"""The public checks as pytest's tests.

The verdicts are those of `grader check`. Each test also makes its calls in this process, so that a
breakpoint is reached and an exception has its ordinary traceback.
"""

import importlib.util
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import pytest
from msgspec.structs import replace

from grader.child.calls import entry
from grader.key.records import ExerciseKey, Trial
from grader.kit.check import check
from grader.kit.locate import SavedWork, locate
from grader.kit.sources import CheckSource, check_sources
from grader.protocol import wire
from grader.protocol.work import Wanted
from grader.scorecard import Scorecard, Stop
from grader.views.terminal import plain_text


@dataclass
class _Work:
    source: CheckSource
    folder: Path

    @cached_property
    def saved(self) -> SavedWork:
        return locate(self.folder, only=self.source.name)

    @cached_property
    def card(self) -> Scorecard:
        return check(self.saved)

    @cached_property
    def functions(self) -> dict[str, Any]:
        """Those that an ordinary import reaches. A notebook has none."""
        if self.source.is_package:
            sys.path.insert(0, str(self.saved.file.resolve().parent))
            found = {}
            for one in self.source.asked.wanted:
                with suppress(Exception, SystemExit):
                    found[one.top] = getattr(importlib.import_module(one.module), one.top)
            return found
        spec = importlib.util.spec_from_file_location(self.source.name, self.saved.file.resolve())
        if not spec or not spec.loader:
            return {}
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        with suppress(Exception, SystemExit):
            spec.loader.exec_module(module)
        return vars(module)


def public_checks(assignment: str, test_file: str) -> list[Any]:
    """One parameter for each public check: a function that fails the test if the check fails."""
    folder = Path(test_file).parent
    work = _Work(check_sources(folder, only=assignment)[assignment], folder)
    return [
        pytest.param(_test(work, exercise, index), id=f"{exercise.name}-{name}")
        for exercise in work.source.practice().key().exercises
        for index, name in enumerate(_names(exercise))
    ]


def _names(exercise: ExerciseKey) -> list[str]:
    names = [one.name for one in exercise.checks]
    return [*names, "leaves_its_arguments"] if exercise.argument_points else names


def _test(work: _Work, exercise: ExerciseKey, index: int) -> Callable[[], None]:
    own = exercise.checks[index : index + 1]
    # A test, and the check of a value's form, run only in `grader check`'s own way.
    trials = [t for t in exercise.trials if t.check in own and not (t.check.test or t.check.form)]

    def test() -> None:
        __tracebackhide__ = True
        if work.card.status != "graded":
            pytest.fail(work.card.message, pytrace=False)
        result = next(one for one in work.card.exercises if one.name == exercise.name)
        verdict = result.checks[index]
        # A call that had to be stopped would hang or end this process too.
        is_safe = all(one.status not in get_args(Stop) for one in result.checks)
        shown = replace(result, checks=(verdict,))
        report = plain_text(replace(work.card, exercises=(shown,), hidden_points=0))
        if verdict.status != "passed":
            print(report)
        if is_safe and verdict.status in ("passed", "failed", "error"):
            with suppress(*(() if verdict.status == "error" else (Exception, SystemExit))):
                for trial in trials:
                    _call(work.functions.get(exercise.wanted.top), exercise.wanted, trial)
        if verdict.status != "passed":
            hint = f" {result.diagnosis.message}" if result.diagnosis else ""
            pytest.fail(f"{verdict.message}{hint}", pytrace=False)

    return test


def _call(function: Callable[..., Any] | None, wanted: Wanted, trial: Trial) -> None:
    __tracebackhide__ = True
    script, arguments = wire.decode(trial.call.request)
    if function and script:
        script(function, *arguments)
    elif function:
        entry(wanted, function)(*arguments)
