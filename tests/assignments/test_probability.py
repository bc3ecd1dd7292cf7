import numpy as np
import pytest
from commands import ROOT, batch, exercise, write_class
from scipy import integrate, stats

from grader.course.course import Course

solution = Course(ROOT).assignment("probability").solution
rng = np.random.default_rng(0)
p, q, x = rng.dirichlet(np.ones(6)), rng.dirichlet(np.ones(6)), rng.normal(3, 2, size=40)


def test_moments_agree_with_scipy():
    values, beta = np.array([-4, -1, 0, 2, 5, 9]), stats.beta(2, 5, loc=1, scale=3)
    ours = solution.expectation(values, p), solution.variance(values, p)
    assert ours == pytest.approx(stats.rv_discrete(values=(values, p)).stats())
    assert solution.density_moments(beta.pdf, 1, 4) == pytest.approx(beta.stats(), rel=1e-4)


def test_monte_carlo_agrees_with_quadrature():
    area, _ = integrate.quad(np.exp, -1, 2)
    assert solution.monte_carlo(np.exp, -1, 2, 400_000, rng) == pytest.approx(area, rel=0.01)


def test_entropies_agree_with_scipy():
    bits = stats.entropy(p, base=2)
    assert solution.entropy(np.r_[0, p]) == pytest.approx(bits)
    assert solution.cross_entropy(p, q) == pytest.approx(bits + stats.entropy(p, q, base=2))


def test_likelihoods_agree_with_scipy():
    mean, deviation = stats.norm.fit(x)
    assert solution.fit_gaussian(x) == pytest.approx((mean, deviation**2))
    theirs = stats.norm(1, 3).logpdf(x).sum()
    assert solution.gaussian_log_likelihood(x, 1, 9) == pytest.approx(theirs)
    throws = rng.integers(4, size=30)
    theirs = stats.relfreq(throws, 5, (-0.5, 4.5)).frequency
    assert solution.fit_categorical(throws, 5) == pytest.approx(theirs)


ESTIMATORS = {
    "right": "np.mean(f(low + rng.beta(1, 1, n) * (high - low)))",
    "slightly_high": "np.mean(f(rng.uniform(low, high, n))) * 1.001",
    "leaning": "np.mean(f(low + rng.beta(1.4, 1, n) * (high - low)))",
    "one_point_short": "np.mean(f(rng.uniform(low, high, n - 1)))",
    "half_ignored": "np.mean(f(rng.uniform(low, high, n))[: n // 2])",
    "median": "np.median(f(rng.uniform(low, high, n)))",
    "global_state": "np.mean(f(np.random.uniform(low, high, n)))",
}
ROUGH_DEVIATION = """
import numpy as np
def density_moments(density, low, high):
    x = np.linspace(low, high, 700)
    mean = np.average(x, weights=density(x))
    return mean, np.average((x - mean) ** 2, weights=density(x)) ** 0.5
"""


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probability")
    head = "import numpy as np\ndef monte_carlo(f, low, high, n, rng):\n    return (high - low) * "
    work = {name: head + height for name, height in ESTIMATORS.items()}
    source = write_class(folder / "class", {**work, "rough": ROUGH_DEVIATION})
    return batch("probability", source, folder / "out")


def test_only_the_right_estimator_earns_everything(cards):
    results = {name: exercise(cards[name], "monte_carlo") for name in ESTIMATORS}
    assert [name for name in results if results[name]["status"] == "passed"] == ["right"]


def test_a_rough_method_shares_the_hint_of_its_mistake(cards):
    assert exercise(cards["rough"], "density_moments")["diagnosis"]["id"] == "deviation_returned"


def test_an_example_shows_the_numbers_inside_a_function(cards):
    example = exercise(cards["rough"], "density_moments")["example"]
    assert "<c * (x - a), with c=0." in str(example)
