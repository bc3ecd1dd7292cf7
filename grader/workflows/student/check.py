"""The public checks of a saved file, run as they will be when it is graded."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.course.practice import Practice
from grader.grading.scoring import Marker
from grader.sandbox.policy import courteous_policy
from grader.sandbox.sandbox import Sandbox
from grader.submissions import Bundle
from grader.values.errors import InputError
from grader.values.scorecard import Scorecard
from grader.workflows.student.finding import Found, work_folder


def check(found: Found, bundle: Bundle | None = None) -> Scorecard:
    practice = found.offer.practice()
    key = practice.key()
    if not key.exercises:
        raise InputError(f"There is nothing to check in {key.name}. {' '.join(practice.remarks())}")
    with Sandbox(courteous_policy([]), key.limits) as sandbox:
        card = Marker(key, sandbox).scorecard("", lambda: bundle or found.bundle())
    return replace(card, notes=(*card.notes, *_notes(found, practice)))


def _notes(found: Found, practice: Practice) -> Iterator[str]:
    yield from practice.remarks()
    if found.rivals:
        others = ", ".join(path.name for path in found.rivals[:5])
        yield f"There are answers in {others} too. To use another file, give its name."


def passed(card: Scorecard) -> bool:
    return card.status == "graded" and all(one.status == "passed" for one in card.exercises)


def saves(path: Path | None) -> Iterator[None]:
    """Yields once at the start, and then each time that code near `path` is saved."""
    from watchfiles import watch

    # The first, empty wait puts the watcher in place, so that no save slips past it.
    waits = watch(
        work_folder(path),
        watch_filter=lambda change, name: name.endswith((".py", ".ipynb")),
        recursive=False,
        rust_timeout=100,
        yield_on_timeout=True,
    )
    for number, changes in enumerate(waits):
        if changes or not number:
            yield
