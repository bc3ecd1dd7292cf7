"""Cost functions: how far a model's predictions are from the truth.

No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def predict(X: Array, theta: Array) -> Array:
    """Return the prediction for each row of X: the product X theta, of shape (m,).

    X is (m, n), and its first column is already ones. theta is (n,).
    """
    return X @ theta


def compute_cost(X: Array, y: Array, theta: Array) -> float:
    """Return the sum of the squared errors of the predictions, divided by 2m.

    X is (m, n) with a first column of ones, y is (m,) and theta is (n,).
    """
    errors = predict(X, theta) - y
    return float(np.sum(errors**2) / (2 * len(y)))


def zero_one_loss(y: Array, y_hat: Array) -> float:
    """Return the fraction of the labels in y_hat that differ from those in y.

    Both are (m,). Labels are whole numbers, and there may be any number of classes.
    """
    return float(np.mean(y != y_hat))


def absolute_loss(y: Array, y_hat: Array) -> float:
    """Return the mean of |y - y_hat|. Both are (m,)."""
    return float(np.mean(np.abs(y - y_hat)))


def squared_loss(y: Array, y_hat: Array) -> float:
    """Return the mean of (y - y_hat)^2, with no half. Both are (m,)."""
    return float(np.mean((y - y_hat) ** 2))


def cost_surface(x: Array, y: Array, intercepts: Array, slopes: Array) -> Array:
    """Return the cost of each line, in an array of shape (len(intercepts), len(slopes)).

    Entry [i, j] is the cost, as in compute_cost, of the line intercepts[i] + slopes[j] * x.
    x is one feature of shape (m,), with no column of ones, and y is (m,).
    intercepts and slopes are flat arrays, and they may hold whole numbers.
    """
    X = np.column_stack([np.ones(len(x)), x])
    return np.array([[compute_cost(X, y, np.array([a, b])) for b in slopes] for a in intercepts])
