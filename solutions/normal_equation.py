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
    return np.column_stack([np.ones(len(X)), X])


def normal_equation(X: Array, y: Array) -> Array:
    """Return the theta, of shape (n,), that makes ||X theta - y||^2 smallest.

    X is (m, n), and its first column is already ones. y is (m,).
    The columns of X are independent (so m >= n), and not close to dependent.
    """
    # With X = QR, the equation X'X theta = X'y becomes R theta = Q'y.
    # Forming X'X would square the condition number, and lose digits on hard data.
    Q, R = np.linalg.qr(X)
    return np.asarray(np.linalg.solve(R, Q.T @ y), dtype=float)


def min_norm_solution(X: Array, y: Array) -> Array:
    """Of all the theta that make ||X theta - y||^2 smallest, return the shortest. It is (n,).

    X is (m, n), and its first column is already ones. y is (m,).
    X may have more rows than columns or fewer, and its columns or its rows may be dependent.
    The length is the Euclidean norm of the whole of theta, theta[0] included.
    """
    return np.asarray(np.linalg.lstsq(X, y, rcond=None)[0], dtype=float)


def ridge(X: Array, y: Array, lam: float) -> Array:
    """Return the theta, of shape (n,), that makes ||X theta - y||^2 + lam ||theta[1:]||^2 smallest.

    X is (m, n), and its first column is already ones. y is (m,).
    theta[0] is not penalised, and nothing is divided by m.
    When lam > 0, X may be wide or have dependent columns. When lam is 0, they are independent.
    """
    penalty = lam * np.eye(X.shape[1])
    penalty[0, 0] = 0
    return np.asarray(np.linalg.solve(X.T @ X + penalty, X.T @ y), dtype=float)
