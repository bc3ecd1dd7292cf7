import numpy as np

from .public import cost, predict, shuffled


@cost.mistake("The result grows with the number of points. Take the mean.")
def summed(x, y, slope):
    return np.sum((slope * x - y) ** 2)


@shuffled.mistake(cause="broken_rule")
def with_replacement(x, rng):
    return rng.choice(x, len(x))


@predict.variant
def with_a_loop(x, slope):
    return [slope * one for one in x]
