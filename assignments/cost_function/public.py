from functools import partial

import grader
from grader import Assignment, draw

assignment = Assignment(order=2, forbid=["sklearn"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=3e-6, atol=3e-6)

predict = Exercise("predict", points=10)
cost = Exercise("compute_cost", points=30, builds_on=["squared_loss"])
zero_one = Exercise("zero_one_loss", points=10)
absolute = Exercise("absolute_loss", points=10)
squared = Exercise("squared_loss", points=10)
surface = Exercise("cost_surface", points=30, builds_on=["predict", "squared_loss"])


def regression(rng, rows, columns):
    m, n = draw.sizes(rng, rows, columns)
    return draw.design(rng, m, n), rng.normal(1, 2, size=m), rng.normal(size=n)


def targets(rng, rows):
    (m,) = draw.sizes(rng, rows)
    return rng.normal(1, 2, size=m), rng.normal(1, 2, size=m)


def labels(rng, rows, classes):
    """Labels and guesses: some right, more wrong, and wrong in both directions."""
    (m,) = draw.sizes(rng, rows)
    y = rng.choice(classes, size=m)
    y_hat = rng.choice(classes, size=m)
    y[:3], y_hat[:3] = [classes[0], classes[-1], classes[1]], [classes[-1], classes[0], classes[1]]
    order = rng.permutation(m)
    return y[order], y_hat[order]


def grid(rng, rows, intercepts, slopes):
    m, a, b = draw.sizes(rng, rows, intercepts, slopes)
    return rng.normal(1, 1, m), rng.normal(2, 2, m), rng.normal(size=a), rng.normal(size=b)


@predict.check(trials=2)
def a_few_rows(rng):
    """Predicts one number for each row."""
    X, _, theta = regression(rng, (3, 8), (2, 4))
    return X, theta


@cost.check(trials=2)
def small_data(rng):
    """Gives the cost on a small data set."""
    return regression(rng, (3, 8), (2, 4))


@zero_one.check
def three_classes(rng):
    """Gives the fraction of wrong labels."""
    return labels(rng, (5, 12), [0, 1, 2])


@absolute.check(trials=2)
def a_few_errors(rng):
    """Gives the mean size of the errors."""
    return targets(rng, (3, 8))


@squared.check(trials=2)
def a_few_squares(rng):
    """Gives the mean of the squared errors."""
    return targets(rng, (3, 8))


@surface.check(trials=2)
def small_grid(rng):
    """Has a row for each intercept and a column for each slope."""
    return grid(rng, (4, 8), (2, 3), (3, 4))
