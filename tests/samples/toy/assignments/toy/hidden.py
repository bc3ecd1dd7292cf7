from .public import double, total


@double.check(trials=2)
def long(rng):
    """Doubles many numbers."""
    return (rng.normal(size=rng.integers(5, 9)),)


@total.check(trials=2)
def many(rng):
    """Adds many numbers."""
    return (rng.normal(size=rng.integers(5, 9)),)
