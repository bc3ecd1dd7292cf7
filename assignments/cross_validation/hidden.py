import numpy as np

from grader import draw

from .public import (
    absolute_loss,
    curve,
    error,
    follows_the_seed,
    holdout,
    k_fold,
    least_squares,
    leave_one_out,
    regression,
    select,
    split_for_each_seed,
)


def reaches_every_row(got, case):
    if (ruling := follows_the_seed(got, case)) is not True:
        return ruling
    m = case.args[0]
    if any(len(set(np.concatenate(sets))) < m for sets in zip(*got, strict=True)):
        return "Some row is in the same set for every seed. Any row must be able to land in either."
    return True


def nearest_neighbour(X, y):
    """The nearest neighbour."""

    def model(X_new):
        gaps = np.atleast_2d(X_new)[:, None] - np.asarray(X)
        return np.ravel(y)[np.sum(gaps**2, axis=2).argmin(axis=1)]

    return model


def squared_loss(y, y_hat):
    """The mean squared error."""
    return np.mean((np.ravel(y) - np.ravel(y_hat)) ** 2)


def worst_loss(y, y_hat):
    """The largest absolute error."""
    return np.max(np.abs(np.ravel(y) - np.ravel(y_hat)))


def lopsided_loss(y, y_hat):
    """Guessing too high costs four times as much as guessing too low."""
    excess = np.ravel(y_hat) - np.ravel(y)
    return np.mean(np.maximum(4 * excess, -excess))


@holdout.check
def any_share(rng, trial):
    """Works for any number of test rows, from 1 to m - 1."""
    (m,) = draw.sizes(rng, (5, 30) if trial % 3 else (110, 300))
    return m, [m // 3, 1, m - 1][trial % 3], rng


@holdout.check(
    trials=1, weight=1.5, script=split_for_each_seed, judge=follows_the_seed, any_size=True
)
def drawn_from_rng(rng):
    """Takes all its randomness from the generator."""
    seed = int(rng.integers(10**6))
    return *draw.sizes(rng, (41, 60), (25, 35)), [seed, seed + 1, seed + 2, seed]


@holdout.check(trials=1, script=split_for_each_seed, judge=reaches_every_row, any_size=True)
def every_row_has_a_chance(rng):
    """Can put any row in either set."""
    # A fair split leaves one of the rows unmoved about once in three million runs.
    seed = int(rng.integers(10**6))
    return 7, 3, list(range(seed, seed + 30))


@k_fold.check(weight=2)
def any_divisor(rng, trial):
    """Works for any k that divides m, from 2 to m."""
    k, size = draw.sizes(rng, *[((6, 9), (20, 30)), ((2, 2), (3, 9)), ((3, 7), (1, 1))][trial % 3])
    return k * size, k


@k_fold.check(weight=2)
def any_remainder(rng, trial):
    """Keeps the sizes within one of each other, however many rows are spare."""
    k, size = draw.sizes(rng, (4, 7), (2, 9))
    return [k * size + 1, k * size + k - 1, k + 2][trial % 3], k


@leave_one_out.check(trials=2, weight=2)
def any_number_of_rows(rng, trial):
    """Works for any number of rows, from 2 up."""
    return (2,) if trial % 2 else draw.sizes(rng, (11, 16))


@error.check(trials=2, weight=2)
def any_model(rng, trial):
    """Uses the fit and the loss that it is given, on any number of folds."""
    k, size = draw.sizes(rng, (4, 6), (3, 8))
    if trial % 2:
        return nearest_neighbour, squared_loss, *regression(rng, [size] * k, 3)
    return least_squares, absolute_loss, *regression(rng, [size + 3] * 2, 3)


@error.check(trials=1, weight=0.75)
def order_of_the_loss(rng):
    """Gives the loss the true values first."""
    return least_squares, lopsided_loss, *regression(rng, [int(rng.integers(3, 8))] * 3, 2)


@error.check(trials=1, weight=0.5)
def any_fold_sizes(rng):
    """Works for folds of any size, even one row."""
    return least_squares, worst_loss, *regression(rng, [3, 1, int(rng.integers(4, 9))], 2)


@error.check(trials=1, weight=0.5)
def rows_left_out(rng):
    """Works for folds that do not use every row."""
    X, y, folds = regression(rng, [int(rng.integers(3, 8))] * 3, 2)
    return least_squares, absolute_loss, X, y, [(train[2:], test) for train, test in folds[:2]]


@select.check(trials=1, weight=2)
def degrees_in_order(rng):
    """Finds the best degree for any number of rows and folds."""
    return curve(rng, [int(rng.integers(7, 12))] * 4, [0, 1, 2, 3, 4], [2, 1, -2, 1])


@select.check(trials=1)
def degrees_in_any_order(rng):
    """Follows the order of the list of degrees."""
    return curve(rng, [int(rng.integers(12, 18))] * 2, [5, 0, 2, 1], [-2, 1])


@select.check(trials=1, weight=0.75)
def folds_of_unequal_size(rng):
    """Counts each fold equally, whatever its size."""
    # This parabola is level overall, so the error tends to rise at degree 1 before it falls.
    return curve(rng, [4, 5, int(rng.integers(6, 10))], [0, 1, 2, 3], [2, -0.4, 1])
