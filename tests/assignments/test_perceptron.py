import numpy as np
import pytest
from commands import ROOT
from scipy import optimize, special
from sklearn.linear_model import Perceptron

from grader import draw
from grader.course.course import Course

solution = Course(ROOT).assignment("perceptron").solution
rng = np.random.default_rng(0)
X, y, start = draw.design(rng, 23, 4), rng.integers(2, size=23), rng.normal(size=4)


def test_the_hard_rule_agrees_with_scikit_learn():
    theirs = Perceptron(eta0=0.4, max_iter=5, tol=None, shuffle=False, fit_intercept=False)
    theirs.fit(X, y, coef_init=start.copy())
    ours = solution.Perceptron(0.4, 0.0, 5)
    ours.fit(X, y, start)
    assert ours.theta == pytest.approx(theirs.coef_[0])
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()
    assert ours.errors[-1] == pytest.approx(1 - theirs.score(X, y))


@pytest.mark.parametrize("label", [0, 1])
def test_the_soft_rule_descends_the_squared_error(label):
    slope = optimize.approx_fprime(start, lambda w: (label - special.expit(X[0] @ w)) ** 2 / 2)
    assert solution.soft_step(X[0], label, start, 0.3) == pytest.approx(start - 0.3 * slope)


def test_separable_classes_end_with_no_errors():
    model = solution.Perceptron(1.0, 0.001, 60)
    model.fit(X, (X[:, 1] > X[:, 2]).astype(int), np.zeros(4))
    assert model.errors[-1] == 0
