import numpy as np

from grader import draw

from .public import (
    error,
    labelled,
    learned_weights,
    one_row,
    perceptron,
    predictions,
    rate,
    scores,
    soft,
    step,
    threshold,
    training,
    weights_and_errors,
)


def with_ties(rng):
    """Whole numbers, so that scores are exact. The first two rows score zero and have label 1."""
    (m,) = draw.sizes(rng, (5, 9))
    X = np.column_stack([np.ones(m, int), rng.integers(-3, 4, size=(m, 2))])
    X[:4, 1:] = [[1, 1], [3, 2], [2, -1], [-1, 2]]
    y = rng.integers(2, size=m)
    y[:4] = [1, 1, 0, 0]
    return X, y, np.array([1.0, 1.0, -2.0]) * int(rng.integers(1, 4))


@threshold.check(trials=1)
def a_table(rng):
    """Works for a table, however close to zero the scores are."""
    return (scores(rng, draw.sizes(rng, (2, 5), (2, 6))) / 1000,)


@threshold.check(trials=2)
def a_number(rng, trial):
    """Works for a single number."""
    return (float(scores(rng, 2)[trial % 2]),)


@threshold.check(trials=1)
def exactly_zero(rng):
    """Gives 1 for a score of exactly zero."""
    return (rng.permutation([0, rng.integers(1, 9), -rng.integers(1, 9)]),)


@error.check(weight=3)
def any_size(rng, trial):
    """Works for any number of rows and features."""
    return labelled(rng, (110, 150) if trial % 3 == 2 else (10, 40), (2, 7))


@error.check(trials=2)
def rows_on_the_boundary(rng):
    """Puts a row with a score of zero in class 1."""
    X, y, theta = with_ties(rng)
    y[X @ theta == 0] = 1
    return X, y, theta


@step.check(trials=6, weight=3)
def any_row(rng, trial):
    """Updates every weight from one prediction, for any number of features."""
    return one_row(rng, trial, (3, 8), distance=(0.05, 0.4) if trial < 4 else (2, 9))


@step.check(trials=2)
def on_the_boundary(rng, trial):
    """Predicts 1 when the score is exactly zero."""
    X, _, theta = with_ties(rng)
    return X[1], trial % 2, theta, float(rng.uniform(0.2, 0.9))


@soft.check(trials=4, weight=2)
def any_soft_step(rng, trial):
    """Works for both labels, on both sides of the boundary."""
    return one_row(rng, trial, (3, 8), distance=(0.2, 4))


@rate.check(trials=4, weight=2)
def any_step(rng, trial):
    """Works at the first step, after thousands, and with no decay."""
    alpha, decay = float(rng.uniform(0.1, 2)), float(rng.uniform(0.001, 0.1))
    t = int(rng.integers(2000, 9000))
    return [(alpha, decay, t), (alpha, decay, 0), (alpha, 0.0, t), (alpha, decay, 7)][trial % 4]


@perceptron.check(trials=2, weight=2, script=learned_weights)
def hard_rule(rng):
    """Learns `theta` by the perceptron rule at a decaying rate."""
    return training(rng, (13, 18), (2, 4), (2, 3))


@perceptron.check(trials=1, weight=1.5, script=learned_weights)
def soft_rule(rng):
    """Learns `theta` by the soft rule."""
    return training(rng, (6, 10), (3, 5), (2, 3), soft=True)


@perceptron.check(trials=2, script=weights_and_errors)
def error_curve(rng, trial):
    """Records the error rate after each epoch, even once it is zero."""
    X, y, theta, *settings = training(rng, (7, 12), (2, 4), (3, 4))
    if trial % 2 == 0:
        X[-1], y[-1] = X[-2], 1 - y[-2]  # No line gets both right, so errors remain.
        return X, y, theta, *settings
    # The classes lie far apart and the start is backwards, so one step mends every error.
    side = 2 * y - 1
    X[:, 1] = side * rng.uniform(8, 10, size=len(y))
    return X, y, -0.5 * np.eye(len(theta))[1], *settings


@perceptron.check(trials=2, script=predictions)
def predicts_by_either_rule(rng, trial):
    """Predicts 0 or 1, whichever rule trains."""
    X, _, theta = labelled(rng, (5, 30), (2, 6))
    return X, theta, trial % 2 == 0


def fitted_twice(Perceptron, X, y, theta, alpha, decay, epochs, soft):
    model = Perceptron(alpha, decay, epochs, soft)
    model.fit(X[:3], 1 - y[:3], -theta)
    model.fit(X, y, theta)
    return model.theta, np.array(model.errors), model.predict(X[1:])


@perceptron.check(trials=1, weight=0.5, script=fitted_twice)
def second_fit(rng):
    """Starts from the given theta when `fit` is called again."""
    return training(rng, (6, 9), (2, 4), (2, 2))


def predicts_then_fits(Perceptron, X, y, theta, alpha):
    model = Perceptron(alpha, 0.0, 1, False)
    model.theta = theta
    before = model.predict(X)
    model.fit(X, y, theta)
    return before, model.theta


@perceptron.check(trials=1, weight=0.5, script=predicts_then_fits)
def ties(rng):
    """Treats a score of exactly zero as class 1, in `fit` and in `predict`."""
    return *with_ties(rng), 0.5
