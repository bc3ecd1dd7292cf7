"""Drawing a check's inputs and calling an author's functions, inside the course process.

Each function here that takes the assignment first is a request for `CourseProcess.ask`.
"""

import hashlib
import inspect
import linecache
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from grader.child.calls import Origin, Printout, call, entry
from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Case, Function
from grader.course.faults import course_faults, location
from grader.course.packing import pack
from grader.course.solution import Solution
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import LARGE_REQUEST, Outcome, apart
from grader.protocol.steps import function_of
from grader.protocol.work import Problem
from grader.scorecard import Place
from grader.submission.identity import with_id

_rng: np.random.Generator


class _SmallGenerator(np.random.Generator):
    """Draws what an ordinary generator could, but with small sizes and short numbers."""

    spread = 1

    def integers(self, low: Any, high: Any = None, size: Any = None, **options: Any) -> Any:  # type: ignore[override]
        if size is None and np.ndim(low) == np.ndim(high) == 0:
            low, high = (0, low) if high is None else (low, high)
            high = min(high, low + self.spread) if high < 2**32 else high
        return super().integers(low, high, size, **options)

    def normal(self, *args: Any, **options: Any) -> Any:
        return _two_digits(super().normal(*args, **options))

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        exact = super().uniform(low, high, size)
        short = _two_digits(exact)
        return np.where((low < short) & (short < high), short, exact)[()]


def _two_digits(values: Any) -> Any:
    scale = 10.0 ** np.maximum(1 - np.floor(np.log10(np.abs(values) + 1e-300)), 0)
    return np.round(values * scale) / scale


def _generator(names: Sequence[object], spread: int | None) -> np.random.Generator:
    """Hashed, so that knowing one stream tells nothing of the seed or of another."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    stream = np.random.PCG64(int.from_bytes(digest[:16], "little"))
    if not spread:
        return np.random.Generator(stream)
    small = _SmallGenerator(stream)
    small.spread = spread
    return small


def draw(
    assignment: LoadedAssignment,
    exercise: str,
    check: str,
    stream: Sequence[object],
    numbers: Sequence[int],
    spread: int | None,
    is_first: bool,
) -> list[tuple[bytes, bytes]]:
    """The request and the pickled truth of each numbered trial. A `spread` makes them small.

    It stops early after a large one, and carries on from there when asked for the rest.
    """
    global _rng
    owner = next(one for one in assignment.exercises if one.name == exercise)
    plan = next(one for one in owner.checks if one.name == check)
    rng = _rng = _generator(stream, spread) if is_first else _rng
    cases = []
    with course_faults(assignment.files.root, location(plan.function)):
        for number in numbers:
            drawn = plan.function(*(rng, number)[: 1 + (plan.function.__code__.co_argcount > 1)])
            if not isinstance(drawn, tuple | Case):
                raise TypeError("return the arguments as a tuple: `return (x,)` when there is one.")
            case = drawn if isinstance(drawn, Case) else Case(*drawn)
            truth = case.truth if plan.judge or owner.default_judge else None
            request = wire.encode(pack((plan.script, case.args)))
            cases.append((apart(request), _pickled(truth)))
            if len(request) > LARGE_REQUEST:
                break
    return cases


def _pickled(truth: Any) -> bytes:
    """The grader keeps it unopened, as the process that judges may not be the one that drew."""
    if truth is None:
        return b""
    try:
        return pickle.dumps(truth)
    except (pickle.PicklingError, AttributeError):  # A lambda, or a class made in the check.
        import cloudpickle  # type: ignore[import-untyped]

        return bytes(cloudpickle.dumps(truth))


def pack_answer(assignment: LoadedAssignment, expected: Any, truth: bytes) -> bytes:
    """As a kit holds it."""
    with course_faults(assignment.files.root, str(assignment.files.folder / "public.py")):
        return wire.encode(pack((expected, pickle.loads(truth) if truth else None)))


def run_function(
    assignment: LoadedAssignment, function: int, request: bytes, limits: Limits
) -> Outcome:
    """A reference, a variant or a mistake, on a call or on a test."""
    return _run(assignment, *assignment.functions_by_exercise[function], request, limits)


def run_on_each(
    assignment: LoadedAssignment, function: int, requests: Sequence[bytes], limits: Limits
) -> list[Outcome]:
    return [run_function(assignment, function, request, limits) for request in requests]


def run_idle(assignment: LoadedAssignment, name: str, request: bytes, limits: Limits) -> Outcome:
    """An answer that does nothing."""
    return _run(assignment, name, lambda *arguments, **options: None, request, limits)


def _run(
    assignment: LoadedAssignment, name: str, answer: Function, request: bytes, limits: Limits
) -> Outcome:
    wanted, test = assignment.wanted[name], function_of(request)
    with assignment.source.working_folder():
        if test is None and not wanted.method:
            return call_in_process(answer, request, limits)
        owner, attribute = assignment.owner(name)
        is_reference = answer is assignment.reference(name)
        value = answer if wanted.kind == "function" else answer()
        edit: Any = nullcontext if is_reference else partial(_replaced, owner, attribute, value)
        if test is None:
            with edit():
                return call_in_process(entry(wanted, owner), request, limits)
        return _run_test(assignment, request, limits, _origin(answer), edit)


def _run_test(
    assignment: LoadedAssignment, request: bytes, limits: Limits, origin: Origin, edit: Any
) -> Outcome:
    from grader.key.tests import in_this_process, run_here

    test = assignment.functions[function_of(request) or 0]
    student_side = in_this_process(assignment.look_up, limits, origin, edit)
    return run_here(test, request, limits, student_side)


def import_tests(assignment: LoadedAssignment) -> None:
    """Only an assignment that has tests pays for this, and not within a short time limit."""
    import_module("grader.key.tests")


def test_table(
    assignment: LoadedAssignment, name: str, table: Any, request: bytes, limits: Limits
) -> Outcome:
    """A test of a file that was handed in, which it finds as `work.NAME`."""
    edit = partial(_replaced, *assignment.owner(name), table)
    return _run_test(assignment, request, limits, _File(""), edit)


def values_for(
    assignment: LoadedAssignment, student: str, names: Sequence[str], limits: Limits
) -> dict[str, Outcome]:
    """These variables, from a run of the solution with this student's id."""
    source, variable = assignment.source, assignment.settings.student_id or ""
    edits = {path: with_id(text, variable, student) for path, text in source.texts.items()}
    with closing(Solution(assignment.files, source.place, edits)) as own:
        wanted = [assignment.wanted[name] for name in names]
        getters = {w.name: partial(getattr, own.module(w.module), w.top) for w in wanted}
        request = wire.encode((None, ()))
        return {name: call_in_process(one, request, limits) for name, one in getters.items()}


@contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    original = inspect.getattr_static(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def seed_for(stream: Sequence[object]) -> int:
    return int(_generator(stream, None).integers(2**63))


def run_altered(
    assignment: LoadedAssignment,
    name: str,
    source: str | None,
    request: bytes,
    limits: Limits,
    stop_at_nan: bool,
) -> Outcome:
    """The reference on inputs of our making, or its namesake in an edited `source`."""
    wanted = assignment.wanted[name]
    module = assignment.source.module(wanted.module)
    with assignment.source.working_folder():
        top = _edited(assignment, source, wanted.top) if source else getattr(module, wanted.top)
        if function_of(request) is not None:
            edit = partial(_replaced, module, wanted.top, top)
            return _run_test(assignment, request, limits, _File(""), edit)
        # After its first NaN a mistake has nothing to tell, and LAPACK may hang.
        with np.errstate(invalid="raise", divide="raise") if stop_at_nan else nullcontext():
            return call_in_process(entry(wanted, top), request, limits)


def empty_namespace(assignment: LoadedAssignment) -> dict[str, Any]:
    """In which an edited copy of the solution imports what the solution does."""
    namespace = {key: vars(assignment.solution)[key] for key in ("__builtins__", "__file__")}
    return namespace | {"__name__": "mutant"}


@cache
def _edited(assignment: LoadedAssignment, source: str, name: str) -> Any:
    """None if the edit breaks the file, which any call of it will show."""
    namespace = empty_namespace(assignment)
    with suppress(Exception), redirect_stdout(None), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(source, namespace)
    return namespace.get(name)


@dataclass(frozen=True)
class _File:
    filename: str

    def place(self, filename: str, line: int) -> Place | None:
        if filename != self.filename:
            return None
        return Place(filename, line, code=linecache.getline(filename, line).strip())

    def explain(self, error: BaseException) -> Problem | None:
        return None


def _origin(function: Any) -> Origin:
    code = getattr(function, "__code__", None)
    return _File(code.co_filename if code else "")


def call_in_process(
    function: Callable[..., Any], request: bytes, limits: Limits, origin: Origin | None = None
) -> Outcome:
    """With no limit on time: for the course process, and for a student's own notebook."""
    origin = origin or _origin(function)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        outcome, value = call(function, request, limits, origin, Printout(limits.output_chars))
    outcome.value = wire.decode(value, limits)
    return outcome
