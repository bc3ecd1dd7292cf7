import numpy as np
from grader import Exercise, draw

pooled = Exercise("pooled_variance", points=10)
ridge = Exercise("ridge_fit", points=10)
lasso = Exercise("lasso_sweep", points=10)
poisson = Exercise("poisson_newton", points=10)
split = Exercise("best_split", points=10)
boost = Exercise("adaboost_round", points=10)
gp = Exercise("gp_predict", points=10)
jack = Exercise("jackknife", points=10)
hmm = Exercise("hmm_filter", points=10)


@pooled.check
def few_groups(rng):
    """Pools a few groups."""
    k = rng.integers(2, 5)
    groups = rng.permutation(np.repeat(np.arange(k), rng.permutation(k) + 2))
    return rng.normal(groups, 2.0), groups


@ridge.check
def small_ridge(rng):
    """Fits a small data set."""
    n, d = draw.sizes(rng, (5, 12), (2, 4))
    return rng.normal(1, 2, (n, d)), rng.normal(3, 2, n), rng.uniform(0.5, 4)


@lasso.check
def small_lasso(rng):
    """Makes one sweep."""
    n, d = draw.sizes(rng, (5, 12), (2, 4))
    X = rng.normal(0, 1.5, (n, d))
    y = X @ rng.normal(0, 3, d) + rng.normal(size=n)
    return X, y, rng.normal(size=d), rng.uniform(0.1, 0.6)


@poisson.check
def small_counts(rng):
    """Takes one or two steps."""
    n, d = draw.sizes(rng, (6, 14), (2, 3))
    return draw.design(rng, n, d), rng.poisson(2, n), rng.normal(0, 0.3, d), int(rng.integers(1, 3))


@split.check
def distinct_values(rng):
    """Splits distinct values."""
    n = rng.integers(6, 12)
    return rng.permutation(n) + rng.uniform(0, 0.5, n), rng.normal(size=n)


@boost.check
def first_rounds(rng):
    """Updates weights that sum to 1."""
    n = rng.integers(6, 12)
    y, w = rng.choice([-1, 1], n), rng.uniform(1, 2, n)
    return w / w.sum(), y, y * rng.permutation(np.where(np.arange(n) < n // 4, -1, 1))


@gp.check
def few_points(rng):
    """Predicts from a few points."""
    n, m, d = draw.sizes(rng, (3, 9), (2, 6), (2, 4))
    data = rng.normal(size=(n, d)), rng.normal(size=n), rng.normal(size=(m, d))
    return *data, rng.uniform(1.2, 2.5), rng.uniform(0.2, 0.7)


def spread(values):
    """The standard deviation."""
    return np.std(values)


@jack.check
def of_a_spread(rng):
    """Works for the standard deviation."""
    return rng.normal(2, 3, rng.integers(4, 10)), spread


def chain(rng, length):
    k, v = draw.sizes(rng, (2, 4), (3, 6))
    start, A, B = (rng.uniform(0.1, 1, size) for size in [k, (k, k), (k, v)])
    tables = (p / p.sum(axis=-1, keepdims=True) for p in (start, A, B))
    return *tables, rng.integers(0, v, length)


@hmm.check
def short_chain(rng):
    """Filters a short sequence."""
    return chain(rng, rng.integers(5, 9))
