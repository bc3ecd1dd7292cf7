import numpy as np

from grader import Assignment, Exercise, draw

assignment = Assignment(order=9, forbid=["sklearn", "statsmodels"])

softmax = Exercise("softmax", points=20)
one_hot = Exercise("one_hot", points=10)
loss = Exercise("cross_entropy", points=20, builds_on=["one_hot"])
gradient = Exercise("softmax_gradient", points=20)
fit = Exercise("fit_softmax", points=20, builds_on=["cross_entropy"])
predict = Exercise("predict_class", points=10, builds_on=["softmax"])


def scores(rng, rows, classes):
    return rng.normal(0, 2, size=draw.sizes(rng, rows, classes))


def labels(rng, m, k):
    """Every class appears, the first most often, and the order is not sorted."""
    y = np.concatenate([np.arange(k), [0], rng.integers(k, size=m - k - 1)])
    y[1:] = rng.permutation(y[1:])
    return np.roll(y, 1) if y[-1] else y


def problem(rng, rows, columns, classes):
    """Scores stay moderate, so that an epsilon in a logarithm makes no difference."""
    m, n, k = draw.sizes(rng, rows, columns, classes)
    return draw.design(rng, m, n), labels(rng, m, k), rng.uniform(-0.9, 0.9, size=(n, k))


def descent(rng, data, steps):
    return *data, float(rng.uniform(0.2, 0.7)), int(rng.integers(*steps))


def contest(rng, rows, columns, classes, offset=0):
    """Rows and weights for which the first class wins somewhere, and so does the last."""
    m, n, k = draw.sizes(rng, rows, columns, classes)
    while True:
        X, W = draw.design(rng, m, n), rng.normal(size=(n, k))
        W[0] += offset  # This moves every score, and keeps their order.
        ranked = np.sort(X @ W)
        if {0, k - 1} <= set((X @ W).argmax(axis=1)) and min(ranked[:, -1] - ranked[:, -2]) > 1e-6:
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


@fit.check(trials=2)
def a_few_steps(rng):
    """Takes a few steps downhill."""
    return descent(rng, problem(rng, (5, 9), (2, 4), (3, 4)), (2, 6))


@predict.check(trials=2)
def three_classes(rng):
    """Chooses one class for each row."""
    return contest(rng, (4, 9), (2, 4), (3, 3))
