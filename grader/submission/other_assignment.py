"""Telling work for another assignment of the course, even where the two share a function's name."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from grader.submission.candidates import Candidate, Completion, Signatures, signatures
from grader.text import closest

_MOST_COMPARED = 100


class Resemblance(NamedTuple):
    assignment: str
    # Otherwise a little of the file may be for this assignment, and so it must be graded.
    wholly: bool


def resembled(
    file: Candidate, assignment: str, course: Mapping[str, Signatures]
) -> Resemblance | None:
    """Students paste earlier work into their file, so that alone is never held against it."""
    # Only functions and classes have signatures to tell work by.
    if len(course) < 2 or assignment not in course or file.written - course[assignment].keys():
        return None
    own, defined = course[assignment], signatures(file.text)
    asked = {name: own.get(name, ()) for name in file.progress}
    if all(defined.get(name) == parameters for name, parameters in asked.items()):
        return None
    claims = {
        name: _claimed(defined, asked, own, other)
        for name, other in course.items()
        if name != assignment
    }
    likeliest = max(claims, key=lambda name: len(claims[name]))
    if not (theirs := claims[likeliest]):
        return None
    rest = [name for name in defined if not any(name in claim for claim in claims.values())]
    answers = [name for name in asked if name in rest or _is_defined_otherwise(name, file)]
    if answers:
        is_little = 2 * len(answers) < min(len(asked), len(theirs))
        return Resemblance(likeliest, wholly=False) if is_little else None
    misspelt = [name for name in rest[:_MOST_COMPARED] if closest(name, asked)]
    return Resemblance(likeliest, wholly=len(misspelt) < len(theirs))


def _claimed(
    defined: Signatures, asked: Signatures, own: Signatures, other: Signatures
) -> set[str]:
    """The definitions that the other assignment accounts for better than this one does."""
    common = [name for name in defined if name in other and not name.startswith("_")]
    # A helper that both solutions have tells nothing.
    twins = {name: closest(name, asked) for name in common if name in asked or name not in own}
    unrelated = [name for name, twin in twins.items() if not twin]
    is_mostly_other = len(unrelated) > 1 and not asked.keys() <= defined.keys()

    def is_claimed(name: str, twin: str | None) -> bool:
        if not twin:
            return True
        here, there = _fit(defined[name], asked[twin]), _fit(defined[name], other[name])
        if twin != name:
            return there >= here
        if there == here:
            return is_mostly_other
        return there > here and bool(unrelated or defined[name] == other[name])

    return {name for name, twin in twins.items() if is_claimed(name, twin)}


def _fit(written: tuple[str, ...], wanted: tuple[str, ...]) -> tuple[int, int]:
    """Students may rename parameters, so their number counts for more than their names."""
    return len(written) == len(wanted), -len(set(written) ^ set(wanted))


def _is_defined_otherwise(name: str, file: Candidate) -> bool:
    """A function without a plain `def`, and not some result that happens to bear the name."""
    function = r"lambda\b|[A-Za-z_][\w.]*[ \t]*$|[\w.]*(?:partial|vectorize|jit)\("
    pattern = rf"^{name}[ \t]*=[ \t]*(?:{function})|\bas +{name}\b"
    is_hinted = file.progress[name] == Completion.HINTED
    return is_hinted or bool(re.search(pattern, file.text, re.MULTILINE))
