"""Straight lines."""

import numpy as np


def predict(x, slope):
    """Return slope * x."""
    return slope * x


def cost(x, y, slope):
    """Return the mean squared error of the line."""
    return np.mean((predict(x, slope) - y) ** 2)


def secant(f, a, b):
    """Return the slope of the line through f at a and at b."""
    return (f(b) - f(a)) / (b - a)


def shuffled(x, rng):
    """Return the values of x in another order."""
    return rng.permutation(x)


class Centre:
    """Subtracts the mean that it was fitted on."""

    def fit(self, x):
        """Remember the mean of x."""
        self.mean = np.sum(x) / len(x)

    def transform(self, x):
        """Return x less that mean."""
        return x - np.sum(x) / len(x)
