"""A scorecard as Gradescope's results.json.

Students see the public checks at once and may submit again. So all that they see then comes from a
run of its own, which has no hidden input in it, and which ends before the full run starts.
"""

import dataclasses
import json
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.course.course import Course
from grader.errors import CourseError, GraderError
from grader.files import write_atomically
from grader.grading.grade import Grader, confined_grader
from grader.key.make import Practice
from grader.scorecard import CheckResult, ExerciseResult, Scorecard, to_json
from grader.submission import fetch
from grader.submission.handin import Handin
from grader.text import plural
from grader.views.terminal import plain_text

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment


_SETTINGS = "disclosure.json"
_WHEN = {
    "visible": "below",
    "after_due_date": "after the due date",
    "after_published": "when grades are published",
}


class Disclosure(Struct, frozen=True):
    """When students see the hidden checks: at once for `limit` submissions, and else `when`."""

    # One of Gradescope's words for a test's visibility.
    when: str = "after_published"
    limit: int = 0

    @classmethod
    def chosen(cls, show: str | None, limit: int | None) -> "Disclosure":
        if show == "at-once":
            return cls(limit=limit) if limit else cls("visible")
        return cls((show or "after-published").replace("-", "_"), limit or 0)

    def as_file(self) -> dict[str, bytes]:
        return {_SETTINGS: to_json(self)}

    def visibility(self, earlier: int) -> str:
        return "visible" if earlier < self.limit else self.when

    def notice(self, earlier: int) -> str:
        notice = f"Both are shown {_WHEN[self.visibility(earlier)]}."
        if earlier < self.limit:
            left = plural(self.limit - earlier - 1, "more submission")
            return f"{notice} You get them at once for {left}."
        if self.limit:
            used = plural(self.limit, "submission")
            return f"{notice} You have had them at once for {used}. This one still counts in full."
        return notice


def results(
    card: Scorecard,
    public: Scorecard,
    disclosure: Disclosure = Disclosure(),  # noqa: B008
    earlier: int = 0,
) -> dict[str, Any]:
    """`earlier` is how many of the student's submissions have been marked before."""
    later = disclosure.visibility(earlier)
    early = {result.name: result for result in public.exercises}
    tests = [
        {"number": f"{number}.{index}", **test}
        for number, result in enumerate(card.exercises, 1)
        for index, test in enumerate(_tests(result, early.get(result.name), later), 1)
    ]
    return {
        # Gradescope keeps the total back for as long as one test is, and `verify` demands one.
        "score": card.score,
        "output": "\n".join(_summary(public, card, disclosure.notice(earlier))),
        # The default for `output` is HTML, and students' text must stay text.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {
            "submission_digest": card.submission_digest,
            "engine": card.engine,
            "uses_a_turn": card.status == "graded",
        },
        "tests": tests,
    }


def _by_hand(card: Scorecard) -> float:
    """Gradescope adds these points itself, from the manual questions in the outline."""
    return sum(one.max_score - sum(check.max_score for check in one.checks) for one in card.pending)


def _summary(public: Scorecard, card: Scorecard, notice: str) -> Iterator[str]:
    by_hand = _by_hand(card)
    yield public.message or f"Graded {public.file}."
    yield from public.notes
    if public.status == "graded":
        hidden = plural(round(card.max_score - public.max_score - by_hand, 6), "more point")
        yield (
            f"Hidden checks decide {hidden}, and the public "
            f"checks are also run on unseen inputs. {notice}"
        )
    if by_hand:
        yield f"Staff will mark written answers for {plural(by_hand, 'more point')}."
    if public.submission_digest:
        yield f"Receipt: {public.submission_digest}"


def _tests(
    final: ExerciseResult, early: ExerciseResult | None, visibility: str
) -> Iterator[dict[str, Any]]:
    """The public run's checks, then those that bring their sum to the final mark."""
    shown = early.checks if early else ()
    if early:
        yield from _checks(early, shown, "visible")
    later = [check for check in final.checks if check.hidden or not shown]
    public = (check for check in final.checks if not check.hidden)
    for before, after in zip(shown, public, strict=False):
        if change := round(after.score - before.score, 6):
            title = f"{after.title} Corrected by the full run."
            later.append(replace(after, title=title, score=change, max_score=0.0))
    for test in _checks(final, later, visibility):
        if final.follow_through:
            note = f"Marked with a right {' and '.join(final.follow_through)}."
            test["output"] = f"{test['output']}\n{note}".strip()
        yield test
    if final.status == "pending":
        # The full run has seen hidden inputs, so its answer is never shown before publication.
        name = f"{final.name}: Marked by staff, and not in this score."
        kept_back = visibility if visibility == "after_published" else "hidden"
        yield {"name": name, "output": final.answer or "", "visibility": kept_back}
    if metric := final.metric:
        name = f"{final.name}: {metric.name}"
        yield {"name": name, "output": f"{metric.value:.5g}", "visibility": visibility}


