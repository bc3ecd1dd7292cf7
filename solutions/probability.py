"""Probability: averages, information and likelihood.

No function may change its arguments, apart from drawing from a random generator.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Function = Callable[[Array], Array]

_STRIPS = 1000


def expectation(values: Array, p: Array) -> float:
    """Return the expected value of a variable that equals values[i] with probability p[i].

    Both are (k,), and p adds up to 1.
    """
    return float(np.sum(p * values))


def variance(values: Array, p: Array) -> float:
    """Return the variance of a variable that equals values[i] with probability p[i].

    Both are (k,), and p adds up to 1.
    """
    return expectation((values - expectation(values, p)) ** 2, p)


def density_moments(density: Function, low: float, high: float) -> tuple[float, float]:
    """Return (mean, variance) of a continuous variable, by any method.

    Each may be off by 1%, and the variance by a further 0.002 times the square of the mean.
    The variable lies between low and high, where its density is smooth and has an area of 1.
    In the checks, neither the mean nor the variance is 0.
    density takes a number or an array. Dividing the interval into 1000 pieces is enough.
    """
    width = (high - low) / _STRIPS
    midpoints = low + width * (np.arange(_STRIPS) + 0.5)
    p = density(midpoints) * width
    return expectation(midpoints, p), variance(midpoints, p)


def monte_carlo(f: Function, low: float, high: float, n: int, rng: np.random.Generator) -> float:
    """Return a Monte Carlo estimate of the integral of f from low to high.

    Evaluate f at exactly n points, drawn independently and uniformly from the interval. Take all
    randomness from rng, so that each call gets new points. f takes a number or an array.
    """
    points = rng.uniform(low, high, size=n)
    return float((high - low) * np.mean(f(points)))


def entropy(p: Array) -> float:
    """Return the entropy of the distribution p, of shape (k,), in bits.

    An outcome whose probability is 0 adds nothing.
    """
    possible = p[p > 0]
    return float(-np.sum(possible * np.log2(possible)))


def cross_entropy(p: Array, q: Array) -> float:
    """Return the cross-entropy, in bits, when outcomes follow p and the model predicts q.

    Both are (k,). An outcome with p = 0 adds nothing, even if q = 0 too. Elsewhere q is above 0.
    """
    possible = p > 0
    return float(-np.sum(p[possible] * np.log2(q[possible])))


def gaussian_log_likelihood(x: Array, mean: float, var: float) -> float:
    """Return the natural logarithm of the likelihood of the sample x under a Gaussian.

    x is (m,) and may hold thousands of values. var is the variance. The result is a sum over the
    values, not a mean, and includes every constant.
    """
    return float(-np.sum(np.log(2 * np.pi * var) + (x - mean) ** 2 / var) / 2)


def fit_gaussian(x: Array) -> tuple[float, float]:
    """Return (mean, variance) of the Gaussian with the maximum likelihood for x, of shape (m,)."""
    mean = np.mean(x)
    return float(mean), float(np.mean((x - mean) ** 2))


def fit_categorical(outcomes: NDArray[np.intp], k: int) -> Array:
    """Return the k probabilities with the maximum likelihood for the outcomes, of shape (m,).

    Each outcome is an integer from 0 to k - 1. One that never occurs gets a probability of 0.
    """
    return np.bincount(outcomes, minlength=k) / len(outcomes)
