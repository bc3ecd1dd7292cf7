import numpy as np

from grader import draw

from .public import (
    around_the_boundary,
    classify,
    cost,
    descent,
    either_sign,
    fit,
    gradient,
    log_sigmoid,
    problem,
    sigmoid,
    strength,
    with_scores,
)


@sigmoid.check(trials=2, weight=1.5)
@log_sigmoid.check(trials=2)
def any_shape(rng, trial):
    """Keeps the shape of any array."""
    shape = draw.sizes(rng, *[(2, 5)] * (2 + trial % 2))
    return (rng.uniform(-3, 3, size=shape),)


@sigmoid.check(trials=2, weight=0.5)
@log_sigmoid.check(trials=2, weight=0.5)
def one_number(rng, trial):
    """Works on a single number."""
    return (int(rng.integers(1, 4)) if trial % 2 else float(rng.uniform(-3, -0.5)),)


@sigmoid.check(trials=1, weight=0.5)
@log_sigmoid.check(trials=1, weight=0.5)
def whole_numbers(rng):
    """Keeps the fractions when the scores are integers."""
    return (rng.permutation([0, -1, 2, *rng.integers(-3, 4, size=3)]),)


@sigmoid.check(trials=1)
@log_sigmoid.check(trials=1, weight=2)
def whole_range(rng):
    """Stays accurate all the way from -1000 to 1000."""
    bands = [(0.5, 3), (4, 7), (7, 10), (10, 11), (20, 36), (40, 100), (500, 700), (800, 1000)]
    return (np.concatenate([*(either_sign(rng, *band, 1) for band in bands), [-1000, 1000]]),)


@cost.check(trials=2)
@gradient.check(trials=2)
def any_size(rng, trial):
    """Works for any number of rows and features when lam is 0."""
    return problem(rng, (110, 200) if trial % 2 else (7, 40), (3, 6))


@cost.check(trials=2, weight=2)
@gradient.check(trials=2, weight=2)
def any_penalty(rng, trial):
    """Follows lam, for any number of rows and features."""
    if trial % 2:
        return problem(rng, (3, 4), (5, 6), float(rng.uniform(0.1, 0.7)))
    return problem(rng, (7, 40), (3, 6), strength(rng))


@cost.check(trials=2, weight=0.5)
@gradient.check(trials=2, weight=0.5)
def one_class(rng, trial):
    """Works when all the labels are the same, even for one row."""
    return problem(rng, (1, 1) if trial % 2 else (3, 8), (2, 4), strength(rng), only=trial % 2.0)


@classify.check(trials=2, weight=2)
def near_the_boundary(rng):
    """Puts the boundary at a probability of one half."""
    bands = [(1e-4, 1e-3), (0.1, 0.4), (0.6, 1), (1, 6), (14, 14.9)]
    scores = np.concatenate([either_sign(rng, *band, int(rng.integers(1, 4))) for band in bands])
    return with_scores(rng, scores, (3, 6))


@classify.check(trials=1, weight=0.5)
def several_ties(rng):
    """Gives class 1 to every row on the boundary."""
    return around_the_boundary(rng, [-6, -1, 0, 0, 1, 5])


@fit.check(trials=1)
def many_steps(rng):
    """Follows the start, the learning rate and the number of steps."""
    return *descent(rng, (7, 40), (3, 6), (11, 20)), 0.0


@fit.check(trials=2, weight=2)
def any_penalised_descent(rng, trial):
    """Follows lam, for any number of rows and features."""
    rows = (110, 150) if trial % 2 else (7, 20)
    return *descent(rng, rows, (3, 6), (3, 8)), strength(rng)
