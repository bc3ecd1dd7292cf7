"""Classifiers and latent structure. X is (m, n). Leave the arguments unchanged."""

import numpy as np


def smoothed_loss(logits, y, eps):
    """Return the mean over rows of the cross-entropy (in nats) with label smoothing.

    logits is (m, k), and may be in the thousands. y holds labels 0..k-1. The target for a row is
    1 - eps times its one-hot vector, plus eps / k for every class.
    """
    shifted = logits - logits.max(axis=1, keepdims=True)
    logp = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return -(1 - eps) * logp[np.arange(len(y)), y].mean() - eps * logp.mean()


def information_gain(x, y, t):
    """Return the gain in bits from splitting the labels y (integers from 0) by x <= t.

    It is the entropy of y minus the size-weighted entropies of the sides. A side may be empty.
    """

    def total_bits(labels):
        counts = np.unique(labels, return_counts=True)[1]
        return -np.sum(counts * np.log2(counts / max(len(labels), 1)))

    return (total_bits(y) - total_bits(y[x <= t]) - total_bits(y[x > t])) / len(y)


def bernoulli_nb(X, y, k, alpha):
    """Return (prior, theta) of Bernoulli naive Bayes, for X of 0s and 1s and labels 0..k-1.

    prior (k,) holds the unsmoothed class shares. theta (k, n) holds P(x_j = 1 | class), with
    alpha added to the counts of both outcomes. A class may have no rows.
    """
    member = np.eye(k)[y]
    counts = member.sum(axis=0)
    return counts / len(y), (member.T @ X + alpha) / (counts[:, None] + 2 * alpha)


def adaboost_round(w, y, pred):
    """Return (alpha, new weights) for one round of AdaBoost. y and pred hold -1 and +1.

    w sums to 1, and e is the weight of the errors. alpha is ln((1 - e) / e) / 2. Each weight is
    multiplied by exp(-alpha y pred), and the results are scaled to sum to 1.
    """
    error = w[y != pred].sum()
    alpha = np.log((1 - error) / error) / 2
    scaled = w * np.exp(-alpha * y * pred)
    return alpha, scaled / scaled.sum()


def lloyd_step(X, centres):
    """Return the (k, n) centres after one step of k-means, with Euclidean distance.

    Each centre moves to the mean of the rows nearest to it. One with no rows stays where it is.
    """
    nearest = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    moved = centres.copy()
    for j in np.unique(nearest):
        moved[j] = X[nearest == j].mean(axis=0)
    return moved


def pca_denoise(X, k):
    """Return the (m, n) reconstruction of X from its mean and its top k principal components.

    The columns are centred but not scaled.
    """
    mean = X.mean(axis=0)
    top = np.linalg.svd(X - mean, full_matrices=False)[2][:k]
    return (X - mean) @ top.T @ top + mean


def calibration_error(p, y, bins):
    """Return the expected calibration error of the probabilities p that y (0 or 1) is 1.

    Cut [0, 1] into equal bins [a, b), of which the last includes 1. Add |mean p - mean y| over
    the bins that are not empty, each weighted by its share of the rows.
    """
    which = np.minimum((p * bins).astype(int), bins - 1)
    return np.abs(np.bincount(which, weights=p - y)).sum() / len(p)


def hmm_filter(start, A, B, obs):
    """Return the (T, k) array whose row t is P(state at t | obs[0], ..., obs[t]).

    start is the distribution of the state at time 0, which emits obs[0]. A[i, j] is the chance
    of moving from state i to j, and B[i, o] is the chance that state i emits the symbol o.
    """
    rows, belief = [], start
    for symbol in obs:
        joint = belief * B[:, symbol]
        rows.append(joint / joint.sum())
        belief = rows[-1] @ A
    return np.array(rows)


def averaged_perceptron(X, y, epochs):
    """Return the (n,) mean of the perceptron's weights, taken after every visit to a row.

    Start from zero, with no bias, and visit the rows in order in each epoch. y holds -1 and +1.
    Add y_i x_i to w when y_i (w . x_i) <= 0. Visits without an update count in the mean too.
    """
    w, total = np.zeros((2, X.shape[1]))
    for _ in range(epochs):
        for row, label in zip(X, y, strict=True):
            if label * (w @ row) <= 0:
                w = w + label * row
            total = total + w
    return total / (epochs * len(y))
