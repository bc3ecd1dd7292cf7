"""Two submissions cut into blocks, each beside the block that it shares the most with."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from grader.similar.fragments import Starter, Work

_MOST_CHARACTERS = 200_000
_DEFINITION = re.compile(r"(?:def|class) |@|(?: {4}|\t)def ")


@dataclass(eq=False)
class Block:
    """A function, the code between two, or a written answer."""

    title: str
    first_line: int
    is_prose: bool = False
    lines: list[str] = field(default_factory=list)
    # The numbers of the lines that hold something shared.
    marked: set[int] = field(default_factory=set)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).rstrip()


@dataclass(frozen=True)
class Row:
    left: list[Block]
    right: list[Block]


def side_by_side(starter: Starter, first: Work, second: Work, shared: frozenset[int]) -> list[Row]:
    """A row for each set of blocks that match, then one with the rest of both."""
    (left, in_left), (right, in_right) = (_blocks(starter, one, shared) for one in (first, second))
    votes: dict[Block, Counter[Block]] = defaultdict(Counter)
    for fragment in sorted(shared):
        for ours, theirs in product(in_left[fragment][:3], in_right[fragment][:3]):
            votes[ours][theirs] += 1
            votes[theirs][ours] += 1
    # Each block joins the row of its best match, so a helper lands beside the code it came from.
    groups = {block: {block} for block in (*left, *right) if block.marked}
    for block in groups:
        for best, _ in votes[block].most_common(1):
            joined = groups[block] | groups[best]
            groups.update(dict.fromkeys(joined, joined))
    rows = [
        Row(*([one for one in side if one in group] for side in (left, right)))
        for group in dict.fromkeys(map(frozenset, groups.values()))
    ]
    return [*rows, Row(*([one for one in side if not one.marked] for side in (left, right)))]


def _blocks(
    starter: Starter, work: Work, shared: frozenset[int]
) -> tuple[list[Block], dict[int, list[Block]]]:
    """The blocks, and those that hold each shared fragment."""
    at_line = dict(_cut(work))
    places, holders = starter.places(work), defaultdict[int, list[Block]](list)
    for fragment in shared:
        for line in filter(at_line.__contains__, places.get(fragment, ())):
            at_line[line].marked.add(line[1])
            holders[fragment].append(at_line[line])
    return [block for block in dict.fromkeys(at_line.values()) if block.text], holders


def _cut(work: Work) -> Iterator[tuple[tuple[int, int], Block]]:
    texts = [(f"{x.file}, cell {x.cell}" if x.cell else x.file, x.text, False) for x in work.code]
    texts += ((f"Answer to {name}", text, True) for name, text in work.answers.items())
    room = _MOST_CHARACTERS
    for at, (title, text, is_prose) in enumerate(texts):
        block = Block(title, 1, is_prose)
        for number, line in enumerate(text[:room].split("\n"), 1):
            follows_header = block.lines and block.lines[-1].startswith(("@", "class "))
            if _DEFINITION.match(line) and not (is_prose or follows_header):
                block = Block(title, number)
            block.lines.append(line)
            yield (at, number), block
        room = max(room - len(text), 0)
