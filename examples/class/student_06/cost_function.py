import numpy as np


def predict(X, theta):
    return np.matmul(X, theta)


def compute_cost(X, y, theta):
    return np.mean(np.power(np.matmul(X, theta) - y, 2))


def zero_one_loss(y, y_hat):
    mistakes = 0
    for i in range(len(y))
        if y[i] != y_hat[i]:
            mistakes += 1
    return mistakes / len(y)


def absolute_loss(y, y_hat):
    return np.average(np.absolute(y - y_hat))


def squared_loss(y, y_hat):
    return np.average(np.power(y - y_hat, 2))


def cost_surface(x, y, intercepts, slopes):
    # ran out of time, sorry
    pass
