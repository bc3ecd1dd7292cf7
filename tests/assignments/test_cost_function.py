import numpy as np
import pytest
import statsmodels.api as sm
from commands import ROOT
from sklearn import metrics

from grader.course.course import Course

solution = Course(ROOT).assignment("cost_function").solution


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_predictions_and_cost_agree_with_statsmodels(rng):
    X, y = sm.add_constant(rng.normal(size=(30, 3))), rng.normal(size=30)
    fit = sm.OLS(y, X).fit()
    assert solution.predict(X, fit.params) == pytest.approx(fit.fittedvalues)
    assert solution.compute_cost(X, y, fit.params) == pytest.approx(fit.ssr / (2 * fit.nobs))


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("zero_one_loss", metrics.zero_one_loss),
        ("absolute_loss", metrics.mean_absolute_error),
        ("squared_loss", metrics.mean_squared_error),
    ],
)
def test_losses_agree_with_scikit_learn(rng, name, theirs):
    y, y_hat = rng.integers(-2, 4, size=(2, 50))
    assert getattr(solution, name)(y, y_hat) == pytest.approx(theirs(y, y_hat))


def test_the_surface_agrees_with_scikit_learn(rng):
    (x, y), intercepts, slopes = rng.normal(size=(2, 20)), np.array([-1, 2]), np.array([0, 1, 3])
    theirs = [[metrics.mean_squared_error(y, a + b * x) / 2 for b in slopes] for a in intercepts]
    assert solution.cost_surface(x, y, intercepts, slopes) == pytest.approx(np.array(theirs))
