import numpy as np
from grader import draw

from . import public as p


@p.softmax.check(trials=4)
def large_scores(rng):
    """Works for very large and very small scores."""
    m, k = draw.sizes(rng, (2, 12), (2, 7))
    return (rng.normal(size=(m, k)) + rng.permutation(np.linspace(-990, 990, m))[:, None],)


@p.logistic_cost.check(trials=5)
def any_classifier(rng):
    """Works for any size."""
    m, n = draw.sizes(rng, (3, 40), (1, 7))
    y = rng.integers(0, 2, size=m)
    return rng.normal(size=(m, n)), y, rng.uniform(-1, 1, size=n), rng.normal()


@p.gradient_descent.check(trials=5)
def any_steps(rng):
    """Takes any number of steps."""
    m, n = draw.sizes(rng, (4, 30), (2, 7))
    X, y, w = rng.normal(size=(m, n)), rng.normal(size=m), rng.normal(size=n)
    return X, y, w, rng.uniform(0.02, 0.2), int(rng.integers(1, 25))


@p.ridge.check(trials=5)
def any_fit(rng):
    """Fits any size."""
    m, n = draw.sizes(rng, (6, 40), (2, 7))
    return draw.design(rng, m, n), rng.normal(2, 1, size=m), rng.uniform(0.1, 10)


@p.covariance.check(trials=5)
def any_table(rng):
    """Works for any size."""
    return (rng.normal(3, 2, size=draw.sizes(rng, (3, 30), (2, 8))),)


@p.entropy.check(trials=6)
def gaps_in_labels(rng):
    """Works when the labels are not consecutive."""
    classes = rng.choice(np.arange(1, 10), size=rng.integers(2, 6), replace=False)
    return (rng.permutation(np.r_[classes, rng.choice(classes, rng.integers(3, 25))]),)


@p.knn_predict.check(trials=8)
def many_classes(rng):
    """Works for several classes, and with tied votes."""
    m, q, n = draw.sizes(rng, (10, 30), (4, 12), (2, 5))
    y = rng.permutation(np.arange(m) % 4)
    return rng.normal(size=(m, n)), y, rng.normal(size=(q, n)), int(rng.integers(2, 7))


@p.move_centroids.check(trials=6)
def empty_cluster(rng):
    """Leaves a centroid without rows in place."""
    m, n, k = draw.sizes(rng, (6, 30), (2, 6), (3, 7))
    assigned = rng.choice(rng.permutation(k)[1:], m)
    return rng.normal(size=(m, n)), assigned, rng.normal(size=(k, n))


@p.perceptron_epoch.check(trials=6)
def any_start(rng, trial):
    """Works from any weights, including zeros."""
    m, n = draw.sizes(rng, (5, 30), (2, 7))
    w, b = (rng.normal(size=n), rng.normal()) if trial % 2 else (np.zeros(n), 0.0)
    return rng.normal(size=(m, n)), rng.choice([-1, 1], m), w, b, rng.uniform(0.1, 0.9)
