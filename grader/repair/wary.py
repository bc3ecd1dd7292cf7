"""A search for tests that check so little that a nonsense edit may pass them."""

import re
from collections.abc import Iterator, Sequence

from grader.repair.bench import Spent
from grader.repair.functions import Edit
from grader.repair.rounds import FEW_ROUNDS, ROUNDS
from grader.repair.search import Search
from grader.repair.sites import Kind


class WarySearch(Search):
    """It trusts one edit, and only if no edit of another line passes too."""

    # The line is sure, but the edit may be nonsense, and so is no ground for a hint.
    is_vague = True

    def repair(self, depth: int = 1, rounds: int | None = None) -> list[Edit]:
        found: list[Edit] = []
        for number, kinds in enumerate(ROUNDS):
            try:
                edits = self._round(kinds)
            except Spent:
                return found if number >= FEW_ROUNDS else []
            if len(self.repaired) > 1 or any(map(self._reworks_the_result, edits)):
                return []
            if edits and not found:
                found, self.is_vague = edits, number > 1 or self._has_another_cause(edits[0])
        return found

    def _has_another_cause(self, repair: Edit) -> bool:
        """Whether a likely edit of the same line passes too, and would give another hint."""
        edits = super()._edits([kind for kinds in ROUNDS[:3] for kind in kinds])
        own = (one for one in edits if (one.function, one.number) in self.repaired)
        others = (one for one in own if one.fault[:1] != repair.fault[:1])
        return any(not self.bench.failure(one.on(self.version)) for one in others)

    def _reworks_the_result(self, edit: Edit) -> bool:
        """What is added to `return y` may as well be missing from the line that made `y`."""
        old, new = (
            [line.text.strip() for line in lines if line.number == edit.number]
            for lines in (self.version[edit.function], edit.lines)
        )
        result = re.fullmatch(r"return (\w+)", "".join(old))
        return bool(result and new != old and result[1] in re.findall(r"\w+", "".join(new)))

    def _edits(self, kinds: Sequence[Kind]) -> Iterator[Edit]:
        edits = super()._edits(kinds)
        return (edit for edit in edits if (edit.function, edit.number) not in self.repaired)
