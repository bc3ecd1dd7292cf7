"""Standard exercises of other courses."""

import numpy as np


def distances(A, B):
    """The Euclidean distance from each row of A (m, d) to each row of B (n, d), as (m, n)."""
    return np.sqrt(np.sum((A[:, None] - B) ** 2, axis=2))


def knn_predict(D, labels, k):
    """For each row of distances, the commonest label of the k nearest. The lowest wins a tie."""
    nearest = np.argsort(D, axis=1)[:, :k]
    return np.array([np.bincount(row).argmax() for row in labels[nearest]])


def hinge_loss(W, X, y, reg):
    """The mean multiclass hinge loss with margin 1, plus reg times the sum of squared weights."""
    scores = X @ W
    rows = np.arange(len(y))
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    margins[rows, y] = 0
    return margins.sum() / len(y) + reg * np.sum(W**2)


def batch_norm(x, gamma, beta, eps):
    """Normalise each column, with eps added to the variance, then scale and shift it."""
    return gamma * (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0) + eps) + beta


def adam_step(w, dw, m, v, t, rate):
    """Step t of Adam, with 0.9, 0.999 and 1e-8. Returns the new w, m and v."""
    m = 0.9 * m + 0.1 * dw
    v = 0.999 * v + 0.001 * dw**2
    return w - rate * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8), m, v


def dense_backward(dout, x, w):
    """The gradients of x @ w + b, under the keys dx, dw and db."""
    return {"dx": dout @ w.T, "dw": x.T @ dout, "db": dout.sum(axis=0)}


def f1_score(y, guess):
    """The F1 score of class 1."""
    hits = np.sum((y == 1) & (guess == 1))
    precision, recall = hits / np.sum(guess == 1), hits / np.sum(y == 1)
    return 2 * precision * recall / (precision + recall)


def explained_variance(X, k):
    """The share of the variance along each of the k first principal components."""
    centred = X - X.mean(axis=0)
    values = np.linalg.eigvalsh(centred.T @ centred)[::-1]
    return values[:k] / values.sum()


def word_probabilities(counts, y, alpha):
    """Naive Bayes: P(word | class) with additive smoothing, of shape (2, words)."""
    totals = np.array([counts[y == c].sum(axis=0) for c in (0, 1)]) + alpha
    return totals / totals.sum(axis=1, keepdims=True)


def poly_features(x, degree):
    """The columns 1, x, ..., x to the power of degree."""
    return x[:, None] ** np.arange(degree + 1)


def momentum_descent(X, y, w, rate, steps):
    """Descend half the mean squared error, with velocity = 0.9 * velocity - rate * gradient."""
    velocity = np.zeros(len(w))
    for _ in range(steps):
        gradient = X.T @ (X @ w - y) / len(y)
        velocity = 0.9 * velocity - rate * gradient
        w = w + velocity
    return w


def gini(labels):
    """The Gini impurity of some class labels."""
    shares = np.bincount(labels) / len(labels)
    return 1 - np.sum(shares**2)
