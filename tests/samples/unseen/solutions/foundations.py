"""Foundations of statistical learning. Inputs are NumPy arrays, and must not be changed."""

import numpy as np
from scipy.spatial.distance import cdist


def pooled_variance(x, groups):
    """Return the unbiased pooled estimate of the variance that all groups share.

    It is the sum of the squared deviations of each x from its own group's mean, over n - K,
    for n values in K groups. groups holds an integer label (any integers) for each value.
    """
    labels, which = np.unique(groups, return_inverse=True)
    means = np.bincount(which, x) / np.bincount(which)
    return np.sum((x - means[which]) ** 2) / (len(x) - len(labels))


def ridge_fit(X, y, lam):
    """Return (w, b) that minimise ||y - Xw - b||^2 + lam * ||w||^2.

    X is (n, d), with no column of ones. w is (d,). The number b is not penalised.
    """
    centre = X.mean(axis=0)
    Z = X - centre
    w = np.linalg.solve(Z.T @ Z + lam * np.eye(X.shape[1]), Z.T @ y)
    return w, y.mean() - centre @ w


def lasso_sweep(X, y, w, lam):
    """Return new weights after one sweep of coordinate descent, starting from w.

    The objective is ||y - Xw||^2 / (2n) + lam * ||w||_1. Minimise it exactly over w[0], then
    w[1], and so on, always using the newest values. X is (n, d) and is not standardised.
    """
    w = w.astype(float)
    for j, column in enumerate(X.T):
        rho = column @ (y - X @ w + column * w[j]) / len(y)
        w[j] = np.sign(rho) * max(abs(rho) - lam, 0) / np.mean(column**2)
    return w


def poisson_newton(X, y, beta, steps):
    """Return the coefficients after `steps` full Newton steps from beta.

    Maximise the log-likelihood of y ~ Poisson(exp(X beta)). X is (n, d), and already has
    its column of ones.
    """
    for _ in range(steps):
        mu = np.exp(X @ beta)
        beta = beta + np.linalg.solve((X.T * mu) @ X, X.T @ (y - mu))
    return beta


def best_split(x, y):
    """Return (threshold, sse) of the best regression stump on the one feature x.

    The candidates are the midpoints between neighbouring distinct values of x, which is unsorted
    and may have repeats. sse is the sum, over both sides, of the squared deviations of y from
    that side's mean. The best has the least sse.
    """
    values = np.unique(x)
    cuts = (values[1:] + values[:-1]) / 2
    sse = [sum(y[side].var() * side.sum() for side in (x < t, x > t)) for t in cuts]
    return cuts[np.argmin(sse)], min(sse)


def adaboost_round(weights, y, pred):
    """Return (alpha, new_weights) for one round of AdaBoost. y and pred hold -1 and +1.

    err is the misclassified share of the total weight (weights need not sum to 1), and
    alpha = ln((1 - err) / err) / 2. Each weight is multiplied by exp(-alpha * y * pred),
    and the new weights are scaled to sum to 1.
    """
    err = np.average(y != pred, weights=weights)
    alpha = np.log((1 - err) / err) / 2
    new = weights * np.exp(-alpha * y * pred)
    return alpha, new / new.sum()


def gp_predict(X, y, X_new, length, noise):
    """Return the posterior (mean, variance) of a zero-mean Gaussian process f at X_new.

    k(a, b) = exp(-||a - b||^2 / (2 length^2)), and y is f(X) plus noise with standard deviation
    `noise`. X is (n, d), X_new is (m, d), and both results are (m,). The variance is that
    of f, without the noise.
    """
    K = np.exp(-cdist(X, X, "sqeuclidean") / (2 * length**2))
    cross = np.exp(-cdist(X, X_new, "sqeuclidean") / (2 * length**2))
    A = np.linalg.solve(K + noise**2 * np.eye(len(y)), cross)
    return y @ A, 1 - np.sum(A * cross, axis=0)


def jackknife(x, stat):
    """Return the jackknife's (bias, standard error) for the statistic stat(x). x is (n,).

    With t_i the statistic without the i-th value and t_bar their mean, the bias is
    (n - 1)(t_bar - stat(x)) and the squared error is (n - 1) / n * sum((t_i - t_bar)^2).
    stat takes one 1-D array and nothing else.
    """
    n = len(x)
    t = np.array([stat(np.delete(x, i)) for i in range(n)])
    return (n - 1) * (t.mean() - stat(x)), np.sqrt((n - 1) * t.var())


def hmm_filter(start, A, B, obs):
    """Return the (T, K) array whose row t is P(z_t | obs[0], ..., obs[t]).

    start[i] = P(z_0 = i), A[i, j] = P(z_{t+1} = j | z_t = i) and B[i, v] = P(obs_t = v | z_t = i).
    It must work for sequences of a thousand steps or more.
    """
    rows, prior = [], start
    for symbol in obs:
        joint = prior * B[:, symbol]
        rows.append(joint / joint.sum())
        prior = rows[-1] @ A
    return np.array(rows)
