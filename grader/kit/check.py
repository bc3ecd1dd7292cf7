"""The public checks of a saved file, run as they will be when it is graded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from grader.errors import InputError
from grader.grading.grade import Grader
from grader.key.make import Practice
from grader.key.records import total
from grader.kit.locate import SavedWork, work_folder
from grader.kit.sources import CheckSource
from grader.kit.versions import too_new
from grader.protocol.work import Source
from grader.sandbox.backends import strongest_rules
from grader.sandbox.sandbox import Sandbox
from grader.scorecard import Scorecard
from grader.submission import Bundle, Refused, candidates
from grader.submission.bundle import CODE_ENDINGS


def check(
    work: SavedWork,
    bundle: Bundle | None = None,
    exercise: str | None = None,
    find_lines: bool = True,
) -> Scorecard:
    read = cache(lambda: bundle or work.bundle())
    # The work may be somebody else's, so it is confined as well as this machine allows.
    with strongest_rules(work.source.secrets) as rules:
        practice = work.source.practice()
        asked, key = chosen(practice, exercise), practice.key()
        with Sandbox(rules, key.limits) as sandbox:
            grader = Grader(key, sandbox)
            card = grader.scorecard("", read) if find_lines else grader.grade("", read()).scorecard
    card = narrowed(card, practice, asked)
    return replace(card, notes=(*card.notes, *_notes(work), *_version_notes(read, practice)))


def _version_notes(read: Callable[[], Bundle], practice: Practice) -> list[str]:
    sources: list[Source] = []
    with suppress(Refused):
        for path, data in read().files.items():
            if path.lower().endswith(CODE_ENDINGS):
                sources += (
                    one.source for one in candidates.read(path, data, practice.public.asked)
                )
    return too_new(sources, practice)


def chosen(practice: Practice, exercise: str | None) -> list[str]:
    """The names to check: that exercise, or all."""
    if exercise and exercise not in practice.worth:
        raise InputError(f"There is no exercise {exercise!r}, only {', '.join(practice.worth)}.")
    asked = [exercise] if exercise else list(practice.worth)
    if not practice.key(asked).exercises:
        remarks = " ".join(practice.remarks(asked))
        raise InputError(f"There is nothing to check in {practice.public.name}. {remarks}")
    return asked


def narrowed(card: Scorecard, practice: Practice, asked: Sequence[str]) -> Scorecard:
    """Other exercises are marked too, so that a failure can be put down to a helper."""
    key = practice.key(asked)
    results = tuple(result for result in card.exercises if result.name in asked)
    return replace(
        card,
        exercises=results,
        score=None if card.score is None else total([result.score for result in results]),
        max_score=key.points,
        hidden_points=key.hidden_points,
        notes=(*card.notes, *practice.remarks(asked)),
    )


def further_hints(source: CheckSource, exercise: str, count: int) -> list[str]:
    """The first `count` of the author's hints, each with its number."""
    if exercise not in source.points:
        raise InputError(f"There is no exercise {exercise!r}, only {', '.join(source.points)}.")
    hints = source.hints.get(exercise, ())
    lines = [f"Hint {n} of {len(hints)}: {hint}" for n, hint in enumerate(hints[:count], 1)]
    return lines or [f"There is no further hint for `{exercise}`."]


def _notes(work: SavedWork) -> Iterator[str]:
    if work.other_versions:
        others = ", ".join(path.name for path in work.other_versions[:5])
        yield f"There are answers in {others} too. To use another file, give its name."


def passed(card: Scorecard) -> bool:
    return card.status == "graded" and all(
        one.status in ("passed", "pending") for one in card.exercises
    )


def saves(path: Path | None) -> Iterator[None]:
    """Yields once at the start, and then each time that code near `path` is saved."""
    from watchfiles import watch

    # Not every folder below it, as work may lie in a home folder.
    folder = work_folder(path)
    modules = (one for depth in ("[!.]*/*.py", "[!.]*/[!.]*/*.py") for one in folder.glob(depth))
    packages = {one.parent for one in modules if not one.is_relative_to(folder / "grader")}
    # The first, empty wait puts the watcher in place, so that no save slips past it.
    waits = watch(
        folder,
        *sorted(packages)[:50],
        watch_filter=lambda change, name: name.endswith((".py", ".ipynb", ".csv")),
        recursive=False,
        rust_timeout=100,
        yield_on_timeout=True,
    )
    for number, changes in enumerate(waits):
        if changes or not number:
            yield
