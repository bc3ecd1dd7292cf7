import numpy as np


def predict(X, theta):
    # h(x) = theta^T x
    return X * theta


def compute_cost(X, y, theta):
    # TODO this keeps crashing and I can't see why, the formula is from the slides
    m = X.shape[0]
    return np.sum((predict(X, theta) - y) ** 2) / (2 * m)


def zero_one_loss(y, y_hat):
    return np.mean(y != y_hat)


def absolute_loss(y, y_hat):
    return np.mean(abs(y_hat - y))


def squared_loss(y, y_hat):
    return np.mean((y_hat - y) ** 2)


def cost_surface(x, y, intercepts, slopes):
    rows = []
    for a in intercepts:
        rows.append([squared_loss(y, a + b * x) / 2 for b in slopes])
    return np.array(rows)
