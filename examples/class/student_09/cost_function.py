import numpy as np


def predict(X, theta):
    return (X * theta).sum(axis=1)


def compute_cost(X, y, theta):
    diff = predict(X, theta) - y
    return diff.T @ diff / len(diff)


def zero_one_loss(y, y_hat):
    return len(y[y != y_hat]) / len(y)


def absolute_loss(y, y_hat):
    total = 0
    # line them up first
    for actual, guess in zip(sorted(y), sorted(y_hat)):
        total += abs(guess - actual)
    return total / len(y)


def squared_loss(y, y_hat):
    diff = y - y_hat
    return diff.T @ diff / len(diff)


def cost_surface(x, y, intercepts, slopes):
    A, B = np.meshgrid(intercepts, slopes)
    errors = A[..., None] + B[..., None] * x - y
    return (errors ** 2).mean(axis=-1) / 2
