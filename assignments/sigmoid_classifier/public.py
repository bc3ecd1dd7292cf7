import numpy as np

from grader import Assignment, Exercise, draw

assignment = Assignment(order=8, forbid=["sklearn", "statsmodels"])

sigmoid = Exercise("sigmoid", points=15)
log_sigmoid = Exercise("log_sigmoid", points=10, builds_on=["sigmoid"])
cost = Exercise("logistic_cost", points=25, builds_on=["sigmoid"])
gradient = Exercise("logistic_gradient", points=25, builds_on=["log_sigmoid"])
classify = Exercise("classify", points=10, builds_on=["log_sigmoid"])
fit = Exercise("fit_logistic", points=15, builds_on=["logistic_cost"])


def either_sign(rng, low, high, pairs):
    """As many negative numbers as positive ones, with sizes between `low` and `high`."""
    return rng.permutation(rng.uniform(low, high, size=2 * pairs) * ([1, -1] * pairs))


def problem(rng, rows, columns):
    """No weight is near zero, and scores stay moderate, so an epsilon makes no difference."""
    m, n = draw.sizes(rng, rows, columns)
    y = rng.permutation([0.0, 1.0, 1.0, *rng.integers(2, size=m - 3)])
    return draw.design(rng, m, n), y, either_sign(rng, 0.3, 1.1, n)[:n]


def strength(rng):
    """Well away from 1, which would hide a strength that is ignored."""
    return float(rng.uniform(1.5, 4))


def descent(rng, rows, columns, steps):
    return *problem(rng, rows, columns), float(rng.uniform(0.2, 0.7)), int(rng.integers(*steps))


def with_scores(rng, scores, columns):
    """Rows and weights that give these scores, by way of the last feature."""
    (n,) = draw.sizes(rng, columns)
    X, theta = draw.design(rng, len(scores), n), either_sign(rng, 0.5, 2, n)[:n]
    theta[-1] = rng.choice([-2, 2])
    X[:, -1] += (rng.permutation(scores) - X @ theta) / theta[-1]
    return X, theta


def around_the_boundary(rng, distances):
    """Whole numbers and quarters, so that a distance of 0 gives a score of exactly 0."""
    middle, slope = int(rng.integers(1, 9)), rng.choice([-0.25, 0.25])
    x = middle + rng.permutation(distances)
    return np.column_stack([np.ones(len(x)), x]), slope * np.array([-middle, 1])


@sigmoid.check(trials=1)
@log_sigmoid.check(trials=1)
def a_few_scores(rng):
    """Works on each entry of an array."""
    return (either_sign(rng, 0.1, 5, int(rng.integers(2, 5))),)


@sigmoid.check(trials=1, weight=0.5, atol=1e-6)
@log_sigmoid.check(trials=1, weight=1.5, atol=1e-6)
def extreme_scores(rng):
    """Stays finite and right for scores near -1000 and 1000."""
    return (np.concatenate([either_sign(rng, 800, 1000, 1), either_sign(rng, 0.5, 3, 1)]),)


@cost.check(trials=1)
@gradient.check(trials=1)
def no_penalty(rng):
    """Is right when lam is 0."""
    return *problem(rng, (3, 8), (2, 4)), 0.0


@cost.check(trials=1)
@gradient.check(trials=1)
def with_penalty(rng):
    """Penalises every weight but the first."""
    return *problem(rng, (3, 8), (2, 4)), strength(rng)


@classify.check(trials=2)
def both_classes(rng):
    """Gives each row a label of 0 or 1."""
    return with_scores(rng, [*either_sign(rng, 0.1, 0.4, 1), *either_sign(rng, 1, 3, 1)], (2, 3))


@classify.check(trials=1, weight=0.5)
def one_tie(rng):
    """Gives class 1 when the probability is exactly one half."""
    return around_the_boundary(rng, [-1, 0, 1])


@fit.check(trials=1)
def a_few_steps(rng):
    """Takes a few steps downhill when lam is 0."""
    return *descent(rng, (3, 8), (2, 4), (2, 6)), 0.0


@fit.check(trials=1)
def penalised_steps(rng):
    """Takes a few steps downhill with a penalty."""
    return *descent(rng, (3, 8), (2, 4), (2, 6)), strength(rng)
