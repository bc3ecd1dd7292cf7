import numpy as np

from grader import draw

from .public import (
    descent,
    epoch,
    far_off,
    gradient,
    measurements,
    minimize,
    regression,
    run,
    sgd,
    slope_of_squares,
    standardize,
)


def bowl(rng, dimensions):
    """The gradient of a bowl, and a start. Every descent ends, even if max_steps is ignored."""
    offset = far_off(rng, dimensions)
    bottom, curvature = rng.normal(0, 2, size=len(offset)), rng.uniform(0.8, 1.2, size=len(offset))

    def grad(x):
        """The gradient of a bowl."""
        return curvature * (x - bottom)

    return grad, bottom - offset


def theta_alone(gradient_descent, X, y, theta, alpha, steps):
    """Right parameters earn something, even beside a wrong history."""
    result = gradient_descent(X, y, theta, alpha, steps)
    return result[0] if isinstance(result, tuple | list) and len(result) == 2 else result


@gradient.check(trials=2, weight=2)
def any_size(rng, trial):
    """Works for any number of rows and features, and for large targets."""
    X, y, theta = regression(rng, (130, 200) if trial % 2 else (6, 60), (3, 12))
    # Large terms of both signs could cancel, and leave few digits in float32.
    return (abs(X), 5000 * y, theta) if trial % 2 else (X, y, theta)


@gradient.check(trials=2)
def few_rows(rng, trial):
    """Works with more features than rows, and with a single row."""
    return regression(rng, (1, 1) if trial % 2 else (2, 3), (4, 7))


@descent.check(weight=2)
def any_run(rng, trial):
    """Works for any number of rows, features and steps."""
    rows, steps = [((6, 40), (8, 20)), ((2, 3), (4, 7)), ((130, 200), (1, 2))][trial % 3]
    return run(rng, rows, (3, 7), steps)


@descent.check(trials=2, weight=2, script=theta_alone)
def final_parameters(rng):
    """Reaches the right parameters."""
    return run(rng, (6, 20), (3, 5), (3, 8))


@descent.check(trials=2)
def every_step(rng, trial):
    """Takes every step at the given rate, even when the cost rises or has stopped falling."""
    X, y, theta = regression(rng, (6, 20), (2, 3))
    if trial % 2:
        # Every entry grows from the first step, so none is a small difference of large numbers.
        return abs(X), y, theta + 5, rng.uniform(3.5, 4.5), rng.integers(4, 7)
    # Uncorrelated features of unit spread reach the bottom, to every digit, in 25 steps.
    X[:, 1:] = np.linalg.qr(X)[0][:, 1:] * np.sqrt(len(X))
    return X, y, theta, rng.uniform(0.8, 0.9), rng.integers(26, 32)


@standardize.check(trials=2, weight=2)
def any_scale(rng, trial):
    """Works for any number of rows, and for columns of very different sizes."""
    (X,) = measurements(rng, (130, 200) if trial % 2 else (5, 30), (3, 6))
    if trial % 2:
        X[-1, -1] = 20 * X.max()  # A clip on Z shows only beside an outlier.
    return (X * np.geomspace(1, 1000, X.shape[1]),)


@standardize.check(trials=2)
def any_shape(rng, trial):
    """Works with more columns than rows, and with a single column."""
    return measurements(rng, (2, 3), (1, 1) if trial % 2 else (4, 7))


@minimize.check(trials=2, weight=3)
def any_tolerance(rng, trial):
    """Stops at the first point where the Euclidean norm of the gradient is small enough."""
    if trial % 2:
        return *bowl(rng, (1, 1)), rng.uniform(0.6, 0.8), rng.uniform(1e-7, 9e-7), 60
    # Short steps in many dimensions, so that any other norm stops at another step.
    return *bowl(rng, (5, 8)), rng.uniform(0.08, 0.12), rng.uniform(0.2, 0.5), 90


@minimize.check(trials=2)
def any_function(rng, trial):
    """Keeps to max_steps on any function, even when the steps overshoot."""
    slope, start = bowl(rng, (2, 5))

    def grad(x):
        """The gradient of a bowl with straighter sides."""
        return np.tanh(slope(x)) + slope(x) / 2

    alpha = rng.uniform(0.95, 1) if trial % 2 else rng.uniform(0.1, 0.3)
    return grad, start, alpha, rng.uniform(1e-6, 5e-6), rng.integers(3, 7)


@minimize.check(trials=3)
def no_step_needed(rng, trial):
    """Tests both reasons to stop before the first step."""
    alpha = rng.uniform(0.2, 0.4)
    eps, max_steps = [(0.01, 1), (rng.uniform(8, 12), 20), (0.01, 0)][trial % 3]
    return *bowl(rng, (2, 4)), alpha, eps, max_steps


@minimize.check(trials=1, weight=0.5)
def exactly_eps(rng):
    """Stops when the norm of the gradient is exactly eps."""
    # Halving the sides of a 3-4-5 triangle is exact in floating point.
    scale, steps = rng.integers(1, 9), rng.integers(2, 6)
    return slope_of_squares, scale * np.array([3.0, -4.0]), 0.25, float(10 * scale / 2**steps), 20


@sgd.check(weight=3)
def any_batches(rng, trial):
    """Follows the given order, with batches of one row or of many."""
    size, batches = draw.sizes(rng, [(3, 6), (1, 1), (35, 50)][trial % 3], (4, 9))
    return epoch(rng, size * batches, size)


@sgd.check(trials=2, weight=2)
def short_batch(rng, trial):
    """Uses the mean gradient of a short last batch, even when it is the only batch."""
    left, size = draw.sizes(rng, (3, 4), (9, 12))
    return epoch(rng, left if trial % 2 else size * rng.integers(2, 5) + left, size)
