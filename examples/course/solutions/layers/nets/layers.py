import numpy as np


def dense_forward(x, w):
    """Return relu(x @ w), and a cache of your choice."""
    out = np.maximum(x @ w, 0)
    return out, (x, w, out > 0)


def dense_backward(upstream, cache):
    """Return the gradients with respect to x and w."""
    x, w, is_active = cache
    upstream = upstream * is_active
    return upstream @ w.T, x.T @ upstream
