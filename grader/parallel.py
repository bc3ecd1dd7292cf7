"""Work spread over the cores, in processes that end with this one."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from grader.child.start import die_with_parent
from grader.errors import CourseError
from grader.sandbox.course_process import close_course_processes

Item = TypeVar("Item")
Result = TypeVar("Result")
_job: Callable[[Any], Any]
_thread: ThreadPoolExecutor


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def in_parallel(
    job: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> Iterator[Iterator[Result]]:
    """The results as they finish. Workers are forked on entry, so start no thread before it.

    They inherit `job`, which therefore need not be picklable. Where forking is unsafe, this
    process does all the work.
    """
    workers = min(jobs or cores(), len(items))
    if workers < 2 or sys.platform != "linux":
        yield map(job, items)
        return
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
            raise CourseError("A worker process was killed. Run the command again.") from error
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
