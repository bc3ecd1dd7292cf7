from .public import (
    absolute,
    cost,
    grid,
    labels,
    predict,
    regression,
    squared,
    surface,
    targets,
    zero_one,
)

# Targets such as prices show a clip or a cap that small ones hide.
LARGE = 5000


@predict.check(trials=2, weight=2)
def many_features(rng):
    """Works for any number of rows and features."""
    X, _, theta = regression(rng, (6, 60), (3, 9))
    return X, theta


@predict.check(trials=2)
def wide(rng):
    """Works with more features than rows."""
    X, _, theta = regression(rng, (2, 3), (4, 7))
    return X, theta


@cost.check(trials=4, weight=2)
def any_size(rng, trial):
    """Works for any number of rows and features."""
    X, y, theta = regression(rng, [(6, 60), (110, 200), (2, 3), (1, 1)][trial % 4], (4, 9))
    return X, y * (LARGE if trial % 4 == 1 else 1), theta


@cost.check(trials=2)
def close_fit(rng):
    """Stays accurate when the fit is close."""
    X, _, theta = regression(rng, (4, 30), (2, 5))
    return X, X @ theta + rng.normal(0, 0.05, size=len(X)), theta


@zero_one.check(weight=2)
def many_classes(rng, trial):
    """Counts each wrong label once, whatever the classes are."""
    if trial % 3 == 2:
        return labels(rng, (110, 200), [-1, 1])
    return labels(rng, (7, 60), [0, 1, 2, 3, 7])


@absolute.check(weight=2)
def errors_of_both_signs(rng, trial):
    """Works for any number of errors, above and below."""
    y, y_hat = targets(rng, (110, 200) if trial % 3 == 2 else (5, 60))
    y[-1] *= LARGE if trial % 3 == 2 else 1
    y_hat[:2] = y[:2] + rng.uniform(0.5, 2, size=2) * [1, -1]
    # The mean error takes each sign in turn.
    return (y, y_hat) if (y.mean() > y_hat.mean()) == trial % 2 else (y_hat, y)


@squared.check(weight=2)
def many_squares(rng, trial):
    """Works for any number of errors."""
    y, y_hat = targets(rng, [(5, 60), (110, 200), (1, 1)][trial % 3])
    return y * (LARGE if trial % 3 == 1 else 1), y_hat


@surface.check(trials=2, weight=2)
def any_grid(rng, trial):
    """Works for grids that are tall or wide."""
    short, long = (2, 3), (4, 6)
    return grid(rng, (110, 200), short, long) if trial % 2 else grid(rng, (7, 30), long, short)


@surface.check(trials=1)
def whole_numbers(rng):
    """Keeps the fractions when the intercepts and slopes are whole numbers."""
    x, y, _, _ = grid(rng, (5, 20), (2, 2), (3, 3))
    return x, y, rng.permutation([-2, 1, 3]), rng.permutation([-1, 2])
