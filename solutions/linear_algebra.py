"""Linear algebra: the vectors and matrices that the rest of the course is written in.

The handout lists the shortcuts that each exercise forbids. An array may hold whole numbers
(an integer dtype) or floats. No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def inner_product(u: Array, v: Array) -> float:
    """Return the sum of u[i] * v[i] over every i. Both are (n,).

    Write it from the definition, without `@`, np.dot or their relatives.
    """
    return float(np.sum(u * v))


def matrix_vector(A: Array, x: Array) -> Array:
    """Return the product A x, of shape (m,). A is (m, n) and x is (n,).

    Write it from the definition, without `@`, np.dot or their relatives.
    """
    return np.array([inner_product(row, x) for row in A])


def matrix_product(A: Array, B: Array) -> Array:
    """Return the product A B, of shape (m, k). A is (m, n) and B is (n, k).

    Write it from the definition, without `@`, np.dot or their relatives.
    """
    return np.column_stack([matrix_vector(A, column) for column in B.T])


def identity_matrix(n: int) -> Array:
    """Return the (n, n) matrix I for which I x = x, whatever x is. n is 1 or more.

    Build it without np.eye or np.identity.
    """
    return np.array([[i == j for j in range(n)] for i in range(n)], dtype=float)


def inverse(A: Array) -> Array:
    """Return the inverse of the (2, 2) matrix A. If A is singular, raise ValueError.

    In the checks, a determinant is either exactly 0 or at least 0.001 away from 0.
    Use the formula, and none of NumPy's functions that invert or solve.
    """
    (a, b), (c, d) = A
    determinant = a * d - b * c
    if determinant == 0:
        raise ValueError("A singular matrix has no inverse.")
    return np.asarray(np.array([[d, -b], [-c, a]]) / determinant)


def vector_norm(x: Array, p: float) -> float:
    """Return the p-norm of x, which is (n,).

    p is any number from 1 upwards, whole or not, or it is np.inf.
    Write it from the definition, without np.linalg.
    """
    if p == np.inf:
        return float(np.max(np.abs(x)))
    return float(np.sum(np.abs(x) ** p) ** (1 / p))


def predict_all(X: Array, thetas: Array) -> Array:
    """Return the predictions of k hypotheses for m examples, in an array of shape (m, k).

    X is (m, n), with one example in each row and no column of ones.
    thetas is (k, n + 1), with one hypothesis in each row: its intercept, then its n weights.
    Entry [i, j] is the prediction of hypothesis j for example i. Here you may use `@`.
    """
    with_ones: Array = np.column_stack([np.ones(len(X)), X])
    return with_ones @ thetas.T
