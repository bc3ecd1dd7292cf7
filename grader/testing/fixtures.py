"""Calling a test with its fixtures, as pytest would."""

import copy
import inspect
import io
import reprlib
import warnings
from contextlib import ExitStack, closing, redirect_stderr
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from grader.course.fixtures import Arguments, Function, needs, param_of
from grader.testing.files import Mirror
from grader.testing.session import Session
from grader.testing.tools import Work


class Captured(NamedTuple):
    out: str
    err: str


class Capture:
    """`capsys`."""

    def __init__(self, *streams: io.StringIO) -> None:
        self._streams = streams

    def readouterr(self) -> Captured:
        captured = Captured(*(stream.getvalue() for stream in self._streams))
        for stream in self._streams:
            stream.seek(0)
            stream.truncate()
        return captured


class Fixtures:
    """Those of one run. Each is made afresh, whatever its scope, so no student meets another's."""

    def __init__(
        self, session: Session, rng: np.random.Generator, out: io.StringIO, stack: ExitStack
    ) -> None:
        self._session, self._out, self._stack = session, out, stack
        self._built_in = {
            "work": lambda: Work(session),
            "rng": lambda: rng,
            "tmp_path": self._tmp_path,
            "capsys": self._capsys,
            "capfd": self._capsys,
            "recwarn": self._recwarn,
        }
        self._own: dict[str, Function] = {}
        self._values: dict[str, Any] = {}

    def run(self, test: Function, arguments: Arguments, case: int) -> Any:
        self._own = arguments.fixtures
        self._values = {name: _fresh(one) for name, one in arguments.cases[case].items()}
        for text in arguments.warning_filters:
            from _pytest.config import parse_warning_filter

            warnings.filterwarnings(*parse_warning_filter(text, escape=False))
        for name in arguments.automatic:
            self._value(name)
        return self._call(test, "")

    def _call(self, function: Function, fixture: str) -> Any:
        request = SimpleNamespace(addfinalizer=self._stack.callback)
        if param_of(fixture) in self._values:
            request.param = self._values[param_of(fixture)]
        names = needs(function)
        return function(**{n: request if n == "request" else self._value(n) for n in names})

    def _value(self, name: str) -> Any:
        if name not in self._values:
            self._values[name] = self._made(name) if name in self._own else self._built_in[name]()
        return self._values[name]

    def _made(self, name: str) -> Any:
        value = self._call(self._own[name], name)
        if not inspect.isgeneratorfunction(self._own[name]):
            return value
        self._stack.callback(next, value, None)
        return next(value)

    def _tmp_path(self) -> Any:
        self._session.mirror = self._stack.enter_context(closing(Mirror()))
        return self._session.mirror.folder.root

    def _capsys(self) -> Capture:
        self._session.captures = True
        return Capture(self._out, self._stack.enter_context(redirect_stderr(io.StringIO())))

    def _recwarn(self) -> Any:
        import pytest

        recorder = self._stack.enter_context(pytest.WarningsRecorder(_ispytest=True))
        warnings.simplefilter("always")
        return recorder


def _fresh(value: Any) -> Any:
    """A test may change its case, such as by fitting a model, and the next student gets it too."""
    try:
        return copy.deepcopy(value)
    except (TypeError, RuntimeError):  # A module, or a tensor within a graph.
        return value


def describe(case: dict[str, Any]) -> str:
    """The line that opens a failure's explanation."""
    shown = (
        f"{name.partition('.')[0]}={getattr(value, '__name__', None) or reprlib.repr(value)}"
        for name, value in case.items()
    )
    return f"With {' '.join(', '.join(shown).split())}:\n" if case else ""
