"""Linear regression by gradient descent."""

import numpy as np


def compute_cost(X, y, theta):
    """Return the sum of the squared errors, divided by 2m."""
    errors = X @ theta - y
    return errors @ errors / (2 * len(y))


def gradient(X, y, theta):
    """Return the gradient of the cost."""
    return X.T @ (X @ theta - y) / len(y)


def gradient_descent(X, y, theta, alpha, iterations):
    """Return theta after the steps, and the cost after each step."""
    history = np.empty(iterations)
    for step in range(iterations):
        theta = theta - alpha * gradient(X, y, theta)
        history[step] = compute_cost(X, y, theta)
    return theta, history
