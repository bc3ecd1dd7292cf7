import numpy as np


def dense_forward(x, w):
    """Return relu(x @ w), and a cache of your choice."""
    return np.maximum(x @ w, 0), (x, w)


def dense_backward(upstream, cache):
    """Return the gradients with respect to x and w."""
    x, w = cache
    upstream = upstream * (x @ w > 0)
    return upstream @ w.T, x.T @ upstream
