import numpy as np
import pytest
from commands import ROOT
from scipy import optimize
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.metrics import mean_squared_error
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from grader import draw
from grader.course.course import Course

solution = Course(ROOT).assignment("gradient_descent").solution
rng = np.random.default_rng(0)
X, y, start = draw.design(rng, 23, 4), rng.normal(size=23), rng.normal(size=4)
order = rng.permutation(23)


def cost(theta):
    return mean_squared_error(y, X @ theta) / 2


def test_the_gradient_agrees_with_finite_differences():
    theirs = optimize.approx_fprime(start, cost)
    assert solution.gradient(X, y, start) == pytest.approx(theirs, abs=1e-6)


def test_descent_ends_at_scikit_learns_fit():
    fit = LinearRegression(fit_intercept=False).fit(X, y).coef_
    theta, history = solution.gradient_descent(X, y, start, 0.3, 500)
    assert theta == pytest.approx(fit)
    assert history[-1] == pytest.approx(cost(fit))


def test_standardize_agrees_with_scikit_learn():
    scaler = StandardScaler().fit(X[:, 1:])
    Z, mean, std = solution.standardize(X[:, 1:])
    assert scaler.transform(X[:, 1:]) == pytest.approx(Z)
    assert [*mean, *std] == pytest.approx([*scaler.mean_, *scaler.scale_])


def test_minimize_finds_the_bottom_of_rosenbrocks_valley():
    x, steps = solution.minimize(optimize.rosen_der, np.array([0.8, 0.6]), 0.0019, 1e-2, 10_000)
    assert x == pytest.approx([1, 1], abs=0.03)
    assert steps < 10_000


def test_single_rows_agree_with_scikit_learn():
    model = SGDRegressor(
        penalty=None, fit_intercept=False, learning_rate="constant", eta0=0.05, shuffle=False
    )
    model.partial_fit(X[order], y[order])
    assert solution.sgd(X, y, np.zeros(4), 0.05, order, 1) == pytest.approx(model.coef_)


def test_batches_with_a_short_last_one_agree_with_scikit_learn():
    # A network with no hidden layer is a linear model.
    model = MLPRegressor(
        hidden_layer_sizes=(),
        solver="sgd",
        alpha=0,
        batch_size=5,
        learning_rate_init=0.05,
        momentum=0,
        shuffle=False,
        random_state=0,
    )

    def after_an_epoch():
        model.partial_fit(X[order, 1:], y[order])
        return np.append(model.intercepts_[0], model.coefs_[0])

    first, second = after_an_epoch(), after_an_epoch()
    assert solution.sgd(X, y, first, 0.05, order, 5) == pytest.approx(second)
