import numpy as np

from .public import cost


@cost.mistake("The result is twice too large. Look at the constant in front of the sum.")
def no_half(X, y, theta):
    return np.mean((X @ theta - y) ** 2)


@cost.mistake(cause="missing_reduction")
def never_summed(X, y, theta):
    errors = X @ theta - y
    return errors.T * errors / (2 * len(y))


@cost.mistake(cause="argument_changed")
def overwrites_y(X, y, theta):
    y -= X @ theta
    return y @ y / (2 * len(y))


@cost.variant
def with_a_loop(X, y, theta):
    return sum((row @ theta - label) ** 2 for row, label in zip(X, y, strict=True)) / (2 * len(y))
