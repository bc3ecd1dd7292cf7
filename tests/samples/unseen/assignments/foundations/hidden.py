import numpy as np
from grader import draw

from .public import boost, chain, gp, hmm, jack, lasso, poisson, pooled, ridge, split, spread


@pooled.check(trials=5, weight=2)
def any_labels(rng):
    """Works for any labels, and for groups of one."""
    k = rng.integers(3, 7)
    groups = rng.permutation(np.repeat(rng.choice(20, k, replace=False), rng.permutation(k) + 1))
    return rng.normal(groups, 2.0), groups


@ridge.check(trials=5, weight=2)
def any_ridge(rng):
    """Works for any size."""
    n, d = draw.sizes(rng, (4, 40), (2, 9))
    return rng.normal(1, 2, (n, d)), rng.normal(3, 2, n), rng.uniform(0.1, 10)


@lasso.check(trials=6, weight=2)
def sparse_weights(rng):
    """Sets weak weights to zero."""
    n, d = draw.sizes(rng, (9, 40), (4, 8))
    X = rng.normal(0, 1.5, (n, d))
    y = 4 * X[:, 0] - 3 * X[:, 2] + rng.normal(size=n)
    return X, y, rng.normal(0, 0.5, d), rng.uniform(0.6, 1.6)


@poisson.check(trials=5, weight=2)
def more_steps(rng):
    """Takes several steps."""
    n, d = draw.sizes(rng, (15, 50), (2, 5))
    return draw.design(rng, n, d), rng.poisson(3, n), rng.normal(0, 0.2, d), int(rng.integers(2, 5))


@split.check(trials=6, weight=2)
def repeats(rng, trial):
    """Works with repeated values, and with a split at either end."""
    n = rng.integers(10, 30)
    x = rng.permutation(np.r_[0, 8, rng.integers(1, 8, n)]).astype(float)
    return x, rng.normal(size=n + 2) + 9 * (x == [-1, 0, 8][trial % 3])


@boost.check(trials=5, weight=2)
def any_weights(rng):
    """Works for any positive weights."""
    n = rng.integers(7, 30)
    y = rng.choice([-1, 1], n)
    return rng.uniform(1, 2, n), y, y * rng.permutation(np.where(np.arange(n) < n // 4, -1, 1))


@gp.check(trials=5, weight=2)
def any_gp(rng):
    """Works for any size."""
    n, m, d = draw.sizes(rng, (3, 25), (2, 12), (1, 5))
    data = rng.normal(size=(n, d)), rng.normal(size=n), rng.normal(size=(m, d))
    return *data, rng.uniform(0.7, 2.5), rng.uniform(0.2, 0.8)


def log_mean(values):
    """The logarithm of the mean."""
    return np.log(np.mean(values))


@jack.check(trials=6, weight=2)
def tied_values(rng, trial):
    """Works for other statistics, and with repeated values."""
    x = rng.permutation(np.r_[1, 1, 9, rng.integers(1, 9, rng.integers(3, 20))])
    return x, [spread, log_mean][trial % 2]


@hmm.check(trials=4, weight=2)
def long_chain(rng, trial):
    """Filters longer sequences."""
    return chain(rng, [rng.integers(7, 30), 1200][trial % 2])
