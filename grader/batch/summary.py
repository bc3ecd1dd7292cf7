"""A batch in a few lines: the marks, whose moved, and what needs a person."""

import statistics
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from grader.batch.lines import Tally
from grader.batch.provenance import changes
from grader.batch.student import StudentResult
from grader.errors import InputError
from grader.results.store import Manifest, Results
from grader.submission.handin import Download
from grader.text import one_line, plural, printable

_LISTED = 15
_NEXT = "Next: set late penalties in policy.yaml, then run `grader review` and `grader export`."
_KEPT = "Your policy.yaml, overrides.csv and marks from `grader review` are kept."


@dataclass(frozen=True)
class Summary:
    results: Results
    manifest: Manifest
    # That of the run before this one.
    earlier: Manifest | None
    students: list[StudentResult]
    # Graded by an earlier run, and not in this download.
    withdrawn: list[str]
    # None until the search for faulty lines is over.
    lines: Tally | None = None


def summary_lines(summary: Summary) -> Iterator[str]:
    students, manifest, results = summary.students, summary.manifest, summary.results
    graded = sum(one.regraded for one in students)
    yield (
        f"{manifest.assignment}: {plural(len(students), 'student')} ({manifest.download.layout}), "
        f"{graded} graded, {len(students) - graded} unchanged."
    )
    yield from map(printable, _provenance(manifest, summary.earlier))
    if scores := [one.score or 0.0 for one in students if one.status == "graded"]:
        by_hand = sum(question.points for question in manifest.questions.values())
        most = round(sum(manifest.points.values()) - by_hand, 6)
        if most:
            yield (
                f"Mean {statistics.mean(scores):.1f} and median {statistics.median(scores):g} "
                f"out of {most:g}{' automatic points' if by_hand else ''}; "
                f"{scores.count(most)} with full marks."
            )
        if by_hand:
            yield one_line(
                f"Questions that you mark by hand: {', '.join(manifest.questions)} "
                f"({plural(by_hand, 'point')})."
            )
    moved = [one for one in students if one.previous_score not in (None, one.score)]
    # The list may be cut short, so the largest losses come first.
    moved.sort(key=lambda one: (one.score or 0) - (one.previous_score or 0))
    yield from _listing(
        "Marks that changed",
        [f"{m.student}: {m.previous_score:g} -> {m.score:g}" for m in moved if m.score is not None],
    )
    yield from _listing(
        f"No grade now; the last mark is kept in {results.previous}",
        [f"{one.student}: was {one.previous_score:g}" for one in moved if one.score is None],
    )
    yield from _listing(
        "Resubmitted after staff gave a mark, which still counts",
        _marked_by_hand(results, [one.student for one in students if one.resubmitted]),
    )
    doubts = {entry.student.id: entry.review for entry in manifest.download.entries}
    people = {entry.student.id: entry.student for entry in manifest.download.entries}
    reasons = {
        one.student: " ".join((*doubts[one.student], one.review)).strip() for one in students
    }
    flagged = [f"{people[student]}: {why}" for student, why in reasons.items() if why]
    yield from _listing("Needs a person", flagged)
    yield from _listing(
        "May have lost marks because of this machine; the next run grades them again",
        [one.student for one in students if one.provisional],
    )
    late = (one.student for one in manifest.download.entries if one.late)
    yield from _listing("Late on the platform", list(map(str, late)))
    yield from _not_graded(manifest.download)
    yield from _listing(
        f"No longer among the submissions; moved to {results.withdrawn}", summary.withdrawn
    )
    yield f"Wrote {results.folder / 'grades.csv'} and {results.scorecards}."
    yield _KEPT if summary.earlier else _NEXT


def _marked_by_hand(results: Results, students: Sequence[str]) -> list[str]:
    if not students:
        return []
    from grader.results.marks import Marker

    # A slip in the staff's files is for `export` to report. It must not fail a batch.
    with suppress(InputError):
        return list(filter(Marker(results).is_marked_by_hand, students))
    return []


def lines_found(tally: Tally) -> str:
    return (
        f"The feedback points to the faulty line in {tally.with_line} of "
        f"{plural(tally.wrong, 'wrong answer')}. A change to one line would fix {tally.one_edit}."
    )


def _provenance(manifest: Manifest, earlier: Manifest | None) -> Iterator[str]:
    assert manifest.course
    yield f"Graded with {manifest.course.name}."
    if earlier and earlier.course and earlier.course.name != manifest.course.name:
        yield f"The last run used {earlier.course.name}."
    if earlier and earlier.versions and (changed := changes(earlier.versions, manifest.versions)):
        yield one_line(f"Changed since the last run: {', '.join(changed)}.")


def _not_graded(download: Download) -> Iterator[str]:
    if superseded := sum(one.superseded for one in download.left_out):
        yield f"{plural(superseded, 'file')} of earlier attempts not graded; see batch.json."
    left_out = [one for one in download.left_out if not (one.routine or one.superseded)]
    yield from _listing("Files not graded", [f"{one.path}: {one.reason}" for one in left_out])
    yield from _listing("Handed nothing in", [one.name or one.id for one in download.absent])


def faults(summary: Summary) -> str:
    """Empty when every student has a grade."""
    messages = [one.fault for one in summary.students if one.fault]
    lost = f"No grade for {plural(len(messages), 'student')}. Fix this and run the batch again:"
    return "\n".join(_listing(lost, list(dict.fromkeys(messages)), counted=False))


def _listing(title: str, lines: Sequence[str], counted: bool = True) -> Iterator[str]:
    if lines:
        yield f"{title} ({len(lines)}):" if counted else title
        yield from (f"  {one_line(line)}" for line in lines[:_LISTED])
    if len(lines) > _LISTED:
        yield f"  and {len(lines) - _LISTED} more"
