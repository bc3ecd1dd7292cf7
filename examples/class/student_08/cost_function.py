import numpy as np


def predict(X, theta):
    return X @ theta


def compute_cost(X, y, theta):
    return 0.5 * squared_loss(y, predict(X, theta))


def zero_one_loss(y, y_hat):
    return float((y != y_hat).mean())


def absolute_loss(y, y_hat):
    # compare the two distributions
    return float(np.abs(np.sort(y) - np.sort(y_hat)).mean())


def squared_loss(y, y_hat):
    return float(((y - y_hat) ** 2).mean())


def cost_surface(x, y, intercepts, slopes):
    X = np.stack([np.ones_like(x), x], axis=1)
    return np.array([[compute_cost(X, y, np.array([a, b])) for b in slopes] for a in intercepts])
