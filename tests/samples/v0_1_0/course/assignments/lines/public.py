import numpy as np

from grader import Assignment, Case, Exercise, Limits, draw

assignment = Assignment(
    order=1, data=["offsets.csv"], forbid=["sklearn"], limits=Limits(cpu_seconds=2.0)
)
predict = Exercise("predict", points=10)
cost = Exercise("cost", points=20, forbid=["numpy.mean"])
secant = Exercise("secant", points=10, rtol=1e-5)
shuffled = Exercise("shuffled", points=10)
centre = Exercise("Centre", points=10)


def fit_then_transform(Centre, x, new):
    model = Centre()
    model.fit(x)
    return model.transform(new)


@predict.check(trials=2)
def three_points(rng):
    """Scales three points."""
    return rng.normal(size=3), rng.uniform(2, 3)


@cost.check(trials=2)
def few_points(rng):
    """Gives the cost of a few points."""
    (m,) = draw.sizes(rng, (3, 5))
    return rng.normal(size=m), rng.normal(size=m), rng.uniform(2, 3)


@secant.check(trials=2)
def parabola(rng):
    """Works on a parabola."""
    c = rng.uniform(2, 3)

    def f(x):
        """c * x ** 2"""
        return c * x**2

    return f, rng.uniform(0, 1), rng.uniform(2, 3)


@shuffled.judge
def same_values(got, case):
    if not np.allclose(np.sort(got), case.truth):
        return "Each value must appear once."
    return not np.allclose(got, case.args[0])


@shuffled.check(trials=2)
def twelve_values(rng):
    """Keeps twelve values."""
    x = rng.normal(size=12)
    return Case(x, np.random.default_rng(rng.integers(1000)), truth=np.sort(x))


@centre.check(trials=2, script=fit_then_transform)
def new_points(rng):
    """Centres new points."""
    return rng.normal(size=4) + 3, rng.normal(size=3)
