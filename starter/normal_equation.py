"""The normal equation: the least-squares fit in one step, with no learning rate.

Every array holds floats. No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def add_intercept(X: Array) -> Array:
    """Return X with a new first column of ones.

    X is (m, n), and has no column of ones yet. The result is (m, n + 1).
    """
    raise NotImplementedError


def normal_equation(X: Array, y: Array) -> Array:
    """Return the theta, of shape (n,), that makes ||X theta - y||^2 smallest.

    X is (m, n), and its first column is already ones. y is (m,).
    The columns of X are independent (so m >= n), and not close to dependent.
    """
    raise NotImplementedError


def min_norm_solution(X: Array, y: Array) -> Array:
    """Of all the theta that make ||X theta - y||^2 smallest, return the shortest. It is (n,).

    X is (m, n), and its first column is already ones. y is (m,).
    X may have more rows than columns or fewer, and its columns or its rows may be dependent.
    The length is the Euclidean norm of the whole of theta, theta[0] included.
    """
    raise NotImplementedError


def ridge(X: Array, y: Array, lam: float) -> Array:
    """Return the theta, of shape (n,), that makes ||X theta - y||^2 + lam ||theta[1:]||^2 smallest.

    X is (m, n), and its first column is already ones. y is (m,).
    theta[0] is not penalised, and nothing is divided by m.
    When lam > 0, X may be wide or have dependent columns. When lam is 0, they are independent.
    """
    raise NotImplementedError
