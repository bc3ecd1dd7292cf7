from .public import EXERCISES, sales


def many_rows(rng):
    """A larger table."""
    return sales(rng, rng.integers(50, 500))


for exercise in EXERCISES:
    exercise.check(many_rows, trials=3)
