from functools import partial

import numpy as np

import grader
from grader import Assignment, draw

from . import solution

assignment = Assignment(order=10, forbid=["sklearn", "statsmodels"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=1e-5, atol=1e-5)

link = Exercise("natural_parameter", points=10)
response = Exercise("mean_response", points=10)
partition = Exercise("log_partition", points=10)
likelihood = Exercise("log_likelihood", points=15, builds_on=["mean_response"])
gradient = Exercise("glm_gradient", points=20)
fit = Exercise("fit_glm", points=25, builds_on=["log_likelihood", "poisson_deviance"])
deviance = Exercise("poisson_deviance", points=10)

FAMILIES = ("poisson", "bernoulli", "gaussian")
MEANS = {"poisson": (0.2, 9), "bernoulli": (0.03, 0.97), "gaussian": (-5, 5)}
LARGEST_MEANS = {"poisson": (100,), "gaussian": (-100, 100)}
LARGEST_ETAS = {"poisson": (-20, 20), "gaussian": (-100, 100)}


def means(rng, family, shape):
    """The first is near the low end, where an epsilon has the most effect."""
    low, high = MEANS[family]
    values = rng.uniform(low, high, size=shape)
    values.flat[0] = rng.uniform(low, low + 0.1)
    return family, values


def etas(rng, family, shape):
    """The first is near the high end, where an epsilon has the most effect."""
    values = rng.uniform(-3.5, 3.5, size=shape)
    values.flat[0] = rng.uniform(2.5, 3.5)
    return family, values


def with_large_ones(rng, family, values, limits):
    """Adds values near the ends of the family's range, which show a clip that does not suit it."""
    ends = np.array(limits.get(family, ()))
    return family, np.append(values, ends * rng.uniform(0.92, 0.99, size=len(ends)))


def responses(rng, family, eta):
    mean = solution.mean_response(family, eta)
    if family == "gaussian":
        return (mean + rng.normal(size=len(eta))).round(2)
    return (rng.poisson(mean) if family == "poisson" else rng.binomial(1, mean)).astype(float)


def problem(rng, family, rows, columns):
    """Data, and a theta other than the one that made it."""
    m, n = draw.sizes(rng, rows, columns)
    y = responses(rng, family, rng.normal(0.5, 0.5, size=m))
    y[:3] = 1, 0, 1 if family == "bernoulli" else 3
    while True:
        X = draw.design(rng, m, n)
        theta = rng.uniform(0.2, 0.7, size=n) * rng.choice([-1, 1], size=n)
        if abs(X @ theta).max() < 3.5:
            return family, X, y, theta


def sample(rng, family, rows, columns, rare=False):
    """Data whose maximum exists, lies away from zero, and is easy for any method to reach."""
    m, n = draw.sizes(rng, rows, columns)
    while True:
        X = draw.design(rng, m, n)
        X[:, 1:] = ((X[:, 1:] - X[:, 1:].mean(axis=0)) / X[:, 1:].std(axis=0)).round(1)
        # Classes cannot be separated where n independent rows each appear with both labels.
        X[n : 2 * n] = X[:n]
        theta = {"poisson": 0.35, "bernoulli": 0.5, "gaussian": 1.8}[family] * rng.choice(
            [-1, 1], n
        )
        y = responses(rng, family, X @ theta - 1.5 * rare)
        if family != "gaussian":
            y[: 2 * n] = [0] * n + [1] * n
        if np.linalg.cond(X[:n]) < 100 and is_gentle(family, X, y, rare or family == "bernoulli"):
            return family, X, y


def is_gentle(family, X, y, flat):
    """The curvature is high enough for small fixed rates, and low enough for a rate of 1.

    The top is round, as library optimisers stop early on a ridge. A `flat` top is also wide, so
    that an ascent with too few steps clearly falls short. In each check, an error of 1% shows.
    """
    theta = solution.fit_glm(family, X, y)
    if abs(theta - theta.round(2)).max() < 1e-3:  # The judge could not tell a rounded answer.
        return False
    mean = solution.mean_response(family, X @ theta)
    variances = {"gaussian": 1, "bernoulli": mean * (1 - mean), "poisson": mean}[family]
    low, *_, high = np.linalg.eigvalsh((X.T * variances) @ X / len(X))
    if flat and (low > 0.25 or abs(theta).max() < 0.75):
        return False
    return low > 0.14 and high < min(1.8, 2.2 * low) and abs(theta).min() > 0.1


def counts(rng, rows):
    """Counts above zero, and means whose total is clearly different."""
    (m,) = draw.sizes(rng, rows)
    y = rng.integers(1, 9, size=m).astype(float)
    return y, (y * rng.uniform(0.4, 0.9, size=m) + np.eye(m)[0] * y.sum()).round(1)


@fit.judge
def is_the_maximum(got, case):
    """There is room for SciPy's optimisers, some of which stop 0.004 away by default."""
    best = case.expected
    if abs(got - best).max() <= 0.007:
        is_rounded = np.array_equal(got, got.round(2))
        return not is_rounded or "This theta is rounded. Return it with all its digits."
    # A search that starts from zero and stops early, or runs the wrong way, shows in its direction.
    length, best_length = np.linalg.norm(got), np.linalg.norm(best)
    if got @ best < -0.5 * length * best_length:
        return (
            "This theta points away from the maximum. Do your steps go uphill on the "
            "log-likelihood, and are they small enough not to overshoot?"
        )
    if got @ best > 0.8 * length * best_length and length < best_length:
        return (
            "This theta points towards the maximum but falls short of it. If you search, go on "
            "until every entry of the gradient is nearly zero in size, and use no penalty."
        )
    if np.linalg.norm(got - best) < 0.3 * best_length:
        return (
            "This theta is near the maximum, but not at it. If you search, go on until every "
            "entry of the gradient is nearly zero in size, whatever its sign."
        )
    return False


@link.check(weight=1.5)
def link_of_each_family(rng, trial):
    """Turns means into natural parameters, in each family."""
    family, values = means(rng, FAMILIES[trial % 3], draw.sizes(rng, (2, 6)))
    return with_large_ones(rng, family, values, LARGEST_MEANS)


@response.check(weight=1.5)
@partition.check(weight=1.5)
def a_few_values(rng, trial):
    """Is right in each family."""
    family, values = etas(rng, FAMILIES[trial % 3], draw.sizes(rng, (2, 6)))
    return with_large_ones(rng, family, values, LARGEST_ETAS)


@likelihood.check
@gradient.check
def small_data(rng, trial):
    """Is right on a small data set, in each family."""
    return problem(rng, FAMILIES[trial % 3], (3, 8), (2, 4))


@fit.check
def one_feature(rng, trial):
    """Finds the maximum for one feature, in each family."""
    return sample(rng, FAMILIES[trial % 3], (16, 30), (2, 2))


@deviance.check(trials=1)
def a_few_counts(rng):
    """Gives the deviance of a few counts."""
    return counts(rng, (2, 6))


@deviance.check(trials=1, weight=0.75)
def a_zero_count(rng):
    """Is right when a count is zero."""
    y, mu = counts(rng, (3, 6))
    y[1] = 0
    return y, mu
