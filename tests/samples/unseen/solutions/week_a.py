"""Regression and evaluation. X is (m, n) and y is (m,). Leave the arguments unchanged."""

import numpy as np


def robust_scale(X_train, X_test):
    """Return X_test with each column's training median subtracted, divided by its training IQR.

    The IQR is the 75th minus the 25th percentile, interpolated linearly. Use 1 for an IQR of 0.
    """
    low, middle, high = np.percentile(X_train, [25, 50, 75], axis=0)
    spread = high - low
    return (X_test - middle) / np.where(spread == 0, 1.0, spread)


def ridge_fit(X, y, lam):
    """Return (w, b) that minimise sum((X w + b - y)^2) + lam * sum(w^2).

    X has no column of ones. w is (n,), and the number b is not penalised.
    """
    centre = X.mean(axis=0)
    Z = X - centre
    w = np.linalg.solve(Z.T @ Z + lam * np.eye(X.shape[1]), Z.T @ y)
    return w, y.mean() - centre @ w


def huber_loss(y, pred, delta):
    """Return the mean Huber loss.

    A residual r costs r^2 / 2 if |r| <= delta, and otherwise delta * (|r| - delta / 2).
    """
    size = np.abs(y - pred)
    return np.mean(np.where(size <= delta, size**2 / 2, delta * (size - delta / 2)))


def fold_split(m, k, i):
    """Return (train, val), the ascending row indices for fold i (from 0) of k, unshuffled.

    Folds are consecutive blocks of 0..m-1. The first m % k folds have one row more than the rest.
    """
    size, extra = divmod(m, k)
    start = i * size + min(i, extra)
    stop = start + size + (i < extra)
    rows = np.arange(m)
    return np.concatenate([rows[:start], rows[stop:]]), rows[start:stop]


def momentum_path(grad, w0, lr, beta, steps):
    """Return the (steps + 1, n) array of iterates of descent with momentum, w0 first.

    The velocity v starts at zero. Each step sets v to beta v + grad(w), and then w to w - lr v.
    """
    path = [w0]
    velocity = np.zeros(len(w0))
    for _ in range(steps):
        velocity = beta * velocity + grad(path[-1])
        path.append(path[-1] - lr * velocity)
    return np.array(path)


def loo_mse(X, y):
    """Return the leave-one-out mean squared error of least squares. Add no intercept to X."""
    hat = X @ np.linalg.pinv(X)
    return np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)


def balanced_accuracy(y, pred):
    """Return the mean recall of the classes that occur in y. Labels may be any integers."""
    recalls = [np.mean(pred[y == label] == label) for label in np.unique(y)]
    return np.mean(recalls)


def roc_auc(y, scores):
    """Return the share of (positive, negative) pairs in which the positive scores higher.

    A tie counts as one half. y holds the integers 0 and 1, and both occur.
    """
    gaps = scores[y == 1][:, None] - scores[y == 0]
    return np.mean((gaps > 0) + 0.5 * (gaps == 0))


def kernel_smooth(X, y, Q, h):
    """Return the (q,) Nadaraya-Watson predictions for the rows of Q, which is (q, n).

    Each is the weighted mean of y, with weights exp(-d^2 / (2 h^2)) for Euclidean distance d.
    """
    squares = ((Q[:, None] - X) ** 2).sum(axis=2)
    weights = np.exp(-squares / (2 * h**2))
    return weights @ y / weights.sum(axis=1)
