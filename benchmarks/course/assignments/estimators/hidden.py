from .public import EXERCISES, labelled


def many_rows(rng):
    """A larger data set."""
    return labelled(rng, rng.integers(50, 500))


for exercise in EXERCISES:
    exercise.check(many_rows, trials=3)
