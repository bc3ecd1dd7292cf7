"""A batch on this machine's cores."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from grader.grading.scoring import Marker
from grader.values.handin import Entry
from grader.workflows.batch.desk import Desk, Pending, Progress, grade_pending
from grader.workflows.pool import in_parallel


@contextmanager
def on_this_machine(
    desk: Desk, marker: Marker, entries: Sequence[Entry], jobs: int | None
) -> Iterator[Iterator[Progress]]:
    def turn(entry: Entry) -> Progress:
        taken = desk.take(entry)
        if isinstance(taken, Pending):
            return desk.file(*grade_pending(marker, taken), taken.before)
        return taken

    # Each worker starts a fork server of its own when it first needs a child.
    marker.sandbox.close()
    with in_parallel(turn, entries, jobs) as finished:
        yield finished
