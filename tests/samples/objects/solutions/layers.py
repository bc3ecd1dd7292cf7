"""Layers with caches, a model, and some values."""

import numpy as np


def forward(x, w):
    """The layer's output, and a cache of your choice."""
    return np.maximum(x @ w, 0), {"x": x, "w": w}


def backward(upstream, cache):
    """The gradient with respect to `x`."""
    return (upstream * (cache["x"] @ cache["w"] > 0)) @ cache["w"].T


def minimise(slope, start):
    """Fifty steps of 0.1 against the slope."""
    for _ in range(50):
        start = start - 0.1 * slope(start)
    return start


def row_sums(x):
    """The sum of each row, without loops."""
    return x.sum(axis=1)


class Scaler:
    """Centres columns."""

    def fit(self, x):
        """Learn the means, and return the scaler. Refuse an empty `x` with a ValueError."""
        if not len(x):
            raise ValueError("no rows")
        self.means = x.mean(axis=0)
        return self

    def transform(self, x):
        """Subtract the means."""
        return x - self.means


heights = np.array([1.5, 1.7, 1.9, 2.1])
mean_height = heights.mean()
spread = np.abs(heights - mean_height).max()
best_loss = "b"
