"""Generalised linear models: one method for numbers, yes-or-no answers and counts.

`family` is "gaussian" (with variance 1), "bernoulli" or "poisson". X is (m, n), and its first
column is already ones. y is (m,) and theta is (n,). No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def natural_parameter(family: str, mean: Array | float) -> Array | float:
    """Return the natural parameter eta that goes with each mean, in the shape of `mean`.

    `mean` is a number or an array of any shape. A Bernoulli mean lies between 0.03 and 0.97,
    and a Poisson mean is above 0.
    """
    raise NotImplementedError


def mean_response(family: str, eta: Array) -> Array:
    """Return the mean E[y] that goes with each natural parameter, in the shape of eta.

    eta is a single number or an array of any shape. A Bernoulli eta lies between -3.5 and 3.5,
    a Poisson one between -20 and 20, and a Gaussian one between -100 and 100.
    """
    raise NotImplementedError


def log_partition(family: str, eta: Array) -> Array:
    """Return A(eta) for each natural parameter, in the shape of eta.

    eta is a single number or an array, as in mean_response.
    Use the handout's A, with no constant added.
    """
    raise NotImplementedError


def log_likelihood(family: str, X: Array, y: Array, theta: Array) -> float:
    """Return the mean, over the rows, of y eta - A(eta), where eta is X theta.

    Leave out the term ln b(y), which does not depend on theta.
    """
    raise NotImplementedError


def glm_gradient(family: str, X: Array, y: Array, theta: Array) -> Array:
    """Return the gradient of log_likelihood with respect to theta, of shape (n,)."""
    raise NotImplementedError


def fit_glm(family: str, X: Array, y: Array) -> Array:
    """Return the theta that maximises log_likelihood, of shape (n,), by any method.

    Each entry must be within 0.007 of the best value. In the checks a maximum always exists, the
    features are standardized, and counts are below 20 with a mean below 2.
    """
    raise NotImplementedError


def poisson_deviance(y: Array, mu: Array) -> float:
    """Return twice the sum of y ln(y / mu) - (y - mu).

    y holds m counts, which may be stored as integers, and mu holds m positive means. A count may
    be zero, and then y ln(y / mu) is taken to be 0.
    """
    raise NotImplementedError
