from grader import Exercise, draw

cost = Exercise("compute_cost", points=10)
gradient = Exercise("gradient", points=10)
descent = Exercise("gradient_descent", points=10)


def add_checks(module, rows, steps):
    """One check of each exercise, on data with this many rows."""

    def data(rng):
        n = rng.integers(2, 7)
        return draw.design(rng, rows, n), rng.normal(size=rows), rng.normal(size=n)

    def run(rng):
        return *data(rng), rng.uniform(0.01, 0.05), steps

    for check in (data, run):
        check.__name__, check.__doc__, check.__module__ = f"rows_{rows}", f"{rows} rows.", module
    cost.check(data, trials=1)
    gradient.check(data, trials=1)
    descent.check(run, trials=1)


add_checks(__name__, rows=7, steps=3)
