"""From guesses at single expressions to edits: one place at a time, or several together."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, groupby, product
from typing import NamedTuple

from grader.protocol.search import Fault
from grader.repair.functions import Edit
from grader.repair.sites import Draft, Guesses, Kind, Site

Guesser = Callable[[Site, Draft], Guesses]
_TOKEN = re.compile(r"\w+|[^\w\s(),]")
_OPERAND = re.compile(r"(?<![\w.])\w+(?![\w(])")
_MOST_PLACES = 12


class _Change(NamedTuple):
    site: Site
    text: str
    fault: Fault


def _changes(site: Site, guesses: Iterable[tuple[str, ...]]) -> Iterator[_Change]:
    for kind, text, *quotes in guesses:
        yield _Change(site, text, (kind, *(quotes or [site.text])))


def _together(draft: Draft, changes: Sequence[_Change]) -> Iterator[Edit]:
    is_apart = (not a.site.overlaps(b.site) for a, b in combinations(changes, 2))
    if 1 < len(changes) <= _MOST_PLACES and all(is_apart):
        yield draft.replace({one.site: one.text for one in changes}, changes[0].fault)


def each(guesser: Guesser, rank: Callable[[Site], int] = lambda site: 0) -> Kind:
    def kind(draft: Draft) -> Iterator[Edit]:
        for site in draft.sites:
            if found := list(guesser(site, draft)):
                yield from draft.replacements(site, found, rank(site))

    return kind


def each_then_all(guesser: Guesser) -> Kind:
    """For guesses so rare that all the places which get one may share the mistake."""

    def kind(draft: Draft) -> Iterator[Edit]:
        alike = defaultdict[object, list[_Change]](list)
        for site in (one for one in (*draft.sites, *draft.ahead) if one.is_read):
            for at, change in enumerate(_changes(site, guesser(site, draft))):
                alike[change.fault[0], at].append(change)
                yield draft.replace({site: change.text}, change.fault)
        for group in alike.values():
            yield from _together(draft, group)

    return kind


def in_parallel(*guessers: Guesser) -> Kind:
    """One slip in expressions that differ only in their names, as for rows and for columns."""

    def kind(draft: Draft) -> Iterator[Edit]:
        forms = defaultdict[object, list[Site]](list)
        for site in (one for one in (*draft.sites, *draft.ahead) if not one.text.isidentifier()):
            forms[_OPERAND.sub("", site.text), type(site.outer)].append(site)
        for sites, guesser in product((one for one in forms.values() if one[1:]), guessers):
            own = (_changes(one, draft.usable(one, guesser(one, draft))) for one in sites)
            for group in zip(*own, strict=False):
                if len({one.fault[0] for one in group}) == 1:
                    yield from _together(draft, group)

    return kind


def repeated(*guessers: Guesser) -> Kind:
    """One slip, made in several places: the edits that take out and put in the same tokens."""

    def kind(draft: Draft) -> Iterator[Edit]:
        alike = defaultdict[str, list[_Change]](list)
        for site, guesser in product((*draft.sites, *draft.ahead), guessers):
            old = Counter(_TOKEN.findall(site.text))
            for change in _changes(site, draft.usable(site, guesser(site, draft))):
                new, fault = Counter(_TOKEN.findall(change.text)), change.fault[0]
                # The likeliest guess of a kind may differ at each place, as with two swapped axes.
                if new != old and all(one.site is not site for one in alike[fault]):
                    alike[fault].append(change)
                alike[f"{fault} {old - new} {new - old}"].append(change)
        for group in alike.values():
            lines = [list(same) for _, same in groupby(group, lambda one: one.site.index)]
            for some in (group, *lines, *combinations(group if len(group) <= 6 else (), 2)):
                yield from _together(draft, some)

    return kind
