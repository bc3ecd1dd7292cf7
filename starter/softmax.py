"""Softmax regression: one probability for each of k classes.

X is (m, n), and its first column is already ones. y is (m,) and holds integers from 0 to k - 1.
W is (n, k), with one column for each class. No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.int64]


def softmax(Z: Array) -> Array:
    """Turn each row of the (m, k) scores Z into k probabilities, and return them as (m, k).

    Z may hold integers. The result must stay right when scores are in the thousands, and when
    they lie thousands apart, whether in one row or in different rows.
    """
    raise NotImplementedError


def one_hot(y: Labels, k: int) -> Array:
    """Return an (m, k) array whose row i is 1 in column y[i] and 0 elsewhere.

    Some of the k classes may be absent from y.
    """
    raise NotImplementedError


def cross_entropy(X: Array, y: Labels, W: Array) -> float:
    """Return the mean, over the rows, of -ln(the probability given to the true class).

    The scores are X W. There is no penalty. Some classes may be absent from y.
    """
    raise NotImplementedError


def softmax_gradient(X: Array, y: Labels, W: Array) -> Array:
    """Return the gradient of cross_entropy with respect to W, of shape (n, k).

    Some classes may be absent from y.
    """
    raise NotImplementedError


def fit_softmax(X: Array, y: Labels, W: Array, alpha: float, iterations: int) -> Array:
    """Return the (n, k) weights after exactly `iterations` steps of batch gradient descent.

    Start from W, and use the learning rate alpha. Return the weights alone.
    """
    raise NotImplementedError


def predict_class(X: Array, W: Array) -> Labels:
    """Return the most probable class of each row of X: m integers from 0 to k - 1.

    In the checks, two classes never tie.
    """
    raise NotImplementedError
