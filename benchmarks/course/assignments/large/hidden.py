from .public import means


@means.check(trials=5)
def fifty_megabytes(rng):
    """A table of 50 MB."""
    return (rng.normal(size=(62_500, 100)),)
