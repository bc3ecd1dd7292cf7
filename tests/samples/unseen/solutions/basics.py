"""First steps with NumPy. Arguments are NumPy arrays or numbers. Do not change them."""

import numpy as np


def predict(X, w, b):
    """Return the predictions of a linear model, of shape (m,).

    X is (m, n), w is (n,) and b is a number. A row's prediction is the sum of its
    features times their weights, plus b.
    """
    weighted = X @ w
    return weighted + b


def standardize(X):
    """Return a float array like X (m, n) in which each column has mean 0 and deviation 1.

    Use the population standard deviation (divide by m). No column is constant.
    X may hold integers.
    """
    centred = X - X.mean(axis=0)
    return centred / X.std(axis=0)


def r_squared(y, y_pred):
    """Return 1 - RSS / TSS for the targets y and the predictions y_pred, both (m,).

    RSS is the sum of the squared errors. TSS is the sum of the squared differences
    between y and its mean. The result may be negative.
    """
    rss = np.sum((y - y_pred) ** 2)
    tss = np.sum((y - y.mean()) ** 2)
    return 1 - rss / tss


def one_hot(labels, k):
    """Return an (m, k) array of zeros, with a 1 in column labels[i] of each row i.

    labels holds m integers from 0 to k - 1. Some classes may not occur.
    """
    out = np.zeros((len(labels), k))
    out[np.arange(len(labels)), labels] = 1
    return out


def poly_features(x, degree):
    """Return the (m, degree + 1) array whose columns are x to the powers 0, 1, ..., degree.

    x is a float array of shape (m,), and degree is at least 1.
    """
    powers = np.arange(degree + 1)
    return x[:, None] ** powers


def moving_average(x, window):
    """Return the mean of each run of `window` consecutive values of x (m,), in order.

    Only whole runs count, so the result has m - window + 1 values. 1 <= window <= m.
    """
    runs = np.lib.stride_tricks.sliding_window_view(x, window)
    return runs.mean(axis=1)


def fill_missing(X):
    """Return a copy of X (m, n) with each NaN replaced by the mean of its column's known values.

    Each column has at least one known value.
    """
    means = np.nanmean(X, axis=0)
    return np.where(np.isnan(X), means, X)


def nearest_row(X, point):
    """Return the index (from 0) of the row of X (m, n) that is nearest to point (n,).

    Use the Euclidean distance. There are no ties.
    """
    squared = ((X - point) ** 2).sum(axis=1)
    return int(squared.argmin())


def precision_recall(y, scores, threshold):
    """Return the pair (precision, recall) for labels y (0 or 1) and scores, both (m,).

    An example is predicted positive if its score is at least the threshold.
    Precision is TP / (TP + FP) and recall is TP / (TP + FN). A ratio of 0 / 0 counts as 0.
    """
    flagged = scores >= threshold
    hits = np.sum(flagged & (y == 1))
    return hits / max(flagged.sum(), 1), hits / max(y.sum(), 1)
