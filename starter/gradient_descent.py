"""Gradient descent: find the best parameters by taking small steps downhill.

The cost is J(theta) = sum((X theta - y)^2) / 2m. Every array but `order` holds floats.
No function may change its arguments.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]


def gradient(X: Array, y: Array, theta: Array) -> Array:
    """Return the gradient of the cost J at theta, of shape (n,).

    X is (m, n), and its first column is already ones. y is (m,) and theta is (n,).
    """
    raise NotImplementedError


def gradient_descent(
    X: Array, y: Array, theta: Array, alpha: float, iterations: int
) -> tuple[Array, Array]:
    """Take exactly `iterations` steps from theta at the rate alpha. Return (theta, history).

    Each step uses all the rows, and moves all the parameters at the same time.
    history has one entry for each step: history[i] is the cost J after step i + 1.
    """
    raise NotImplementedError


def standardize(X: Array) -> tuple[Array, Array, Array]:
    """Return (Z, mean, std), where each column of Z has mean 0 and standard deviation 1.

    X is (m, n), with no column of ones and no constant column. Z is (m, n).
    mean and std are (n,), and describe the columns of X.
    std is the population standard deviation: its variance divides by m, not by m - 1.
    """
    raise NotImplementedError


def minimize(
    grad: Callable[[Array], Array], start: Array, alpha: float, eps: float, max_steps: int
) -> tuple[Array, int]:
    """Descend from start at the rate alpha. Return (x, steps): the last point and the steps taken.

    start is (n,), and grad(x) returns the gradient at x, also (n,).
    Before each step, the first one too, stop if the Euclidean norm of grad(x) is
    less than or equal to eps, or if max_steps steps have been taken.
    """
    raise NotImplementedError


def sgd(X: Array, y: Array, theta: Array, alpha: float, order: Indices, batch_size: int) -> Array:
    """Return theta after one pass over the rows, with one step for each batch.

    order is (m,) and holds each row number once. The batches are its consecutive slices of
    batch_size entries. The last batch may be shorter, and it gets a step too.
    Each step has the rate alpha, and uses the mean gradient of the rows in its batch.
    """
    raise NotImplementedError
