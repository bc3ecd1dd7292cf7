"""A small assignment for testing the engine."""

import numpy as np


def double(x):
    """Return 2x."""
    return 2 * x


def total(x):
    """Return the sum of x."""
    return np.sum(x)
