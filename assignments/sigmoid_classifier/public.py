from functools import partial

import numpy as np

import grader
from grader import Assignment, draw

from . import solution

assignment = Assignment(order=8, forbid=["sklearn", "statsmodels"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=1e-5, atol=1e-5)

sigmoid = Exercise("sigmoid", points=15, rtol=1e-6, atol=1e-6)
log_sigmoid = Exercise("log_sigmoid", points=10, rtol=1e-6, atol=1e-6, builds_on=["sigmoid"])
cost = Exercise("logistic_cost", points=25, builds_on=["sigmoid"])
gradient = Exercise("logistic_gradient", points=25, builds_on=["log_sigmoid"])
classify = Exercise("classify", points=10, builds_on=["log_sigmoid"])
fit = Exercise("fit_logistic", points=15, builds_on=["logistic_cost"])


def either_sign(rng, low, high, pairs):
    """As many negative numbers as positive ones, with sizes between `low` and `high`."""
    return rng.permutation(rng.uniform(low, high, size=2 * pairs) * ([1, -1] * pairs))


def problem(rng, rows, columns, lam=0.0, only=None):
    """No weight is near zero. Both labels appear, unless `only` gives the label of every row."""
    m, n = draw.sizes(rng, rows, columns)
    while True:
        y = rng.permutation([0.0, 1.0, 1.0, *rng.integers(2, size=m)][:m])
        X, theta = draw.design(rng, m, n), either_sign(rng, 0.3, 1.1, n)[:n]
        data = X, y if only is None else np.full(m, only), theta, lam
        if is_fair_to_epsilons(*data):
            return data


def is_fair_to_epsilons(X, y, theta, lam):
    """An epsilon of 1e-6 in the logarithm stays within the tolerance, and one of 1e-5 does not."""
    p = solution.sigmoid((2 * y - 1) * (X @ theta))
    effect = np.mean(1 / p) / (1 + solution.logistic_cost(X, y, theta, lam))
    return 1.2 < effect < 7 and 0.002 < p.min() <= p.max() < 0.998


def strength(rng):
    """Well away from 1, which would hide a strength that is ignored."""
    return float(rng.uniform(1.5, 4))


def descent(rng, rows, columns, steps):
    return *problem(rng, rows, columns)[:3], float(rng.uniform(0.2, 0.7)), int(rng.integers(*steps))


def with_scores(rng, scores, columns):
    """Rows and weights that give these scores, by way of the last feature."""
    (n,) = draw.sizes(rng, columns)
    X, theta = draw.design(rng, len(scores), n), either_sign(rng, 0.5, 2, n)[:n]
    theta[-1] = rng.choice([-2, 2])
    X[:, -1] += (rng.permutation(scores) - X @ theta) / theta[-1]
    return X, theta


def sure_and_right(rng, pairs):
    """Half the rows have scores near the ends of the range. The rest are on the wrong side."""
    scores = np.concatenate([either_sign(rng, 14, 14.9, pairs), either_sign(rng, 1.3, 1.6, pairs)])
    X, theta = with_scores(rng, scores, (2, 3))
    return X, 1.0 * ((X @ theta > 0) == (abs(X @ theta) > 10)), theta


def around_the_boundary(rng, distances):
    """Whole numbers and quarters, so that a distance of 0 gives a score of exactly 0."""
    middle, slope = int(rng.integers(1, 9)), rng.choice([-0.25, 0.25])
    x = middle + rng.permutation(distances)
    return np.column_stack([np.ones(len(x)), x]), slope * np.array([-middle, 1])


@sigmoid.check(trials=1)
@log_sigmoid.check(trials=1)
def a_few_scores(rng):
    """Works on each entry of an array."""
    return (either_sign(rng, 0.1, 3, int(rng.integers(2, 5))),)


@sigmoid.check(trials=1, weight=0.5)
@log_sigmoid.check(trials=1, weight=1.5)
def extreme_scores(rng):
    """Stays finite and right for scores near -1000 and 1000."""
    return (np.concatenate([either_sign(rng, 800, 1000, 1), either_sign(rng, 0.5, 3, 1)]),)


@cost.check(trials=1)
@gradient.check(trials=1)
def no_penalty(rng):
    """Is right when lam is 0."""
    return problem(rng, (3, 8), (2, 4))


@cost.check(trials=1)
@gradient.check(trials=1)
def with_penalty(rng):
    """Penalises every weight but the first."""
    return problem(rng, (3, 8), (2, 4), strength(rng))


@cost.check(trials=1, weight=0.25)
@gradient.check(trials=1, weight=0.25)
def large_scores(rng):
    """Stays right for scores near -15 and 15."""
    X, y, theta = sure_and_right(rng, int(rng.integers(1, 4)))
    # A larger penalty would widen the tolerance enough to hide a clip at 10 on some seeds.
    return X, y, theta, round(0.15 * len(y) / float(theta[1:] @ theta[1:]), 2)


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
