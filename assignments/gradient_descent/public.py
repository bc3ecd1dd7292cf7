from functools import partial

import numpy as np

import grader
from grader import Assignment, draw

assignment = Assignment(order=3, forbid=["sklearn"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=1e-5, atol=1e-5)

gradient = Exercise("gradient", points=20)
descent = Exercise("gradient_descent", points=30)
standardize = Exercise("standardize", points=15)
minimize = Exercise("minimize", points=15)
sgd = Exercise("sgd", points=20, builds_on=["gradient_descent"])


def regression(rng, rows, columns):
    m, n = draw.sizes(rng, rows, columns)
    return draw.design(rng, m, n), rng.normal(1, 2, size=m), rng.normal(size=n)


def run(rng, rows, columns, steps):
    m, n, iterations = draw.sizes(rng, rows, columns, steps)
    return *regression(rng, (m, m), (n, n)), rng.uniform(0.03, 0.15), iterations


def measurements(rng, rows, columns):
    """Each column has its own centre and spread, and none is constant.

    The narrowest is the first. Its spread decides what an epsilon does, so it hardly varies.
    """
    m, n = draw.sizes(rng, rows, columns)
    ranks = np.column_stack([rng.permutation(m) for _ in range(n)])
    X = ranks * rng.integers(3, 9, size=n) + rng.uniform(-0.8, 0.8, (m, n)) + rng.uniform(-4, 9)
    X[:, 0] = (X[:, 0] * rng.uniform(0.28, 0.35) / X[:, 0].std()).round(3)
    return (X,)


def far_off(rng, dimensions):
    """An offset with entries of both signs, none of them small."""
    (n,) = draw.sizes(rng, dimensions)
    return rng.uniform(1.5, 3, size=n) * (-1) ** np.arange(n)


def slope_of_squares(x):
    """The function 2 * x."""
    return 2 * np.asarray(x)


def epoch(rng, m, batch_size):
    """The order is one long cycle, so that no batch holds the rows that stood in its place."""
    cycle = rng.permutation(m)
    order = np.roll(cycle, 1)[np.argsort(cycle)]
    return *regression(rng, (m, m), (2, 5)), rng.uniform(0.03, 0.12), order, batch_size


@gradient.check(trials=2)
def small_data(rng):
    """Gives one derivative for each parameter."""
    return regression(rng, (3, 8), (2, 4))


@descent.check
def a_few_steps(rng):
    """Gives the parameters and the costs of a few steps."""
    return run(rng, (4, 8), (2, 4), (3, 6))


@standardize.check
def a_few_columns(rng, trial):
    """Standardizes each column by itself."""
    return measurements(rng, (3, 8), (2, 2) if trial % 3 else (3, 4))


@minimize.check(trials=2, weight=2)
def flat_enough(rng):
    """Stops when the gradient is small."""
    alpha, eps = rng.uniform(0.1, 0.2), rng.uniform(0.1, 0.5)
    return slope_of_squares, far_off(rng, (2, 4)), alpha, eps, rng.integers(30, 50)


@minimize.check(trials=1)
def out_of_steps(rng):
    """Stops after max_steps steps."""
    alpha, eps = rng.uniform(0.1, 0.2), rng.uniform(0.01, 0.05)
    return slope_of_squares, far_off(rng, (2, 4)), alpha, eps, rng.integers(3, 7)


@sgd.check(trials=2, weight=2)
def full_batches(rng):
    """Takes one step for each batch."""
    batch_size, batches = draw.sizes(rng, (2, 4), (3, 5))
    return epoch(rng, batch_size * batches, batch_size)


@sgd.check(trials=1)
def one_row_left(rng):
    """Takes a step for a last batch of one row."""
    batch_size, batches = draw.sizes(rng, (2, 4), (2, 4))
    return epoch(rng, batch_size * batches + 1, batch_size)
