import numpy as np
import pytest
from commands import ROOT
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import label_binarize

from grader import draw
from grader.course.course import Course

solution = Course(ROOT).assignment("softmax").solution
rng = np.random.default_rng(0)
X, y, W = draw.design(rng, 60, 3), rng.integers(4, size=60), rng.normal(size=(3, 4))


@pytest.mark.parametrize("scale", [1, 5000])
def test_softmax_agrees_with_scipy(scale):
    Z = scale * X @ W
    assert solution.softmax(Z) == pytest.approx(special.softmax(Z, axis=1))


def test_one_hot_agrees_with_scikit_learn_when_a_class_is_absent():
    assert np.array_equal(solution.one_hot(y, 5), label_binarize(y, classes=range(5)))


def test_the_loss_and_its_gradient_agree_with_scikit_learn():
    def theirs(weights):
        return log_loss(y, special.softmax(X @ weights.reshape(W.shape), axis=1))

    assert solution.cross_entropy(X, y, W) == pytest.approx(theirs(W))
    slopes = optimize.approx_fprime(W.ravel(), theirs)
    assert solution.softmax_gradient(X, y, W).ravel() == pytest.approx(slopes, abs=1e-6)


def test_training_reaches_the_model_of_scikit_learn():
    theirs = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(X, y)
    fitted = solution.fit_softmax(X, y, W, 1.0, 500)
    assert solution.softmax(X @ fitted) == pytest.approx(theirs.predict_proba(X), abs=1e-6)
    assert np.array_equal(solution.predict_class(X, fitted), theirs.predict(X))
