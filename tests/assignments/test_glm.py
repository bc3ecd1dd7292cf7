import numpy as np
import pytest
import statsmodels.api as sm
from commands import ROOT
from scipy import optimize

from grader import draw
from grader.course.course import Course
from grader.key.make import make_key
from grader.key.verdicts import assess
from grader.protocol.messages import Outcome

assignment = Course(ROOT).assignment("glm")
solution = assignment.solution
FAMILIES = {
    "gaussian": (sm.families.Gaussian(), np.random.Generator.normal),
    "bernoulli": (sm.families.Binomial(), lambda rng, mean: rng.binomial(1, mean)),
    "poisson": (sm.families.Poisson(), np.random.Generator.poisson),
}


def test_the_fit_matches_dobsons_trial():
    """Dobson (1990), An Introduction to Generalized Linear Models, as in R's help for glm."""
    counts = np.array([18, 17, 15, 20, 10, 20, 25, 13, 12])
    outcome, treatment = np.tile(np.eye(3), (3, 1)), np.repeat(np.eye(3), 3, axis=0)
    X = np.column_stack([np.ones(9), outcome[:, 1:], treatment[:, 1:]])
    theta = solution.fit_glm("poisson", X, counts)
    assert theta == pytest.approx(np.log([21, 40 / 63, 47 / 63, 1, 1]), abs=1e-12)
    assert round(solution.poisson_deviance(counts, np.exp(X @ theta)), 4) == 5.1291
    assert round(solution.poisson_deviance(counts, np.full(9, counts.mean())), 4) == 10.5814


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_agrees_with_statsmodels(name):
    rng, (family, sample) = np.random.default_rng(0), FAMILIES[name]
    X, theta = draw.design(rng, 80, 3), np.array([0.4, -0.7, 0.5])
    eta = X @ theta
    mean = family.link.inverse(eta)
    y = sample(rng, mean).astype(float)
    model = sm.GLM(y, X, family)
    assert solution.mean_response(name, eta) == pytest.approx(mean)
    assert solution.natural_parameter(name, mean) == pytest.approx(eta)
    assert solution.glm_gradient(name, X, y, theta) == pytest.approx(model.score(theta, 1) / 80)
    assert solution.fit_glm(name, X, y) == pytest.approx(model.fit().params)
    # Theirs includes ln b(y), which cancels in a difference.
    ours = [solution.log_likelihood(name, X, y, one) for one in (theta, -theta)]
    theirs = [model.loglike(one, 1) / 80 for one in (theta, -theta)]
    assert np.diff(ours) == pytest.approx(np.diff(theirs))


def test_unscaled_real_counts_with_zeros_agree_with_statsmodels():
    path = ROOT / "assignments" / "data" / "doctor_visits.csv"
    visits, disease = np.loadtxt(path, delimiter=",", skiprows=1).T
    X = sm.add_constant(disease)
    theirs = sm.GLM(visits, X, sm.families.Poisson()).fit()
    assert solution.fit_glm("poisson", X, visits) == pytest.approx(theirs.params)
    assert solution.poisson_deviance(visits, theirs.mu) == pytest.approx(theirs.deviance)


def ascent(rate, steps):
    def fit(family, X, y):
        theta = np.zeros(X.shape[1])
        for _ in range(steps):
            theta += rate * solution.glm_gradient(family, X, y, theta)
        return theta

    return fit


def by_scipy(method):
    def fit(family, X, y):
        def cost(theta):
            return -solution.log_likelihood(family, X, y, theta)

        return optimize.minimize(cost, np.zeros(X.shape[1]), method=method).x

    return fit


@pytest.fixture(scope="module")
def fitting_trials():
    return next(one for one in make_key(assignment).exercises if one.name == "fit_glm").trials


@pytest.mark.parametrize(
    ("fit", "is_right"),
    [
        (ascent(0.1, 1000), True),
        (ascent(1, 200), True),
        (by_scipy("BFGS"), True),
        (by_scipy("L-BFGS-B"), True),
        (ascent(0.01, 100), False),
        (lambda *data: solution.fit_glm(*data) * 0.99, False),
    ],
)
def test_a_fit_is_judged_by_its_accuracy_and_not_its_method(fitting_trials, fit, is_right):
    failed = [one for one in fitting_trials if not assess(one, Outcome(fit(*one.args))).passed]
    checks = {one.check for one in fitting_trials}
    assert {one.check for one in failed} == (set() if is_right else checks)
