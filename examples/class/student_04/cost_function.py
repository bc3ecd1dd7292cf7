import numpy as np


def predict(X, theta):
    return np.dot(X, theta)


def compute_cost(X, y, theta):
    m = len(y)
    errors = predict(X, theta) - y
    return (1 / m) * np.sum(errors ** 2)


def zero_one_loss(y, y_hat):
    return np.count_nonzero(y != y_hat) / len(y)


def absolute_loss(y, y_hat):
    return np.sum(np.abs(y - y_hat)) / len(y)


def squared_loss(y, y_hat):
    return np.sum((y - y_hat) ** 2) / len(y)


def cost_surface(x, y, intercepts, slopes):
    X = np.c_[np.ones(len(x)), x]
    surface = np.empty((len(intercepts), len(slopes)))
    for i, b in enumerate(intercepts):
        for j, w in enumerate(slopes):
            surface[i, j] = compute_cost(X, y, np.array([b, w]))
    return surface
