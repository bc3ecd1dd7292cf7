from grader import Exercise

means = Exercise("column_means", points=10)


@means.check(trials=2)
def few_rows(rng):
    """A small table."""
    return (rng.normal(size=(9, 4)),)
