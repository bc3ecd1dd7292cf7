from functools import partial

import numpy as np

import grader
from grader import Assignment, Case, draw

assignment = Assignment(order=6, forbid=["sklearn", "scipy.stats"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=1e-5, atol=1e-5)

ROUGH = 0.01
# A search stops near the answer, so whether it passed would be a matter of luck.
SEARCHES = ["scipy.optimize"]

expectation = Exercise("expectation", points=8)
variance = Exercise("variance", points=12)
moments = Exercise("density_moments", points=15, rtol=ROUGH)
monte_carlo = Exercise("monte_carlo", points=25, builds_on=["expectation"])
entropy = Exercise("entropy", points=8, builds_on=["expectation"])
cross_entropy = Exercise("cross_entropy", points=8, builds_on=["expectation", "entropy"])
likelihood = Exercise("gaussian_log_likelihood", points=10)
gaussian = Exercise("fit_gaussian", points=7, builds_on=["variance"], forbid=SEARCHES)
categorical = Exercise("fit_categorical", points=7, forbid=SEARCHES)

# The chance that one trial rejects a right estimator is below 2 exp(-SURE), or 1.2e-8.
SURE = 19


def distribution(rng, k):
    """Hundredths, none of them zero and not all equal."""
    shares = rng.multinomial(100 - k, rng.dirichlet(np.full(k, 3))) + 1
    if len(set(shares)) == 1:
        shares[:2] += [7, -7]
    return shares / 100


def truth_and_model(rng, k):
    """An epsilon of 1e-6 in the logarithm stays within the tolerance, and one of 1e-5 does not."""
    while True:
        p, q = distribution(rng, k), distribution(rng, k)
        if 1.2 < np.sum(p / q) / (np.log(2) - p @ np.log(q)) < 8:
            return p, q


def variable(rng, outcomes):
    (k,) = draw.sizes(rng, outcomes)
    return rng.normal(1, 3, size=k), distribution(rng, k)


def interval(rng, side=1):
    """Away from zero, and clearly longer than 1."""
    near = float(rng.uniform(0.5, 1.5))
    low, high = sorted([side * near, side * (near + float(rng.uniform(1.6, 3)))])
    return low, high


def ramp(rng, low, high):
    a = round(low - float(rng.uniform(0.1, 0.4)), 2)
    c = 2 / ((high - a) ** 2 - (low - a) ** 2)

    def density(x):
        """c * (x - a)"""
        return c * (x - a)

    return density, low, high


@moments.judge
def within_one_percent(got, case):
    _, low, high = case.args
    if not low <= got[0] <= high:
        return (
            "The mean lies outside the interval. Do your pieces run from `low` to `high`, and do "
            "their probabilities add up to 1?"
        )
    # Some right formulas turn a thousandth of error in the area into that share of mean².
    slack = [0, 0.002 * case.expected[0] ** 2]
    mean_is_close, variance_is_close = np.isclose(got, case.expected, rtol=ROUGH, atol=slack)
    if not mean_is_close:
        return "The mean is more than 1% from the true one. Look at where your pieces lie."
    return variance_is_close or "The mean is right, but the variance is more than 1% off."


def integral(rng, low, high, level):
    """The function, the interval, and how far an estimate from one point strays from the truth."""
    a, c = float(rng.uniform(0.5, 2)), level * float(rng.uniform(2, 4))

    def f(x):
        """a * x**2 + c"""
        return a * x**2 + c

    curve = np.polynomial.Polynomial([c, 0, a])
    area = curve.integ(lbnd=low)(high)
    error = (high - low) * curve - area
    spread = np.sqrt((error**2).integ(lbnd=low)(high) / (high - low))
    worst = max(abs(error(x)) for x in (low, high, np.clip(0, low, high)))
    return (f, low, high), (float(area), float(spread), float(worst))


def estimation(rng, low, high, n, repeats=1, level=1):
    """The truth is the integral, and Bernstein's bound on the error of a mean of estimates."""
    arguments, (area, spread, worst) = integral(rng, low, high, level)
    share = SURE / (n * repeats)
    allowed = spread * np.sqrt(2 * share) + 2 / 3 * worst * share
    return Case(*arguments, n, rng, truth=(area, float(allowed)))


def near_the_integral(got, case):
    area, allowed = case.truth
    return abs(got - area) <= allowed or "The estimate is further off than chance can explain."


def watch(monte_carlo, f, low, high, n, rng):
    """The estimate, and the different points at which f was evaluated."""
    seen = [np.empty(0)]

    def watched(x):
        seen.append(np.array(x, float).ravel())
        return f(x)

    return monte_carlo(watched, low, high, n, rng), np.unique(np.concatenate(seen))


def estimate_and_points(monte_carlo, f, low, high, n, rng):
    """The estimate, and the number of points at which f was evaluated."""
    estimate, points = watch(monte_carlo, f, low, high, n, rng)
    return estimate, len(points)


def from_n_points(got, case):
    estimate, points = got
    n = case.args[3]
    # Two of many random points may coincide.
    if not 0.99 * n <= points <= n:
        return f"With n = {n}, `f` is evaluated at {points:g} different points. Draw exactly n."
    return near_the_integral(estimate, case)


def three_estimates(monte_carlo, f, low, high, n, rng):
    """Two from one generator, then one from a second generator in the same starting state."""
    seed = rng.integers(2**32)
    first, twin = np.random.default_rng(seed), np.random.default_rng(seed)
    return tuple(monte_carlo(f, low, high, n, source) for source in (first, first, twin))


def drawn_from_rng(got, case):
    first, second, again = got
    if first == second:
        return "Two calls give the same estimate. Each must draw new random points from `rng`."
    if first != again:
        return "The same generator gives different estimates. Take all randomness from `rng`."
    return near_the_integral(first, case)


def sample(rng, rows):
    return rng.normal(2, 2, size=draw.sizes(rng, rows))


def sample_and_gaussian(rng, rows):
    """No value is so far out that an epsilon could rival its density."""
    mean, var = float(rng.uniform(0.5, 3)), float(rng.uniform(1.5, 3.5))
    distances = rng.uniform(-1.2, 1.9, size=draw.sizes(rng, rows))
    return (mean + np.sqrt(var) * distances).round(2), mean, var


def outcomes(rng, classes):
    """Every outcome occurs, and not all equally often."""
    (k,) = draw.sizes(rng, classes)
    counts = rng.integers(1, 5, size=k)
    counts[0] = counts[-1] + 1
    return rng.permutation(np.repeat(np.arange(k), counts)), k


@expectation.check(trials=2)
def a_small_mean(rng):
    """Weighs each value by its probability."""
    return variable(rng, (3, 6))


@variance.check(trials=2)
def a_small_variance(rng):
    """Gives the variance of a few values."""
    return variable(rng, (3, 6))


@moments.check(trials=2)
def a_straight_density(rng):
    """Gives the mean and the variance for a density that rises in a straight line."""
    return ramp(rng, *interval(rng))


@monte_carlo.check(trials=1, judge=near_the_integral)
def close_to_the_integral(rng):
    """Comes as close to the integral as n points allow."""
    return estimation(rng, *interval(rng), 4000)


@monte_carlo.check(trials=1, script=estimate_and_points, judge=from_n_points)
def n_points(rng):
    """Gives an estimate from n points. The check counts them."""
    return estimation(rng, *interval(rng), int(rng.integers(1000, 2000)))


@monte_carlo.check(trials=1, script=three_estimates, judge=drawn_from_rng)
def uses_the_generator(rng):
    """Gives a new estimate on a second call, and the first again from the same seed."""
    return estimation(rng, *interval(rng), 1000)


@entropy.check(trials=2)
def a_few_outcomes(rng):
    """Gives the entropy in bits."""
    return (distribution(rng, *draw.sizes(rng, (2, 6))),)


@entropy.check(trials=2, weight=0.25)
def a_certain_outcome(rng, trial):
    """Gives 0 when one outcome is certain, and leaves out those that cannot happen."""
    p = distribution(rng, *draw.sizes(rng, (2, 4))) if trial % 2 else [1.0]
    return (rng.permutation([*p, 0]),)


@cross_entropy.check(trials=2)
def two_distributions(rng):
    """Gives the cross-entropy in bits."""
    return truth_and_model(rng, *draw.sizes(rng, (3, 6)))


@likelihood.check(trials=2)
def a_small_sample(rng):
    """Gives the log-likelihood of a few values."""
    return sample_and_gaussian(rng, (2, 6))


@gaussian.check(trials=2)
def a_few_values(rng):
    """Gives the maximum-likelihood mean and variance."""
    return (sample(rng, (3, 8)),)


@categorical.check(trials=2)
def a_few_throws(rng):
    """Gives the maximum-likelihood probability of each outcome."""
    return outcomes(rng, (2, 4))
