import numpy as np

from grader import draw

from .public import (
    categorical,
    cross_entropy,
    distribution,
    drawn_from_rng,
    entropy,
    estimate_and_points,
    estimation,
    expectation,
    from_n_points,
    gaussian,
    interval,
    likelihood,
    moments,
    monte_carlo,
    outcomes,
    ramp,
    sample,
    sample_and_gaussian,
    three_estimates,
    truth_and_model,
    variable,
    variance,
    watch,
)

REPEATS = 150


def any_variable(rng, trial):
    values, p = variable(rng, (7, 30))
    return (rng.integers(-9, 10, size=len(p)) if trial % 2 else values), p


@expectation.check(trials=2, weight=2)
def any_mean(rng, trial):
    """Works for any number of values, whole numbers too."""
    return any_variable(rng, trial)


@variance.check(trials=2, weight=2)
def any_variance(rng, trial):
    """Works for any number of values, whole numbers too."""
    return any_variable(rng, trial)


def falling_curve(rng, low, high):
    b = float(rng.uniform(0.8, 1.6)) / (high - low)
    c = b / (np.exp(-b * low) - np.exp(-b * high))

    def density(x):
        """c * exp(-b * x)"""
        return c * np.exp(-b * x)

    return density, low, high


@moments.check(weight=2)
def any_density(rng, trial):
    """Works for curved densities, and for intervals that are long or below zero."""
    low, high = interval(rng, side=-1 if trial % 3 == 1 else 1)
    return ramp(rng, low, 5 * high) if trial % 3 == 2 else falling_curve(rng, low, high)


@monte_carlo.check(trials=2, weight=2, script=estimate_and_points, judge=from_n_points)
def any_interval(rng, trial):
    """Gives an estimate from n points, on any interval."""
    low, high = interval(rng, side=-1)
    return estimation(rng, low, 0.5 if trial % 2 else high, int(rng.integers(2000, 5000)))


def many_estimates(monte_carlo, f, low, high, n, rng):
    """Many estimates, then one more with the number of its points and their mean height."""
    estimates = [monte_carlo(f, low, high, n, rng) for _ in range(REPEATS)]
    last, points = watch(monte_carlo, f, low, high, n, rng)
    return np.array(estimates), last, len(points), np.mean(f(points))


def right_on_average(got, case):
    estimates, last, points, height = got
    _, low, high, n, _ = case.args
    area, allowed = case.truth
    if not np.ptp(estimates):
        return "Every call gives the same estimate. Each must draw new random points from `rng`."
    if points != n:
        return from_n_points((last, points), case)
    if abs(estimates.mean() - area) > allowed:
        return "The estimate is biased: with a small n, it is wrong on average."
    if not np.isclose(last, (high - low) * height, rtol=1e-5):
        return "The estimate does not give each of the points an equal share."
    return True


@monte_carlo.check(trials=1, weight=3, script=many_estimates, judge=right_on_average)
def unbiased(rng):
    """Is right on average, even with very few points."""
    # A high, nearly level curve leaves chance little room, so that a small bias shows.
    return estimation(rng, *interval(rng), 4, REPEATS, level=50)


@monte_carlo.check(trials=1, weight=0.5, script=three_estimates, judge=drawn_from_rng)
def any_generator(rng):
    """Takes all its randomness from the generator."""
    return estimation(rng, *interval(rng, side=-1), 500)


@entropy.check(trials=2, weight=2)
def many_outcomes(rng):
    """Works for any number of outcomes, rare ones too."""
    rare = rng.uniform(2e-5, 8e-5)
    return (np.append(distribution(rng, *draw.sizes(rng, (7, 9))) * (1 - rare), rare),)


@entropy.check(trials=2)
def impossible_outcomes(rng, trial):
    """Leaves out outcomes that cannot happen."""
    p = [1.0] if trial % 2 else distribution(rng, *draw.sizes(rng, (2, 5)))
    # An outcome comes after the zero, for the loops that stop at it.
    return (np.insert(p, -1, 0),)


@cross_entropy.check(trials=2, weight=2)
def any_distributions(rng):
    """Works for any number of outcomes."""
    return truth_and_model(rng, *draw.sizes(rng, (7, 12)))


@cross_entropy.check(trials=2)
def outcomes_that_never_happen(rng, trial):
    """Leaves out outcomes with p = 0, whatever the model says of them."""
    (k,) = draw.sizes(rng, (4, 5))
    p, q = truth_and_model(rng, k)
    spare = 0.1 * (trial % 2)
    return np.insert(p, 1, 0), np.insert(q * (1 - spare), 1, spare)


@likelihood.check(trials=2, weight=2)
def any_gaussian(rng, trial):
    """Works for any mean and variance."""
    x, mean, var = sample_and_gaussian(rng, (7, 20))
    return (-x / 2, -mean / 2, var / 4) if trial % 2 else (x, mean, var)


@likelihood.check(trials=1)
def a_large_sample(rng):
    """Stays finite for thousands of values."""
    return sample_and_gaussian(rng, (1000, 2000))


@gaussian.check(weight=2)
def any_sample(rng, trial):
    """Works for any number of values, whole numbers too."""
    x = sample(rng, (9, 60))
    return (np.round(5 * x).astype(int) if trial % 3 == 2 else x,)


@categorical.check(trials=2, weight=2)
def any_die(rng):
    """Works for any number of outcomes."""
    return outcomes(rng, (5, 12))


@categorical.check(trials=1)
def unseen_outcomes(rng):
    """Gives 0 to outcomes that never occur."""
    seen, k = outcomes(rng, (2, 5))
    return seen + 1, k + 2
