import numpy as np
import pytest
from commands import ROOT
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from grader import draw
from grader.course.course import Course

solution = Course(ROOT).assignment("sigmoid_classifier").solution
rng = np.random.default_rng(0)
X, theta, lam = draw.design(rng, 60, 4), rng.normal(size=4), 2.5
y = rng.binomial(1, special.expit(X @ theta)).astype(float)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("z", [np.linspace(-1000, 1000, 4001), np.arange(-40, 40), -3, 0.5])
def test_the_sigmoid_and_its_logarithm_agree_with_scipy(z):
    np.testing.assert_allclose(solution.sigmoid(z), special.expit(z), 1e-12, 1e-300)
    np.testing.assert_allclose(solution.log_sigmoid(z), special.log_expit(z), 1e-12, 1e-300)


def test_the_cost_and_its_gradient_agree_with_scikit_learn():
    def theirs(theta):
        return log_loss(y, special.expit(X @ theta)) + lam * theta[1:] @ theta[1:] / (2 * len(y))

    assert solution.logistic_cost(X, y, theta, lam) == pytest.approx(theirs(theta))
    slopes = optimize.approx_fprime(theta, theirs)
    assert solution.logistic_gradient(X, y, theta, lam) == pytest.approx(slopes, abs=1e-6)


def test_training_reaches_the_model_of_scikit_learn():
    theirs = LogisticRegression(C=1 / lam, tol=1e-10).fit(X[:, 1:], y)
    fitted = solution.fit_logistic(X, y, theta, 1.0, 500, lam)
    assert fitted == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=1e-6)
    assert np.array_equal(solution.classify(X, fitted), theirs.predict(X[:, 1:]))
