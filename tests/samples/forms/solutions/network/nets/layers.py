"""Layers."""

import numpy as np


def _product(x, w):
    return np.einsum("ij,jk->ik", x, w)


def affine(x, w, b):
    """Each row of `x` times `w`, plus `b`."""
    return _product(x, w) + b


def relu(x):
    """Zero in place of each negative entry, and a cache."""
    cache = x
    # BEGIN SOLUTION
    out = np.where(x > 0, x, 0)
    # END SOLUTION
    return out, cache
