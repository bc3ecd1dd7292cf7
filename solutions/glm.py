"""Generalised linear models: one method for numbers, yes-or-no answers and counts.

`family` is "gaussian" (with variance 1), "bernoulli" or "poisson". X is (m, n), and its first
column is already ones. y is (m,) and theta is (n,). No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_NEWTON_STEPS = 1000
_SETTLED = 1e-10


def natural_parameter(family: str, mean: Array | float) -> Array | float:
    """Return the natural parameter eta that goes with each mean, in the shape of `mean`.

    `mean` is a number or an array of any shape. A Bernoulli mean lies between 0.03 and 0.97,
    and a Poisson mean is above 0.
    """
    if family == "bernoulli":
        return np.log(mean / (1 - mean))
    if family == "poisson":
        return np.log(mean)
    return mean


def mean_response(family: str, eta: Array) -> Array:
    """Return the mean E[y] that goes with each natural parameter, in the shape of eta.

    eta is a single number or an array of any shape. A Bernoulli eta lies between -3.5 and 3.5,
    a Poisson one between -20 and 20, and a Gaussian one between -100 and 100.
    """
    if family == "bernoulli":
        probability: Array = 1 / (1 + np.exp(-eta))
        return probability
    if family == "poisson":
        return np.exp(eta)
    return eta


def log_partition(family: str, eta: Array) -> Array:
    """Return A(eta) for each natural parameter, in the shape of eta.

    eta is a single number or an array, as in mean_response.
    Use the handout's A, with no constant added.
    """
    if family == "bernoulli":
        return np.log1p(np.exp(eta))
    if family == "poisson":
        return np.exp(eta)
    return eta**2 / 2


def log_likelihood(family: str, X: Array, y: Array, theta: Array) -> float:
    """Return the mean, over the rows, of y eta - A(eta), where eta is X theta.

    Leave out the term ln b(y), which does not depend on theta.
    """
    eta = X @ theta
    return float(np.mean(y * eta - log_partition(family, eta)))


def glm_gradient(family: str, X: Array, y: Array, theta: Array) -> Array:
    """Return the gradient of log_likelihood with respect to theta, of shape (n,)."""
    return X.T @ (y - mean_response(family, X @ theta)) / len(y)


def fit_glm(family: str, X: Array, y: Array) -> Array:
    """Return the theta that maximises log_likelihood, of shape (n,), by any method.

    Each entry must be within 0.007 of the best value. In the checks a maximum always exists, the
    features are standardized, and counts are below 20 with a mean below 2.
    """
    # Newton's method, from the best model that has only an intercept.
    theta = np.zeros_like(X[0], dtype=float)
    theta[0] = natural_parameter(family, float(np.mean(y)))
    for _ in range(_NEWTON_STEPS):
        variances = _variance(family, mean_response(family, X @ theta))
        curvature = X.T @ np.diag(variances) @ X / len(y)
        step = np.linalg.solve(curvature, glm_gradient(family, X, y, theta))
        theta += step
        if np.linalg.norm(step) < _SETTLED:
            break
    return theta


def poisson_deviance(y: Array, mu: Array) -> float:
    """Return twice the sum of y ln(y / mu) - (y - mu).

    y holds m counts, which may be stored as integers, and mu holds m positive means. A count may
    be zero, and then y ln(y / mu) is taken to be 0.
    """
    seen = y > 0
    return float(2 * (y[seen] @ np.log(y[seen] / mu[seen]) - np.sum(y - mu)))


def _variance(family: str, mean: Array) -> Array:
    if family == "bernoulli":
        return mean * (1 - mean)
    if family == "poisson":
        return mean
    return np.ones_like(mean)
