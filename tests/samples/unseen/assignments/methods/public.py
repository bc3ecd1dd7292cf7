import numpy as np

from grader import Exercise, draw


def points(rng):
    """Works for any sizes."""
    m, n, d = draw.sizes(rng, (3, 8), (3, 8), (2, 5))
    return rng.normal(size=(m, d)), rng.normal(size=(n, d))


def neighbours(rng):
    """Lets the nearest rows vote."""
    m, n = draw.sizes(rng, (5, 9), (8, 14))
    return rng.uniform(0, 9, (m, n)), rng.integers(0, 3, n), int(rng.integers(3, 6))


def classes(rng, trial):
    """Works with and without a penalty."""
    m, d, k = draw.sizes(rng, (5, 12), (2, 6), (3, 5))
    reg = trial % 2 * float(rng.uniform(0.1, 1))
    return rng.normal(size=(d, k)), rng.normal(size=(m, d)), rng.integers(0, k, m), reg


def batch(rng):
    """Normalises a batch."""
    m, d = draw.sizes(rng, (4, 9), (2, 5))
    return rng.normal(1, 2, (m, d)), rng.normal(size=d), rng.normal(size=d), 1e-3


def moments(rng):
    """Takes one step."""
    w, dw, m = rng.normal(size=(3, rng.integers(3, 7)))
    return w, dw, m, rng.uniform(0.1, 1, len(w)), int(rng.integers(1, 9)), rng.uniform(0.01, 0.5)


def layer(rng):
    """Gives the three gradients."""
    m, d, k = draw.sizes(rng, (3, 8), (2, 6), (2, 6))
    return rng.normal(size=(m, k)), rng.normal(size=(m, d)), rng.normal(size=(d, k))


def guesses(rng):
    """Scores some guesses."""
    y, guess = rng.integers(0, 2, (2, rng.integers(10, 40)))
    return np.r_[1, y], np.r_[1, guess]


def cloud(rng):
    """Gives the largest shares."""
    m, d = draw.sizes(rng, (8, 20), (4, 7))
    return rng.normal(2, 1, (m, d)), int(rng.integers(2, 4))


def documents(rng):
    """Smooths the counts."""
    m, n = draw.sizes(rng, (4, 10), (3, 7))
    return rng.integers(0, 5, (m, n)), np.r_[0, 1, rng.integers(0, 2, m - 2)], rng.uniform(0.2, 2)


def powers(rng):
    """Has a column for each power."""
    return rng.normal(size=rng.integers(6, 10)), int(rng.integers(2, 5))


def descent(rng):
    """Takes some steps."""
    m, n = draw.sizes(rng, (5, 12), (2, 4))
    data = draw.design(rng, m, n), rng.normal(size=m), rng.normal(size=n)
    return *data, rng.uniform(0.02, 0.2), int(rng.integers(1, 9))


def node(rng):
    """Works for any number of classes."""
    return (rng.integers(0, rng.integers(2, 5), rng.integers(7, 30)),)


DRAWS = {
    "distances": points,
    "knn_predict": neighbours,
    "hinge_loss": classes,
    "batch_norm": batch,
    "adam_step": moments,
    "dense_backward": layer,
    "f1_score": guesses,
    "explained_variance": cloud,
    "word_probabilities": documents,
    "poly_features": powers,
    "momentum_descent": descent,
    "gini": node,
}
exercises = [Exercise(name, points=10) for name in DRAWS]
for exercise in exercises:
    exercise.check(DRAWS[exercise.name], trials=6)
