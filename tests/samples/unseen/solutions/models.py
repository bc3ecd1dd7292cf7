"""More standard exercises of other courses."""

import numpy as np


def mae_subgradient(y, X, w):
    """A subgradient of the mean absolute error of X @ w."""
    return -X.T @ np.sign(y - X @ w) / len(y)


def newton_step(y, X, w):
    """One Newton step on the summed logistic loss. Returns the loss before it, and the new w."""
    p = 1 / (1 + np.exp(-X @ w))
    loss = -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))
    hessian = X.T @ np.diag(p * (1 - p)) @ X
    return loss, w - np.linalg.solve(hessian, X.T @ (p - y))


def gaussian_kernel(a, b, sigma):
    """exp(-|a - b|² / (2 sigma²)) for two vectors."""
    return np.exp(-np.sum((a - b) ** 2) / (2 * sigma**2))


def rating_cost(U, V, Y, R, lam):
    """Half the squared error of U @ V.T where R is 1, plus lam / 2 times the squares of U and V."""
    errors = (U @ V.T - Y) * R
    return np.sum(errors**2) / 2 + lam / 2 * (np.sum(U**2) + np.sum(V**2))


def min_max(X):
    """Scale each column to run from 0 to 1."""
    low, high = X.min(axis=0), X.max(axis=0)
    return (X - low) / (high - low)


def confusion(y, guess, k):
    """Counts, with a row for each true class and a column for each guess."""
    table = np.zeros((k, k))
    for true, guessed in zip(y, guess, strict=True):
        table[true, guessed] += 1
    return table


def r_squared(y, guess):
    """The coefficient of determination."""
    return 1 - np.sum((y - guess) ** 2) / np.sum((y - y.mean()) ** 2)


def convolve(image, kernel):
    """Cross-correlation, with no padding and a stride of 1."""
    h, w = kernel.shape
    out = np.zeros((image.shape[0] - h + 1, image.shape[1] - w + 1))
    for i, j in np.ndindex(out.shape):
        out[i, j] = np.sum(image[i : i + h, j : j + w] * kernel)
    return out


def rnn_states(xs, h, Wx, Wh, b):
    """The state tanh(x @ Wx + h @ Wh + b) after each row of xs."""
    states = []
    for x in xs:
        h = np.tanh(x @ Wx + h @ Wh + b)
        states.append(h)
    return np.array(states)


def discounted(rewards, gamma):
    """For each step, the discounted sum of the rewards from that step on."""
    totals, running = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        running = rewards[t] + gamma * running
        totals[t] = running
    return totals


def cosine_similarity(A):
    """The cosine of the angle between each two rows."""
    unit = A / np.linalg.norm(A, axis=1, keepdims=True)
    return unit @ unit.T


def fill_gaps(X):
    """Replace each NaN by the mean of the rest of its column."""
    return np.where(np.isnan(X), np.nanmean(X, axis=0), X)
