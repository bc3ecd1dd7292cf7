import numpy as np

from grader import Assignment, Exercise, draw

from . import solution

assignment = Assignment(order=10, forbid=["sklearn", "statsmodels"])

link = Exercise("natural_parameter", points=10)
response = Exercise("mean_response", points=10)
partition = Exercise("log_partition", points=10)
likelihood = Exercise("log_likelihood", points=15, builds_on=["mean_response"])
gradient = Exercise("glm_gradient", points=20)
fit = Exercise("fit_glm", points=25, builds_on=["log_likelihood", "poisson_deviance"])
deviance = Exercise("poisson_deviance", points=10)

FAMILIES = ("poisson", "bernoulli", "gaussian")
MEANS = {"poisson": (0.2, 9), "bernoulli": (0.03, 0.97), "gaussian": (-5, 5)}


def means(rng, family, shape):
    return family, rng.uniform(*MEANS[family], size=shape)


def etas(rng, family, shape):
    return family, rng.uniform(-4, 4, size=shape)


def responses(rng, family, eta):
    mean = solution.mean_response(family, eta)
    if family == "gaussian":
        return (mean + rng.normal(size=len(eta))).round(2)
    return (rng.poisson(mean) if family == "poisson" else rng.binomial(1, mean)).astype(float)


def problem(rng, family, rows, columns):
    """Data, and a theta other than the one that made it."""
    m, n = draw.sizes(rng, rows, columns)
    X = draw.design(rng, m, n)
    y = responses(rng, family, rng.normal(0.5, 0.5, size=m))
    y[:3] = 1, 0, 1 if family == "bernoulli" else 3
    return family, X, y, rng.uniform(0.2, 0.7, size=n) * rng.choice([-1, 1], size=n)


def sample(rng, family, rows, columns):
    """Data whose maximum exists, lies away from zero, and is easy for any method to reach."""
    m, n = draw.sizes(rng, rows, columns)
    while True:
        X = draw.design(rng, m, n)
        X[:, 1:] = ((X[:, 1:] - X[:, 1:].mean(axis=0)) / X[:, 1:].std(axis=0)).round(1)
        # Classes cannot be separated where n independent rows each appear with both labels.
        X[n : 2 * n] = X[:n]
        y = responses(rng, family, X @ (0.35 * rng.choice([-1, 1], size=n)))
        if family != "gaussian":
            y[: 2 * n] = [0] * n + [1] * n
        if np.linalg.cond(X[:n]) < 100 and is_gentle(family, X, solution.fit_glm(family, X, y)):
            return family, X, y


def is_gentle(family, X, theta):
    """The curvature is high enough for small fixed rates, and low enough for a rate of 1."""
    mean = solution.mean_response(family, X @ theta)
    variances = {"gaussian": 1, "bernoulli": mean * (1 - mean), "poisson": mean}[family]
    curvatures = np.linalg.eigvalsh((X.T * variances) @ X / len(X))
    return curvatures[0] > 0.15 and curvatures[-1] < 1.8 and abs(theta).min() > 0.1


def counts(rng, rows):
    """Counts above zero, and means whose total is clearly different."""
    (m,) = draw.sizes(rng, rows)
    y = rng.integers(1, 9, size=m).astype(float)
    return y, (y * rng.uniform(0.4, 0.9, size=m) + np.eye(m)[0] * y.sum()).round(1)


@fit.judge
def is_the_maximum(got, case):
    """Four digits, with room for each method's own way of deciding when to stop."""
    best = case.expected
    if np.allclose(got, best, rtol=5e-4, atol=5e-4):
        return True
    # A search that starts from zero and stops early, or runs the wrong way, shows in its direction.
    length, best_length = np.linalg.norm(got), np.linalg.norm(best)
    if got @ best < -0.5 * length * best_length:
        return (
            "This theta points away from the maximum. Do your steps go uphill on the "
            "log-likelihood, and are they small enough not to overshoot?"
        )
    if got @ best > 0.8 * length * best_length and length < best_length:
        return (
            "This theta points towards the maximum but falls short of it. If you search, go on "
            "until every entry of the gradient is nearly zero in size, and use no penalty."
        )
    if np.linalg.norm(got - best) < 0.3 * best_length:
        return (
            "This theta is near the maximum, but not at it. If you search, go on until every "
            "entry of the gradient is nearly zero in size, whatever its sign."
        )
    return False


@link.check(weight=1.5)
def link_of_each_family(rng, trial):
    """Turns means into natural parameters, in each family."""
    return means(rng, FAMILIES[trial % 3], draw.sizes(rng, (2, 6)))


@response.check(weight=1.5)
@partition.check(weight=1.5)
def a_few_values(rng, trial):
    """Is right in each family."""
    return etas(rng, FAMILIES[trial % 3], draw.sizes(rng, (2, 6)))


@likelihood.check
@gradient.check
def small_data(rng, trial):
    """Is right on a small data set, in each family."""
    return problem(rng, FAMILIES[trial % 3], (3, 8), (2, 4))


@fit.check
def one_feature(rng, trial):
    """Finds the maximum for one feature, in each family."""
    return sample(rng, FAMILIES[trial % 3], (16, 30), (2, 2))


@deviance.check(trials=1)
def a_few_counts(rng):
    """Gives the deviance of a few counts."""
    return counts(rng, (2, 6))


@deviance.check(trials=1, weight=0.75)
def a_zero_count(rng):
    """Is right when a count is zero."""
    y, mu = counts(rng, (3, 6))
    y[1] = 0
    return y, mu
