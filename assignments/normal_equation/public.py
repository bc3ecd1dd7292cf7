import numpy as np

from grader import Assignment, Exercise, draw

assignment = Assignment(order=4, forbid=["sklearn", "statsmodels"])

intercept = Exercise("add_intercept", points=10)
normal = Exercise("normal_equation", points=30, atol=1e-7)
shortest = Exercise("min_norm_solution", points=25)
ridge = Exercise(
    "ridge",
    points=35,
    atol=1e-7,
    builds_on=["add_intercept", "normal_equation", "min_norm_solution"],
)


def features(rng, rows, columns):
    return (rng.normal(2, 3, size=draw.sizes(rng, rows, columns)),)


def well_conditioned(rng, m, n):
    """Every textbook method is accurate on these."""
    while np.linalg.cond(X := draw.design(rng, m, n)) > 20:
        pass
    return X, rng.normal(3, 2, size=m)


def regression(rng, rows, columns):
    return well_conditioned(rng, *draw.sizes(rng, rows, columns))


def shrunk(X, y):
    """Small features keep the rounding in a zero singular value far below any library's cut-off.

    With features as large as the ones, SciPy's `lstsq` sometimes takes it for a real value.
    """
    return np.column_stack([X[:, 0], X[:, 1:] / 50]), y / 50


@shortest.judge
def is_the_shortest(got, case):
    X, y = case.args
    gap = np.abs(got - case.expected).max() / np.abs(case.expected).max()
    if gap <= 1e-5:
        return True
    if np.allclose(X @ got, X @ case.expected, rtol=0, atol=1e-9 * np.abs(y).max()):
        return (
            "This theta fits as well as any can, but a shorter one fits equally well. "
            "No column may be dropped, and theta[0] counts in the length too."
        )
    if gap > 1e6:
        return (
            "This theta is enormous, so something that is almost zero has been inverted. "
            "Where a singular value should be zero, rounding leaves a tiny number."
        )
    if any(np.array_equal(got, case.expected.round(digits)) for digits in range(8)):
        return "This theta is rounded. Return it with all its digits."
    # A penalty stops theta where the pull of the errors points along theta itself.
    pull = X.T @ (y - X @ got)
    if pull @ got > 0.99999 * np.linalg.norm(pull) * np.linalg.norm(got) and gap < 0.5:
        return "This theta is shrunk as if by a penalty. Even a small one makes the fit inexact."
    return False


@intercept.check(trials=2)
def a_small_table(rng):
    """Puts a column of ones in front."""
    return features(rng, (3, 8), (2, 4))


@normal.check(trials=2)
def small_data(rng):
    """Fits a small data set."""
    return regression(rng, (4, 9), (2, 3))


@shortest.check(trials=2)
def useless_feature(rng, trial):
    """Works when one feature is always zero, or twice another."""
    X, y = regression(rng, (4, 9), (2, 3))
    useless = 2 * X[:, 1] if trial % 2 else np.zeros(len(X))
    return shrunk(np.column_stack([X, useless]), y)


@shortest.check(trials=2)
def more_features_than_rows(rng):
    """Picks the shortest of the exact fits when X is wide."""
    return shrunk(*regression(rng, (2, 3), (3, 6)))


@ridge.check(trials=2)
def small_penalty(rng):
    """Shrinks the weights, and leaves the intercept free."""
    return *regression(rng, (4, 9), (3, 5)), rng.uniform(1.5, 4)
