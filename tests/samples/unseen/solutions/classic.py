"""Classic machine learning. X is (m, n), with one example in each row."""

import numpy as np


def ridge_fit(X, y, lam):
    """Return the (n,) weights that minimise |Xw - y|^2 + lam * |w[1:]|^2. Column 0 of X is ones."""
    penalty = lam * np.eye(X.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


def linear_descent(X, y, theta, alpha, steps):
    """Return theta after `steps` steps of batch gradient descent on |X theta - y|^2 / (2m)."""
    m = len(y)
    for _ in range(steps):
        error = X @ theta - y
        theta = theta - alpha * (X.T @ error) / m
    return theta


def logistic_cost(X, y, w, b, lam):
    """Return the mean cross-entropy of sigmoid(Xw + b), plus lam / (2m) * |w|^2."""
    m = len(y)
    p = 1 / (1 + np.exp(-(X @ w + b)))
    loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
    return loss + lam / (2 * m) * np.sum(w**2)


def logistic_gradient(X, y, w, b):
    """Return (dw, db), the gradient of the mean cross-entropy of sigmoid(Xw + b)."""
    p = 1 / (1 + np.exp(-(X @ w + b)))
    error = p - y
    dw = X.T @ error / len(y)
    db = error.mean()
    return dw, db


def assign_clusters(X, centroids):
    """Return the index of the nearest (Euclidean) of the (k, n) centroids for each row, of shape (m,)."""
    diff = X[:, None, :] - centroids[None, :, :]
    squared = (diff**2).sum(axis=2)
    return squared.argmin(axis=1)


def move_centroids(X, labels, centroids):
    """Return new (k, n) centroids: the mean of each cluster. An empty cluster keeps its centroid."""
    new = centroids.copy()
    for j in range(len(centroids)):
        members = X[labels == j]
        if len(members) > 0:
            new[j] = members.mean(axis=0)
    return new


def pca_reconstruct(X, k):
    """Return X rebuilt from its mean and its first k principal components, of shape (m, n)."""
    mean = X.mean(axis=0)
    centred = X - mean
    _, _, Vt = np.linalg.svd(centred, full_matrices=False)
    top = Vt[:k]
    return centred @ top.T @ top + mean


def anomaly_density(X, X_new):
    """Fit an independent Gaussian to each column of X (variance with 1/m). Return the density of each row of X_new."""
    mu = X.mean(axis=0)
    var = X.var(axis=0)
    each = np.exp(-((X_new - mu) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)
    return each.prod(axis=1)


def information_gain(x, y, threshold):
    """Return the gain in bits from splitting the integer labels y into x <= threshold and the rest."""
    def entropy(labels):
        p = np.unique(labels, return_counts=True)[1] / len(labels)
        return -np.sum(p * np.log2(p))

    left = x <= threshold
    if left.all() or not left.any():
        return 0.0
    share = left.mean()
    return entropy(y) - share * entropy(y[left]) - (1 - share) * entropy(y[~left])


def bernoulli_nb_fit(X, y, k, alpha):
    """Return (priors, probs) for 0/1 features: the (k,) class shares and the (k, n) P(x_j = 1 | class), smoothed by alpha."""
    priors = np.zeros(k)
    probs = np.zeros((k, X.shape[1]))
    for c in range(k):
        rows = X[y == c]
        priors[c] = len(rows) / len(y)
        probs[c] = (rows.sum(axis=0) + alpha) / (len(rows) + 2 * alpha)
    return priors, probs


def cross_val_mse(X, y, k):
    """Return the (k,) validation MSEs of least squares (add no intercept) on k consecutive folds. k divides m."""
    errors = []
    for fold in np.array_split(np.arange(len(y)), k):
        train = np.setdiff1d(np.arange(len(y)), fold)
        w = np.linalg.lstsq(X[train], y[train], rcond=None)[0]
        errors.append(np.mean((X[fold] @ w - y[fold]) ** 2))
    return np.array(errors)


def adaboost_round(weights, y, pred):
    """Return (alpha, new weights summing to 1), with alpha = ln((1 - err) / err) / 2. Labels are -1 or 1."""
    err = weights[y != pred].sum()
    alpha = 0.5 * np.log((1 - err) / err)
    new = weights * np.exp(-alpha * y * pred)
    return alpha, new / new.sum()
