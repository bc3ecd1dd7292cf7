import numpy as np
from grader import draw

from . import public as p


@p.predict.check(trials=5)
def any_model(rng):
    """Predicts for any size."""
    m, n = draw.sizes(rng, (2, 30), (1, 8))
    return rng.normal(size=(m, n)), rng.normal(size=n), rng.normal()


@p.standardize.check(trials=4)
def any_table(rng, trial):
    """Scales tables of floats and of integers."""
    m, n = draw.sizes(rng, (4, 30), (2, 7))
    if trial % 2:
        return (np.column_stack([rng.permutation(90)[:m] for _ in range(n)]),)
    return (rng.normal(2, 5, size=(m, n)),)


@p.r_squared.check(trials=6)
def any_fit(rng, trial):
    """Scores good and bad fits."""
    y = rng.normal(3, 2, size=rng.integers(4, 40))
    return y, y + rng.normal(0.5, 5 if trial % 2 else 1, size=len(y))


@p.one_hot.check(trials=6)
def absent_classes(rng, trial):
    """Works when classes are absent."""
    m, k = draw.sizes(rng, (3, 15), (4, 9))
    return rng.integers(0, k - trial % 2, size=m), int(k)


@p.poly_features.check(trials=6)
def any_degree(rng, trial):
    """Builds any degree."""
    return rng.uniform(-2, 2, size=rng.integers(3, 20)), trial + 1


@p.moving_average.check(trials=6)
def any_window(rng, trial):
    """Works for any window."""
    m = int(rng.integers(5, 30))
    return rng.normal(5, 2, size=m), m if trial == 5 else trial + 1


@p.fill_missing.check(trials=5)
def many_gaps(rng):
    """Fills any number of gaps."""
    m, n = draw.sizes(rng, (5, 20), (2, 7))
    X = rng.normal(1, 3, size=(m, n))
    gaps = rng.random((m, n)) < 0.3
    gaps[:2, 0] = True
    gaps[rng.integers(2, m)] = False
    X[gaps] = np.nan
    return (X,)


@p.nearest_row.check(trials=20)
def any_space(rng, trial):
    """Works in any dimension and at any scale."""
    m, n = draw.sizes(rng, (4, 25), (2, 8))
    scale = 1000 if trial % 2 else 1
    return scale * rng.normal(size=(m, n)), scale * rng.normal(size=n)


@p.precision_recall.check(trials=8)
def edges(rng, trial):
    """Handles scores at the threshold, and no predicted positives."""
    y, scores, threshold = p.few_scores(rng)
    if trial % 4 == 3:
        return y, scores, 1.5
    scores[y.argmax()] = threshold
    return y, scores, threshold
