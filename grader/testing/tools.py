"""What a test can call beside `work`. See docs/tests.md."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from grader.course.packing import pack
from grader.testing.session import Session

# The test that is running. A course process runs one at a time.
running: list[Session] = []


class Work:
    """The student's functions, classes, variables and modules, by name."""

    def __init__(self, session: Session) -> None:
        self.__session = session

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__session.ask("look_up", name, name)

    def __repr__(self) -> str:
        return "work"


def beside(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Call a function in the student's process. It travels as source, so they could read it."""
    origin = f"beside({getattr(function, '__name__', '').strip('<_>')})"
    values = (*arguments, *options.values())
    return _session("beside").ask("beside", origin, pack(function), list(options), *values)


class Data(NamedTuple):
    """One line, one set of points or one set of bars. A bar's `x` is its middle."""

    x: NDArray[Any]
    y: NDArray[Any]
    label: str


@dataclass(frozen=True, repr=False)
class Plot:
    """One set of axes."""

    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    xticks: list[str]
    yticks: list[str]
    legend: list[str]
    lines: list[Data]
    points: list[Data]
    bars: list[Data]
    images: list[NDArray[Any]]

    def __repr__(self) -> str:
        return f"<plot {self.title!r}>"


def plots(*sources: Any) -> list[Plot]:
    """The plots of figures or of axes. By default those drawn in this test, else by the file."""
    found = _session("plots").ask("plots", "plots()", *sources)
    if not found:
        raise AssertionError(
            "That is not a figure or its axes." if sources else "Nothing was drawn."
        )
    drawn = ("lines", "points", "bars")
    return [Plot(**one | {key: [Data(*row) for row in one[key]] for key in drawn}) for one in found]


def _session(caller: str) -> Session:
    if not running:
        raise RuntimeError(f"`{caller}` works only inside an `@exercise.test`.")
    return running[-1]
