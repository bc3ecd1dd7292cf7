import numpy as np


def predict(X, theta):
    return X.dot(theta)


def compute_cost(X, y, theta):
    residuals = predict(X, theta) - y
    return residuals @ residuals / (2 * y.size)


def zero_one_loss(y, y_hat):
    return 1 - (y == y_hat).mean()


def absolute_loss(y, y_hat):
    return np.abs(y - y_hat).mean()


def squared_loss(y, y_hat):
    return np.square(y - y_hat).mean()


def cost_surface(x, y, intercepts, slopes):
    # axes: intercept, slope, example
    lines = intercepts[:, None, None] + slopes[None, :, None] * x
    return 0.5 * ((lines - y) ** 2).mean(axis=2)
