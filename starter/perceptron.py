"""The perceptron: a classifier that learns from its errors, one row at a time.

Labels are 0 and 1. No function or method may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def hard_threshold(z: Array | float) -> Array:
    """Return 1 where z is at least 0, and 0 elsewhere. A score of exactly 0 gives 1.

    z is a number or an array of any shape, and the result has the same shape.
    The result may hold integers, floats or booleans.
    """
    raise NotImplementedError


def error_rate(X: Array, y: Array, theta: Array) -> float:
    """Return the fraction of rows whose class, by the hard threshold of X theta, is not y.

    X is (m, n) with a first column of ones, y is (m,) and theta is (n,).
    """
    raise NotImplementedError


def perceptron_step(x: Array, y: float, theta: Array, alpha: float) -> Array:
    """Return the weights, of shape (n,), after the perceptron rule has seen one row.

    x is the row, of shape (n,) and with its leading one. y is its label, theta is (n,) and alpha
    is the learning rate. The prediction is the hard threshold of the row's score.
    If nothing changes, you may return theta itself or a copy.
    """
    raise NotImplementedError


def soft_step(x: Array, y: float, theta: Array, alpha: float) -> Array:
    """Return the weights, of shape (n,), after the soft-threshold rule has seen one row.

    The arguments are as in perceptron_step. The prediction is h = 1 / (1 + exp(-score)), and the
    step has the extra factor h (1 - h).
    """
    raise NotImplementedError


def decayed_rate(alpha: float, decay: float, t: int) -> float:
    """Return the learning rate after t steps: alpha divided by 1 + decay * t.

    t counts from 0, and decay may be 0.
    """
    raise NotImplementedError


class Perceptron:
    """A linear classifier, trained by the perceptron rule or, if `soft`, the soft rule."""

    def __init__(self, alpha: float, decay: float, epochs: int, soft: bool = False) -> None:
        """Remember the settings. `fit` fills in `theta` and `errors`."""
        self.alpha = alpha
        self.decay = decay
        self.epochs = epochs
        self.soft = soft
        self.theta: Array = np.empty(0)
        self.errors: list[float] = []

    def fit(self, X: Array, y: Array, theta: Array) -> None:
        """Train from the weights theta, and keep the results in self.theta and self.errors.

        X is (m, n) with a first column of ones, y is (m,) and theta is (n,). Each epoch takes one
        step for each row, in order. A step's rate is the decayed rate for t, the number of steps
        before it in this call: t counts every step, even one that changes nothing, and does not
        return to 0 between epochs.

        Run every epoch. self.errors[i] is the error rate on X at the end of epoch i + 1, by the
        hard threshold whichever rule trains. A second call starts again from the theta that it is
        given, with t = 0 and a new list of errors.
        """
        raise NotImplementedError

    def predict(self, X: Array) -> Array:
        """Return the class, 0 or 1, of each row of X, using only the weights in self.theta.

        X has any number of rows and a first column of ones. Use the hard threshold for both rules.
        """
        raise NotImplementedError
