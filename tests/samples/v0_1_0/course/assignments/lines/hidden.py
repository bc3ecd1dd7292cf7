import numpy as np

from grader import Case

from .public import centre, cost, fit_then_transform, predict, secant, shuffled


@predict.check(trials=2, weight=2)
def falling(rng):
    """Works for a negative slope."""
    return rng.normal(size=7), rng.uniform(-3, -2)


@cost.check(trials=2)
def many_points(rng, trial):
    """Gives the cost of many points."""
    return rng.normal(size=10 + trial), rng.normal(size=10 + trial), rng.uniform(2, 3)


@secant.check(trials=2)
def wave(rng):
    """Works on a wave."""
    return (lambda x: np.sin(x) + 3 * x), rng.uniform(0, 1), rng.uniform(2, 3)


@shuffled.check(trials=2)
def many_values(rng):
    """Keeps many values."""
    x = rng.normal(size=20)
    return Case(x, np.random.default_rng(rng.integers(1000)), truth=np.sort(x))


@centre.check(trials=2, script=fit_then_transform)
def far_points(rng):
    """Centres points that lie far away."""
    return rng.normal(size=9) + 100, rng.normal(size=5)
