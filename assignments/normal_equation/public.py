from functools import partial

import numpy as np

import grader
from grader import Assignment, draw

# A search stops near the answer, so whether it passed would be a matter of luck.
SEARCHES = [
    f"scipy.optimize.{name}" for name in ("minimize", "fmin", "fmin_bfgs", "fmin_cg", "fmin_tnc")
]

assignment = Assignment(order=4, forbid=["sklearn", "statsmodels", *SEARCHES])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=3e-6, atol=3e-6)

intercept = Exercise("add_intercept", points=10)
normal = Exercise("normal_equation", points=30)
shortest = Exercise("min_norm_solution", points=25)
ridge = Exercise(
    "ridge",
    points=35,
    builds_on=["add_intercept", "normal_equation", "min_norm_solution"],
)


def features(rng, rows, columns):
    return (rng.normal(2, 3, size=draw.sizes(rng, rows, columns)),)


def well_conditioned(rng, m, n):
    """Every textbook method is accurate on these, even in float32."""
    X = draw.design(rng, m, n)
    while np.linalg.cond(X) > 3.5:
        U, spreads, Vt = np.linalg.svd(X, full_matrices=False)
        X = (U * np.maximum(spreads, spreads[0] / 2.5) @ Vt).round(2)
        X[:, 0] = 1
    return X, rng.normal(0.8, 0.6, size=m)


def regression(rng, rows, columns):
    return well_conditioned(rng, *draw.sizes(rng, rows, columns))


def shrunk(X, y):
    """Small features keep the rounding in a zero singular value far below any library's cut-off.

    With features as large as the ones, SciPy's `lstsq` sometimes takes it for a real value.
    They shrink just until a penalty of 1e-8 shows, as float32 would suffer from any more.
    """
    X, y = X / [1, *[32] * (X.shape[1] - 1)], y / 32
    # A penalty acts most along the weakest direction, so theta must have a good part there.
    weakest = np.linalg.svd(X)[2][np.linalg.matrix_rank(X, tol=1e-10) - 1]
    y += X @ weakest * np.copysign(1, y @ X @ weakest)
    while True:
        exact = np.linalg.pinv(X, rcond=1e-10) @ y
        shift = 1e-8 * np.linalg.pinv(X.T @ X, rcond=1e-13) @ exact
        if abs(shift).max() > 1.3e-5 * abs(exact).max():
            return X, y
        X[:, 1:] /= 2
        y /= 2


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
