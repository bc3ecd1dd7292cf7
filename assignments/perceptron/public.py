from functools import partial

import numpy as np

import grader
from grader import Assignment, draw

assignment = Assignment(order=7, forbid=["sklearn"], given=["Perceptron.__init__"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=3e-6, atol=3e-6)

threshold = Exercise("hard_threshold", points=8)
error = Exercise("error_rate", points=10)
step = Exercise("perceptron_step", points=18)
soft = Exercise("soft_step", points=16)
rate = Exercise("decayed_rate", points=8)
perceptron = Exercise("Perceptron", points=40)


def scores(rng, size):
    """None is zero, and the first two lie just above and just below it."""
    z = rng.normal(0, 2, size=size)
    z.flat[:2] = rng.uniform(0.05, 0.4, size=2) * [1, -1]
    return z


def rows_around(rng, theta, z):
    """Rows whose scores under theta are z, give or take the rounding that keeps them short."""
    X = draw.design(rng, len(z), len(theta))
    X[:, -1] = np.round((z - X[:, :-1] @ theta[:-1]) / theta[-1], 2)
    return X


def weights(rng, n):
    return rng.uniform(0.5, 1.5, size=n) * rng.choice([-1, 1], size=n)


def labelled(rng, rows, columns):
    """Data and weights that get the first row wrong, the second right and a third of the rest."""
    m, n = draw.sizes(rng, rows, columns)
    theta, z = weights(rng, n), scores(rng, m)
    z += 0.02 * np.sign(z)
    wrong = np.arange(m) % 3 == 0
    return rows_around(rng, theta, z), ((z > 0) ^ wrong).astype(int), theta


def one_row(rng, trial, columns, distance):
    """In turn: a missed 1, a missed 0, a right 1 and a right 0."""
    (n,) = draw.sizes(rng, columns)
    label, side = [(1, -1), (0, 1), (1, 1), (0, -1)][trial % 4]
    theta = weights(rng, n)
    (x,) = rows_around(rng, theta, side * rng.uniform(*distance, size=1))
    return x, label, theta, float(rng.uniform(0.5, 0.9))


def training(rng, rows, columns, epochs, soft=False):
    alpha, decay = float(rng.uniform(0.3, 0.9)), float(rng.uniform(0.05, 0.4))
    return *labelled(rng, rows, columns), alpha, decay, *draw.sizes(rng, epochs), soft


def learned_weights(Perceptron, X, y, theta, alpha, decay, epochs, soft):
    model = Perceptron(alpha, decay, epochs, soft)
    model.fit(X, y, theta)
    return model.theta


def weights_and_errors(Perceptron, X, y, theta, alpha, decay, epochs, soft):
    model = Perceptron(alpha, decay, epochs, soft)
    model.fit(X, y, theta)
    return model.theta, np.array(model.errors)


def predictions(Perceptron, X, theta, soft):
    model = Perceptron(1.0, 0.0, 1, soft)
    model.theta = theta
    return model.predict(X)


@threshold.check(trials=2, weight=2)
def a_few_scores(rng):
    """Gives 1 above zero and 0 below it."""
    return (scores(rng, draw.sizes(rng, (3, 8))),)


@error.check(trials=2, weight=2)
def a_few_rows(rng):
    """Gives the fraction of rows in the wrong class."""
    return labelled(rng, (5, 9), (2, 4))


@step.check(weight=2)
def one_step(rng, trial):
    """Corrects the weights after an error, and only then."""
    return one_row(rng, trial, (2, 4), distance=(0.1, 0.4))


@soft.check
def one_soft_step(rng, trial):
    """Moves the weights a little for any row."""
    return one_row(rng, trial, (2, 4), distance=(0.5, 2))


@rate.check(trials=2)
def early_steps(rng):
    """Gives the rate after a few steps."""
    return float(rng.uniform(0.1, 0.9)), float(rng.uniform(0.1, 0.9)), int(rng.integers(2, 10))


@perceptron.check(trials=1, script=learned_weights)
def constant_rate(rng):
    """Learns `theta` in one epoch at a constant rate."""
    X, y, theta, alpha, *_ = training(rng, (4, 8), (2, 3), (1, 1))
    return X, y, theta, alpha, 0.0, 1, False


@perceptron.check(trials=2, script=weights_and_errors)
def several_epochs(rng, trial):
    """Keeps `theta` and `errors` over several epochs at a decaying rate, by either rule."""
    return training(rng, (4, 7), (2, 3), (2, 3), soft=trial % 2 == 1)


@perceptron.check(trials=1, weight=0.5, script=predictions)
def predicts(rng):
    """Predicts a class for each row from `theta`."""
    X, _, theta = labelled(rng, (3, 8), (2, 4))
    return X, theta, False
