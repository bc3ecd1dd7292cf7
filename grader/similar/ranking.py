"""Pairs of submissions, ranked by how much they share that few others have."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from grader.similar.fragments import Fingerprint

# What more than this share of the class wrote counts for nothing, unless they are only a few.
_COMMON, _FEW = 1 / 2, 3
# The reference is likely to be the obvious way, so less of the class need agree with it.
_COMMON_IN_REFERENCE = 1 / 4
# How many rare functions, fragments of code and runs of words make for a score of a half.
_FUNCTIONS, _FRAGMENTS, _RUNS = 1, 300, 15
# Every right answer has something of the reference's.
_LEAST_SCORE, _LEAST_WITH_REFERENCE = 0.1, 0.3
# Each submission is compared with the few that its rarest fragments lead to, so that the time
# grows with the class and not with its square.
_MOST_LOOKED_AT, _NEIGHBOURS = 150, 8


@dataclass(frozen=True)
class Match:
    """Two submissions, by position. The first is always one of the class."""

    first: int
    second: int
    score: float
    is_identical: bool


class _Part:
    """A function, a variable or a text, with the weight of each fragment that has any."""

    def __init__(self, fragments: Iterable[int], weights: dict[int, float]) -> None:
        self._weights = weights
        self.fragments = frozenset(filter(weights.__contains__, fragments))
        self.weight = self.shared_with(self.fragments)
        # A function's fragments come together, so a long one is no rarer than its rarest.
        self.worth = math.sqrt(max(map(weights.__getitem__, self.fragments), default=0))

    def shared_with(self, others: frozenset[int]) -> float:
        return math.fsum(map(self._weights.__getitem__, self.fragments & others))

    def found_in(self, others: frozenset[int]) -> float:
        return self.worth * math.pow(self.shared_with(others) / (self.weight or 1), 1.5)

    def words_in(self, others: frozenset[int]) -> float:
        shared, count = self.shared_with(others), len(self.fragments & others)
        # However long a text is, several who have it may all have been given it.
        return shared / (self.weight + _RUNS) * shared / (count or 1)


class _Profile:
    """What is uncommon in one submission."""

    def __init__(self, work: Fingerprint, asked: Collection[str], weights: dict[int, float]):
        self.answers = [_Part(own, weights) for name, own in work.code.items() if name in asked]
        rest = (one for name, own in work.code.items() if name not in asked for one in own)
        self.rest = _Part(rest, weights)
        self.code = _Part((one for own in work.code.values() for one in own), weights)
        self.texts = [_Part(own, weights) for own in work.words]

    def code_in(self, others: frozenset[int]) -> float:
        # Code that nobody asked for counts only as far as it is shared, or it would be padding.
        rest = self.rest.found_in(others)
        found = sum(part.found_in(others) for part in self.answers) + rest
        share = found / (sum(part.worth for part in self.answers) + rest + _FUNCTIONS)
        # One long function shows much, whatever the others are like.
        amount = self.code.shared_with(others)
        return max(share, amount / (amount + _FRAGMENTS))

    def words_in(self, others: frozenset[int]) -> float:
        return max(part.words_in(others) for part in self.texts)


class Ranking:
    """`works` are the class's `size` submissions, then any of earlier terms, then the reference."""

    def __init__(self, works: Sequence[Fingerprint], size: int, given: Collection[str]) -> None:
        self._works, self._size, self._reference = works, size, len(works) - 1
        others, reference = works[:-1], works[-1]
        self._owners: dict[int, list[int]] = defaultdict(list)
        for at, work in enumerate(others):
            for fragment in work.fragments:
                self._owners[fragment].append(at)
        self._most = max(_FEW, _COMMON * len(others))
        # Whoever has what the reference has is paired with it, and not with the others who do.
        own = ((one, at) for one, at in self._owners.items() if one not in reference.fragments)
        self._weights = _rarities(((one, len(at)) for one, at in own), self._most)
        counts = ((one, len(self._owners.get(one, ())) + 1) for one in reference.fragments)
        self._with_reference = self._weights | _rarities(counts, _COMMON_IN_REFERENCE * len(works))
        # However many have a comment of the reference's, none of them wrote it by chance.
        self._with_reference |= dict.fromkeys(frozenset[int]().union(*reference.words), 1.0)
        # Work may follow another starter than ours, whose names show in how many use them.
        names = Counter(name for work in others for name in work.code if name)
        self._asked = {*given, *(one for one, n in names.items() if n > max(_FEW, len(others) / 4))}
        self._profile = cache(self._make_profile)
        shapes = [frozenset(work.code.values()) - {frozenset()} for work in works]
        self._twins = list(map(Counter(shapes[:-1]).__getitem__, shapes))
        groups = defaultdict(list)
        for at, work in enumerate(works):
            groups[work.identity].append(at)
        self.identical = [at for same, at in groups.items() if same and at[1:] and at[0] < size]
        # A large group of identical work would fill the list, so its first stands for it.
        large = [group for group in self.identical if len(group) > _NEIGHBOURS]
        self._in_large_group = {at for group in large for at in group[1:]}

    def matches(self) -> list[Match]:
        pairs = {pair for at in range(self._size) for pair in self._candidates(at)}
        pairs = {pair for pair in pairs if self._in_large_group.isdisjoint(pair)}
        for first, *rest in self.identical:
            pairs.update((first, other) for other in rest)
            pairs.update(() if rest[0] in self._in_large_group else combinations(rest, 2))
        found = (self._match(*pair) for pair in pairs if pair[0] < self._size)
        kept = (match for match in found if match.is_identical or self._is_worth_reading(match))
        return sorted(kept, key=lambda one: (-one.score, one.first, one.second))

    def evidence(self, first: int, second: int) -> frozenset[int]:
        """The fragments that a pair's score rests on."""
        weights = self._with_reference if second == self._reference else self._weights
        shared = self._works[first].fragments & self._works[second].fragments
        return frozenset(filter(weights.__contains__, shared))

    def _is_worth_reading(self, match: Match) -> bool:
        is_reference = match.second == self._reference
        return match.score >= (_LEAST_WITH_REFERENCE if is_reference else _LEAST_SCORE)

    def _make_profile(self, at: int, for_reference: bool) -> _Profile:
        weights = self._with_reference if for_reference else self._weights
        return _Profile(self._works[at], self._asked, weights)

    def _candidates(self, at: int) -> Iterator[tuple[int, int]]:
        votes = Counter[int]()
        profile = self._profile(at, False)
        parts = [part for part in (*profile.answers, profile.rest, *profile.texts) if part.weight]
        for part in parts:
            # Fragments that the same people have lead nowhere new.
            groups = sorted((self._owners[one] for one in sorted(part.fragments)), key=len)
            own, last, room = Counter[int](), None, _MOST_LOOKED_AT
            for owners in groups:
                if owners[1:] and owners != last and room > 0:
                    own.update(owners[:room])
                    last, room = owners, room - len(owners)
            most = own.pop(at, 0)
            for other, count in own.items():
                votes[other] += 1000 * count // max(most, count)
        for other in (*(other for other, _ in votes.most_common(_NEIGHBOURS)), self._reference):
            yield min(at, other), max(at, other)

    def _match(self, first: int, second: int) -> Match:
        a, b = self._works[first], self._works[second]
        ours, theirs = (self._profile(at, second == self._reference) for at in (first, second))
        code = math.sqrt(ours.code_in(b.fragments) * theirs.code_in(a.fragments))
        # Each of its functions may be uncommon, and the whole still be what many wrote.
        code *= max(1 - max(self._twins[first] - 2, self._twins[second] - 2, 0) / self._most, 0)
        words = math.sqrt(ours.words_in(b.fragments) * theirs.words_in(a.fragments))
        less, more = sorted((code, words))
        score = round(more + (1 - more) * less / 3, 4)
        is_identical = bool(a.identity) and a.identity == b.identity
        if is_identical and score >= _LEAST_SCORE and second not in self._in_large_group:
            score = 1.0
        return Match(first, second, score, is_identical)


def _rarities(counts: Iterable[tuple[int, int]], most: float) -> dict[int, float]:
    """From 1 for a fragment that only two have, down to nothing if more than `most` have it."""
    scale = math.log((most + 1) / 2)
    rare = ((fragment, max(count, 2)) for fragment, count in counts)
    return {fragment: math.log((most + 1) / n) / scale for fragment, n in rare if n <= most}
