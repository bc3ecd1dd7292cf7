from .public import EXERCISES, tokens


def many_rows(rng):
    """A longer sequence."""
    return tokens(rng, rng.integers(20, 200))


for exercise in EXERCISES:
    exercise.check(many_rows, trials=3)
