import numpy as np
from grader import Exercise, draw

softmax = Exercise("softmax", points=10)
logistic_cost = Exercise("logistic_cost", points=10)
gradient_descent = Exercise("gradient_descent", points=10)
ridge = Exercise("ridge", points=10)
covariance = Exercise("covariance", points=10)
entropy = Exercise("entropy", points=10)
knn_predict = Exercise("knn_predict", points=10)
move_centroids = Exercise("move_centroids", points=10)
perceptron_epoch = Exercise("perceptron_epoch", points=10)


@softmax.check
@covariance.check
def small_table(rng):
    """Works on a small table."""
    return (rng.normal(1, 2, size=draw.sizes(rng, (3, 7), (2, 4))),)


@logistic_cost.check
def small_classifier(rng):
    """Gives the cost of a few rows."""
    m, n = draw.sizes(rng, (4, 8), (2, 4))
    y = rng.permutation(np.arange(m) % 2)
    return rng.normal(size=(m, n)), y, rng.uniform(-1, 1, size=n), rng.uniform(0.3, 1)


@gradient_descent.check
def few_steps(rng):
    """Takes a few steps."""
    m, n = draw.sizes(rng, (3, 8), (2, 4))
    X, y, w = rng.normal(size=(m, n)), rng.normal(size=m), rng.normal(size=n)
    return X, y, w, 0.1, int(rng.integers(2, 6))


@ridge.check
def small_fit(rng):
    """Fits a small data set."""
    m, n = draw.sizes(rng, (4, 9), (2, 4))
    return draw.design(rng, m, n), rng.normal(2, 1, size=m), rng.uniform(0.5, 4)


@entropy.check
def few_classes(rng):
    """Works on a few classes."""
    return (rng.permutation(np.r_[0, 1, 2, rng.integers(0, 3, size=rng.integers(2, 8))]),)


@knn_predict.check(trials=5)
def three_neighbours(rng):
    """Votes among three neighbours."""
    m, p = draw.sizes(rng, (7, 12), (3, 6))
    return rng.normal(size=(m, 2)), rng.permutation(np.arange(m) % 2), rng.normal(size=(p, 2)), 3


@move_centroids.check
def full_clusters(rng):
    """Moves each centroid to its mean."""
    m, n, k = draw.sizes(rng, (6, 10), (2, 4), (2, 4))
    return rng.normal(size=(m, n)), rng.permutation(np.arange(m) % k), rng.normal(size=(k, n))


@perceptron_epoch.check(trials=4)
def short_pass(rng):
    """Makes one pass through a few rows."""
    m, n = draw.sizes(rng, (5, 10), (2, 4))
    return rng.normal(size=(m, n)), rng.choice([-1, 1], m), rng.normal(size=n), rng.normal(), 0.5
