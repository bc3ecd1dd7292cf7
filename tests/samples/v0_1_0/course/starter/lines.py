"""Straight lines."""

import numpy as np


def predict(x, slope):
    """Return slope * x."""
    raise NotImplementedError


def cost(x, y, slope):
    """Return the mean squared error of the line."""
    raise NotImplementedError


def secant(f, a, b):
    """Return the slope of the line through f at a and at b."""
    raise NotImplementedError


def shuffled(x, rng):
    """Return the values of x in another order."""
    raise NotImplementedError


class Centre:
    """Subtracts the mean that it was fitted on."""

    def fit(self, x):
        """Remember the mean of x."""
        raise NotImplementedError

    def transform(self, x):
        """Return x less that mean."""
        raise NotImplementedError
