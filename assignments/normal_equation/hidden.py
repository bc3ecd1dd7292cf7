import numpy as np

from grader import draw

from .public import (
    features,
    intercept,
    normal,
    regression,
    ridge,
    shortest,
    shrunk,
    well_conditioned,
)


def dependent(rng, rows):
    """The extra column, which may stand anywhere after the ones, is a mix of all the others."""
    X, y = regression(rng, rows, (3, 5))
    X, n = np.round(64 * X) / 64, X.shape[1]  # So that the mix is exact in float32 too.
    mix = X @ rng.choice([-1, 0.5, 1], size=n)
    return np.insert(X, rng.integers(1, n + 1), mix, axis=1), y


@intercept.check(weight=2)
def any_table(rng, trial):
    """Works for tall and wide tables, a single row and a single column."""
    shapes = [((130, 200), (1, 1)), ((1, 1), (2, 6)), ((2, 5), (6, 12))]
    return features(rng, *shapes[trial % 3])


@normal.check(weight=3)
def any_size(rng, trial):
    """Fits any number of rows and features."""
    shapes = [((10, 40), (3, 6)), ((130, 200), (7, 12)), ((5, 30), (2, 2))]
    return regression(rng, *shapes[trial % 3])


@normal.check(trials=2)
def no_row_to_spare(rng, trial):
    """Works with as many rows as parameters, and with one more."""
    (n,) = draw.sizes(rng, (2, 5))
    return well_conditioned(rng, n + trial % 2, n)


@shortest.check(trials=2, weight=2)
def wide(rng):
    """Works for any wide X with independent rows."""
    return shrunk(*regression(rng, (3, 6), (8, 14)))


@shortest.check(weight=2)
def tall(rng, trial):
    """Works for any tall X, whether its columns are dependent or not."""
    X, y = regression(rng, (8, 30), (2, 5)) if trial % 3 == 2 else dependent(rng, (8, 40))
    return shrunk(X, y)


@shortest.check(trials=2)
def repeated_row(rng):
    """Works when X is wide and one row appears twice, with different targets."""
    X, y = regression(rng, (2, 4), (6, 9))
    return shrunk(np.vstack([X, X[0]]), np.append(y, y[0] + rng.uniform(1, 3)))


@ridge.check(weight=3)
def any_penalty(rng, trial):
    """Works for weak and strong penalties, on data of any size."""
    if trial % 3 == 2:
        return *regression(rng, (130, 200), (6, 12)), float(rng.integers(200, 900))
    return *regression(rng, (7, 30), (2, 6)), rng.uniform(*[(0.05, 0.6), (2, 9)][trial % 3])


@ridge.check(trials=2, weight=2)
def singular_without_it(rng, trial):
    """Works when X is wide or has dependent columns."""
    X, y = dependent(rng, (8, 30)) if trial % 2 else regression(rng, (2, 4), (5, 9))
    return X, y, rng.uniform(1.5, 6)


@ridge.check(trials=2)
def penalty_vanishes(rng, trial):
    """Becomes ordinary least squares as lam goes to zero."""
    return *regression(rng, (6, 12), (3, 5)), 0.0 if trial % 2 else rng.uniform(0.01, 0.04)
