"""A student's code, cut for a page, with the lines that the scorecard points at."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grader.results.scheme import is_wrong
from grader.results.store import StudentWork
from grader.scorecard import ExerciseResult, Listing, Place
from grader.text import one_line

# More than this makes a page slow. A cell or a file with a fault is shown whatever came before it.
_MOST_CHARACTERS = 200_000
_AROUND_A_FAULT = 12


@dataclass(frozen=True)
class Excerpt:
    file: str
    cell: int | None
    first_line: int
    text: str
    # The exercises whose fault lies in each line.
    faults: dict[int, list[str]]
    is_cut: bool = False


def all_code(work: StudentWork, results: Iterable[ExerciseResult]) -> Iterator[Excerpt]:
    places = [(one.place, one.name) for one in results if one.place and is_wrong(one)]
    room = _MOST_CHARACTERS
    for listing in work.code:
        faults = defaultdict(list)
        for place, name in places:
            if _holds(listing, place):
                faults[place.line].append(name)
        text = listing.text[: _MOST_CHARACTERS if faults else max(room, 0)]
        if text or room > 0:
            yield Excerpt(listing.file, listing.cell, 1, text, faults, text != listing.text)
        room -= len(listing.text)


def around_fault(work: StudentWork | None, result: ExerciseResult) -> Excerpt | None:
    """The function or statement that the result points into."""
    place = result.place
    listing = place and work and next((one for one in work.code if _holds(one, place)), None)
    if not place or not listing:
        return None
    lines = listing.text.split("\n")
    first = last = min(max(place.line, 1), len(lines)) - 1
    while first > max(place.line - _AROUND_A_FAULT, 0) and not _starts_block(lines[first]):
        first -= 1
    end = min(place.line + _AROUND_A_FAULT, len(lines) - 1)
    while last < end and not _starts_block(lines[last + 1]):
        last += 1
    text = "\n".join(line[:500] for line in lines[first : last + 1])
    return Excerpt(listing.file, listing.cell, first + 1, text, {place.line: []})


def _holds(listing: Listing, place: Place) -> bool:
    return listing.cell == place.cell and one_line(listing.file) == place.file


def _starts_block(line: str) -> bool:
    return line[:1].isidentifier() or line.startswith("@") or line.lstrip().startswith("def ")
