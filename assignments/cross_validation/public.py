from functools import partial

import numpy as np

import grader
from grader import Assignment, draw

from . import solution

assignment = Assignment(order=5, forbid=["sklearn"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=3e-6, atol=3e-6)

holdout = Exercise("holdout_split", points=20)
k_fold = Exercise("k_fold", points=25)
leave_one_out = Exercise("leave_one_out", points=10)
error = Exercise("cross_val_error", points=20)
select = Exercise("select_degree", points=25)


def split_fault(train, test, m):
    """The rule that this split of m rows breaks, if any."""
    train, test = train.tolist(), test.tolist()
    used, rows = {*train, *test}, set(range(m))
    if m > 2 and used == {0, 1} and len(train) == len(test) == m:
        return "These are masks. Return the indices of the rows."
    if not used <= rows:
        return "An index is not that of a row. Rows are numbered from 0 to m - 1."
    if len(set(train)) < len(train) or len(set(test)) < len(test):
        return "A row appears twice in one set. Each row may be chosen only once."
    if set(train) & set(test):
        return "A test row is also a training row. The model must not see what it is tested on."
    if used != rows:
        return "A row is in neither set. Every row that is not tested is for training."
    return None


def holdout_fault(train, test, m, test_size):
    if fault := split_fault(train, test, m):
        return fault
    if len(test) == test_size:
        return None
    if len(train) == test_size:
        return "The training set has `test_size` rows. Return (train, test), in that order."
    return f"The test set should have `test_size` rows, which is {test_size}. It has {len(test)}."


def tested_once(tests, m):
    return sorted(np.concatenate(tests).tolist()) == list(range(m))


@holdout.judge(any_size=True)
def is_a_holdout(got, case):
    m, test_size, _ = case.args
    return holdout_fault(*got, m, test_size) or True


def split_for_each_seed(holdout_split, m, test_size, seeds):
    return [holdout_split(m, test_size, np.random.default_rng(seed)) for seed in seeds]


def follows_the_seed(got, case):
    m, test_size, seeds = case.args
    chosen = {}
    for seed, (train, test) in zip(seeds, got, strict=True):
        if fault := holdout_fault(train, test, m, test_size):
            return fault
        if chosen.setdefault(seed, frozenset(test)) != frozenset(test):
            return "The same seed gives different splits. Take all randomness from `rng`."
    if len(set(chosen.values())) == 1:
        return "Every seed gives the same test rows. Let what you draw from `rng` choose them."
    return True


@k_fold.judge(any_size=True)
@leave_one_out.judge(any_size=True)
def are_folds(got, case):
    """There are as many as the reference has, so the same rules serve for leave-one-out."""
    m = case.args[0]
    trains, tests = zip(*got, strict=True)
    for train, test in got:
        if fault := split_fault(train, test, m):
            return fault
    if not tested_once(tests, m):
        if tested_once(trains, m):
            return "The two sets have changed places. Each split is (train, test), in that order."
        if sum(map(len, tests)) < m:
            advice = "Share out the spare rows." if m % len(got) else "Look at where a fold ends."
            return f"Some rows are never tested. {advice}"
        return "Some row is tested more than once. The test sets must not overlap."
    if max(map(len, tests)) - min(map(len, tests)) > 1:
        return "The test sets differ in size by more than one. Share out the spare rows one each."
    return True


def least_squares(X, y):
    """Least squares."""
    theta = np.linalg.lstsq(X, np.ravel(y), rcond=None)[0]
    return lambda X_new: np.dot(X_new, theta)


def absolute_loss(y, y_hat):
    """The mean absolute error."""
    return np.mean(np.abs(np.ravel(y) - np.ravel(y_hat)))


def shuffled_folds(rng, sizes):
    rows = rng.permutation(sum(sizes))
    tests = np.split(rows, np.cumsum(sizes)[:-1])
    return [(np.delete(np.arange(len(rows)), test), test) for test in tests]


def regression(rng, sizes, n):
    """Data, and folds whose test sets have these sizes."""
    m = sum(sizes)
    return draw.design(rng, m, n), rng.normal(1, 2, size=m), shuffled_folds(rng, sizes)


def curve(rng, sizes, degrees, coefficients):
    """A noisy polynomial, highest power first, whose own degree wins clearly."""
    m = sum(sizes)
    while True:
        # Even spacing keeps every fit well conditioned.
        x = rng.permutation(np.linspace(-1.3, 1.5, m).round(2))
        y = (np.polyval(coefficients, x) + rng.normal(0, 0.6, size=m)).round(1)
        folds = shuffled_folds(rng, sizes)
        best, _, errors = solution.select_degree(x, y, degrees, folds)
        lowest, second = np.sort(errors)[:2]
        if best == len(coefficients) - 1 and second > 1.01 * lowest:
            return x, y, degrees, folds


@holdout.check(trials=1)
def one_split(rng):
    """Puts test_size rows in the test set, and the rest in the training set."""
    test_size, extra = draw.sizes(rng, (4, 20), (1, 9))
    return 2 * test_size + extra, test_size, rng


@holdout.check(
    trials=1, weight=1.5, script=split_for_each_seed, judge=follows_the_seed, any_size=True
)
def repeatable(rng):
    """Gives the same split for the same seed, and others for other seeds."""
    seed = int(rng.integers(10**6))
    return *draw.sizes(rng, (20, 40), (6, 9)), [seed, seed, seed + 1, seed + 2]


@k_fold.check(trials=1, weight=1.5)
def equal_folds(rng):
    """Tests each row once when k divides m."""
    k, size = draw.sizes(rng, (3, 5), (2, 9))
    return k * size, k


@k_fold.check(trials=1)
def spare_rows(rng):
    """Shares out the spare rows when k does not divide m."""
    k, size = draw.sizes(rng, (3, 5), (2, 9))
    return k * size + 2, k


@leave_one_out.check(trials=1)
def a_few_rows(rng):
    """Tests each row by itself."""
    return draw.sizes(rng, (3, 9))


@error.check(trials=1)
def three_folds(rng):
    """Averages the loss on the test rows of each fold."""
    return least_squares, absolute_loss, *regression(rng, [int(rng.integers(2, 6))] * 3, 2)


@error.check(trials=1, weight=0.5)
def unequal_folds(rng):
    """Counts each fold equally, whatever its size."""
    return least_squares, absolute_loss, *regression(rng, [2, 2, int(rng.integers(3, 6))], 2)


@select.check(trials=1)
def low_degrees(rng):
    """Gives the errors of the degrees 0 to 3, and the best of them."""
    return curve(rng, [int(rng.integers(4, 7))] * 3, [0, 1, 2, 3], [-2, 1, 1])


@select.check(trials=1, weight=0.5)
def other_degrees(rng):
    """Works when the degrees do not start from 0."""
    return curve(rng, [int(rng.integers(4, 7))] * 3, [1, 2, 3], [2, -1])
