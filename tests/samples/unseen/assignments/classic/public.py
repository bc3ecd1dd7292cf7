import numpy as np

from grader import Exercise, draw

names = """ridge_fit linear_descent logistic_cost logistic_gradient assign_clusters move_centroids
pca_reconstruct anomaly_density information_gain bernoulli_nb_fit cross_val_mse adaboost_round"""
ridge, descent, cost, gradient, assign, move, pca, density, gain, bayes, cv, boost = (
    Exercise(name, points=10) for name in names.split()
)


@ridge.check(trials=4)
def regression(rng):
    """Finds the weights."""
    m, n = draw.sizes(rng, (5, 10), (2, 4))
    return draw.design(rng, m, n), rng.normal(2, 1, m), rng.uniform(0.5, 3)


@descent.check(trials=4)
def a_few_steps(rng):
    """Takes a few steps."""
    m, n = draw.sizes(rng, (4, 9), (2, 4))
    return draw.design(rng, m, n), rng.normal(size=m), rng.normal(size=n), rng.uniform(0.1, 0.3), int(rng.integers(2, 7))


@gradient.check(trials=4)
def two_classes(rng):
    """Works on two classes."""
    m, n = draw.sizes(rng, (4, 9), (2, 4))
    return rng.normal(size=(m, n)), rng.permutation(np.arange(m) % 2), rng.normal(size=n), rng.normal()


@cost.check(trials=4)
def with_a_penalty(rng):
    """Gives the regularised cost."""
    return *two_classes(rng), rng.uniform(0.5, 3)


@assign.check(trials=5)
def points(rng):
    """Finds the nearest centroid."""
    m, n, k = draw.sizes(rng, (7, 15), (2, 4), (3, 5))
    return rng.normal(0, 2, (m, n)), rng.normal(0, 2, (k, n))


@move.check(trials=4)
def clusters(rng):
    """Moves each centroid."""
    X, centroids = points(rng)
    return X, rng.permutation(np.arange(len(X)) % len(centroids)), centroids


@pca.check(trials=4)
def cloud(rng):
    """Rebuilds the data."""
    m, n = draw.sizes(rng, (6, 10), (3, 5))
    return rng.normal(2, 1.5, (m, n)), int(rng.integers(1, n))


@density.check(trials=4)
def new_rows(rng):
    """Gives the densities."""
    m, r, n = draw.sizes(rng, (6, 12), (3, 5), (2, 3))
    return rng.normal(1, 1.5, (m, n)), rng.normal(1, 1, (r, n))


@gain.check(trials=5)
def a_split(rng):
    """Scores a split."""
    m = rng.integers(8, 15)
    return rng.permutation(m).astype(float), rng.integers(0, 3, m), float(rng.integers(2, m - 2))


@bayes.check(trials=4)
def binary_features(rng):
    """Estimates the probabilities."""
    m, n, k = draw.sizes(rng, (7, 14), (3, 5), (2, 4))
    return rng.integers(0, 2, (m, n)), rng.permutation(np.arange(m) % k), k, rng.uniform(0.5, 2)


@cv.check(trials=4)
def folds(rng):
    """Scores each fold."""
    k, size = draw.sizes(rng, (3, 5), (2, 4))
    return rng.normal(size=(k * size, 2)), rng.normal(size=k * size), k


@boost.check(trials=4)
def a_weak_learner(rng):
    """Reweights the examples."""
    m = rng.integers(5, 10)
    w, y = rng.uniform(1, 3, m), rng.choice([-1, 1], m)
    pred = y.copy()
    pred[rng.choice(m, 2, replace=False)] *= -1
    return w / w.sum(), y, pred
