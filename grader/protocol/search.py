"""What the judge and a child say to each other while the child looks for faulty lines.

The child sends a `Finding` for each target, and before that any number of `Ask`s. Only then is it
sent a secret input, so no secret can decide which line it names.
"""

import ast

from msgspec import Struct

from grader.protocol.cells import Tolerance
from grader.scorecard import Place

# A kind of fault from `hints.faults`, then the pieces of code that its hint quotes.
Fault = tuple[str, ...]
# The expressions whose values are looked at, and for how many turns of a loop.
WATCHED = (
    *(ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.BinOp, ast.UnaryOp, ast.Compare),
    *(ast.List, ast.ListComp, ast.IfExp, ast.BoolOp),
)
MOST_EVALUATIONS = 200


class Intermediate(Struct, frozen=True, array_like=True):
    """One expression of the solution: its operation, the numbers of its operands, its values."""

    step: str
    operands: tuple[int, ...]
    values: tuple[bytes, ...]


class Case(Struct, frozen=True, array_like=True):
    """An input that the student may see, and the right result. A test has neither."""

    request: bytes = b""
    expected: bytes = b""
    tolerance: Tolerance = Tolerance()
    # `exact_shape`, `any_size` and `any_order`, for `conform`.
    options: tuple[bool, bool, bool] = (False, False, False)
    # Other results than the expected one may be right too, and only the judge can tell.
    is_judged: bool = False
    intermediates: tuple[Intermediate, ...] = ()


class Target(Struct, frozen=True):
    """An exercise that lost marks. The cases of the failure that its scorecard explains lead."""

    name: str
    cases: tuple[Case, ...]
    # That failure is a changed argument.
    explains_arguments: bool
    timed_out: bool
    # It may be an untouched template, which has no faulty line.
    seems_unwritten: bool = False


class Ask(Struct, frozen=True, tag=True):
    """Run this case on the code as it is now. The judge's last word on it is 1 for a pass, or 0."""

    name: str
    case: int


class Finding(Struct, frozen=True, tag=True):
    """To try a repair on the graded trials, the judge sends the number of its target."""

    name: str
    place: Place | None = None
    # The edited code passes every case, and the line stands or falls with that repair.
    rests_on_repair: bool = False
    # The repair, if it is a single edit: its line, and the statement before and after.
    edit: tuple[Place, str, str] | None = None
    # What each edit of this exercise's own code mends, in order.
    faults: tuple[Fault, ...] = ()


# The most that a child may ask about one target.
MOST_ASKS = 300
# In place of a verdict: the course's tests or judges are too slow for a search.
ENOUGH = 2
