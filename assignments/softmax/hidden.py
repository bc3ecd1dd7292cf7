import numpy as np

from grader import draw

from .public import (
    contest,
    descent,
    fit,
    gradient,
    labels,
    loss,
    one_hot,
    predict,
    problem,
    scores,
    softmax,
)


def without_a_class(rng, trial):
    """The last class is absent, or else the first."""
    return problem(rng, (6, 20), (2, 5), (3, 5), absent=trial % 2 - 1)


@softmax.check(weight=3)
def any_shape(rng, trial):
    """Works for any number of rows and classes."""
    if trial % 3 == 0:
        return (scores(rng, (4, 30), (2, 12)),)
    (k,) = draw.sizes(rng, (3, 6))
    return (rng.normal(0, 2, size=(k if trial % 3 == 1 else 1, k)),)


@softmax.check(trials=1, weight=0.5)
def whole_scores(rng):
    """Keeps the fractions when the scores are integers."""
    Z = rng.integers(-3, 4, size=draw.sizes(rng, (2, 6), (3, 5)))
    Z[0, :2] = 4, -4
    return (Z,)


@softmax.check(trials=2)
def distant_scores(rng, trial):
    """Stays right when scores lie thousands apart."""
    Z = scores(rng, (3, 6), (4, 7))
    if trial % 2:
        Z[:, rng.integers(Z.shape[1])] -= 9000
        Z[0, rng.integers(Z.shape[1])] += 3000
    else:
        Z[:2] += [[2000], [-3000]]
    return (Z,)


@one_hot.check(trials=2, weight=2)
def any_size(rng, trial):
    """Works for any number of labels and classes."""
    m, k = draw.sizes(rng, (14, 40), (11, 12) if trial % 2 else (2, 2))
    return labels(rng, m, k), k


@one_hot.check(trials=3)
def absent_column(rng, trial):
    """Keeps a column for a class that is absent."""
    m, k = draw.sizes(rng, (6, 12), (3, 5))
    if trial % 3 == 2:
        return np.array([k - 2]), k
    return labels(rng, m, k - 1) + trial % 3, k


@loss.check(weight=3)
@gradient.check(weight=3)
def any_problem(rng, trial):
    """Works for any number of rows, features and classes."""
    rows, columns, classes = [
        ((8, 40), (3, 6), (4, 6)),
        ((3, 4), (5, 7), (2, 2)),
        ((110, 150), (2, 4), (11, 12)),
    ][trial % 3]
    return problem(rng, rows, columns, classes)


@loss.check(trials=2, weight=1.1)
@gradient.check(trials=2, weight=1.1)
def absent_class(rng, trial):
    """Works when a class is absent from y."""
    return without_a_class(rng, trial)


@fit.check(trials=2, weight=3)
def any_descent(rng, trial):
    """Follows the start, the learning rate and the number of steps."""
    if trial % 2:
        return descent(rng, problem(rng, (5, 12), (3, 4), (2, 2)), (2, 5))
    return descent(rng, problem(rng, (8, 40), (3, 6), (4, 6)), (11, 16))


@fit.check(trials=1, weight=0.55)
def absent_in_training(rng):
    """Works when a class is absent from y."""
    return descent(rng, without_a_class(rng, 0), (2, 4))


@predict.check(weight=3)
def any_classes(rng, trial):
    """Works for any number of classes."""
    return contest(rng, (20, 50), (3, 6), [(4, 6), (2, 2), (7, 12)][trial % 3], offset=42)


@predict.check(trials=1)
def negative_scores(rng):
    """Works when all the scores are negative."""
    return contest(rng, (6, 20), (2, 4), (3, 5), offset=-42)
