import numpy as np

from .public import a_split, clusters, gain, move


@move.check
def empty_cluster(rng):
    """Handles an empty cluster."""
    X, labels, centroids = clusters(rng)
    return X, np.where(labels == 1, 0, labels), centroids


@gain.check
def pure_side(rng):
    """Handles a side with one class."""
    x, y, t = a_split(rng)
    return x, np.where(x <= t, 0, np.arange(len(y)) % 2 + 1), t
