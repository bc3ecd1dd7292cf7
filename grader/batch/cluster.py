"""A batch on a Dask cluster. Workers are sent the course and the work, and need no shared disk."""

import logging
import secrets
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from grader.batch.student import BatchStep, Pending, StudentSummary, grade_pending
from grader.course.assignment import LoadedAssignment
from grader.course.course import Course
from grader.engine import engine
from grader.errors import CourseError, InputError
from grader.grading.grade import Grader, confined_grader
from grader.limits import MIB
from grader.scorecard import Graded
from grader.submission.handin import Entry

_TASK_SIZE = 16
_TASK_BYTES = 4 * MIB
_WAIT_SECONDS = 600


class Order(Struct, frozen=True):
    """What a worker needs in order to grade as the local path does."""

    id: str
    assignment: str
    files: dict[str, bytes]
    unconfined: bool


def versions() -> str:
    # NumPy counts, because another version may draw other cases from the same seed.
    return f"mlgrader {engine()} with NumPy {np.__version__}"


@contextmanager
def on_cluster(
    step: BatchStep, assignment: LoadedAssignment, entries: Sequence[Entry], address: str
) -> Iterator[Iterator[StudentSummary]]:
    order = Order(secrets.token_hex(8), assignment.name, assignment.grading_files, step.unconfined)
    with _connect(address) as client:
        try:
            yield _Dispatcher(client, step, order).run(entries)
        finally:
            with suppress(OSError):
                client.run(_forget, order.id, on_error="ignore")


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask: run `pip install ".[cluster]"`.') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
    except (OSError, ValueError, distributed.TimeoutError) as error:
        raise InputError(
            f"No Dask worker could be reached through {address}: {error}. "
            "Start `dask scheduler` and `dask worker`, and check the address."
        ) from error
    return client


class _Dispatcher:
    def __init__(self, client: Any, step: BatchStep, order: Order) -> None:
        from distributed import as_completed

        self._client, self._desk = client, step
        # A task's result can be made again after a worker dies; scattered data cannot.
        self._order = client.submit(bytes, msgspec.msgpack.encode(order))
        self._running = as_completed(loop=client.loop)
        self._befores: dict[str, float | None] = {}

    def run(self, entries: Sequence[Entry]) -> Iterator[StudentSummary]:
        threads = sum(self._client.nthreads().values()) or 1
        size = max(1, min(_TASK_SIZE, len(entries) // (4 * threads)))
        task: list[Pending] = []
        for taken in map(self._desk.take, entries):
            if isinstance(taken, StudentSummary):
                yield taken
                continue
            task.append(taken)
            weight = sum(len(data) for one in task for data in one.bundle.files.values())
            if len(task) == size or weight > _TASK_BYTES:
                self._submit(task)
                task = []
            # Only a few tasks for each worker are in flight, so memory does not grow with a class.
            if self._running.count() > 3 * threads:
                yield from self._collect()
                threads = sum(self._client.nthreads().values()) or 1
        self._submit(task)
        while self._running.count():
            yield from self._collect()

    def _submit(self, task: list[Pending]) -> None:
        self._befores.update((one.student, one.before) for one in task)
        work = msgspec.msgpack.encode(task)
        self._running.add(self._client.submit(_grade, versions(), self._order, work, pure=False))

    def _collect(self) -> Iterator[StudentSummary]:
        try:
            answer = next(self._running).result()
        except Exception as error:
            raise CourseError(
                f"The cluster failed: {error!r}. Every worker needs {versions()}. "
                "Run the command again to resume."
            ) from error
        if isinstance(answer, str):
            raise InputError(answer)
        for graded, fault in msgspec.msgpack.decode(answer, type=list[tuple[Graded, str]]):
            yield self._desk.file(graded, fault, self._befores.pop(graded.scorecard.student))


# What follows runs on the workers. A sandbox holds one child, so a worker's threads take turns.
_turn = threading.Lock()
_graders: dict[str, tuple[Grader, ExitStack]] = {}


def _grade(wanted: str, order: bytes, work: bytes) -> bytes | str:
    """The results, or the reason for refusing."""
    from distributed import get_worker

    worker = get_worker()
    if wanted != versions():
        return f"The worker {worker.address} has {versions()}. Install {wanted} there."
    with _turn:
        try:
            grader = _grader(msgspec.msgpack.decode(order, type=Order), worker.local_directory)
        except InputError as refusal:
            return f"On the worker {worker.address}: {refusal}"
        task = msgspec.msgpack.decode(work, type=list[Pending])
        return msgspec.msgpack.encode([grade_pending(grader, one) for one in task])


def _grader(order: Order, workspace: str) -> Grader:
    if order.id not in _graders:
        with ExitStack() as stack:
            root = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=workspace)))
            for name, data in order.files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
            assignment = Course(root).assignment(order.assignment)
            grader = confined_grader(assignment, [Path(workspace)], root, order.unconfined)
            _graders[order.id] = stack.enter_context(grader), stack.pop_all()
    return _graders[order.id][0]


def _forget(order: str) -> None:
    with _turn:
        if order in _graders:
            _graders.pop(order)[1].close()
