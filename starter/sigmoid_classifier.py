"""Logistic regression: a classifier for two classes, built on the sigmoid.

X is (m, n), and its first column is already ones. y is (m,) and holds 0.0 and 1.0. theta is (n,).
No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def sigmoid(z: Array | float) -> Array:
    """Return 1 / (1 + e^-z) for each entry of z, in the shape of z.

    z is a number or an array of any shape, and may hold integers. The result must be accurate from
    -1000 to 1000: the error may be 1e-6 * (1 + abs(true value)).
    An overflow warning loses no points if the values are right.
    """
    raise NotImplementedError


def log_sigmoid(z: Array | float) -> Array:
    """Return the natural logarithm of sigmoid(z) for each entry of z, in the shape of z.

    z and the accuracy are as in sigmoid. The result must be finite from -1000 to 1000, although
    sigmoid(-1000) rounds to zero.
    """
    raise NotImplementedError


def logistic_cost(X: Array, y: Array, theta: Array, lam: float) -> float:
    """Return the mean cross-entropy, plus lam / (2m) times the sum of the squares of theta[1:].

    The probability of class 1 is sigmoid(X theta). theta[0] is not penalised, and lam may be 0.
    """
    raise NotImplementedError


def logistic_gradient(X: Array, y: Array, theta: Array, lam: float) -> Array:
    """Return the gradient of logistic_cost with respect to theta, of shape (n,)."""
    raise NotImplementedError


def classify(X: Array, theta: Array) -> NDArray[np.int64]:
    """Return m labels: 1 where the probability of class 1 is at least one half, and else 0."""
    raise NotImplementedError


def fit_logistic(
    X: Array, y: Array, theta: Array, alpha: float, iterations: int, lam: float
) -> Array:
    """Return theta after exactly `iterations` steps of batch gradient descent on logistic_cost.

    Start from the given theta, and use the learning rate alpha. Return theta alone, as (n,).
    """
    raise NotImplementedError
