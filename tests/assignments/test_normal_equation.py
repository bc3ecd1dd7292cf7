import numpy as np
import pytest
import scipy.linalg
import statsmodels.api as sm
from commands import ROOT
from sklearn.linear_model import Ridge

from grader import draw
from grader.course.course import Course
from grader.key.make import make_key

assignment = Course(ROOT).assignment("normal_equation")
solution = assignment.solution

# Certified by NIST's Statistical Reference Datasets, the intercept first.
LONGLEY = [
    -3482258.63459582,
    15.0618722713733,
    -0.358191792925910e-01,
    -2.02022980381683,
    -1.03322686717359,
    -0.511041056535807e-01,
    1829.15146461355,
]
WAMPLER2 = [1, 0.1, 0.01, 0.001, 0.0001, 0.00001]


def data(m, n):
    rng = np.random.default_rng(0)
    return draw.design(rng, m, n), rng.normal(size=m)


@pytest.mark.parametrize("name", ["normal_equation", "min_norm_solution"])
def test_longley_is_right_to_nine_digits(name):
    longley = sm.datasets.longley.load()
    X, y = solution.add_intercept(np.asarray(longley.exog)), np.asarray(longley.endog)
    assert getattr(solution, name)(X, y) == pytest.approx(LONGLEY, rel=1e-9)


def test_wampler2_is_right_to_nine_digits():
    X = np.vander(np.arange(21.0), 6, increasing=True)
    assert solution.normal_equation(X, X @ WAMPLER2) == pytest.approx(WAMPLER2, rel=1e-9, abs=0)


def test_the_intercept_agrees_with_statsmodels():
    features = data(7, 4)[0][:, 1:]
    assert np.array_equal(solution.add_intercept(features), sm.add_constant(features))


@pytest.mark.parametrize("shape", [(20, 4), (4, 9)])
@pytest.mark.parametrize("lam", [0.1, 30])
def test_ridge_agrees_with_scikit_learn(shape, lam):
    X, y = data(*shape)
    model = Ridge(alpha=lam).fit(X[:, 1:], y)
    assert solution.ridge(X, y, lam) == pytest.approx([model.intercept_, *model.coef_])


@pytest.mark.parametrize("driver", ["gelsd", "gelss", "gelsy"])
def test_scipy_finds_the_shortest_solution_of_every_case(driver):
    """Its cut-off for a zero singular value is the tightest in common use."""
    for seed in range(10):
        exercises = make_key(assignment, seed=str(seed)).exercises
        for trial in next(one for one in exercises if one.name == "min_norm_solution").trials:
            theirs = scipy.linalg.lstsq(*trial.args, lapack_driver=driver)[0]
            assert theirs == pytest.approx(trial.expected, abs=1e-8)
