"""Inputs that many checks need."""

import numpy as np
from numpy.typing import NDArray


def sizes(rng: np.random.Generator, *ranges: tuple[int, int]) -> tuple[int, ...]:
    """One size from each inclusive range, no two alike, so that a swapped axis shows."""

    def extend(chosen: tuple[int, ...]) -> tuple[int, ...] | None:
        if len(chosen) == len(ranges):
            return chosen
        low, high = ranges[len(chosen)]
        free = [size for size in range(low, high + 1) if size not in chosen]
        while free:
            if found := extend((*chosen, free.pop(rng.integers(len(free))))):
                return found
        return None

    if found := extend(()):
        return found
    raise ValueError(f"{ranges} cannot give unequal sizes. Widen a range.")


def design(rng: np.random.Generator, m: int, n: int) -> NDArray[np.float64]:
    """An (m, n) matrix: a column of ones, then features that are correlated and off centre."""
    features = rng.normal(0.3, 0.8, size=(m, n - 1)) + rng.normal(0, 0.5, size=(m, 1))
    return np.column_stack([np.ones(m), features])
