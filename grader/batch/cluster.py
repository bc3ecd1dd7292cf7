"""A batch on a Dask cluster. Workers are sent the course and the work, and need no shared disk."""

import logging
import queue
import secrets
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from grader.batch.lines import LinesUpdater, Unsearched, search
from grader.batch.provenance import environment
from grader.batch.student import Pending, ResultsUpdater, StudentResult, grade_pending
from grader.course.course import Course
from grader.engine import engine
from grader.errors import CourseError, InputError
from grader.grading.grade import Grader, confined_grader
from grader.limits import MIB
from grader.scorecard import Graded
from grader.submission.handin import Entry

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment

Result = TypeVar("Result")
_TASK_SIZE = 16
_TASK_BYTES = 4 * MIB
# The first worker may still be in a job scheduler's queue.
_FIRST_WORKER_SECONDS = 600
_ANSWER_SECONDS = 30
_POLL_SECONDS = 0.5
_RESUME = "The marks so far are saved. Run the same command again to resume."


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
def connect(address: str, notify: Callable[[str], None]) -> Iterator["Cluster"]:
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask: run `pip install ".[cluster]"`.') from None
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    patience = dask.utils.parse_timedelta(dask.config.get("distributed.deploy.lost-worker-timeout"))
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError, distributed.TimeoutError) as error:
        raise InputError(
            f"No Dask scheduler could be reached at {address}: {error}. "
            "Start `dask scheduler` and `dask worker`, and check the address."
        ) from error
    try:
        yield Cluster(client, address, patience, notify)
    finally:
        with suppress(OSError, distributed.TimeoutError):
            client.close(timeout=2)


class Cluster:
    """Dask waits for ever for workers that are gone, so every wait here has a limit.

    `patience` is the time in which the last worker must be replaced.
    """

    def __init__(
        self, client: Any, address: str, patience: float, notify: Callable[[str], None]
    ) -> None:
        self._client, self._address = client, address
        self._patience, self._notify = patience, notify
        self._running: set[Any] = set()
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads = self._wait_for_workers(_FIRST_WORKER_SECONDS)

    def environment(self, unconfined: bool) -> dict[str, str]:
        """It is the workers' libraries that decide the marks."""
        with self._failures():
            found = self._client.run(environment, unconfined, callback_timeout=_ANSWER_SECONDS)
        names = dict.fromkeys(name for one in found.values() for name in one)
        return {
            name: " and ".join(sorted({one.get(name, "none") for one in found.values()}))
            for name in names
        }

    @contextmanager
    def holding(
        self, assignment: "AnyAssignment", files: dict[str, bytes], unconfined: bool
    ) -> Iterator[None]:
        """The workers keep the course, and their sandboxes, for both passes."""
        sent = files | assignment.grading_files
        order = Order(secrets.token_hex(8), assignment.name, sent, unconfined)
        try:
            # A task's result can be made again after a worker dies; scattered data cannot.
            with self._failures():
                self._order = self._client.submit(bytes, msgspec.msgpack.encode(order))
            yield
        finally:
            with suppress(Exception):  # Tidying up must not hide why the batch ended.
                self._client.run(_forget, order.id, on_error="ignore", callback_timeout=2)

    @contextmanager
    def grade(
        self, updater: ResultsUpdater, entries: Sequence[Entry]
    ) -> Iterator[Iterator[StudentResult]]:
        yield self._results(map(updater.read, entries), len(entries), updater.save)

    @contextmanager
    def search(self, updater: LinesUpdater, entries: Sequence[Entry]) -> Iterator[Iterator[None]]:
        works = map(updater.read, entries)
        yield self._results(works, len(entries), lambda graded, fault: updater.save(graded))

    def _results(
        self,
        works: Iterable[Pending | Unsearched | Result],
        count: int,
        save: Callable[[Graded, str], Result],
    ) -> Iterator[Result]:
        """What needs no worker is a result already."""
        size = max(1, min(_TASK_SIZE, count // (4 * self._threads)))
        task: list[Pending | Unsearched] = []
        for work in works:
            if not isinstance(work, Pending | Unsearched):
                yield work
                continue
            task.append(work)
            weight = sum(len(data) for one in task for data in one.bundle.files.values())
            if len(task) == size or weight > _TASK_BYTES:
                self._submit(task)
                task = []
            # Only a few tasks for each worker are in flight, so memory does not grow with a class.
            while len(self._running) > 3 * self._threads:
                yield from starmap(save, self._collect())
        if task:
            self._submit(task)
        while self._running:
            yield from starmap(save, self._collect())

    def _submit(self, task: list[Pending | Unsearched]) -> None:
        work, is_marked = msgspec.msgpack.encode(task), isinstance(task[0], Unsearched)
        with self._failures():
            arguments = versions(), self._order, work, is_marked
            future = self._client.submit(_grade, *arguments, pure=False)
            future.add_done_callback(self._done.put)
        self._running.add(future)

    def _collect(self) -> list[tuple[Graded, str]]:
        """The results of one task, or none if it is time to look again."""
        from distributed import TimeoutError

        self._threads = self._wait_for_workers(self._patience)
        try:
            future = self._done.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return []
        with self._failures():
            try:
                answer = future.result(timeout=_ANSWER_SECONDS)
            except TimeoutError:  # Its worker died before handing the result over.
                future.add_done_callback(self._done.put)
                return []
        self._running.remove(future)
        if isinstance(answer, str):
            raise InputError(answer)
        return msgspec.msgpack.decode(answer, type=list[tuple[Graded, str]])

    def _wait_for_workers(self, seconds: float) -> int:
        """The number of their threads."""
        if threads := self._count_threads():
            return threads
        self._notify(f"No Dask worker is running. Waiting up to {seconds:g} s for one.")
        deadline = time.monotonic() + seconds
        while not (threads := self._count_threads()):
            if time.monotonic() > deadline:
                raise CourseError(
                    f"The Dask cluster at {self._address} has no worker that can run. "
                    f"Start one with `dask worker`. {_RESUME}"
                )
            time.sleep(_POLL_SECONDS)
        return threads

    def _count_threads(self) -> int:
        from distributed import TimeoutError

        try:
            return int(self._client.run_on_scheduler(_threads, callback_timeout=_ANSWER_SECONDS))
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError | TimeoutError):
                raise InputError(
                    f"The Dask scheduler failed with {error!r}. Install {versions()} there."
                ) from error
            raise CourseError(
                f"The Dask scheduler at {self._address} no longer answers. {_RESUME}"
            ) from error

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._count_threads()  # A lost scheduler has a message of its own.
            raise CourseError(
                f"The cluster failed: {error!r}. Every worker needs {versions()}. {_RESUME}"
            ) from error


def _threads(dask_scheduler: Any) -> int:
    """Runs on the scheduler. Workers that have paused or fallen silent do not count."""
    since = time.time() - _ANSWER_SECONDS
    return sum(one.nthreads for one in dask_scheduler.running if one.last_seen > since)


# What follows runs on the workers. A sandbox runs one process, so a worker's threads take turns.
_turn = threading.Lock()
_graders: dict[str, tuple[Grader, ExitStack]] = {}


def _grade(wanted: str, order: bytes, work: bytes, is_marked: bool) -> bytes | str:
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
        if is_marked:
            marked = msgspec.msgpack.decode(work, type=list[Unsearched])
            return msgspec.msgpack.encode([(search(grader, one), "") for one in marked])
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
