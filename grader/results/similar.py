"""A class's submissions compared with each other, with the reference and with earlier terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from grader.errors import InputError
from grader.parallel import in_parallel
from grader.results.store import ClassResults, CourseCode, Results
from grader.scorecard import Listing
from grader.similar.fragments import Fingerprint, Starter, Work
from grader.similar.ranking import Match, Ranking
from grader.similar.sides import Row, side_by_side
from grader.text import one_line, plural

Source = Literal["class", "earlier", "reference"]
_FEW_ENOUGH_FOR_ONE_CORE = 50


@dataclass(frozen=True)
class Author:
    """Whose a hand-in is. A team goes by the id of its first member."""

    id: str
    name: str
    source: Source
    work: Work
    # The platform's name for their group, whose members may hand in the same work.
    group: str = ""
    # Of the files, where those are all that there is to compare.
    digest: str = ""
    is_blank: bool = False


@dataclass(frozen=True)
class Pair:
    first: Author
    second: Author
    match: Match

    def as_json(self) -> dict[str, object]:
        return {
            "students": [self.first.id, self.second.id],
            "score": self.match.score,
            "identical": self.match.is_identical,
            "source": self.second.source,
        }


class Comparison:
    def __init__(
        self, results: ClassResults, earlier: Sequence[ClassResults] = (), may_fork: bool = True
    ) -> None:
        self.manifest = results.manifest
        terms = [results, *earlier]
        courses = [_course_code(term) for term in terms]
        own = list(_authors(results, "class"))
        older = [author for term in earlier for author in _authors(term, "earlier")]
        solution = Work(courses[0].reference, courses[0].answers)
        self._authors = [
            *own,
            *older,
            Author("(reference)", "the reference solution", "reference", solution),
        ]
        self._size = len(own)
        also = f", with {len(older)} of earlier terms" if earlier else ""
        self.basis = (
            f"Compared {plural(len(own), 'submission')} with each other{also} "
            "and with the reference solution."
        )
        prompts = [one.prompt for term in terms for one in term.manifest.questions.values()]
        prose = "\n".join([*prompts, *(course.prose for course in courses)])
        given = Work([one for course in courses for one in course.starter], {"": prose})
        self._starter = Starter(given, results.manifest.points)
        places = range(len(self._authors))
        jobs = None if may_fork and len(places) > _FEW_ENOUGH_FOR_ONE_CORE else 1
        with in_parallel(self._fingerprint, places, jobs) as finished:
            fingerprints = list(map(dict(finished).__getitem__, places))
        self._ranking = Ranking(fingerprints, self._size, self._starter.names)

    @cached_property
    def pairs(self) -> list[Pair]:
        """The most alike first."""
        authors, matches = self._authors, self._ranking.matches()
        pairs = (Pair(authors[one.first], authors[one.second], one) for one in matches)
        return [pair for pair in pairs if not _are_a_group([pair.first, pair.second])]

    @property
    def identical(self) -> list[list[Author]]:
        groups = ([self._authors[at] for at in group] for group in self._ranking.identical)
        return [group for group in groups if not _are_a_group(group)]

    @property
    def unread(self) -> list[Author]:
        return [
            one for one in self._authors[: self._size] if not one.work.code and not one.work.answers
        ]

    def rows(self, pair: Pair) -> list[Row]:
        shared = self._ranking.evidence(pair.match.first, pair.match.second)
        return side_by_side(self._starter, pair.first.work, pair.second.work, shared)

    def _fingerprint(self, at: int) -> tuple[int, Fingerprint]:
        author = self._authors[at]
        found = self._starter.fingerprint(author.work)
        identity = "" if author.is_blank else found.identity or author.digest
        return at, replace(found, identity=identity)


def summary(comparison: Comparison, shown: int) -> Iterator[str]:
    """The lines for a terminal."""
    yield f"{comparison.basis}\n"
    if pairs := comparison.pairs[:shown]:
        names = [[one_line(one.name, 70) for one in (pair.first, pair.second)] for pair in pairs]
        width = max(len(first) for first, _ in names)
        yield "Score  Most alike first"
        for pair, (first, second) in zip(pairs, names, strict=True):
            note = "  (identical)" if pair.match.is_identical else ""
            yield f"{pair.match.score:5.2f}  {first:{width}}  {second}{note}"
        if more := len(comparison.pairs) - len(pairs):
            yield f"       and {more} more; see --top"
    else:
        yield "No two submissions share anything uncommon."
    # These are named whatever their score, and wherever the list was cut.
    if comparison.identical:
        yield "\nIdentical work:"
        yield from (f"  {_names(group)}" for group in comparison.identical)
    if comparison.unread:
        yield f"\nNo code to compare: {_names(comparison.unread)}"
    if pairs:
        yield "\nSimilarity is not proof of copying. Read each pair. No mark has changed."


def _names(authors: Sequence[Author]) -> str:
    return "; ".join(one_line(author.name, 70) for author in authors)


def earlier_terms(now: Results, folders: Sequence[Path]) -> list[ClassResults]:
    """Each once, and never this term, whose every student would match themselves."""
    places = {folder.resolve(): folder for folder in folders}
    places.pop(now.folder.resolve(), None)
    return [ClassResults(Results(folder)) for folder in places.values()]


def compare_if_possible(results: ClassResults) -> Comparison | None:
    return Comparison(results) if results.store.course_code() else None


def _course_code(results: ClassResults) -> CourseCode:
    if not (code := results.store.course_code()):
        raise InputError(
            f"The results in {results.folder} do not hold the code that a comparison needs. "
            "Run the same `grader batch` command again to add it."
        )
    return code


def _authors(results: ClassResults, source: Source) -> Iterator[Author]:
    prefix = "" if source == "class" else f"{results.folder.as_posix()}/"
    takes_files = any(name.endswith(".csv") for name in results.manifest.points)
    for id, entry in sorted(results.entries.items()):
        team, card = results.teams[id], results.card(id)
        if id != min(team) or not card or card.status == "empty":
            continue
        saved = results.store.work(id)
        answers = {one.name: one.answer for one in card.exercises if one.answer}
        code = _without_answers(saved.code if saved else (), answers)
        statuses = {one.status for one in card.exercises}
        yield Author(
            id=prefix + id,
            name=prefix + " and ".join(str(results.students[member]) for member in sorted(team)),
            source=source,
            work=Work(code, answers),
            group=entry.group if source == "class" else "",
            digest=card.submission_digest if takes_files or not code else "",
            is_blank=statuses == {"not_attempted"} and not answers,
        )


def _without_answers(code: Sequence[Listing], answers: dict[str, str]) -> list[Listing]:
    """Grading turns a notebook's written answers into cells that assign them."""
    cells = {f"{name} = {text!r}" for name, text in answers.items()}
    return [listing for listing in code if listing.text not in cells]


def _are_a_group(authors: Sequence[Author]) -> bool:
    return bool(authors[0].group) and all(one.group == authors[0].group for one in authors)
