"""Every claim about each assignment, proved on the course's seed and on others."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from grader.course.course import Course
from grader.course.keymaker import make_key
from grader.course.lesson import Lesson
from grader.values.errors import CourseError
from grader.values.text import plural
from grader.workflows.pool import in_parallel
from grader.workflows.verify.answers import Examiner
from grader.workflows.verify.claims import Claim
from grader.workflows.verify.materials import handout_gaps, starter_gaps
from grader.workflows.verify.submitted import mutation_gaps, submission_gaps

DEFAULT_SEEDS = 10
_ON_EVERY_SEED = {
    "The solution and the variants earn everything": Examiner.rejected,
    "The hidden checks catch each mistake": Examiner.uncaught,
    "Lazy answers earn nothing": Examiner.rewarded,
}
_ON_THE_COURSES_SEED = {
    "The solution is deterministic": Examiner.unsteady,
    "Each mistake gets its own hint": Examiner.misnamed,
}


def verify(
    course: Course, names: Sequence[str] = (), seeds: int = DEFAULT_SEEDS, mutate: bool = False
) -> list[Claim]:
    for name in names:
        course.require(name)
    with in_parallel(partial(_prove, course, seeds, mutate), names or course.names) as finished:
        return sorted(
            (claim for claims in finished for claim in claims), key=lambda c: c.assignment
        )


def _prove(course: Course, seeds: int, mutate: bool, name: str) -> list[Claim]:
    try:
        claims = _claims(course.lesson(name), seeds, mutate)
        return [Claim(name, title, tuple(gaps)) for title, gaps in claims]
    except CourseError as error:
        return [Claim(name, "The assignment loads and runs", (str(error),))]


def _claims(lesson: Lesson, seeds: int, mutate: bool) -> Iterator[tuple[str, Iterable[str]]]:
    key = make_key(lesson)
    yield "The starters are fresh and give nothing away", starter_gaps(lesson)
    yield "The handout is true", handout_gaps(lesson)
    yield "Submitted, the solution passes and the starters do not", submission_gaps(lesson, key)
    found: dict[str, list[str]] = {}
    for number in range(seeds):
        drawn = make_key(lesson, seed=f"{lesson.seed}/{number}") if number else key
        proofs = _ON_EVERY_SEED if number else _ON_EVERY_SEED | _ON_THE_COURSES_SEED
        for plan, exercise in zip(lesson.exercises, drawn.exercises, strict=True):
            for title, proof in proofs.items():
                found.setdefault(title, []).extend(proof(Examiner(lesson, drawn, plan, exercise)))
    for title, gaps in found.items():
        yield title, _tallied(gaps, seeds if title in _ON_EVERY_SEED else 1)
    if mutate:
        count, gaps = mutation_gaps(lesson, key)
        yield f"None of {plural(count, 'mutant')} survives", gaps


def _tallied(gaps: Sequence[str], seeds: int) -> Iterator[str]:
    """One line for each gap, whose first sentence is the same on every seed."""
    alike: dict[str, list[str]] = {}
    for gap in gaps:
        alike.setdefault(gap.split(". ")[0], []).append(gap)
    for same in alike.values():
        yield same[0] if len(same) >= seeds else f"{same[0]} (On {len(same)} of {seeds} seeds.)"
