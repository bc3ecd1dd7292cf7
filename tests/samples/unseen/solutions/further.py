"""First learning algorithms. Arguments are NumPy arrays or numbers. Do not change them."""

import numpy as np


def softmax(Z):
    """Return the softmax of each row of Z (m, k): exp of each entry over the row's sum of exps.

    It must work for entries as large as 1000 and as small as -1000.
    """
    e = np.exp(Z - Z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def logistic_cost(X, y, w, b):
    """Return the mean of -y ln(p) - (1 - y) ln(1 - p) over the rows of X (m, n).

    p = 1 / (1 + exp(-z)), where z is the row's dot product with w (n,), plus the number b.
    y (m,) holds 0 or 1. No clipping is needed.
    """
    z = X @ w + b
    return np.mean(np.logaddexp(0, z) - y * z)


def gradient_descent(X, y, w, rate, steps):
    """Return the weights (n,) after `steps` steps of batch gradient descent from w.

    The cost is the sum of the squared errors of Xw against y, divided by 2m.
    X is (m, n) and y is (m,). Add no intercept. rate is the learning rate.
    """
    for _ in range(steps):
        w = w - rate * X.T @ (X @ w - y) / len(y)
    return w


def ridge(X, y, lam):
    """Return the w (n,) that minimises |Xw - y|^2 + lam * (w[1]^2 + ... + w[n-1]^2).

    The first column of X (m, n) is already all ones, and its weight is not penalised.
    """
    penalty = lam * np.eye(X.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


def covariance(X):
    """Return the (n, n) sample covariance matrix of the columns of X (m, n). Divide by m - 1."""
    centred = X - X.mean(axis=0)
    return centred.T @ centred / (len(X) - 1)


def entropy(labels):
    """Return the entropy, in bits, of the shares of the classes in labels (m,).

    The labels are integers from 0 up, and need not be consecutive.
    """
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return -np.sum(shares * np.log2(shares))


def knn_predict(X, y, X_new, k):
    """Return, for each row of X_new (p, n), the commonest label of its k nearest rows of X (m, n).

    y (m,) holds integers from 0 up. Use the Euclidean distance. A tied vote goes to the
    smallest label. The result has shape (p,).
    """
    squared = ((X_new[:, None] - X) ** 2).sum(axis=2)
    nearest = squared.argsort(axis=1)[:, :k]
    return np.array([np.bincount(y[row]).argmax() for row in nearest])


def move_centroids(X, assigned, centroids):
    """Return new centroids (k, n), each the mean of the rows of X (m, n) that are assigned to it.

    assigned (m,) holds integers from 0 to k - 1. A centroid with no rows stays where it is.
    """
    moved = centroids.copy()
    for j in np.unique(assigned):
        moved[j] = X[assigned == j].mean(axis=0)
    return moved


def perceptron_epoch(X, y, w, b, rate):
    """Return (w, b) after one pass through the rows of X (m, n), in order. y holds -1 or 1.

    Whenever a row x with label t has t * (x . w + b) <= 0, add rate * t * x to w and
    rate * t to b, before going on to the next row.
    """
    for row, label in zip(X, y, strict=True):
        if label * (row @ w + b) <= 0:
            w = w + rate * label * row
            b = b + rate * label
    return w, b
