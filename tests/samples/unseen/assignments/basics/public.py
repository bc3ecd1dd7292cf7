import numpy as np
from grader import Exercise, draw

predict = Exercise("predict", points=10)
standardize = Exercise("standardize", points=10)
r_squared = Exercise("r_squared", points=10)
one_hot = Exercise("one_hot", points=10)
poly_features = Exercise("poly_features", points=10)
moving_average = Exercise("moving_average", points=10)
fill_missing = Exercise("fill_missing", points=10)
nearest_row = Exercise("nearest_row", points=10)
precision_recall = Exercise("precision_recall", points=10)


@predict.check
def small_model(rng):
    """Predicts for a few rows."""
    m, n = draw.sizes(rng, (3, 7), (2, 4))
    return rng.normal(size=(m, n)), rng.normal(size=n), rng.uniform(1, 3)


@standardize.check
def small_table(rng):
    """Scales a small table."""
    return (rng.normal(5, 3, size=draw.sizes(rng, (3, 7), (2, 4))),)


@r_squared.check
def good_fit(rng):
    """Scores a good fit."""
    y = rng.normal(3, 2, size=rng.integers(4, 9))
    return y, y + rng.normal(0, 0.7, size=len(y))


@one_hot.check
def every_class(rng):
    """Encodes a few labels."""
    k = int(rng.integers(3, 5))
    return rng.permutation(np.r_[np.arange(k), rng.integers(0, k, size=2)]), k


@poly_features.check
def low_degree(rng):
    """Builds a few powers."""
    m, columns = draw.sizes(rng, (3, 7), (3, 5))
    return rng.uniform(-3, 3, size=m), int(columns - 1)


@moving_average.check
def short_series(rng):
    """Smooths a short series."""
    return rng.normal(5, 2, size=rng.integers(6, 10)), int(rng.integers(2, 5))


@fill_missing.check
def one_gap_each(rng):
    """Fills one gap in each column."""
    m, n = draw.sizes(rng, (4, 7), (2, 4))
    X = rng.normal(5, 2, size=(m, n))
    X[rng.integers(0, m, size=n), np.arange(n)] = np.nan
    return (X,)


@nearest_row.check(trials=8)
def in_the_plane(rng):
    """Finds the nearest of a few points."""
    return rng.normal(size=(rng.integers(4, 10), 2)), rng.normal(size=2)


@precision_recall.check(trials=5)
def few_scores(rng):
    """Scores a small classifier."""
    y = rng.permutation(np.r_[0, 0, 1, 1, 1, rng.integers(0, 2, size=rng.integers(2, 8))])
    return y, rng.uniform(0, 0.8, size=len(y)) + 0.2 * y, rng.uniform(0.3, 0.6)
