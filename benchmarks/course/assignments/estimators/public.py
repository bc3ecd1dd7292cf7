import numpy as np

from grader import Exercise

NAMES = ("standardised", "ridge_weights", "neighbour_votes")
EXERCISES = [Exercise(name, points=10) for name in NAMES]


def labelled(rng, rows):
    return rng.normal(3, 2, size=(rows, 4)), rng.permutation(np.arange(rows) % 2)


def few_rows(rng):
    """A small data set."""
    return labelled(rng, 12)


for exercise in EXERCISES:
    exercise.check(few_rows, trials=2)
