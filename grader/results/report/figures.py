"""The spread of the marks and each exercise's pass rate. No mark is not the same as zero."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.results.report.rows import Row

_BANDS = 10
_OUTCOMES = ("passed", "partial", "failed", "not_attempted")


@dataclass(frozen=True)
class Spread:
    marked: int
    maximum: float
    mean: float
    median: float
    # By each band's lowest mark. The last band is full marks, or more.
    bands: list[tuple[float, list[Row]]]


@dataclass(frozen=True)
class PassRate:
    exercise: str
    graded: int
    outcomes: dict[str, list[Row]]

    @property
    def percent(self) -> int:
        """Rounded, but 0 means nobody and 100 means everybody."""
        share = 100 * len(self.outcomes["passed"]) / self.graded
        return round(share if share in (0, 100) else min(max(share, 1), 99))


def spread(rows: Sequence[Row]) -> Spread | None:
    marked = [(row.mark.final, row) for row in rows if row.mark.final is not None]
    if not marked:
        return None
    maximum = rows[0].mark.maximum
    floors = [round(maximum * band / _BANDS, 4) for band in range(_BANDS + 1)]
    bands: list[tuple[float, list[Row]]] = [(floor, []) for floor in floors]
    for final, row in marked:
        bands[sum(final >= floor for floor in floors[1:])][1].append(row)
    finals = [final for final, _ in marked]
    return Spread(len(finals), maximum, statistics.fmean(finals), statistics.median(finals), bands)


def pass_rates(rows: Sequence[Row]) -> list[PassRate]:
    tally: dict[str, dict[str, list[Row]]] = defaultdict(lambda: {one: [] for one in _OUTCOMES})
    for row in rows:
        for result in row.exercises:
            tally[result.name][outcome(result.status)].append(row)
    return [PassRate(name, sum(map(len, each.values())), each) for name, each in tally.items()]


def outcome(status: str) -> str:
    """Errors, timeouts and the like are all ways to fail."""
    return status if status in _OUTCOMES else "failed"
