import numpy as np

from . import solution
from .public import cost, descent


@cost.mistake("Look at the constant in front of the sum.")
def no_half(X, y, theta):
    return np.mean((X @ theta - y) ** 2)


@descent.mistake("The steps go uphill.")
def uphill(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, -alpha, iterations)
