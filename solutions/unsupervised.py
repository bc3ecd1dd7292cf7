"""Unsupervised learning: finding groups and sources in data that has no labels.

Each row of X is an example, and X has no column of ones. No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.intp]

_ANGLES = np.radians(np.arange(180))


def assign_clusters(X: Array, centres: Array) -> Labels:
    """Return, for each row of X, the index of the nearest centre by Euclidean distance.

    X is (m, n), centres is (k, n) and the result is (m,). A tie goes to the lowest index.
    """
    distances = np.sum((X[:, np.newaxis] - centres) ** 2, axis=2)
    labels: Labels = np.argmin(distances, axis=1)
    return labels


def move_centres(X: Array, labels: Labels, centres: Array) -> Array:
    """Return the new centres, of shape (k, n): each is the mean of the rows with its label.

    labels is (m,) and holds integers from 0 to k - 1. A centre that has no rows stays where it is.
    X and centres may hold integers.
    """
    clusters = [X[labels == j] for j in range(len(centres))]
    return np.array(
        [rows.mean(axis=0) if len(rows) else centres[j] for j, rows in enumerate(clusters)]
    )


def inertia(X: Array, labels: Labels, centres: Array) -> float:
    """Return the sum of the squared distances from each row to the centre that its label names.

    X is (m, n), labels is (m,) and centres is (k, n). The result is one number.
    """
    return float(np.sum((X - centres[labels]) ** 2))


def k_means(X: Array, centres: Array) -> tuple[Labels, Array]:
    """Return (labels, centres) after k-means has run from the given centres, of shape (k, n).

    Assign the rows and move the centres, in turn, until no label changes. That may take dozens of
    rounds. The centres keep their order.
    """
    labels = assign_clusters(X, centres)
    while True:
        centres = move_centres(X, labels, centres)
        previous, labels = labels, assign_clusters(X, centres)
        if np.array_equal(labels, previous):
            return labels, centres


def best_clustering(X: Array, starts: list[Array]) -> Labels:
    """Run k-means from each start, and return the labels of the run with the lowest final inertia.

    Each start is a (k, n) array of centres. The labels are (m,), and run from 0 to k - 1.
    Only the grouping counts: it does not matter which cluster gets which number.
    """
    runs = [k_means(X, start) for start in starts]
    labels, _ = min(runs, key=lambda run: inertia(X, *run))
    return labels


def whiten(X: Array) -> Array:
    """Return Z, of shape (m, n), whose columns have mean 0 and variance 1 and are uncorrelated.

    Centre X first: subtract each column's mean. After centring, multiply by any (n, n) matrix
    that gives such a Z.
    Variances may divide by m or by m - 1. No column of X is a combination of the others.
    """
    centred = X - X.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(X))
    Z: Array = centred @ axes / np.sqrt(variances)
    return Z


def kurtosis(S: Array) -> Array:
    """Return the excess kurtosis of each column of S, which is 0 for a Gaussian.

    S is (m, n), with any means and variances, and the result is (n,). Every mean divides by m.
    """
    squares = (S - S.mean(axis=0)) ** 2
    ratio: Array = np.mean(squares**2, axis=0) / np.mean(squares, axis=0) ** 2
    return ratio - 3


def unmix(X: Array) -> Array:
    """Return the two independent signals that were mixed to make X, one in each column.

    X and the result are (m, 2). Each signal's kurtosis is far from 0, on either side. Use any
    method. Order, sign, scale and offset do not matter. Each column's correlation with its own
    signal must be at least 0.995, or at most -0.995. Angles one degree (pi / 180 radians) apart
    are enough.
    """
    Z = whiten(X)
    directions = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
    cos, sin = directions[:, np.argmax(np.abs(kurtosis(Z @ directions)))]
    # In whitened data, the other signal lies at a right angle to the first.
    rotation: Array = np.array([[cos, -sin], [sin, cos]])
    return Z @ rotation
