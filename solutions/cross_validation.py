"""Cross-validation: judging a model on rows that it was not trained on.

A split is a pair (train, test) of arrays of row indices. The indices are integers that count from
0, and their order within an array does not matter. No function may change its arguments.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Split = tuple[NDArray[np.int64], NDArray[np.int64]]
Model = Callable[[Array], Array]


def holdout_split(m: int, test_size: int, rng: np.random.Generator) -> Split:
    """Split the rows 0 to m - 1 at random, and return (train, test).

    test_size is the number of test rows, from 1 to m - 1. All the other rows are for training,
    and every row must have a chance to be in either set. Take all randomness from rng, so that
    generators with the same seed give the same split.
    """
    rows = rng.permutation(m)
    return rows[test_size:], rows[:test_size]


def k_fold(m: int, k: int) -> list[Split]:
    """Return a list of k splits (train, test) of the rows 0 to m - 1, for k from 2 to m.

    Each row is tested exactly once, and each split trains on all the rows that it does not test.
    The sizes of the test sets differ by at most one. You choose which rows go together, and you
    need not shuffle them.
    """
    rows = np.arange(m)
    return [(np.delete(rows, test), test) for test in np.array_split(rows, k)]


def leave_one_out(m: int) -> list[Split]:
    """Return a list of m splits (train, test), in any order, for m of at least 2.

    Each tests a different single row, and trains on all the others.
    """
    return k_fold(m, m)


def cross_val_error(
    fit: Callable[[Array, Array], Model],
    loss: Callable[[Array, Array], float],
    X: Array,
    y: Array,
    folds: Sequence[Split],
) -> float:
    """Return the mean, over the folds, of the loss on each fold's test rows.

    X is (m, n) and y is (m,). fit(X_train, y_train) returns a model, model(X_test) returns its
    predictions, and loss(y_test, predictions) returns one number. folds is a list of (train, test).
    Use both as they are given: a fold need not use every row. Each fold counts equally, whatever
    its size.
    """
    errors = []
    for train, test in folds:
        model = fit(X[train], y[train])
        errors.append(loss(y[test], model(X[test])))
    return float(np.mean(errors))


def select_degree(
    x: Array, y: Array, degrees: Sequence[int], folds: Sequence[Split]
) -> tuple[int, Array, Array]:
    """Compare polynomial fits, and return (best_degree, train_errors, validation_errors).

    x and y are (m,). For each degree and each fold, fit a polynomial with a constant term to the
    training rows, by least squares. A degree's training error is the mean, over the folds, of the
    mean squared error (with no half) on the fold's training rows. Its validation error is the same
    on the test rows. Each fold counts equally.

    Both arrays follow the order of `degrees`, a list that may be unsorted and may include 0.
    best_degree is the degree with the lowest validation error, not its place in the list.
    In the checks, two degrees never tie for the lowest error.
    """
    on_training_rows = [(train, train) for train, _ in folds]
    train_errors = np.array([_polynomial_error(x, y, d, on_training_rows) for d in degrees])
    validation_errors = np.array([_polynomial_error(x, y, d, folds) for d in degrees])
    return degrees[int(np.argmin(validation_errors))], train_errors, validation_errors


def _polynomial_error(x: Array, y: Array, degree: int, folds: Sequence[Split]) -> float:
    powers = np.vander(x, degree + 1)
    return cross_val_error(_least_squares, _squared_loss, powers, y, folds)


def _least_squares(X: Array, y: Array) -> Model:
    theta = np.linalg.lstsq(X, y, rcond=None)[0]
    return lambda X_new: X_new @ theta


def _squared_loss(y: Array, y_hat: Array) -> float:
    return float(np.mean((y - y_hat) ** 2))
