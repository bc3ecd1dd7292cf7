"""Work spread over the cores, in processes that end with this one."""

import gc
import multiprocessing
import os
import queue
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from subprocess import PIPE, Popen
from typing import Any, TypeVar

from grader.child.start import die_with_parent, load_trusted
from grader.errors import CourseError
from grader.protocol.messages import pickled, read_frame, read_frames, unpickled, write_frames
from grader.sandbox.course_process import close_course_processes
from grader.sandbox.launch import ONE_THREAD, launch, start_method

Item = TypeVar("Item")
Result = TypeVar("Result")
_KILLED = "A worker process was killed. Run the command again."
_job: Callable[[Any], Any]
_thread: ThreadPoolExecutor


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def in_parallel(
    job: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int | None = None,
    make_job: Callable[[], Callable[[Item], Result]] | None = None,
) -> Iterator[Iterator[Result]]:
    """The results as they finish. Workers may be forked on entry, so start no thread before it.

    Where forking is unsafe they are spawned, and each calls `make_job`, which must be picklable.
    Without that, `job` itself must be.
    """
    workers = min(jobs or cores(), len(items))
    if workers < 2:
        yield map(job, items)
    elif start_method() == "fork":
        with _forked(job, items, workers) as results:
            yield results
    else:
        with _spawned(make_job or partial(partial, job), items, workers) as results:
            yield results


@contextmanager
def _spawned(
    make_job: Callable[[], Callable[[Item], Result]], items: Sequence[Item], workers: int
) -> Iterator[Iterator[Result]]:
    """Not by `multiprocessing`, which would run the user's script again in each worker.

    It would also import from the current folder, which may be a student's.
    """
    idle: queue.SimpleQueue[Popen[bytes]] = queue.SimpleQueue()
    begun: set[Popen[bytes]] = set()

    def work(item: Item) -> Any:
        worker = idle.get()
        try:
            if worker not in begun:
                _ask(worker, load_trusted, os.getcwd(), sys.path, environment, make_job)
                begun.add(worker)
            return _ask(worker, _apply, item)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        # The workers are killed at the end, and this takes their scratch folders with it.
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        environment = os.environ | ONE_THREAD | {"TMPDIR": folder}
        threads = ThreadPoolExecutor(workers)
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(workers):
            worker = launch("worker", stdin=PIPE, stdout=PIPE)
            stack.callback(_end, worker)
            idle.put(worker)
        yield (one.result() for one in as_completed([threads.submit(work, one) for one in items]))


def _ask(worker: "Popen[bytes]", function: Callable[..., Any], *arguments: object) -> Any:
    assert worker.stdin and worker.stdout
    try:
        write_frames(worker.stdin, *pickled((function, arguments, 0)))
        failure, result = read_frame(worker.stdout), read_frames(worker.stdout)
    except (OSError, EOFError, ValueError) as error:
        raise CourseError(_KILLED) from error
    if failure:
        raise CourseError(failure.decode())
    return unpickled(result)


def _apply(job: Callable[[Item], Result], item: Item) -> Result:
    return job(item)


def _end(worker: "Popen[bytes]") -> None:
    with suppress(OSError), worker:  # Leaving closes its pipes, and waits for it.
        worker.kill()


@contextmanager
def _forked(
    job: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Iterator[Result]]:
    close_course_processes()
    size = max(1, min(8, len(items) // (workers * 16)))
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork")
    seats = context.SimpleQueue()
    for core in os.sched_getaffinity(0) if workers == cores() else [None] * workers:
        seats.put(core)
    with ProcessPoolExecutor(workers, context, _begin, (job, os.getpid(), seats)) as pool:
        try:
            finished = as_completed(
                [pool.submit(_work, items[i : i + size]) for i in range(0, len(items), size)]
            )
            yield (result for future in finished for result in future.result())
        except BrokenProcessPool as error:
            raise CourseError(_KILLED) from error
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def _begin(job: Callable[[Any], Any], parent: int, seats: Any) -> None:
    global _job, _thread
    # OpenMP keeps a pool for each thread. This thread's did not survive the fork, and would hang.
    _job, _thread = job, ThreadPoolExecutor(1)
    die_with_parent(parent)
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A worker and its children take turns, so they do best on one core with its warm cache, and
    # with no reply interrupting the child that sent it.
    with suppress(OSError):
        if (core := seats.get()) is not None:
            os.sched_setaffinity(0, {core})
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _work(items: Sequence[Any]) -> list[Any]:
    return _thread.submit(lambda: list(map(_job, items))).result()
