"""Every claim about each assignment, proved on the course's seed and on others."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, groupby
from xml.etree import ElementTree

from msgspec import Struct
from msgspec.structs import replace

from grader.course.assignment import LoadedAssignment
from grader.course.course import Course
from grader.errors import CourseError
from grader.key.make import make_key
from grader.key.records import Key
from grader.parallel import in_parallel
from grader.text import plural, printable
from grader.verify import notebook
from grader.verify.answers import Gap, Prover
from grader.verify.forbid import forbid_gaps
from grader.verify.materials import handout_gaps, starter_gaps
from grader.verify.submitted import helper_gaps, mutation_gaps, own_number_gaps, submission_gaps

DEFAULT_SEEDS = 10
_OWN_HINTS = "Each mistake gets its own hint"
_ON_EVERY_SEED = {
    "The solution and the variants earn full marks": Prover.rejected,
    "The hidden checks catch each mistake": Prover.uncaught,
    "Trivial answers earn nothing": Prover.rewarded,
}
_ON_THE_COURSES_SEED = {
    "The solution is deterministic": Prover.unsteady,
    _OWN_HINTS: Prover.misnamed,
}


class Claim(Struct, frozen=True):
    """A statement about an assignment. It holds when no gap was found."""

    assignment: str
    title: str
    gaps: tuple[str, ...]
    # Advice, which fails nothing.
    notes: tuple[str, ...] = ()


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
        assignment = course.assignment(name)
        with closing(assignment):
            key = make_key(assignment)
            if not isinstance(assignment, LoadedAssignment):
                return [Claim(name, *one) for one in notebook.claims(assignment, key, mutate)]
            claims = _claims(assignment, key, seeds, mutate)
            found = [Claim(name, title, tuple(_with_errors(gaps))) for title, gaps in claims]
            return [
                replace(one, notes=_redundant(assignment, key))
                if one.title == _OWN_HINTS and not one.gaps
                else one
                for one in found
            ]
    except CourseError as error:
        return [Claim(name, "The assignment loads and runs", (str(error),))]


def _redundant(assignment: LoadedAssignment, key: Key) -> tuple[str, ...]:
    keys = {one.name: one for one in key.exercises}
    provers = (Prover(assignment, key, one, keys[one.name]) for one in assignment.exercises)
    return tuple(note for prover in provers for note in prover.redundant())


def _with_errors(gaps: Iterable[str]) -> Iterator[str]:
    """An error in one proof leaves the other claims to be tried."""
    try:
        yield from gaps
    except CourseError as error:
        yield str(error)


def _claims(
    assignment: LoadedAssignment, key: Key, seeds: int, mutate: bool
) -> Iterator[tuple[str, Iterable[str]]]:
    leaks = chain(starter_gaps(assignment), helper_gaps(assignment, key))
    yield "The starters are up to date and give no answer away", leaks
    yield "Each `forbid` entry can match something", forbid_gaps(assignment)
    yield "The handout matches the solution", handout_gaps(assignment)
    yield (
        "When graded, the solution passes and the starters do not",
        submission_gaps(assignment, key),
    )
    if key.student_id:
        yield "Each student has their own numbers", own_number_gaps(assignment, key)
    found: dict[str, list[Gap]] = {}
    for number in range(seeds):
        drawn = make_key(assignment, seed=f"{assignment.seed}/{number}") if number else key
        proofs = _ON_EVERY_SEED if number else _ON_EVERY_SEED | _ON_THE_COURSES_SEED
        keys = {one.name: one for one in drawn.exercises}
        for plan in assignment.exercises:
            for title, proof in proofs.items():
                found.setdefault(title, []).extend(
                    proof(Prover(assignment, drawn, plan, keys[plan.name]))
                )
    for title, gaps in found.items():
        yield title, _tallied(gaps, seeds if title in _ON_EVERY_SEED else 1)
    if mutate:
        count, survivors = mutation_gaps(assignment, key)
        yield f"None of {plural(count, 'mutant')} survives", survivors


def _tallied(gaps: Sequence[Gap], seeds: int) -> Iterator[str]:
    """One line for each subject, however many seeds showed it."""
    by_subject: dict[str, list[Gap]] = {}
    for gap in gaps:
        by_subject.setdefault(gap.subject, []).append(gap)
    for same in by_subject.values():
        subject, detail, verdict = same[0]
        tally = f"on {len(same)} of {seeds} seeds"
        if len(same) >= seeds:
            yield f"{subject} {detail}"
        elif verdict:
            yield f"{subject} {detail}\nThis happens {tally}, so {verdict} depends on the seed."
        else:
            yield f"{subject} {detail}\nThis happens {tally}."


def junit(claims: Sequence[Claim]) -> bytes:
    root = ElementTree.Element("testsuites", _counts(claims))
    for name, group in groupby(claims, key=lambda claim: claim.assignment):
        own = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _counts(own), name=name)
        for claim in own:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=claim.title)
            if claim.gaps:
                text = printable("\n".join(claim.gaps))
                ElementTree.SubElement(case, "failure", message=text.splitlines()[0]).text = text
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _counts(claims: Sequence[Claim]) -> dict[str, str]:
    failures = sum(bool(claim.gaps) for claim in claims)
    return {"tests": str(len(claims)), "failures": str(failures), "errors": "0", "skipped": "0"}
