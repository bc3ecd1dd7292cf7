"""An answer key: all that grading needs, with no solution's source beyond follow-through's."""

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.key.judges import Judge
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.compare import Tolerance, size_of
from grader.protocol.messages import Call, Outcome
from grader.protocol.recipes import Code, Imported, Seeded
from grader.protocol.search import Intermediate
from grader.protocol.stored import StoredCall
from grader.protocol.work import Wanted
from grader.submission.candidates import Asked

if TYPE_CHECKING:
    from grader.key.tests import Test
    from grader.notebook.run import Notebook

# The parameter of the probe that changes none, and so makes one call twice.
NO_PARAMETER = ""
# The request with which a variable is read.
NO_ARGUMENTS = wire.encode((None, ()))
_ANY_SIZE = 10**9


@dataclass(frozen=True, eq=False)
class Check:
    name: str
    title: str
    hidden: bool
    points: float
    parameters: tuple[str, ...]
    tolerance: Tolerance
    exact_shape: bool
    judge: Judge | None
    any_size: bool
    any_order: bool = False
    test: "Test | None" = None
    # The answers that a multiple-choice question offers.
    choices: tuple[Any, ...] = ()
    # In place of a comparison, the value need only be of this form: "a number", "text" and so on.
    form: str = ""


@dataclass(frozen=True, eq=False)
class Trial:
    """One call, and the reference's result for it."""

    check: Check
    call: Call | StoredCall
    expected: Any
    # For the judge alone. Only a course process opens it.
    truth: bytes
    # Nothing that a child says after it has seen this input may reach a student.
    secret: bool

    @cached_property
    def size(self) -> int:
        """Of its request, in bytes."""
        return self.call.size if isinstance(self.call, StoredCall) else len(self.call.request)

    @cached_property
    def args(self) -> tuple[Any, ...]:
        """To look at. No code in them is run or imported."""
        return tuple(_inert(wire.decode(self.call.request, revive=False)[1]))

    @cached_property
    def has_script(self) -> bool:
        """Its arguments and its result are then the script's, and not the student's function's."""
        return wire.decode(self.call.request, revive=False)[0] is not None

    @cached_property
    def entries(self) -> int:
        """How many numbers or characters the expected result holds."""
        return _ANY_SIZE if self.check.form else size_of(self.expected)

    @cached_property
    def named_args(self) -> dict[str, Any]:
        return dict(zip(self.check.parameters, self.args, strict=False))


class _FunctionStub:
    """Stands for a function among the arguments, with what it takes to describe it."""

    def __init__(self, recipe: Code | Imported) -> None:
        self.__doc__, self.__globals__ = None, {}
        if isinstance(recipe, Imported):
            self.__doc__ = ".".join((recipe.module, *recipe.path))
            return
        self.__globals__ = dict(recipe.scope)
        with suppress(SyntaxError, TypeError, IndexError, MemoryError, RecursionError):
            definition: Any = ast.parse(recipe.source[:100_000]).body[0]
            self.__doc__ = ast.get_docstring(definition)

    def __call__(self) -> None:
        raise TypeError("a check's function can be called only in a sandbox or course process")


def _inert(value: Any) -> Any:
    if isinstance(value, Code | Imported):
        return _FunctionStub(value)
    if isinstance(value, Seeded):
        return value.revive()
    if isinstance(value, dict):
        return {key: _inert(item) for key, item in value.items()}
    return type(value)(map(_inert, value)) if isinstance(value, list | tuple) else value


@dataclass(frozen=True)
class KnownMistake:
    """A wrong behaviour that has a name. A catalogued one outranks one that we derived."""

    id: str
    hint: str
    catalogued: bool
    outcome: Callable[[Trial], Outcome]
    # Whether it passes each trial that it has been judged on, which is the same for every student.
    passes: dict[Trial, bool] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Probe:
    """Two calls that differ in one argument, on which the reference's results differ.

    Or they differ in one hard case, and `parameter` is the hint that blames it.
    """

    parameter: str
    base: Trial
    changed: Trial

    @property
    def is_of_a_hard_case(self) -> bool:
        return " " in self.parameter


@dataclass(frozen=True, eq=False)
class ExerciseKey:
    """What only a failure needs is behind a function, and is computed when first asked for."""

    wanted: Wanted
    checks: Sequence[Check]
    trials: Sequence[Trial]
    # For leaving the arguments unchanged; zero where that is not checked.
    argument_points: float
    helpers: Callable[[], dict[str, bytes]]
    mistakes: Callable[[], Sequence[KnownMistake]]
    examples: Callable[[Check], Sequence[Trial]]
    probes: Callable[[], Sequence[Probe]]
    # For a question that a person marks.
    pending_points: float = 0.0
    prompt: str = ""
    rubric: Mapping[str, float] = field(default_factory=dict)
    # For a file: the table whose rows and columns it must have. A kit's holds no values.
    table: Mapping[str, Any] = field(default_factory=dict)
    # The solution's values on the way to its result. A kit has none.
    intermediates: Callable[[Trial], Sequence[Intermediate]] = lambda trial: ()

    @property
    def name(self) -> str:
        return self.wanted.name

    @cached_property
    def points(self) -> float:
        return total([self.argument_points, self.pending_points, *(c.points for c in self.checks)])


class Offer(NamedTuple):
    """A module where the kit was made: its package's version, and the names that it holds."""

    version: tuple[int, int]
    names: tuple[str, ...]


@dataclass(frozen=True)
class Key:
    name: str
    title: str
    digest: str
    limits: Limits
    data: dict[str, bytes]
    exercises: Sequence[ExerciseKey]
    show_examples: bool
    # The points of the hidden checks, when the key holds only the public ones.
    hidden_points: float
    # The Python that made the key. A kit from an early release does not say.
    python: tuple[int, int] | None
    # Ends the course process. It starts again if the key is used again.
    close: Callable[[], None]
    # The packages beyond NumPy that the assignment uses.
    libraries: frozenset[str] = frozenset()
    # The modules that students are given, by path, unless that is one file of blank functions.
    starter: Mapping[str, str] = field(default_factory=dict)
    # Where each student has their own numbers: the variable with their id, and the key for one.
    student_id: str = ""
    for_student: "Callable[[str], Key] | None" = None
    # For an imported master. Its exercises then have checks, and no trials.
    notebook: "Notebook | None" = None

    @property
    def points(self) -> float:
        return total([exercise.points for exercise in self.exercises])

    @property
    def names(self) -> list[str]:
        return [exercise.name for exercise in self.exercises]

    @property
    def wanted(self) -> list[Wanted]:
        return [exercise.wanted for exercise in self.exercises]

    @cached_property
    def asked(self) -> Asked:
        """What to look for in a hand-in."""
        return Asked(self.wanted, self.starter)


def total(points: Sequence[float]) -> float:
    return round(float(sum(points)), 6)
