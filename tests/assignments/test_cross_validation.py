from itertools import product

import numpy as np
import pytest
from commands import ROOT
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_score, validation_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from grader import Case
from grader.course.course import Course

assignment = Course(ROOT).assignment("cross_validation")
solution = assignment.solution
rng = np.random.default_rng(0)
x = rng.uniform(-1, 1, size=23)
X, y = x[:, None], np.sin(3 * x) + rng.normal(0, 0.2, size=23)
folds = list(KFold(4, shuffle=True, random_state=0).split(X))


def as_lists(splits):
    return [(train.tolist(), test.tolist()) for train, test in splits]


def test_folds_agree_with_scikit_learn():
    assert as_lists(solution.k_fold(23, 4)) == as_lists(KFold(4).split(X))
    assert as_lists(solution.leave_one_out(23)) == as_lists(LeaveOneOut().split(X))


def test_the_error_agrees_with_scikit_learn():
    def fit(X, y):
        return LinearRegression().fit(X, y).predict

    scores = cross_val_score(LinearRegression(), X, y, cv=folds, scoring="neg_mean_absolute_error")
    ours = solution.cross_val_error(fit, mean_absolute_error, X, y, folds)
    assert ours == pytest.approx(-scores.mean())


def test_the_degree_and_its_errors_agree_with_scikit_learn():
    degrees = [7, 0, 3, 1]
    train, validation = validation_curve(
        make_pipeline(PolynomialFeatures(), LinearRegression(fit_intercept=False)),
        X,
        y,
        param_name="polynomialfeatures__degree",
        param_range=degrees,
        cv=folds,
        scoring="neg_mean_squared_error",
    )
    best, train_errors, validation_errors = solution.select_degree(x, y, degrees, folds)
    assert best == degrees[validation.mean(axis=1).argmax()]
    assert train_errors == pytest.approx(-train.mean(axis=1))
    assert validation_errors == pytest.approx(-validation.mean(axis=1))


def test_the_judge_accepts_exactly_the_valid_placements_of_four_rows_in_three_folds():
    judge = next(one for one in assignment.exercises if one.name == "k_fold").default_judge.function
    masks = [np.array(mask) for mask in product([False, True], repeat=4)][1:-1]
    accepted = 0
    for tested in product(masks, repeat=3):
        splits = [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in tested]
        if judge(splits, Case(4, 3)) is True:
            assert np.sum(tested, axis=0).tolist() == [1, 1, 1, 1]
            accepted += 1
    assert accepted == 6 * 6  # Six pairs of rows can share a fold, and three folds have six orders.