def _checks(
    result: ExerciseResult, checks: Sequence[CheckResult], visibility: str
) -> Iterator[dict[str, Any]]:
    first_failure = next((check for check in checks if check.status != "passed"), None)
    for check in checks:
        explanation = _explanation(check, result) if check is first_failure else ()
        yield {
            "name": f"{result.name}: {check.title}",
            "score": check.score,
            "max_score": check.max_score,
            "status": "passed" if check.status == "passed" else "failed",
            "output": "\n".join(filter(None, (check.message, *explanation))),
            "visibility": visibility,
        }


def _explanation(check: CheckResult, result: ExerciseResult) -> Iterator[str]:
    if result.status in ("passed", "not_attempted", "pending"):
        return
    if result.diagnosis and result.diagnosis.message != check.message:
        yield f"Hint: {result.diagnosis.message}"
    if result.place:
        yield f"At {result.place}: {result.place.code}".rstrip(": ")
    if example := result.example:
        yield f"Example: {example.input}\nExpected {example.expected}, got {example.got}"


_PRIVATE = ("source", "results", "submission", "submission_metadata.json")


def prove(root: Path) -> None:
    assignment = _assignment(root)
    with confined_grader(assignment, [], root, unconfined=True) as grader:
        card = grader.grade("", assignment.as_submission).scorecard
    most = round(card.max_score - _by_hand(card), 6)
    if card.score != most:
        raise CourseError(f"The solution loses marks in this image:\n{plain_text(card)}")
    print(f"The solution of {assignment.name} earns all {most:g} points.")


def grade(root: Path) -> None:
    assignment = _assignment(root)
    private = [root / part for part in _PRIVATE]
    with confined_grader(assignment, private, root / "results", unconfined=False) as grader:
        public = _card(dataclasses.replace(grader, key=Practice.of(assignment).key()), root)
        card = _card(grader, root)
    disclosure = msgspec.json.decode((root / "source" / _SETTINGS).read_bytes(), type=Disclosure)
    shown = results(card, public, disclosure, _earlier(root) if disclosure.limit else 0)
    write_atomically(root / "results" / "results.json", to_json(shown))
    # Only staff see what is printed.
    print(f"{plain_text(card)}Isolation: {card.isolation.files}")


def _card(grader: Grader, root: Path) -> Scorecard:
    student, *aliases = _ids(root) if grader.key.student_id else [""]
    return grader.scorecard(student, lambda: fetch(Handin(str(root / "submission"))), aliases)


def _ids(root: Path) -> list[str]:
    """Those of whoever handed the work in. A test by staff may have nobody."""
    users = json.loads((root / "submission_metadata.json").read_bytes()).get("users") or ()
    return [str(one[key]) for key in ("sid", "email", "name") for one in users if one.get(key)] or [
        ""
    ]


def _earlier(root: Path) -> int:
    """One that is still being graded counts, or sending many at once would get round the limit.

    A regrade may list later submissions too. They do not count, nor does one that got no marks
    through a fault of ours or an unreadable file.
    """
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    return sum(
        _time(one["submission_time"]) < _time(metadata["created_at"])
        and ((one.get("results") or {}).get("extra_data") or {}).get("uses_a_turn", True)
        for one in metadata.get("previous_submissions") or ()
    )


def _time(text: str) -> datetime:
    return msgspec.convert(text, datetime)


def _assignment(root: Path) -> "AnyAssignment":
    (assignment,) = Course(root / "source" / "course").assignments()
    limits = assignment.settings.limits
    limits = replace(limits, memory_mib=limits.gradescope_memory_mib)
    assignment.settings = dataclasses.replace(assignment.settings, limits=limits)
    return assignment


if __name__ == "__main__":
    try:
        {"prove": prove, "grade": grade}[sys.argv[1]](Path(sys.argv[2]).resolve())
    except GraderError as error:
        sys.exit(f"Error: {error}")
