from functools import partial

import numpy as np

import grader
from grader import Assignment, draw

from . import solution

assignment = Assignment(order=9, forbid=["sklearn", "statsmodels"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=1e-5, atol=1e-5)

softmax = Exercise("softmax", points=20)
one_hot = Exercise("one_hot", points=10)
loss = Exercise("cross_entropy", points=20, builds_on=["one_hot"])
gradient = Exercise("softmax_gradient", points=20)
fit = Exercise("fit_softmax", points=20, builds_on=["cross_entropy"])
predict = Exercise("predict_class", points=10, builds_on=["softmax"])


def scores(rng, rows, classes):
    """In eighths, which float32 still holds exactly when thousands are added."""
    return np.round(8 * rng.normal(0, 2, size=draw.sizes(rng, rows, classes))) / 8


def labels(rng, m, k):
    """Every class appears, the first most often, and the order is not sorted."""
    y = np.concatenate([np.arange(k), [0], rng.integers(k, size=m - k - 1)])
    y[1:] = rng.permutation(y[1:])
    return np.roll(y, 1) if y[-1] else y


def problem(rng, rows, columns, classes, absent=None):
    """`absent` is a class that no row has: 0 for the first, or -1 for the last."""
    m, n, k = draw.sizes(rng, rows, columns, classes)
    y = labels(rng, m, k) if absent is None else labels(rng, m, k - 1) + (absent == 0)
    while True:
        X, W = draw.design(rng, m, n), rng.uniform(-0.9, 0.9, size=(n, k))
        if is_fair_to_epsilons(X, y, W):
            return X, y, W


def is_fair_to_epsilons(X, y, W):
    """An epsilon of 1e-6 in the logarithm stays within the tolerance, and one of 1e-5 does not."""
    p = solution.softmax(X @ W)[np.arange(len(y)), y]
    return 1.2 < np.mean(1 / p) / (1 - np.mean(np.log(p))) < 7 and p.min() > 0.002


def far_from_zero(rng, trial, limit=49.9):
    """Moving every score by the same amount leaves the probabilities as they were."""
    X, y, W = problem(rng, (5, 9), (2, 4), (3, 4))
    W[0] += np.trunc(limit - (X @ W).max()) if trial % 2 else np.trunc(-limit - (X @ W).min())
    return X, y, W


def descent(rng, data, steps):
    return *data, float(rng.uniform(0.2, 0.7)), int(rng.integers(*steps))


def contest(rng, rows, columns, classes, offset=0):
    """Rows and weights for which the first class wins somewhere, and so does the last."""
    m, n, k = draw.sizes(rng, rows, columns, classes)
    while True:
        X, W = draw.design(rng, m, n), rng.normal(size=(n, k))
        W[0] += offset  # This moves every score, and keeps their order.
        ranked = np.sort(X @ W)
        is_clear = min(ranked[:, -1] - ranked[:, -2]) > 1e-3 and abs(ranked).max() < 50
        if is_clear and {0, k - 1} <= set((X @ W).argmax(axis=1)):
            return X, W


@softmax.check(trials=2)
def small_scores(rng):
    """Turns each row into probabilities."""
    return (scores(rng, (2, 6), (3, 5)),)


@softmax.check(trials=1, weight=0.5)
def large_scores(rng):
    """Stays right when rows lie far above or below zero."""
    Z = scores(rng, (2, 6), (3, 5))
    Z[:2] += [[1000], [-1000]]
    return (Z,)


@one_hot.check(trials=1)
def every_class(rng):
    """Puts a 1 in the column of each label."""
    m, k = draw.sizes(rng, (5, 9), (3, 4))
    return labels(rng, m, k), k


@one_hot.check(trials=1, weight=0.5)
def last_class_absent(rng):
    """Has k columns, even when the last class is absent."""
    m, k = draw.sizes(rng, (4, 9), (3, 4))
    return labels(rng, m, k - 1), k


@loss.check(trials=2)
def small_loss(rng):
    """Gives the mean loss on a small data set."""
    return problem(rng, (5, 9), (2, 4), (3, 4))


@gradient.check(trials=2)
def small_gradient(rng):
    """Gives the gradient on a small data set."""
    return problem(rng, (5, 9), (2, 4), (3, 4))


@loss.check(trials=2, weight=0.25)
@gradient.check(trials=2, weight=0.25)
def low_and_high_scores(rng, trial):
    """Stays right for scores near -50 and 50."""
    return far_from_zero(rng, trial)


@fit.check(trials=2)
def a_few_steps(rng):
    """Takes a few steps downhill."""
    return descent(rng, problem(rng, (5, 9), (2, 4), (3, 4)), (2, 6))


@fit.check(trials=2, weight=0.25)
def steps_at_low_and_high_scores(rng, trial):
    """Stays right when the scores start near -50 and 50."""
    return descent(rng, far_from_zero(rng, trial, limit=46), (2, 4))


@predict.check
def three_classes(rng, trial):
    """Chooses one class for each row."""
    return contest(rng, (4, 9), (2, 4), (3, 3), offset=[0, 42, -42][trial % 3])
